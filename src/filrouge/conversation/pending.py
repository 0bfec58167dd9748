"""`Pending`: what waits for an answer, and which part of it a person may edit."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, cast, get_args

from google.adk.events import Event
from google.genai import types
from jsonschema import Draft202012Validator, SchemaError

from filrouge.adk.internals import is_node_confirmation
from filrouge.adk.resuming import CREDENTIAL_REQUEST, INPUT_REQUEST
from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.events.deltas import notes_of
from filrouge.events.outline import CONFIRMATION, original_call, pending_id
from filrouge.state.approvals import void_requests
from filrouge.store import ConversationLog

Tool = TypeVar("Tool")

Kind = Literal["confirmation", "input", "result", "credential"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_SLOW_KEYWORDS = ("pattern", "$ref", "$dynamicRef")
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}
_JSON_TYPES |= {list: "array", dict: "object"}


class NotPending(InvalidInput):
    """Nothing waits under this id."""


class NotAllowed(InvalidInput):
    """The agent does not allow this kind of answer, or this edit."""


@dataclass(frozen=True)
class Pending:
    """A call that waits: for a "confirmation", a person's "input", its "result" or a "credential".

    A confirmation takes `approve` or `reject`, and the others `respond`. `schema` is the JSON
    Schema of the input, or of the fields of a confirmation's payload that may be edited.
    In `conv.pending()`, `void` is true if the keys that a confirmation covers have changed since.
    """

    id: str
    name: str
    args: dict[str, Any]
    hint: str = ""
    payload: Any = None
    void: bool = field(default=False, compare=False)
    kind: Kind = "confirmation"
    schema: dict[str, Any] | None = None


def editable(*fields: str) -> Callable[[Tool], Tool]:
    """Let whoever approves this tool's call change these fields of the payload that it shows.

    The tool finds them in `tool_context.tool_confirmation.payload`. An edit keeps each field's JSON
    type; any other limit is for the tool to check.
    """
    if not fields or not all(isinstance(name, str) for name in fields):
        raise ConfigurationError('@editable takes the names of fields: @editable("amount").')

    def decorate(tool: Tool) -> Tool:
        tool.__filrouge_editable__ = fields  # type: ignore[attr-defined]
        return tool

    return decorate


def editable_fields(tool: object) -> tuple[str, ...]:
    function = getattr(tool, "func", None)
    while isinstance(function, functools.partial):
        function = function.func
    declared = (getattr(each, "__filrouge_editable__", ()) for each in (tool, function))
    return next(filter(None, declared), ())


def _payload_schema(event: Event, tool: str, payload: Any) -> dict[str, Any] | None:
    names = notes_of(event).get("editable", {}).get(tool, ()) if isinstance(payload, dict) else ()
    properties = {
        name: {"type": kind} if (kind := _JSON_TYPES.get(type(payload[name]))) else {}
        for name in names
        if name in payload
    }
    return {"type": "object", "properties": properties} if properties else None


def is_asked_by_node(call: types.FunctionCall) -> bool:
    """Otherwise a model has called ADK's `request_input`, and has written the schema itself."""
    return (call.args or {}).get("interruptId") == call.id


def _input_schema(call: types.FunctionCall) -> dict[str, Any] | None:
    schema = (call.args or {}).get("response_schema")
    if not schema or not isinstance(schema, dict):
        return None
    if is_asked_by_node(call):
        return schema
    try:
        Draft202012Validator.check_schema(schema)
    except (SchemaError, RecursionError):
        return None
    return cast(dict[str, Any], _quick_to_check(schema)) or None


def _quick_to_check(schema: Any) -> Any:
    """Without patterns and references, which a user could have a model make endless."""
    if isinstance(schema, list):
        return [_quick_to_check(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: _quick_to_check(value)
        for name, value in schema.items()
        if name != "patternProperties" and not (name in _SLOW_KEYWORDS and isinstance(value, str))
    }


def _pending(event: Event, call: types.FunctionCall) -> Pending:
    fields, name = call.args or {}, call.name or ""
    public_id = pending_id(call.id or "", name, event.invocation_id)
    hint = str(fields.get("message") or "")
    if name == CONFIRMATION:
        asked, original = fields.get("toolConfirmation", {}), original_call(fields)
        name, args = original["name"], original.get("args", {})
        hint, payload = asked.get("hint") or "", asked.get("payload")
    elif is_node_confirmation(call.id or "", event.node_info.path):
        node = fields["payload"]
        name, args, payload = node["tool_name"], node["args"], node.get("confirmation_payload")
    elif name == INPUT_REQUEST:
        asker, schema = event.node_info.name or event.author, _input_schema(call)
        return Pending(public_id, asker, {}, hint, fields.get("payload"), False, "input", schema)
    elif name == CREDENTIAL_REQUEST:  # its arguments may hold a client's secret
        credential = (fields.get("authConfig") or {}).get("exchangedAuthCredential") or {}
        uri = (credential.get("oauth2") or {}).get("authUri")
        return Pending(
            public_id, event.author, {}, hint, uri and {"auth_uri": uri}, False, "credential"
        )
    else:
        return Pending(public_id, name, fields, kind="result")
    schema = _payload_schema(event, name, payload)
    return Pending(public_id, name, args, hint, payload, schema=schema)


def pending_in(events: Iterable[Event]) -> list[Pending]:
    """The requests that these events make and do not answer."""
    found: dict[str | None, Pending] = {}
    for event in events:
        for call in event.get_function_calls() if event.long_running_tool_ids else ():
            if call.id in (event.long_running_tool_ids or ()):
                found[call.id] = _pending(event, call)
        for answer in event.get_function_responses() if event.author == "user" else ():
            found.pop(answer.id, None)
    return list(found.values())


async def pending_now(log: ConversationLog) -> list[Pending]:
    await log.load_older_requests()
    outline = log.outline
    events = await log.events(sorted({request["seq"] for request in outline.requests.values()}))
    void = {request_id for event in events for request_id in void_requests(log, event)}
    call_ids = outline.call_ids()
    open_now = (item for item in pending_in(events) if item.id in call_ids)
    return [replace(item, void=call_ids[item.id] in void) for item in open_now]
