"""Showing, tracing and editing keys."""

import asyncio
import dataclasses

import pytest
from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.tools import ToolContext

from filrouge import InvalidInput, Store, atomic
from filrouge.store.service import engine_of
from filrouge.testing import ScriptedModel, call
from tests.admin.pantry import fill, talk


async def test_key_history_tells_who_wrote_what_over_what(store):
    script = [call("add", item="fig"), "ok", call("drop_coupon")]
    async with talk(store, "alice", "a1", *script, state={"coupon": "X"}) as conv:
        await conv.turn("fig")
        await conv.turn("no coupon")
    async with talk(store, "alice", "a2", call("add", item="nut")) as conv:
        await conv.turn("nut")

    async def history(key, user="alice", session=None):
        return await store.key_history(app_name="pantry", user_id=user, key=key, session_id=session)

    first, second = await history("user:last", session="a1")
    assert dataclasses.astuple(second) == (
        *("user:last", "nut", "fig", False, second.timestamp),
        *("alice", "a2", "grocer", "add"),
    )
    assert first.timestamp <= second.timestamp
    coupon = await history("coupon", session="a1")
    assert [(c.value, c.previous, c.deleted) for c in coupon] == [
        ("X", None, False),
        (None, "X", True),
    ]
    assert [(c.value, c.previous) for c in await history("cart")] == [
        (["fig"], None),
        (["nut"], None),
    ]
    assert await history("user:last", user="bob") == []
    assert len(await history("app:last", user="bob")) == 2
    with pytest.raises(InvalidInput):
        await history("user:last", user=None)


async def test_the_log_of_a_long_value_shows_what_changed(on_sqlite):
    async with Store(on_sqlite.db) as store:
        state = {"k": {"before": "x" * 500, "level": 1, "after": "y" * 500}}
        session = await store.create_session(app_name="a", user_id="u", state=state)
        await store.append_event(session, Event(author="a", state={"k": state["k"] | {"level": 2}}))
    *_, old, new = (await on_sqlite.run("state", "log", "k")).stdout.splitlines()
    assert '"level": 1' in old and '"level": 2' in new and len(new) < 210


async def test_state_asks_only_for_what_is_ambiguous(filrouge):
    await fill(filrouge.db)
    shown = await filrouge.json("state", "show")
    assert (shown["app"], shown["user"], shown["session"]) == ({"app:last": "leek"}, None, None)
    shown = await filrouge.json("state", "show", "--user", "bob")
    assert (shown["user"], shown["session"]) == ({"user:last": "leek"}, {"cart": ["leek"]})
    assert 'cart = ["quince"]' in (await filrouge.run("state", "show", "a1")).stdout
    assert "--user ('alice', 'bob')" in await filrouge.error("state", "set", "user:x", 1)
    assert "--session ('a1', 'a2')" in await filrouge.error(
        "state", "set", "x", 1, "--user", "alice"
    )

    for typed, value in [("-5", -5), ("Ann", "Ann"), ('{"a": null}', {"a": None})]:
        await filrouge.run("state", "set", "user:x", typed, "--session", "a1")
        assert (await filrouge.json("state", "show", "a2"))["user"]["user:x"] == value
    assert "looks like JSON" in await filrouge.error("state", "set", "app:x", '{"a": ')
    assert "cannot be stored" in await filrouge.error("state", "set", "app:x", "NaN")
    assert "never stored" in await filrouge.error("state", "set", "temp:x", 1)
    assert "no key" in await filrouge.error("state", "delete", "app:x", "--yes")
    assert "--yes" in await filrouge.error("state", "delete", "user:x", "--user", "alice")
    await filrouge.run("state", "delete", "user:x", "--user", "alice", input="y\n")
    log = await filrouge.json("state", "log", "user:x")
    assert [c["previous"] for c in log] == [None, -5, "Ann", {"a": None}]
    assert (log[-1]["deleted"], log[-1]["tool"]) == (True, "filrouge state delete")
    shown = (await filrouge.run("state", "log", "app:last")).stdout
    assert 'user bob, session b1, agent grocer, tool add\n  - "durian"\n  + "leek"' in shown


async def test_state_set_waits_for_an_atomic_call_and_spares_its_turn(filrouge):
    entered = asyncio.Event()

    @atomic("n")
    async def bump(tool_context: ToolContext) -> dict:
        """Add one."""
        entered.set()
        queued = "SELECT 1 FROM filrouge_leases WHERE name = 'n'"
        while len(await engine_of(store).db.fetch(queued)) < 2:
            await asyncio.sleep(0.01)
        tool_context.state["n"] += 1
        return {}

    root = LlmAgent(name="a", model=ScriptedModel(call("bump"), "done"), tools=[bump])
    async with (
        Store(filrouge.db) as store,
        talk(store, "u", "s", root=root, state={"n": 0}) as conv,
    ):
        running = asyncio.create_task(conv.turn("go", timeout_seconds=30))
        await entered.wait()
        await filrouge.run("state", "set", "n", 100)
        turn = await running
        assert (turn.response_text, turn.conflicts) == ("done", [])
        assert await conv.state() == {"n": 100}
    assert [c["value"] for c in await filrouge.json("state", "log", "n")] == [0, 1, 100]
