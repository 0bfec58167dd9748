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


class Plain(Protocol):
    """One transaction."""

    dialect: Dialect
    label: str  # has no password

    async def fetch(self, sql: str, *args: object) -> list[Row]: ...

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    async def columns(self, table: str) -> list[str]:
        """Empty if there is no such table."""

    def batches(self, sql: str) -> AsyncIterator[list[Row]]:
        """The rows of a query, without holding them all."""


class _PlainSqlite:
    """It blocks the event loop, which only a command's own loop can afford."""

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

    async def batches(self, sql: str) -> AsyncIterator[list[Row]]:
        with explained(self.label):
            cursor = self._db.execute(sql)
            while rows := cursor.fetchmany(BATCH):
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
async def open_plain(uri: str, *, read_only: bool = True) -> AsyncIterator[Plain]:
    path = file_of(uri)
    if path is None:
        from filrouge.store.admin.plain_postgres import open_plain_postgres

        async with open_plain_postgres(uri, read_only=read_only) as plain:
            yield plain
        return
    if not path.is_file():
        raise InvalidInput(f"There is no database at {path}.")
    with explained(path):
        db = connect(path, "ro" if read_only else "rw")
    with contextlib.closing(db):
        db.row_factory = sqlite3.Row
        plain = _PlainSqlite(db, path)
        await plain.fetch("BEGIN")
        yield plain
        await plain.fetch("COMMIT")


async def require_store(uri: str) -> None:
    """Opening a `Store` would create one."""
    if path := file_of(uri):
        if not path.exists() or not path.stat().st_size:
            raise InvalidInput(f"There is no store at {path}.")
        return
    async with open_plain(uri) as plain:
        if not await plain.columns("filrouge_schemas"):
            raise InvalidInput(f"There is no store in {plain.label}.")
