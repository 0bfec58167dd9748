"""`StateGuard`: the ADK plugin that turns tool calls into transactions."""

import functools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins import BasePlugin
from google.adk.tools import BaseTool, FunctionTool
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

from filrouge.adk import contexts
from filrouge.adk import internals as adk
from filrouge.errors import ConfigurationError, StateConflict
from filrouge.events.deltas import DELETE_PREFIX, OUR_NAME, Writes, writes_of
from filrouge.state import approvals, recovery
from filrouge.state.coverage import Coverage, changed_keys, voiding_key
from filrouge.state.decorator import EnclosedState, atomic_keys, keys_of_sync_helpers
from filrouge.state.ordering import reply_of, wait_for_earlier_calls
from filrouge.state.receipts import MARKER, Receipt, markers_in, open_receipts, show_receipts
from filrouge.state.refusals import conflict_result, void_result
from filrouge.state.run import Conflict, Run, run_of
from filrouge.state.threads import in_thread
from filrouge.state.tracking import InnerState
from filrouge.state.transaction import (
    Transaction,
    current_transaction,
    enclose,
    enclosing_calls,
    outermost_call,
)
from filrouge.store import ABSENT, ConversationLog

Result = dict[str, Any]


class StateGuard(BasePlugin):
    """The ADK plugin that makes each tool call a transaction on the state.

    Put it first in an `App`'s plugins, on a `Store`. `ConversationRunner` does that for you.

    Synchronous tools and nodes run in worker threads. With `tool_threads=False` they run on the
    event loop, as under plain ADK, and hold up every other turn and the timeout meanwhile.
    """

    def __init__(self, *, tool_threads: bool = True) -> None:
        super().__init__(name="filrouge_state_guard")
        self.tool_threads = tool_threads

    def _attach(self, invocation: InvocationContext) -> Run | None:
        """The run that this invocation starts; None if it is nested in a tool call."""
        session, service = invocation.session, invocation.session_service
        if adk.let_our_errors_through(invocation.plugin_manager).plugins[0] is not self:
            raise ConfigurationError("StateGuard must be the first plugin.")
        if log := ConversationLog.of(service, session):
            run = run_of(session) or Run(log, invocation.agent)
            run.tool_threads = self.tool_threads
            return run
        # AgentTool runs its agent on a private session in memory.
        if current_transaction():
            session.state = EnclosedState(session.state)
        elif (outer := outermost_call()) and (outer_run := run_of(outer.session)):
            if not isinstance(session.state, InnerState):
                session.state = InnerState(session.state, outer_run.state)
        else:
            raise ConfigurationError(
                "StateGuard needs a filrouge Store as the session service, not "
                f"{type(service).__name__}. For `adk web`, `filrouge init` writes a services.yaml."
            )
        return None

    async def on_user_message_callback(
        self, *, invocation_context: InvocationContext, user_message: types.Content
    ) -> None:
        if run := self._attach(invocation_context):
            parts = user_message.parts or ()
            answered = [part.function_response.id for part in parts if part.function_response]
            if not run.log.is_held:  # under ConversationRunner it has been done
                await recovery.recover(run.log, answered)
                if answered:
                    await run.log.load_older_requests()
            for key in approvals.reject_void_node_approvals(run.log, user_message):
                run.conflict_on(key)

    async def before_run_callback(self, *, invocation_context: InvocationContext) -> None:
        self._attach(invocation_context)

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: Result, tool_context: Context
    ) -> Result | None:
        run = run_of(tool_context.session)
        if run is None:
            return None
        delegates = adk.runs_other_nodes(tool)
        keys = None if delegates else _keys_of(tool, tool_context)
        uses_state = not isinstance(tool, FunctionTool) or adk.takes_context(tool)
        # ADK's own adapters (MCP, REST, search) get a context whether they need it or not.
        is_adapter = not isinstance(tool, FunctionTool) and tool.__module__.startswith(
            "google.adk."
        )
        if delegates or keys is not None or (uses_state and not is_adapter):
            await wait_for_earlier_calls(run.started_calls, tool_context, keys, delegates=delegates)
        if replayed := _stored_result(run, tool_context):
            return replayed

        transaction = None
        run.coverage[approvals.subject_of(tool_context)] = Coverage(
            tool, tool_args, tool_context, keys, is_opaque=delegates
        )
        # Without plugins we cannot see the inner calls, so the whole is one transaction.
        if delegates and not (isinstance(tool, AgentTool) and not tool.include_plugins):
            enclose(tool_context, is_outermost=tool_context.session is run.session)
        elif uses_state or keys is not None:
            transaction = await self._begin(run, tool, tool_context, keys)
        if (changed := _check_approval(run, tool_context, transaction)) is not None:
            run.conflict_on(changed)
            if transaction:
                await transaction.abort()
            return void_result(changed)
        if transaction and not delegates and (call_id := tool_context.function_call_id):
            repeats = run.log.outline if tool_context.session is run.session else run.inner_repeats
            contexts.show_call_id(tool_context, repeats.idempotency_key(call_id))
        return None

    async def _begin(
        self, run: Run, tool: BaseTool, context: Context, keys: tuple[str, ...] | None
    ) -> Transaction:
        transaction = Transaction(run, context, tool.name, context.function_call_id)
        transaction.end_with_task()
        if keys is not None and self.tool_threads:
            adk.run_sync_functions_by_default(in_thread)
        # On the event loop, a synchronous @atomic helper cannot wait: its caller does so for it.
        on_loop = isinstance(tool, FunctionTool) and not adk.runs_in_thread(tool)
        helpers = keys_of_sync_helpers(getattr(tool, "func", None)) if on_loop else ()
        if keys is not None or helpers:
            await transaction.hold((*(keys or ()), *helpers))
        return transaction

    async def after_tool_callback(
        self, *, tool: BaseTool, tool_args: Result, tool_context: Context, result: Result
    ) -> Result | None:
        contexts.restore_call_id(tool_context)
        if run := run_of(tool_context.session):
            run.ended_calls.append(tool_context)
        if transaction := _transaction_of(tool_context):
            try:
                await transaction.commit(result)
            except StateConflict as conflict:
                return _refusal(transaction, conflict)
        return None

    async def on_tool_error_callback(
        self, *, tool: BaseTool, tool_args: Result, tool_context: Context, error: Exception
    ) -> Result | None:
        contexts.restore_call_id(tool_context)
        if transaction := _transaction_of(tool_context):
            await transaction.abort()
            if transaction.stopped_by and isinstance(error, Exception):  # not a cancellation
                return _refusal(transaction, transaction.stopped_by)
        return None

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        run = run_of(invocation_context.session)
        if run and not run.stopped and invocation_context.session is run.session:
            _refuse_dropped_helper(run)
            if missed := run.state.missed_by_adk(run.log.keys):  # by the last callback
                event = Event(invocation_id=invocation_context.invocation_id, author=OUR_NAME)
                event.actions.state_delta = missed
                await run.log.append(event)

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        run = run_of(invocation_context.session)
        if run is None or event.partial:
            return
        nested = invocation_context.session is not run.session
        if event.error_code == adk.ABORTED:
            if not nested:
                recovery.put_results_back(run.log, event)
            return
        await _end_tool_node(run, event)
        approvals.note_shown_states(run.log, event, run.coverage, run.root)
        if not event.error_code:
            _refuse_dropped_helper(run)
        if missed := run.state.missed_by_adk(run.log.keys):
            event.actions.state_delta = missed | event.actions.state_delta
        if nested:
            run.inner_repeats.note_attempts(event)

        answered = {answer.id for answer in event.get_function_responses()}
        run.ended_calls = [c for c in run.ended_calls if c.function_call_id not in answered]
        markers, later = markers_in(event.actions.state_delta), writes_of(event)
        for key in later:
            run.state.unflushed.pop(key, None)
        checked = _keys_written(run, markers) if event.branch else set()
        agent = invocation_context.agent
        for key, writer in run.branch_writes.note(event, agent, unchecked=later, checked=checked):
            if Conflict(key, writer) not in run.conflicts:
                run.conflict_on(key, writer)
        for key in [key for key in later if (key, later[key]) in run.state.superseded.items()]:
            del later[key], run.state.superseded[key]
        for transaction in run.transactions if later and not nested else ():
            transaction.see_writes_of_child(event, later)

        if nested:
            await _commit_inner_event(run, event, markers, later)
        elif markers or later.keys() != writes_of(event).keys():
            show_receipts(run.log, event, markers, later)


