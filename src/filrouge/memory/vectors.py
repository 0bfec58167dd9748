"""A user's stored vectors, as matrices that this process keeps and checks at each search."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from filrouge.store import SEQ_BITS, Chunk, Span, Store, UserMemory

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]

CHUNK_EVENTS = 256  # chunks start at fixed positions, so that two writers' never overlap
MAX_CACHED_BYTES = 256 * 2**20
_ROWS_A_MATRIX = 4_096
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


class _Matrix:
    """The vectors of some chunks, side by side. It never changes."""

    def __init__(self, chunks: dict[int, Chunk]) -> None:
        self.chunks, own = chunks, chunks.values()
        sids = np.array([chunk.span.sid for chunk in own], np.int64)
        positions = np.frombuffer(b"".join(chunk.positions for chunk in own), "<i4")
        counts = np.array([len(chunk.positions) // 4 for chunk in own], np.int64)
        self.ids: Ids = (np.repeat(sids, counts) << SEQ_BITS) + positions
        self.rows = b"".join(chunk.vectors for chunk in own)


class VectorSet:
    """Some chunks, by their numbers, in matrices that a small change leaves mostly as they are."""

    def __init__(self, matrices: Sequence[_Matrix] = ()) -> None:
        self._matrices = matrices
        self.chunks = {n: chunk for matrix in matrices for n, chunk in matrix.chunks.items()}
        self._by_start = {chunk.span[:2]: chunk for chunk in self.chunks.values()}
        self.events: dict[int, int] = {}  # how many are done, for each source
        for (sid, first, last), _, _ in self.chunks.values():
            self.events[sid] = self.events.get(sid, 0) + last - first + 1
        self.ids: Ids = np.concatenate([np.empty(0, np.int64), *(each.ids for each in matrices)])
        self.size = 2 * sum(len(each.rows) for each in matrices) + 500 * len(self.chunks) + 2_000

    def changed(self, kept: set[int], new: dict[int, Chunk]) -> "VectorSet":
        whole = []
        loose: dict[int, Chunk] = {}
        for matrix in self._matrices:
            if len(matrix.ids) >= _ROWS_A_MATRIX and matrix.chunks.keys() <= kept:
                whole.append(matrix)
            else:
                loose |= {n: chunk for n, chunk in matrix.chunks.items() if n in kept}
        some, rows = {}, 0
        for number, chunk in (loose | new).items():
            some[number] = chunk
            if (rows := rows + len(chunk.positions) // 4) >= _ROWS_A_MATRIX:
                whole.append(_Matrix(some))
                some, rows = {}, 0
        return VectorSet([*whole, _Matrix(some)])

    def next_in_chunk(self, sid: int, start: int) -> int:
        chunk = self._by_start.get((sid, start))
        return chunk.span.last + 1 if chunk else start

    def chunk_before(self, span: Span) -> Chunk | None:
        """The chunk that these events continue."""
        return self._by_start.get((span.sid, span.first - (span.first - 1) % CHUNK_EVENTS))

    def cosines(self, query: Floats) -> Floats:
        """In the order of `ids`."""
        cosines = [np.empty(0, np.float32)]
        for matrix in self._matrices:
            rows = np.frombuffer(matrix.rows, _row(len(query)))
            for start in range(0, len(rows), _ROWS_A_BLOCK):
                block = rows[start : start + _ROWS_A_BLOCK]
                # Not `@`, whose threads cost more than they save on so little.
                products = np.einsum("ij,j->i", block["numbers"].astype(np.float32), query)
                cosines.append(products * block["scale"])
        return np.concatenate(cosines)


_cached: "weakref.WeakKeyDictionary[Store, OrderedDict[object, VectorSet]]"
_cached = weakref.WeakKeyDictionary()
_lock = threading.Lock()


async def vector_set(memory: UserMemory, embedder: str, only: int | None) -> VectorSet:
    """The database says which chunks there are, so what another process deleted is never used."""
    key = memory.owner, embedder, only
    numbers = await memory.chunk_numbers(embedder, only)
    with _lock:
        sets = _cached.setdefault(memory.store, OrderedDict())
        known = sets.get(key) or VectorSet()
    if known.chunks.keys() != numbers:
        known = known.changed(numbers, await memory.chunks(numbers - known.chunks.keys()))
    with _lock:
        sets[key] = known
        sets.move_to_end(key)
        while len(sets) > 1 and sum(each.size for each in sets.values()) > MAX_CACHED_BYTES:
            sets.popitem(last=False)
    return known
