"""`UserMemory`: all that the layers above do to the tables of one user's memory."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from filrouge.events.values import check_name
from filrouge.store.database import Address, Row
from filrouge.store.memory import choices, records, segments, sources, vectors
from filrouge.store.memory.records import Name
from filrouge.store.memory.segments import SegmentPlan
from filrouge.store.memory.sources import Extent, Message, Owner, Span
from filrouge.store.memory.vectors import Chunk
from filrouge.store.service import Store, address_of, engine_of


class UserMemory:
    """One user's conversations and notes in one app, with their index and their vectors.

    Where a method takes `only`, that is one conversation's sid, or None for all the sources.
    """

    def __init__(self, store: Store, app_name: str, user_id: str) -> None:
        self.store, self._db = store, engine_of(store).db
        self.owner = Owner(check_name("app name", app_name), check_name("user id", user_id))

    @classmethod
    async def all_in(cls, store: Store, app_name: str | None, user_id: str | None) -> list[Self]:
        """Those that hold anything. None stands for any app, or any user."""
        owners = await records.owners(engine_of(store).db, app_name, user_id)
        return [cls(store, *owner) for owner in owners]

    def _address(self, session_id: str) -> Address:
        return address_of(*self.owner, session_id)

    @property
    def jobs(self) -> dict[object, asyncio.Task[Any]]:
        """The store's work in the background, by a name. Closing the store cancels it."""
        return engine_of(self.store).jobs

    # What there is to recall

    async def extent(self, only: int | None) -> Extent:
        return await sources.extent_of(self._db, self.owner, only)

    async def latest_conversation(self, but: int | None) -> Span | None:
        return await sources.latest_conversation(self._db, self.owner, but)

    async def bodies_in(self, spans: Sequence[Span]) -> dict[int, str]:
        return await sources.bodies_in(self._db, self.owner, spans)

    async def bodies_with_ids(self, ids: Collection[int]) -> dict[int, tuple[str | None, str]]:
        return await sources.bodies_with_ids(self._db, self.owner, ids)

    async def bodies_named(self, names: Collection[Name]) -> dict[Name, str]:
        return await records.bodies_named(self._db, self.owner, names)

    async def recalling_turns(self, sid: int, before: int, limit: int) -> list[Row]:
        return await records.recalling_turns(self._db, sid, before, limit)

    # The index of words

    async def unindexed(self, only: int | None, extent: Extent) -> list[Span]:
        if only is None:
            return await segments.unindexed(self._db, self.owner, extent.events)
        return await segments.unindexed_in(self._db, only)

    async def plan_segment(self, new: Sequence[Span]) -> SegmentPlan:
        return await segments.plan_segment(self._db, self.owner, new)

    async def write_segment(self, plan: SegmentPlan, postings: Mapping[str, bytes]) -> bool:
        return await segments.write_segment(self._db, self.owner, plan, postings)

    async def postings(self, terms: Collection[str], only: int | None) -> dict[str, list[bytes]]:
        return await segments.postings_of(self._db, self.owner, terms, only)

    # Vectors

    async def source_lengths(self, only: int | None) -> dict[int, int]:
        return await vectors.source_lengths(self._db, self.owner, only)

    async def chunk_numbers(self, embedder: str, only: int | None) -> set[int]:
        return await vectors.chunk_numbers(self._db, self.owner, embedder, only)

    async def chunks(self, numbers: Collection[int]) -> dict[int, Chunk]:
        return await vectors.read_chunks(self._db, numbers)

    async def write_chunks(self, embedder: str, chunks: Sequence[Chunk]) -> None:
        await vectors.write_chunks(self._db, self.owner, embedder, chunks)

    async def drop_other_vectors(self, embedder: str) -> None:
        await vectors.drop_other_vectors(self._db, self.owner, embedder)

    # Notes, and what is kept out

    async def add_notes(self, notes: Sequence[Message]) -> None:
        await choices.add_notes(self._db, self.owner, notes)

    async def delete_note(self, memory_id: str) -> bool:
        return await choices.delete_note(self._db, self.owner, memory_id)

    async def stored_among(self, event_ids: Collection[str]) -> set[str]:
        return await choices.stored_among(self._db, self.owner, event_ids)

    async def unrecall_event(self, session_id: str, event_id: str) -> None:
        await choices.unrecall_event(self._db, self._address(session_id), event_id)

    async def keep_out(self, session_id: str, is_out: bool) -> None:
        """Say whether the user's other conversations may not recall this one."""
        await choices.keep_out(self._db, self._address(session_id), is_out)

    async def is_kept_out(self, session_id: str) -> bool:
        return await choices.is_kept_out(self._db, self._address(session_id))