def _keys_of(tool: BaseTool, context: Context) -> tuple[str, ...] | None:
    """An @atomic callback that runs before the tool is part of the tool's transaction."""
    agent = adk.invocation_of(context).agent
    functions = getattr(tool, "func", None), *getattr(agent, "canonical_before_tool_callbacks", ())
    declared = [keys for keys in map(atomic_keys, functions) if keys is not None]
    return tuple(key for keys in declared for key in keys) if declared else None


def _check_approval(run: Run, context: Context, transaction: Transaction | None) -> str | None:
    """The key that voids the call's approval, if any. Otherwise, watch those that still could."""
    if (then := approvals.approved_state(context)) is None:
        return None
    if (changed := voiding_key(run.log, then)) is None and transaction:
        covered = then["digests"] if then["keys"] is None else then["keys"]
        for key in then.get("named", covered):
            transaction.view.reads[key] = run.log.keys.get(key, ABSENT).version
        transaction.changed_since_approval = set(changed_keys(run.log, then))
    return changed


def _refusal(transaction: Transaction, conflict: StateConflict) -> Result:
    if transaction.stopped_by and conflict.key in transaction.changed_since_approval:
        return void_result(conflict.key, began=True)
    return conflict_result(transaction.name, conflict)


def _refuse_dropped_helper(run: Run) -> None:
    if name := run.never_awaited:
        run.never_awaited = None
        raise ConfigurationError(
            f"{name} is @atomic, and did not run: a callback or a node that is not @atomic called "
            "it and dropped the result. Decorate that caller with the same keys, or await the call."
        )


