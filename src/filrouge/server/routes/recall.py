"""What a conversation's turns have recalled, and whether its user keeps it out of memory."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, StrictBool
from pydantic.alias_generators import to_camel

from filrouge.conversation.turn import Summary
from filrouge.memory.references import looked_up
from filrouge.server.routes.common import SESSION, Limit, TheConversation
from filrouge.store import UserMemory

router = APIRouter(tags=["memory"])

_LAST_POSITION = 2**28


class _Shape(BaseModel):
    """With its fields in camel case."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class MemoryChoice(_Shape):
    """Whether the user's other conversations may not recall this one."""

    kept_out: StrictBool


class RecallingTurn(_Shape):
    """A turn that quoted earlier messages, or whose embedder failed. `eventId` is its last."""

    position: int
    turn_id: str
    event_id: str
    quotations: int
    warning: str | None


class ConversationMemory(MemoryChoice):
    """`crosses` says whether this application recalls across a user's conversations."""

    crosses: bool
    turns: list[RecallingTurn]


class RecalledPassage(_Shape):
    """A passage, and where it was said. A note has no `sessionId`."""

    author: str
    timestamp: float
    text: str
    session_id: str | None
    event_id: str | None


def _memory(conversation: TheConversation) -> UserMemory:
    return UserMemory(conversation.server.store, *conversation.address[:2])


@router.get(SESSION + "/memory")
async def memory(
    conversation: TheConversation,
    limit: Limit = 100,
    before: Annotated[int, Query(ge=1, le=_LAST_POSITION)] = _LAST_POSITION,
) -> ConversationMemory:
    """The latest turns that recalled something, newest first. `before` is a `position`."""
    log, memory = await conversation.load(), _memory(conversation)
    rows = await memory.recalling_turns(log.sid, before, limit)
    outline, summaries = log.outline, (Summary.parse(row.pop("summary")) for row in rows)
    return ConversationMemory(
        kept_out=await memory.is_kept_out(log.address.session_id),
        crosses=conversation.served.crosses_conversations,
        turns=[
            RecallingTurn(**row, quotations=len(summary.recalled), warning=summary.recall_warning)
            for row, summary in zip(rows, summaries, strict=True)
            if outline.is_live(row["position"]) and (summary.recalled or summary.recall_warning)
        ],
    )


@router.put(SESSION + "/memory")
async def choose_memory(conversation: TheConversation, choice: MemoryChoice) -> MemoryChoice:
    """Keep the conversation out of the user's memory, or let it in again. It is not deleted."""
    await conversation.load()
    await _memory(conversation).keep_out(conversation.address.session_id, choice.kept_out)
    return choice


@router.get(SESSION + "/memory/recalled")
async def recalled(
    conversation: TheConversation, position: Annotated[int, Query(ge=1, lt=_LAST_POSITION)]
) -> list[RecalledPassage]:
    """What the turn at a `position` recalled, less what was since deleted or rewound elsewhere."""
    log, memory = await conversation.load(), _memory(conversation)
    rows = await memory.recalling_turns(log.sid, position + 1, 1)
    summary = Summary.parse(
        rows[0]["summary"] if rows and rows[0]["position"] == position else None
    )
    return [RecalledPassage(**vars(each)) for each in await looked_up(memory, summary.recalled)]
