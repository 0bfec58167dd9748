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
from filrouge.store.filters import bytewise, narrowed
from filrouge.store.in_flight import begin_erasure, note_erasure
from filrouge.store.key_cache import start_new_epoch
from filrouge.store.large_values import drop_from_app_keys, whole_bodies, whole_log
from filrouge.store.memory.choices import exported_memory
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
        tables = ["filrouge_sessions", "filrouge_keys", "filrouge_usage", "filrouge_notes"]
        tables += [table for schema in await stored_schemas(tx) for table in schema.user_rows]
        places = [f"{table} WHERE {where}" for table in tables]
        places.append("filrouge_key_log WHERE user_id = '' AND from_user = ?")
        places.append("filrouge_values WHERE user_id = '' AND kept_by = ?")
        query = " UNION ".join(f"SELECT app_name FROM {place}" for place in places)
        return sorted(row["app_name"] for row in await tx.fetch(query, *args * len(places)))


async def stored_events(tx: Transaction, session: Row) -> list[Row]:
    rows = await tx.fetch(
        "SELECT event_id, body FROM filrouge_events WHERE id BETWEEN ? AND ? ORDER BY id",
        event_row_id(session["sid"], 0),
        event_row_id(session["sid"], SEQ_MASK),
    )
    address = Address(*(session[name] for name in Address._fields))
    bodies = await whole_bodies(tx, address, [row["body"] for row in rows])
    return [row | {"body": body} for row, body in zip(rows, bodies, strict=True)]


async def _exported(tx: Transaction, row: Row, state: dict[str, Any]) -> dict[str, Any]:
    sid = row["sid"]
    receipts = await tx.fetch("SELECT body FROM filrouge_receipts WHERE sid = ?", sid)
    return asdict(Conversation.of(row)) | {
        "state": state,
        "events": [json.loads(event["body"]) for event in await stored_events(tx, row)],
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
        entries = "SELECT * FROM filrouge_key_log WHERE"
        log = await whole_log(tx, f"{entries} {_MINE} ORDER BY version, {session}", *owner)
        shared = await whole_log(tx, f"{entries} {_SHARED} ORDER BY version", *owner)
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
            "memory": await exported_memory(tx, owner),
            "tables": {
                table: await select("*", table)
                for schema in await stored_schemas(tx)
                for table in schema.user_rows
            },
        }


async def _disown_app_keys(tx: Transaction, owner: tuple[str, str]) -> list[str]:
    """A current value is the app's, so it stays without its author.

    Return every key that the user wrote: others may have carried their text into later values.
    """
    past = await tx.fetch(
        f"DELETE FROM filrouge_key_log AS entry WHERE {_SHARED} AND NOT EXISTS ("
        "SELECT 1 FROM filrouge_keys WHERE app_name = entry.app_name AND user_id = ''"
        " AND session_id = '' AND key = entry.key AND version = entry.version) RETURNING key",
        *owner,
    )
    current = await tx.fetch(
        f"UPDATE filrouge_key_log SET from_user = '', from_session = '', seq = 0 WHERE {_SHARED}"
        " RETURNING key, value",
        *owner,
    )
    await drop_from_app_keys(tx, *owner, current)
    return sorted({row["key"] for row in (*past, *current)})


async def _erase_rows(tx: Transaction, owner: tuple[str, str]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {"deleted_rows": {}, "anonymised_rows": {}}
    for schema in await stored_schemas(tx):
        for table, columns in reversed([*schema.user_rows.items()]):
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
        await begin_erasure(tx, *owner)
        names = await tx.fetch(
            f"SELECT session_id FROM filrouge_sessions WHERE {_MINE} ORDER BY sid", *owner
        )
        tokens = [await delete_session(tx, Address(*owner, row["session_id"])) for row in names]
        own_scope = f"{_MINE} AND session_id = ''"
        keys = await tx.fetch(
            f"DELETE FROM filrouge_keys WHERE {own_scope} RETURNING value IS NOT NULL AS live",
            *owner,
        )
        await tx.execute(f"DELETE FROM filrouge_notes WHERE {_MINE}", *owner)
        for table in ("filrouge_key_log", "filrouge_values", "filrouge_leases", "filrouge_usage"):
            await tx.execute(f"DELETE FROM {table} WHERE {_MINE}", *owner)
        epoch = await start_new_epoch(tx)
        report = {
            "app_name": app_name,
            "user_id": user_id,
            "conversations": len(names),
            "user_keys": sum(row["live"] for row in keys),
            "app_keys_kept": await _disown_app_keys(tx, owner),
            **await _erase_rows(tx, owner),
        }
        await note_erasure(tx, *owner)
    engine.key_cache.clear(epoch)
    for token in tokens:
        if token is not None:
            engine.cache.drop(token)
    async with engine.db.transaction() as tx:  # again, for the work that began during the commit
        await note_erasure(tx, *owner)
    return report
