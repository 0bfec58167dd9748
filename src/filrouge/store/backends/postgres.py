"""PostgreSQL through asyncpg. A change is one statement, and nothing outlives a transaction."""

import asyncio
import contextlib
import functools
import itertools
import json
import re
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from pydantic_core import to_json

from filrouge.store.backends.open_transactions import inside_transaction
from filrouge.store.backends.postgres_pool import (
    PASSING,
    REFUSED,
    Connection,
    Pools,
    ServerError,
    is_outage,
)
from filrouge.store.backends.postgres_url import PostgresUrl
from filrouge.store.database import (
    Address,
    Change,
    Dialect,
    Outcome,
    Row,
    Scope,
    Transaction,
    lock_id,
    scope_of,
)
from filrouge.store.in_flight import erasure_lock, fingerprint
from filrouge.store.migrations import FORMAT_VERSION, refuse_newer, scripts_after

T = TypeVar("T")
RETRY_SECONDS = 5
STATEMENT_SECONDS = 60
STALLED_SECONDS = 5  # how long a paused worker may keep the store's own locks

_QUOTED_OR_PLACEHOLDER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\?""", re.DOTALL)

# A lease in an attempt's name voids it. It is kept for longer than any network keeps a packet.
_VOID_ATTEMPT = """
    WITH old AS (
        DELETE FROM filrouge_leases WHERE app_name = '' AND expires < extract(epoch FROM now()))
    INSERT INTO filrouge_leases VALUES ('', '', '', '', ?, 0, extract(epoch FROM now()) + 86400)
    ON CONFLICT DO NOTHING
