"""An application's own tables, in the store's database, on every backend."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from google.adk.agents.readonly_context import ReadonlyContext

from filrouge.state.run import run_of, store_of
from filrouge.store import AppTables, Row, Store, StoredSession, Transaction, UserRows, working_for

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
        """Commit when the block ends; roll back if it raises, or if the turn's user was erased.

        SQLite has one writer, so a write to the store inside it raises `ConfigurationError`.
        """
        with _turn_of(store):
            async with super().transaction(_store(store), read_only=read_only) as tx:
                yield tx

    async def fetch(self, store: Store | ReadonlyContext, sql: str, *args: object) -> list[Row]:
        """The rows of one SELECT, without the round trips of a transaction."""
        return await super().fetch(_store(store), sql, *args)


def _turn_of(given: Store | ReadonlyContext) -> contextlib.AbstractContextManager[None]:
    """ADK's own runner does not say whom it works for, but its session does."""
    if not isinstance(given, Store):
        run = run_of(given.session)
        if isinstance(session := run.session if run else given.session, StoredSession):
            return working_for(session.app_name, session.user_id, since=session.loaded_at)
    return contextlib.nullcontext()


def _store(given: Store | ReadonlyContext) -> Store:
    return given if isinstance(given, Store) else store_of(given)
