"""Toolsets and plugins live as long as the store, because runners come and go with requests."""

import threading
import weakref
from collections.abc import Iterable
from typing import Protocol

from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.tools.base_toolset import BaseToolset
from google.adk.workflow import BaseNode

from filrouge.adk.closing import close_all, toolsets_in
from filrouge.store import Store, dependants_of

# Of those whose agents are all gone. The next request may build an agent around the same ones.
MAX_ORPHANS = 8

Resource = BaseToolset | BasePlugin


class Conversation(Protocol):
    """An open runner."""

    session_service: Store
    _owns_store: bool


_lock = threading.RLock()
_open: "weakref.WeakKeyDictionary[Conversation, App]" = weakref.WeakKeyDictionary()
_keepers: "weakref.WeakSet[_Keeper]" = weakref.WeakSet()


def _resources(app: App) -> list[Resource]:
    assert app.root_agent
    return [*toolsets_in(app.root_agent), *app.plugins]


class _Keeper:
    """What the closed conversations of one store have left open, the least recently used first."""

    def __init__(self, store: Store) -> None:
        self._store = weakref.ref(store)
        # By identity: each with the agents that have it.
        self.kept: dict[int, tuple[Resource, weakref.WeakValueDictionary[int, BaseNode]]] = {}

    def keep(self, app: App) -> None:
        assert app.root_agent
        for resource in _resources(app):
            if getattr(resource.close, "__func__", None) is not BasePlugin.close:
                entry = self.kept.pop(id(resource), (resource, weakref.WeakValueDictionary()))
                entry[1][id(app.root_agent)] = app.root_agent
                self.kept[id(resource)] = entry

    def give_up(self, identities: Iterable[int], closing: Store | None = None) -> list[Resource]:
        """Stop keeping these, and return those that nobody else uses or keeps."""
        given = [self.kept.pop(identity)[0] for identity in list(identities)]
        if not given:
            return []
        apps = (app for conv, app in _open.items() if conv.session_service is not closing)
        used = {id(resource) for app in apps for resource in _resources(app)}
        used.update(*(keeper.kept for keeper in _keepers))
        return [resource for resource in given if id(resource) not in used]

    async def aclose(self) -> None:
        with _lock:
            unused = self.give_up(self.kept, self._store())
        await close_all(unused)


def note_open(conversation: Conversation, app: App) -> None:
    with _lock:
        _open[conversation] = app


def open_on(store: Store) -> list[Conversation]:
    with _lock:
        return [each for each in _open if each.session_service is store]


async def hand_over(conversation: Conversation) -> None:
    """Leave a closed conversation's toolsets and plugins to its store, which will close them."""
    store = conversation.session_service
    with _lock:
        dependants = dependants_of(store)
        keeper = next((each for each in dependants if isinstance(each, _Keeper)), None)
        if keeper is None:
            dependants.append(keeper := _Keeper(store))
            _keepers.add(keeper)
        keeper.keep(_open.pop(conversation))
        orphans = [identity for identity, (_, agents) in keeper.kept.items() if not agents]
        unused = keeper.give_up(orphans[:-MAX_ORPHANS])
    await close_all(unused)
