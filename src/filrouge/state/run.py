"""What `StateGuard` knows during one run of an agent on one session."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from google.adk.agents import Context
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.events import Event
from google.adk.sessions import Session

from filrouge.adk.internals import invocation_of
from filrouge.errors import ConfigurationError, InvalidState, StateConflict
from filrouge.events.deltas import Writes
from filrouge.events.repeats import Repeats
from filrouge.events.values import encode_value
from filrouge.state.branches import BranchWrites
from filrouge.state.coverage import Coverage
from filrouge.state.ordering import StartedCall
from filrouge.state.receipts import Receipt
from filrouge.state.tracking import GONE, GuardedState
from filrouge.store import ABSENT, ConversationLog, Lease, Store, Write


@dataclass(frozen=True)
class Conflict:
    """Two writes that met on `key`. `writer` is the other tool or agent."""

    key: str
    writer: str


class OpenTransaction(Protocol):
    """A call that has neither committed nor failed yet."""

    context: Context
    call_id: str | None

    def see_writes_of_child(self, event: Event, writes: Writes) -> None: ...

    async def commit(self, result: object) -> None: ...

    async def abort(self) -> None: ...


class Run:
    """One run of an agent on a stored conversation, whose state it guards."""

    def __init__(self, log: ConversationLog, root: object = None) -> None:
        self.log, self.session = log, log.session
        self.root = root  # ADK's invocation names the root only if it is an agent
        self.state = self.session.state = GuardedState.over(self.session.state, self)
        self.stopped = False
        self.conflicts: list[Conflict] = []
        self.transactions: list[OpenTransaction] = []
        self.started_calls: list[StartedCall] = []
        self.ended_calls: list[Context] = []  # whose results are in no event yet
        self.branch_writes = BranchWrites()
        self.coverage: dict[str, Coverage] = {}  # of the calls so far, by subject
        self.inner_repeats = Repeats()  # inside AgentTools, whose events are not stored
        self.tool_threads = True
        self.never_awaited: str | None = None  # an @atomic function that was called for nothing
        self._numbers = itertools.count()

    def conflict_on(self, key: str, writer: str | None = None) -> StateConflict:
        writer = writer or self.log.keys.get(key, ABSENT).writer or "another writer"
        self.conflicts.append(Conflict(key, writer))
        return StateConflict(key, writer)

    def _supersede(self, key: str) -> None:
        value = self.state.unflushed.pop(key)
        with contextlib.suppress(InvalidState):  # its own event will say so
            self.state.superseded[key] = None if value is GONE else encode_value(key, value)
        self.log.restore(key)

    async def commit(
        self,
        receipt: Receipt,
        agent: str | None,
        objects: Callable[[Writes], Mapping[str, Any]],
        reads: Mapping[str, int] | None = None,
        leases: Sequence[Lease] = (),
    ) -> str:
        """Store a call's writes with its receipt, and return the receipt's id.

        `objects` gives the values that the rest of the turn is to see as they are, as under ADK.
        """
        if self.stopped:  # the call caught its cancellation and went on
            raise asyncio.CancelledError
        receipt_id = f"{self.log.length:09}{next(self._numbers):06}{secrets.token_hex(3)}"
        writes = [Write(key, text, agent, receipt.name) for key, text in receipt.writes.items()]

        def supersede() -> None:
            keys, written = self.log.keys, receipt.writes
            shared = objects({k: t for k, t in written.items() if keys.get(k, ABSENT).text == t})
            for key in self.state.unflushed.keys() & written.keys():
                self._supersede(key)
            dict.update(self.state, shared)

        if lease := next(iter(leases), None):
            lease.joined = leases[1:]
        outcome = await self.log.commit_call(
            (receipt_id, receipt.dump()), writes, reads or {}, lease, supersede
        )
        if outcome.status == "conflict":
            raise self.conflict_on(outcome.detail)
        if outcome.status == "blocked":
            raise self.conflict_on(outcome.detail, "an @atomic call in progress")
        if outcome.status == "fenced" and lease:
            raise self.conflict_on(lease.names[0], "another call, after this one's lease expired")
        return receipt_id


def run_of(session: Session) -> Run | None:
    run = session.state.run if isinstance(session.state, GuardedState) else None
    return run if isinstance(run, Run) else None


def store_of(context: ReadonlyContext) -> Store:
    run = run_of(context.session)
    service = run.log.store if run else invocation_of(context).session_service
    if not isinstance(service, Store):
        raise ConfigurationError(
            f"The session service must be a filrouge Store, not {type(service).__name__}."
        )
    return service
