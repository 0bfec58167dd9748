"""One call as a transaction: it commits all of its writes with its result, or none."""

import asyncio
from collections.abc import Collection
from contextvars import ContextVar

from google.adk.agents import Context
from google.adk.events import Event

from filrouge.adk import contexts
from filrouge.errors import ConfigurationError, StateConflict
from filrouge.events.deltas import DELETE_PREFIX, Writes, writes_in
from filrouge.events.values import decode_value, is_temp
from filrouge.state import approvals
from filrouge.state.receipts import MARKER, Receipt
from filrouge.state.run import Run, run_of
from filrouge.state.tracking import GONE, BoundState, CallView, current_view
from filrouge.store import ABSENT, Lease, held_by_callers

_current: ContextVar["Transaction | None"] = ContextVar("filrouge_transaction", default=None)

# The AgentTool calls under way. The event of the first shows what the calls inside it commit.
enclosing_calls: ContextVar[tuple[Context, ...]] = ContextVar("filrouge_enclosing", default=())


def outermost_call() -> Context | None:
    return next(iter(enclosing_calls.get()), None)


def current_transaction() -> "Transaction | None":
    transaction = _current.get()
    return transaction if transaction and not transaction.view.committed else None


def enclose(context: Context, *, is_outermost: bool) -> None:
    """Begin an AgentTool call. Its conversation may itself run inside another one's tool."""
    enclosing_calls.set((context,) if is_outermost else (*enclosing_calls.get(), context))
    if (outer := _current.get()) and outer.run is not run_of(context.session):
        _current.set(None)


