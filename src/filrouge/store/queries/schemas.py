"""What the store knows of applications' tables, without importing any application."""

import json
import logging
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from filrouge.store.database import Database, Row, Transaction

_COLUMNS = {
    "sqlite": "SELECT name FROM pragma_table_info(?)",
    "postgres": "SELECT attname AS name FROM pg_attribute WHERE attrelid = to_regclass(?)",
}

logger = logging.getLogger("filrouge")


@dataclass(frozen=True, eq=False)
class Declaration:
    """One application's tables, as its code declares them or as the store has recorded them."""

    name: str
    tables: Sequence[str]  # parents first
    # Table to the columns to blank; None deletes the row.
    user_rows: Mapping[str, Sequence[str] | None]

    @classmethod
    def of(cls, row: Row) -> "Declaration":
        description = json.loads(row["description"])
        user_rows = {item["table"]: item["anonymise"] for item in description.get("user_rows", [])}
        return cls(row["name"], description.get("tables", []), user_rows)

    @cached_property
    def text(self) -> str:
        user_rows = [{"table": table, "anonymise": kept} for table, kept in self.user_rows.items()]
        return json.dumps({"tables": list(self.tables), "user_rows": user_rows})


# An erasure may come before any use of a schema that has gained `user_rows`.
_declared: "weakref.WeakKeyDictionary[Declaration, None]" = weakref.WeakKeyDictionary()


def declare(
    name: str, tables: Sequence[str], user_rows: Mapping[str, Sequence[str] | None]
) -> Declaration:
    declaration = Declaration(name, tables, user_rows)
    _declared[declaration] = None
    return declaration


async def _extended(db: Database | Transaction, old: Declaration, new: Declaration) -> Declaration:
    """Only a migration takes a table away, because a process with older code may still start."""

    async def has(table: str, columns: Sequence[str] = ()) -> bool:
        found = {row["name"].lower() for row in await db.fetch(_COLUMNS[db.dialect], table)}
        return bool(found) and found >= {column.strip('"').lower() for column in columns}

    tables = [table for table in new.tables if table in old.tables or await has(table)]
    if not set(tables) > set(old.tables):
        tables = list(dict.fromkeys((*old.tables, *tables)))
    user_rows = dict(old.user_rows)
    for table, blanked in new.user_rows.items():
        before = user_rows.get(table, [])
        # The stricter of the two holds: deleting, or else blanking the columns of both.
        both = None if before is None or blanked is None else [*dict.fromkeys((*before, *blanked))]
        is_new = table not in user_rows or both != before
        if is_new and await has(table, ["app_name", "user_id", *(both or ())]):
            user_rows[table] = both
    return Declaration(old.name, tables, user_rows)


async def extend_description(db: Database, declaration: Declaration) -> None:
    """Record the tables and `user_rows` that were declared without a new migration."""
    query = "SELECT * FROM filrouge_schemas WHERE name = ?"
    while rows := await db.fetch(query, declaration.name):
        old = Declaration.of(rows[0])
        new = await _extended(db, old, declaration)
        if new.text == old.text:
            for table in declaration.user_rows.keys() - new.user_rows.keys():
                logger.warning("Erasures miss %s: it lacks a column that user_rows needs.", table)
            return
        async with db.transaction() as tx:
            await tx.execute(
                "UPDATE filrouge_schemas SET description = ? WHERE name = ? AND description = ?",
                new.text,
                old.name,
                rows[0]["description"],
            )


async def stored_schemas(tx: Transaction) -> list[Declaration]:
    """What the store has recorded, and what this process's schemas of the same names add."""
    schemas = []
    for row in await tx.fetch("SELECT * FROM filrouge_schemas WHERE name <> '' ORDER BY name"):
        known = Declaration.of(row)
        for declaration in filter(None, (ref() for ref in _declared.keyrefs())):
            if declaration.name == known.name:
                known = await _extended(tx, known, declaration)
        tables = list(dict.fromkeys((*known.tables, *known.user_rows)))
        ordered = {table: known.user_rows[table] for table in tables if table in known.user_rows}
        schemas.append(Declaration(known.name, tables, ordered))
    return schemas
