"""The records of a conversation's turns, and of the tokens that they used."""

from filrouge.store.database import Change, Database, Spend, TurnRow
from filrouge.store.engine import Engine
from filrouge.store.session import Cursor

_SPENT = """
    SELECT (SELECT total_tokens FROM filrouge_sessions WHERE sid = ?) AS conversation,
        (SELECT total_tokens FROM filrouge_usage
            WHERE app_name = ? AND user_id = ? AND day = ? AND slot = 0) AS user_per_day,
        (SELECT sum(total_tokens) FROM filrouge_usage
            WHERE app_name = ? AND user_id = '' AND day = ?) AS app_per_day
"""


async def record(engine: Engine, cursor: Cursor, turn: TurnRow) -> None:
    assert cursor.lease
    change = Change(
        cursor.address,
        cursor.token,
        turn=turn,
        usage=cursor.usage,
        fences=cursor.lease.fence,
        release=[cursor.lease.holder],
        # The events are on disk. Without a message id or usage, nothing depends on this row.
        durable=bool(turn.message_id or cursor.usage),
    )
    outcome = await engine.db.commit(change)
    if outcome.status == "ok":
        engine.leases.forget(cursor.lease)
    elif outcome.status == "fenced" and turn.message_id:
        # The conversation was taken from us after our last event; the turn is still done.
        await engine.db.commit(Change(cursor.address, cursor.token, turn=turn))


async def all_of(db: Database, cursor: Cursor) -> list[TurnRow]:
    query = f"SELECT {', '.join(TurnRow._fields)} FROM filrouge_turns WHERE sid = ?"
    return [TurnRow(**row) for row in await db.fetch(f"{query} ORDER BY first_seq", cursor.sid)]


async def latest_attempt(db: Database, cursor: Cursor, message_id: str) -> TurnRow | None:
    """A turn that was never recorded ends where the next begins; else it has no `last_seq`."""
    rows = await db.fetch(
        "SELECT first_seq, turn_id, message_id, summary, coalesce(last_seq, (SELECT"
        " min(first_seq) - 1 FROM filrouge_turns WHERE sid = t.sid AND first_seq > t.first_seq))"
        " AS last_seq FROM filrouge_turns AS t WHERE sid = ? AND message_id = ?"
        " ORDER BY first_seq DESC LIMIT 1",
        cursor.sid,
        message_id,
    )
    return TurnRow(**rows[0]) if rows else None


async def message_id_between(db: Database, cursor: Cursor, first: str, last: str) -> str | None:
    query = "SELECT message_id FROM filrouge_turns WHERE sid = ? AND message_id BETWEEN ? AND ?"
    rows = await db.fetch(f"{query} LIMIT 1", cursor.sid, first, last)
    return rows[0]["message_id"] if rows else None


async def usage(db: Database, cursor: Cursor) -> dict[str, int]:
    query = f"SELECT {', '.join(Spend._fields[1:])} FROM filrouge_sessions WHERE sid = ?"
    return next(iter(await db.fetch(query, cursor.sid)), {})


async def spent(db: Database, cursor: Cursor, day: str) -> dict[str, int]:
    app, user, _ = cursor.address
    unsent = sum(spend.total_tokens for spend in cursor.usage)
    (stored,) = await db.fetch(_SPENT, cursor.sid, app, user, day, app, day)
    return {scope: int(tokens or 0) + unsent for scope, tokens in stored.items()}
