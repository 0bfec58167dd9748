"""The conditions that narrow a query to an app, a user or a conversation."""

from filrouge.events.values import check_name


def narrowed(**names: str | None) -> tuple[str, list[object]]:
    """SQL that compares each column that was given a name, and its arguments."""
    given = {
        column: check_name(column.replace("_", " "), name)
        for column, name in names.items()
        if name is not None
    }
    return " AND ".join(f"{column} = ?" for column in given) or "TRUE", list(given.values())
