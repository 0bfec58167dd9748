"""What starts a turn: here, a message or a tool call. `answers` and `redoing` have the others."""

import dataclasses
import hashlib
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from google.genai import types

from filrouge.conversation.calling import caller_for, screened
from filrouge.conversation.endings import Status
from filrouge.conversation.hand_over import Listener, holder_of
from filrouge.conversation.pending import NotAllowed, NotPending
from filrouge.conversation.resuming import Resumption, retry_of
from filrouge.conversation.routing import agent_for_speakers
from filrouge.conversation.running import Start
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Summary, Turn, build_turn
from filrouge.events.deltas import temp_in
from filrouge.memory.references import looked_up
from filrouge.state.recovery import has_true_result
from filrouge.store import ConversationLog, Scope, TurnRow, UserMemory, scope_of

StateDelta = Mapping[str, Any] | None


class TurnInput(ABC):
    """What a turn is asked to do. Its methods are called in the order in which they stand."""

    message_id: str | None = None
    answered_calls: Sequence[str] = ()  # the ids of the waiting calls that it answers
    needs_model = False  # if so, a spent budget refuses it before anything is stored
    resumption: Resumption | None = None  # known after `prepare`

    @abstractmethod
    async def replay(self, log: ConversationLog) -> Turn | None:
        """The earlier turn that has done it already, if any."""

    async def prepare(self, settings: Settings, log: ConversationLog, turn_id: str) -> None:
        """Bring the history to where the turn starts, and begin the turn's record."""
        log.begin_turn(turn_id, self.message_id)

    @abstractmethod
    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        """What ADK is to run. The window is loaded by then."""


async def attempt_at(log: ConversationLog, row: TurnRow) -> Turn:
    events = await log.events(range(row.first_seq, (row.last_seq or log.length) + 1))
    summary = Summary.parse(row.summary)
    summary.recalled = await looked_up(UserMemory(log.store, *log.address[:2]), summary.recalled)
    return build_turn(row.turn_id, events, summary)


async def latest_attempt(log: ConversationLog, message_id: str | None) -> Turn | None:
    row = None if message_id is None else await log.latest_attempt(message_id)
    return await attempt_at(log, row) if row else None


def is_done(turn: Turn) -> bool:
    """A retry must not start again what the user has stopped."""
    return turn.status in ("completed", "pending", "stopped")


class MessageInput(TurnInput):
    """A user's message, which may carry the results of long-running calls."""

    def __init__(
        self,
        message: types.Content,
        message_id: str | None,
        speakers: Sequence[str] | None,
        state_delta: StateDelta,
    ) -> None:
        self.message, self.message_id = message, message_id
        self.speakers, self.state_delta = speakers, state_delta
        responses = (part.function_response for part in message.parts or ())
        self.answered_calls = [response.id or "" for response in responses if response]
        self.needs_model = not self.answered_calls
        self.is_retry = False

    async def replay(self, log: ConversationLog) -> Turn | None:
        earlier = await latest_attempt(log, self.message_id)
        self.is_retry = earlier is not None
        if self.answered_calls:
            await log.load_older_requests()
        return earlier if earlier and is_done(earlier) else None

    async def prepare(self, settings: Settings, log: ConversationLog, turn_id: str) -> None:
        if self.is_retry:
            self.resumption = await retry_of(log, self.message_id)
        if self.resumption:
            self.resumption.begin(log, turn_id, self.message_id)
        else:
            log.begin_turn(turn_id, self.message_id)

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        delta, names = self.state_delta or {}, self.speakers
        if self.resumption:
            dict.update(log.session.state, temp_in(delta))  # the rest came with the first attempt
            return self.resumption.start(settings, log, names)
        if self.is_retry:  # of a rewound message, whose user: and app: keys have stayed
            delta = {key: value for key, value in delta.items() if scope_of(key) == Scope.SESSION}
        if self.answered_calls:
            if settings.may_answer is not None:
                raise NotAllowed("With `may_answer`, answer by approve, reject or respond only.")
            self._check_waiting(log)
        elif holder_of(log):
            return Start(Listener(), self.message, delta)
        speaker = None if names is None else agent_for_speakers(settings.root, names)
        return Start(settings.root, self.message, delta, speaker, speakers=names)

    def _check_waiting(self, log: ConversationLog) -> None:
        """A long-running call may report many times. ADK's own requests take one answer."""
        waiting = {
            call.id
            for event in log.session.events
            for call in event.get_function_calls()
            if call.id in (event.long_running_tool_ids or ())
            and not str(call.name).startswith("adk_")
        }
        outline = log.outline
        waiting.update(outline.requests, outline.calls)
        if unknown := [name for name in self.answered_calls if name and name not in waiting]:
            raise NotPending(f"No call {unknown[0]!r} waits for a response in this conversation.")


class CallInput(TurnInput):
    """A tool call with no model, as a button makes."""

    def __init__(
        self, name: str, args: dict[str, Any], message_id: str | None, state_delta: StateDelta
    ) -> None:
        self.name, self.args, self.message_id, self.state_delta = (
            name,
            args,
            message_id,
            state_delta,
        )

    async def replay(self, log: ConversationLog) -> Turn | None:
        earlier = await latest_attempt(log, self.message_id)
        if earlier is None or is_done(earlier):
            return earlier
        if any(map(has_true_result, (call.result for call in earlier.tool_calls))):
            # The call committed; only the end of its turn was lost.
            status: Status = "pending" if earlier.pending else "completed"
            return dataclasses.replace(earlier, status=status)
        if any("committed" in (call.result or ()) for call in earlier.tool_calls):
            return earlier  # part of an AgentTool committed, and would commit again
        dict.update(log.session.state, temp_in(self.state_delta or {}))
        self.state_delta = None  # the rest came with the first attempt
        return None

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        # A retry keeps the call's id, which outside effects use as their idempotency key.
        seed = f"{log.token}:{self.message_id or uuid.uuid4()}"
        call_id = f"adk-{hashlib.blake2b(seed.encode(), digest_size=16).hexdigest()}"
        call = types.FunctionCall(id=call_id, name=self.name, args=self.args)
        message = await screened(settings, log, types.Part(function_call=call))
        call = next(filter(None, (part.function_call for part in message.parts or ())), call)
        return Start(await caller_for(settings, log, call), state_delta=self.state_delta)
