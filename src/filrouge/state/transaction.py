"""One call as a transaction: it commits all of its writes with its result, or none."""

import asyncio
from collections.abc import Collection
from contextvars import ContextVar

from google.adk.agents import Context
from google.adk.events import Event

from filrouge.adk.internals import put_behind_state
from filrouge.errors import ConfigurationError
from filrouge.events.deltas import DELETE_PREFIX, Writes, writes_in
from filrouge.events.values import decode_value, is_temp
from filrouge.state import approvals
from filrouge.state.receipts import MARKER, Receipt
from filrouge.state.run import Run, run_of
from filrouge.state.tracking import GONE, BoundState, CallView, current_view
from filrouge.store import Lease

_current: ContextVar["Transaction | None"] = ContextVar("filrouge_transaction", default=None)

# The outermost AgentTool call under way: its event shows what the calls inside it commit.
enclosing_call: ContextVar[Context | None] = ContextVar("filrouge_enclosing", default=None)


def current_transaction() -> "Transaction | None":
    transaction = _current.get()
    return transaction if transaction and not transaction.view.committed else None


def enclose(context: Context) -> None:
    """Begin an AgentTool call. Its conversation may itself run inside another one's tool."""
    enclosing_call.set(context)
    if (outer := _current.get()) and outer.run is not run_of(context.session):
        _current.set(None)


class Transaction:
    """One call of a tool, a callback or a node, on its own view of the state."""

    def __init__(self, run: Run, context: Context, name: str, call_id: str | None = None) -> None:
        self.run, self.context, self.name, self.call_id = run, context, name, call_id
        self.lease: Lease | None = None
        self.keys: Collection[str] | None = None  # None unless the call is @atomic
        self.view = CallView(run.state, run.log.keys)
        self._outer = current_transaction()
        self._delta_before = dict(context.actions.state_delta)
        _current.set(self)
        current_view.set(self.view)
        if context.session.state is run.state:
            put_behind_state(context, BoundState(self.view))
        run.transactions.append(self)

    async def hold(self, keys: Collection[str]) -> None:
        """Wait for all the keys, and read them afresh."""
        self.keys = keys
        names = {key for key in keys if not is_temp(key)}
        if not names:
            return
        outer = self._outer
        if outer and outer.run is self.run and outer.lease and names & {*outer.lease.names}:
            raise ConfigurationError(
                f"{self.name} would wait for keys that its caller {outer.name} holds."
            )
        self.lease = await self.run.log.hold_keys(names)
        self.view.refresh(self.run.log.keys)

    def see_writes_of_child(self, event: Event, writes: Writes) -> None:
        """A node that this call runs commits by itself, and is no rival of the call's."""
        branch = self.context.branch
        on_our_branch = not branch or f"{event.branch}.".startswith(f"{branch}.")
        if not (on_our_branch and event.node_info.path.startswith(f"{self.context.node_path}/")):
            return
        for key, text in writes.items():
            if self.lease and key in self.lease.names:
                raise ConfigurationError(
                    f"{event.node_name} would wait for {key!r}, which its caller {self.name} holds."
                    " Return the value, and let the caller write it."
                )
            self.view.reads.pop(key, None)
            self.view.values[key] = GONE if text is None else decode_value(text)

    async def commit(self, result: object) -> None:
        """Raises `StateConflict` or `InvalidState`, and has then written nothing."""
        try:
            await self._commit(result)
        except BaseException:
            await self.abort()
            raise
        self.view.committed = True
        await self._end()

    async def _commit(self, result: object) -> None:
        actions, run, view = self.context.actions, self.run, self.view
        delta = actions.state_delta
        writes = view.changed_in_place() | writes_in(delta)
        asks = self.call_id in actions.requested_tool_confirmations
        marker = None
        if writes or (self.keys is not None and not asks):
            outer = enclosing_call.get() if self.context.session is not run.session else None
            inside = outer.function_call_id if outer else None
            # Only a tool's result is ever replayed; a node's or a callback's need not be JSON.
            receipt = Receipt(writes, self.name, self.call_id, self.call_id and result, inside)
            marker = await run.commit(receipt, self.context.agent_name, view.reads, self.lease)
        for key in self._delta_before:  # they leave the delta here, so no event will bring them
            run.state.superseded.pop(key, None)
        for key in [key for key in delta if not is_temp(key) or key.startswith(DELETE_PREFIX)]:
            del delta[key]
        if marker:
            delta[MARKER + marker] = True
        for key, value in view.values.items():
            if is_temp(key) and value is GONE:
                dict.pop(run.state, key, None)
            elif is_temp(key) and key in delta:
                dict.__setitem__(run.state, key, value)
        if asks or self.context.node:
            shown = approvals.shown_state(run.log, self.keys)
            run.shown_states[approvals.subject_of(self.context)] = shown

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

    async def _end(self) -> None:
        self._leave()
        if self in self.run.transactions:
            self.run.transactions.remove(self)
            put_behind_state(self.context, self.context.session.state)
        if self.lease:
            await self.run.log.release(self.lease)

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
