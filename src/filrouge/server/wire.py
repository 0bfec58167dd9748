"""Events, sessions and turns as JSON, the first two exactly as `adk api_server` sends them."""

from dataclasses import asdict
from typing import Any

import pydantic_core
from google.adk.events import Event
from google.adk.sessions import Session
from pydantic import BaseModel
from pydantic.alias_generators import to_camel
from starlette.responses import Response

from filrouge.adk.redaction import public_event, public_session, redacted
from filrouge.conversation import Turn


def encode(data: object) -> bytes:
    return pydantic_core.to_json(data, inf_nan_mode="null", bytes_mode="base64", fallback=str)


class Json(Response):
    """A JSON answer that FastAPI does not validate again. The tests check it against the spec."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return encode(content)


def model_json(model: BaseModel) -> Any:
    return redacted(model.model_dump(exclude_none=True, by_alias=True, mode="json"))


def event_json(event: Event) -> Any:
    return model_json(public_event(event))


def session_json(session: Session) -> Any:
    return model_json(public_session(session))


def turn_json(turn: Turn) -> dict[str, Any]:
    told = {
        "id": turn.id,
        "status": turn.status,
        "responseText": turn.response_text,
        "finishReason": turn.finish_reason,
        "toolCalls": [asdict(call) for call in turn.tool_calls],
        "stateDelta": turn.state_delta,
        "conflicts": [asdict(conflict) for conflict in turn.conflicts],
        "pending": [asdict(pending) for pending in turn.pending],
        "usage": {to_camel(name): count for name, count in asdict(turn.usage).items()},
    }
    return {**redacted(told), "events": [event_json(event) for event in turn.events]}
