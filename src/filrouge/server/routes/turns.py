"""The routes that run a turn: a message, a tool call, or the answer to a confirmation."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from google.adk.agents import RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.events import Event
from google.genai import types

from filrouge.conversation import ConversationRunner, Turn
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME
from filrouge.server import shapes
from filrouge.server.refusals import Refusal, forbidden, not_found, refusal_for
from filrouge.server.resources import Conversation
from filrouge.server.routes.common import (
    SESSION,
    IdempotencyKey,
    Segment,
    TheConversation,
    caller_of,
    server_of,
)
from filrouge.server.served import storable
from filrouge.server.wire import Json, encode, event_json, turn_json

router = APIRouter(tags=["turns"])

# JSON leaves these raw, and some versions of FastAPI end a `data:` line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

Emit = Callable[[Event], None]
# A running turn, and its events as they come. None follows the last.
Started = tuple[asyncio.Task[None], asyncio.Queue[ServerSentEvent | None]]


@router.post("/run", response_model=list[shapes.Event])
async def run(
    request: Request, body: shapes.RunRequest, idempotency_key: IdempotencyKey = None
) -> Json:
    events: list[Event] = []
    body.streaming = False
    await asyncio.shield(await _start(request, body, idempotency_key, events.append))
    return Json([event_json(event) for event in events])


async def _started(
    request: Request, body: shapes.RunRequest, idempotency_key: IdempotencyKey = None
) -> Started:
    """A dependency, since a refusal from the route's own body would come after its 200."""
    frames: asyncio.Queue[ServerSentEvent | None] = asyncio.Queue()
    task = await _start(
        request, body, idempotency_key, lambda event: frames.put_nowait(_frame(event_json(event)))
    )
    task.add_done_callback(lambda _: frames.put_nowait(None))
    return task, frames


def _frame(data: object) -> ServerSentEvent:
    return ServerSentEvent(raw_data=encode(data).decode().translate(_LINE_BREAKS))


@router.post("/run_sse", response_class=EventSourceResponse)
async def run_sse(started: Annotated[Started, Depends(_started)]) -> AsyncIterator[ServerSentEvent]:
    """One event in each `data:` line. A turn that fails ends with `{"error", "code"}`."""
    task, frames = started
    while frame := await frames.get():
        yield frame
    if error := task.exception():
        refusal = refusal_for(error)
        details = {"error_type": refusal.code, "error_message": refusal.detail}
        details_and_time = {**details, "timestamp": time.time()}
        yield _frame(
            {"error": refusal.detail, "code": refusal.code, "error_details": details_and_time}
        )


async def _start(
    request: Request, body: shapes.RunRequest, key: str | None, emit: Emit
) -> asyncio.Task[None]:
    """Whatever can be refused is refused here, before a stream has begun."""
    user = server_of(request).user(caller_of(request), body.app_name, body.user_id)
    conversation = user.conversation(body.session_id)
    user.served.check_writes(user.who, body.state_delta)
    config = RunConfig(
        streaming_mode=StreamingMode.SSE if body.streaming else StreamingMode.NONE,
        custom_metadata=_checked_metadata(conversation, body.custom_metadata),
    )
    if any(part.function_response for part in body.new_message.parts):
        return await _start_answers(conversation, body, emit)
    message = _checked_message(conversation, body.new_message)
    asked = [part.model_dump(exclude_none=True) for part in body.new_message.parts]
    message_id = await conversation.message_id(key, [asked, body.state_delta or {}])
    if not user.served.takes_messages:
        raise Refusal(
            503,
            "no_model",
            f"This server has no model, so {user.served.name} cannot answer a message. "
            "Its tools still work. The operator can give one with --model.",
        )

    async def send(runner: ConversationRunner) -> None:
        items = runner.stream(
            message,
            timeout_seconds=conversation.timeout,
            message_id=message_id,
            state_delta=body.state_delta,
        )
        emitted = False
        async for item in items:
            if isinstance(item, Event):
                emitted = True
                emit(item)
            elif not emitted:  # a retry of a completed turn, which ran nothing
                for event in item.events:
                    emit(event)

    return conversation.start(send, config)


