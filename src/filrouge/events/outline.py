"""What must be known about a whole conversation without reading it, kept beside its last position.

An outline is a fold over the events, so it can always be rebuilt from them.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.adk.events import Event
from pydantic_core import from_json, to_json

from filrouge.events.deltas import OUR_NAME
from filrouge.events.repeats import Repeats, signature_of

CONFIRMATION = "adk_request_confirmation"
MAX_SUMMARIES = 200
MAX_SPEAKERS = 8
MAX_ANSWERED = 20
MAX_REQUESTS = 32


def changes_only_state(event: Event) -> bool:
    """Whether it neither says nor steers anything, as the event of a webhook that sets a key."""
    actions = event.actions
    return not (
        event.content
        or event.error_code
        or event.output is not None
        or event.node_info.path
        or actions.agent_state is not None
        or actions.compaction
        or actions.end_of_agent
        or actions.rewind_before_invocation_id
        or actions.transfer_to_agent
    )


def belongs_to_no_turn(event: Event, previous_invocation: str | None) -> bool:
    """A summary, or a change of state from outside, which may come in the middle of a turn."""
    is_outside = event.invocation_id != previous_invocation and changes_only_state(event)
    return is_outside or event.actions.compaction is not None


def starts_turn(event: Event, previous_invocation: str | None) -> bool:
    """An answer to a request resumes an earlier turn."""
    if belongs_to_no_turn(event, previous_invocation) or event.get_function_responses():
        return False
    return event.invocation_id != previous_invocation or bool(
        event.author == "user" and event.content
    )


def original_call(args: dict[str, Any] | None) -> dict[str, Any]:
    """The call that a confirmation request is about."""
    call = (args or {}).get("originalFunctionCall")
    return call if isinstance(call, dict) else {}


def pending_id(call_id: str, name: str | None, invocation: str) -> str:
    """A workflow node asks under the same id in every invocation, so ours adds the invocation."""
    if name == CONFIRMATION:
        return call_id
    return "node-" + hashlib.blake2b(f"{invocation}:{call_id}".encode(), digest_size=16).hexdigest()


@dataclass
class Outline(Repeats):
    """A conversation's open calls and requests, speakers, summaries and rewound ranges."""

    invocation: str | None = None
    turn_start: int = 1
    speakers: list[str] = field(default_factory=list)  # the latest last
    summaries: list[int] = field(default_factory=list)
    rewound: list[list[int]] = field(default_factory=list)  # first and last positions
    # Calls with no response yet: id to [name, invocation, author, branch, isolation scope].
    calls: dict[str, list[Any]] = field(default_factory=dict)
    # Calls that wait for the user: id to {"seq", "name", "invocation", "resumes", "signature"}.
    requests: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Only the latest are listed. The position of the oldest that is left out; 0 if none is.
    older_requests: int = 0
    # The ranges of positions of each invocation that made a request or began a task.
    paused: dict[str, list[list[int]]] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Outline":
        return cls(**from_json(text))

    def dump(self) -> str:
        return to_json({k: v for k, v in vars(self).items() if v}).decode()

    @classmethod
    def of(cls, events: Sequence[Event]) -> "Outline":
        """Build the outline from all of a conversation's events."""
        return cls._with_all_requests(events, 0).bounded()

    def rebuilt(self, events: Sequence[Event], length: int) -> "Outline":
        """With every open request. This outline is that of the first `length` of the `events`."""
        # A fork has the events of requests that are not open in it.
        listed = (request["seq"] for request in self.requests.values())
        oldest = self.older_requests or min(listed, default=length + 1)
        return self._with_all_requests(events, oldest)

    @classmethod
    def _with_all_requests(cls, events: Sequence[Event], oldest: int) -> "Outline":
        outline = cls(rewound=_rewound_ranges(events))
        for seq, event in enumerate(events, 1):
            if outline.is_live(seq):
                outline.add(seq, event)
            elif event.author == "user":  # a rewind does not take an answer back
                for response in event.get_function_responses():
                    outline.requests.pop(response.id or "", None)
        outline.requests = {i: r for i, r in outline.requests.items() if r["seq"] >= oldest}
        return outline

    def bounded(self) -> "Outline":
        """Leave out the oldest requests, so that storing it with each event has a fixed cost."""
        if len(self.requests) > MAX_REQUESTS:
            by_age = sorted(self.requests.items(), key=lambda item: item[1]["seq"])
            self.older_requests = self.older_requests or by_age[0][1]["seq"]
            self.requests = dict(by_age[-MAX_REQUESTS:])
            self._forget_old_answers()
        return self

    def needs_rebuilding(self, event: Event) -> bool:
        """Whether the event is a rewind, or may answer a request that is left out."""
        answers = event.get_function_responses() if self.older_requests else ()
        return bool(event.actions.rewind_before_invocation_id) or any(
            event.author == "user" and answer.id not in self.requests for answer in answers
        )

    def is_live(self, seq: int) -> bool:
        return not any(first <= seq <= last for first, last in self.rewound)

    def live_positions(self, length: int, most: int | None = None) -> list[int]:
        """The positions that are not rewound, or the last `most` of them."""
        return list(itertools.islice(self._live_backwards(length), most))[::-1]

    def _live_backwards(self, position: int) -> Iterator[int]:
        for first, last in reversed(self.rewound):
            yield from range(position, last, -1)
            position = first - 1
        yield from range(position, 0, -1)

    def call_ids(self) -> dict[str, str]:
        """The open requests' own ids, by their `pending_id`."""
        return {pending_id(i, r["name"], r["invocation"]): i for i, r in self.requests.items()}

    def add(self, seq: int, event: Event) -> None:
        if event.actions.compaction:
            self.summaries = [*self.summaries, seq][-MAX_SUMMARIES:]
        if belongs_to_no_turn(event, self.invocation):
            return
        if starts_turn(event, self.invocation):
            self.turn_start = seq
            self.running = {i: name for i, name in self.running.items() if i in self.calls}
        self.invocation = event.invocation_id
        self._note_speaker(event)
        self.note_attempts(event)
        self._note_calls(seq, event)
        if event.isolation_scope and event.invocation_id not in self.paused:
            self.paused[event.invocation_id] = [[self.turn_start, seq]]
            self._forget_old_answers()
        if ranges := self.paused.get(event.invocation_id):
            if ranges[-1][1] >= seq - 1:
                ranges[-1][1] = seq
            else:
                ranges.append([seq, seq])

    def _note_speaker(self, event: Event) -> None:
        if event.author in ("user", OUR_NAME) or event.error_code or event.actions.end_of_agent:
            return
        for name in filter(None, (event.author, event.actions.transfer_to_agent)):
            if self.speakers[-1:] != [name]:
                self.speakers = [*(s for s in self.speakers if s != name), name][-MAX_SPEAKERS:]

    def _note_calls(self, seq: int, event: Event) -> None:
        self.calls.pop(event.isolation_scope or "", None)  # a delegated task may span turns
        origin = [event.invocation_id, event.author, event.branch, event.isolation_scope]
        for call in event.get_function_calls():
            if not call.id:
                continue
            if call.id not in (event.long_running_tool_ids or ()):
                self.calls[call.id] = [call.name, *origin]
                continue
            original = original_call(call.args) if call.name == CONFIRMATION else {}
            # A workflow node asks on its own behalf: no call of the model's waits behind it.
            resumes = original.get("id") not in (None, call.id)
            self.requests[call.id] = {
                "seq": seq,
                "name": call.name,
                "invocation": event.invocation_id,
                "resumes": [original["id"], original.get("name"), *origin] if resumes else None,
            }
            if resumes:
                signature = signature_of(original.get("name"), original.get("args"))
                self.requests[call.id]["signature"] = signature
            self.paused.setdefault(event.invocation_id, [[self.turn_start, seq]])
            for enclosing in [known for known in self.calls if known in (event.branch or "")]:
                del self.calls[enclosing]
        for response in event.get_function_responses():
            self.calls.pop(response.id or "", None)
            if event.author == "user" and (request := self.requests.pop(response.id or "", None)):
                if request["resumes"]:
                    self.calls[request["resumes"][0]] = request["resumes"][1:]
                    self.running[request["resumes"][0]] = request.get("signature", "")
                self._forget_old_answers()

    def _forget_old_answers(self) -> None:
        waiting = {request["invocation"] for request in self.requests.values()}
        answered = [name for name in self.paused if name not in waiting | {self.invocation}]
        for name in answered[:-MAX_ANSWERED]:
            del self.paused[name]


def _rewound_ranges(events: Sequence[Event]) -> list[list[int]]:
    """The positions that ADK leaves out: from an invocation's first event to the rewind."""
    first_seq: dict[str, int] = {}
    for seq, event in enumerate(events, 1):
        first_seq.setdefault(event.invocation_id, seq)
    ranges, seq = [], len(events)
    while seq > 0:
        if target := events[seq - 1].actions.rewind_before_invocation_id:
            ranges.append([min(first_seq.get(target, seq), seq), seq])
            seq = ranges[-1][0]
        seq -= 1
    return ranges[::-1]
