"""Checks what a person gives against what was asked, and puts it in the form that ADK reads."""

import json
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from filrouge.adk.resuming import expects_text
from filrouge.conversation.pending import NotAllowed, Pending
from filrouge.errors import InvalidInput, InvalidState
from filrouge.events.values import decode_value, encode_value


class UnfitResponse(InvalidInput):
    """The answer does not fit its schema. The request still waits."""


def storable(name: str, value: object) -> Any:
    """The value as JSON data."""
    try:
        return decode_value(encode_value(name, value))
    except InvalidState as error:
        cause = str(error).partition("stored: ")[2]
        raise InvalidInput(f"The {name} cannot be stored: {cause}") from None


def _check(name: str, value: Any, schema: dict[str, Any] | None) -> None:
    # An empty registry, or a `$ref` would be fetched from the network.
    formats = Draft202012Validator.FORMAT_CHECKER
    validator = Draft202012Validator(schema or {}, registry=Registry(), format_checker=formats)
    try:
        error = best_match(validator.iter_errors(value))
    except Unresolvable:
        return
    if error:
        place = ".".join(map(str, error.absolute_path))
        raise UnfitResponse(
            f"The {name} is not what was asked for: {place and f'{place}: '}{error.message:.300}."
        )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def response_to(value: Any, schema: dict[str, Any] | None, from_node: bool) -> dict[str, Any]:
    """ADK wraps what is not a dict in {"result": …}, and gives a node such text parsed as JSON."""
    parses = from_node and not expects_text(schema)
    if isinstance(value, dict):
        inner = value["result"] if value.keys() == {"result"} else value
        _check("response", _parsed(inner) if parses and isinstance(inner, str) else inner, schema)
        return value
    _check("response", value, schema)
    if parses and isinstance(value, str) and _parsed(value) is not value:
        value = json.dumps(value, ensure_ascii=False)  # so that "94103" stays text
    return {"result": value}


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def edited_payload(pending: Pending, edits: Any) -> Any:
    """The payload that was shown, with the edits that its tool allows."""
    shown = pending.payload
    if edits is None or _same(edits, shown):
        return shown
    allowed = (pending.schema or {}).get("properties", {})
    what = "payload"
    if isinstance(edits, dict):
        known = shown if isinstance(shown, dict) else {}
        changed = {k: v for k, v in edits.items() if k not in known or not _same(v, known[k])}
        if not (refused := [name for name in changed if name not in allowed]):
            _check("payload", changed, pending.schema)
            return shown | changed if changed else shown
        what = f"{refused[0]!r:.80}"
    may = f"Only {', '.join(allowed)} may be." if allowed else "Approve it as it is, or reject it."
    raise NotAllowed(f"Nothing was approved: {pending.name}'s {what} cannot be edited. {may}")
