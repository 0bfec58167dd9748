"""Deletes the conversations that have been idle for too long."""

from collections.abc import Sequence

from filrouge.store.database import Database
from filrouge.store.deleting import delete_session
from filrouge.store.filters import narrowed
from filrouge.store.queries.listing import Conversation

BATCH = 100  # for each transaction, so that live writers never wait long
_IDLE = "listed < ? AND updated < ?"


async def idle_conversations(
    db: Database, before: float, app_name: str | None, user_id: str | None
) -> list[Conversation]:
    where, args = narrowed(app_name=app_name, user_id=user_id)
    rows = await db.fetch(
        "SELECT app_name, user_id, session_id, title, created, updated, last_seq, total_tokens"
        f" FROM filrouge_sessions WHERE {where} AND {_IDLE} ORDER BY listed, sid",
        *args,
        before,
        before,
    )
    return [Conversation.of(row) for row in rows]


async def prune(
    db: Database, conversations: Sequence[Conversation], before: float
) -> list[Conversation]:
    still_idle = (
        "SELECT 1 FROM filrouge_sessions WHERE app_name = ? AND user_id = ? AND session_id = ?"
        f" AND {_IDLE}{' FOR UPDATE' if db.dialect == 'postgres' else ''}"
    )
    deleted = []
    for start in range(0, len(conversations), BATCH):
        async with db.transaction() as tx:
            for conversation in conversations[start : start + BATCH]:
                if await tx.fetch(still_idle, *conversation.address, before, before):
                    await delete_session(tx, conversation.address)
                    deleted.append(conversation)
    return deleted
