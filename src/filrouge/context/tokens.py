"""An estimate of size in tokens that needs no tokenizer, and so is the same in every process.

It errs on the high side for prose, code and JSON. `limits.py` corrects it where it falls short.
"""

import string
from collections.abc import Iterable

from google.adk.models import LlmRequest
from google.genai import types
from pydantic_core import to_json

from filrouge.events.words import is_text_file

CONTENT_FRAME = 8  # what a chat template puts around a message
TOOL_FRAME = 24  # and around a call or a result
PICTURE_TOKENS = 1_000
MEDIA_BYTES_PER_TOKEN = 200  # PDF, sound and video


def _twentieths(byte: int) -> int:
    """What one byte of UTF-8 weighs, in twentieths of a token."""
    if byte > 127:
        return 40 if byte >= 0xF0 else 11  # the first byte of an emoji, or any other
    # Rare letters and capitals mark identifiers, and languages that tokenizers split finely.
    if chr(byte) in f"jkqxz{string.ascii_uppercase}{string.digits}":
        return 19
    return 5 if chr(byte) in f" {string.ascii_lowercase}" else 12


_WEIGHTS = bytes(map(_twentieths, range(256)))


def _bytes_tokens(data: bytes) -> int:
    return -(-sum(data.translate(_WEIGHTS)) // 20)


def text_tokens(text: str) -> int:
    return _bytes_tokens(text.encode(errors="replace"))


def as_json(value: object) -> bytes:
    return to_json(value, exclude_none=True, bytes_mode="base64", fallback=str)


def value_tokens(value: object) -> int:
    return _bytes_tokens(as_json(value))


def is_media(part: types.Part) -> bool:
    return bool(part.file_data or (part.inline_data and not is_text_file(part.inline_data)))


def part_tokens(part: types.Part, media_as_text: bool = False) -> int:
    """`media_as_text` is for a server that counts the bytes of a picture, and not its tiles."""
    if part.text is not None:
        return text_tokens(part.text)
    if call := part.function_call:
        return TOOL_FRAME + value_tokens(call.args)
    if (result := part.function_response) and not result.parts:
        return TOOL_FRAME + value_tokens(result.response)
    if result:
        return TOOL_FRAME + value_tokens(result.response) + PICTURE_TOKENS * len(result.parts or ())
    if not is_media(part):
        blob = part.inline_data
        return _bytes_tokens(blob.data or b"") if blob else value_tokens(part)
    size = len(part.inline_data.data or b"") if part.inline_data else 0
    if media_as_text:
        return max(size, PICTURE_TOKENS)
    is_picture = part.inline_data and (part.inline_data.mime_type or "").startswith("image/")
    return max(0 if is_picture else size // MEDIA_BYTES_PER_TOKEN, PICTURE_TOKENS)


def contents_tokens(contents: Iterable[types.Content], media_as_text: bool = False) -> int:
    total = 0
    for content in contents:
        total += CONTENT_FRAME
        for part in content.parts or ():
            total += part_tokens(part, media_as_text)
    return total


def fixed_tokens(request: LlmRequest) -> int:
    """What every request of this agent holds: its system prompt and its tools."""
    config = request.config
    tools = [tool for tool in config.tools or () if isinstance(tool, types.Tool)]
    return CONTENT_FRAME + value_tokens([config.system_instruction, tools])
