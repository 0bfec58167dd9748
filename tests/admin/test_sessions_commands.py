"""Listing, searching and showing conversations."""

from unittest import mock

import pytest
from google.adk.events import Event
from google.genai import types

from filrouge import Store
from filrouge.store.admin import Admin
from filrouge.store.service import engine_of
from tests.admin.pantry import fill, talk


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


async def test_search_goes_by_an_index_that_has_messages_and_no_tools_results(store):
    session = await store.create_session(app_name="a", user_id="u")
    result = types.Part.from_function_response(name="stock", response={"fruit": "quince"})
    contents = [types.UserContent(each) for each in ("A quince", result, "A pear")]
    await store.append_events(session, [Event(author="user", content=c) for c in contents])
    db, fetch, queries = engine_of(store).db, engine_of(store).db.fetch, []
    with mock.patch.object(db, "fetch", lambda *query: queries.append(query) or fetch(*query)):
        page = await Admin(store).search("quince", limit=5)
    assert [match.position for match in page.items] == [1]
    ((query, *args),) = queries
    assert len(await fetch(query, *args)) == 1
    async with db.transaction() as tx:
        if db.dialect == "postgres":  # on three rows, it would rather read them all
            await tx.execute("SET LOCAL enable_seqscan = off")
        explain = "EXPLAIN" if db.dialect == "postgres" else "EXPLAIN QUERY PLAN"
        assert "filrouge_search" in repr(await tx.fetch(f"{explain} {query}", *args))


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
