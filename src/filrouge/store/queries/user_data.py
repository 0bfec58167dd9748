"""Everything that the store holds about one user: exported, or erased."""

import json
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from filrouge.events.outline import Outline
from filrouge.events.values import check_name, decode_value
from filrouge.store.database import SEQ_MASK, Address, Database, Row, Transaction, event_row_id
from filrouge.store.deleting import delete_session
from filrouge.store.engine import Engine
from filrouge.store.key_cache import start_new_epoch
from filrouge.store.queries.filters import bytewise, narrowed
from filrouge.store.queries.key_history import changes_in
from filrouge.store.queries.listing import Conversation
from filrouge.store.queries.schemas import stored_schemas
from filrouge.store.queries.usage import USAGE_COUNTS

_MINE = "app_name = ? AND user_id = ?"
_SHARED = "app_name = ? AND user_id = '' AND from_user = ?"


def _owner(app_name: str, user_id: str) -> tuple[str, str]:
    # An empty user id would name the app's own keys and totals.
    return check_name("app name", app_name), check_name("user id", user_id)


async def apps_of_user(db: Database, user_id: str) -> list[str]:
    where, args = narrowed(user_id=user_id)
    async with db.transaction(read_only=True) as tx:
        tables = ["filrouge_sessions", "filrouge_keys", "filrouge_usage"]
        tables += [table for schema in await stored_schemas(tx) for table in schema.user_rows]
        places = [f"{table} WHERE {where}" for table in tables]
        places.append("filrouge_key_log WHERE user_id = '' AND from_user = ?")
        query = " UNION ".join(f"SELECT app_name FROM {place}" for place in places)
        return sorted(row["app_name"] for row in await tx.fetch(query, *args * len(places)))


async def stored_events(tx: Transaction, sid: int) -> list[Row]:
    return await tx.fetch(
        "SELECT event_id, body FROM filrouge_events WHERE id BETWEEN ? AND ? ORDER BY id",
        event_row_id(sid, 0),
        event_row_id(sid, SEQ_MASK),
    )


async def _exported(tx: Transaction, row: Row, state: dict[str, Any]) -> dict[str, Any]:
    sid = row["sid"]
    receipts = await tx.fetch("SELECT body FROM filrouge_receipts WHERE sid = ?", sid)
    return asdict(Conversation.of(row)) | {
        "state": state,
        "events": [json.loads(event["body"]) for event in await stored_events(tx, sid)],
        "rewound": Outline.parse(row["marks"]).rewound,
        "interrupted_calls": [json.loads(receipt["body"]) for receipt in receipts],
    }


async def export_user(db: Database, app_name: str, user_id: str) -> dict[str, Any]:
    owner = _owner(app_name, user_id)
    async with db.transaction(read_only=True) as tx:

        async def select(columns: str, table: str, more: str = "") -> list[Row]:
            return await tx.fetch(f"SELECT {columns} FROM {table} WHERE {_MINE} {more}", *owner)

        states: dict[str, dict[str, Any]] = defaultdict(dict)
        key, session = (bytewise(column, tx.dialect) for column in ("key", "session_id"))
        for row in await select("*", "filrouge_keys", f"AND value IS NOT NULL ORDER BY {key}"):
            states[row["session_id"]][row["key"]] = decode_value(row["value"])
        log = await select("*", "filrouge_key_log", f"ORDER BY version, {session}")
        shared = await tx.fetch(
            f"SELECT * FROM filrouge_key_log WHERE {_SHARED} ORDER BY version", *owner
        )
        return {
            "app_name": app_name,
            "user_id": user_id,
            "state": states[""],
            "conversations": [
                await _exported(tx, row, states[row["session_id"]])
                for row in await select("*", "filrouge_sessions", "ORDER BY sid")
            ],
            "key_history": [vars(change) for change in changes_in(log)],
            # What these overwrote may be someone else's.
            "app_key_writes": [vars(change) | {"previous": None} for change in changes_in(shared)],
            "usage": await select(
                ", ".join(("day", *USAGE_COUNTS)), "filrouge_usage", "ORDER BY day"
            ),
            "tables": {
                table: await select("*", table)
                for schema in await stored_schemas(tx)
                for table in schema.user_rows
            },
        }


async def _disown_app_keys(tx: Transaction, owner: tuple[str, str]) -> list[str]:
    """A current value is the app's, so it stays without its author. Return those keys."""
    await tx.execute(
        f"DELETE FROM filrouge_key_log AS entry WHERE {_SHARED} AND NOT EXISTS ("
        "SELECT 1 FROM filrouge_keys WHERE app_name = entry.app_name AND user_id = ''"
        " AND session_id = '' AND key = entry.key AND version = entry.version)",
        *owner,
    )
    kept = await tx.fetch(
        f"UPDATE filrouge_key_log SET from_user = '', from_session = '', seq = 0 WHERE {_SHARED}"
        " RETURNING key, value",
        *owner,
    )
    return sorted(row["key"] for row in kept if row["value"] is not None)


async def _erase_rows(tx: Transaction, owner: tuple[str, str]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {"deleted_rows": {}, "anonymised_rows": {}}
    for schema in await stored_schemas(tx):
        for table, columns in reversed(schema.user_rows.items()):
            if columns is None:
                kind, statement = "deleted_rows", f"DELETE FROM {table}"
            else:
                blanks = "".join(f", {column} = NULL" for column in columns)
                kind, statement = "anonymised_rows", f"UPDATE {table} SET user_id = ''{blanks}"
            if count := await tx.execute(f"{statement} WHERE {_MINE}", *owner):
                counts[kind][table] = count
    return counts


async def delete_user(engine: Engine, app_name: str, user_id: str) -> dict[str, Any]:
    """One transaction. The bytes stay in the file's free space until `scrub`."""
    owner = _owner(app_name, user_id)
    async with engine.db.transaction() as tx:
        names = await tx.fetch(
            f"SELECT session_id FROM filrouge_sessions WHERE {_MINE} ORDER BY sid", *owner
        )
        tokens = [await delete_session(tx, Address(*owner, row["session_id"])) for row in names]
        own_scope = f"{_MINE} AND session_id = ''"
        keys = await tx.fetch(
            f"DELETE FROM filrouge_keys WHERE {own_scope} RETURNING value IS NOT NULL AS live",
            *owner,
        )
        await tx.execute(f"DELETE FROM filrouge_key_log WHERE {own_scope}", *owner)
        for table in ("filrouge_leases", "filrouge_usage"):
            await tx.execute(f"DELETE FROM {table} WHERE {_MINE}", *owner)
        await start_new_epoch(tx)
        report = {
            "app_name": app_name,
            "user_id": user_id,
            "conversations": len(names),
            "user_keys": sum(row["live"] for row in keys),
            "app_keys_kept": await _disown_app_keys(tx, owner),
            **await _erase_rows(tx, owner),
        }
    engine.key_cache.clear()
    for token in tokens:
        if token is not None:
            engine.cache.drop(token)
    return report
