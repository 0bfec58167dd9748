"""Loads sessions and commits to them, the same way on every backend."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from google.adk.errors import StaleSessionError
from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event

from filrouge.errors import StateConflict, StoreUnavailable
from filrouge.events.deltas import writes_in
from filrouge.store import in_flight, large_values, loading
from filrouge.store.cache import EventCache
from filrouge.store.database import (
    SEQ_MASK,
    Address,
    Change,
    Database,
    Outcome,
    Write,
    event_row_id,
)
from filrouge.store.key_cache import KeyCache
from filrouge.store.leases import Lease, Leases
from filrouge.store.session import Cursor, StoredSession
from filrouge.store.tasks import cancel_all, uninterrupted
from filrouge.store.tracing import traced

_NO_VERSION = 2**63 - 1


def not_found(address: Address) -> SessionNotFoundError:
    return SessionNotFoundError(f"Session {address.session_id} not found.")


def new_token() -> int:
    return secrets.randbits(63)


class Dependant(Protocol):
    """Something of the layers above that is closed with the store, just before it."""

    async def aclose(self) -> None: ...


class Engine:
    """A store's database, with its leases and its cache of events."""

    def __init__(self, db: Database, lease_seconds: float) -> None:
        self.db = db
        self.leases = Leases(db, lease_seconds)
        self.cache = EventCache()
        self.dependants: list[Dependant] = []
        self.key_cache = KeyCache()
        self.migrated: set[tuple[str, int, str]] = set()  # applications' own schemas
        self.jobs: dict[object, asyncio.Task[Any]] = {}  # in the background, by a name

    async def create(
        self,
        address: Address,
        state: Mapping[str, Any],
        created: float | None = None,
        reads: Mapping[str, int] | None = None,
    ) -> StoredSession:
        """It raises `StateConflict` unless the keys of `reads` still have those versions."""
        now = time.time() if created is None else created
        session = StoredSession.at(Cursor(new_token(), 0, address, 0), now)
        session.cursor.seen = [_NO_VERSION] * 3  # the load gives the keys, most from the cache
        writes = [Write(key, text) for key, text in writes_in(state).items()]
        outcome = await self.commit(
            session,
            Change(address, create=True, updated=now, writes=writes, reads={**(reads or {})}),
        )
        if outcome.status == "conflict":
            raise StateConflict(outcome.detail, "another conversation")
        if outcome.status == "exists":
            raise AlreadyExistsError(f"Session with id {address.session_id} already exists.")
        if (loaded := await self.load(address)) is None:
            raise not_found(address)
        return loaded

    async def load(self, address: Address) -> StoredSession | None:
        """The session with its state, and no events yet."""
        epoch = self.key_cache.epoch
        session = await loading.load(self.db, self.key_cache, address)
        if 0 < epoch < self.key_cache.epoch:  # another process may have erased a user
            self.cache.clear()
        return session

    async def events(self, cursor: Cursor, seqs: Sequence[int] | None = None) -> list[Event]:
        """The events at these positions, in ascending order; all of them by default."""
        seqs = range(1, cursor.seq + 1) if seqs is None else seqs
        events: list[Any] = self.cache.lend(cursor.token, seqs)
        if all(events):
            return events
        missing = {seq: i for i, seq in enumerate(seqs) if events[i] is None}
        runs = list(_runs(missing))
        for start in range(0, len(runs), 100):
            bounds = [
                event_row_id(cursor.sid, seq) for run in runs[start : start + 100] for seq in run
            ]
            query = " UNION ALL ".join(
                ["SELECT id, body FROM filrouge_events WHERE id BETWEEN ? AND ?"]
                * (len(bounds) // 2)
            )
            rows = await self.db.fetch(query, *bounds)
            bodies = await large_values.whole_bodies(
                self.db, cursor.address, [row["body"] for row in rows]
            )
            for row, body in zip(rows, bodies, strict=True):
                seq = row["id"] & SEQ_MASK
                events[missing.pop(seq)] = self.cache.add(cursor.token, seq, body)
        if missing:
            raise not_found(cursor.address)  # deleted while we were reading it
        return events

    async def commit(
        self,
        session: StoredSession,
        change: Change,
        *,
        held: Lease | None = None,
        shown: Iterable[Write] = (),
        then: Callable[[Outcome], None] | None = None,
    ) -> Outcome:
        """Send a change with the session's fence, and refresh the session's state.

        `held` is released with it. Without `held`, the change waits its turn for keys that others
        hold; with it, waiting could deadlock, so the outcome is `blocked`. A cancellation takes
        effect before the change is sent or after `then` has run, never between.
        """
        cursor = session.cursor
        if cursor.in_doubt:  # whatever came next could tell the model that the call wrote nothing
            raise StoreUnavailable(
                "The store failed during a tool's commit. The next turn will know if it landed."
            )
        change.token = cursor.token
        change.began = in_flight.began(cursor.address) if change.create else None
        large_values.add_large_values(change, cursor.keys, shown)
        while True:
            lease = held
            try:
                outcome = await uninterrupted(self._send(session, change, lease, then))
                if outcome.status == "blocked" and held is None:
                    keys = [write.key for write in change.writes]
                    lease = await self.leases.acquire(cursor.address, keys)
                    outcome = await uninterrupted(self._send(session, change, lease, then))
            finally:
                if lease:
                    await self.leases.release(lease)
            if outcome.status == "missing":
                raise in_flight.erased() if outcome.detail else not_found(cursor.address)
            if outcome.status == "stale":
                raise StaleSessionError(
                    "The session has newer events than this copy of it. Load it again."
                )
            if (
                outcome.status == "fenced"
                and cursor.lease
                and outcome.detail == cursor.lease.holder
            ):
                raise StaleSessionError(
                    "This turn no longer holds the conversation: it was stopped, or its process"
                    " was paused for longer than lease_seconds."
                )
            if outcome.status != "fenced" or held:
                return outcome

    async def _send(
        self,
        session: StoredSession,
        change: Change,
        lease: Lease | None,
        then: Callable[[Outcome], None] | None,
    ) -> Outcome:
        cursor = session.cursor
        change.seen = tuple(cursor.seen)
        change.fences = {
            **(cursor.lease.fence if cursor.lease else {}),
            **(lease.fence if lease else {}),
        }
        change.release = [lease.holder] if lease else ()
        if change.events or change.receipt:
            change.usage, cursor.usage = cursor.usage, []
        with traced("filrouge.commit") as span:
            try:
                outcome = await self.db.commit(change)
            except BaseException:
                cursor.in_doubt |= change.receipt is not None
                raise
            span.set_attribute("filrouge.commit.outcome", outcome.status)
        landed = outcome.status == "ok"
        if not landed and not repeats(change, outcome):
            cursor.usage.extend(change.usage)
        cursor.absorb(
            session.state, outcome.keys, {w.key: w.value for w in change.writes if landed}
        )
        if landed:
            cursor.kept.update((value.key, value.text) for value in change.large)
        if landed and lease:
            self.leases.forget(lease)
        if then:
            then(outcome)
        return outcome

    async def write_keys(self, address: Address, writes: Sequence[Write]) -> None:
        """Write outside any turn. It waits for `@atomic` calls, and makes no session stale."""
        token = None
        if address.session_id:
            if (session := await self.load(address)) is None:
                raise not_found(address)
            token = session.cursor.token
        status, began = "fenced", in_flight.began(address)
        while status == "fenced":
            lease = await self.leases.acquire(address, [write.key for write in writes])
            try:
                change = Change(address, token, writes=writes, fences=lease.fence, began=began)
                large_values.add_large_values(change, {})
                status = (await self.db.commit(change)).status
            finally:
                await self.leases.release(lease)
        if status == "missing":
            raise not_found(address)

    async def close(self) -> None:
        await cancel_all(self.jobs.values())
        await self.leases.close()
        await self.db.close()
        self.cache.clear()
        self.key_cache.clear()
        self.migrated.clear()


def repeats(change: Change, outcome: Outcome) -> bool:
    """Whether this very change had landed already, on a connection that dropped."""
    places = {e.event_id: seq for seq, e in enumerate(change.events, change.after_seq + 1)}
    return outcome.status == "duplicate" and (outcome.detail or {}) == places


def _runs(seqs: Iterable[int]) -> Iterable[list[int]]:
    runs: list[list[int]] = []
    for seq in seqs:
        if runs and runs[-1][1] == seq - 1:
            runs[-1][1] = seq
        else:
            runs.append([seq, seq])
    return runs
