"""The three things that start a turn: a message, a tool call, or the answer to a request."""

import dataclasses
import hashlib
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from google.adk.agents import BaseAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.tools.tool_confirmation import ToolConfirmation
from google.genai import types

from filrouge.adk.internals import let_our_errors_through
from filrouge.conversation.calling import Caller, find_tool
from filrouge.conversation.running import Start
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Pending, Status, Summary, Turn, build_turn, pending_in
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME, notes_of
from filrouge.events.outline import pending_id
from filrouge.state.recovery import has_true_result
from filrouge.store import ConversationLog

StateDelta = Mapping[str, Any] | None

ANSWER = "answer:"  # starts the message id of an approval or a rejection


class TurnInput(Protocol):
    """What a turn is asked to do."""

    message_id: str | None

    @property
    def answered_calls(self) -> Sequence[str]:
        """The ids of the waiting calls that it answers."""

    async def replay(self, log: ConversationLog) -> Turn | None:
        """The earlier turn that has done it already, if any."""

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        """What ADK is to run. The window is loaded by then."""


async def _latest_attempt(log: ConversationLog, message_id: str | None) -> Turn | None:
    if message_id is None or (turn := await log.latest_attempt(message_id)) is None:
        return None
    events = await log.events(range(turn.first_seq, (turn.last_seq or log.length) + 1))
    return build_turn(turn.turn_id, events, Summary.parse(turn.summary))


def _finished(turn: Turn) -> bool:
    return turn.status in ("completed", "pending")


@dataclass
class MessageInput:
    """A user's message, which may carry the results of long-running calls."""

    message: types.Content
    message_id: str | None
    speaker: BaseAgent | None
    state_delta: StateDelta

    @property
    def answered_calls(self) -> list[str]:
        parts = self.message.parts or ()
        return [part.function_response.id or "" for part in parts if part.function_response]

    async def replay(self, log: ConversationLog) -> Turn | None:
        earlier = await _latest_attempt(log, self.message_id)
        return earlier if earlier and _finished(earlier) else None

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        if answered := self.answered_calls:
            calls = {call.id for event in log.session.events for call in event.get_function_calls()}
            if unknown := [name for name in answered if name and name not in calls]:
                raise InvalidInput(
                    f"No call {unknown[0]!r} waits for a response in this conversation."
                )
        return Start(settings.root, self.message, self.state_delta, self.speaker)


@dataclass
class CallInput:
    """A tool call with no model, as a button makes."""

    name: str
    args: dict[str, Any]
    message_id: str | None
    state_delta: StateDelta
    answered_calls: Sequence[str] = ()

    async def replay(self, log: ConversationLog) -> Turn | None:
        earlier = await _latest_attempt(log, self.message_id)
        if earlier is None or _finished(earlier):
            return earlier
        if any(map(has_true_result, (call.result for call in earlier.tool_calls))):
            # The call committed; only the end of its turn was lost.
            status: Status = "pending" if earlier.pending else "completed"
            return dataclasses.replace(earlier, status=status)
        if any("committed" in (call.result or ()) for call in earlier.tool_calls):
            return earlier  # part of an AgentTool committed, and would commit again
        return None

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        # A retry keeps the call's id, which outside effects use as their idempotency key.
        seed = f"{log.token}:{self.message_id or uuid.uuid4()}"
        call_id = f"adk-{hashlib.blake2b(seed.encode(), digest_size=16).hexdigest()}"
        call = types.FunctionCall(id=call_id, name=self.name, args=self.args)
        caller = await _caller(settings, log, await _screened(settings, log, call))
        return Start(caller, state_delta=self.state_delta)


class AnswerInput:
    """An approval or a rejection. `replay` finds the request that it answers."""

    _request: dict[str, Any]
    _asked: Event
    _pending: Pending

    def __init__(self, request_id: str, confirmed: bool) -> None:
        """`request_id` is a `Pending`'s id, or ADK's own for the latest request that has it."""
        self._request_id, self._confirmed = request_id, confirmed
        self.message_id: str | None = None
        self.answered_calls: Sequence[str] = ()

    async def replay(self, log: ConversationLog) -> Turn | None:
        outline, request_id = log.outline, self._request_id
        call_id = outline.call_ids().get(request_id, request_id)
        if request := outline.requests.get(call_id):
            request_id = pending_id(call_id, request["name"], request["invocation"])
        self.message_id, self.answered_calls = f"{ANSWER}{request_id}", [call_id]
        if request is None and (earlier := await _latest_attempt(log, self.message_id)):
            return earlier
        asked = await log.events([request["seq"]] if request else [])
        pending = next((item for item in pending_in(asked) if item.id == request_id), None)
        if request is None or pending is None:
            raise InvalidInput(f"No confirmation {request_id!r} is pending in this conversation.")
        self._request, self._asked, self._pending = request, asked[0], pending
        return None

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        request, pending, (call_id,) = self._request, self._pending, self.answered_calls
        answer = {"confirmed": self._confirmed}
        if request["resumes"] and pending.payload is not None:
            answer["payload"] = pending.payload  # what was shown is what is approved
        response = types.FunctionResponse(id=call_id, name=request["name"], response=answer)
        message = types.Content(role="user", parts=[types.Part(function_response=response)])
        if self._asked.author != OUR_NAME or not request["resumes"]:
            return Start(settings.root, message, approved_args=pending.args)
        call = types.FunctionCall(id=request["resumes"][0], name=pending.name, args=pending.args)
        asker = notes_of(self._asked).get("owner")
        caller = await _caller(settings, log, call, ToolConfirmation.model_validate(answer), asker)
        event = Event(invocation_id=request["invocation"], author="user", content=message)
        await log.store.append_event(log.session, event)
        return Start(caller, approved_args=pending.args)


def _invocation(settings: Settings, log: ConversationLog) -> InvocationContext:
    return InvocationContext(
        invocation_id=f"e-{uuid.uuid4()}",
        session=log.session,
        session_service=settings.store,
        artifact_service=settings.artifact_service,
        memory_service=settings.memory_service,
        run_config=settings.run_config,
        plugin_manager=let_our_errors_through(PluginManager(settings.app.plugins)),
    )


async def _caller(
    settings: Settings,
    log: ConversationLog,
    call: types.FunctionCall,
    answer: ToolConfirmation | None = None,
    asker: str | None = None,
) -> Caller:
    floor = asker or next(reversed(log.outline.speakers), None)
    owner, tool = await find_tool(settings.root, call.name or "", floor, _invocation(settings, log))
    return Caller(owner=owner, tool=tool, call=call, answer=answer)


async def _screened(
    settings: Settings, log: ConversationLog, call: types.FunctionCall
) -> types.FunctionCall:
    """The arguments come from the user, so the plugins that redact messages see them first."""
    invocation = _invocation(settings, log)
    message = types.Content(role="user", parts=[types.Part(function_call=call)])
    changed = await invocation.plugin_manager.run_on_user_message_callback(
        invocation_context=invocation, user_message=message
    )
    calls = (part.function_call for part in (changed or message).parts or ())
    return next(filter(None, calls), call)
