"""Chooses the backend that a URL or path names."""

import os
import re
from pathlib import Path

from filrouge.errors import InvalidInput
from filrouge.store.backends.sqlite import SqliteDatabase
from filrouge.store.database import Database


def open_database(uri: str | os.PathLike[str] | None) -> Database:
    if uri is None:
        return SqliteDatabase(None)
    location = os.fspath(uri)
    scheme, separator, rest = location.partition("://")
    if separator:
        kind = scheme.lower().partition("+")[0]  # SQLAlchemy's URLs also name a driver
        if kind in ("postgresql", "postgres"):
            from filrouge.store.backends.postgres import PostgresDatabase

            return PostgresDatabase(location)
        if kind != "sqlite":
            raise InvalidInput(
                f"Unknown database scheme {scheme!r:.40}: give a path, sqlite:///path "
                "or postgresql://user:password@host/name."
            )
        location = rest.removeprefix("/") or ":memory:"
    elif re.search(r"^postgres(ql)?(\+\w+)?:|\b(password|dbname)=", location, re.IGNORECASE):
        raise InvalidInput("Write a PostgreSQL address as postgresql://user:password@host/name.")
    if location == ":memory:":
        return SqliteDatabase(None)
    if not location.strip() or "\0" in location:
        raise InvalidInput(f"The database path {location!r} is empty or malformed.")
    return SqliteDatabase(Path(location).expanduser().absolute())
