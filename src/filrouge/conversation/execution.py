"""The life of one turn, within its timeout. `Execution._take_turn` has the steps."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

from google.adk.agents import BaseAgent
from google.adk.errors import StaleSessionError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event

from filrouge.adk.internals import is_led_by_its_model, nodes_in
from filrouge.context.builder import ContextBuilder, looks_at_requests
from filrouge.context.window import load_window
from filrouge.conversation.arguments import check_timeout
from filrouge.conversation.budget import Meter
from filrouge.conversation.calling import Caller
from filrouge.conversation.deadline import set_deadline
from filrouge.conversation.endings import Endings
from filrouge.conversation.hand_over import holder_of
from filrouge.conversation.idempotency import KeyedId
from filrouge.conversation.inputs import TurnInput
from filrouge.conversation.running import run_agent
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Summary, Turn, build_turn
from filrouge.conversation.unfinished import BY_USER, Ending, without_superseded
from filrouge.errors import StoreUnavailable, TurnTimeout
from filrouge.memory.references import as_references
from filrouge.state.recovery import recover
from filrouge.state.run import Run
from filrouge.store import ConversationLog, traced, uninterrupted, working_for

# How long a stopped turn may take to tidy up before its caller hears of the timeout.
GRACE_SECONDS = 0.25

_STORE_ERRORS = StoreUnavailable, StaleSessionError, SessionNotFoundError
_STOPPED = Ending("user", "The turn was stopped.")
_CANCELLED = Ending("cancelled", "The turn was cancelled.")


@dataclass
class Execution:
    """One turn, from its place in the queue to its record."""

    settings: Settings
    input: TurnInput
    emit: Callable[[Event], None] | None = None
    key: KeyedId | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    summary: Summary = field(default_factory=Summary)
    _run: Run | None = None
    _meter: Meter = field(init=False)
    _endings: Endings = field(default_factory=Endings)
    _context: ContextBuilder | None = None
    _window: list[Event] = field(default_factory=list)
    _turn: Turn | None = None
    _stop_requested: asyncio.Future[None] = field(init=False)
    _closing: asyncio.Future[None] | None = None

    async def _take_turn(self) -> None:
        async with self._held_then_recorded() as log:
            await recover(log, self.input.answered_calls)
            if self.key:
                await self.key.check(log)
            self._turn = await self.input.replay(log)
            if self._turn is None:
                await self._begin(log)
                await self._run_agent(log, await self._build_context(log))

    @contextlib.asynccontextmanager
    async def _held_then_recorded(self) -> AsyncIterator[ConversationLog]:
        """Wait for the conversation. However the turn ends, record it and let the next one in."""
        log = await self.settings.hold()
        self._run, self._meter = Run(log, self.settings.root), Meter(log, self.settings.budget)
        watcher = asyncio.ensure_future(log.watch_for_stop(self._request_stop))
        try:
            yield log
            self._endings.is_answered |= self._endings.ending is None
        except Exception as error:
            self._endings.note_failure(error)
            raise
        finally:
            watcher.cancel()
            await uninterrupted(self._close())

    def _request_stop(self) -> None:
        if not self._stop_requested.done():
            self._stop_requested.set_result(None)

    async def _begin(self, log: ConversationLog) -> None:
        settings = self.settings
        has_model = map(is_led_by_its_model, nodes_in(settings.root))
        if settings.budget and self.input.needs_model and any(has_model) and not holder_of(log):
            await self._meter.check()
        await self.input.prepare(settings, log, self.id)
        if self.input.resumption and (row := self.input.resumption.row):
            self.id = row.turn_id
            self.summary = replace(Summary.parse(row.summary), status="interrupted")

    async def _build_context(self, log: ConversationLog) -> ContextBuilder:
        settings, resumption = self.settings, self.input.resumption
        answered = (resumption or self.input).answered_calls
        window = await load_window(log, settings.window_events, answered)
        complete = resumption.completing if resumption else without_superseded
        window = window._replace(events=complete(window.events))
        log.session.events, self._window = list(window.events), window.events
        has_guards = any(map(looks_at_requests, settings.app.plugins))
        self._context = ContextBuilder(
            log, window, settings.context_tokens, settings.recall, has_guards=has_guards
        )
        return self._context

    async def _run_agent(self, log: ConversationLog, context: ContextBuilder) -> None:
        start, summary = await self.input.start(self.settings, log), self.summary
        summary.approved_args = start.approved_args or summary.approved_args
        summary.speakers, summary.is_call = (
            [*(start.speakers or ())],
            isinstance(start.root, Caller),
        )
        await run_agent(self.settings, log, start, self._meter, context, self._endings, self.emit)
        self._endings.raise_if_unanswered()

    async def within(self, timeout_seconds: float | None) -> Turn:
        check_timeout(timeout_seconds)
        stop = self._stop_requested = asyncio.get_running_loop().create_future()
        with working_for(*self.settings.address[:2]):
            task = self._in_background(self._traced_turn(timeout_seconds))
        ending = _CANCELLED
        try:
            await asyncio.wait([task, stop], timeout=timeout_seconds, return_when="FIRST_COMPLETED")
            if stop.done():
                ending = _STOPPED
            elif not task.done():
                ending = Ending("timeout", f"The turn ran out of its {timeout_seconds:g} seconds.")
        except asyncio.CancelledError as cancellation:
            ending = _STOPPED if BY_USER in cancellation.args else ending
            raise
        finally:
            if is_cut := not task.done():
                await self._stop(task, ending)
        if not is_cut:
            task.result()
        elif ending.by == "timeout" and not self._endings.is_answered:
            waited = f"{ending.message[:-1]} while it waited for the conversation."
            raise TurnTimeout(ending.message if self._run else waited)
        return self._turn or await self._recorded_turn(task)

    async def _recorded_turn(self, task: asyncio.Task[None]) -> Turn:
        assert self._run
        if self._closing is None:  # ADK is still sealing the invocation, or `_see_out` will close
            await asyncio.wait([task], timeout=GRACE_SECONDS)
        await self._close()
        if self.summary.status == "failed":  # just before the stop came
            assert self._endings.error
            raise self._endings.error
        log = self._run.log
        return build_turn(self.id, await log.events(log.turn_positions), self.summary)

    async def _traced_turn(self, timeout_seconds: float | None) -> None:
        set_deadline(timeout_seconds)
        with traced("filrouge.turn", record_exception=False) as span:
            span.set_attribute("session.id", self.settings.address.session_id)
            try:
                await self._take_turn()
            finally:
                span.set_attribute("filrouge.turn.id", self.id)

    def _in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def forget(task: asyncio.Task[None]) -> None:
            self.settings.tasks.discard(task)
            if not task.cancelled():
                task.exception()  # `within` has raised it, or has raised TurnTimeout

        task = asyncio.ensure_future(work)
        self.settings.tasks.add(task)
        task.add_done_callback(forget)
        return task

    async def _stop(self, task: asyncio.Task[None], ending: Ending) -> None:
        self._endings.ending = self._endings.ending or ending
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
        self.summary.status = self._endings.status
        try:
            if run.log.turn_positions:
                await self._record(run)
        except _STORE_ERRORS:
            # The next turn recovers. But a caller who counts on message_id must know.
            if self.input.message_id and self.summary.status in ("completed", "pending"):
                raise
        finally:
            await run.log.aclose()
            # Free them now, and not at the next collection, so that the cache can lend them again.
            run.session.events = []
            self._window.clear()

    async def _record(self, run: Run) -> None:
        log, summary, root = run.log, self.summary, self.settings.root
        run.stopped = True
        for transaction in list(run.transactions):
            await transaction.abort()
        self._meter.count_cut_streams()
        await recover(log)
        if summary.status != "completed":
            await self._store_ending(log)
        outline = log.outline
        asked = any(request["seq"] in log.turn_positions for request in outline.requests.values())
        if asked and summary.status == "completed":
            summary.status = "pending"
        summary.final_agent = outline.speakers[-1] if outline.speakers else root.name
        summary.workflow = None if isinstance(root, BaseAgent) else root.name
        summary.conflicts += run.conflicts
        summary.model_calls += self._meter.calls
        if context := self._context:
            summary.left_out, summary.shortened = context.left_out, context.shortened
            summary.recalled, summary.recall_warning = context.recalled, context.recall_warning
        references = as_references(summary.recalled, log.address.session_id)
        await log.end_turn(replace(summary, recalled=references).dump())

    async def _store_ending(self, log: ConversationLog) -> None:
        """The text that was shown and never finished, and then the cause."""
        ending = self._endings.ending or _CANCELLED
        events = [
            *self._endings.streamed.events(ending.by),
            ending.event(log.outline.invocation or ""),
        ]
        await log.store.append_events(log.session, events)
