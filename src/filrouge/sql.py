"""An application's own tables, in the store's database, on every backend."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from google.adk.agents.readonly_context import ReadonlyContext

from filrouge.state.run import store_of
from filrouge.store import AppTables, Row, Store, Transaction, UserRows

__all__ = ["Schema", "Transaction", "UserRows"]


@dataclass(frozen=True)
class Schema(AppTables):
    """A named set of tables, which the store creates and migrates on first use.

    `migrations` is append-only; a statement is SQL, or a dict of SQL by dialect. `tables` are
    those that hold data, parents first.
    """

    @contextlib.asynccontextmanager
    async def transaction(
        self, store: Store | ReadonlyContext, *, read_only: bool = False
    ) -> AsyncIterator[Transaction]:
        """Commit when the block ends; roll back if it raises. Do not call the store inside it."""
        async with super().transaction(_store(store), read_only=read_only) as tx:
            yield tx

    async def fetch(self, store: Store | ReadonlyContext, sql: str, *args: object) -> list[Row]:
        """The rows of one SELECT, without the round trips of a transaction."""
        return await super().fetch(_store(store), sql, *args)


def _store(given: Store | ReadonlyContext) -> Store:
    return given if isinstance(given, Store) else store_of(given)
