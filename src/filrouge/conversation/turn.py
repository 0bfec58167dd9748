"""`Turn`: what one message, call or approval did."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from google.adk.events import Event

from filrouge.conversation.endings import FinishReason, finish_reason_of
from filrouge.conversation.endings import Status as Status
from filrouge.conversation.pending import Pending as Pending
from filrouge.conversation.pending import pending_in
from filrouge.conversation.unfinished import without_superseded
from filrouge.events.deltas import OUR_NAME
from filrouge.events.outline import changes_only_state
from filrouge.events.words import text_of
from filrouge.memory.quoting import Quotation
from filrouge.state.run import Conflict


@dataclass(frozen=True)
class ToolCall:
    """A call that a turn made. `result` is None while it waits."""

    name: str
    args: dict[str, Any]
    result: dict[str, Any] | None


@dataclass(frozen=True)
class Usage:
    """A count of tokens.

    `estimated_tokens` is the part of the total that the provider did not report, and
    `cached_tokens` the part of the prompt that it says it read from its cache.
    """

    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    estimated_tokens: int = 0
    cached_tokens: int = 0

    @property
    def estimated(self) -> bool:
        return self.estimated_tokens > 0

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Usage(*(mine + theirs for mine, theirs in pairs))


@dataclass(frozen=True)
class ModelCall:
    """One request to a model. `model` is the name that the provider gives, else the one asked."""

    agent: str
    usage: Usage
    model: str = ""


@dataclass(frozen=True)
class Turn:
    """What one message, call or approval did.

    A turn that times out or fails raises, so `status` is "completed", "pending" or "stopped".
    Only a repeated answer or call can return an earlier turn that is "failed" or "interrupted".
    `events` leaves out the user's own; `left_out` counts the older events that were not sent, and
    `shortened` those that were sent in part. `finish_reason` says whether each agent's last reply
    is whole.
    """

    id: str
    status: Status
    response_text: str
    events: list[Event] = field(repr=False)
    tool_calls: list[ToolCall]
    state_delta: dict[str, Any]
    conflicts: list[Conflict]
    pending: list[Pending]
    handoffs: list[tuple[str, str]]
    final_agent: str
    usage: Usage
    model_calls: list[ModelCall]
    left_out: int
    recalled: list[Quotation]
    finish_reason: FinishReason = "complete"
    shortened: int = 0
    recall_warning: str | None = None


@dataclass
class Summary:
    """What a turn's events do not say. It is stored, so that the turn can be returned again."""

    status: Status = "interrupted"
    final_agent: str = ""
    workflow: str | None = None
    approved_args: dict[str, Any] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    model_calls: list[ModelCall] = field(default_factory=list)
    left_out: int = 0
    shortened: int = 0
    recalled: list[Quotation] = field(default_factory=list)
    recall_warning: str | None = None
    speakers: list[str] = field(default_factory=list)
    is_call: bool = False  # of a tool, with no model

    def dump(self) -> str:
        calls = [[call.agent, *vars(call.usage).values(), call.model] for call in self.model_calls]
        fields = vars(self) | {"model_calls": calls}
        present = {name: value for name, value in fields.items() if value}
        return json.dumps(present, default=asdict, separators=(",", ":"))

    @classmethod
    def parse(cls, text: str | None) -> "Summary":
        fields = json.loads(text or "{}")
        fields["conflicts"] = [Conflict(**item) for item in fields.get("conflicts", ())]
        fields["recalled"] = [Quotation(**item) for item in fields.get("recalled", ())]
        # An older record ends before the cached tokens and the model's name.
        fields["model_calls"] = [
            ModelCall(call[0], Usage(*call[1:6]), *call[6:])
            for call in fields.get("model_calls", ())
        ]
        return cls(**fields)


def _tool_calls(events: Sequence[Event], approved_args: dict[str, Any]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    places: dict[str | None, int] = {}  # some providers use one id again in the next reply
    for event in events:
        for call in event.get_function_calls():
            places[call.id] = len(calls)
            calls.append(ToolCall(call.name or "", call.args or {}, None))
        for response in event.get_function_responses():
            if places.setdefault(response.id, len(calls)) == len(calls):
                calls.append(ToolCall(response.name or "", approved_args, None))
            asked = calls[places[response.id]]
            calls[places[response.id]] = ToolCall(asked.name, asked.args, response.response)
    return [call for call in calls if not call.name.startswith("adk_request_")]


def _response_text(events: Sequence[Event], workflow: str | None) -> str:
    for event in reversed(events) if workflow else ():
        if any(path.partition("@")[0] == workflow and "/" not in path for path in _outputs(event)):
            if event.output is None:
                return text_of(event.content)
            if isinstance(event.output, str):
                return event.output
            return json.dumps(event.output, ensure_ascii=False)
    finals = (text_of(event.content) for event in reversed(events) if event.is_final_response())
    return next(filter(None, finals), "")


def _outputs(event: Event) -> list[str]:
    return event.node_info.output_for or []


def _finish_reason(events: Sequence[Event]) -> FinishReason:
    last = {e.author: finish_reason_of(e) for e in events if e.content or e.finish_reason}
    return next((reason for reason in last.values() if reason != "complete"), "complete")


def build_turn(turn_id: str, stored: Sequence[Event], summary: Summary) -> Turn:
    own = {event.invocation_id for event in stored if not changes_only_state(event)}
    stored = without_superseded([e for e in stored if e.invocation_id in own or not own])
    events = [event for event in stored if event.author != "user"]
    return Turn(
        id=turn_id,
        status=summary.status,
        response_text=_response_text(events, summary.workflow),
        events=events,
        tool_calls=_tool_calls(events, summary.approved_args),
        state_delta={k: v for event in stored for k, v in event.actions.state_delta.items()},
        conflicts=summary.conflicts,
        pending=pending_in(stored),
        handoffs=[
            (event.author, event.actions.transfer_to_agent)
            for event in events
            if event.actions.transfer_to_agent and event.author != OUR_NAME
        ],
        final_agent=summary.final_agent,
        usage=sum((call.usage for call in summary.model_calls), Usage()),
        model_calls=summary.model_calls,
        left_out=summary.left_out,
        recalled=summary.recalled,
        recall_warning=summary.recall_warning,
        shortened=summary.shortened,
        finish_reason="stopped" if summary.status == "stopped" else _finish_reason(events),
    )
