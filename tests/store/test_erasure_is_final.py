"""Nothing that began before an erasure writes the user's data back."""

import asyncio
import gc

import pytest
from google.adk.apps import App
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.runners import Runner
from google.genai import types

from filrouge import StateGuard, Store
from filrouge.sql import Schema, UserRows
from filrouge.store import working_for
from filrouge.store.admin import Admin
from filrouge.store.service import engine_of
from filrouge.testing import call
from tests.support.agents import IDS, Gate, agent, event, queued, talk

TABLE = [["CREATE TABLE diary (app_name TEXT, user_id TEXT, body TEXT)"]]
DIARY = Schema("diary", TABLE, ["diary"], [UserRows("diary")])
USER = {"app_name": "app", "user_id": "u"}


async def write(source, schema=DIARY):
    async with schema.transaction(source) as tx:
        await tx.execute("INSERT INTO diary VALUES ('app', 'u', 'secret')")


@pytest.mark.parametrize("way", ["context", "store", "ADK's runner"])
async def test_a_running_tool_stores_no_row(db_url, way):
    gate = Gate()

    async def note(tool_context) -> None:
        """Write late."""
        await gate.pass_through()
        await write(store if way == "store" else tool_context)

    async def under_adk():
        app = App(name="app", root_agent=root, plugins=[StateGuard()])
        events = Runner(app=app, session_service=store).run_async(
            user_id="u", session_id="s", new_message=types.UserContent("Go")
        )
        return [each async for each in events]

    root = agent(call("note"), tools=[note])
    async with Store(db_url) as store, Store(db_url) as elsewhere:
        await store.create_session(**IDS)
        work = under_adk() if way == "ADK's runner" else talk(root, store).turn("Go")
        turn = asyncio.ensure_future(work)
        await gate.reached()
        await elsewhere.erase_user(**USER)
        gate.open()
        with pytest.raises(SessionNotFoundError):
            await turn
        assert await DIARY.fetch(store, "SELECT * FROM diary") == []
        assert await Admin(store).apps_of("u") == []


async def test_a_queued_turn_is_refused_but_a_later_one_begins_anew(db_url):
    gate = Gate()

    async def wait() -> None:
        """Hold the conversation."""
        await gate.pass_through()

    root = agent(tools=[wait])
    async with Store(db_url) as store:
        running = asyncio.ensure_future(talk(root, store).call("wait"))
        await gate.reached()
        waiting = asyncio.ensure_future(talk(root, store, state={"user:a": 1}).turn("A secret"))
        await queued(store, 2)
        await store.erase_user(**USER)
        gate.open()
        ends = await asyncio.gather(running, waiting, return_exceptions=True)
        assert [type(end) for end in ends] == [SessionNotFoundError] * 2
        assert await Admin(store).apps_of("u") == []
        assert await engine_of(store).db.fetch("SELECT * FROM filrouge_leases") == []
        assert engine_of(store).cache.size == 0
        assert (await talk(root, store).turn("Hello")).response_text == "ok"


async def test_work_outside_a_turn_is_refused_for_that_user_only(db_url):
    async with Store(db_url) as store:
        with working_for("app", "v"):
            with working_for("app", "u"):
                await store.erase_user(**USER)
                for late in write(store), store.create_session(**IDS):
                    with pytest.raises(SessionNotFoundError, match="erased"):
                        await late
            await store.create_session(**IDS | {"user_id": "v"})
            await write(store)


async def test_an_open_transaction_does_not_outlast_an_erasure(postgres_url):
    async with Store(postgres_url) as store:
        with working_for("app", "u"), pytest.raises(SessionNotFoundError):
            async with DIARY.transaction(store) as tx:
                await tx.execute("INSERT INTO diary VALUES ('app', 'u', 'secret')")
                await store.erase_user(**USER)
        assert await DIARY.fetch(store, "SELECT * FROM diary") == []


@pytest.mark.parametrize("is_used", [True, False])
async def test_user_rows_that_come_without_a_migration_are_covered(db_url, is_used):
    before = Schema("later", TABLE)
    async with Store(db_url) as store:
        await write(store, before)
        after = Schema("later", TABLE, user_rows=[UserRows("diary")])
        if is_used:  # then the store itself remembers, even if older code runs again
            await write(store, after)
            del after
            gc.collect(1)
    async with Store(db_url) as store:
        await write(store, before)
        assert len((await store.export_user(**USER))["tables"]["diary"]) == 2 + is_used
        assert (await store.erase_user(**USER))["deleted_rows"] == {"diary": 2 + is_used}


async def test_the_report_names_every_shared_key_that_the_user_wrote(store):
    mine = await store.create_session(**IDS, state={"app:seeded": 1})
    await store.append_event(mine, event(delta={"app:list": ["u"], "app:last": "u"}))
    await store.delete_session(**IDS)
    theirs = await store.create_session(**IDS | {"user_id": "v"})
    await store.append_event(theirs, event(delta={"app:list": ["u", "v"], "app:theirs": 1}))
    report = await store.erase_user(**USER)
    assert report["app_keys_kept"] == ["app:last", "app:list", "app:seeded"]
