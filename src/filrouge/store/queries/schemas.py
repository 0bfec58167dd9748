"""What the store knows of applications' tables, without importing any application."""

import json
from dataclasses import dataclass

from filrouge.store.database import Transaction


@dataclass(frozen=True)
class StoredSchema:
    """The store's record of one application's tables."""

    name: str
    tables: list[str]  # parents first
    user_rows: dict[str, list[str] | None]  # table to the columns to blank; None deletes the row


async def stored_schemas(tx: Transaction) -> list[StoredSchema]:
    schemas = []
    for row in await tx.fetch("SELECT * FROM filrouge_schemas WHERE name <> '' ORDER BY name"):
        description = json.loads(row["description"])
        tables = description.get("tables", [])
        declared = {item["table"]: item["anonymise"] for item in description.get("user_rows", [])}
        tables += [table for table in declared if table not in tables]
        ordered = {table: declared[table] for table in tables if table in declared}
        schemas.append(StoredSchema(row["name"], tables, ordered))
    return schemas
