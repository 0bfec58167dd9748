"""A database as it is, neither created nor migrated: ADK's, or a store to read in bulk."""

import contextlib
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from filrouge.errors import InvalidInput
from filrouge.store.backends.connecting import open_database
from filrouge.store.backends.sqlite import SqliteDatabase
from filrouge.store.backends.sqlite_file import connect
from filrouge.store.database import Dialect, Row

BATCH = 200
Progress = Callable[[int, int], None]  # how much is done, out of how much


class RawDatabase(Protocol):
    """One transaction on a database that need not be a store."""

    dialect: Dialect
    label: str  # has no password

    async def fetch(self, sql: str, *args: object) -> list[Row]: ...

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    async def columns(self, table: str) -> list[str]:
        """Empty if there is no such table."""

    def batches(self, sql: str, size: int) -> AsyncIterator[list[Row]]:
        """The rows of a query, without holding them all."""


class _RawSqlite:
    """A SQLite file. It blocks the event loop, which only a command's own loop can afford."""

    dialect: Dialect = "sqlite"

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self.label = db, str(path)

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        with explained(self.label):
            return [dict(row) for row in self._db.execute(sql, args)]

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with explained(self.label):
            self._db.executemany(sql, rows)

    async def columns(self, table: str) -> list[str]:
        return [r["name"] for r in await self.fetch("SELECT name FROM pragma_table_info(?)", table)]

    async def batches(self, sql: str, size: int) -> AsyncIterator[list[Row]]:
        with explained(self.label):
            cursor = self._db.execute(sql)
            while rows := cursor.fetchmany(size):
                yield [dict(row) for row in rows]


@contextlib.contextmanager
def explained(path: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InvalidInput(f"Cannot use {path}: {error}.") from None


def file_of(uri: str) -> Path | None:
    """The SQLite file that a path or URL names; None for PostgreSQL."""
    db = open_database(uri)
    if not isinstance(db, SqliteDatabase):
        return None
    if db.path is None:
        raise InvalidInput("A database in memory holds nothing: give a path or a URL.")
    return db.path


@contextlib.asynccontextmanager
async def open_raw(uri: str, *, read_only: bool = True) -> AsyncIterator[RawDatabase]:
    path = file_of(uri)
    if path is None:
        from filrouge.store.admin.raw_postgres import open_raw_postgres

        async with open_raw_postgres(uri, read_only=read_only) as postgres:
            yield postgres
        return
    if not path.is_file():
        raise InvalidInput(f"There is no database at {path}.")
    with explained(path):
        db = connect(path, "ro" if read_only else "rw")
    with contextlib.closing(db):
        db.row_factory = sqlite3.Row
        raw = _RawSqlite(db, path)
        await raw.fetch("BEGIN")
        yield raw
        await raw.fetch("COMMIT")


async def require_store(uri: str) -> None:
    """Refuse a place that has no store, where opening a `Store` would create one."""
    if path := file_of(uri):
        if not path.exists() or not path.stat().st_size:
            raise InvalidInput(f"There is no store at {path}.")
        return
    async with open_raw(uri) as raw:
        if not await raw.columns("filrouge_schemas"):
            raise InvalidInput(f"There is no store in {raw.label}.")
