"""The words of a message, as they are stored for `sessions search`.

Only letters and digits survive, so no text can be read as search syntax.
"""

import re

from google.genai import types
from pydantic_core import to_json

from filrouge.folding import fold

MAX_INDEXED_CHARACTERS = 100_000
MAX_WORD_LENGTH = 40

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana, Han
_WORD = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_ESCAPED_SPACE = re.compile(r"\\(?<!\\\\)[nrt]")


def text_of(content: types.Content | None) -> str:
    parts = (content and content.parts) or ()
    return "".join(part.text for part in parts if part.text and not part.thought)


def is_text_file(blob: types.Blob) -> bool:
    return (blob.mime_type or "").startswith(("text/", "application/json", "application/xml"))


def searchable_text(content: types.Content | None) -> str:
    """What was said, with the text of attached files and of tools' calls and results."""
    pieces = [text_of(content)]
    for part in (content and content.parts) or ():
        if part.inline_data and is_text_file(part.inline_data):
            pieces.append((part.inline_data.data or b"").decode(errors="replace"))
        # ADK's own requests and their answers may hold credentials.
        elif (tool := part.function_call or part.function_response) and not (
            tool.name or ""
        ).startswith("adk_"):
            fields = tool.args if isinstance(tool, types.FunctionCall) else tool.response
            text = to_json(fields, bytes_mode="base64", fallback=str).decode()
            pieces.append(f"{tool.name}: " + _ESCAPED_SPACE.sub(" ", text))
    return "\n".join(filter(None, pieces))


def words_of(text: str) -> list[str]:
    """Distinct words in order, without case, accents or a plural's s."""
    words: dict[str, None] = {}
    for unspaced, word in _WORD.findall(fold(text[:MAX_INDEXED_CHARACTERS])):
        if unspaced:  # no spaces to split on, so index pairs of characters
            words.update((unspaced[i : i + 2], None) for i in range(max(len(unspaced) - 1, 1)))
        else:
            words[(word.removesuffix("s") if len(word) > 3 else word)[:MAX_WORD_LENGTH]] = None
    return list(words)
