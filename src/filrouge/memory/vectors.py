"""A user's stored vectors, as one matrix that this process keeps and checks at each search."""

import threading
import weakref
from collections import Counter, OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from filrouge.store import SEQ_BITS, Chunk, Span, Store, UserMemory

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]

CHUNK_EVENTS = 256  # chunks start at fixed positions, so that two writers' never overlap
MAX_CACHED_BYTES = 256 * 2**20
_ROWS_A_BLOCK = 512  # as floats, they stay in the processor's cache


def _row(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("scale", "<f4"), ("numbers", "i1", (dimensions,))])


def packed(positions: Sequence[int], vectors: Sequence[Floats]) -> tuple[bytes, bytes]:
    """Positions as 32-bit integers; each vector as a scale, then one byte for each dimension."""
    if not vectors:
        return b"", b""
    matrix = np.stack(vectors)
    rows = np.zeros(len(matrix), _row(matrix.shape[1]))
    rows["scale"] = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127
    rows["numbers"] = np.round(matrix / rows["scale"][:, None])
    return np.array(positions, "<i4").tobytes(), rows.tobytes()


class VectorSet:
    """Some chunks, by their numbers. It never changes."""

    def __init__(self, chunks: dict[int, Chunk]) -> None:
        self.chunks = chunks
        self._by_start = {chunk.span[:2]: chunk for chunk in chunks.values()}
        self.events: Counter[int] = Counter()  # how many are done, for each source
        for (sid, first, last), _, _ in chunks.values():
            self.events[sid] += last - first + 1
        ordered = [self._by_start[start] for start in sorted(self._by_start)]
        sids = np.array([chunk.span.sid for chunk in ordered], np.int64)
        positions = np.frombuffer(b"".join(chunk.positions for chunk in ordered), "<i4")
        counts = np.array([len(chunk.positions) // 4 for chunk in ordered], np.int64)
        self.ids: Ids = (np.repeat(sids, counts) << SEQ_BITS) + positions
        self._rows = b"".join(chunk.vectors for chunk in ordered)
        self.size = 2 * len(self._rows) + 500 * len(chunks) + 2_000

    def next_in_chunk(self, sid: int, start: int) -> int:
        chunk = self._by_start.get((sid, start))
        return chunk.span.last + 1 if chunk else start

    def chunk_before(self, span: Span) -> Chunk | None:
        """The chunk that these events continue."""
        return self._by_start.get((span.sid, span.first - (span.first - 1) % CHUNK_EVENTS))

    def cosines(self, query: Floats) -> Floats:
        rows = np.frombuffer(self._rows, _row(len(query)))
        products = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_A_BLOCK):
            block = slice(start, start + _ROWS_A_BLOCK)
            # Not `@`, whose threads cost more than they save on so little.
            products[block] = np.einsum("ij,j->i", rows["numbers"][block].astype(np.float32), query)
        cosines: Floats = products * rows["scale"]
        return cosines


_cached: "weakref.WeakKeyDictionary[Store, OrderedDict[object, VectorSet]]"
_cached = weakref.WeakKeyDictionary()
_lock = threading.Lock()


async def vector_set(memory: UserMemory, embedder: str, only: int | None) -> VectorSet:
    """The database says which chunks there are, so what another process deleted is never used."""
    key = memory.owner, embedder, only
    numbers = await memory.chunk_numbers(embedder, only)
    with _lock:
        sets = _cached.setdefault(memory.store, OrderedDict())
        known = sets.get(key) or VectorSet({})
    if known.chunks.keys() != numbers:
        kept = {number: chunk for number, chunk in known.chunks.items() if number in numbers}
        known = VectorSet(kept | await memory.chunks(numbers - kept.keys()))
    with _lock:
        sets[key] = known
        sets.move_to_end(key)
        while len(sets) > 1 and sum(each.size for each in sets.values()) > MAX_CACHED_BYTES:
            sets.popitem(last=False)
    return known
