"""Recall by meaning: embeds what is new, and compares a query with every vector of the user's.

The comparison is exact and runs here, so it is the same on every backend. It needs NumPy.
"""

import asyncio
import contextlib
import contextvars
import hashlib
import time
import weakref
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from filrouge.memory.embedders import Embedder
from filrouge.memory.postings import Progress, text_to_recall
from filrouge.memory.terms import without_label
from filrouge.memory.vectors import CHUNK_EVENTS, Floats, Ids, VectorSet, packed, vector_set
from filrouge.store import SEQ_MASK, Chunk, Message, Span, UserMemory

WAIT_SECONDS = 15  # for the query's vector, and once for a backlog, which then goes on alone
EMBEDDED_CHARACTERS = 1_000
_TEXTS_A_CALL = 32
_EVENTS_A_WRITE = 128
_EVENTS_AHEAD = 8  # so many of the running conversation's are embedded before another asks
_REMEMBERED_VECTORS = 256
# In a small memory, these show how alike unrelated texts are for this embedder.
_UNRELATED = (
    "The bridge was repainted in the spring.",
    "Copper conducts heat rather well.",
    "That sounds fine to me, let us carry on.",
    "The committee postponed its vote.",
    "Could you put that another way?",
    "A glacier moves a few metres a year.",
    "Le facteur passe en fin de matinée.",
    "La réunion portait sur les marées.",
    "Très bien, c'est noté.",
    "Ce tiroir ferme mal.",
)

_recent: OrderedDict[object, Floats] = OrderedDict()
_began: "weakref.WeakKeyDictionary[asyncio.Task[None], float]" = weakref.WeakKeyDictionary()


class Likeness(NamedTuple):
    """The messages that are closest to a query."""

    deviations: dict[int, float]  # by id: how many standard deviations above the usual
    closeness: float  # the best one's, from 0 for the usual to 1 for the same text
    waiting: int  # events that have no vector yet


def _unit_vectors(given: object, count: int) -> Floats:
    vectors = np.asarray(given if hasattr(given, "__len__") else list(given), np.float32)  # type: ignore[call-overload]
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
        raise ValueError(f"it returned the shape {vectors.shape} for {count} texts")
    if not np.isfinite(vectors).all():
        raise ValueError("it returned a number that is not finite")
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit


