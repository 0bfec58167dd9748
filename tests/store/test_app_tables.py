import asyncio

import pytest

from filrouge import InvalidInput, Store, StoreUnavailable
from filrouge.sql import Schema

FIRST = ["CREATE TABLE demo_items (name TEXT PRIMARY KEY, n BIGINT)"]
ADD = "ALTER TABLE demo_items ADD COLUMN note TEXT DEFAULT "
V1 = Schema("demo", [FIRST])
V2 = Schema("demo", [FIRST, [{"sqlite": ADD + "'sqlite'", "postgres": ADD + "'postgres'"}]])


async def test_commit_rollback_and_migration(store):
    async with V1.transaction(store) as tx:
        await tx.execute_many("INSERT INTO demo_items VALUES (?, ?)", [("a?", 1), ("b", 2)])
        assert await tx.execute("UPDATE demo_items SET n = n + ? WHERE name = 'a?'", 10) == 1
    with pytest.raises(InvalidInput, match="NUL"):
        async with V1.transaction(store) as tx:
            await tx.execute("DELETE FROM demo_items")
            await tx.execute("INSERT INTO demo_items VALUES (?, 0)", "\0")
    async with V2.transaction(store, read_only=True) as tx:
        assert await tx.fetch("SELECT n, note FROM demo_items ORDER BY n") == [
            {"n": 2, "note": tx.dialect},
            {"n": 11, "note": tx.dialect},
        ]


async def test_one_select_migrates_and_checks_its_values_too(store):
    assert await V1.fetch(store, "SELECT count(*) AS n FROM demo_items") == [{"n": 0}]
    with pytest.raises(InvalidInput, match="NUL"):
        await V1.fetch(store, "SELECT n FROM demo_items WHERE name = ?", "\0")
    with pytest.raises(InvalidInput, match="takes a SELECT"):
        await V1.fetch(store, "DELETE FROM demo_items RETURNING n")


async def test_workers_migrate_once_and_an_older_one_is_refused(db_url):
    async def add(name):
        async with Store(db_url) as store, V2.transaction(store) as tx:
            return await tx.execute("INSERT INTO demo_items (name) VALUES (?)", name)

    assert await asyncio.gather(*map(add, "abcd")) == [1] * 4
    async with Store(db_url) as store:
        with pytest.raises(StoreUnavailable, match="newer version"):
            async with V1.transaction(store):
                pass
