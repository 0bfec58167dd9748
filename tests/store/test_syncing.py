"""What is acknowledged is synced to disk first. Only leases and a bare turn's record are not."""

import asyncio
import threading

from google.adk.tools import ToolContext

from filrouge import Store, atomic
from filrouge.store.backends import sqlite_commit
from filrouge.store.database import Address, Change, Claim
from filrouge.store.service import engine_of
from filrouge.testing import call
from tests.support.agents import IDS, agent, talk

FULL = 2  # of SQLite's `synchronous`
TABLES = ["sessions", "events", "keys", "key_log", "receipts", "turns", "usage"]


@atomic("n")
def count(tool_context: ToolContext):
    tool_context.state["n"] = 1


async def write_everything(store):
    """Each write comes after a lease, which turns syncing off."""
    async with talk(agent(call("count"), tools=[count], usage=(2, 1)), store) as conversation:
        await conversation.turn("go", message_id="m")
        await conversation.forget()


def watch_sqlite(monkeypatch):
    """Each change, with whether the transaction that applies it will be synced."""
    applied, apply = [], sqlite_commit.apply

    def watched(db, change, alive):
        applied.append((change, db.execute("PRAGMA synchronous").fetchone()[0] == FULL))
        return apply(db, change, alive)

    monkeypatch.setattr(sqlite_commit, "apply", watched)
    return applied


async def test_sqlite_syncs_every_change_but_a_lease(sqlite_url, monkeypatch):
    applied = watch_sqlite(monkeypatch)
    async with Store(sqlite_url) as store:
        await write_everything(store)
        for kind in "create", "events", "writes", "receipt", "turn", "usage":
            assert {synced for change, synced in applied if getattr(change, kind)} == {True}, kind
        assert not applied[-1][1], "the lease was released without a sync"
        async with engine_of(store).db.transaction() as tx:  # as for an erasure
            assert await tx.fetch("PRAGMA synchronous") == [{"synchronous": FULL}]


async def test_sqlite_syncs_a_change_that_shares_its_commit_with_leases(sqlite_url, monkeypatch):
    applied, address, free = watch_sqlite(monkeypatch), Address(**IDS), threading.Event()
    lease = Change(address, claim=Claim("holder", ("n",), 10, True), durable=False)
    async with Store(sqlite_url) as store:
        db = engine_of(store).db
        await db.fetch("SELECT 1")
        changes = lease, Change(address, 1, create=True, updated=0.0), lease
        waiting = asyncio.gather(db.on_writer(lambda _: free.wait(60)), *map(db.commit, changes))
        await asyncio.sleep(0)  # they are now queued behind the first
        free.set()
        await waiting
    assert [synced for _, synced in applied] == [True] * 3


async def test_postgres_syncs_every_change_but_a_lease(postgres_url):
    async with Store(postgres_url) as store:
        async with engine_of(store).db.transaction() as tx:
            await tx.execute("CREATE TABLE written (name TEXT, synced TEXT)")
            await tx.execute(
                "CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO"
                " written VALUES (TG_ARGV[0], current_setting('synchronous_commit'));"
                " RETURN NULL; END $$"
            )
            for name in *TABLES, "leases":
                await tx.execute(
                    f"CREATE TRIGGER watch AFTER INSERT OR UPDATE OR DELETE ON filrouge_{name}"
                    f" FOR EACH ROW EXECUTE FUNCTION watch({name})"
                )
        await write_everything(store)
        rows = await engine_of(store).db.fetch("SELECT DISTINCT * FROM written")
    assert {row["name"] for row in rows if row["synced"] == "on"} >= set(TABLES)
    assert {row["name"] for row in rows if row["synced"] != "on"} == {"leases"}
