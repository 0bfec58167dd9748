"""A turn that is running, on any server: following it, and stopping it."""

import asyncio
import time
from collections.abc import AsyncIterator

from fastapi import APIRouter, Response
from fastapi.sse import KEEPALIVE_COMMENT
from google.adk.events import Event
from google.genai import types

from filrouge.server import shapes
from filrouge.server.drafts import Progress
from filrouge.server.resources import Conversation
from filrouge.server.routes.common import SESSION, TheConversation
from filrouge.server.streaming import (
    EVENT_STREAM,
    KEEP_ALIVE_SECONDS,
    event_stream,
    failure_frame,
    frame,
)
from filrouge.server.wire import event_json
from filrouge.store import turn_holder

router = APIRouter(tags=["turns"])

DRAFT_SECONDS = 0.05
STORE_SECONDS = 0.5
FOLLOWED_AT_ONCE = 16


@router.post(SESSION + "/stop")
async def stop(conversation: TheConversation) -> shapes.Stopped:
    """Answers once the running turn has ended. `stopped` is false if none was running."""
    await conversation.load()
    async with conversation.runner() as runner:
        return shapes.Stopped(stopped=await runner.stop())


@router.get(
    SESSION + "/live", response_class=Response, responses={200: {"content": {EVENT_STREAM: {}}}}
)
async def live(conversation: TheConversation) -> Response:
    """The latest turn's events, from its start and as they come, until no turn is running."""
    log = await conversation.load()
    return event_stream(_frames(conversation, log.outline.turn_start))


async def _frames(conversation: Conversation, position: int) -> AsyncIterator[bytes]:
    place = "followed", conversation.address.user_id
    last_sent = time.monotonic()
    try:
        with conversation.server.queue.place(place, FOLLOWED_AT_ONCE, "of your live streams"):
            async for event in _follow(conversation, position):
                if event or time.monotonic() - last_sent > KEEP_ALIVE_SECONDS:
                    last_sent = time.monotonic()
                    yield frame(event_json(event)) if event else KEEPALIVE_COMMENT
    except Exception as error:
        yield failure_frame(error)


async def _follow(conversation: Conversation, position: int) -> AsyncIterator[Event | None]:
    """None stands for a pause. A turn in this process says when the store is worth reading."""
    server, address = conversation.server, conversation.address
    sent: dict[str, int] = {}
    seen: tuple[Progress, int] | None = None
    while True:
        progress = server.drafts.of(address)
        if progress and seen and seen[0] is progress and seen[1] == progress.stored:
            for event in _new_text(progress, sent):
                yield event
            await asyncio.sleep(DRAFT_SECONDS)
            yield None
            continue
        seen = (progress, progress.stored) if progress else None
        is_running = await turn_holder(server.store, address) is not None
        log = await conversation.load()
        for place in filter(log.outline.is_live, range(position, log.length + 1)):
            (event,) = await log.events([place])
            yield event
        position = log.length + 1
        if not is_running:
            return
        if not progress:
            await asyncio.sleep(STORE_SECONDS)
            yield None


def _new_text(progress: Progress, sent: dict[str, int]) -> list[Event]:
    """One partial event for each draft that has grown. `sent` counts the pieces of each."""
    events = []
    for draft in progress.drafts.values():
        if text := "".join(draft.pieces[sent.get(draft.first.id, 0) :]):
            sent[draft.first.id] = len(draft.pieces)
            content = types.Content(role="model", parts=[types.Part(text=text)])
            events.append(draft.first.model_copy(update={"content": content}))
    return events
