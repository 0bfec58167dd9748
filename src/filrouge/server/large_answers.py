"""Answers that grow with what is stored, and so are made a piece at a time."""

import asyncio
import base64
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Sequence

from google.adk.events import Event
from starlette.responses import Response, StreamingResponse

from filrouge.server.resources import Conversation
from filrouge.server.shares import step_in
from filrouge.server.wire import Json, encode, event_json, session_json
from filrouge.store import ConversationLog, weight_of

BATCH_EVENTS, BATCH_BYTES = 16, 1_000_000
PAGE_BYTES = 8_000_000


async def whole_session(conversation: Conversation) -> Response:
    """ADK's session, with all its events."""
    await step_in()
    log = await conversation.load()
    fields = session_json(log.session.model_copy(update={"state": dict(log.session.state.items())}))
    if not log.length:
        return Json(fields)
    del fields["events"]

    async def pieces() -> AsyncIterator[bytes]:
        before = encode(fields)[:-1] + b',"events":['
        async for _, texts, _ in _batches(log, range(1, log.length + 1)):
            yield before + b",".join(texts)
            before = b","
        yield b"]}"

    return StreamingResponse(pieces(), media_type=Json.media_type)


async def last_events(log: ConversationLog, positions: Sequence[int]) -> list[Event]:
    """Those at the end of `positions`: all of them, unless they are too heavy for one page."""
    found: list[Event] = []
    room = PAGE_BYTES
    async with contextlib.aclosing(_batches(log, positions[::-1])) as batches:
        async for events, _, weight in batches:
            found[:0] = events
            if (room := room - weight) <= 0:
                break
    return found


async def _batches(
    log: ConversationLog, positions: Sequence[int]
) -> AsyncGenerator[tuple[list[Event], list[bytes], int], None]:
    """Events with their JSON and its weight. Heavy ones come alone, so that others get a turn."""
    start, count = 0, 1
    while start < len(positions):
        events = await log.events(sorted(positions[start : start + count]))
        texts = [encode(event_json(event)) for event in events]
        weight = sum(map(weight_of, texts))
        yield events, texts, weight
        start += count
        count = max(1, min(2 * count, BATCH_EVENTS, count * BATCH_BYTES // weight))
        await asyncio.sleep(0)


def inline_data(mime_type: str, chunks: AsyncIterator[bytes]) -> Response:
    """ADK's part for a file. The length of each chunk but the last is a multiple of three."""

    async def pieces() -> AsyncIterator[bytes]:
        yield b'{"inlineData":{"data":"'
        async for chunk in chunks:
            yield base64.urlsafe_b64encode(chunk)
        yield b'","mimeType":' + encode(mime_type) + b"}}"

    return StreamingResponse(pieces(), media_type=Json.media_type)
