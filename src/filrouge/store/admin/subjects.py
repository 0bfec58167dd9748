"""What the conversations with no message are about, from the first text given to a tool."""

import json
from collections.abc import Sequence

from filrouge.store.appending import TITLE_LENGTH
from filrouge.store.database import SEQ_BITS, Database

_OPENING_EVENTS = 24
_LONGEST_CALL = 4000
_AT_A_TIME = 50

_OPENING_CALLS = (
    "SELECT session_id, body FROM filrouge_sessions AS s JOIN filrouge_events"
    f" ON id > sid << {SEQ_BITS} AND id <= (sid << {SEQ_BITS}) + {_OPENING_EVENTS}"
    " WHERE s.app_name = ? AND s.user_id = ? AND session_id IN ({places})"
    f" AND length(body) <= {_LONGEST_CALL} AND body LIKE ? ORDER BY id"
)


async def subjects(
    db: Database, app_name: str, user_id: str, session_ids: Sequence[str]
) -> dict[str, str]:
    found: dict[str, str] = {}
    for start in range(0, len(session_ids), _AT_A_TIME):
        some = session_ids[start : start + _AT_A_TIME]
        query = _OPENING_CALLS.format(places=", ".join("?" * len(some)))
        for row in await db.fetch(query, app_name, user_id, *some, '%"function_call"%'):
            if text := _first_text(row["body"]):
                found.setdefault(row["session_id"], text)
    return found


def _first_text(body: str) -> str:
    parts = (json.loads(body).get("content") or {}).get("parts") or ()
    calls = (part.get("function_call") or {} for part in parts)
    values = (value for call in calls for value in (call.get("args") or {}).values())
    texts = (" ".join(value.split()) for value in values if isinstance(value, str))
    return next(filter(None, texts), "")[:TITLE_LENGTH]