def _checked_metadata(
    conversation: Conversation, metadata: dict[str, Any] | None
) -> dict[str, Any] | None:
    """ADK copies it into the agent's events, where the library and the applications keep notes."""
    reserved = (key for key in metadata or () if key == OUR_NAME or key.startswith(("_", "adk")))
    if metadata and (conversation.served.bundled or any(reserved)):
        raise forbidden("A client may not set this customMetadata.")
    storable("customMetadata", metadata)
    return metadata or None


def _checked_message(conversation: Conversation, message: shapes.Message) -> types.Content:
    if any(part.inline_data for part in message.parts) and conversation.served.bundled:
        raise forbidden(f"A message to {conversation.served.name} is text.")
    parts = [p.for_adk() for p in message.parts if p.inline_data or (p.text or "").strip()]
    if not parts:
        raise InvalidInput("The message is empty.")
    return types.Content(role="user", parts=parts)


async def _start_answers(
    conversation: Conversation, body: shapes.RunRequest, emit: Emit
) -> asyncio.Task[None]:
    """ADK's clients answer a confirmation with a function response. Only its yes or no is used."""
    answers = [_verdict(part) for part in body.new_message.parts]
    if body.state_delta:
        raise InvalidInput("The answer to a confirmation cannot change state.")
    await conversation.load()

    async def answer(runner: ConversationRunner) -> None:
        for request_id, confirmed in answers:
            for event in (await _answer(conversation, runner, request_id, confirmed)).events:
                emit(event)

    return conversation.start(answer)


def _verdict(part: shapes.Part) -> tuple[str, bool]:
    answer = part.function_response
    if answer is None or part.text or part.inline_data:
        raise InvalidInput("Send the answer to a confirmation in a message of its own.")
    if answer.name not in ("adk_request_confirmation", "adk_request_input"):
        raise forbidden("The only function response a client may send answers a confirmation.")
    response: Any = answer.response
    if isinstance(response.get("response"), str):  # as ADK's own page sends it
        with contextlib.suppress(ValueError, RecursionError):
            response = json.loads(response["response"])
    if not isinstance(response, dict) or not isinstance(response.get("confirmed"), bool):
        raise InvalidInput('The answer to a confirmation is {"confirmed": true} or false.')
    return answer.id, response["confirmed"]


async def _answer(
    conversation: Conversation, runner: ConversationRunner, request_id: str, confirmed: bool
) -> Turn:
    answer = runner.approve if confirmed else runner.reject
    try:
        return await answer(request_id, timeout_seconds=conversation.timeout)
    except InvalidInput as error:
        raise not_found(str(error)) if repr(request_id) in str(error) else error from None


@router.post(SESSION + "/tools/{tool}", response_model=shapes.Turn)
async def call_tool(
    conversation: TheConversation,
    tool: Segment,
    args: Annotated[dict[str, Any] | None, Body()] = None,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Run one of the application's client tools, with no model. The body is its arguments."""
    served = conversation.served
    if tool not in served.client_tools:
        allowed = ", ".join(served.client_tools) or "none"
        raise forbidden(f"A client may not call {tool!r:.80}. Those of {served.name}: {allowed}.")
    storable("arguments", args)
    message_id = await conversation.message_id(idempotency_key, [tool, args or {}])
    turn = await conversation.run(
        lambda runner: runner.call(
            tool, args, timeout_seconds=conversation.timeout, message_id=message_id
        )
    )
    return Json(turn_json(turn))


@router.post(SESSION + "/approvals/{approval_id}/approve", response_model=shapes.Turn)
async def approve(conversation: TheConversation, approval_id: Segment) -> Json:
    """A second answer returns the first turn."""
    return await _decide(conversation, approval_id, True)


@router.post(SESSION + "/approvals/{approval_id}/reject", response_model=shapes.Turn)
async def reject(conversation: TheConversation, approval_id: Segment) -> Json:
    return await _decide(conversation, approval_id, False)


async def _decide(conversation: Conversation, request_id: str, confirmed: bool) -> Json:
    await conversation.load()
    turn = await conversation.run(lambda r: _answer(conversation, r, request_id, confirmed))
    return Json(turn_json(turn))
