"""`Admin`: all that the command and the server do to a store from outside a turn."""

import contextlib
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from google.adk.sessions import Session

from filrouge.store.admin.adk_export import export_adk
from filrouge.store.admin.adk_import import ImportReport, import_adk
from filrouge.store.admin.copying import copy_store
from filrouge.store.admin.keys import read_scopes, trace_key
from filrouge.store.admin.locating import find_conversation, locate, missing
from filrouge.store.admin.new_files import back_up
from filrouge.store.admin.pruning import idle_conversations, prune
from filrouge.store.admin.raw import Progress, require_store
from filrouge.store.admin.searching import Match, search_messages
from filrouge.store.admin.subjects import subjects
from filrouge.store.admin.timeline import Step, timeline
from filrouge.store.admin.titles import titled
from filrouge.store.app_tables import AppTables
from filrouge.store.backends.sqlite_scrub import scrub
from filrouge.store.database import Address, Row, Scope, Write, scope_of
from filrouge.store.queries.key_history import KeyChange, latest_changes
from filrouge.store.queries.listing import Conversation, Page, list_conversations
from filrouge.store.queries.sessions import sessions_of
from filrouge.store.queries.usage import usage_by_day
from filrouge.store.queries.user_data import apps_of_user, delete_user
from filrouge.store.service import Store, engine_of

Filter = str | None  # the name of an app, a user or a conversation; None stands for any


class Admin:
    """The operations on a whole store. It checks no rights: its caller does."""

    def __init__(self, store: Store) -> None:
        self.store, self._engine = store, engine_of(store)
        self._db = self._engine.db
        self.dialect = self._db.dialect

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, uri: str) -> AsyncIterator[Self]:
        """Open a store that exists already."""
        await require_store(uri)
        async with Store(uri) as store:
            yield cls(store)

    # Conversations

    async def conversations(
        self, app: Filter = None, user: Filter = None, *, limit: int, cursor: str | None = None
    ) -> Page[Conversation]:
        """Most recent first, by when the last turn began."""
        return await list_conversations(self._db, app, user, limit, cursor)

    async def sessions(self, app: str, user: Filter) -> Iterator[Session]:
        """`Store.list_sessions`, without holding them all."""
        return await sessions_of(self._db, app, user)

    async def find(self, session: str, app: Filter, user: Filter) -> Conversation:
        """The only conversation with this id."""
        return await find_conversation(self._db, session, app, user)

    async def titled(self, conversation: Conversation) -> Conversation:
        """With no message to name it, a conversation takes the name of its first call."""
        return await titled(self._db, conversation)

    async def subjects(self, app: str, user: str, sessions: Sequence[str]) -> dict[str, str]:
        """For each of these conversations, the first text that a tool was given, if any."""
        return await subjects(self._db, app, user, sessions)

    async def missing(self, addresses: Sequence[Address]) -> list[Address]:
        """Those at which there is no conversation."""
        return await missing(self._db, addresses)

    async def search(
        self,
        text: str,
        app: Filter = None,
        user: Filter = None,
        *,
        limit: int,
        cursor: str | None = None,
    ) -> Page[Match]:
        """The messages with all these words, newest conversation first, but no rewound one."""
        return await search_messages(self._db, text, app, user, limit, cursor)

    async def timeline(self, address: Address, last: int | None = None) -> list[Step]:
        """A conversation's events. Rewound ones are included, and say so."""
        return await timeline(self._engine, address, last)

    async def usage(self, app: Filter = None, user: Filter = None, since: str = "") -> list[Row]:
        """Tokens by day, app and user."""
        return await usage_by_day(self._db, app, user, since)

    # State

    async def locate(self, app: Filter, user: Filter, session: Filter, scope: Scope) -> Address:
        """As much of an address as is unambiguous, which must reach down to `scope`."""
        return await locate(self._db, app, user, session, scope)

    async def state(self, address: Address) -> dict[Scope, dict[str, Any]]:
        """The keys of each scope that the address reaches."""
        return await read_scopes(self._db, address)

    async def trace(self, key: str, app: Filter, user: Filter, session: Filter) -> list[KeyChange]:
        """A key's whole history, in the one app that has it."""
        return await trace_key(self._db, key, app, user, session)

    async def latest_changes(self, address: Address, key: str, limit: int) -> list[KeyChange]:
        """The end of the history of a conversation's key, oldest first."""
        return await latest_changes(self._db, address, key, limit)

    async def set_key(self, address: Address, key: str, text: str | None) -> None:
        """Write JSON text, or delete with None. It waits for `@atomic` calls that hold the key."""
        tool = f"filrouge state {'delete' if text is None else 'set'}"
        await self._engine.write_keys(address.scope(scope_of(key)), [Write(key, text, tool=tool)])

    # Deleting

    async def idle(self, before: float, app: Filter, user: Filter) -> list[Conversation]:
        """The conversations that have had no event since that time."""
        return await idle_conversations(self._db, before, app, user)

    async def prune(self, idle: Sequence[Conversation], before: float) -> list[Conversation]:
        """Delete and return those that are still idle: one may have been resumed meanwhile."""
        return await prune(self._db, idle, before)

    async def apps_of(self, user: str) -> list[str]:
        """The apps that hold anything about a user."""
        return await apps_of_user(self._db, user)

    async def delete_user(self, app: str, user: str) -> dict[str, Any]:
        """`Store.erase_user` without `scrub`, which several deletions can share."""
        return await delete_user(self._engine, app, user)

    async def scrub(self) -> None:
        """Remove what was deleted from the bytes of a SQLite file."""
        await scrub(self._db)

    # Moving in and out

    async def back_up(self, target: str) -> Path:
        """Copy a SQLite store as of one moment, while others write. Free space is not copied."""
        return await back_up(self._db, target)

    async def copy_from(
        self,
        source: str,
        schemas: Iterable[AppTables],
        without: Collection[str],
        progress: Progress,
    ) -> dict[str, int]:
        """Fill this empty store with another, in one transaction. Count each table's rows."""
        return await copy_store(source, self.store, schemas, without, progress)

    async def import_adk(self, source: str, progress: Progress) -> ImportReport:
        """Add a database of ADK's. Another run adds only what ADK has written since."""
        return await import_adk(source, self._db, progress)

    async def export_adk(self, target: str, progress: Progress) -> dict[str, int]:
        """Write the store, as of one moment, in ADK's format."""
        async with self._db.transaction(read_only=True) as tx:
            return await export_adk(tx, target, progress)
