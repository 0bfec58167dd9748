import asyncio
import contextlib
import sqlite3
import stat

import pytest
from google.adk.sessions.sqlite_session_service import SqliteSessionService

from filrouge import Store, StoreUnavailable
from tests.support.agents import IDS, event


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


async def test_a_new_file_is_private_and_in_wal_mode(tmp_path):
    path = tmp_path / "new folder" / "a?b#%.db"
    async with Store(path) as store:
        await store.create_session(**IDS)
        async with store._engine.db.transaction() as tx:
            assert await tx.fetch("PRAGMA journal_mode") == [{"journal_mode": "wal"}]
        assert {stat.S_IMODE(f.stat().st_mode) for f in path.parent.iterdir()} == {0o600}
    assert list(contents(path.parent)) == [path.name]


@pytest.mark.parametrize("kind", ["text", "adk", "newer"])
async def test_a_file_that_we_cannot_read_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "file.db"
    if kind == "text":
        path.write_text("my notes\n" * 100)
    elif kind == "adk":
        await SqliteSessionService(str(path)).create_session(**IDS)
    else:
        async with Store(path) as store:
            await store.create_session(**IDS)
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    before = contents(tmp_path)
    async with Store(path) as store:
        for _ in range(2):
            with pytest.raises(StoreUnavailable, match=r"newer version|not a filrouge store"):
                await store.create_session(**IDS)
        with pytest.raises(StoreUnavailable):
            await store.delete_session(**IDS)
    assert contents(tmp_path) == before


async def test_a_locked_file_does_not_block_the_loop_or_readers(tmp_path):
    async with Store(tmp_path / "s.db") as store:
        session = await store.create_session(**IDS)
        with contextlib.closing(sqlite3.connect(tmp_path / "s.db", isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            append = asyncio.ensure_future(store.append_event(session, event("hi")))
            assert (await store.get_session(**IDS)).events == []
            assert not append.done()
        await append
        assert len((await store.get_session(**IDS)).events) == 1
