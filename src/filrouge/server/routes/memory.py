"""What is remembered, a page at a time: events, state, and who wrote a key."""

from bisect import bisect_left
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query

from filrouge.adk.redaction import redacted
from filrouge.conversation.idempotency import is_received
from filrouge.conversation.pending import Pending, pending_now
from filrouge.conversation.redoing import last_ending
from filrouge.errors import InvalidInput
from filrouge.server import shapes
from filrouge.server.identity import Identity
from filrouge.server.large_answers import last_events
from filrouge.server.resources import Server
from filrouge.server.routes.common import SESSION, USER, Limit, TheConversation, TheUser
from filrouge.server.wire import Json, event_json
from filrouge.store import Address, Scope, scope_of, turn_holder

router = APIRouter(tags=["memory"])

MOST_KEYS = 50

KeyName = Annotated[str, Query(min_length=1, max_length=512)]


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
    found = await last_events(log, live[max(end - limit, 0) : end])
    start = end - len(found)
    return Json({"events": list(map(event_json, found)), "next": live[start] if start else None})


@router.get(SESSION + "/state", response_model=shapes.Snapshot)
async def state(
    conversation: TheConversation,
    sent: Annotated[list[str], Query(max_length=MOST_KEYS, default_factory=list)],
) -> Json:
    """The keys, what waits for an answer, and whether the last turn runs or was left unfinished.

    Of the idempotency keys given as `sent`, `received` has those whose request is stored.
    """
    log = await conversation.load()
    is_running = await turn_holder(log.store, log.address) is not None
    if not is_running:
        log = await conversation.load()  # a turn may have ended meanwhile
    ending = None if is_running else await last_ending(log)
    snapshot = {
        "state": dict(log.session.state),
        "pending": list(map(asdict, await pending_now(log))),
        "running": is_running,
        "unfinished": ending and asdict(ending),
        "received": [key for key in sent if await is_received(log, key)],
    }
    return Json(redacted(snapshot))


@router.get(USER + "/state", response_model=shapes.SharedState)
async def shared_state(user: TheUser) -> Json:
    """The `user:` and `app:` keys, with which a new conversation starts."""
    scopes = await user.server.admin.state(Address(user.app_name, user.user_id, ""))
    return Json(redacted({"state": scopes[Scope.APP] | scopes[Scope.USER]}))


@router.get(SESSION + "/approvals", response_model=list[Pending])
async def approvals(conversation: TheConversation) -> Json:
    """The calls that wait for an answer, oldest first."""
    return Json(redacted(list(map(asdict, await pending_now(await conversation.load())))))


@router.get(SESSION + "/key-history", response_model=list[shapes.KeyWrite])
async def key_history(conversation: TheConversation, key: KeyName, limit: Limit = 50) -> Json:
    """A key's latest writes, oldest first.

    Of another user's write to an `app:` key, a user sees when and by which tool, and the value
    only if it is the current one.
    """
    await conversation.load()
    return await _writes(conversation.server, conversation.who, conversation.address, key, limit)


@router.get(USER + "/key-history", response_model=list[shapes.KeyWrite])
async def shared_key_history(user: TheUser, key: KeyName, limit: Limit = 50) -> Json:
    """The same, of a `user:` or `app:` key."""
    if scope_of(key) is Scope.SESSION:
        raise InvalidInput(f"{key!r:.80} belongs to a conversation: ask that for its history.")
    address = Address(user.app_name, user.user_id, "")
    return await _writes(user.server, user.who, address, key, limit)


async def _writes(server: Server, who: Identity, address: Address, key: str, limit: int) -> Json:
    await server.quotas.check_history(address, key, limit)
    changes = await server.admin.latest_changes(address, key, limit)
    writes = []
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
