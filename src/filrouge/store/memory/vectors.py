"""The vectors of a user's messages, in chunks, for each embedder."""

import secrets
from collections.abc import Collection, Sequence
from typing import NamedTuple

from filrouge.store.database import Database
from filrouge.store.memory.sources import (
    MINE,
    SOURCES,
    WHOLE,
    Owner,
    Span,
    among,
    hold_sources,
    joined,
)

_CHUNKS_A_QUERY = 2000


class Chunk(NamedTuple):
    """The vectors of the events in `span` that have text, and the positions of those."""

    span: Span
    positions: bytes
    vectors: bytes


async def chunk_numbers(db: Database, owner: Owner, embedder: str, only: int | None) -> set[int]:
    where = "" if only is None else f"AND sid = {only:d}"
    rows = await db.fetch(
        f"SELECT {joined('chunk', db.dialect)} AS chunks FROM filrouge_vectors"
        f" WHERE {MINE} AND embedder = ? {where}",
        *owner,
        embedder,
    )
    return set(map(int, rows[0]["chunks"].split(","))) if rows[0]["chunks"] else set()


async def read_chunks(db: Database, numbers: Collection[int]) -> dict[int, Chunk]:
    wanted, found = list(numbers), {}
    for start in range(0, len(wanted), _CHUNKS_A_QUERY):
        for row in await db.fetch(
            "SELECT chunk, sid, first_seq, last_seq, positions, vectors FROM filrouge_vectors"
            f" WHERE chunk IN {among(wanted[start : start + _CHUNKS_A_QUERY])}"
        ):
            span = Span(row["sid"], row["first_seq"], row["last_seq"])
            found[row["chunk"]] = Chunk(span, row["positions"], row["vectors"])
    return found


async def source_lengths(db: Database, owner: Owner, only: int | None) -> dict[int, int]:
    """How many events each source has, without the conversations that are kept out of memory."""
    if only is not None:
        query = f"SELECT sid, last_seq FROM filrouge_sessions WHERE {MINE} AND sid = {only:d}"
        return {row["sid"]: row["last_seq"] for row in await db.fetch(query, *owner)}
    (row,) = await db.fetch(
        f"SELECT {joined('sid', db.dialect)} AS sids, {joined('last_seq', db.dialect)} AS lengths"
        f" FROM ({SOURCES}) AS s"
        f" WHERE sid NOT IN (SELECT sid FROM filrouge_unrecalled WHERE {MINE} AND seq = {WHOLE})",
        *owner * 3,
    )
    columns = (map(int, (text or "0").split(",")) for text in row.values())
    return dict(zip(*columns, strict=True))


async def write_chunks(db: Database, owner: Owner, embedder: str, chunks: Sequence[Chunk]) -> None:
    """Each replaces a shorter one with the same start. If a source is gone, none is written."""
    async with db.transaction() as tx:
        if await hold_sources(tx, owner, {chunk.span.sid for chunk in chunks}):
            await tx.execute_many(
                "INSERT INTO filrouge_vectors AS old VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (sid, embedder, first_seq) DO UPDATE SET chunk = excluded.chunk,"
                " last_seq = excluded.last_seq, positions = excluded.positions,"
                " vectors = excluded.vectors WHERE old.last_seq < excluded.last_seq",
                [(secrets.randbits(62), *owner, embedder, *c.span, *c[1:]) for c in chunks],
            )


async def drop_other_vectors(db: Database, owner: Owner, embedder: str) -> None:
    async with db.transaction() as tx:
        query = f"DELETE FROM filrouge_vectors WHERE {MINE} AND embedder <> ?"
        await tx.execute(query, *owner, embedder)
