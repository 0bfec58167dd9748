"""A person's answer to what waits: checked before anything is stored, then given to the agent."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from google.adk.events import Event
from google.adk.tools.tool_confirmation import ToolConfirmation
from google.genai import types

from filrouge.conversation.calling import caller_for, screened
from filrouge.conversation.inputs import TurnInput, attempt_at
from filrouge.conversation.pending import (
    NotAllowed,
    NotPending,
    Pending,
    is_asked_by_node,
    pending_in,
)
from filrouge.conversation.responses import edited_payload, response_to, storable
from filrouge.conversation.running import Start
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Turn
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME, notes_of
from filrouge.events.outline import pending_id
from filrouge.events.words import text_of
from filrouge.store import ConversationLog

ANSWER = "answer:"  # starts the message id of an answer
MAX_REASON_LENGTH = 2000


@dataclass
class Verdict:
    """An approval, with its edits, or a rejection, with its reason."""

    confirmed: bool
    payload: Any = None
    reason: str | None = None

    def __post_init__(self) -> None:
        reason, self.payload = self.reason, storable("payload", self.payload)
        if reason is not None and not (
            isinstance(reason, str) and len(reason) <= MAX_REASON_LENGTH
        ):
            raise InvalidInput(f"A reason is text of at most {MAX_REASON_LENGTH} characters.")
        self.reason = storable("reason", reason and reason.strip())


class AnswerInput(TurnInput):
    """A `Verdict` on a confirmation, or the response to any other request."""

    _request: dict[str, Any]
    _asked: Event
    _pending: Pending

    def __init__(self, request_id: str, answer: Any, kinds: Collection[str] | None) -> None:
        """`request_id` is a `Pending`'s id, or ADK's own for the latest request that has it."""
        self._request_id, self._kinds = request_id, kinds
        self._answer = answer if isinstance(answer, Verdict) else storable("response", answer)

    async def replay(self, log: ConversationLog) -> Turn | None:
        if self._request_id not in log.outline.call_ids():
            await log.load_older_requests()
        outline, request_id = log.outline, self._request_id
        call_id = outline.call_ids().get(request_id, request_id)
        if request := outline.requests.get(call_id):
            request_id = pending_id(call_id, request["name"], request["invocation"])
        self.message_id, self.answered_calls = f"{ANSWER}{request_id}", [call_id]
        if request is None:
            return await self._first_answer(log)
        (self._asked,) = await log.events([request["seq"]])
        self._request = request
        self._pending = next(item for item in pending_in([self._asked]) if item.id == request_id)
        self._check_kind(self._pending)
        return None

    def _check_kind(self, pending: Pending) -> None:
        if self._kinds is not None and pending.kind not in self._kinds:
            raise NotAllowed(
                f"{pending.name} waits for an answer of the kind {pending.kind!r}, which may not"
                f" be given here. Those that may: {', '.join(self._kinds) or 'none'}."
            )
        if isinstance(self._answer, Verdict) != (pending.kind == "confirmation"):
            way = "approve or reject it" if pending.kind == "confirmation" else "respond to it"
            raise InvalidInput(
                f"What {pending.name} waits for is of the kind {pending.kind!r}: {way}."
            )

    async def _first_answer(self, log: ConversationLog) -> Turn:
        """Its turn, unless that would pass for one that took this payload or response."""
        assert self.message_id
        if (row := await log.latest_attempt(self.message_id)) is None:
            what = "confirmation" if isinstance(self._answer, Verdict) else "request"
            raise NotPending(f"No {what} {self._request_id!r} is pending in this conversation.")
        events = await log.events(range(row.first_seq, (row.last_seq or log.length) + 1))
        given = (r.response or {} for e in events for r in e.get_function_responses())
        if not self._repeats(next(given, {})):
            raise InvalidInput(
                f"{self._request_id!r} has had another answer, so this one was not applied."
            )
        return await attempt_at(log, row)

    def _repeats(self, first: dict[str, Any]) -> bool:
        answer = self._answer
        if not isinstance(answer, Verdict):
            return first in (answer, {"result": answer}) or first == response_to(answer, None, True)
        applied = first.get("payload")
        if isinstance(applied, dict) and isinstance(answer.payload, dict):
            return bool(first.get("confirmed")) and applied | answer.payload == applied
        return answer.payload in (None, applied)

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        pending, request = self._pending, self._request
        if not isinstance(self._answer, Verdict):
            calls = (c for c in self._asked.get_function_calls() if c.id in self.answered_calls)
            from_node = any(map(is_asked_by_node, calls))
            response = response_to(self._answer, pending.schema, from_node)
            return Start(settings.root, self._message(response))
        answer: dict[str, Any] = {"confirmed": self._answer.confirmed}
        if (payload := edited_payload(pending, self._answer.payload)) is not None:
            answer["payload"] = payload  # what was shown is what is approved
        reasons = {}
        if reason := self._answer.reason:
            said = await screened(settings, log, types.Part(text=reason))
            answer["hint"] = reason = text_of(said)
            reasons = {request["resumes"][0]: reason} if request["resumes"] else {}
        message = self._message(answer)
        if self._asked.author != OUR_NAME or not request["resumes"]:
            return Start(settings.root, message, approved_args=pending.args, reasons=reasons)
        call = types.FunctionCall(id=request["resumes"][0], name=pending.name, args=pending.args)
        asker = notes_of(self._asked).get("owner")
        caller = await caller_for(settings, log, call, ToolConfirmation(**answer), asker)
        await log.append(Event(invocation_id=request["invocation"], author="user", content=message))
        return Start(caller, approved_args=pending.args, reasons=reasons)

    def _message(self, response: dict[str, Any]) -> types.Content:
        (call_id,), name = self.answered_calls, self._request["name"]
        answer = types.FunctionResponse(id=call_id, name=name, response=response)
        return types.Content(role="user", parts=[types.Part(function_response=answer)])
