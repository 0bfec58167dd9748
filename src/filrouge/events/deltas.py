"""How an event's `state_delta` and `custom_metadata` express writes and deletions."""

from collections.abc import Mapping
from typing import Any

from google.adk.events import Event
from google.adk.models import LlmResponse

from filrouge.events.values import decode_value, encode_value, is_temp

Writes = dict[str, str | None]  # key to JSON text; None deletes the key

OUR_NAME = "filrouge"  # of our section of `custom_metadata`, and as the author of our own events

# ADK's delta cannot say "delete", so a deletion travels to the store as a temp: key.
DELETE_PREFIX = "temp:filrouge:delete:"


def notes_of(event: LlmResponse) -> dict[str, Any]:
    notes = (event.custom_metadata or {}).get(OUR_NAME)
    return notes if isinstance(notes, dict) else {}


def add_notes(event: LlmResponse, **notes: Any) -> None:
    event.custom_metadata = {**(event.custom_metadata or {}), OUR_NAME: notes_of(event) | notes}


def writes_in(delta: Mapping[str, Any]) -> Writes:
    writes: Writes = {}
    for key, value in delta.items():
        if not is_temp(key):
            writes[key] = encode_value(key, value)
        elif key.startswith(DELETE_PREFIX):
            writes.setdefault(key.removeprefix(DELETE_PREFIX), None)
    return writes


def writes_of(event: Event) -> Writes:
    writes = writes_in(event.actions.state_delta)
    for key in notes_of(event).get("deleted", ()):
        if writes.get(key) == "null":
            writes[key] = None
    return writes


def temp_in(delta: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in delta.items() if is_temp(k) and not k.startswith(DELETE_PREFIX)}


def show_writes(event: Event, writes: Writes, temp: Mapping[str, Any] | None = None) -> None:
    """Make the event's delta the stored form of `writes`, in actions that it shares with no one."""
    delta = {key: decode_value(text) for key, text in writes.items()}
    event.actions = event.actions.model_copy(update={"state_delta": {**delta, **(temp or {})}})
    deleted = [key for key, text in writes.items() if text is None]
    if deleted or "deleted" in notes_of(event):
        add_notes(event, deleted=deleted)
