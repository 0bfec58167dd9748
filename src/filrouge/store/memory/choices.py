"""What people and agents decide about memory: notes that they add, and what they keep out."""

import base64
import json
from collections.abc import Collection, Sequence
from typing import Any

from filrouge.store.database import SEQ_BITS, SEQ_MASK, Address, Database, Transaction
from filrouge.store.engine import not_found
from filrouge.store.in_flight import current_work, refuse_if_erased
from filrouge.store.memory.sources import MINE, WHOLE, Message, Owner, hold_sources

_SID = f"SELECT sid FROM filrouge_sessions WHERE {MINE} AND session_id = ?"


async def add_notes(db: Database, owner: Owner, notes: Sequence[Message]) -> None:
    """A note takes the place of one with the same id."""
    async with db.transaction() as tx:
        await hold_sources(tx, owner, ())
        for note in notes:
            body = note.model_dump_json(exclude_none=True)
            query = f"DELETE FROM filrouge_notes WHERE {MINE} AND memory_id = ? AND body <> ?"
            await tx.execute(query, *owner, note.id, body)
            await tx.execute(
                "INSERT INTO filrouge_notes (app_name, user_id, memory_id, body)"
                " VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                *owner,
                note.id,
                body,
            )
        for work in current_work():
            await refuse_if_erased(tx, work)


async def stored_among(db: Database, owner: Owner, event_ids: Collection[str]) -> set[str]:
    """Those that some conversation of the owner's has."""
    found, wanted = set(), list(event_ids)
    for start in range(0, len(wanted), 500):
        some = wanted[start : start + 500]
        rows = await db.fetch(
            "SELECT event_id FROM filrouge_sessions AS s CROSS JOIN filrouge_events"
            f" WHERE s.app_name = ? AND s.user_id = ? AND id >> {SEQ_BITS} = sid + 0"
            f" AND event_id IN ({', '.join('?' * len(some))})",
            *owner,
            *some,
        )
        found |= {row["event_id"] for row in rows}
    return found


async def delete_note(db: Database, owner: Owner, memory_id: str) -> bool:
    async with db.transaction() as tx:
        query = f"DELETE FROM filrouge_notes WHERE {MINE} AND memory_id = ?"
        return bool(await tx.execute(query, *owner, memory_id))


async def unrecall_event(db: Database, address: Address, event_id: str) -> None:
    """The event stays in its conversation and in any fork, but none of them recalls it."""
    owner = Owner(*address[:2])
    body = f"SELECT body FROM filrouge_events WHERE id >> {SEQ_BITS} = ({_SID}) AND event_id = ?"
    async with db.transaction() as tx:
        copies = await tx.fetch(
            f"SELECT sid, id & {SEQ_MASK} AS seq FROM filrouge_sessions AS s"
            " CROSS JOIN filrouge_events WHERE s.app_name = ? AND s.user_id = ?"
            f" AND id >> {SEQ_BITS} = sid + 0 AND event_id = ? AND body = ({body})",
            *owner,
            event_id,
            *address,
            event_id,
        )
        for row in copies:
            await _unrecall(tx, owner, row["sid"], row["seq"])


async def _unrecall(tx: Transaction, owner: Owner, sid: int, seq: int) -> None:
    if await hold_sources(tx, owner, [sid]):
        query = "INSERT INTO filrouge_unrecalled VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        await tx.execute(query, sid, seq, *owner)


async def keep_out(db: Database, address: Address, is_out: bool) -> None:
    async with db.transaction() as tx:
        if not (rows := await tx.fetch(_SID, *address)):
            raise not_found(address)
        if is_out:
            await _unrecall(tx, Owner(*address[:2]), rows[0]["sid"], WHOLE)
        else:
            query = f"DELETE FROM filrouge_unrecalled WHERE sid = ? AND seq = {WHOLE}"
            await tx.execute(query, rows[0]["sid"])


async def is_kept_out(db: Database, address: Address) -> bool:
    query = f"SELECT 1 FROM filrouge_unrecalled WHERE sid = ({_SID}) AND seq = {WHOLE}"
    return bool(await db.fetch(query, *address))


async def copy_choices(tx: Transaction, sid: int, before: int, fork: int, user_id: str) -> None:
    """A fork keeps out of memory what its original did."""
    await tx.execute(
        "INSERT INTO filrouge_unrecalled SELECT ?, seq, app_name, ? FROM filrouge_unrecalled"
        " WHERE sid = ? AND seq < ?",
        fork,
        user_id,
        sid,
        before,
    )


async def exported_memory(tx: Transaction, owner: tuple[str, str]) -> dict[str, Any]:
    """The index of words is only counted: it holds nothing that the events do not."""
    session = "(SELECT session_id FROM filrouge_sessions WHERE sid = t.sid) AS session_id"
    note = "(SELECT memory_id FROM filrouge_notes WHERE note = -t.sid) AS note_id"

    async def select(columns: str, table: str, order: str) -> list[dict[str, Any]]:
        query = f"SELECT {columns} FROM filrouge_{table} AS t WHERE {MINE} ORDER BY {order}"
        return await tx.fetch(query, *owner)

    unrecalled = await select(f"{session}, seq AS position", "unrecalled", "sid, seq")
    chunks = await select(
        f"{session}, {note}, embedder, positions, vectors", "vectors", "sid, embedder, first_seq"
    )
    return {
        "notes": [json.loads(row["body"]) for row in await select("body", "notes", "note")],
        "kept_out": [row["session_id"] for row in unrecalled if row["position"] == WHOLE],
        "deleted_messages": [row for row in unrecalled if row["position"] != WHOLE],
        "indexed_events": sum(row["events"] for row in await select("events", "segments", "1")),
        "vectors": [
            row | {name: base64.b64encode(row[name]).decode() for name in ("positions", "vectors")}
            for row in chunks
        ],
    }
