"""Reads state from outside any turn."""

from typing import Any

from filrouge.errors import InvalidInput
from filrouge.events.values import check_key, decode_value, is_temp
from filrouge.store.admin.locating import ambiguous, find_conversation
from filrouge.store.database import Address, Database, Scope, scope_of
from filrouge.store.filters import bytewise, narrowed
from filrouge.store.queries.key_history import KeyChange, key_history


def check_stored_key(key: str) -> str:
    if is_temp(check_key(key)):
        raise InvalidInput(f"{key!r} lasts for one turn, and is never stored.")
    return key


async def read_scopes(db: Database, address: Address) -> dict[Scope, dict[str, Any]]:
    query = (
        "SELECT key, value FROM filrouge_keys WHERE app_name = ? AND user_id = ?"
        f" AND session_id = ? AND value IS NOT NULL ORDER BY {bytewise('key', db.dialect)}"
    )
    scopes = {}
    async with db.transaction(read_only=True) as tx:
        for scope in (scope for scope in Scope if address[scope]):
            rows = await tx.fetch(query, *address.scope(scope))
            scopes[scope] = {row["key"]: decode_value(row["value"]) for row in rows}
    return scopes


async def trace_key(
    db: Database, key: str, app_name: str | None, user_id: str | None, session_id: str | None
) -> list[KeyChange]:
    if session_id is not None:
        address = (await find_conversation(db, session_id, app_name, user_id)).address
        app_name, user_id, session_id = address
    if app_name is None:
        where, args = narrowed(user_id=None if scope_of(key) is Scope.APP else user_id)
        rows = await db.fetch(
            f"SELECT DISTINCT app_name FROM filrouge_keys WHERE {where} AND key = ?",
            *args,
            key,
        )
        if not rows:
            return []
        if len(rows) > 1:
            raise ambiguous("--app", sorted(row["app_name"] for row in rows))
        app_name = rows[0]["app_name"]
    return await key_history(db, app_name, user_id, key, session_id)