async def _commit_inner_event(run: Run, event: Event, markers: list[str], later: Writes) -> None:
    """AgentTool would write the delta again when it ends, over whatever came since."""
    calls = enclosing_calls.get()
    if later or run.log.has_unsent_usage:
        receipt = Receipt(later, inside=calls[0].function_call_id)
        objects = functools.partial(_given_objects, event.actions.state_delta)
        markers.append(await run.commit(receipt, event.author, objects))
    written = _keys_written(run, markers)
    for call in _with_earlier_calls(run, calls) if written else ():
        # What its callbacks wrote is in no event yet, and is older.
        delta = call.actions.state_delta
        for name in [name for name in delta if name.removeprefix(DELETE_PREFIX) in written]:
            del delta[name]
            run.state.unflushed.pop(name.removeprefix(DELETE_PREFIX), None)
            run.state.superseded.pop(name.removeprefix(DELETE_PREFIX), None)
    calls[0].actions.state_delta.update({MARKER + name: True for name in markers})
    show_receipts(run.log, event, (), {})


def _with_earlier_calls(run: Run, calls: Sequence[Context]) -> Iterator[Context]:
    """These calls, and the calls of the same agents that have ended."""
    yield from calls
    agents = {reply_of(call) for call in calls}
    yield from (call for call in run.ended_calls if reply_of(call) in agents)


def _keys_written(run: Run, markers: list[str]) -> set[str]:
    stored = (run.log.receipts[name] for name in markers if name in run.log.receipts)
    return {key for body in stored for key in json.loads(body)["writes"]}


def _given_objects(given: Result, writes: Writes) -> Result:
    return {key: given[key] for key, text in writes.items() if text is not None and key in given}


def _transaction_of(context: Context) -> Transaction | None:
    transaction = current_transaction()
    return transaction if transaction and transaction.context is context else None


def _stored_result(run: Run, context: Context) -> Result | None:
    """A resumable app runs an interrupted call again; one that committed must not run twice."""
    if context.session is run.session and adk.invocation_of(context).is_resumable:
        for name, receipt in open_receipts(run.log).items():
            if receipt.call_id == context.function_call_id and not receipt.inside:
                context.actions.state_delta[MARKER + name] = True
                return recovery.as_response(receipt.result)
    return None


async def _end_tool_node(run: Run, event: Event) -> None:
    """A tool that is a workflow node skips `after_tool_callback` when it asks for confirmation."""
    for transaction in list(run.transactions):
        context = transaction.context
        if transaction.call_id and context.node and context.node_path == event.node_info.path:
            context.actions.state_delta.update(event.actions.state_delta)
            await (transaction.abort() if event.error_code else transaction.commit(None))
            event.actions.state_delta = dict(context.actions.state_delta)
            context.actions.state_delta.clear()
