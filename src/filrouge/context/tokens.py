"""An estimate of size in tokens that needs no tokenizer, and so is the same in every process.

It errs on the high side for prose, code and JSON. `limits.py` corrects it where it falls short.
"""

from collections.abc import Iterable

from google.adk.models import LlmRequest
from google.genai import types
from pydantic_core import to_json

from filrouge.events.text_size import bytes_tokens, text_tokens
from filrouge.events.words import is_text_file

CONTENT_FRAME = 8  # what a chat template puts around a message
TOOL_FRAME = 24  # and around a call or a result
MEDIA_TOKENS = (
    1_000  # their bytes say little: only a provider's refusal shows that one is too large
)


def as_json(value: object) -> bytes:
    return to_json(value, exclude_none=True, bytes_mode="base64", fallback=str)


def value_tokens(value: object) -> int:
    return bytes_tokens(as_json(value))


def is_media(part: types.Part) -> bool:
    return bool(part.file_data or (part.inline_data and not is_text_file(part.inline_data)))


def part_tokens(part: types.Part) -> int:
    if part.text is not None:
        return text_tokens(part.text)
    if call := part.function_call:
        return TOOL_FRAME + value_tokens(call.args)
    if result := part.function_response:
        return TOOL_FRAME + value_tokens(result.response) + MEDIA_TOKENS * len(result.parts or ())
    if is_media(part):
        return MEDIA_TOKENS
    if blob := part.inline_data:
        return text_tokens((blob.data or b"").decode(errors="replace"))
    return value_tokens(part)


def contents_tokens(contents: Iterable[types.Content]) -> int:
    return sum(CONTENT_FRAME + sum(map(part_tokens, content.parts or ())) for content in contents)


def fixed_tokens(request: LlmRequest) -> int:
    """What every request of this agent holds: its system prompt and its tools."""
    config = request.config
    tools = [tool for tool in config.tools or () if isinstance(tool, types.Tool)]
    return CONTENT_FRAME + value_tokens([config.system_instruction, tools])
