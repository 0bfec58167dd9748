"""Backing up a live SQLite store."""

import asyncio
import stat

from google.adk.events import Event

from filrouge import Store

ALICE = {"app_name": "pantry", "user_id": "alice"}


async def test_a_backup_of_a_live_store_is_of_one_moment(on_sqlite, tmp_path):
    async with Store(on_sqlite.db) as store:
        session = await store.create_session(**ALICE, session_id="s")

        async def write():
            await store.append_event(
                session, Event(author="a", state={"n": len(session.events) + 1})
            )

        await write()
        backup = asyncio.create_task(on_sqlite.run("backup", "copies/one.db"))
        while not backup.done():
            await write()
        await backup
    (path,) = (tmp_path / "copies").iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    async with Store(path) as copy:
        restored = await copy.get_session(**ALICE, session_id="s")
    assert restored.state["n"] == len(restored.events)
    for taken in (path, tmp_path / "store.db"):
        assert "already exists" in await on_sqlite.error("backup", taken)
