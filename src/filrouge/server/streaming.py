"""A turn as an answer: whole, or as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from fastapi import Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from google.adk.agents import RunConfig
from google.adk.events import Event

from filrouge.conversation import ConversationRunner, Turn
from filrouge.server.drafts import Emit
from filrouge.server.refusals import refusal_for
from filrouge.server.resources import Conversation
from filrouge.server.wire import Json, encode, event_json, turn_json

EVENT_STREAM = "text/event-stream"
KEEP_ALIVE_SECONDS = 15
OR_A_STREAM: dict[int | str, dict[str, Any]] = {200: {"content": {EVENT_STREAM: {}}}}
# JSON leaves these raw, and some clients and versions of FastAPI end a `data:` line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

Work = Callable[[ConversationRunner, Emit | None], Awaitable[Turn]]


def frame(data: object) -> bytes:
    return format_sse_event(data_str=encode(data).decode().translate(_LINE_BREAKS))


def failure_frame(error: BaseException) -> bytes:
    refusal = refusal_for(error)
    details = {"error_type": refusal.code, "error_message": refusal.detail}
    details_and_time = {**details, "timestamp": time.time()}
    return frame({"error": refusal.detail, "code": refusal.code, "error_details": details_and_time})


def event_stream(frames: AsyncIterator[bytes]) -> Response:
    """Returned by a route, not yielded: it may still refuse, or answer in JSON."""
    return EventSourceResponse(frames, headers={"X-Accel-Buffering": "no"})


def start(
    conversation: Conversation, works: list[Work], emit: Emit, config: RunConfig | None = None
) -> asyncio.Task[None]:
    """Queue turns whose events go to `emit`. One that was done already gives its stored events."""

    async def run_one(runner: ConversationRunner, work: Work) -> None:
        with conversation.server.drafts.kept(conversation.address, emit) as keep_and_emit:
            emitted = set()

            def note(event: Event) -> None:
                emitted.add(event.id)
                keep_and_emit(event)

            turn = await work(runner, note)
        for event in () if emitted else turn.events:
            emit(event)

    async def run(runner: ConversationRunner) -> None:
        for work in works:
            await run_one(runner, work)

    return conversation.start(run, config)


def streamed(
    conversation: Conversation, works: list[Work], config: RunConfig | None = None
) -> Response:
    """One event in each `data:` line. A turn that fails ends with `{"error", "code"}`."""
    waiting: asyncio.Queue[bytes | None] = asyncio.Queue()
    task = start(conversation, works, lambda e: waiting.put_nowait(frame(event_json(e))), config)
    task.add_done_callback(lambda _: waiting.put_nowait(None))

    async def frames() -> AsyncIterator[bytes]:
        while True:
            try:
                sent = await asyncio.wait_for(waiting.get(), KEEP_ALIVE_SECONDS)
            except TimeoutError:
                sent = KEEPALIVE_COMMENT
            if sent is None:
                break
            yield sent
        if error := task.exception():
            yield failure_frame(error)

    return event_stream(frames())


async def whole_or_streamed(request: Request, conversation: Conversation, work: Work) -> Response:
    """The turn, or its events as they come for a client that accepts a stream."""
    if EVENT_STREAM in request.headers.get("accept", ""):
        return streamed(conversation, [work])
    return Json(turn_json(await conversation.run(lambda runner: work(runner, None))))
