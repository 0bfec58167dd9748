"""An application's own tables: their declaration, their migrations, and SQL on them."""

import contextlib
import itertools
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.store.database import Database, Dialect, Row, Transaction
from filrouge.store.in_flight import current_work, refuse_if_erased
from filrouge.store.migrations import refuse_newer
from filrouge.store.queries.schemas import Declaration, declare, extend_description
from filrouge.store.service import Store, engine_of

_VERSION = "SELECT version FROM filrouge_schemas WHERE name = ?"


@dataclass(frozen=True)
class UserRows:
    """A table with `app_name` and `user_id` columns, which exports and erasures must cover.

    Erasing deletes the user's rows. With `anonymise`, it keeps them with an empty `user_id`, and
    NULL in those columns.
    """

    table: str
    anonymise: Sequence[str] | None = None


@dataclass(frozen=True)
class AppTables:
    """`filrouge.sql.Schema`, as far as the store knows it."""

    name: str
    migrations: Sequence[Sequence[str | Mapping[str, str]]]
    tables: Sequence[str] = ()
    user_rows: Sequence[UserRows] = ()
    _declaration: Declaration = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not self.name.isidentifier():
            raise ConfigurationError(f"A schema's name must be an identifier, not {self.name!r}.")
        user_rows = {rows.table: rows.anonymise for rows in self.user_rows}
        object.__setattr__(self, "_declaration", declare(self.name, self.tables, user_rows))

    @contextlib.asynccontextmanager
    async def transaction(
        self, store: Store, *, read_only: bool = False
    ) -> AsyncIterator[Transaction]:
        async with (await self._migrated(store)).transaction(read_only=read_only) as tx:
            yield _CheckedTransaction(tx)
            for work in () if read_only else current_work():
                await refuse_if_erased(tx, work)

    async def fetch(self, store: Store, sql: str, *args: object) -> list[Row]:
        if sql.lstrip()[:6].upper() != "SELECT":
            raise InvalidInput("`fetch` takes a SELECT. Run anything else in a `transaction`.")
        return await (await self._migrated(store)).fetch(sql, *_storable(args))

    async def _migrated(self, store: Store) -> Database:
        engine = engine_of(store)
        mark = self.name, len(self.migrations), self._declaration.text
        if mark not in engine.migrated:
            await self._migrate(engine.db)
            await extend_description(engine.db, self._declaration)
            engine.migrated.add(mark)
        return engine.db

    def _version_in(self, rows: list[Row]) -> int:
        version = rows[0]["version"] if rows else 0
        refuse_newer(f"The {self.name} schema", version, len(self.migrations))
        return version

    async def _migrate(self, db: Database) -> None:
        if self._version_in(await db.fetch(_VERSION, self.name)) == len(self.migrations):
            return
        async with db.transaction() as tx:
            # Writing the row first makes other workers wait here, then see our version.
            await tx.execute(
                "INSERT INTO filrouge_schemas VALUES (?, 0, '{}')"
                " ON CONFLICT (name) DO UPDATE SET name = excluded.name",
                self.name,
            )
            version = self._version_in(await tx.fetch(_VERSION, self.name))
            for step in itertools.chain(*self.migrations[version:]):
                if sql := step if isinstance(step, str) else step.get(db.dialect):
                    await tx.execute(sql)
            await tx.execute(
                "UPDATE filrouge_schemas SET version = ?, description = ? WHERE name = ?",
                len(self.migrations),
                self._declaration.text,
                self.name,
            )


def _storable(args: Sequence[object]) -> Sequence[object]:
    """Refuse on every backend what one of them would refuse or cut short."""
    for arg in args:
        if isinstance(arg, str):
            if "\0" in arg or not (arg.isascii() or arg.encode(errors="ignore").decode() == arg):
                raise InvalidInput(f"The text {arg!r:.60} has a NUL or is not valid Unicode.")
        elif isinstance(arg, int) and not -(2**63) <= arg < 2**63:
            raise InvalidInput("A number is too large to store.")
    return args


@dataclass(frozen=True)
class _CheckedTransaction:
    """A transaction that refuses the values that a backend could not store."""

    _inner: Transaction

    @property
    def dialect(self) -> Dialect:
        return self._inner.dialect

    async def execute(self, sql: str, *args: object) -> int:
        return await self._inner.execute(sql, *_storable(args))

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._inner.execute_many(sql, map(_storable, rows))

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        return await self._inner.fetch(sql, *_storable(args))
