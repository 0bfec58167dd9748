"""pytest fixtures. They work with any plugin for async tests, and with `asyncio.run`."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from filrouge.conversation import ConversationRunner
from filrouge.store import SlowStore, Store
from filrouge.testing.scripted import ScriptedModel


@pytest.fixture
def filrouge_store() -> Iterator[Store]:
    """An empty store with realistic commit latency."""
    store = SlowStore()
    yield store
    loop = asyncio.new_event_loop()  # not asyncio.run, which would unset the test's own loop
    loop.run_until_complete(store.close())
    loop.run_until_complete(loop.shutdown_default_executor())
    loop.close()


@pytest.fixture
def scripted_model() -> ScriptedModel:
    """A model with an empty script: `add` replies to it."""
    return ScriptedModel()


@pytest.fixture
def conversation(filrouge_store: Store) -> Callable[..., ConversationRunner]:
    """`conversation(agent, user_id=…)` makes a `ConversationRunner` on `filrouge_store`."""

    def make(agent: Any, **options: Any) -> ConversationRunner:
        return ConversationRunner(agent, store=filrouge_store, **options)

    return make
