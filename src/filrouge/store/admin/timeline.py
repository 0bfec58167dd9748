"""A conversation's events, reduced to who said, called and changed what."""

import json
from dataclasses import dataclass
from typing import Any

from google.adk.events import Event

from filrouge.errors import InvalidInput
from filrouge.events.deltas import writes_of
from filrouge.events.outline import CONFIRMATION, Outline, original_call
from filrouge.events.values import decode_value
from filrouge.events.words import text_of
from filrouge.store.database import Address
from filrouge.store.engine import Engine


@dataclass(frozen=True)
class Step:
    """One event of a timeline."""

    position: int
    event_id: str
    invocation_id: str
    timestamp: float
    author: str
    branch: str | None
    text: str
    files: list[str]  # media types
    tool_calls: list[dict[str, Any]]
    tool_results: list[dict[str, Any]]
    approvals: list[dict[str, Any]]  # the calls that it asks the user about
    output: Any  # of a workflow's node
    state_delta: dict[str, Any]
    deleted_keys: list[str]
    transfer: str | None
    summary: str | None
    error: str | None
    rewinds_to: str | None
    rewound: bool


def _step(position: int, event: Event, outline: Outline) -> Step:
    data = json.loads(event.model_dump_json(include={"content", "output"}))
    parts = (data["content"] or {}).get("parts") or []

    def each(kind: str) -> list[dict[str, Any]]:
        return [part[kind] for part in parts if part.get(kind)]

    actions, writes = event.actions, writes_of(event)
    return Step(
        position=position,
        event_id=event.id,
        invocation_id=event.invocation_id,
        timestamp=event.timestamp,
        author=event.author,
        branch=event.branch,
        text=text_of(event.content),
        files=[file["mime_type"] or "file" for file in each("inline_data") + each("file_data")],
        tool_calls=[
            {"id": call["id"], "name": call["name"], "args": call["args"] or {}}
            for call in each("function_call")
            if call["name"] != CONFIRMATION
        ],
        tool_results=[
            {"id": result["id"], "name": result["name"], "result": result["response"]}
            for result in each("function_response")
        ],
        approvals=[
            {
                "id": call["id"],
                "name": original_call(call["args"]).get("name"),
                "pending": call["id"] in outline.requests,
            }
            for call in each("function_call")
            if call["name"] == CONFIRMATION
        ],
        output=data["output"],
        state_delta={key: decode_value(text) for key, text in writes.items() if text is not None},
        deleted_keys=[key for key, text in writes.items() if text is None],
        transfer=actions.transfer_to_agent,
        summary=text_of(actions.compaction.compacted_content) if actions.compaction else None,
        error=": ".join(filter(None, (event.error_code, event.error_message))) or None,
        rewinds_to=actions.rewind_before_invocation_id,
        rewound=not outline.is_live(position) and not actions.rewind_before_invocation_id,
    )


async def timeline(engine: Engine, address: Address, last: int | None) -> list[Step]:
    if (session := await engine.load(address)) is None:
        raise InvalidInput(f"There is no conversation {address.session_id!r}.")
    positions = range(1, session.cursor.seq + 1)[-(last or 0) :]
    outline = Outline.parse(session.cursor.outline)
    events = await engine.events(session.cursor, positions)
    return [_step(seq, event, outline) for seq, event in zip(positions, events, strict=True)]
