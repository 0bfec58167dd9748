import asyncio
import dataclasses

import pytest
from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.tools import ToolContext
from google.genai import types

from filrouge import InvalidInput, Store, atomic
from filrouge.store.admin import Admin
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


@pytest.mark.parametrize("where", [{}, {"user": "u"}, {"app": "a1"}])
async def test_pages_cover_each_conversation_once_despite_ties_and_arrivals(store, where):
    expected = []
    for i in range(9):
        session = await store.create_session(app_name=f"a{i % 2}", user_id="u", session_id=str(i))
        await store.append_event(session, Event(author="user", timestamp=0.1 * (i // 4)))
        if where.get("app") in (None, session.app_name):
            expected.insert(0, str(i))
    seen, cursor = [], None
    while cursor or not seen:
        page = await Admin(store).conversations(limit=2, cursor=cursor, **where)
        seen, cursor = seen + [item.session_id for item in page.items], page.next_cursor
        await store.create_session(app_name="a1", user_id="u")
    assert seen == expected


async def test_search_pages_past_rewound_messages(store):
    async with talk(store, "u", "s") as conv:
        for i in range(3):
            await conv.turn(f"apple {i}")
        turns = [await conv.turn("apple rewound") for _ in range(4)]
        await conv.rewind(turns[0].id)
    first = await Admin(store).search("Apples", limit=2)
    second = await Admin(store).search("Apples", limit=2, cursor=first.next_cursor)
    assert [m.excerpt for m in first.items + second.items] == ["apple 2", "apple 1", "apple 0"]
    assert second.next_cursor is None


async def test_sessions(filrouge):
    await fill(filrouge.db)
    page = await filrouge.json("sessions", "list", "--limit", 2)
    assert [s["title"] for s in page["sessions"]] == ["A leek for the crème", "I live in Zanzibar"]
    rest = await filrouge.run("sessions", "list", "--cursor", page["next_cursor"])
    assert "A quince" in rest.stdout and "leek" not in rest.stdout
    assert "not a cursor" in await filrouge.error("sessions", "list", "--cursor", "nan~1")

    async def search(*args):
        return [
            m["session_id"] for m in (await filrouge.json("sessions", "search", *args))["matches"]
        ]

    assert await search("CREME") == ["b1", "a1"]
    assert await search("creme", "--user", "alice") == await search("brulee", "crème") == ["a1"]
    assert await search("durian") == await search("crem") == []
    assert await search("\"leek*' & (") == ["b1"]
    assert "1 to 32 words" in await filrouge.error("sessions", "search", "'*")

    shown = (await filrouge.run("sessions", "show", "a1")).stdout
    for line in (
        "| A quince for the crème brûlée",
        'call add {"item": "quince"}',
        'result add {"added": "quince"}',
        'set cart = ["quince"]',
        "delete coupon",
        "rewind to before",
        "approval of pay: pending",
    ):
        assert line in shown
    assert "durian" not in shown
    steps = (await filrouge.json("sessions", "show", "a1", "--rewound"))["timeline"]
    assert [s["text"] for s in steps if s["rewound"] and s["text"]] == ["And a durian", "Added."]
    assert (await filrouge.json("sessions", "show", "a1", "--last", 2))["timeline"] == steps[-2:]
    assert "no conversation 'zz'" in await filrouge.error("sessions", "show", "zz")


async def test_a_conversation_of_commands_is_named_after_the_first(filrouge):
    async with Store(filrouge.db) as store, talk(store, "alice", "s") as conv:
        await conv.call("add", {"item": "red\nfig"})
        await conv.call("drop_coupon")
        assert (await filrouge.json("sessions", "list"))["sessions"][0]["title"] == "add red fig"
        assert (await filrouge.json("sessions", "show", "s"))["title"] == "add red fig"
        await conv.turn("Thanks")
    assert (await filrouge.json("sessions", "list"))["sessions"][0]["title"] == "Thanks"


async def test_the_log_of_a_long_value_shows_what_changed(on_sqlite):
    async with Store(on_sqlite.db) as store:
        state = {"k": {"before": "x" * 500, "level": 1, "after": "y" * 500}}
        session = await store.create_session(app_name="a", user_id="u", state=state)
        await store.append_event(session, Event(author="a", state={"k": state["k"] | {"level": 2}}))
    *_, old, new = (await on_sqlite.run("state", "log", "k")).stdout.splitlines()
    assert '"level": 1' in old and '"level": 2' in new and len(new) < 210


async def test_stored_text_cannot_drive_the_terminal(on_sqlite):
    text = "[bold]\x1b[2J wipe"
    async with Store(on_sqlite.db) as store:
        session = await store.create_session(
            app_name=text, user_id=text, session_id="s", state={"k": text}
        )
        parts = [types.Part(text=text), types.Part.from_bytes(data=b"\xff", mime_type="image/png")]
        event = Event(author="user", branch="left.right", content=types.UserContent(parts))
        await store.append_event(session, event)
    for args in (
        "state log k",
        "state show",
        "sessions list",
        "sessions search wipe",
        "sessions show s",
    ):
        shown = (await on_sqlite.run(*args.split())).stdout
        assert "[bold]" in shown and "\x1b" not in shown
    assert "[left.right]" in shown and "file image/png" in shown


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


async def test_usage(filrouge):
    await fill(filrouge.db)
    report = await filrouge.json("usage", "--since", "2d")
    tokens = {"alice": 0, "bob": 0}
    for row in report["usage"]:  # there are two days if it ran over midnight
        tokens[row["user_id"]] += row["total_tokens"]
    assert tokens == {"alice": 8 * 12, "bob": 2 * 12}
    assert report["total"]["calls"] == 10
    assert (await filrouge.json("usage", "--user", "bob"))["total"]["prompt_tokens"] == 20
    assert (await filrouge.json("usage", "--since", "2999-01-01"))["usage"] == []
    assert "such as" in await filrouge.error("usage", "--since", "March", code=2)
    await filrouge.run("user", "erase", "alice", "--yes")
    assert (await filrouge.json("usage"))["total"] == report["total"]
    shown = (await filrouge.run("usage")).stdout
    assert "(erased)" in shown and "alice" not in shown


COMMANDS = [
    "sessions list",
    "sessions show s",
    "sessions search w",
    "state show",
    "state log k",
    "state set k 1",
    "usage",
    "user export u",
    "user erase u --yes",
    "prune --older-than 1d",
    "backup out.db",
    "copy out.db",
    "export-adk out.db",
]


async def test_no_command_creates_the_store_that_it_was_to_read(filrouge, tmp_path):
    for command in COMMANDS:
        assert "There is no store" in await filrouge.error(*command.split())
    assert list(tmp_path.iterdir()) == []


async def test_a_foreign_file_is_refused_and_left_alone(on_sqlite, tmp_path):
    (path := tmp_path / "notes.txt").write_text("not a database\n" * 20)
    for command in COMMANDS:
        assert "not a filrouge store" in await on_sqlite.error(*command.split(), db=path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "not a database\n" * 20
