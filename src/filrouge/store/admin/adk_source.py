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
from filrouge.store.admin.plain import Plain
from filrouge.store.database import Address, Row, scope_of

_PREFIXES = ("app:", "user:", "")


class AdkState(NamedTuple):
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


def state_in(row: Row, level: int) -> AdkState:
    given = json.loads(row["state"])
    if not isinstance(given, dict):
        raise ValueError("its state is not a JSON object")
    odd: list[str] = []
    finite = json.loads(row["state"], parse_constant=odd.append)
    state = AdkState({}, seconds(row["update_time"]), [])
    for name, value in finite.items():
        key = _PREFIXES[level] + name
        if is_temp(key):
            continue
        if scope_of(key) != level:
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
    def __init__(self, plain: Plain, tie_break: str) -> None:
        self._plain, self._tie_break = plain, tie_break

    @classmethod
    async def recognise(cls, plain: Plain) -> "AdkSource":
        columns = await plain.columns("events")
        if "actions" in columns and "event_data" not in columns:
            raise InvalidInput(
                f"{plain.label} has ADK's old schema, whose pickles can run code when read. "
                "Convert it with `adk migrate session --source_db_url OLD --dest_db_url NEW`, "
                "then import the new database."
            )
        tables = [await plain.columns(name) for name in ("sessions", "app_states", "user_states")]
        if "event_data" not in columns or not all("state" in table for table in tables):
            ours = await plain.columns("filrouge_schemas")
            raise InvalidInput(
                f"{plain.label} does not have ADK's session tables."
                + (" It is a filrouge store: use `filrouge copy`." if ours else "")
            )
        if not await plain.columns("adk_internal_metadata"):
            return cls(plain, "rowid" if plain.dialect == "sqlite" else "id")
        query = "SELECT value FROM adk_internal_metadata WHERE key = 'schema_version'"
        if (found := await plain.fetch(query)) and found[0]["value"] != "1":
            raise InvalidInput(
                f"{plain.label} has ADK's schema {found[0]['value']!r:.20}; this version reads '1'."
            )
        return cls(plain, "id")

    async def count_sessions(self) -> int:
        return int((await self._plain.fetch("SELECT count(*) AS n FROM sessions"))[0]["n"])

    async def scopes(self) -> AsyncIterator[tuple[Address, int]]:
        """Each user with level 1; after an app's users, the app with level 0."""
        query = (
            "SELECT app_name, 1 AS level, user_id FROM sessions"
            " UNION SELECT app_name, 1, user_id FROM user_states"
            " UNION SELECT app_name, 0, '' FROM sessions"
            " UNION SELECT app_name, 0, '' FROM app_states ORDER BY app_name, level DESC, user_id"
        )
        async for rows in self._plain.batches(query):
            for row in rows:
                yield Address(row["app_name"], row["user_id"], ""), row["level"]

    async def shared_state(self, scope: Address, level: int) -> Row | None:
        query = (
            "SELECT * FROM app_states WHERE app_name = ?",
            "SELECT * FROM user_states WHERE app_name = ? AND user_id = ?",
        )[level]
        rows = await self._plain.fetch(query, *scope[: level + 1])
        return rows[0] if rows else None

    async def sessions(self, user: Address) -> list[Address]:
        query = (
            "SELECT id FROM sessions WHERE app_name = ? AND user_id = ? ORDER BY create_time, id"
        )
        rows = await self._plain.fetch(query, *user[:2])
        return [user._replace(session_id=row["id"]) for row in rows]

    async def session(self, address: Address) -> tuple[Row, list[Row]]:
        """Its row, and its events in the order that ADK gives."""
        mine = "app_name = ? AND user_id = ?"
        (row,) = await self._plain.fetch(
            f"SELECT * FROM sessions WHERE {mine} AND id = ?", *address
        )
        events = await self._plain.fetch(
            f"SELECT * FROM events WHERE {mine} AND session_id = ?"
            f" ORDER BY timestamp, {self._tie_break}",
            *address,
        )
        return row, events
