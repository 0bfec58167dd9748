"""What `StateGuard` knows during one run of an agent on one session."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.sessions import Session

from filrouge.adk.internals import invocation_of
from filrouge.errors import ConfigurationError, InvalidState, StateConflict
from filrouge.events.deltas import Writes
from filrouge.events.values import encode_value
from filrouge.state.receipts import Receipt
from filrouge.state.tracking import GONE, GuardedState
from filrouge.store import Store
from filrouge.store.database import Change, Outcome, Write
from filrouge.store.leases import Lease
from filrouge.store.service import engine_of
from filrouge.store.session import ABSENT, StoredSession

if TYPE_CHECKING:
    from filrouge.state.approvals import Cover
    from filrouge.state.branches import Writer
    from filrouge.state.ordering import Place
    from filrouge.state.transaction import Transaction


@dataclass(frozen=True)
class Conflict:
    """`writer` is the other tool or agent that wrote `key`."""

    key: str
    writer: str


class Run:
    def __init__(self, store: Store, session: StoredSession) -> None:
        self.store = store
        self.engine = engine_of(store)
        self.session = session
        self.head = session.head
        self.state = session.state = GuardedState(session.state, self)
        self.stopped = False
        self.conflicts: list[Conflict] = []
        self.transactions: list[Transaction] = []
        self.places: list[Place] = []
        self.writers: dict[str, list[Writer]] = {}
        self.covers: dict[str, Cover] = {}
        self.superseded: Writes = {}  # unflushed writes that a committed call has overwritten
        self._numbers = itertools.count()

    def conflict_on(self, key: str, writer: str | None = None) -> StateConflict:
        writer = writer or self.head.cells.get(key, ABSENT).writer or "another writer"
        self.conflicts.append(Conflict(key, writer))
        return StateConflict(key, writer)

    def _supersede(self, key: str) -> None:
        value = self.state.unflushed.pop(key)
        with contextlib.suppress(InvalidState):  # its own event will say so
            self.superseded[key] = None if value is GONE else encode_value(key, value)
        self.head.restore(self.state, key)

    async def commit(
        self,
        receipt: Receipt,
        agent: str | None,
        reads: Mapping[str, int] | None = None,
        lease: Lease | None = None,
    ) -> str:
        """Store a call's writes with its receipt, and return the receipt's id."""
        if self.stopped:  # the call caught its cancellation and went on
            raise asyncio.CancelledError
        receipt_id = f"{self.head.seq:09}{next(self._numbers):06}{secrets.token_hex(3)}"
        body = receipt.dump()
        change = Change(
            self.head.address,
            reads=dict(reads or {}),
            writes=[Write(key, text, agent, receipt.name) for key, text in receipt.writes.items()],
            receipt=(receipt_id, body),
        )

        def remember(outcome: Outcome) -> None:
            if outcome.status in ("ok", "duplicate"):
                self.head.receipts[receipt_id] = body
                for key in self.state.unflushed.keys() & receipt.writes.keys():
                    self._supersede(key)

        outcome = await self.engine.commit(self.session, change, held=lease, then=remember)
        if outcome.status == "conflict":
            raise self.conflict_on(outcome.detail)
        if outcome.status == "blocked":
            raise self.conflict_on(outcome.detail, "an @atomic call in progress")
        if outcome.status == "fenced" and lease:
            raise self.conflict_on(lease.names[0], "another call, after this one's lease expired")
        return receipt_id


def run_of(session: Session) -> Run | None:
    return session.state.run if isinstance(session.state, GuardedState) else None


def store_of(context: ReadonlyContext) -> Store:
    run = run_of(context.session)
    service = run.store if run else invocation_of(context).session_service
    if not isinstance(service, Store):
        raise ConfigurationError(
            f"The session service must be a filrouge Store, not {type(service).__name__}."
        )
    return service
