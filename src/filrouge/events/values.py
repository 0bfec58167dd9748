"""What may be stored, and its one JSON form on every backend."""

import collections
import dataclasses
import datetime
import decimal
import enum
import ipaddress
import json
import pathlib
import uuid
from typing import Any

from google.adk.events import Event
from pydantic import AnyUrl, BaseModel
from pydantic_core import to_jsonable_python

from filrouge.errors import InvalidInput, InvalidState
from filrouge.events.results import mend_results

MAX_NAME_BYTES = 512
MAX_DEPTH = 100
MAX_VALUE_BYTES = 32 * 2**20
MAX_EVENT_BYTES = 96 * 2**20

_CONTAINERS = (dict, list, tuple)
_JSON_TYPES = {str, int, float, bool, type(None), dict, list}
_SCALARS = (str, int, float, type(None))
_DELTAS = {
    "state_delta",
    "artifact_delta",
    "requested_auth_configs",
    "requested_tool_confirmations",
}
_TOO_LARGE = f"it is larger than {MAX_VALUE_BYTES // 2**20} MiB"


def is_temp(key: str) -> bool:
    return isinstance(key, str) and key.startswith("temp:")


def _name_fault(name: object) -> str | None:
    if not isinstance(name, str):
        return "is not text"
    try:
        size = len(name.encode())
    except UnicodeEncodeError:
        return "is not valid Unicode"
    if size > MAX_NAME_BYTES:
        return f"is longer than {MAX_NAME_BYTES} bytes"
    return "contains a NUL character" if "\0" in name else None


def check_name(kind: str, name: str) -> str:
    if fault := _name_fault(name) or (None if name else "is empty"):
        raise InvalidInput(f"The {kind} {name!r:.80} {fault}.")
    return name


def check_key(key: str) -> str:
    if fault := _name_fault(key):
        raise InvalidState(f"The state key {key!r:.80} {fault}.")
    return key


def _convert(value: object) -> object:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        try:
            return sorted(value)
        except TypeError:
            return sorted(value, key=_dumps)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | uuid.UUID | pathlib.PurePath):
        return str(value)
    if isinstance(
        value, datetime.timedelta | AnyUrl | ipaddress.IPv4Address | ipaddress.IPv6Address
    ):
        return to_jsonable_python(value)
    if isinstance(value, collections.deque):
        return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


_dumps = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_convert
).encode


def _with_text_keys(value: object) -> object:
    """Convert the keys of dicts, such as dates and enums, which `json` does not do by itself."""
    if isinstance(value, list | tuple):
        return list(map(_with_text_keys, value))
    if not isinstance(value, dict):
        return value if isinstance(value, _SCALARS) else _with_text_keys(_convert(value))
    return _without_twins(
        [
            (k if isinstance(k, _SCALARS) else _convert(k), _with_text_keys(v))
            for k, v in value.items()
        ]
    )


def _check_shape(value: object) -> None:
    """Refuse a deep, circular or huge value before any time is spent on encoding it."""
    level, size = [value], 0
    for _ in range(MAX_DEPTH + 1):
        size += sum(len(item) for item in level if isinstance(item, str))
        containers = [item for item in level if isinstance(item, _CONTAINERS)]
        size += 2 * sum(map(len, containers))
        if size > MAX_VALUE_BYTES:
            raise ValueError(_TOO_LARGE)
        if not containers:
            return
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")


def _without_twins(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError("two keys of one dict become the same text")
    return entries


def encode_value(key: str, value: object) -> str:
    check_key(key)
    try:
        _check_shape(value)
        try:
            text = _dumps(value)
        except TypeError:
            text = _dumps(_with_text_keys(value))
        if len(text.encode()) > MAX_VALUE_BYTES:
            raise ValueError(_TOO_LARGE)
        if text[0] in "[{" and json.loads(text) != value:  # a conversion took place
            _check_shape(json.loads(text, object_pairs_hook=_without_twins))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidState(f"State key {key!r} cannot be stored: {error}.") from None
    return text


def is_plain(value: object) -> bool:
    """Whether it is made of JSON's own types only, and so reads back as it is."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        kinds = set(map(type, level))
        if not kinds <= _JSON_TYPES or kinds.isdisjoint(_CONTAINERS):
            return kinds <= _JSON_TYPES
        below: list[object] = []
        for item in level:
            if type(item) is list:
                below += item
            elif type(item) is dict:
                if not set(map(type, item)) <= {str}:
                    return False
                below += item.values()
        level = below
    return False


def decode_value(text: str | None) -> Any:
    return None if text is None else json.loads(text)


def _body_of(event: Event) -> tuple[str, Event]:
    # Not `exclude_defaults`, which would also strip the pydantic models in a tool's result.
    unused = {name for name, value in vars(event.actions).items() if value == {}} & _DELTAS
    body = event.__pydantic_serializer__.to_json(
        event, exclude_none=True, exclude={"actions": unused}, warnings=False
    )
    if len(body) > MAX_EVENT_BYTES:
        raise ValueError(f"it is larger than {MAX_EVENT_BYTES // 2**20} MiB")
    return body.decode(), Event.model_validate_json(body)


def encode_event(event: Event, *, mend: bool = False) -> tuple[str, Event]:
    """Return the stored text and what it reads back as: what cannot be read is not written.

    With `mend`, a tool's result that cannot be stored is changed in `event`, and not refused.
    """
    try:
        try:
            for answer in event.get_function_responses() if mend else ():
                "".join(map(str, answer.response or ())).encode()  # pydantic would garble these
            return _body_of(event)
        except (ValueError, RecursionError):
            if not mend or event.author == "user" or not event.get_function_responses():
                raise
        mend_results(event)
        return _body_of(event)
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InvalidState(f"An event by {event.author!r} cannot be stored: {cause:.200}") from None
