"""The life of one turn, within its timeout. `Execution._take_turn` has the steps."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents import BaseAgent
from google.adk.errors import StaleSessionError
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
from filrouge.errors import InvalidInput, StoreUnavailable, TurnTimeout
from filrouge.state.recovery import recover
from filrouge.state.run import Run
from filrouge.store import ConversationLog, traced, uninterrupted

# How long a stopped turn may take to tidy up before its caller hears of the timeout.
GRACE_SECONDS = 0.25

_STORE_ERRORS = StoreUnavailable, StaleSessionError, SessionNotFoundError


def check_timeout(seconds: object) -> None:
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InvalidInput(f"`timeout_seconds` is None or 0 or more, not {seconds!r}.")


@dataclass
class Execution:
    """One turn, from its place in the queue to its record."""

    settings: Settings
    input: TurnInput
    emit: Callable[[Event], None] | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    summary: Summary = field(default_factory=Summary)
    _run: Run | None = None
    _meter: Meter = field(init=False)
    _endings: Endings = field(default_factory=Endings)
    _context: ContextBuilder | None = None
    _turn: Turn | None = None
    _closing: asyncio.Future[None] | None = None

    async def _take_turn(self) -> Turn:
        async with self._held_then_recorded() as log:
            await recover(log, self.input.answered_calls)
            if earlier := await self.input.replay(log):
                return earlier
            context = await self._build_context(log)
            await self._run_agent(log, context)
        return build_turn(self.id, await log.events(log.turn_positions), self.summary)

    @contextlib.asynccontextmanager
    async def _held_then_recorded(self) -> AsyncIterator[ConversationLog]:
        """Wait for the conversation. However the turn ends, record it and let the next one in."""
        log = await self.settings.hold()
        self._run, self._meter = Run(log), Meter(log, self.settings.budget)
        try:
            yield log
            self.summary.status = "completed"
        except Exception:
            self.summary.status = "failed"
            raise
        finally:
            await uninterrupted(self._close())

    async def _build_context(self, log: ConversationLog) -> ContextBuilder:
        settings = self.settings
        window = await load_window(log, settings.window_events, self.input.answered_calls)
        log.session.events = list(window.events)
        has_guards = any(map(looks_at_requests, settings.app.plugins))
        self._context = ContextBuilder(log, window, settings.context_tokens, has_guards=has_guards)
        return self._context

    async def _run_agent(self, log: ConversationLog, context: ContextBuilder) -> None:
        log.begin_turn(self.id, self.input.message_id)
        start = await self.input.start(self.settings, log)
        self.summary.approved_args = start.approved_args
        await run_agent(self.settings, log, start, self._meter, context, self._endings, self.emit)
        self._endings.raise_if_unanswered()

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
            raise TurnTimeout(timeout if self._run else waited)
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
        if self._run:
            self._run.stopped = True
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
        if self._run:
            self._closing = self._closing or asyncio.ensure_future(self._end(self._run))
            await asyncio.shield(self._closing)

    async def _end(self, run: Run) -> None:
        try:
            if run.log.turn_positions:
                await self._record(run)
        except _STORE_ERRORS:
            # The next turn recovers. But a caller who counts on message_id must know.
            if self.input.message_id and self.summary.status in ("completed", "pending"):
                raise
        finally:
            await run.log.aclose()
            run.session.events = []  # free them now, so that the cache can lend them again

    async def _record(self, run: Run) -> None:
        log, summary, root = run.log, self.summary, self.settings.root
        run.stopped = True
        for transaction in list(run.transactions):
            await transaction.abort()
        self._meter.count_cut_streams()
        await recover(log)
        outline = log.outline
        asked = any(request["seq"] in log.turn_positions for request in outline.requests.values())
        if asked and summary.status == "completed":
            summary.status = "pending"
        summary.final_agent = outline.speakers[-1] if outline.speakers else root.name
        summary.workflow = None if isinstance(root, BaseAgent) else root.name
        summary.conflicts, summary.model_calls = run.conflicts, self._meter.calls
        if context := self._context:
            summary.left_out, summary.shortened = context.left_out, context.shortened
            summary.recalled = context.recalled
        await log.end_turn(summary.dump())
