"""Pieces of SQL that narrow and order a query, the same way on every backend."""

from filrouge.events.values import check_name
from filrouge.store.database import Dialect


def narrowed(**names: str | None) -> tuple[str, list[object]]:
    """SQL that compares each column that was given a name, and its arguments."""
    given = {
        column: check_name(column.replace("_", " "), name)
        for column, name in names.items()
        if name is not None
    }
    return " AND ".join(f"{column} = ?" for column in given) or "TRUE", list(given.values())


def bytewise(column: str, dialect: Dialect) -> str:
    """A text column to order by. PostgreSQL would otherwise follow its server's language."""
    return f'{column} COLLATE "C"' if dialect == "postgres" else column
