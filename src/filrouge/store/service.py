"""`Store`: ADK's session service, on SQLite, PostgreSQL or in memory."""

import contextlib
import os
import uuid
from typing import Any, Self

from google.adk.errors import StaleSessionError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event
from google.adk.sessions import BaseSessionService, Session
from google.adk.sessions.base_session_service import GetSessionConfig, ListSessionsResponse

from filrouge.errors import InvalidInput
from filrouge.events.values import check_key, check_name, decode_value
from filrouge.store import appending, deleting
from filrouge.store.backends.connecting import open_database
from filrouge.store.backends.sqlite_scrub import scrub
from filrouge.store.database import Address
from filrouge.store.engine import Dependant, Engine, not_found
from filrouge.store.key_cache import NO_KEYS
from filrouge.store.queries import user_data
from filrouge.store.queries.key_history import KeyChange, key_history
from filrouge.store.queries.sessions import sessions_of
from filrouge.store.session import StoredSession


def address_of(app_name: str, user_id: str, session_id: str) -> Address:
    if isinstance(session_id, str):
        session_id = session_id.strip()  # as ADK's services do
    return Address(
        check_name("app name", app_name),
        check_name("user id", user_id),
        check_name("session id", session_id),
    )


class Store(BaseSessionService):
    """Conversations and their state. It connects and migrates on first use.

    `uri` is a path, `sqlite:///path`, `postgresql://…`, or None for memory. A process that dies
    holds up its conversation and its keys for at most `lease_seconds`.

    A write is on disk when its method returns. If the call is cancelled, the write has either
    happened whole, and the session object shows it, or not at all.
    """

    def __init__(
        self, uri: str | os.PathLike[str] | None = None, *, lease_seconds: float = 10
    ) -> None:
        if not 0 < lease_seconds < 86_400:
            raise InvalidInput(f"lease_seconds must be between 0 and 86400, not {lease_seconds}.")
        self._engine = Engine(open_database(uri), lease_seconds)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close its conversations' toolsets and plugins, and then the connections.

        A store in memory loses its contents.
        """
        try:
            for dependant in self._engine.dependants:
                await dependant.aclose()
        finally:
            await self._engine.close()

    async def create_session(
        self,
        *,
        app_name: str,
        user_id: str,
        state: dict[str, Any] | None = None,
        session_id: str | None = None,
    ) -> Session:
        session_id = (session_id or "").strip() or str(uuid.uuid4())
        session = await self._engine.create(address_of(app_name, user_id, session_id), state or {})
        session.state = session.state.copy()  # a plain dict
        session.cursor.store = self
        return session

    async def get_session(
        self,
        *,
        app_name: str,
        user_id: str,
        session_id: str,
        config: GetSessionConfig | None = None,
    ) -> Session | None:
        try:
            address = address_of(app_name, user_id, session_id)
        except InvalidInput:
            return None  # no session can have such a name
        session = await self._engine.load(address)
        if session is None:
            return None
        recent, after = (
            (config.num_recent_events, config.after_timestamp) if config else (None,) * 2
        )
        seqs = range(1, session.cursor.seq + 1)
        if recent == 0 or (recent is not None and after is None):
            seqs = seqs[max(len(seqs) - recent, 0) :]
        try:
            events = await self._engine.events(session.cursor, seqs)
        except SessionNotFoundError:
            return None
        if after is not None:
            events = [event for event in events if event.timestamp >= after][-(recent or 0) :]
        session.events, session.state = events, session.state.copy()
        session.cursor.store = self
        return session

    async def list_sessions(
        self, *, app_name: str, user_id: str | None = None
    ) -> ListSessionsResponse:
        listed = await sessions_of(self._engine.db, app_name, user_id)
        return ListSessionsResponse(sessions=list(listed))

    async def delete_session(self, *, app_name: str, user_id: str, session_id: str) -> None:
        with contextlib.suppress(InvalidInput):  # no session can have such a name
            address = address_of(app_name, user_id, session_id)
            async with self._engine.db.transaction() as tx:
                token = await deleting.delete_session(tx, address)
            if token is not None:
                self._engine.cache.drop(token)
                self._engine.key_cache.put(address, NO_KEYS)

    async def get_user_state(self, *, app_name: str, user_id: str) -> dict[str, Any]:
        rows = await self._engine.db.fetch(
            "SELECT key, value FROM filrouge_keys"
            " WHERE app_name = ? AND user_id = ? AND session_id = '' AND value IS NOT NULL",
            check_name("app name", app_name),
            check_name("user id", user_id),
        )
        return {row["key"].removeprefix("user:"): decode_value(row["value"]) for row in rows}

    async def users_with_key(self, *, app_name: str, key: str) -> dict[str, Any]:
        """Each user's value of one `user:` key, by user id."""
        if not check_key(key).startswith("user:"):
            raise InvalidInput(f"{key!r} is not a user: key.")
        rows = await self._engine.db.fetch(
            "SELECT user_id, value FROM filrouge_keys"
            " WHERE app_name = ? AND key = ? AND value IS NOT NULL",
            check_name("app name", app_name),
            key,
        )
        return {user: decode_value(text) for user, text in sorted(tuple(r.values()) for r in rows)}

    async def key_history(
        self, *, app_name: str, user_id: str, key: str, session_id: str | None = None
    ) -> list[KeyChange]:
        """Each value that a key has had, oldest first, with who wrote it and what it overwrote.

        A `user:` or `app:` key has one history, whoever asks. For a session key, no `session_id`
        means all of the user's conversations.
        """
        user_id = check_name("user id", user_id)
        return await key_history(self._engine.db, app_name, user_id, key, session_id)

    async def export_user(self, *, app_name: str, user_id: str) -> dict[str, Any]:
        """All that the store holds about a user, as of one moment, as JSON data."""
        return await user_data.export_user(self._engine.db, app_name, user_id)

    async def erase_user(self, *, app_name: str, user_id: str) -> dict[str, Any]:
        """Delete all that `export_user` returns, and say how much there was.

        A SQLite file is then rewritten, while writers wait. If that cannot be finished, the data
        is deleted all the same, and `StoreUnavailable` says so: call again.
        """
        report = await user_data.delete_user(self._engine, app_name, user_id)
        await scrub(self._engine.db)
        return report

    async def append_event(self, session: Session, event: Event) -> Event:
        await self.append_events(session, [event])
        return event

    async def append_events(self, session: Session, events: list[Event]) -> list[Event]:
        if isinstance(session, StoredSession):
            await appending.append(self._engine, session, events)
        elif not all(event.partial for event in events):
            await self._append_to_foreign(session, events)
        return list(events)

    async def _append_to_foreign(self, session: Session, events: list[Event]) -> None:
        """A listed, rebuilt or deserialised session has only its time to show that it is fresh."""
        address = address_of(session.app_name, session.user_id, session.id)
        stored = await self._engine.load(address)
        if stored is None:
            raise not_found(address)
        if stored.last_update_time > session.last_update_time:
            raise StaleSessionError("The session has newer events than this copy of it.")
        await appending.append(self._engine, stored, events)
        for key in stored.cursor.keys:
            session.state.pop(key, None)
        session.state.update(stored.state)
        session.events.extend(stored.events)
        session.last_update_time = stored.last_update_time


def dependants_of(store: Store) -> list[Dependant]:
    return store._engine.dependants


def engine_of(store: Store) -> Engine:
    """For the other modules of this package."""
    return store._engine
