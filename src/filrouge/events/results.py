"""Makes a tool's result fit for an event. The tool has run, so refusing it would undo nothing."""

import logging
from typing import Any

from google.adk.events import Event
from pydantic import BaseModel
from pydantic_core import from_json, to_json

MAX_RESULT_BYTES = 90 * 2**20
MAX_MENDED_BYTES = 45 * 2**20  # for all the results of an event that did not fit as it was

_EVENT_DEPTH = 12  # the levels above a result, in an event or a summary of interrupted calls

logger = logging.getLogger("filrouge")


def _whole_characters(value: Any) -> Any:
    """Replace lone surrogates, such as half an emoji, with U+FFFD."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, BaseModel):
        return _whole_characters({name: item for name, item in value if item is not None})
    if isinstance(value, dict):
        return {_whole_characters(key): _whole_characters(item) for key, item in value.items()}
    is_list = isinstance(value, list | tuple | set | frozenset)
    return list(map(_whole_characters, value)) if is_list else value


def _json_of(result: Any) -> bytes:
    return to_json(
        result, exclude_none=True, bytes_mode="base64", inf_nan_mode="null", fallback=repr
    )


def _not_stored(tool: str | None, cause: str) -> dict[str, Any]:
    logger.warning("The result of %s was not stored: %s.", tool, cause)
    return {
        "error": f"The tool ran, and its changes were saved, but its result is lost: {cause}. "
        "Do not call it again for the same thing.",
        "code": "result_not_stored",
    }


def storable_result(tool: str | None, result: Any, most_bytes: int = MAX_RESULT_BYTES) -> Any:
    """The result as JSON data, or an error that tells the model why it is missing."""
    try:
        try:
            text = _json_of(result)
        except ValueError:
            text = _json_of(_whole_characters(result))
        if len(text) > most_bytes:
            return _not_stored(tool, f"it is too large ({len(text) // 2**20} MiB)")
        data = from_json(b"[" * _EVENT_DEPTH + text + b"]" * _EVENT_DEPTH)
    except (ValueError, RecursionError):
        return _not_stored(tool, "it is nested too deeply, or has no JSON form")
    for _ in range(_EVENT_DEPTH):
        (data,) = data
    return data


def mend_results(event: Event) -> None:
    """In place, so that the model is sent what is stored."""
    room = MAX_MENDED_BYTES
    for answer in event.get_function_responses():
        media = sum(len(p.inline_data.data or b"") for p in answer.parts or () if p.inline_data)
        room -= media * 4 // 3
        if room < 0:
            room += media * 4 // 3
            answer.response, answer.parts = (
                _not_stored(answer.name, "its files are too large"),
                None,
            )
        answer.response = storable_result(answer.name, answer.response, max(room, 1000))
        room = max(room - len(to_json(answer.response)), 0)
    for part in (event.content and event.content.parts) or ():
        if part.text:  # an AgentTool that skips the summary repeats its result as text
            part.text = _whole_characters(part.text[: room // 4])
