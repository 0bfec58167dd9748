"""What OpenAI's two protocols share: JSON text, files, tool calls, token counts and errors."""

import ast
import base64
import contextlib
import json
import re
import secrets
from typing import Any

from google.adk.models.llm_response import LlmResponse
from google.genai import types
from google.genai.types import FinishReason
from pydantic_core import to_jsonable_python

from filrouge.events.words import is_text_file
from filrouge.models.history import KEPT

Json = dict[str, Any]

_STRING_OR_BARE_KEY = re.compile(
    r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|(?<=[{,])\s*+([^\W\d]\w*+)(?=\s*:)""", re.DOTALL
)


class ErrorInReply(Exception):
    """An error that came with the status 200. It has the attributes of OpenAI's exceptions."""

    def __init__(self, error: object) -> None:
        super().__init__(error)
        self.body = error
        self.code = error.get("code") if isinstance(error, dict) else None


class UnreadableReply(Exception):
    """A reply that is not in the protocol, such as a web page."""


def checked(reply: object) -> Json:
    if not isinstance(reply, dict):
        raise UnreadableReply(str(reply))
    if reply.get("error"):
        raise ErrorInReply(reply["error"])
    return reply


def as_text(value: object) -> str:
    """JSON with its accents: escapes cost tokens, and small models copy them."""
    plain = to_jsonable_python(value or {}, bytes_mode="base64", fallback=str)
    return json.dumps(plain, ensure_ascii=False)


def file_in(part: types.Part) -> tuple[str, str, str]:
    """The type, name and URL of a part's file."""
    if blob := part.inline_data:
        kind = blob.mime_type or "application/octet-stream"
        data = base64.b64encode(blob.data or b"").decode()
        return kind, blob.display_name or "file", f"data:{kind};base64,{data}"
    file = part.file_data or types.FileData()
    return file.mime_type or "image/*", file.display_name or "file", file.file_uri or ""


def text_in(part: types.Part) -> str | None:
    """A part's text, or its text file's: both protocols take only pictures and PDFs as files."""
    blob = part.inline_data
    if blob and is_text_file(blob):
        return (blob.data or b"").decode(errors="replace")
    return part.text


def piece(text: str) -> LlmResponse:
    content = types.Content(role="model", parts=[types.Part(text=text)])
    return LlmResponse(content=content, partial=True)


def text_part(text: str, **keep: object) -> types.Part:
    return types.Part(text=text, part_metadata=_metadata(keep))


def call_part(call_id: object, name: str, arguments: object, **keep: object) -> types.Part:
    args = arguments_in(arguments) if name else None
    call = types.FunctionCall(id=str(call_id or ""), name=name, args=args)
    return types.Part(function_call=call, part_metadata=_metadata(keep))


def arguments_in(written: object) -> Json | None:
    """None if the model wrote anything but a whole object. Some encode it twice."""
    if isinstance(written, str):
        try:
            return arguments_in(json.loads(written.strip() or "{}", strict=False))
        except (ValueError, RecursionError):
            return _loose_object(written.strip())
    return written if isinstance(written, dict) else {} if written is None else None


def _loose_object(written: str) -> Json | None:
    """What ADK's `LiteLlm` also reads: an object with bare keys, or in Python's notation."""
    if not (written.startswith("{") and written.endswith("}")):
        return None
    quoted = _STRING_OR_BARE_KEY.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], written)
    for read in json.loads, ast.literal_eval:
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if isinstance(value := read(quoted), dict):
                return dict(json.loads(json.dumps(value)))
    return None


def _metadata(keep: Json) -> Json | None:
    keep = {name: value for name, value in keep.items() if value}
    return {KEPT: keep} if keep else None


def with_own_ids(parts: list[types.Part], history: list[types.Content]) -> None:
    """Replace a call's id if it is missing, repeated or as short as `call_0`.

    Approvals and receipts find their call by its id.
    """
    used = {p.function_call.id for c in history for p in c.parts or [] if p.function_call}
    for call in (part.function_call for part in parts if part.function_call):
        if len(call.id or "") < 9 or call.id in used:
            call.id = secrets.token_hex(5)[:9]
        used.add(call.id)


def whole_reply(
    reply: Json, parts: list[types.Part], finish: FinishReason, refusal: str = ""
) -> LlmResponse:
    """The last response to a request. No tool runs on a reply that is cut short.

    As in ADK's own models, a malformed call is left out and reported, and the rest is kept.
    """
    problem = None
    if refusal or finish == FinishReason.SAFETY:
        finish, problem = FinishReason.SAFETY, refusal or "It was refused for safety."
    elif finish != FinishReason.STOP:
        problem = "It was cut short."
    if problem:
        parts = [part for part in parts if not part.function_call]
    if is_malformed := any(map(_is_malformed, parts)):
        finish, problem = FinishReason.MALFORMED_FUNCTION_CALL, "Its tool call cannot be read."
        parts = [part for part in parts if not _is_malformed(part)]
        if all(part.thought for part in parts):
            parts = []
    is_error = is_malformed or bool(problem and not parts)
    return LlmResponse(
        content=types.Content(role="model", parts=parts) if parts else None,
        finish_reason=finish,
        error_code=finish.value if is_error else None,
        error_message=problem if is_error else None,
        usage_metadata=_usage(reply),
        model_version=reply.get("model") or None,
    )


def _is_malformed(part: types.Part) -> bool:
    return part.function_call is not None and part.function_call.args is None


def _usage(reply: Json) -> types.GenerateContentResponseUsageMetadata | None:
    def count(*paths: str) -> int | None:
        for path in paths:
            value: object = reply
            for name in path.split("."):
                value = value.get(name) if isinstance(value, dict) else None
            if isinstance(value, int):
                return value
        return None

    prompt = count("usage.prompt_tokens", "usage.input_tokens")
    output = count("usage.completion_tokens", "usage.output_tokens")
    total = count("usage.total_tokens") or (prompt or 0) + (output or 0)
    if not total:
        return None
    return types.GenerateContentResponseUsageMetadata(
        prompt_token_count=prompt,
        candidates_token_count=output,
        total_token_count=total,
        cached_content_token_count=count(
            "usage.prompt_tokens_details.cached_tokens",
            "usage.input_tokens_details.cached_tokens",
            "usage.prompt_cache_hit_tokens",  # DeepSeek
            "timings.cache_n",  # earlier llama.cpp
        ),
        thoughts_token_count=count(
            "usage.completion_tokens_details.reasoning_tokens",
            "usage.output_tokens_details.reasoning_tokens",
        ),
    )