class Transaction:
    """One call of a tool, a callback or a node, on its own view of the state."""

    def __init__(self, run: Run, context: Context, name: str, call_id: str | None = None) -> None:
        self.run, self.context, self.name, self.call_id = run, context, name, call_id
        self.loop = asyncio.get_running_loop()
        self.leases: list[Lease] = []
        self.is_atomic = False
        self.stopped_by: StateConflict | None = None  # it may not commit, even if it catches this
        self.changed_since_approval: Collection[str] = ()
        self.view = CallView(run.state, context.session.state, run.log.keys, self._note_read)
        self._body_reads: set[str] = set()
        self._taking_keys = asyncio.Lock()
        self._outer, self._callers = current_transaction(), held_by_callers.get()
        self._delta_before = dict(context.actions.state_delta)
        _current.set(self)
        current_view.set(self.view)
        held_by_callers.set((*self._callers, self.leases))
        contexts.enter_view(context, BoundState(self.view))
        run.transactions.append(self)

    def _note_read(self, key: str) -> None:
        if self.context.callback_info is None:
            self._body_reads.add(key)
            if key in self.changed_since_approval:
                raise self._stop_on(key)

    def _stop_on(self, key: str, writer: str | None = None) -> StateConflict:
        self.stopped_by = self.stopped_by or self.run.conflict_on(key, writer)
        return self.stopped_by

    def holds(self, key: str) -> bool:
        return is_temp(key) or any(key in lease.names for lease in self.leases)

    async def hold(self, keys: Collection[str]) -> None:
        """Wait for all the keys, and read them afresh. Raises `StateConflict` if it is too late."""
        self.is_atomic = True
        async with self._taking_keys:
            if names := {key for key in keys if not self.holds(key)}:
                await self._take(names)
        for key in names:
            version = self.run.log.keys.get(key, ABSENT).version
            if self.view.reads.get(key, version) != version:
                raise self._stop_on(key)

    async def _take(self, names: set[str]) -> None:
        outer, log = self._outer, self.run.log
        if outer and outer.run is self.run and (own := sorted(filter(outer.holds, names))):
            raise ConfigurationError(
                f"{self.name} would wait for {own[0]!r}, which its caller {outer.name} holds."
            )
        try:
            lease = await log.hold_keys(names)
        except StateConflict as conflict:
            raise self._stop_on(conflict.key, conflict.writer) from None
        if self not in self.run.transactions:  # a thread that outlived its call
            await log.release(lease)
            raise asyncio.CancelledError
        self.leases.append(lease)
        self.view.refresh()

    def see_writes_of_child(self, event: Event, writes: Writes) -> None:
        """A node that this call runs commits by itself, and is no rival of the call's."""
        branch = self.context.branch
        on_our_branch = not branch or f"{event.branch}.".startswith(f"{branch}.")
        if not (on_our_branch and event.node_info.path.startswith(f"{self.context.node_path}/")):
            return
        for key, text in writes.items():
            if self.holds(key):
                raise ConfigurationError(
                    f"{event.node_name} would wait for {key!r}, which its caller {self.name} holds."
                    " Return the value, and let the caller write it."
                )
            self.view.reads.pop(key, None)
            self.view.assigned.discard(key)
            self.view.values[key] = GONE if text is None else decode_value(text)

    async def commit(self, result: object) -> None:
        """Raises `StateConflict` or `InvalidState`, and has then written nothing."""
        try:
            if self.stopped_by:
                raise self.stopped_by
            await self._commit(result)
        except BaseException:
            await self.abort()
            raise
        await self._end()

    async def _commit(self, result: object) -> None:
        actions, run, view = self.context.actions, self.run, self.view
        delta = actions.state_delta
        writes = view.changed_in_place() | writes_in(delta)
        asks = self.call_id in actions.requested_tool_confirmations
        marker = None
        if writes or (self.is_atomic and not asks):
            outer = outermost_call() if self.context.session is not run.session else None
            inside = outer.function_call_id if outer else None
            # Only a tool's result is ever replayed; a node's or a callback's need not be JSON.
            receipt = Receipt(writes, self.name, self.call_id, self.call_id and result, inside)
            marker = await run.commit(
                receipt, self.context.agent_name, view.objects_to_share, view.reads, self.leases
            )
        view.committed = True
        for key in self._delta_before:  # they leave the delta here, so no event will bring them
            run.state.superseded.pop(key, None)
        for key in [key for key in delta if not is_temp(key) or key.startswith(DELETE_PREFIX)]:
            del delta[key]
        if marker:
            delta[MARKER + marker] = True
        self._share_unstored(writes)
        if (asks or self.context.node) and (
            coverage := run.coverage.get(approvals.subject_of(self.context))
        ):
            coverage.note_call(run.log, self._body_reads, view.reads)

    def _share_unstored(self, writes: Writes) -> None:
        """temp: keys, and what was put straight into `session.state`, last for the turn."""
        view = self.view
        changed = view.temp_changed_in_place()
        self.context.actions.state_delta.update(changed)
        for key in (view.assigned | changed.keys()) - writes.keys():
            state = view.temp if is_temp(key) else view.state
            if view.values[key] is GONE:
                dict.pop(state, key, None)
            else:
                dict.__setitem__(state, key, view.values[key])

    async def abort(self) -> None:
        if self not in self.run.transactions:
            return
        self._leave()
        actions = self.context.actions
        actions.state_delta.clear()
        actions.state_delta.update(self._delta_before)
        if self.call_id:  # the model must hear of the failure, and nothing must follow from it
            actions.transfer_to_agent = actions.escalate = actions.skip_summarization = None
            actions.requested_tool_confirmations.clear()
        await self._end()

    def _leave(self) -> None:
        # A thread that outlives the call keeps its own copy of these, and so writes to a dead view.
        if _current.get() is self:
            _current.set(self._outer)
            current_view.set(self._outer.view if self._outer else None)
            held_by_callers.set(self._callers)

    async def _end(self) -> None:
        self._leave()
        if self in self.run.transactions:
            self.run.transactions.remove(self)
            contexts.leave_view(self.context)
        for lease in self.leases:
            await self.run.log.release(lease)

    def end_with_task(self) -> None:
        """ADK calls no hook when another callback raises, so watch the call's task."""

        def abort_if_open(_: object) -> None:
            if self in self.run.transactions:
                task = asyncio.ensure_future(self.abort())
                _aborting.add(task)
                task.add_done_callback(_aborting.discard)

        if task := asyncio.current_task():
            task.add_done_callback(abort_if_open)


_aborting: set[asyncio.Future[None]] = set()
