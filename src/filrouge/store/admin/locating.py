"""Finds conversations by name, and fills in the names that a command was not given."""

from collections.abc import Sequence

from filrouge.errors import InvalidInput
from filrouge.store.database import Address, Database, Scope
from filrouge.store.filters import bytewise, narrowed
from filrouge.store.queries.listing import Conversation

_SHOWN = 6
_BATCH = 200
_OPTIONS = {"app_name": "--app", "user_id": "--user", "session_id": "--session"}


def ambiguous(option: str, choices: list[str]) -> InvalidInput:
    more = ", …" if len(choices) > _SHOWN else ""
    names = ", ".join(map(repr, choices[:_SHOWN]))
    return InvalidInput(f"There are several to choose from: give {option} ({names}{more}).")


async def find_conversation(
    db: Database, session_id: str, app_name: str | None, user_id: str | None
) -> Conversation:
    where, args = narrowed(app_name=app_name, user_id=user_id, session_id=session_id.strip())
    rows = await db.fetch(f"SELECT * FROM filrouge_sessions WHERE {where} LIMIT 100", *args)
    if not rows:
        raise InvalidInput(f"There is no conversation {session_id!r}{_of(app_name, user_id)}.")
    for column in ("app_name", "user_id"):
        if len(choices := sorted({row[column] for row in rows})) > 1:
            raise ambiguous(_OPTIONS[column], choices)
    return Conversation.of(rows[0])


def _of(app_name: str | None, user_id: str | None) -> str:
    return (f" of user {user_id!r}" if user_id else "") + (f" in {app_name!r}" if app_name else "")


async def _choices(db: Database, column: str, given: dict[str, str | None]) -> list[str]:
    where, args = narrowed(**given)
    query = " UNION ".join(
        f"SELECT {bytewise(column, db.dialect)} FROM filrouge_{table}"
        f" WHERE {where} AND {column} <> ''"
        for table in ("sessions", "keys")
    )
    rows = await db.fetch(f"{query} ORDER BY 1 LIMIT {_SHOWN + 1}", *args, *args)
    return [row[column] for row in rows]


async def locate(
    db: Database, app_name: str | None, user_id: str | None, session_id: str | None, scope: Scope
) -> Address:
    if session_id is not None:
        return (await find_conversation(db, session_id, app_name, user_id)).address
    given = {"app_name": app_name, "user_id": user_id, "session_id": None}
    for part, (column, option) in zip(Scope, _OPTIONS.items(), strict=True):
        if given[column] is not None:
            continue
        choices = await _choices(db, column, given)
        if len(choices) == 1:
            given[column] = choices[0]
        elif part > scope:
            break
        elif choices:
            raise ambiguous(option, choices)
        else:
            missing = ("app", "user", "conversation")[part]
            raise InvalidInput(f"There is no {missing}{_of(app_name, user_id)} in this store.")
    narrowed(**given)  # checks the names
    return Address(*(name or "" for name in given.values()))


async def missing(db: Database, addresses: Sequence[Address]) -> list[Address]:
    gone: list[Address] = []
    for start in range(0, len(addresses), _BATCH):
        batch = addresses[start : start + _BATCH]
        rows = await db.fetch(
            f"WITH given (app, owner, name) AS (VALUES {', '.join(['(?, ?, ?)'] * len(batch))})"
            " SELECT * FROM given WHERE NOT EXISTS (SELECT 1 FROM filrouge_sessions"
            " WHERE app_name = app AND user_id = owner AND session_id = name)",
            *(name for address in batch for name in address),
        )
        gone += (Address(*row.values()) for row in rows)
    return gone
