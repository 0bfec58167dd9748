"""The life of one turn, within its timeout. `Execution._take_turn` has the steps."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents import BaseAgent
from google.adk.errors import StaleSessionError
from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event

from filrouge.context.builder import ContextBuilder, looks_at_requests
from filrouge.context.window import load_window
from filrouge.conversation.budget import Meter
from filrouge.conversation.deadline import set_deadline
from filrouge.conversation.endings import Endings
from filrouge.conversation.inputs import TurnInput
from filrouge.conversation.running import run_agent
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Summary, Turn, build_turn
from filrouge.errors import ConversationBusy, InvalidInput, StoreUnavailable, TurnTimeout
from filrouge.events.outline import Outline
from filrouge.state.recovery import recover
from filrouge.state.run import Run
from filrouge.store.database import Change, TurnRow
from filrouge.store.engine import not_found
from filrouge.store.leases import TURN, Lease
from filrouge.store.session import StoredSession
from filrouge.store.tasks import uninterrupted
from filrouge.store.tracing import traced

# How long a stopped turn may take to tidy up before its caller hears of the timeout.
GRACE_SECONDS = 0.25

_STORE_ERRORS = StoreUnavailable, StaleSessionError, SessionNotFoundError


def check_timeout(seconds: object) -> None:
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InvalidInput(f"`timeout_seconds` is None or 0 or more, not {seconds!r}.")


async def take_turn_lease(settings: Settings) -> Lease:
    leases, queue = settings.engine.leases, settings.on_busy == "queue"
    # The door keeps one runner's turns in the order in which they were asked for.
    async with settings.door:
        lease = await leases.acquire(settings.address, [TURN], wait=queue)
    if lease.granted is None:
        raise ConversationBusy("Another turn is running in this conversation. Nothing was stored.")
    return lease


async def open_session(settings: Settings) -> StoredSession:
    while (session := await settings.engine.load(settings.address)) is None:
        if not settings.creates:
            raise not_found(settings.address)
        with contextlib.suppress(AlreadyExistsError):
            return await settings.engine.create(settings.address, settings.initial_state)
    return session


@dataclass
class Execution:
    """One turn, from its place in the queue to its record."""

    settings: Settings
    input: TurnInput
    emit: Callable[[Event], None] | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    summary: Summary = field(default_factory=Summary)
    run: Run = field(init=False)
    meter: Meter = field(init=False)
    _endings: Endings = field(default_factory=Endings)
    _context: ContextBuilder | None = None
    _lease: Lease | None = None
    _row: TurnRow | None = None
    _turn: Turn | None = None
    _closing: asyncio.Future[None] | None = None

    async def _take_turn(self) -> Turn:
        async with self._held_then_recorded() as run:
            await recover(run, self.input.answered_calls)
            if earlier := await self.input.replay(run):
                return earlier
            context = await self._build_context(run)
            await self._run(run, context)
        return await self._recorded_turn(run)

    @contextlib.asynccontextmanager
    async def _held_then_recorded(self) -> AsyncIterator[Run]:
        """Wait for the conversation. However the turn ends, record it and let the next one in."""
        settings = self.settings
        self._lease = await take_turn_lease(settings)
        try:
            session = await open_session(settings)
            session.head.lease = self._lease
            self.run = Run(settings.store, session)
            self.meter = Meter(settings.engine, session.head, settings.budget)
            yield self.run
            self.summary.status = "completed"
        except Exception:
            self.summary.status = "failed"
            raise
        finally:
            await uninterrupted(self._close())

    async def _build_context(self, run: Run) -> ContextBuilder:
        settings, answered = self.settings, self.input.answered_calls
        window = await load_window(run.engine, run.head, settings.window_events, answered)
        run.session.events = window.events
        has_guards = any(map(looks_at_requests, settings.app.plugins))
        self._context = ContextBuilder(run, window, settings.context_tokens, has_guards=has_guards)
        return self._context

    async def _run(self, run: Run, context: ContextBuilder) -> None:
        # The turn is stored with its first event.
        run.head.turn = self._row = TurnRow(run.head.seq + 1, self.id, self.input.message_id)
        start = await self.input.start(self.settings, run)
        self.summary.approved_args = start.approved_args
        await run_agent(self.settings, run, start, self.meter, [self._endings, context], self.emit)
        self._endings.raise_if_unanswered()

    async def _recorded_turn(self, run: Run) -> Turn:
        assert self._row
        events = await run.engine.events(run.head, range(self._row.first_seq, run.head.seq + 1))
        return build_turn(self.id, events, self.summary)

    async def within(self, timeout_seconds: float | None) -> Turn:
        check_timeout(timeout_seconds)
        task = self._in_background(self._traced_turn(timeout_seconds))
        try:
            if not (await asyncio.wait([task], timeout=timeout_seconds))[0]:
                self._endings.timeout = f"The turn ran out of its {timeout_seconds:g} seconds."
        finally:
            if not task.done():
                await self._stop(task)
        if self._turn:
            return self._turn
        if timeout := self._endings.timeout:
            waited = f"{timeout[:-1]} while it waited for the conversation."
            raise TurnTimeout(timeout if self._lease else waited)
        error = task.exception()
        assert error
        raise error

    async def _traced_turn(self, timeout_seconds: float | None) -> None:
        set_deadline(timeout_seconds)
        with traced("filrouge.turn", record_exception=False) as span:
            session_id = self.settings.address.session_id
            span.set_attributes({"filrouge.turn.id": self.id, "session.id": session_id})
            self._turn = await self._take_turn()

    def _in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def forget(task: asyncio.Task[None]) -> None:
            self.settings.tasks.discard(task)
            if not task.cancelled():
                task.exception()  # `within` has raised it, or has raised TurnTimeout

        task = asyncio.ensure_future(work)
        self.settings.tasks.add(task)
        task.add_done_callback(forget)
        return task

    async def _stop(self, task: asyncio.Task[None]) -> None:
        if hasattr(self, "run"):
            self.run.stopped = True
        task.cancel()
        await asyncio.wait([self._in_background(self._see_out(task))], timeout=GRACE_SECONDS)

    async def _see_out(self, task: asyncio.Task[None]) -> None:
        """A tool may catch its cancellation. It must not keep the conversation or its keys."""
        await asyncio.wait([task], timeout=GRACE_SECONDS)
        if not task.done():
            task.cancel()
            self.settings.tasks.discard(task)
            await self._close()

    async def _close(self) -> None:
        if self._closing is None:
            self._closing = asyncio.ensure_future(self._record_and_release())
        await asyncio.shield(self._closing)

    async def _record_and_release(self) -> None:
        if self._lease is None:
            return
        try:
            if self._row and self.run.head.seq >= self._row.first_seq:
                await self._record(self._row, self._lease)
        except _STORE_ERRORS:
            # The next turn recovers. But a caller who counts on message_id must know.
            if (
                self._row
                and self._row.message_id
                and self.summary.status in ("completed", "pending")
            ):
                raise
        finally:
            await self.settings.engine.leases.release(self._lease)
            if hasattr(self, "run"):
                self.run.session.events = []  # free them now, so that the cache can lend them again

    async def _record(self, row: TurnRow, lease: Lease) -> None:
        run, summary, root = self.run, self.summary, self.settings.root
        run.stopped = True
        for transaction in list(run.transactions):
            await transaction.abort()
        self.meter.count_cut_streams()
        await recover(run)
        head, marks = run.head, Outline.parse(run.head.marks)
        asked = any(request["seq"] >= row.first_seq for request in marks.requests.values())
        if asked and summary.status == "completed":
            summary.status = "pending"
        summary.final_agent = marks.speakers[-1] if marks.speakers else root.name
        summary.workflow = None if isinstance(root, BaseAgent) else root.name
        summary.conflicts, summary.model_calls = run.conflicts, self.meter.calls
        if context := self._context:
            summary.left_out, summary.recalled = context.left_out, context.recalled
        change = Change(
            head.address,
            head.token,
            turn=row._replace(last_seq=head.seq, summary=summary.dump()),
            usage=head.usage,
            fences=lease.fence,
            release=[lease.holder],
            # The events are on disk. Without a message id or usage, nothing depends on this row.
            durable=bool(row.message_id or head.usage),
        )
        outcome = await run.engine.db.commit(change)
        if outcome.status == "ok":
            run.engine.leases.forget(lease)
        elif outcome.status == "fenced" and row.message_id:
            # The conversation was taken from us after our last event; the turn is still done.
            await run.engine.db.commit(Change(head.address, head.token, turn=change.turn))
