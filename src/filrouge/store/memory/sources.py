"""What a user's memory is made of: the events of their conversations, and their notes.

A *source* is a conversation or a note, and is known by its sid. A *message* is one of its events.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.genai import types
from pydantic import BaseModel, ConfigDict

from filrouge.events.outline import Outline
from filrouge.store.database import SEQ_BITS, Database, Dialect, Transaction, event_row_id

MINE = "app_name = ? AND user_id = ?"
WHOLE = 0  # in filrouge_unrecalled, the position that stands for a whole conversation
# The rows of a user's sources. It takes the owner twice.
SOURCES = (
    f"SELECT sid, last_seq FROM filrouge_sessions WHERE {MINE}"
    f" UNION ALL SELECT -note, 1 FROM filrouge_notes WHERE {MINE}"
)
MEMORY_TABLES = [
    f"filrouge_{name}"
    for name in ("notes", "unrecalled", "segments", "spans", "postings", "vectors")
]
_RANGES_A_QUERY = 200


class Owner(NamedTuple):
    """Whose memory it is. No query of this package reads another's."""

    app_name: str
    user_id: str


class Span(NamedTuple):
    """Consecutive events of one source."""

    sid: int
    first: int
    last: int

    @property
    def ids(self) -> range:
        return range(event_row_id(self.sid, self.first), event_row_id(self.sid, self.last) + 1)


class Message(BaseModel):
    """The part of a stored event that memory reads, which is much quicker to decode."""

    model_config = ConfigDict(val_json_bytes="base64", ser_json_bytes="base64")

    id: str = ""
    author: str = ""
    timestamp: float = 0
    content: types.Content | None = None
    branch: str | None = None
    isolation_scope: str | None = None
    interrupted: bool | None = None
    memory_metadata: dict[str, Any] | None = None  # only a note has it


@dataclass
class Extent:
    """How much there is to search, and what must not be found in it."""

    events: int = 0
    sources: int = 0
    unrecalled: list[Span] = field(default_factory=list)  # rewound, or deleted from memory
    kept_out: list[Span] = field(default_factory=list)  # whole conversations


def among(numbers: Iterable[int]) -> str:
    """For SQL's `IN`. A text of its own for each list also keeps PostgreSQL from an old plan."""
    return f"({', '.join(f'{number:d}' for number in numbers) or 'NULL'})"


async def extent_of(db: Database, owner: Owner, only: int | None) -> Extent:
    """That of one conversation, or with None, of all the owner's sources."""
    where, args = (MINE, owner) if only is None else (f"{MINE} AND sid = ?", (*owner, only))
    notes = f"UNION ALL SELECT 'total', count(*), count(*), '' FROM filrouge_notes WHERE {MINE}"
    rows = await db.fetch(
        "SELECT 'total' AS kind, count(*) AS sid, CAST(sum(last_seq) AS BIGINT) AS seq, '' AS marks"
        f" FROM filrouge_sessions WHERE {where}"
        " UNION ALL SELECT 'rewound', sid, 0, marks FROM filrouge_sessions"
        f" WHERE {where} AND marks LIKE '%\"rewound\"%'"
        f" UNION ALL SELECT 'event', sid, seq, '' FROM filrouge_unrecalled WHERE {where}"
        f" AND seq <> {WHOLE}"
        " UNION ALL SELECT 'whole', sid,"
        " (SELECT last_seq FROM filrouge_sessions WHERE sid = u.sid),"
        f" '' FROM filrouge_unrecalled AS u WHERE {where} AND seq = {WHOLE}"
        f" {notes if only is None else ''}",
        *args * (5 if only is None else 4),
    )
    extent = Extent()
    for kind, sid, seq, marks in (row.values() for row in rows):
        if kind == "total":
            extent.sources += sid
            extent.events += seq or 0
        elif kind == "rewound":
            extent.unrecalled += [Span(sid, *ends) for ends in Outline.parse(marks).rewound]
        elif kind == "event":
            extent.unrecalled.append(Span(sid, seq, seq))
        else:
            extent.kept_out.append(Span(sid, 1, seq))
    return extent


