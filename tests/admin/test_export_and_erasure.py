"""Exporting and erasing one user's data."""

import contextlib
import json
import sqlite3
import stat
import subprocess
import sys

import pytest
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event

from filrouge import InvalidInput, Store, StoreUnavailable
from filrouge.apps.data.copies import user_folder
from filrouge.server import tokens
from filrouge.server.refusals import Refusal
from filrouge.store.backends import sqlite_scrub
from filrouge.store.service import engine_of
from filrouge.testing import call
from tests.admin.pantry import dump, fill, talk

ALICE = {"app_name": "pantry", "user_id": "alice"}
HERS = ["alice", "quince", "durian", "zanzibar", "xylophone", "spring", "brulee"]


def found_in_files(folder):
    data = b"".join(path.read_bytes() for path in folder.glob("store.db*")).lower()
    # The search index shares a word's first letters with its neighbour's.
    return [word for word in HERS if word[1:].encode() in data]


async def test_export_has_all_of_one_user_and_nothing_of_another(filrouge, tmp_path):
    await fill(filrouge.db)
    async with Store(filrouge.db) as store:
        data = await store.export_user(**ALICE)
        a1 = await store.get_session(**ALICE, session_id="a1")
        bob = await store.export_user(app_name="pantry", user_id="bob")
    assert json.loads(json.dumps(data)) == data
    assert data["state"] == {"user:last": "durian"}
    assert [c["state"] for c in data["conversations"]] == [
        {"cart": ["quince"]},
        {"odd": ["\0", 2**70, 0.1 + 0.2, None, "é日本"]},
    ]
    events = data["conversations"][0]["events"]
    assert [Event.model_validate_json(json.dumps(event)) for event in events] == a1.events
    assert [c["value"] for c in data["key_history"] if c["key"] == "coupon"] == ["SPRING", None]
    assert [c["value"] for c in data["app_key_writes"]] == ["quince", "durian"]
    assert sum(day["calls"] for day in data["usage"]) == 8
    assert [row["address"] for row in data["tables"]["pantry_orders"]] == ["9 Xylophone Street"]
    assert not any(word in json.dumps(bob).lower() for word in HERS)

    printed = await filrouge.json("user", "export", "alice")
    assert printed == {"user_id": "alice", "apps": [data]}
    await filrouge.run("user", "export", "--user", "alice", "-o", "alice.json")
    assert json.loads((tmp_path / "alice.json").read_bytes()) == printed
    assert stat.S_IMODE((tmp_path / "alice.json").stat().st_mode) == 0o600
    assert "Nothing is stored" in await filrouge.error("user", "export", "alise")


async def test_erasure_leaves_no_row_of_the_user_and_all_of_the_others(db_url):
    await fill(db_url)
    async with Store(db_url) as store:
        bob = await store.export_user(app_name="pantry", user_id="bob")
        async with engine_of(store).db.transaction() as tx:  # as a crash leaves them
            await tx.execute(
                "INSERT INTO filrouge_receipts VALUES (1, 'r', 'pantry', 'alice', '1')"
            )
            await tx.execute("INSERT INTO filrouge_leases VALUES ('pantry','alice','','k','h',1,0)")
        report = await store.erase_user(**ALICE)
        assert await store.export_user(app_name="pantry", user_id="bob") == bob
        with pytest.raises(InvalidInput):
            await store.erase_user(app_name="pantry", user_id="")
    assert report == ALICE | {
        "conversations": 2,
        "user_keys": 1,
        "app_keys_kept": ["app:last"],
        "deleted_rows": {"pantry_notes": 1},
        "anonymised_rows": {"pantry_orders": 1},
    }
    left = await dump(db_url)
    assert [word for word in HERS if word in repr(left).lower()] == []
    assert {"app_name": "pantry", "user_id": "", "cents": 450, "address": None} in left[
        "pantry_orders"
    ]


async def test_an_app_keys_current_value_stays_without_its_author(store):
    async with talk(store, "bob", "b", call("add", item="leek")) as conv:
        await conv.turn("leek")
    assert (await store.erase_user(app_name="pantry", user_id="bob"))["app_keys_kept"] == [
        "app:last"
    ]
    (change,) = await store.key_history(**ALICE, key="app:last")
    assert (change.value, change.user_id, change.session_id) == ("leek", None, None)


