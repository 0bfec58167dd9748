"""An app's or a user's sessions with their state, as ADK lists them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from google.adk.sessions import Session

from filrouge.events.values import check_name, decode_value
from filrouge.store.database import Database


async def sessions_of(db: Database, app_name: str, user_id: str | None) -> Iterator[Session]:
    """Oldest first, each built when it is asked for.

    As with ADK's services, they share the objects of their `user:` and `app:` keys.
    """
    args = [check_name("app name", app_name)]
    if user_id is not None:
        args.append(check_name("user id", user_id))
    where = "app_name = ?" + ("" if user_id is None else " AND user_id IN ('', ?)")
    async with db.transaction(read_only=True) as tx:
        rows = await tx.fetch(
            f"SELECT updated, user_id, session_id FROM filrouge_sessions WHERE {where}", *args
        )
        keys = await tx.fetch(
            "SELECT user_id, session_id, key, value FROM filrouge_keys"
            f" WHERE {where} AND value IS NOT NULL",
            *args,
        )
    shared: dict[str, dict[str, Any]] = defaultdict(dict)
    own: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for user, name, key, text in map(dict.values, keys):
        if name:
            own[user, name][key] = text
        else:
            shared[user][key] = decode_value(text)

    def session(updated: float, user: str, name: str) -> Session:
        state = {key: decode_value(text) for key, text in own[user, name].items()}
        listed = Session(id=name, app_name=app_name, user_id=user, last_update_time=updated)
        listed.state = state | shared[""] | shared[user]
        return listed

    return (session(*row) for row in sorted(tuple(row.values()) for row in rows))
