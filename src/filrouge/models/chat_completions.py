"""OpenAI's Chat Completions protocol, as compatible servers speak it."""

from collections.abc import AsyncGenerator, AsyncIterable

from google.adk.models.llm_response import LlmResponse
from google.genai.types import Content, FinishReason, Part

from filrouge.models import replies
from filrouge.models.history import kept, taking_turns
from filrouge.models.replies import ErrorInReply, Json, UnreadableReply

PATH = "/chat/completions"
_FINISHES = {
    "length": FinishReason.MAX_TOKENS,
    "model_length": FinishReason.MAX_TOKENS,  # Mistral
    "content_filter": FinishReason.SAFETY,
}
_FAILURES = ("error", "abort", "insufficient_system_resource")  # OpenRouter, vLLM, DeepSeek


def add_history(body: Json, contents: list[Content]) -> None:
    for content in taking_turns(contents):
        parts = content.parts or []
        if results := [part.function_response for part in parts if part.function_response]:
            body["messages"] += [
                {"role": "tool", "tool_call_id": r.id, "content": replies.as_text(r.response)}
                for r in results
            ]
        else:
            body["messages"].append(_assistant(parts) if content.role == "model" else _user(parts))


def _user(parts: list[Part]) -> Json:
    blocks = [_block(part) for part in parts]
    if all("text" in block for block in blocks):
        return {"role": "user", "content": "\n\n".join(block["text"] for block in blocks)}
    return {"role": "user", "content": blocks}


def _block(part: Part) -> Json:
    if (text := replies.text_in(part)) is not None:
        return {"type": "text", "text": text}
    kind, name, url = replies.file_in(part)
    if kind.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": url}}
    if kind == "application/pdf":
        return {"type": "file", "file": {"filename": name, "file_data": url}}
    return {"type": "text", "text": f"[{name}, a file of type {kind}, cannot be shown.]"}


def _assistant(parts: list[Part]) -> Json:
    message: Json = {"role": "assistant", "content": "\n\n".join(p.text for p in parts if p.text)}
    for part in parts:
        message |= kept(part).get("message", {})
        if call := part.function_call:
            function = {"name": call.name, "arguments": replies.as_text(call.args)}
            sent = {"id": call.id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(sent | kept(part).get("call", {}))
    if "tool_calls" in message and not message["content"]:
        del message["content"]
    return message


def read(reply: Json) -> LlmResponse:
    if not isinstance(reply.get("choices"), list):
        raise UnreadableReply(str(reply))
    choice = _choice(reply)
    message = choice.get("message") or {}
    calls = message.get("tool_calls") or []
    # OpenRouter wants its details back, and DeepSeek the reasoning that led to a call.
    back = ["reasoning_details", "reasoning_content"] if calls else ["reasoning_details"]
    reasoning = {name: message[name] for name in back if message.get(name)}
    parts = []
    if (text := _text(message)).strip():
        parts.append(replies.text_part(text, message=None if calls else reasoning))
    for call in calls:
        function = call.get("function") or {}
        parts.append(
            replies.call_part(
                call.get("id"),
                function.get("name") or "",
                function.get("arguments"),
                message=reasoning if call is calls[0] else None,
                # Gemini's compatible endpoint puts its thought signature here.
                call={name: call[name] for name in ["extra_content"] if call.get(name)},
            )
        )
    finish = _FINISHES.get(choice.get("finish_reason") or "", FinishReason.STOP)
    return replies.whole_reply(reply, parts, finish, message.get("refusal") or "")


def _choice(reply: Json) -> Json:
    choice = replies.checked((reply.get("choices") or [{}])[0])
    if (finish := choice.get("finish_reason")) in _FAILURES:
        raise ErrorInReply({"code": 502, "message": f"Its answer broke off ({finish})."})
    return choice


def _text(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):  # Mistral's reasoning models
        return "".join(block.get("text") or "" for block in content)
    return str(content)


async def read_stream(chunks: AsyncIterable[object]) -> AsyncGenerator[LlmResponse, None]:
    """Pieces of text, then the whole reply if the server said that it had finished."""
    reply: Json = {}
    message: Json = {"tool_calls": [], "reasoning_details": []}
    finish = None
    async for data in chunks:
        chunk = replies.checked(data)
        reply |= {name: value for name, value in chunk.items() if value}
        choice = _choice(chunk)
        finish = choice.get("finish_reason") or finish
        delta = choice.get("delta") or {}
        if text := _text(delta):
            yield replies.piece(text)
        _extend(message, {**delta, "content": text}, "content", "refusal", "reasoning_content")
        for call in delta.get("tool_calls") or []:
            _add_call(message["tool_calls"], call)
        for detail in delta.get("reasoning_details") or []:
            _add_detail(message["reasoning_details"], detail)
    if finish:
        yield read(reply | {"choices": [{"message": message, "finish_reason": finish}]})


def _extend(whole: Json, piece: Json, *names: str) -> None:
    for name in names:
        if value := piece.get(name):
            whole[name] = whole[name] + value if whole.get(name) else value


def _add_call(calls: list[Json], piece: Json) -> None:
    """Some servers give every call the index 0, or none, so a second name starts a call too."""
    function = piece.get("function") or {}
    index = piece.get("index")
    call = next((c for c in reversed(calls) if index in (None, c["index"])), None)
    if call and function.get("name") and call["function"].get("name"):
        # Others repeat the id and the name with each piece, until the arguments are whole.
        goes_on = replies.arguments_in(call["function"].get("arguments") or "{") is None
        call = call if goes_on and piece.get("id") in (None, "", call.get("id")) else None
    if call is None:
        calls.append(call := {"index": index, "function": {}})
    call |= {name: piece[name] for name in ("id", "extra_content") if piece.get(name)}
    call["function"]["name"] = function.get("name") or call["function"].get("name")
    _extend(call["function"], function, "arguments")


def _add_detail(details: list[Json], piece: Json) -> None:
    """A signature covers a whole block of reasoning, so its pieces must be joined again."""
    last = details[-1] if details else {}
    same = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    if same and piece.get("type") in ("reasoning.text", "reasoning.summary"):
        _extend(last, piece, "text", "summary")
        last |= {name: value for name, value in piece.items() if value and not last.get(name)}
    else:
        details.append(dict(piece))
