"""The routes that run a turn: a message, a tool call, an edit, another answer or another try."""

import asyncio
from collections.abc import Awaitable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from google.adk.agents import RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.events import Event
from google.genai import types

from filrouge.conversation import ConversationRunner, Turn
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME
from filrouge.server import shapes, streaming
from filrouge.server.drafts import Emit
from filrouge.server.refusals import Refusal, forbidden
from filrouge.server.resources import Conversation
from filrouge.server.routes.answers import answers_in
from filrouge.server.routes.common import (
    SESSION,
    IdempotencyKey,
    Segment,
    TheConversation,
    caller_of,
    server_of,
)
from filrouge.server.served import storable
from filrouge.server.streaming import OR_A_STREAM, Work, whole_or_streamed
from filrouge.server.wire import Json, event_json, turn_json

router = APIRouter(tags=["turns"])


@router.post("/run", response_model=list[shapes.Event])
async def run(
    request: Request, body: shapes.RunRequest, idempotency_key: IdempotencyKey = None
) -> Json:
    events: list[Event] = []
    body.streaming = False
    conversation, works, config = await _asked(request, body, idempotency_key)
    await asyncio.shield(streaming.start(conversation, works, events.append, config))
    return Json([event_json(event) for event in events])


@router.post("/run_sse", response_class=Response, responses=OR_A_STREAM)
async def run_sse(
    request: Request, body: shapes.RunRequest, idempotency_key: IdempotencyKey = None
) -> Response:
    """One event in each `data:` line. A turn that fails ends with `{"error", "code"}`."""
    return streaming.streamed(*await _asked(request, body, idempotency_key))


async def _asked(
    request: Request, body: shapes.RunRequest, key: str | None
) -> tuple[Conversation, list[Work], RunConfig]:
    """Whatever can be refused is refused here, before a stream has begun."""
    user = server_of(request).user(caller_of(request), body.app_name, body.user_id)
    conversation = user.conversation(body.session_id)
    user.served.check_writes(user.who, body.state_delta)
    config = RunConfig(
        streaming_mode=StreamingMode.SSE if body.streaming else StreamingMode.NONE,
        custom_metadata=_checked_metadata(conversation, body.custom_metadata),
    )
    if any(part.function_response for part in body.new_message.parts):
        if body.state_delta:
            raise InvalidInput("The answer to a request cannot change state.")
        return conversation, await answers_in(conversation, body.new_message.parts), config
    message = _checked_message(conversation, body.new_message)
    message_id = await conversation.message_id(key, _identity(body.new_message, body.state_delta))
    _check_model(conversation)

    def send(runner: ConversationRunner, emit: Emit | None) -> Awaitable[Turn]:
        return runner.turn(
            message,
            timeout_seconds=conversation.timeout,
            message_id=message_id,
            state_delta=body.state_delta,
            on_event=emit,
        )

    return conversation, [send], config


def _identity(message: shapes.Message, state_delta: shapes.State | None) -> list[object]:
    """What makes two requests with one `Idempotency-Key` the same."""
    return [[part.model_dump(exclude_none=True) for part in message.parts], state_delta or {}]


def _check_model(conversation: Conversation) -> None:
    if not conversation.served.takes_messages:
        raise Refusal(
            503,
            "no_model",
            f"This server has no model, so {conversation.served.name} cannot answer a message. "
            "Its tools still work. The operator can give one with --model.",
        )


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


@router.post(SESSION + "/edit", response_model=shapes.Turn, responses=OR_A_STREAM)
async def edit(
    request: Request,
    conversation: TheConversation,
    body: shapes.Edit,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Send a message in place of an earlier one, and of all that followed it."""
    conversation.served.check_writes(conversation.who, body.state_delta)
    if any(part.function_response for part in body.new_message.parts):
        raise InvalidInput("An edited message cannot answer a call.")
    message = _checked_message(conversation, body.new_message)
    asked = [body.invocation_id, *_identity(body.new_message, body.state_delta)]
    message_id = await conversation.message_id(idempotency_key, asked)
    _check_model(conversation)
    return await whole_or_streamed(
        request,
        conversation,
        lambda runner, emit: runner.edit(
            body.invocation_id,
            message,
            timeout_seconds=conversation.timeout,
            message_id=message_id,
            state_delta=body.state_delta,
            on_event=emit,
        ),
    )


@router.post(SESSION + "/regenerate", response_model=shapes.Turn, responses=OR_A_STREAM)
async def regenerate(
    request: Request, conversation: TheConversation, idempotency_key: IdempotencyKey = None
) -> Response:
    """Replace the answer to the last message. The calls that it made are kept, not run again."""
    message_id = await conversation.message_id(idempotency_key, "regenerate")
    _check_model(conversation)
    return await whole_or_streamed(
        request,
        conversation,
        lambda runner, emit: runner.regenerate(
            timeout_seconds=conversation.timeout, message_id=message_id, on_event=emit
        ),
    )


@router.post(SESSION + "/resume", response_model=shapes.Turn, responses=OR_A_STREAM)
async def resume(request: Request, conversation: TheConversation) -> Response:
    """Go on with the last turn, which failed, timed out or was stopped."""
    await conversation.load()
    _check_model(conversation)
    return await whole_or_streamed(
        request,
        conversation,
        lambda runner, emit: runner.resume(timeout_seconds=conversation.timeout, on_event=emit),
    )
