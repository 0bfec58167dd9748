"""Transactions, long writes, threads and event loops neither freeze a store nor cost a lease."""

import asyncio
import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from filrouge import ConfigurationError, Store, atomic
from filrouge.sql import Schema
from filrouge.store import AnyLoopLock
from filrouge.store.backends import sqlite
from tests.support.agents import IDS, Gate, agent, queued, results, talk

ROWS = Schema("rows", [["CREATE TABLE some_rows (n BIGINT)"]])


@atomic("user:count")
async def count(tool_context) -> dict:
    """Count one more."""
    tool_context.state["user:count"] = tool_context.state.get("user:count", 0) + 1
    return {"count": tool_context.state["user:count"]}


async def test_a_write_inside_a_transaction_works_or_is_refused(store_url, monkeypatch):
    monkeypatch.setattr(sqlite, "GRACE_SECONDS", 0.01)

    async def nested(tool_context) -> dict:
        """Count inside a transaction."""
        async with ROWS.transaction(tool_context):
            return await count(tool_context)

    async def second_transaction():
        async with ROWS.transaction(store):
            pass

    async with Store(store_url) as store:
        conv = talk(agent(tools=[nested, count]), store)
        works = "postgres" in (store_url or "")
        refusal = pytest.raises(ConfigurationError, match=r"inside Schema\.transaction")
        with contextlib.nullcontext() if works else refusal:
            await conv.call("nested")
        for inner in second_transaction, lambda: store.create_session(app_name="a", user_id="u"):
            with contextlib.nullcontext() if works else refusal:
                async with ROWS.transaction(store):
                    await asyncio.gather(inner())
        assert results(await conv.call("count")) == [{"count": 1 + works}]


async def test_a_task_that_outlives_its_transaction_is_served(store):
    async with ROWS.transaction(store):
        later = asyncio.ensure_future(store.create_session(**IDS))
        await asyncio.sleep(0.01)
    assert (await later).id == "s"


async def test_reads_inside_transactions_do_not_run_out_of_connections(db_url):
    async def read():
        async with ROWS.transaction(store, read_only=True):
            await all_open.wait()
            return (await store.list_sessions(app_name="app")).sessions

    all_open = asyncio.Barrier(sqlite.READERS)
    async with Store(db_url + "?pool_size=4" * ("postgres" in db_url)) as store:
        await ROWS.fetch(store, "SELECT 1")
        async with asyncio.timeout(60):
            assert await asyncio.gather(*(read() for _ in range(4))) == [[]] * 4


@pytest.mark.parametrize("writer", ["memory", "this store", "another program"])
async def test_a_long_write_expires_no_living_lease(tmp_path, writer):
    gate, paid, path = Gate(), [], None if writer == "memory" else tmp_path / "s.db"

    @atomic("user:paid")
    async def pay(tool_context) -> None:
        """Pay once."""
        if not tool_context.state.get("user:paid"):
            paid.append(100)
            await gate.pass_through()
            tool_context.state["user:paid"] = True

    async def hold_the_writer():
        if writer != "another program":
            async with ROWS.transaction(store):
                return await asyncio.sleep(1.3)
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("BEGIN IMMEDIATE")
            await asyncio.sleep(1.3)

    root = agent(tools=[pay])
    async with Store(path, lease_seconds=1) as store, Store(path, lease_seconds=1) as other:
        first = asyncio.ensure_future(talk(root, store).call("pay"))
        await gate.reached()
        rival = other if writer == "another program" else store
        second = asyncio.ensure_future(talk(root, rival, session_id="t").call("pay"))
        await queued(store, 4)
        await hold_the_writer()
        await asyncio.sleep(0.3)
        gate.open()
        assert [turn.conflicts for turn in await asyncio.gather(first, second)] == [[], []]
    assert paid == [100]
    assert not list(tmp_path.glob("*-alive-*"))


def test_one_store_serves_many_threads_and_successive_loops(store_url, caplog):
    store, root = Store(store_url), agent(tools=[count])
    shared = talk(root, store)

    def request(number):
        conv = shared if number % 2 else talk(root, store, session_id=f"s{number % 4}")
        return results(asyncio.run(conv.call("count", timeout_seconds=60)))[0]["count"]

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(request, range(24))) == list(range(1, 25))
    asyncio.run(shared.close())
    asyncio.run(store.close())
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


async def test_a_cancelled_waiter_passes_the_lock_on():
    lock, order = AnyLoopLock(), []

    async def enter(number):
        async with lock:
            order.append(number)

    async with lock:
        waiters = [asyncio.ensure_future(enter(number)) for number in range(4)]
        await asyncio.sleep(0)
        waiters[2].cancel()
    waiters[0].cancel()
    await asyncio.wait(waiters, timeout=60)
    assert order == [1, 3]
