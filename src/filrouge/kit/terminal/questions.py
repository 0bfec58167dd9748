"""Asks the user about what waits: a verdict on a call, or the fields of a form."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from filrouge.kit.terminal.printing import brief, say
from filrouge.kit.terminal.texts import TEXTS
from filrouge.kit.terminal.transcript import format_call
from filrouge.kit.texts import Language

if TYPE_CHECKING:
    from filrouge import ConversationRunner, Pending, Turn

Schema = dict[str, Any]
StartTurn = Callable[..., Awaitable["Turn"]]  # it takes `timeout_seconds` and `on_event`

_YES = {"y", "yes", "o", "oui"}
_NO = {"n", "no", "non"}
_WHOLE = 2**62  # the user approves all of it, so nothing is cut


class LeftOpen(Exception):
    """The user typed something else, which is to be handled as the next line."""

    def __init__(self, line: str) -> None:
        self.line = line


def show_pending(request: "Pending") -> None:
    # ADK's default hint is addressed to a program.
    if request.hint and "FunctionResponse" not in request.hint:
        say(request.hint, "yellow")
    if request.kind in ("confirmation", "result"):
        say(format_call(request.name, request.args, limit=_WHOLE), "yellow")
    if request.payload not in (None, request.args):
        say(brief(request.payload, _WHOLE), "yellow")


@dataclass(frozen=True)
class Questions:
    """The prompts that lead from a `Pending` to the turn that answers it."""

    conv: "ConversationRunner"
    lang: Language
    read_line: Callable[[str], Awaitable[str]]

    async def answer_to(self, request: "Pending") -> StartTurn:
        if request.kind == "confirmation":
            return await self._verdict(request)
        return partial(self.conv.respond, request.id, await self._response(request))

    async def _verdict(self, request: "Pending") -> StartTurn:
        edited: dict[str, Any] = {}
        prompt = TEXTS(self.lang, "approve_or_edit" if request.schema else "approve")
        while (line := await self.read_line(prompt)).lower() == "e" and request.schema:
            edited |= await self._fields(request.schema, request.payload | edited)
            say(brief(request.payload | edited, _WHOLE), "yellow")
        if line.lower() in _YES:
            return partial(self.conv.approve, request.id, edited or None)
        word, _, reason = line.partition(":")
        if not line or word.strip().lower() in _NO:
            return partial(self.conv.reject, request.id, reason or None)
        raise LeftOpen(line)

    async def _response(self, request: "Pending") -> Any:
        schema = _resolved(request.schema or {}, request.schema or {})
        if schema.get("properties"):
            return await self._fields(schema, {})
        label = TEXTS(self.lang, "answer" if request.kind == "input" else "result")
        if not (line := await self._line(label, schema)):
            raise LeftOpen(line)
        is_free_text = request.kind == "input" and not schema
        return line if is_free_text else _value(line, schema)

    async def _fields(self, form: Schema, current: dict[str, Any]) -> dict[str, Any]:
        """An empty line keeps a field's current value, or leaves out one that is optional."""
        values = {}
        for name, declared in form["properties"].items():
            schema, is_required = _resolved(declared, form), name in form.get("required", ())
            note = "" if is_required else f" [{TEXTS(self.lang, 'optional')}]"
            if name in current or schema.get("default") is not None:
                note = f" [{brief(current.get(name, schema.get('default')))}]"
            if line := await self._line(name, schema, note):
                values[name] = _value(line, schema)
            elif is_required:
                raise LeftOpen(line)
        return values

    async def _line(self, label: str, schema: Schema, note: str = "") -> str:
        kind = schema.get("type")
        choices = ", ".join(map(str, schema.get("enum", ())))
        told = choices or (TEXTS(self.lang, "yes_or_no") if kind == "boolean" else "")
        told = told or ("JSON" if kind in ("array", "object") else schema.get("format", ""))
        line = await self.read_line(f"{label}{f' ({told})' if told else ''}{note}: ")
        if line.startswith("/") and line.split()[0][1:].isidentifier():
            raise LeftOpen(line)
        return line


def _resolved(schema: Any, form: Schema) -> Schema:
    """Without the indirections that pydantic writes for an enum and for an optional field."""
    if not isinstance(schema, dict):
        return {}
    options = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    if len(options) == 1:
        return schema | _resolved(options[0], form)
    target = form.get("$defs", {}).get(schema.get("$ref", "").removeprefix("#/$defs/"))
    return schema | target if isinstance(target, dict) else schema


def _value(line: str, schema: Schema) -> Any:
    """What does not parse stays text, and the runner then says which type was expected."""
    kinds = schema.get("type") or ()
    if "string" in kinds or line in schema.get("enum", ()):
        return line
    if "boolean" in kinds and line.lower() in _YES | _NO:
        return line.lower() in _YES
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return line