class Meaning:
    """One user's vectors from one embedder, in the conversation `only` or in all their sources."""

    def __init__(self, memory: UserMemory, embedder: Embedder, only: int | None) -> None:
        self._memory, self._embedder, self._only = memory, embedder, only

    async def _embed(self, texts: Sequence[str], are_queries: bool = False) -> Floats:
        short = [t[:EMBEDDED_CHARACTERS].encode(errors="replace").decode() for t in texts]
        calls = [short[i : i + _TEXTS_A_CALL] for i in range(0, len(short), _TEXTS_A_CALL)]
        return np.concatenate(
            [_unit_vectors(await self._embedder.embed(c, are_queries), len(c)) for c in calls]
        )

    async def _embed_once(self, texts: tuple[str, ...], are_queries: bool = False) -> Floats:
        name, embed, is_function = self._embedder
        key = getattr(embed, "args", embed) if is_function else name, texts
        with contextlib.suppress(KeyError, TypeError):  # a callable object may have no hash
            return _recent[key]
        vectors = await self._embed(texts, are_queries)
        with contextlib.suppress(TypeError):
            _recent[key] = vectors
        if len(_recent) > _REMEMBERED_VECTORS:
            _recent.popitem(last=False)
        return vectors

    async def name(self) -> str:
        """What its vectors are stored under. A function is known by its answers too."""
        sample = await self._embed_once(_UNRELATED)
        name = f"{self._embedder.name} {sample.shape[1]}"
        if not self._embedder.is_function:
            return name
        peaks = [*sample.argmax(axis=1).tolist(), *sample.argmin(axis=1).tolist()]
        return f"{name} {hashlib.sha256(repr(peaks).encode()).hexdigest()[:8]}"

    async def _backlog(self, vectors: VectorSet) -> list[Span]:
        """The events with no vector, by chunk, and the latest sources first."""
        spans = []
        for sid, length in (await self._memory.source_lengths(self._only)).items():
            if vectors.events.get(sid, 0) < length:
                starts = range(1, length + 1, CHUNK_EVENTS)
                ends = [(vectors.next_in_chunk(sid, s), s + CHUNK_EVENTS - 1) for s in starts]
                spans += [Span(sid, first, min(last, length)) for first, last in ends]
        return sorted((span for span in spans if span.ids), reverse=True)

    async def _store(self, name: str, vectors: VectorSet, spans: Sequence[Span]) -> None:
        bodies = await self._memory.bodies_in(spans)
        texts = {id: text_to_recall(Message.model_validate_json(b)) for id, b in bodies.items()}
        ids = sorted(
            (id for id, text in texts.items() if text.strip()), key=lambda i: len(texts[i])
        )
        new = (
            dict(zip(ids, await self._embed([without_label(texts[i]) for i in ids]), strict=True))
            if ids
            else {}
        )
        chunks = []
        for span in spans:
            old = vectors.chunk_before(span) or Chunk(span, b"", b"")
            own = [id for id in span.ids if id in new]
            positions, numbers = packed([id & SEQ_MASK for id in own], [new[id] for id in own])
            longer = old.span._replace(last=span.last)
            chunks.append(Chunk(longer, old.positions + positions, old.vectors + numbers))
        await self._memory.write_chunks(name, chunks)

    async def _work_off(
        self, name: str, vectors: VectorSet, backlog: list[Span], progress: Progress | None = None
    ) -> None:
        done, total, batch = 0, _count(backlog), []
        for span in backlog:
            batch.append(span)
            if _count(batch) >= _EVENTS_A_WRITE or span is backlog[-1]:
                await self._store(name, vectors, batch)
                done, batch = done + _count(batch), []
                if progress:
                    progress(done, total)

    async def catch_up(self, progress: Progress | None = None) -> int:
        """Embed every event that has no vector, and count them. What is done survives a crash."""
        name = await self.name()
        vectors = await vector_set(self._memory, name, self._only)
        backlog = await self._backlog(vectors)
        await self._work_off(name, vectors, backlog, progress)
        return _count(backlog)

    def _job(self, name: str, vectors: VectorSet, backlog: list[Span]) -> asyncio.Task[None]:
        """The task that embeds in the background: the one that is at work, or a new one."""
        jobs, key = self._memory.jobs, (self._memory.owner, name, self._only)

        def forget(job: asyncio.Task[None]) -> None:
            if jobs.get(key) is job:
                del jobs[key]
            if not job.cancelled():
                job.exception()  # the next search tries again, and tells

        if (job := jobs.get(key)) is None or job.done() or job.get_loop().is_closed():
            work = self._work_off(name, vectors, backlog)
            job = jobs[key] = asyncio.create_task(work, context=contextvars.Context())
            job.add_done_callback(forget)
            _began[job] = time.monotonic()
        return job

    async def _caught_up(self, name: str, unneeded: range) -> tuple[VectorSet, int]:
        """The vectors after a short wait for those that lack, and how many events still wait."""
        began = time.monotonic()
        for may_wait in True, True, False:  # the job that is at work may not have all of them
            vectors = await vector_set(self._memory, name, self._only)
            backlog = await self._backlog(vectors)
            needed = [span for span in backlog if span.ids[0] not in unneeded]
            if not needed:
                if self._only is None and _count(backlog) >= _EVENTS_AHEAD:
                    self._job(name, vectors, backlog)
                break
            job = self._job(name, vectors, needed)
            left = min(began, _began[job]) + WAIT_SECONDS - time.monotonic()
            if not (may_wait and left > 0 and job.get_loop() is asyncio.get_running_loop()):
                break
            await asyncio.wait([job], timeout=left)
            if job.done() and not job.cancelled():
                job.result()
        return vectors, _count(needed)

    async def likeness(self, query: str, barred: set[int], unneeded: range, most: int) -> Likeness:
        """The ids `barred` and `unneeded` are never returned, and the latter need no vectors."""
        async with asyncio.timeout(WAIT_SECONDS):
            name = await self.name()
            (wanted,) = await self._embed_once((query,), are_queries=True)
        vectors, waiting = await self._caught_up(name, unneeded)
        unrelated = await self._embed_once(_UNRELATED) @ wanted
        ids = vectors.ids
        allowed = ((ids < unneeded.start) | (ids >= unneeded.stop)) & ~np.isin(ids, list(barred))
        cosines = await asyncio.to_thread(vectors.cosines, wanted)
        return Likeness(*_closest(ids[allowed], cosines[allowed], unrelated, most), waiting)


def _count(spans: Sequence[Span]) -> int:
    return sum(len(span.ids) for span in spans)


def _closest(
    ids: Ids, cosines: Floats, unrelated: Floats, most: int
) -> tuple[dict[int, float], float]:
    everything = np.concatenate([cosines, unrelated])
    usual, spread = float(np.median(everything)), float(everything.std())
    if not len(ids) or spread < 1e-6 or usual > 1 - 1e-6:
        return {}, 0
    place = max(len(ids) - most, 0)
    near = np.flatnonzero(cosines >= np.partition(cosines, place)[place])
    best = near[np.lexsort((ids[near], cosines[near]))][-most:]
    deviations = (cosines[best] - usual) / spread
    closeness = (float(cosines.max()) - usual) / (1 - usual)
    return dict(zip(ids[best].tolist(), deviations.tolist(), strict=True)), closeness
