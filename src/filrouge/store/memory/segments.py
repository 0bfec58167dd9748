"""The index of words, as segments that are written once and merged as they accumulate."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from filrouge.store.database import Database, Transaction
from filrouge.store.memory.sources import MINE, SOURCES, Owner, Span, among, hold_sources

SEGMENT_EVENTS = 4096
_INDEXED = (
    "coalesce((SELECT sum(last_seq - first_seq + 1) FROM filrouge_spans WHERE sid = s.sid), 0)"
)
_RECENT = (
    f"SELECT sid, last_seq FROM filrouge_sessions WHERE {MINE}"
    " ORDER BY listed DESC, sid DESC LIMIT 8"
)


class SegmentPlan(NamedTuple):
    """The next segment to write: its events, and the smaller segments that it takes in."""

    spans: list[Span]
    replaces: list[int]


def _size(spans: Sequence[Span]) -> int:
    return sum(len(span.ids) for span in spans)


async def _spans(db: Database | Transaction, where: str) -> list[Span]:
    query = f"SELECT sid, first_seq, last_seq FROM filrouge_spans WHERE {where} ORDER BY 1, 2"
    return [Span(*row.values()) for row in await db.fetch(query)]


async def _gaps(db: Database, sources: str, *args: object) -> list[Span]:
    rows = await db.fetch(
        f"SELECT sid, last_seq FROM ({sources}) AS s WHERE last_seq > {_INDEXED} ORDER BY sid",
        *args,
    )
    indexed = defaultdict(list)
    for span in await _spans(db, f"sid IN {among(row['sid'] for row in rows)}") if rows else ():
        indexed[span.sid].append(span)
    gaps = []
    for sid, length in (row.values() for row in rows):
        first = 1
        for span in [*indexed[sid], Span(sid, length + 1, length)]:
            if span.first > first:
                gaps.append(Span(sid, first, span.first - 1))
            first = span.last + 1
    return gaps


async def unindexed_in(db: Database, sid: int) -> list[Span]:
    return await _gaps(db, "SELECT sid, last_seq FROM filrouge_sessions WHERE sid = ?", sid)


async def unindexed(db: Database, owner: Owner, events: int) -> list[Span]:
    """What the index lacks of the owner's `events`. It is mostly in a recent conversation."""
    query = f"SELECT CAST(sum(events) AS BIGINT) AS events FROM filrouge_segments WHERE {MINE}"
    lacking = events - ((await db.fetch(query, *owner))[0]["events"] or 0)
    if not lacking:
        return []
    gaps = await _gaps(db, _RECENT, *owner)
    return gaps if _size(gaps) == lacking else await _gaps(db, SOURCES, *owner * 2)


def in_batches(spans: Sequence[Span], most: int) -> Iterator[list[Span]]:
    """The same events, in lists of at most so many."""
    batch: list[Span] = []
    room = most
    for sid, first, last in spans:
        while first <= last:
            batch.append(Span(sid, first, min(last, first + room - 1)))
            first, room = batch[-1].last + 1, room - len(batch[-1].ids)
            if not room:
                yield batch
                batch, room = [], most
    if batch:
        yield batch


async def plan_segment(db: Database, owner: Owner, new: Sequence[Span]) -> SegmentPlan:
    """Taking in those that are not much larger keeps segments few, and merges rare."""
    size, replaces = _size(new), []
    query = f"SELECT segment, events FROM filrouge_segments WHERE {MINE} ORDER BY events"
    for row in await db.fetch(query, *owner):
        if row["events"] <= min(2 * size, SEGMENT_EVENTS - size):
            size += row["events"]
            replaces.append(row["segment"])
    old = await _spans(db, f"segment IN {among(replaces)}") if replaces else []
    spans: list[Span] = []
    for span in sorted([*new, *old]):
        if spans and (spans[-1].sid, spans[-1].last + 1) == span[:2]:
            span = span._replace(first=spans.pop().first)
        spans.append(span)
    return SegmentPlan(spans, replaces)


async def _still_holds(tx: Transaction, plan: SegmentPlan) -> bool:
    """Whether no other process has indexed any of its events, or merged what it replaces."""
    replaced = among(plan.replaces)
    left = await tx.fetch(f"SELECT 1 FROM filrouge_segments WHERE segment IN {replaced}")
    others = defaultdict(list)
    where = f"sid IN {among({span.sid for span in plan.spans})}"
    for span in await _spans(tx, f"{where} AND segment NOT IN {among([0, *plan.replaces])}"):
        others[span.sid].append(span)
    pairs = [(span, other) for span in plan.spans for other in others[span.sid]]
    pairs += [(a, b) for a, b in zip(plan.spans, plan.spans[1:], strict=False) if a.sid == b.sid]
    overlaps = any(a.first <= b.last and b.first <= a.last for a, b in pairs)
    return len(left) == len(plan.replaces) and not overlaps


async def write_segment(
    db: Database, owner: Owner, plan: SegmentPlan, postings: Mapping[str, bytes]
) -> bool:
    """False if a deletion or another writer came first. Nothing is then written."""
    segment = secrets.randbits(62) + 1
    async with db.transaction() as tx:
        sids = {span.sid for span in plan.spans}
        if not (await hold_sources(tx, owner, sids) and await _still_holds(tx, plan)):
            return False
        await tx.execute(f"DELETE FROM filrouge_segments WHERE segment IN {among(plan.replaces)}")
        await tx.execute(
            "INSERT INTO filrouge_segments VALUES (?, ?, ?, ?)", segment, *owner, _size(plan.spans)
        )
        await tx.execute_many(
            "INSERT INTO filrouge_spans VALUES (?, ?, ?, ?, ?, ?)",
            [(*span, segment, *owner) for span in plan.spans],
        )
        await tx.execute_many(
            "INSERT INTO filrouge_postings VALUES (?, ?, ?)",
            [(segment, *item) for item in sorted(postings.items())],
        )
    return True


async def postings_of(
    db: Database, owner: Owner, terms: Collection[str], only: int | None
) -> dict[str, list[bytes]]:
    """Each term's postings, from the segments of the owner, or of the conversation `only`."""
    segments = f"SELECT segment FROM filrouge_segments WHERE {MINE}"
    if only is not None:
        segments = f"SELECT DISTINCT segment FROM filrouge_spans WHERE {MINE} AND sid = {only:d}"
    # One probe of the key for each pair, whatever the planner believes of the tables' sizes.
    probe = "SELECT postings FROM filrouge_postings WHERE segment = s.segment AND term = t.column1"
    rows = await db.fetch(
        f"SELECT t.column1 AS term, ({probe}) AS postings FROM ({segments}) AS s,"
        f" (VALUES {', '.join(['(CAST(? AS TEXT))'] * len(terms))}) AS t",
        *owner,
        *terms,
    )
    found: dict[str, list[bytes]] = {term: [] for term in terms}
    for row in rows:
        if row["postings"]:
            found[row["term"]].append(row["postings"])
    return found
