"""Which keys an approval covers: those that the call depends on."""

import hashlib
import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NotRequired, TypedDict

from google.adk.agents import Context
from google.adk.tools import BaseTool, FunctionTool
from google.adk.workflow import BaseNode

from filrouge.adk.internals import nodes_in
from filrouge.adk.nodes import find_context_parameter, function_of
from filrouge.events.values import is_temp
from filrouge.state.effects import effects_if_readable
from filrouge.store import ConversationLog, StoredKey


class ShownState(TypedDict):
    """The keys that an approval covers, as they were when it was asked for."""

    keys: list[str] | None  # None for all session and user: keys
    digests: dict[str, str]
    # If given, only these void it at once. Any other does when the call reads it.
    named: NotRequired[list[str]]


def shown_state(stored: Mapping[str, StoredKey], keys: Collection[str] | None) -> ShownState:
    names = [key for key in stored if not key.startswith("app:")] if keys is None else keys
    texts = ((key, stored[key].text) for key in names if key in stored)
    return {
        "keys": None if keys is None else [key for key in keys if not is_temp(key)],
        "digests": {
            key: hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
            for key, text in texts
            if text is not None
        },
    }


def changed_keys(log: ConversationLog, then: ShownState) -> list[str]:
    before, now = then["digests"], shown_state(log.keys, then["keys"])["digests"]
    return [key for key in before | now if before.get(key) != now.get(key)]


def voiding_key(log: ConversationLog, then: ShownState) -> str | None:
    """A key whose change voids the approval before the call starts."""
    if "named" in then:
        before = {key: then["digests"][key] for key in then["named"] if key in then["digests"]}
        then = {"keys": then["named"], "digests": before}
    return next(iter(changed_keys(log, then)), None)


def keys_of_node(root: object, name: str) -> Collection[str] | None:
    """A function node is no transaction, so its reads are known only if it declares them."""
    nodes = nodes_in(root) if isinstance(root, BaseNode) else ()
    functions = [function_of(node) for node in nodes if node.name == name]
    if len(functions) != 1 or (function := functions[0]) is None:
        return None
    parameters = inspect.signature(function).parameters  # ADK fills them from the state
    declared = getattr(function, "__filrouge_keys__", None)
    if declared is None and (find_context_parameter(function) or "ctx" in parameters):
        return None
    return [*parameters, *(declared or ())]


@dataclass
class Coverage:
    """What is known of a call, in case it asks for an approval."""

    tool: BaseTool
    args: dict[str, Any]  # the dict that its before-tool callbacks may change
    context: Context
    declared: Collection[str] | None
    is_opaque: bool  # it runs other agents or nodes
    _stored: Mapping[str, StoredKey] | None = None  # None unless the call was a transaction
    _body_reads: Collection[str] = ()
    _all_reads: Collection[str] = ()

    def note_call(
        self, log: ConversationLog, body_reads: Collection[str], all_reads: Collection[str]
    ) -> None:
        """It has asked. What later calls of the same reply write is a change."""
        self._stored, self._body_reads, self._all_reads = log.keys.copy(), body_reads, all_reads

    def shown(self, log: ConversationLog, shown_args: Mapping[str, Any]) -> ShownState:
        stored = log.keys if self._stored is None else self._stored
        # A callback that rewrites the arguments may take them from the state.
        rewritten = self.args != shown_args
        if self.declared is not None:
            return shown_state(stored, self.declared)
        if self._stored is None:
            return shown_state(stored, None if self.is_opaque or rewritten else ())
        shown = shown_state(stored, None)
        if (in_source := self._keys_in_source()) is not None:
            named = {*in_source, *(self._all_reads if rewritten else self._body_reads)}
            shown["named"] = sorted(key for key in named if not key.startswith(("app:", "temp:")))
        return shown

    def _keys_in_source(self) -> set[str] | None:
        """Those that its code is seen to read; None if it may read them all."""
        if isinstance(self.tool, FunctionTool):
            function, context = self.tool.func, self.context
            session = SimpleNamespace(id=context.session.id, user_id=context.user_id)
            names = SimpleNamespace(
                user_id=context.user_id, agent_name=context.agent_name, session=session
            )
            own = {find_context_parameter(function) or "tool_context": names}
            effects = effects_if_readable(function, **self.args | own)
        else:
            effects = effects_if_readable(self.tool)
        return None if not effects or effects.reads_all else effects.depends_on
