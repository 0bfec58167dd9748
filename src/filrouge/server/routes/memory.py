"""What is remembered, a page at a time: conversations, events, state, and who wrote a key."""

from bisect import bisect_left
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query

from filrouge.adk.redaction import redacted
from filrouge.conversation.turn import Pending
from filrouge.server import shapes
from filrouge.server.routes.common import SESSION, USER, TheConversation, TheUser
from filrouge.server.wire import Json, event_json
from filrouge.store import Scope, scope_of

router = APIRouter(tags=["memory"])

Limit = Annotated[int, Query(ge=1, le=500)]


@router.get(USER + "/conversations")
async def conversations(
    user: TheUser, limit: Limit = 50, cursor: str | None = None
) -> shapes.Conversations:
    """Most recent first. A title is the start of the first message. Pass `next` as `cursor`."""
    page = await user.server.admin.conversations(
        user.app_name, user.user_id, limit=limit, cursor=cursor
    )
    listed = [
        shapes.Listed(id=each.session_id, title=each.title, last_update_time=each.updated)
        for each in page.items
    ]
    return shapes.Conversations(conversations=listed, next=page.next_cursor)


@router.get(SESSION + "/events", response_model=shapes.Events)
async def events(
    conversation: TheConversation,
    limit: Limit = 200,
    before: Annotated[int | None, Query(ge=1)] = None,
) -> Json:
    """The latest events, oldest first, without rewound ones. Pass `next` as `before` for more."""
    log = await conversation.load()
    live = log.outline.live_positions(log.length)
    end = len(live) if before is None else bisect_left(live, before)
    start = max(end - limit, 0)
    found = await log.events(live[start:end])
    return Json({"events": list(map(event_json, found)), "next": live[start] if start else None})


@router.get(SESSION + "/state", response_model=shapes.Snapshot)
async def state(conversation: TheConversation) -> Json:
    """The session, `user:` and `app:` keys, and the calls that wait for an approval."""
    session = (await conversation.load()).session
    return Json(redacted({"state": dict(session.state), "pending": await _pending(conversation)}))


@router.get(SESSION + "/approvals", response_model=list[Pending])
async def approvals(conversation: TheConversation) -> Json:
    """The calls that wait for an answer, oldest first."""
    await conversation.load()
    return Json(redacted(await _pending(conversation)))


async def _pending(conversation: TheConversation) -> list[dict[str, object]]:
    async with conversation.runner() as runner:
        return [asdict(pending) for pending in await runner.pending()]


@router.get(SESSION + "/key-history", response_model=list[shapes.KeyWrite])
async def key_history(
    conversation: TheConversation,
    key: Annotated[str, Query(min_length=1, max_length=512)],
    limit: Limit = 50,
) -> Json:
    """A key's latest writes, oldest first.

    Of another user's write to an `app:` key, a user sees when and by which tool, and the value
    only if it is the current one.
    """
    await conversation.load()
    changes = await conversation.server.admin.latest_changes(conversation.address, key, limit)
    who, writes = conversation.who, []
    for place, change in enumerate(changes, 1):
        own = who.admin or scope_of(key) is not Scope.APP or change.user_id == who.user
        shown = own or place == len(changes)
        writes.append(
            {
                "time": change.timestamp,
                "value": redacted(change.value) if shown else None,
                "deleted": change.deleted,
                "hidden": not shown,
                "agent": change.agent,
                "tool": change.tool,
                "userId": change.user_id if own else None,
                "sessionId": change.session_id if own else None,
            }
        )
    return Json(writes)
