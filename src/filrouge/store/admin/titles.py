"""Titles for the conversations in which the user only ran commands."""

import json
from dataclasses import replace

from filrouge.store.appending import TITLE_LENGTH
from filrouge.store.database import SEQ_BITS, Database
from filrouge.store.queries.listing import Conversation

_OPENING_EVENTS = (
    f"SELECT body FROM filrouge_sessions AS s JOIN filrouge_events ON id > sid << {SEQ_BITS}"
    f" AND id <= (sid << {SEQ_BITS}) + 2"
    " WHERE s.app_name = ? AND s.user_id = ? AND session_id = ? ORDER BY id"
)


async def titled(db: Database, conversation: Conversation) -> Conversation:
    for row in () if conversation.title else await db.fetch(_OPENING_EVENTS, *conversation.address):
        for part in (json.loads(row["body"]).get("content") or {}).get("parts") or ():
            if call := part.get("function_call"):
                words = (call.get("name"), *(call.get("args") or {}).values())
                text = " ".join(word for word in words if isinstance(word, str))
                return replace(conversation, title=" ".join(text.split())[:TITLE_LENGTH])
    return conversation
