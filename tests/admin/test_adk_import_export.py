"""Against databases that ADK's real services write and read."""

import contextlib
import pickle
import sqlite3
import stat

import pytest
from google.adk.events import Event
from google.adk.runners import Runner
from google.adk.sessions.database_session_service import DatabaseSessionService
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types

from filrouge import Store
from tests.admin.commands import Commands
from tests.admin.pantry import agent, dump, fill, talk

pytestmark = pytest.mark.usefixtures("quiet_adk_sqlite")

ALICE = {"app_name": "pantry", "user_id": "alice"}


class Adk:
    def __init__(self, url):
        self.url = url

    def open(self):
        if "://" not in self.url:
            return contextlib.nullcontext(SqliteSessionService(self.url))
        return DatabaseSessionService(self.url)


@pytest.fixture(params=["SqliteSessionService", "DatabaseSessionService", "on PostgreSQL"])
def adk(request, tmp_path):
    if request.param == "on PostgreSQL":
        url = request.getfixturevalue("postgres").new_database()
        return Adk(url.replace("postgresql:", "postgresql+asyncpg:"))
    path = str(tmp_path / "adk.db")
    return Adk(path if request.param == "SqliteSessionService" else f"sqlite+aiosqlite:///{path}")


@pytest.fixture
def adk_file(tmp_path):
    return Adk(str(tmp_path / "adk.db"))


async def say(service, session, text, invocation, **state):
    content = types.UserContent(text)
    event = Event(author="user", invocation_id=invocation, content=content, state=state)
    await service.append_event(session, event)


async def write_with(adk):
    async with adk.open() as service:
        initial = {"kept": [2**70, 0.1 + 0.2, None], "user:lang": "fr", "app:motd": "hi"}
        session = await service.create_session(**ALICE, session_id="s", state=initial)
        await say(service, session, "My locker code is 4711", "i1", step=1, **{"user:n": 1})
        for i in range(2, 6):
            await say(service, session, f"Message {i}", f"i{i}", step=i, **{f"made{i}": True})
        picture = types.Part.from_bytes(data=b"\xff\0\xfe", mime_type="image/png")
        await say(service, session, [picture], "i6")
        # Its deltas go with it, so replaying those that remain would give other values.
        gone = await service.create_session(**ALICE, session_id="gone")
        await say(service, gone, "Bye", "g", **{"user:n": 2, "app:visits": 7})
        await service.delete_session(**ALICE, session_id="gone")
        await service.create_session(app_name="other", user_id="bob", session_id="empty")
        await service.create_session(
            app_name="other", user_id="eve", session_id="x", state={"user:only": 1}
        )
        await service.delete_session(app_name="other", user_id="eve", session_id="x")


async def contents(service):
    found = {"eve": await service.get_user_state(app_name="other", user_id="eve")}
    for app in ("pantry", "other"):
        for listed in (await service.list_sessions(app_name=app)).sessions:
            session = await service.get_session(
                app_name=app, user_id=listed.user_id, session_id=listed.id
            )
            events = [event.model_dump() for event in session.events]
            updated = pytest.approx(session.last_update_time, abs=1e-5, rel=0)
            found[app, session.user_id, session.id] = session.state, events, updated
    return found


async def assert_same(adk, url):
    async with adk.open() as service, Store(url) as store:
        theirs, ours = await contents(service), await contents(store)
    assert len(ours) > 2
    assert {k: v if k == "eve" else (*v[:2], v[2].expected) for k, v in ours.items()} == theirs


async def test_import_is_whole_and_a_second_run_changes_nothing(adk, filrouge, tmp_path):
    await write_with(adk)
    files = {path: path.read_bytes() for path in tmp_path.glob("adk.db*")}
    report = await filrouge.json("import-adk", adk.url)
    assert (report["conversations"], report["events"]) == (2, 6)
    before = await dump(filrouge.db)
    again = await filrouge.json("import-adk", adk.url)
    assert (again["conversations"], again["keys"], again["already_there"]) == (0, 0, 2)
    assert await dump(filrouge.db) == before
    assert {path: path.read_bytes() for path in tmp_path.glob("adk.db*")} == files
    await assert_same(adk, filrouge.db)


async def test_an_imported_conversation_recalls_and_rewinds(adk_file, filrouge):
    await write_with(adk_file)
    await filrouge.run("import-adk", adk_file.url)
    root = agent()
    async with Store(filrouge.db) as store:
        async with talk(store, "alice", "s", root=root, window_events=2) as conv:
            await conv.turn("What is my locker code?")
            window, _, recalled = root.model.prompt().partition("For context: earlier messages")
            assert "4711" in recalled and "4711" not in window and "Message 2" not in window
            await conv.rewind("i3")
            own = {key: value for key, value in (await conv.state()).items() if ":" not in key}
        assert own == {"kept": [2**70, 0.1 + 0.2, None], "step": 2, "made2": True}
        log = await store.key_history(**ALICE, key="user:n")
    assert [(c.value, c.session_id) for c in log] == [(1, "s"), (2, None)]
    before = await dump(filrouge.db)
    await filrouge.run("import-adk", adk_file.url)
    assert await dump(filrouge.db) == before


