"""Each value that a key has had."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from filrouge.events.values import check_key, check_name, decode_value
from filrouge.store.database import Address, Database, Row, Scope, scope_of
from filrouge.store.filters import bytewise, narrowed
from filrouge.store.large_values import whole_log


@dataclass(frozen=True)
class KeyChange:
    """One write to a key, as `Store.key_history` returns it.

    `user_id` and `session_id` are the writer's; None if it had none or was erased.
    `previous` is None if the key was absent, and `value` is None if the write `deleted` it.
    """

    key: str
    value: Any
    previous: Any
    deleted: bool
    timestamp: float
    user_id: str | None
    session_id: str | None
    agent: str | None
    tool: str | None


def changes_in(log: Iterable[Row]) -> list[KeyChange]:
    """From rows of the key log, in the order of their versions."""
    latest: dict[tuple[str, str, str], str | None] = {}
    changes = []
    for row in log:
        place = row["user_id"], row["session_id"], row["key"]
        changes.append(
            KeyChange(
                key=row["key"],
                value=decode_value(row["value"]),
                previous=decode_value(latest.get(place)),
                deleted=row["value"] is None,
                timestamp=row["written"],
                user_id=row["from_user"] or None,
                session_id=row["from_session"] or None,
                agent=row["agent"],
                tool=row["tool"],
            )
        )
        latest[place] = row["value"]
    return changes


async def key_history(
    db: Database, app_name: str, user_id: str | None, key: str, session_id: str | None
) -> list[KeyChange]:
    """A user or a conversation left as None stands for all of them."""
    scope = scope_of(check_key(key))
    where, args = narrowed(
        app_name=check_name("app name", app_name),
        user_id=None if scope is Scope.APP else user_id,
        session_id=session_id if scope is Scope.SESSION else None,
    )
    shared = "".join(f" AND {column} = ''" for column in Address._fields[scope + 1 :])
    query = f"SELECT * FROM filrouge_key_log WHERE {where}{shared} AND key = ?"
    order = f"version, written, {bytewise('session_id', db.dialect)}"  # a fork repeats versions
    async with db.transaction(read_only=True) as tx:
        return changes_in(await whole_log(tx, f"{query} ORDER BY {order}", *args, key))


async def latest_changes(db: Database, address: Address, key: str, limit: int) -> list[KeyChange]:
    async with db.transaction(read_only=True) as tx:
        rows = await whole_log(
            tx,
            "SELECT * FROM filrouge_key_log WHERE app_name = ? AND user_id = ? AND session_id = ?"
            " AND key = ? ORDER BY version DESC LIMIT ?",
            *address.scope(scope_of(check_name("key", key))),
            *(key, limit + 1),  # one more, for what the first overwrote
        )
    return changes_in(reversed(rows))[-limit:]
