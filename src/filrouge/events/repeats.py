"""Gives a repeated call the idempotency key of the attempt whose outcome was not saved."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from google.adk.events import Event
from google.genai import types

MAX_UNSETTLED = 20

_REJECTED = "This tool call is rejected."  # ADK's words


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number


def signature_of(name: str | None, args: dict[str, Any] | None) -> str:
    """A model may write 5 or 5.0, and give the arguments in any order."""
    plain = json.loads(json.dumps(args or {}, default=str, skipkeys=True), parse_float=_number)
    text = json.dumps([name, plain], sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _ran_unsaved(response: dict[str, Any]) -> bool:
    ours = response.get("code") in ("state_conflict", "approval_void") and response.get("ran")
    return bool(ours) or (response.get("interrupted") is True and "error" in response)


def _did_not_run(event: Event, answer: types.FunctionResponse) -> bool:
    response, actions = answer.response or {}, event.actions
    return (
        answer.id in actions.requested_tool_confirmations
        or answer.id in actions.requested_auth_configs
        or response.get("code") == "approval_void"
        or response.get("error") == _REJECTED
    )


@dataclass
class Repeats:
    """The calls that may have had an effect which the state does not show. A fold over events."""

    running: dict[str, str] = field(default_factory=dict)  # call id to signature
    unsettled: list[list[str]] = field(default_factory=list)  # signature and key, oldest first

    def idempotency_key(self, call_id: str) -> str:
        """Its own id, unless it repeats a call. Twin calls take the keys of twins, in order."""
        if not self.unsettled or (signature := self.running.get(call_id)) is None:
            return call_id
        twins = (name for name, other in self.running.items() if other == signature)
        keys = (key for other, key in self.unsettled if other == signature)
        return dict(zip(twins, keys, strict=False)).get(call_id, call_id)

    def note_attempts(self, event: Event) -> None:
        for call in event.get_function_calls():
            if call.id and not (call.name or "").startswith("adk_request_"):
                self.running[call.id] = signature_of(call.name, call.args)
        answers = [a for a in event.get_function_responses() if a.id in self.running]
        keys = [self.idempotency_key(answer.id or "") for answer in answers]
        for answer, key in zip(answers, keys, strict=True):
            attempt = [self.running.pop(answer.id or "", ""), key]
            if _ran_unsaved(answer.response or {}):
                if attempt not in self.unsettled:
                    self.unsettled = [*self.unsettled, attempt][-MAX_UNSETTLED:]
            elif attempt in self.unsettled and not _did_not_run(event, answer):
                self.unsettled.remove(attempt)
