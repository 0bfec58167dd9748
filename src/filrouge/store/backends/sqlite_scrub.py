"""Removes what was deleted from the bytes of a SQLite file and of its log."""

import asyncio
import time
from sqlite3 import Connection

from filrouge.errors import StoreUnavailable
from filrouge.store.backends.sqlite import SqliteDatabase
from filrouge.store.backends.sqlite_file import when_unlocked
from filrouge.store.database import Database

READER_WAIT_SECONDS = 10


def _rebuild_search(db: Connection) -> None:
    """FTS5 deletes a word by writing it once more, with a mark."""
    db.execute("INSERT INTO filrouge_search (filrouge_search) VALUES ('delete-all')")
    db.execute(
        "INSERT INTO filrouge_search (rowid, words)"
        " SELECT id, words FROM filrouge_events WHERE words IS NOT NULL"
    )
    # An application's own index has no source that we know of, but merging it drops the marks.
    query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts%'"
    for (table,) in db.execute(query).fetchall():
        db.execute(f'INSERT INTO "{table}" ("{table}") VALUES (\'optimize\')')


def _rewrite(db: Connection) -> None:
    # `secure_delete` would not do: it misses what was freed while it was off.
    when_unlocked(db, "VACUUM")


def _empty_log(db: Connection) -> bool:
    return not when_unlocked(db, "PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


async def scrub(db: Database) -> None:
    """Rewrite the whole file. On PostgreSQL that locks tables, so it is left to the operator."""
    if not isinstance(db, SqliteDatabase):
        return
    try:
        await db.on_writer(_rebuild_search, "durable")
        await db.on_writer(_rewrite)
    except StoreUnavailable as error:
        raise _unfinished(str(error)) from None
    deadline = time.monotonic() + READER_WAIT_SECONDS
    while not await db.on_writer(_empty_log):
        if time.monotonic() > deadline:
            raise _unfinished(f"Another connection keeps a transaction open on {db.path}.")
        await asyncio.sleep(0.01)


def _unfinished(cause: str) -> StoreUnavailable:
    return StoreUnavailable(
        "The user's data is deleted, but its bytes are still in the file or its write-ahead log. "
        f"{cause} Erase the user again to finish."
    )
