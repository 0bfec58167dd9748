"""`RawDatabase` on PostgreSQL, which needs the optional driver."""

import contextlib
import uuid
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

import asyncpg

from filrouge.errors import InvalidInput
from filrouge.store.backends.postgres import PostgresDatabase
from filrouge.store.database import Dialect, Row, Transaction


class _Unmigrated(PostgresDatabase):
    """The PostgreSQL backend, without the step that creates our tables."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._migrated = True
        self.label = self._pools.label


class RawPostgres:
    """A transaction whose failures are explained as bad input."""

    dialect: Dialect = "postgres"

    def __init__(self, tx: Transaction, label: str) -> None:
        self._tx, self.label = tx, label

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except asyncpg.PostgresError as error:
            raise InvalidInput(f"Cannot use {self.label}: {error}.") from None

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        with self._explained():
            return await self._tx.fetch(sql, *args)

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            await self._tx.execute_many(sql, rows)

    async def columns(self, table: str) -> list[str]:
        rows = await self.fetch(
            "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?)"
            " AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
            table,
        )
        return [row["attname"] for row in rows]

    async def batches(self, sql: str, size: int) -> AsyncIterator[list[Row]]:
        # The driver remembers a statement's columns by its text, so no name is used twice.
        name = f"rows_{uuid.uuid4().hex}"
        await self.fetch(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}")
        while rows := await self.fetch(f"FETCH {size:d} FROM {name}"):
            yield rows


@contextlib.asynccontextmanager
async def open_raw_postgres(url: str, *, read_only: bool) -> AsyncIterator[RawPostgres]:
    db = _Unmigrated(url)
    try:
        async with db.transaction(read_only=read_only) as tx:
            yield RawPostgres(tx, db.label)
    finally:
        await db.close()
