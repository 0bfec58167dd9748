"""Reads the tables of ADK's `SqliteSessionService` and `DatabaseSessionService`.

Not through the services: they write to a database when they open it, and cannot list its apps.
"""

import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from google.adk.events import Event

from filrouge.errors import InvalidInput
from filrouge.events.values import encode_value, is_temp
from filrouge.store.admin.raw import BATCH, RawDatabase
from filrouge.store.database import Address, Row, Scope, scope_of

_PREFIXES = {Scope.APP: "app:", Scope.USER: "user:", Scope.SESSION: ""}


class AdkState(NamedTuple):
    """The keys of one scope, as ADK has them."""

    texts: dict[str, str]  # by key, with its prefix
    updated: float
    not_finite: list[str]  # the keys in which NaN or an infinity became null


def seconds(moment: Any) -> float:
    """ADK's times are seconds, or UTC without a zone."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return float(moment)


def state_in(row: Row, scope: Scope) -> AdkState:
    given = json.loads(row["state"])
    if not isinstance(given, dict):
        raise ValueError("its state is not a JSON object")
    odd: list[str] = []
    finite = json.loads(row["state"], parse_constant=odd.append)
    state = AdkState({}, seconds(row["update_time"]), [])
    for name, value in finite.items():
        key = _PREFIXES[scope] + name
        if is_temp(key):
            continue
        if scope_of(key) != scope:
            raise ValueError(f"its own state has the shared key {key!r}")
        state.texts[key] = encode_value(key, value)
        if odd and value != given[name]:
            state.not_finite.append(key)
    return state


def event_in(row: Row) -> Event:
    event = Event.model_validate_json(row["event_data"] or "{}")
    event.id, event.invocation_id = row["id"], row["invocation_id"]
    if "timestamp" not in event.model_fields_set:
        event.timestamp = seconds(row["timestamp"])
    return event


class AdkSource:
    """A database of ADK's, open for reading."""

    def __init__(self, raw: RawDatabase, tie_break: str) -> None:
        self._raw, self._tie_break = raw, tie_break

    @classmethod
    async def recognise(cls, raw: RawDatabase) -> "AdkSource":
        columns = await raw.columns("events")
        if "actions" in columns and "event_data" not in columns:
            raise InvalidInput(
                f"{raw.label} has ADK's old schema, whose pickles can run code when read. "
                "Convert it with `adk migrate session --source_db_url OLD --dest_db_url NEW`, "
                "then import the new database."
            )
        tables = [await raw.columns(name) for name in ("sessions", "app_states", "user_states")]
        if "event_data" not in columns or not all("state" in table for table in tables):
            ours = await raw.columns("filrouge_schemas")
            raise InvalidInput(
                f"{raw.label} does not have ADK's session tables."
                + (" It is a filrouge store: use `filrouge copy`." if ours else "")
            )
        if not await raw.columns("adk_internal_metadata"):
            return cls(raw, "rowid" if raw.dialect == "sqlite" else "id")
        query = "SELECT value FROM adk_internal_metadata WHERE key = 'schema_version'"
        if (found := await raw.fetch(query)) and found[0]["value"] != "1":
            raise InvalidInput(
                f"{raw.label} has ADK's schema {found[0]['value']!r:.20}; this version reads '1'."
            )
        return cls(raw, "id")

    async def count_sessions(self) -> int:
        return int((await self._raw.fetch("SELECT count(*) AS n FROM sessions"))[0]["n"])

    async def owners(self) -> AsyncIterator[tuple[Address, Scope]]:
        """Who has shared state: each user, and after an app's users, the app."""
        user, app = f"{Scope.USER:d} AS scope, user_id", f"{Scope.APP:d}, ''"
        query = (
            f"SELECT app_name, {user} FROM sessions UNION SELECT app_name, {user} FROM user_states"
            f" UNION SELECT app_name, {app} FROM sessions"
            f" UNION SELECT app_name, {app} FROM app_states ORDER BY app_name, scope DESC, user_id"
        )
        async for rows in self._raw.batches(query, BATCH):
            for row in rows:
                yield Address(row["app_name"], row["user_id"], ""), Scope(row["scope"])

    async def shared_state(self, owner: Address, scope: Scope) -> Row | None:
        query = {
            Scope.APP: "SELECT * FROM app_states WHERE app_name = ?",
            Scope.USER: "SELECT * FROM user_states WHERE app_name = ? AND user_id = ?",
        }[scope]
        rows = await self._raw.fetch(query, *owner[: scope + 1])
        return rows[0] if rows else None

    async def sessions(self, user: Address) -> list[Address]:
        query = (
            "SELECT id FROM sessions WHERE app_name = ? AND user_id = ? ORDER BY create_time, id"
        )
        rows = await self._raw.fetch(query, *user[:2])
        return [user._replace(session_id=row["id"]) for row in rows]

    async def session(self, address: Address) -> tuple[Row, list[Row]]:
        """Its row, and its events in the order that ADK gives."""
        mine = "app_name = ? AND user_id = ?"
        (row,) = await self._raw.fetch(f"SELECT * FROM sessions WHERE {mine} AND id = ?", *address)
        events = await self._raw.fetch(
            f"SELECT * FROM events WHERE {mine} AND session_id = ?"
            f" ORDER BY timestamp, {self._tie_break}",
            *address,
        )
        return row, events