async def latest_conversation(db: Database, owner: Owner, but: int | None) -> Span | None:
    rows = await db.fetch(
        f"SELECT sid, last_seq FROM filrouge_sessions AS s WHERE {MINE} AND sid <> ?"
        " AND last_seq > 0 AND NOT EXISTS ("
        f"SELECT 1 FROM filrouge_unrecalled WHERE sid = s.sid AND seq = {WHOLE})"
        " ORDER BY listed DESC, sid DESC LIMIT 1",
        *owner,
        but or 0,
    )
    return Span(rows[0]["sid"], 1, rows[0]["last_seq"]) if rows else None


async def bodies_in(db: Database, owner: Owner, spans: Sequence[Span]) -> dict[int, str]:
    """The stored text of these events, by id."""
    rows = []
    ranges = [span.ids for span in spans if span.sid > 0]
    for start in range(0, len(ranges), _RANGES_A_QUERY):
        some = ranges[start : start + _RANGES_A_QUERY]
        each = "SELECT * FROM filrouge_events WHERE id >= ? AND id < ?"
        rows += await db.fetch(
            f"SELECT id, body FROM ({' UNION ALL '.join([each] * len(some))}) AS e WHERE {MINE}",
            *(bound for ids in some for bound in (ids.start, ids.stop)),
            *owner,
        )
    if notes := [-span.sid for span in spans if span.sid < 0]:
        rows += await db.fetch(
            f"SELECT (-note << {SEQ_BITS}) + 1 AS id, body FROM filrouge_notes"
            f" WHERE note IN {among(notes)} AND {MINE}",
            *owner,
        )
    return {row["id"]: row["body"] for row in rows}


async def bodies_with_ids(
    db: Database, owner: Owner, ids: Collection[int]
) -> dict[int, tuple[str | None, str]]:
    """For each of these that exists, its conversation's id and its stored text."""
    notes = [-(each >> SEQ_BITS) for each in ids if each < 0]
    rows = await db.fetch(
        f"SELECT id, (SELECT session_id FROM filrouge_sessions WHERE sid = id >> {SEQ_BITS})"
        f" AS session_id, body FROM filrouge_events WHERE id IN {among(ids)} AND {MINE}"
        f" UNION ALL SELECT (-note << {SEQ_BITS}) + 1, NULL, body FROM filrouge_notes"
        f" WHERE note IN {among(notes)} AND {MINE}",
        *owner * 2,
    )
    return {row["id"]: (row["session_id"], row["body"]) for row in rows if row["id"] in ids}


async def hold_sources(tx: Transaction, owner: Owner, sids: Collection[int]) -> bool:
    """Whether they all exist. If so, none is deleted before `tx` ends, and it is the only writer.

    What is derived from a source must die with it, so every such write begins here.
    """
    lock = ""
    if tx.dialect == "postgres":
        lock = "FOR KEY SHARE SKIP LOCKED"  # commits pass, and a deletion under way is not awaited
        await tx.fetch("SELECT pg_advisory_xact_lock(hashtext(?), hashtext(?))", *owner)
    found = await tx.fetch(
        f"SELECT 1 FROM filrouge_sessions WHERE sid IN {among(sids)} {lock}"
    ) + await tx.fetch(
        f"SELECT 1 FROM filrouge_notes WHERE note IN {among(-s for s in sids if s < 0)} {lock}"
    )
    return len(found) == len(set(sids))


def joined(column: str, dialect: Dialect) -> str:
    """An aggregate: numbers as one text, which is far quicker to fetch than as many rows."""
    return (
        f"string_agg({column}::text, ',')" if dialect == "postgres" else f"group_concat({column})"
    )
