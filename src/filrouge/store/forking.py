"""A conversation as it was at an earlier position: its keys then, or a whole copy."""

import time
from collections.abc import Sequence

from google.adk.events import Event

from filrouge.errors import InvalidInput
from filrouge.events.deltas import Writes
from filrouge.events.outline import Outline
from filrouge.store.database import (
    SEQ_BITS,
    SEQ_MASK,
    Address,
    Database,
    Row,
    Scope,
    Transaction,
    event_row_id,
    scope_of,
)
from filrouge.store.engine import new_token
from filrouge.store.in_flight import Work, refuse_if_erased
from filrouge.store.large_values import references_in, whole_bodies, whole_log
from filrouge.store.memory.choices import copy_choices
from filrouge.store.session import Cursor

_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"


async def _last_entries(tx: Transaction, address: Address, position: int) -> list[Row]:
    return await whole_log(
        tx,
        # No join: PostgreSQL expects one row in a scope, and would compare each with every other.
        "SELECT * FROM (SELECT *, max(version) OVER (PARTITION BY key) AS latest"
        f" FROM filrouge_key_log WHERE {_SCOPE} AND seq < ?) AS entries WHERE version = latest",
        *address,
        position,
    )


async def _own_shared_values(tx: Transaction, source: Address, sid: int) -> None:
    """Put them in the copied events, as they would otherwise go when the first user is erased."""
    query = "SELECT id, body FROM filrouge_events WHERE id BETWEEN ? AND ?"
    rows = [
        row
        for row in await tx.fetch(query, event_row_id(sid, 0), event_row_id(sid, SEQ_MASK))
        if any(scope_of(key) is not Scope.SESSION for key in references_in(row["body"])[0])
    ]
    bodies = await whole_bodies(tx, source, [row["body"] for row in rows])
    await tx.execute_many(
        "UPDATE filrouge_events SET body = ? WHERE id = ?",
        [(body, row["id"]) for row, body in zip(rows, bodies, strict=True)],
    )


async def session_keys_before(db: Database, address: Address, position: int) -> Writes:
    async with db.transaction(read_only=True) as tx:
        rows = await _last_entries(tx, address, position)
    return {row["key"]: row["value"] for row in rows}


async def fork(db: Database, cursor: Cursor, earlier: Sequence[Event], target: Address) -> None:
    start, outline = len(earlier) + 1, Outline.of(earlier)
    outline.requests.clear()  # one request must not be approved in two conversations
    outline.older_requests = 0
    _, user, name = target
    async with db.transaction() as tx:
        now = time.time()
        created = await tx.fetch(
            "INSERT INTO filrouge_sessions (app_name, user_id, session_id, token, created, updated,"
            " listed, last_seq, title, marks)"
            " SELECT ?, ?, ?, ?, ?, ?, ?, ?, title, ? FROM filrouge_sessions WHERE sid = ?"
            " RETURNING sid",
            *target,
            new_token(),
            *[now] * 3,
            start - 1,
            outline.dump(),
            cursor.sid,
        )
        sid = created[0]["sid"] if created else 0
        copied = await tx.execute(
            "INSERT INTO filrouge_events SELECT id + ?, app_name, ?, event_id, words, body"
            " FROM filrouge_events WHERE id > ? AND id < ?",
            (sid - cursor.sid) << SEQ_BITS,
            user,
            event_row_id(cursor.sid, 0),
            event_row_id(cursor.sid, start),
        )
        if not created or copied != start - 1:
            raise InvalidInput("The conversation was deleted while it was being forked.")
        await copy_choices(tx, cursor.sid, start, sid, user)
        await tx.execute(
            "INSERT INTO filrouge_turns SELECT ?, first_seq, app_name, ?, turn_id, message_id,"
            " last_seq, summary FROM filrouge_turns WHERE sid = ? AND first_seq < ?",
            sid,
            user,
            cursor.sid,
            start,
        )
        await tx.execute(
            "INSERT INTO filrouge_key_log SELECT app_name, ?, ?, key, version, written, ?, ?, seq,"
            f" agent, tool, value FROM filrouge_key_log WHERE {_SCOPE} AND seq < ?",
            *[user, name] * 2,
            *cursor.address,
            start,
        )
        await tx.execute(
            "INSERT INTO filrouge_values SELECT app_name, ?, ?, key, number, chain, weight, digest,"
            f" ?, seq, body FROM filrouge_values WHERE {_SCOPE} AND seq < ?",
            *(user, name, user),
            *cursor.address,
            start,
        )
        await tx.execute_many(
            "INSERT INTO filrouge_keys VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (*target, row["key"], row["version"], row["tool"] or row["agent"], row["value"])
                for row in await _last_entries(tx, target, start)
            ],
        )
        if user != cursor.address.user_id:  # each conversation is its own user
            await tx.execute(
                "INSERT INTO filrouge_keys SELECT app_name, ?, session_id, key, version,"
                f" written_by, value FROM filrouge_keys WHERE {_SCOPE}",
                user,
                *cursor.address.scope(Scope.USER),
            )
            await _own_shared_values(tx, cursor.address, sid)
        await refuse_if_erased(tx, Work(*cursor.address[:2], cursor.loaded))
