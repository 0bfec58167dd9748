"""Deleting idle conversations."""

import time

from google.adk.events import Event

from filrouge import Store
from filrouge.store.admin import Admin
from tests.admin.pantry import dump, rows

ALICE = {"app_name": "pantry", "user_id": "alice"}


async def aged(store, name, *days):
    session = await store.create_session(**ALICE, session_id=name, state={"user:k": 1, "k": 2})
    for age in days:
        event = Event(author="a", invocation_id="i", timestamp=time.time() - age * 86_400)
        await store.append_event(session, event)
    return session


async def test_prune(filrouge):
    async with Store(filrouge.db) as store:
        for name, *days in [("old", 91), ("recent", 89), ("answered", 100, 1), ("empty",)]:
            await aged(store, name, *days)
    before, prune = await dump(filrouge.db), ("prune", "--older-than", "90d")
    assert "Would delete 1 conversation " in (await filrouge.run(*prune, "--dry-run")).stdout
    assert "Nothing was changed" in await filrouge.error(*prune)
    assert "unit" in await filrouge.error("prune", "--older-than", "90", code=2)
    assert (await filrouge.json(*prune, "--user", "bob"))["count"] == 0
    assert await dump(filrouge.db) == before
    assert [s["session_id"] for s in (await filrouge.json(*prune, "--yes"))["sessions"]] == ["old"]
    left = await rows(filrouge.db, "SELECT session_id FROM filrouge_keys")
    assert {row["session_id"] for row in left} == {"", "recent", "answered", "empty"}


async def test_prune_spares_a_conversation_resumed_while_it_asked(store):
    session, admin, cutoff = await aged(store, "old", 91), Admin(store), time.time() - 86_400
    idle = await admin.idle(cutoff, None, None)
    await store.append_event(session, Event(author="user"))
    assert len(idle) == 1 and await admin.prune(idle, cutoff) == []