async def test_no_byte_survives_in_a_live_file_without_secure_delete(
    on_sqlite, tmp_path, monkeypatch
):
    def connect(*args, real=sqlite3.connect, **options):
        db = real(*args, **options)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    async with Store(on_sqlite.db) as other, Store(on_sqlite.db) as store:
        await other.create_session(app_name="pantry", user_id="carol")  # keeps the log in place
        await fill(on_sqlite.db)
        async with talk(store, "alice", "gone") as conv:
            await conv.turn("zanzibar " * 5000)
            await conv.forget()
        assert found_in_files(tmp_path) == HERS
        await store.erase_user(**ALICE)
        assert found_in_files(tmp_path) == []
    assert len((await on_sqlite.json("sessions", "search", "leek"))["matches"]) == 1


async def test_a_reader_that_pins_the_log_is_reported(on_sqlite, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_scrub, "READER_WAIT_SECONDS", 0.05)
    await fill(on_sqlite.db)
    with contextlib.closing(sqlite3.connect(tmp_path / "store.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM filrouge_events").fetchall()
        async with Store(on_sqlite.db) as store:
            with pytest.raises(StoreUnavailable, match=r"is deleted, but .* again"):
                await store.erase_user(**ALICE)
            assert (await store.list_sessions(**ALICE)).sessions == []
        reader.rollback()
        assert "Nothing is stored" in (await on_sqlite.run("user", "erase", "alice")).stdout
        assert found_in_files(tmp_path) == []


READER = """
import asyncio, sys
from filrouge import Store

async def main():
    stores = [Store(url) for url in sys.argv[1:]]
    while sys.stdin.readline():
        name = dict(app_name="pantry", user_id="alice", session_id="a2")
        sessions = [await store.get_session(**name) for store in stores]
        print(ascii([session.model_dump() for session in sessions]), flush=True)
    for store in stores:
        await store.close()

asyncio.run(main())
"""


async def test_another_process_never_serves_erased_text_from_its_cache(sqlite_url, postgres_url):
    urls = [sqlite_url, postgres_url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", READER, *urls], **pipes) as reader:

        def read():
            print(file=reader.stdin, flush=True)
            return reader.stdout.readline()

        for url in urls:
            await fill(url)
        assert read().count("Zanzibar") == 2
        for url in urls:
            async with Store(url) as store:
                await store.erase_user(**ALICE)
                async with talk(store, "alice", "a2") as namesake:
                    await namesake.turn("Someone else")
        seen = read()
        assert "Zanzibar" not in seen and seen.count("Someone else") == 2


async def test_a_running_turn_cannot_write_the_user_back(db_url):
    async with Store(db_url) as store:

        async def erased_meanwhile(request):
            await store.erase_user(**ALICE)
            return call("add", item="quince")

        async with talk(store, "alice", "a", erased_meanwhile) as conv:
            with pytest.raises(SessionNotFoundError):
                await conv.turn("zanzibar")
    assert not any((await dump(db_url)).values())


async def test_the_command_asks_then_removes_files_and_tokens(filrouge):
    await fill(filrouge.db)
    (copy := user_folder("pantry", "alice") / "id" / "sales.parquet").parent.mkdir(parents=True)
    copy.touch()
    async with Store(filrouge.db) as store:
        _, secret = await tokens.create(store, "alice")
        await store.create_session(app_name="other", user_id="alice")
        before = await dump(filrouge.db)
        for answer in ("", "n\n"):
            assert "Nothing was changed" in await filrouge.error(
                "user", "erase", "alice", input=answer
            )
        assert "Name one user" in await filrouge.error("user", "erase", "--yes", code=2)
        assert await dump(filrouge.db) == before and copy.exists()

        report = await filrouge.json("user", "erase", "alice", "--app", "pantry", input="y\n")
        assert [(a["app_name"], a["files"]) for a in report["apps"]] == [("pantry", 1)]
        assert not copy.exists() and await tokens.identify(store, secret)
        shown = await filrouge.run("user", "erase", "alice", "--app", "other", "--yes")
        assert "other: erased 1 conversation." in shown.stdout
        with pytest.raises(Refusal, match="revoked"):
            await tokens.identify(store, secret)
