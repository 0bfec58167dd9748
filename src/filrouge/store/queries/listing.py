"""Conversations, most recent first, a page at a time."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

from filrouge.errors import InvalidInput
from filrouge.store.database import Address, Database, Row
from filrouge.store.filters import narrowed

T = TypeVar("T")
MAX_PAGE = 10_000


@dataclass(frozen=True)
class Page(Generic[T]):
    """Some of the results of a query, and where the next ones start."""

    items: list[T]
    next_cursor: str | None  # None on the last page


@dataclass(frozen=True)
class Conversation:
    """A conversation as a list shows it."""

    app_name: str
    user_id: str
    session_id: str
    title: str | None  # the start of the user's first message
    created: float
    updated: float
    events: int
    total_tokens: int

    @classmethod
    def of(cls, row: Row) -> "Conversation":
        names = (*Address._fields, "title", "created", "updated", "last_seq", "total_tokens")
        return cls(*(row[name] for name in names))

    @property
    def address(self) -> Address:
        return Address(self.app_name, self.user_id, self.session_id)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"A page holds 1 to {MAX_PAGE} items, not {limit}.")


def bad_cursor(cursor: str) -> InvalidInput:
    return InvalidInput(f"{cursor!r:.60} is not a cursor that an earlier page gave.")


def _position(cursor: str) -> tuple[float, int]:
    try:
        listed, sid = cursor.split("~")
        if math.isfinite(float(listed)) and 0 <= int(sid) < 2**63:
            return float(listed), int(sid)
    except ValueError:
        pass
    raise bad_cursor(cursor)


async def _apps_of(db: Database, user_id: str) -> list[str]:
    """One index probe for each app, where DISTINCT would read all the user's conversations."""
    where, args = narrowed(user_id=user_id)
    query = f"SELECT app_name FROM filrouge_sessions WHERE {where} AND app_name > ?"
    apps = [""]
    while rows := await db.fetch(f"{query} ORDER BY app_name LIMIT 1", *args, apps[-1]):
        apps.append(rows[0]["app_name"])
    return apps[1:]


async def list_conversations(
    db: Database, app_name: str | None, user_id: str | None, limit: int, cursor: str | None
) -> Page[Conversation]:
    """Every page is one range of an index."""
    check_limit(limit)
    after = _position(cursor) if cursor else ()
    apps = await _apps_of(db, user_id) if app_name is None and user_id is not None else [app_name]
    rows = []
    for app in apps:
        where, args = narrowed(app_name=app, user_id=user_id)
        if after:
            where += " AND (listed, sid) < (?, ?)"
        rows += await db.fetch(
            f"SELECT * FROM filrouge_sessions WHERE {where}"
            f" ORDER BY listed DESC, sid DESC LIMIT {limit + 1:d}",
            *args,
            *after,
        )
    rows.sort(key=lambda row: (row["listed"], row["sid"]), reverse=True)
    last = rows[limit - 1] if len(rows) > limit else None
    return Page(
        [Conversation.of(row) for row in rows[:limit]],
        f"{last['listed']!r}~{last['sid']}" if last else None,
    )