"""


@functools.lru_cache(maxsize=1024)
def _numbered(sql: str) -> str:
    numbers = itertools.count(1)
    return _QUOTED_OR_PLACEHOLDER.sub(lambda m: f"${next(numbers)}" if m[0] == "?" else m[0], sql)


def _payload(change: Change, attempt: str | None) -> str:
    address, claim = change.address, change.claim

    def place(key: str) -> tuple[str, ...]:
        return (*address.scope(scope_of(key))[1:], key)

    exclusive = {scope_of(item[0]) for item in (*change.writes, *change.large)}
    exclusive.update(map(scope_of, claim.names if claim else ()), [Scope.SESSION])
    scopes = sorted(exclusive.union(map(scope_of, change.reads)))
    locks = [(lock_id(*address.scope(scope)), scope in exclusive) for scope in scopes]
    if change.began and not claim:
        locks.insert(0, (erasure_lock(*address[:2]), False))
    fields: dict[str, Any] = {
        "locks": locks,
        "began": change.began and (fingerprint(*address[:2]), time.monotonic() - change.began),
        "format": FORMAT_VERSION,
        "token": change.token,
        "create": change.create or None,
        "volatile": not change.durable or None,
        "after_seq": change.after_seq,
        "events": change.events or None,
        "marks": change.marks,
        "updated": change.updated,
        "listed": change.listed,
        "title": change.title,
        "reads": [(*place(key), version) for key, version in change.reads.items()] or None,
        "writes": [(*place(write.key), *write[1:]) for write in change.writes] or None,
        "large": [(*place(value.key), *value[1:]) for value in change.large] or None,
        "fences": [*change.fences.items(), *([(attempt, 0)] if attempt else ())] or None,
        "holders": list(change.fences),
        "claim": claim and (claim.holder, list(map(place, claim.names)), *claim[2:]),
        "release": change.release or None,
        "receipt": change.receipt,
        "settled": change.settled or None,
        "usage": change.usage or None,
        "turn": change.turn,
        "seen": change.seen,
    }
    present = {name: value for name, value in fields.items() if value is not None}
    present.update(zip(Address._fields, address, strict=True))
    return to_json(present).decode()


class _Transaction:
    """A connection, for SQL with `?` placeholders."""

    dialect: Dialect = "postgres"

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def execute(self, sql: str, *args: object) -> int:
        count = (await self._connection.execute(_numbered(sql), *args)).rpartition(" ")[2]
        return int(count) if count.isdigit() else 0

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._connection.executemany(_numbered(sql), rows)

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        return [dict(row) for row in await self._connection.fetch(_numbered(sql), *args)]


async def _begin(connection: Connection) -> None:
    await connection.execute(
        "BEGIN ISOLATION LEVEL READ COMMITTED;"
        f" SET LOCAL idle_in_transaction_session_timeout = {int(STALLED_SECONDS * 1000)}"
    )


async def _query(connection: Connection, sql: str, *args: object) -> list[Row]:
    if not connection.needs_transaction:
        return await _Transaction(connection).fetch(sql, *args)
    await _begin(connection)
    rows = await _Transaction(connection).fetch(sql, *args)
    await connection.execute("COMMIT")
    return rows


class PostgresDatabase:
    """The PostgreSQL backend."""

    dialect: Dialect = "postgres"

    def __init__(self, url: str) -> None:
        self._url = PostgresUrl(url)
        self._pools = Pools(self._url)
        self._migrated = False

    async def _version(self, connection: Connection) -> int:
        # Not to_regclass: its cache can miss a table that was made while we waited for the lock.
        if not await connection.fetchval(
            "SELECT count(*) FROM pg_tables"
            " WHERE tablename = 'filrouge_schemas' AND schemaname = ANY (current_schemas(false))"
        ):
            return 0
        version = await connection.fetchval("SELECT version FROM filrouge_schemas WHERE name = ''")
        refuse_newer(f"The store at {self._url.label}", version)
        return int(version)

    async def _migrate(self, connection: Connection) -> None:
        await _begin(connection)
        if await self._version(connection) < FORMAT_VERSION:
            await connection.execute(f"SELECT pg_advisory_xact_lock({lock_id()})")
            for script in scripts_after(await self._version(connection), "postgres"):
                await connection.execute(script)
            await connection.execute(
                f"INSERT INTO filrouge_schemas VALUES ('', {FORMAT_VERSION}, '{{}}')"
                " ON CONFLICT (name) DO UPDATE SET version = excluded.version"
            )
        await connection.execute("COMMIT")
        self._migrated = True

    async def _start(self, step: Callable[[Connection], Awaitable[T]]) -> tuple[Connection, T]:
        """Take a connection and run a step that is safe to repeat, through a restart if need be."""
        deadline, pause = 0.0, 0.0
        while True:
            connection = None
            try:
                async with asyncio.timeout(STATEMENT_SECONDS):
                    connection = await self._pools.take()
                    if self._migrated:
                        return connection, await step(connection)
                await self._migrate(connection)  # it takes as long as it must
                self._pools.give_back(connection)
                continue
            except BaseException as error:
                if connection:
                    self._pools.give_back(connection, broken=True)
                passing = isinstance(error, PASSING)
                unmigratable = isinstance(error, ServerError) and not (self._migrated or passing)
                if unmigratable or isinstance(error, REFUSED):
                    raise self._url.unavailable(error) from None
                if not passing:
                    raise
                deadline = deadline or time.monotonic() + RETRY_SECONDS
                if time.monotonic() + pause > deadline:
                    raise self._url.unavailable(error) from None
            await asyncio.sleep(pause)
            pause = min(2 * pause + 0.01, 0.5)

    async def _run(self, step: Callable[[Connection], Awaitable[T]]) -> T:
        connection, result = await self._start(step)
        self._pools.give_back(connection)
        return result

    async def commit(self, change: Change) -> Outcome:
        # A lost attempt may yet arrive, late. By then its receipt could be settled, or its session
        # deleted, and nothing would show it to be a repeat: so it is voided before the next.
        attempt = None

        async def send(connection: Connection) -> list[Row]:
            nonlocal attempt
            if attempt:
                await _query(connection, _VOID_ATTEMPT, attempt)
            if change.receipt or change.create:
                attempt = secrets.token_hex(8)
            payload = _payload(change, attempt)
            return await _query(connection, "SELECT filrouge_commit(?) AS outcome", payload)

        return Outcome(*json.loads((await self._run(send))[0]["outcome"]))

    async def renew(self, holders: Sequence[str], seconds: float) -> None:
        await self.fetch(
            "UPDATE filrouge_leases SET expires = extract(epoch FROM clock_timestamp()) + ?::float8"
            " WHERE ctid = ANY (ARRAY("
            "SELECT ctid FROM filrouge_leases WHERE holder = ANY (?) FOR UPDATE SKIP LOCKED))",
            seconds,
            holders,
        )

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        return await self._run(lambda connection: _query(connection, sql, *args))

    @contextlib.asynccontextmanager
    async def transaction(self, *, read_only: bool = False) -> AsyncIterator[Transaction]:
        level = "REPEATABLE READ READ ONLY" if read_only else "READ COMMITTED"
        connection, _ = await self._start(lambda c: c.execute(f"BEGIN ISOLATION LEVEL {level}"))
        advice = ""
        try:
            try:
                with inside_transaction(self._pools, writes=not read_only):
                    yield _Transaction(connection)
            except Exception:
                with contextlib.suppress(*PASSING):
                    await connection.execute("ROLLBACK")
                raise
            if not read_only:
                advice = "The transaction may or may not have been committed."
            if await connection.execute("COMMIT") != "COMMIT":
                raise RuntimeError("A statement failed, so PostgreSQL rolled the transaction back.")
        except Exception as error:
            if is_outage(error, connection):
                raise self._url.unavailable(error, advice) from None
            raise
        finally:
            self._pools.give_back(connection)

    async def close(self) -> None:
        await self._pools.close()
