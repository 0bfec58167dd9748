"""What past turns have recalled, and the messages that they name."""

from collections import defaultdict
from collections.abc import Iterable

from filrouge.events.outline import Outline
from filrouge.store.database import SEQ_BITS, SEQ_MASK, Database, Row
from filrouge.store.filters import narrowed
from filrouge.store.memory.sources import MINE, Owner

Name = tuple[str | None, str]  # a conversation's id, or None for a note; and an event's id


async def recalling_turns(db: Database, sid: int, before: int, limit: int) -> list[Row]:
    """The latest that recalled something or could not: position, turn_id, event_id and summary."""
    return await db.fetch(
        "SELECT first_seq AS position, turn_id, summary,"
        f" (SELECT event_id FROM filrouge_events WHERE id = (sid << {SEQ_BITS}) + last_seq)"
        " AS event_id FROM filrouge_turns WHERE sid = ? AND first_seq < ?"
        f" AND summary LIKE '%\"recall%' ORDER BY first_seq DESC LIMIT {limit:d}",
        sid,
        before,
    )


async def bodies_named(db: Database, owner: Owner, names: Iterable[Name]) -> dict[Name, str]:
    """The stored text of those that are neither deleted nor rewound."""
    by_source = defaultdict(set)
    for session_id, event_id in names:
        by_source[session_id].add(event_id)
    found: dict[Name, str] = {}
    for session_id, ids in by_source.items():
        wanted = ", ".join("?" * len(ids))
        if session_id is None:
            query = f"SELECT * FROM filrouge_notes WHERE {MINE} AND memory_id IN ({wanted})"
            found |= {
                (None, r["memory_id"]): r["body"] for r in await db.fetch(query, *owner, *ids)
            }
            continue
        for row in await db.fetch(
            f"SELECT event_id, body, marks, id & {SEQ_MASK} AS seq"
            " FROM filrouge_sessions AS s CROSS JOIN filrouge_events"
            " WHERE s.app_name = ? AND s.user_id = ? AND session_id = ?"
            f" AND id >> {SEQ_BITS} = sid + 0 AND event_id IN ({wanted}) AND NOT EXISTS ("
            f"SELECT 1 FROM filrouge_unrecalled WHERE sid = s.sid AND seq = id & {SEQ_MASK})",
            *owner,
            session_id,
            *ids,
        ):
            if Outline.parse(row["marks"]).is_live(row["seq"]):
                found[session_id, row["event_id"]] = row["body"]
    return found


async def owners(db: Database, app_name: str | None, user_id: str | None) -> list[Owner]:
    where, args = narrowed(app_name=app_name, user_id=user_id)
    each = f"SELECT app_name, user_id FROM filrouge_{{}} WHERE {where}"
    rows = await db.fetch(f"{each.format('sessions')} UNION {each.format('notes')}", *args * 2)
    return sorted(Owner(**row) for row in rows)
