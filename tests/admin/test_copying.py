from pathlib import Path

import filrouge
from filrouge import Store
from filrouge.cli.copy import known_schemas
from filrouge.store.admin import copying
from filrouge.store.service import engine_of
from filrouge.testing import call
from tests.admin.pantry import dump, fill, rows, talk

WITH_PANTRY = ("--schema", "tests.admin.pantry:PANTRY")


async def test_there_and_back_keeps_every_row_and_each_copy_carries_on(
    on_sqlite, postgres_url, tmp_path, monkeypatch
):
    monkeypatch.setattr(copying, "BATCH", 3)
    await fill(on_sqlite.db)
    async with Store(on_sqlite.db) as store:
        for schema in known_schemas():
            async with schema.transaction(store):
                pass
    original = await dump(on_sqlite.db)
    copied = await on_sqlite.json("copy", postgres_url, *WITH_PANTRY)
    assert copied["rows"]["pantry_orders"] == 2 and "shop_orders" in copied["rows"]
    await on_sqlite.run("copy", "back.db", *WITH_PANTRY, db=postgres_url)

    for url in (postgres_url, tmp_path / "back.db"):
        assert await dump(url) == original
        assert len((await on_sqlite.json("sessions", "search", "creme", db=url))["matches"]) == 2
        async with Store(url) as store:
            async with talk(store, "alice", "a1") as conv:
                (request,) = await conv.pending()
                assert (await conv.approve(request.id)).tool_calls[0].result == {"paid": ["quince"]}
            async with talk(store, "carol", "new", call("add", item="fig")) as conv:
                await conv.turn("fig")
            history = await store.key_history(app_name="pantry", user_id="carol", key="app:last")
        assert [change.value for change in history] == ["quince", "durian", "leek", "fig"]


async def test_unknown_tables_are_never_left_behind_silently(on_sqlite, tmp_path):
    await fill(on_sqlite.db)
    assert "'pantry'" in await on_sqlite.error("copy", "out.db")
    assert "Cannot load" in await on_sqlite.error("copy", "out.db", "--schema", "nowhere:X")
    assert not (tmp_path / "out.db").exists()
    copied = await on_sqlite.json("copy", "out.db", "--without", "pantry")
    assert copied["rows"]["filrouge_sessions"] == 3 and "pantry_notes" not in copied["rows"]


async def test_it_never_merges(on_sqlite):
    await fill(on_sqlite.db)
    before = await dump(on_sqlite.db)
    assert "not empty" in await on_sqlite.error("copy", on_sqlite.db, *WITH_PANTRY)
    assert await dump(on_sqlite.db) == before


async def test_a_row_that_the_target_refuses_undoes_the_copy(on_sqlite, postgres_url):
    await fill(on_sqlite.db)
    async with Store(on_sqlite.db) as store, engine_of(store).db.transaction() as tx:
        await tx.execute("UPDATE pantry_orders SET cents = 'many'")
    assert "pantry_orders" in await on_sqlite.error("copy", postgres_url, *WITH_PANTRY)
    assert await rows(postgres_url, "SELECT * FROM filrouge_sessions") == []


def test_every_schema_that_ships_is_known():

    sources = Path(filrouge.__file__).parent.rglob("*.py")
    assert sum(path.read_text("utf-8").count(" = Schema(") for path in sources) == len(
        known_schemas()
    )
