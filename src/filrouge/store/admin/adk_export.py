"""Writes a store's conversations and state as ADK's own services would have."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from filrouge.errors import InvalidInput
from filrouge.events.values import decode_value
from filrouge.store.admin.new_files import new_file
from filrouge.store.admin.raw import Progress, RawDatabase, file_of, open_raw
from filrouge.store.database import Row, Transaction
from filrouge.store.queries.user_data import stored_events

_EPOCH = datetime(1970, 1, 1)  # ADK keeps UTC without a zone
_LATEST = 250_000_000_000  # seconds; a datetime stops a little later


async def _create_tables(url: str) -> None:
    """ADK makes its own tables, so they are those that the installed version expects."""
    if "://" not in url:
        from google.adk.sessions.sqlite_session_service import SqliteSessionService

        await SqliteSessionService(url).list_sessions(app_name="")
        return
    try:
        from google.adk.sessions.database_session_service import DatabaseSessionService
        from sqlalchemy.exc import SQLAlchemyError
    except ImportError:
        raise InvalidInput(
            "DatabaseSessionService's format needs SQLAlchemy: pip install 'google-adk[db]'"
        ) from None
    try:
        async with DatabaseSessionService(url) as service:
            await service.prepare_tables()
    except (SQLAlchemyError, ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(f"ADK cannot create its tables in the target: {cause}") from None


class _Export:
    """One run of the export, from a snapshot of the store into ADK's tables."""

    def __init__(self, tx: Transaction, target: RawDatabase, *, as_seconds: bool) -> None:
        self._tx, self._target, self._as_seconds = tx, target, as_seconds
        self.counts = {"conversations": 0, "events": 0}

    def _time(self, seconds: float, after: object = None) -> object:
        """ADK sorts events by this column. Each event's own time is in its data."""
        if self._as_seconds:  # ties are broken by the order of insertion
            return max(seconds, after) if isinstance(after, float) else float(seconds)
        moment = _EPOCH + timedelta(seconds=min(max(seconds, 0), _LATEST))
        if after is not None:
            moment = max(moment, datetime.fromisoformat(str(after)) + timedelta(microseconds=1))
        return moment.isoformat(" ", "microseconds") if self._target.dialect == "sqlite" else moment

    async def _state(self, app: str, user: str, session: str, prefix: str) -> str:
        rows = await self._tx.fetch(
            "SELECT key, value FROM filrouge_keys WHERE app_name = ? AND user_id = ?"
            " AND session_id = ? AND value IS NOT NULL ORDER BY version",
            app,
            user,
            session,
        )
        return json.dumps({r["key"].removeprefix(prefix): decode_value(r["value"]) for r in rows})

    async def _insert(self, table: str, columns: str, rows: list[tuple[object, ...]]) -> None:
        places = ", ".join("?" * len(columns.split(",")))
        await self._target.execute_many(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)

    async def shared_states(self) -> None:
        """Empty ones too: DatabaseSessionService cannot append without them."""
        now = self._time(datetime.now(UTC).timestamp())
        owners = await self._tx.fetch(
            "SELECT app_name, user_id FROM filrouge_sessions"
            " UNION SELECT app_name, user_id FROM filrouge_keys WHERE session_id = ''"
        )
        for app in {owner["app_name"] for owner in owners}:
            state = await self._state(app, "", "", "app:")
            await self._insert("app_states", "app_name, state, update_time", [(app, state, now)])
        for app, user in (owner.values() for owner in owners if owner["user_id"]):
            row = (app, user, await self._state(app, user, "", "user:"), now)
            await self._insert("user_states", "app_name, user_id, state, update_time", [row])

    def _event_rows(self, events: list[Row], *address: str) -> Iterator[tuple[object, ...]]:
        moment = None
        for event in events:
            data = json.loads(event["body"])
            moment = self._time(data.get("timestamp", 0), after=moment)
            yield *address, event["event_id"], data.get("invocation_id", ""), moment, event["body"]

    async def conversation(self, row: Row) -> None:
        app, user, session = row["app_name"], row["user_id"], row["session_id"]
        state = await self._state(app, user, session, "")
        await self._insert(
            "sessions",
            "app_name, user_id, id, state, create_time, update_time",
            [(app, user, session, state, self._time(row["created"]), self._time(row["updated"]))],
        )
        events = await stored_events(self._tx, row)
        await self._insert(
            "events",
            "app_name, user_id, session_id, id, invocation_id, timestamp, event_data",
            list(self._event_rows(events, app, user, session)),
        )
        self.counts["conversations"] += 1
        self.counts["events"] += len(events)


async def _fill(
    tx: Transaction, uri: str, progress: Progress, *, as_seconds: bool
) -> dict[str, int]:
    sessions = await tx.fetch(
        "SELECT sid, app_name, user_id, session_id, created, updated FROM filrouge_sessions"
    )
    async with open_raw(uri, read_only=False) as target:
        export = _Export(tx, target, as_seconds=as_seconds)
        await export.shared_states()
        for done, row in enumerate(sessions, 1):
            await export.conversation(row)
            progress(done, len(sessions))
    return export.counts


async def _require_empty(url: str) -> None:
    async with open_raw(url) as target:
        for table in ("sessions", "events", "app_states", "user_states"):
            if await target.columns(table) and await target.fetch(f"SELECT 1 FROM {table} LIMIT 1"):
                raise InvalidInput(
                    f"{target.label} already has rows in {table}; nothing was written."
                )


async def export_adk(tx: Transaction, target: str, progress: Progress) -> dict[str, int]:
    """A path or `sqlite:///` is for `SqliteSessionService`, as in `adk web`.

    `sqlite+aiosqlite:///` and `postgresql://` are for `DatabaseSessionService`.
    """
    path = file_of(target)
    if path is None:
        await _require_empty(target)
        await _create_tables(f"postgresql+asyncpg://{target.partition('://')[2]}")
        return await _fill(tx, target, progress, as_seconds=False)
    as_seconds = not target.lower().startswith("sqlite+")
    with new_file(path) as draft:
        await _create_tables(str(draft) if as_seconds else f"sqlite+aiosqlite:///{draft}")
        return await _fill(tx, str(draft), progress, as_seconds=as_seconds)
