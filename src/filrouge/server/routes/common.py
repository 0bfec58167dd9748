"""What a route asks for: the server, the caller, and whose data the path names."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request

from filrouge.server.identity import Identity
from filrouge.server.resources import Conversation, Server, User
from filrouge.store import working_for

USER = "/apps/{app_name}/users/{user_id}"
SESSION = USER + "/sessions/{session_id}"

Segment = Annotated[str, Path(min_length=1, max_length=512)]
Limit = Annotated[int, Query(ge=1, le=500)]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="A retry with the same key acts once."),
]


def server_of(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


def caller_of(request: Request) -> Identity:
    who: Identity = request.state.who
    return who


async def _user(request: Request, app_name: Segment, user_id: Segment) -> AsyncIterator[User]:
    # Afresh, because a request may inherit the context of the one before it on its connection.
    with working_for(app_name, user_id, afresh=True):
        yield server_of(request).user(caller_of(request), app_name, user_id)


async def _conversation(user: "TheUser", session_id: Segment) -> Conversation:
    return user.conversation(session_id)


def guard_for(app_name: str) -> Any:
    """What precedes an application's own routes, and stands behind `kit.server.TheUser`."""

    async def guard(request: Request) -> AsyncIterator[None]:
        request.state.is_admin = caller_of(request).admin
        request.state.caller_id = caller_of(request).user
        request.state.reach_user = partial(server_of(request).user, caller_of(request), app_name)
        if user_id := request.path_params.get("user_id"):  # even if the route forgot `TheUser`
            request.state.reach_user(str(user_id))
        with working_for(app_name, str(user_id or caller_of(request).user), afresh=True):
            yield

    return Depends(guard)


TheUser = Annotated[User, Depends(_user)]
TheConversation = Annotated[Conversation, Depends(_conversation)]
