"""Export, erasure and pruning, after real use of the four applications and the server."""

import base64
import json
import sqlite3

import pytest

from filrouge import Store
from filrouge.store.queries.schemas import stored_schemas
from filrouge.store.service import engine_of
from tests.admin.pantry import rows
from tests.admin.tour import WORDS, visit
from tests.server.serving import site

TRACES = ["zenobia", *WORDS]


@pytest.fixture(autouse=True)
def no_secure_delete(monkeypatch):
    def connect(*args, real=sqlite3.connect, **options):
        db = real(*args, **options)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)


def traces_in(data):
    # The search index shares a word's first letters with its neighbour's.
    found = [word for word in TRACES if word[1:].encode() in data.lower()]
    return found + ["upload"] * (base64.b64encode(b"A numbat was late.") in data)


def stored_bytes(url, request):
    """A SQLite file and its log as they are; PostgreSQL after what docs/operations.md advises."""
    folder = request.getfixturevalue("tmp_path")
    files = [*folder.glob("store.db*"), *folder.glob("cache/**/*")]
    statistics = b""
    if url.startswith("postgres"):
        server, name = request.getfixturevalue("postgres"), url.rpartition("/")[2]
        for statement in (
            "DELETE FROM pg_statistic WHERE starelid IN (SELECT relid FROM pg_stat_user_tables)",
            "DELETE FROM pg_statistic"
            " WHERE starelid IN (SELECT indexrelid FROM pg_stat_user_indexes)",
            "ANALYZE",
            "VACUUM FULL",
            "CHECKPOINT",
        ):
            server.sql(statement, name)
        oid = server.sql(f"SELECT oid FROM pg_database WHERE datname = '{name}'")
        files += (server.folder / "data" / "base" / oid).iterdir()
        # Long statistics are compressed, which can hide a word in the files.
        query = "SELECT most_common_elems, most_common_vals, histogram_bounds FROM pg_stats"
        statistics = server.sql(f"{query} WHERE schemaname = 'public'", name).encode()
    return statistics + b"".join(path.read_bytes() for path in files if path.is_file())


async def test_a_user_of_everything_is_exported_then_erased(filrouge, request):
    async with site(filrouge.db) as running:
        client = await visit(running, "zenobia")
        export = await filrouge.json("user", "export", "zenobia")
        assert traces_in(json.dumps(export).encode()) == [*TRACES, "upload"]
        async with engine_of(running.store).db.transaction(read_only=True) as tx:
            declared = {table for each in await stored_schemas(tx) for table in each.user_rows}
        assert {t for app in export["apps"] for t, found in app["tables"].items() if found} == (
            declared
        )
        assert "zenobia" in traces_in(stored_bytes(filrouge.db, request))

        await filrouge.run("user", "erase", "zenobia", "--yes")
        assert (await client.get("/me")).status_code == 401
        assert traces_in(stored_bytes(filrouge.db, request)) == []
    (order,) = await rows(filrouge.db, "SELECT user_id, address, total_cents FROM shop_orders")
    assert order == {"user_id": "", "address": None, "total_cents": 8990}


async def test_pruning_takes_a_conversations_files_and_leaves_the_orders(on_sqlite, tmp_path):
    async with site(on_sqlite.db) as running:
        await visit(running, "zenobia")
        assert (await on_sqlite.json("prune", "--older-than", "0s", "--yes"))["count"] == 4
        assert not list(tmp_path.glob("cache/**/*.parquet"))
        await running.server.sweep()
    async with Store(on_sqlite.db) as store:
        data = await store.export_user(app_name="data", user_id="zenobia")
        shop = await store.export_user(app_name="shop", user_id="zenobia")
    assert not any(data["tables"].values())
    assert len(shop["tables"]["shop_orders"]) == len(shop["tables"]["shop_tickets"]) == 1
