"""A user's conversations: listing them, finding some, and naming one."""

from typing import Annotated

from fastapi import APIRouter, Query

from filrouge.errors import InvalidInput
from filrouge.events.words import words_of
from filrouge.server import shapes
from filrouge.server.resources import User
from filrouge.server.routes.common import SESSION, USER, Limit, TheConversation, TheUser
from filrouge.store import find_conversations, rename_conversation

router = APIRouter(tags=["memory"])

SEARCHED_BY_SUBJECT = 500


@router.get(USER + "/conversations")
async def conversations(
    user: TheUser,
    limit: Limit = 50,
    cursor: str | None = None,
    search: Annotated[str, Query(max_length=200)] = "",
) -> shapes.Conversations:
    """Most recent first. Pass `next` as `cursor`. A `search` has one page."""
    if not search.strip():
        return await _page(user, limit, cursor)
    if cursor:
        raise InvalidInput("A search has one page, so it takes no cursor.")
    found = {
        each.session_id: shapes.Listed(
            id=each.session_id,
            title=each.title,
            last_update_time=each.updated,
            excerpt=each.excerpt,
        )
        for each in await find_conversations(user.store, user.app_name, user.user_id, search, limit)
    }
    words = words_of(search)
    for each in (await _page(user, SEARCHED_BY_SUBJECT, None)).conversations if words else ():
        own = words_of(each.subject or "")
        if all(any(word.startswith(wanted) for word in own) for wanted in words):
            found.setdefault(each.id, each)
    listed = sorted(found.values(), key=lambda each: each.last_update_time, reverse=True)
    return shapes.Conversations(conversations=listed[:limit])


async def _page(user: User, limit: int, cursor: str | None) -> shapes.Conversations:
    admin = user.server.admin
    page = await admin.conversations(user.app_name, user.user_id, limit=limit, cursor=cursor)
    untitled = [each.session_id for each in page.items if each.title is None]
    subjects = await admin.subjects(user.app_name, user.user_id, untitled)
    listed = [
        shapes.Listed(
            id=each.session_id,
            title=each.title,
            subject=subjects.get(each.session_id),
            create_time=each.created,
            last_update_time=each.updated,
        )
        for each in page.items
    ]
    return shapes.Conversations(conversations=listed, next=page.next_cursor)


@router.put(SESSION + "/title")
async def rename(conversation: TheConversation, body: shapes.Title) -> shapes.Title:
    """It keeps its date and its place in the list."""
    await conversation.load()
    await rename_conversation(conversation.server.store, conversation.address, body.title)
    return shapes.Title(title=" ".join(body.title.split()))
