"""Copies a whole store into an empty one, on any backend."""

from collections.abc import Collection, Iterable

from filrouge.errors import InvalidInput
from filrouge.store.admin.raw import BATCH, Progress, RawDatabase, open_raw, require_store
from filrouge.store.app_tables import AppTables
from filrouge.store.database import Transaction
from filrouge.store.memory.sources import MEMORY_TABLES
from filrouge.store.queries.schemas import stored_schemas
from filrouge.store.service import Store, engine_of

# Not the leases, whose holders are connected to the source. A trigger fills the search index.
TABLES = [
    f"filrouge_{name}"
    for name in ("sessions", "events", "keys", "key_log", "values", "receipts", "turns", "usage")
] + MEMORY_TABLES
_LAST_VERSION = (
    "(SELECT coalesce(max(version), 1) FROM (SELECT version FROM filrouge_keys"
    " UNION ALL SELECT version FROM filrouge_key_log) AS versions)"
)
_RESUME_NUMBERING = {
    "sqlite": [f"UPDATE filrouge_versions SET last_value = {_LAST_VERSION}"],
    "postgres": [
        f"SELECT setval('filrouge_versions', {_LAST_VERSION})",
        "SELECT setval(pg_get_serial_sequence('filrouge_sessions', 'sid'), max(sid))"
        " FROM filrouge_sessions",
        "SELECT setval(pg_get_serial_sequence('filrouge_notes', 'note'), max(note))"
        " FROM filrouge_notes",
    ],
}


async def _tables_of(store: Store) -> dict[str, list[str]]:
    async with engine_of(store).db.transaction(read_only=True) as tx:
        return {schema.name: [*schema.tables] for schema in await stored_schemas(tx)}


async def _require_empty(target: Store) -> None:
    for tables in [TABLES, *(await _tables_of(target)).values()]:
        for table in tables:
            if await engine_of(target).db.fetch(f"SELECT 1 FROM {table} LIMIT 1"):
                raise InvalidInput(
                    f"The target is not empty ({table} has rows), and `copy` does not merge. "
                    "Nothing was changed."
                )


async def _copy_tables(
    source: RawDatabase, tx: Transaction, tables: list[str], progress: Progress
) -> dict[str, int]:
    counts = {t: (await source.fetch(f"SELECT count(*) AS n FROM {t}"))[0]["n"] for t in tables}
    done, total = 0, sum(counts.values())
    for table in reversed(tables[len(TABLES) :]):
        await tx.execute(f"DELETE FROM {table}")  # what a migration has just seeded
    for table in tables:
        columns = await source.columns(table)
        names = ", ".join(f'"{column}"' for column in columns)
        insert = f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})"
        async for rows in source.batches(f"SELECT {names} FROM {table}", BATCH):
            try:
                await tx.execute_many(insert, [tuple(row.values()) for row in rows])
            except Exception as error:  # SQLite holds values that PostgreSQL refuses
                cause = " ".join(str(error).split())
                raise InvalidInput(f"Nothing was copied: writing {table} failed: {cause}") from None
            progress(done := done + len(rows), total)
    for statement in _RESUME_NUMBERING[tx.dialect]:
        await tx.execute(statement)
    if tx.dialect == "postgres":
        await tx.execute(f"ANALYZE {', '.join(tables)}")
    return counts


async def copy_store(
    source_uri: str,
    target: Store,
    schemas: Iterable[AppTables],
    without: Collection[str],
    progress: Progress,
) -> dict[str, int]:
    await require_store(source_uri)
    known = {schema.name: schema for schema in schemas}
    async with Store(source_uri) as source:
        wanted = [name for name in await _tables_of(source) if name not in without]
        if unknown := [name for name in wanted if name not in known]:
            raise InvalidInput(
                f"The store has the tables of {', '.join(map(repr, unknown))}, which this command "
                "cannot create. Name each Schema with --schema MODULE:NAME, or leave it behind "
                f"with --without {unknown[0]}. Nothing was copied."
            )
        await _require_empty(target)
        for name in wanted:
            for store in (source, target):  # brings both to the same version
                async with known[name].transaction(store):
                    pass
        declared = await _tables_of(target)
        tables = TABLES + [table for name in wanted for table in declared[name]]
        async with open_raw(source_uri) as raw, engine_of(target).db.transaction() as tx:
            return await _copy_tables(raw, tx, tables, progress)
