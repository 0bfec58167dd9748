"""ADK's routes for sessions."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from fastapi.responses import StreamingResponse

from filrouge.conversation import ConversationRunner
from filrouge.errors import InvalidInput
from filrouge.server import shapes
from filrouge.server.large_answers import whole_session
from filrouge.server.refusals import forbidden, not_found
from filrouge.server.resources import Conversation
from filrouge.server.routes.common import SESSION, USER, TheConversation, TheUser
from filrouge.server.shares import body_weight
from filrouge.server.wire import Json, encode, session_json
from filrouge.store.admin import Admin

router = APIRouter(tags=["sessions"])


@router.get(USER + "/sessions", response_model=list[shapes.Session])
async def list_sessions(user: TheUser) -> Response:
    """All of them, with their state. `conversations` is paged."""
    sessions = await Admin(user.server.store).sessions(
        user.names["app_name"], user.names["user_id"]
    )

    async def pieces() -> AsyncIterator[bytes]:  # each session repeats the shared state
        yield b"["
        for index, session in enumerate(sessions):
            yield b"," * bool(index) + encode(session_json(session))
            await asyncio.sleep(0)
        yield b"]"

    return StreamingResponse(pieces(), media_type=Json.media_type)


@router.post(USER + "/sessions", response_model=shapes.Session)
async def create_session(user: TheUser, body: shapes.NewSession | None = None) -> Json:
    body = body or shapes.NewSession.model_validate({})
    if body.events:
        raise forbidden("A client may not write events.")
    session_id = (body.session_id or "").strip() or str(uuid.uuid4())
    return await _create(user.conversation(session_id), body.state)


@router.post(SESSION, response_model=shapes.Session)
async def create_session_with_id(
    conversation: TheConversation, state: Annotated[shapes.State | None, Body()] = None
) -> Json:
    """The body is the state."""
    return await _create(conversation, state)


async def _create(conversation: Conversation, state: shapes.State | None) -> Json:
    session_id = conversation.address.session_id
    if "/" in session_id or session_id in (".", "..") or not session_id.isprintable():
        raise InvalidInput("A session id is one printable segment of a URL.")
    conversation.served.check_writes(conversation.who, state)
    await conversation.server.quotas.check_new(conversation.address, body_weight())
    session = await conversation.server.store.create_session(**conversation.names, state=state)
    return Json(session_json(session))


@router.get(SESSION, response_model=shapes.Session)
async def get_session(conversation: TheConversation) -> Response:
    return await whole_session(conversation)


@router.patch(SESSION, response_model=shapes.Session)
async def update_session(conversation: TheConversation, body: shapes.StateChange) -> Response:
    """Waits for the turns that are ahead of it."""
    conversation.served.check_writes(conversation.who, body.state_delta)

    async def change(_: object) -> dict[str, Any]:
        return body.state_delta

    await conversation.run(lambda _: conversation.write(change))
    return await get_session(conversation)


@router.delete(SESSION)
async def delete_session(conversation: TheConversation) -> None:
    """Its files go with it. `user:` keys stay."""
    server = conversation.server
    await server.store.delete_session(**conversation.names)
    await server.files.delete(conversation.address)
    if on_delete := conversation.served.on_delete:
        await on_delete(server.store, **conversation.names)


@router.post(SESSION + "/rewind", response_model=shapes.Session)
async def rewind_session(conversation: TheConversation, body: shapes.Rewind) -> Response:
    """Go back to before an invocation or a turn. `user:` and `app:` keys and files stay."""

    async def rewind(runner: ConversationRunner) -> None:
        try:
            target = body.rewind_before_invocation_id
            await runner.rewind(target, timeout_seconds=conversation.timeout)
        except InvalidInput as error:
            raise not_found(str(error)) from None

    await conversation.load()
    await conversation.run(rewind)
    return await get_session(conversation)
