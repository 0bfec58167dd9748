"""Answers that grow with what is stored, and so are made a piece at a time."""

import base64
from collections.abc import AsyncIterator, Sequence

from google.adk.events import Event
from starlette.responses import Response, StreamingResponse

from filrouge.server.resources import Conversation
from filrouge.server.shares import step_in
from filrouge.server.wire import Json, encode, event_json, session_json
from filrouge.store import ConversationLog, weight_of

BATCH_EVENTS = 16
PAGE_BYTES = 8_000_000


async def whole_session(conversation: Conversation) -> Response:
    """ADK's session, with all its events."""
    await step_in()
    log = await conversation.load()
    fields = session_json(log.session.model_copy(update={"state": dict(log.session.state.items())}))
    if not log.length:
        return Json(fields)
    del fields["events"]
    head, positions = encode(fields)[:-1] + b',"events":[', range(1, log.length + 1)

    async def pieces() -> AsyncIterator[bytes]:
        for start in range(0, len(positions), BATCH_EVENTS):
            events = await log.events(positions[start : start + BATCH_EVENTS])
            yield (b"," if start else head) + b",".join(encode(event_json(e)) for e in events)
        yield b"]}"

    return StreamingResponse(pieces(), media_type=Json.media_type)


async def last_events(log: ConversationLog, positions: Sequence[int]) -> list[Event]:
    """Those at the end of `positions`: all of them, unless they are too heavy for one page."""
    found: list[Event] = []
    weight = 0
    while (end := len(positions) - len(found)) and weight < PAGE_BYTES:
        batch = await log.events(positions[max(end - BATCH_EVENTS, 0) : end])
        weight += weight_of(encode([event.model_dump(exclude_none=True) for event in batch]))
        found[:0] = batch
    return found


def inline_data(mime_type: str, chunks: AsyncIterator[bytes]) -> Response:
    """ADK's part for a file. The length of each chunk but the last is a multiple of three."""

    async def pieces() -> AsyncIterator[bytes]:
        yield b'{"inlineData":{"data":"'
        async for chunk in chunks:
            yield base64.urlsafe_b64encode(chunk)
        yield b'","mimeType":' + encode(mime_type) + b"}}"

    return StreamingResponse(pieces(), media_type=Json.media_type)
