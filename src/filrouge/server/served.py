"""An application on offer, and what a client may do with it."""

import glob
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from google.adk.apps import App

from filrouge.application import CLIENT_ANSWERS
from filrouge.check.structure import all_nodes
from filrouge.conversation.arguments import check_kinds
from filrouge.errors import InvalidInput, InvalidState
from filrouge.events.values import encode_value
from filrouge.kit.server import Uploads
from filrouge.memory.recall import Recall
from filrouge.server.identity import Identity
from filrouge.server.refusals import forbidden
from filrouge.state.source import ANY


@dataclass(frozen=True)
class ServedApp:
    """An installed application or an agent folder, loaded. The defaults are a folder's.

    With no `client_keys`, a client may write any session key but the `own_keys`. In those, `*` is
    a part of the name that the agent computes.
    """

    name: str
    app: App
    client_tools: tuple[str, ...] = ()
    client_keys: tuple[str, ...] | None = None
    own_keys: frozenset[str] = frozenset()
    key_choices: Mapping[str, Sequence[object] | None] = field(default_factory=dict)
    bundled: bool = False  # it is an installed application, so even an admin keeps to its rules
    has_model: bool = True
    takes_messages: bool = True
    order: int = 0
    routes: APIRouter | None = None
    uploads: type[Uploads] | None = Uploads
    web: Path | None = None
    on_delete: Callable[..., Awaitable[None]] | None = None
    client_answers: tuple[str, ...] = CLIENT_ANSWERS
    recall: Recall | None = None

    def __post_init__(self) -> None:
        check_kinds(f"What clients of {self.name} may answer", self.client_answers)

    @cached_property
    def crosses_conversations(self) -> bool:
        """Whether it recalls a user's other conversations, or has one of ADK's memory tools."""
        tools = (tool for node in all_nodes(self.app) for tool in getattr(node, "tools", ()))
        names = {getattr(tool, "name", None) or getattr(tool, "__name__", "") for tool in tools}
        has_tool = not names.isdisjoint({"load_memory", "preload_memory"})
        return has_tool or (self.recall is not None and self.recall.scope == "user")

    @property
    def takes_files(self) -> bool:
        return self.uploads is not None

    @property
    def has_view(self) -> bool:
        return self.web is not None

    @property
    def description(self) -> str:
        return self.app.root_agent.description if self.app.root_agent else ""

    def check_writes(self, who: Identity, delta: Mapping[str, Any] | None) -> None:
        for key, value in (delta or {}).items():
            if not self._may_write(who, key):
                allowed = ", ".join(self.client_keys or ())
                hint = f" It may write: {allowed}." if allowed else ""
                if not (allowed or self.bundled or key.startswith(("app:", "user:"))):
                    hint = " The agent's CLIENT_KEYS can allow it."
                raise forbidden(f"A client may not write the key {key!r:.80} of {self.name}.{hint}")
            text = storable(key, value)
            choices = [encode_value(key, choice) for choice in self.key_choices.get(key) or ()]
            if choices and text not in choices:
                raise InvalidInput(f"The key {key} is {' or '.join(choices)}.")

    def _may_write(self, who: Identity, key: str) -> bool:
        if key.startswith("temp:"):  # trusted code passes its arguments in these
            return key in (self.client_keys or ())
        if key.startswith(("app:", "user:")):
            return who.admin and not self.bundled
        if self.client_keys is None:
            return who.admin or not any(_fits(key, own) for own in self.own_keys)
        return key in self.client_keys or (who.admin and not self.bundled)


def _fits(key: str, name: str) -> bool:
    return fnmatchcase(key, ANY.join(map(glob.escape, name.split(ANY))))


def storable(name: str, value: object) -> str:
    """A client's value as JSON. If it cannot be stored, the fault is theirs and not the agent's."""
    try:
        return encode_value(name, value)
    except InvalidState as error:
        raise InvalidInput(str(error)) from None