async def test_a_later_run_adds_what_is_new_and_overwrites_nothing(adk_file, filrouge):
    await write_with(adk_file)
    await filrouge.run("import-adk", adk_file.url)

    async def go_on(text, **state):
        async with adk_file.open() as service:
            session = await service.get_session(**ALICE, session_id="s")
            await say(service, session, text, text, **state)

    await go_on("More", step=9, **{"user:n": 3})
    assert (await filrouge.json("import-adk", adk_file.url))["events"] == 1
    await assert_same(adk_file, filrouge.db)

    await filrouge.run("state", "set", "user:lang", "en", "--user", "alice")
    async with Store(filrouge.db) as store, talk(store, "alice", "s") as conv:
        await conv.turn("Here")
    await go_on("There")
    before = await dump(filrouge.db)
    result = await filrouge.run("import-adk", adk_file.url, code=1)
    assert "conversation 's': the store has other events" in result.stderr
    assert "'user:lang' keeps the store's own value" in result.stdout
    assert await dump(filrouge.db) == before


async def test_what_adk_rewound_stays_rewound(adk_file, on_sqlite):
    await write_with(adk_file)
    async with adk_file.open() as service:
        runner = Runner(app_name="pantry", agent=agent(), session_service=service)
        await runner.rewind_async(user_id="alice", session_id="s", rewind_before_invocation_id="i2")
    await on_sqlite.run("import-adk", adk_file.url)
    await assert_same(adk_file, on_sqlite.db)
    assert (await on_sqlite.json("sessions", "search", "message"))["matches"] == []


def edit(path, *statements):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        for sql, *args in statements:
            db.execute(sql, args)


async def test_damaged_rows_are_named_and_the_rest_is_imported(adk_file, on_sqlite):
    await write_with(adk_file)
    edit(
        adk_file.url,
        ["UPDATE events SET event_data = '{' WHERE invocation_id = 'i2'"],
        ["UPDATE sessions SET state = ? WHERE id = 'empty'", '{"ratio": [NaN], "fine": 1}'],
        ["INSERT INTO user_states VALUES ('other', '', ?, 0)", '{"k": 1}'],
    )
    result = await on_sqlite.run("import-adk", adk_file.url, code=1)
    assert "conversation 's'" in result.stderr and "user id '' is empty" in result.stderr
    assert "'ratio' became null" in result.stdout
    shown = await on_sqlite.json("state", "show", "empty")
    assert (shown["app"], shown["session"]) == ({}, {"ratio": [None], "fine": 1})


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


async def test_sources_that_cannot_be_imported(on_sqlite, tmp_path):
    edit(
        "old.db",
        ["CREATE TABLE events (id TEXT, actions BLOB)"],
        ["INSERT INTO events VALUES ('e', ?)", pickle.dumps(Trap())],
    )
    (tmp_path / "notes.txt").write_text("not a database\n" * 20)
    async with Store("ours.db") as store:
        await store.create_session(**ALICE)
    for source, cause in {
        "old.db": "adk migrate session",
        "absent.db": "There is no database",
        "notes.txt": "not a database",
        "ours.db": "use `filrouge copy`",
        "mysql://x": "Unknown database scheme",
    }.items():
        assert cause in await on_sqlite.error("import-adk", source)
    assert not any((tmp_path / name).exists() for name in ("unpickled", "store.db", "absent.db"))


async def test_adk_reads_and_continues_an_export(adk, request, tmp_path):
    same_kind = "postgres_url" if adk.url.startswith("postgres") else "sqlite_url"
    filrouge = Commands(request.getfixturevalue(same_kind))
    await fill(filrouge.db)
    async with Store(filrouge.db) as store:
        session = await store.create_session(app_name="other", user_id="skewed")
        for name, timestamp in zip("dcba", [50.0, 50.0, 10.0, 60.0], strict=True):
            await store.append_event(session, Event(id=name, author="a", timestamp=timestamp))
    assert (await filrouge.json("export-adk", adk.url))["conversations"] == 4
    await assert_same(adk, filrouge.db)
    assert all(stat.S_IMODE(path.stat().st_mode) == 0o600 for path in tmp_path.glob("adk.db"))
    assert "already" in await filrouge.error("export-adk", adk.url)

    async with adk.open() as service:
        session = await service.get_session(**ALICE, session_id="a2")
        await say(service, session, "Back in ADK", "i", **{"user:last": "plum"})
    await filrouge.run("import-adk", adk.url, db="again.db")
    await assert_same(adk, "again.db")
