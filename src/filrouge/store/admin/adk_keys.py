"""Gives an imported scope ADK's current values, and the history that its events tell."""

from collections.abc import Iterable
from typing import NamedTuple

from filrouge.store.admin.adk_source import AdkState
from filrouge.store.database import Address, Transaction

# As a key's writer, it shows that nothing in the store has changed the key since.
IMPORTER = "filrouge import-adk"


class KeyLogEntry(NamedTuple):
    """One write to import: its key, then the columns that follow `version` in the log."""

    key: str
    written: float
    from_user: str
    from_session: str
    seq: int
    agent: str | None
    tool: str | None
    value: str | None


async def _new_versions(tx: Transaction, count: int) -> Iterable[int]:
    if tx.dialect == "postgres":
        query = "SELECT nextval('filrouge_versions') AS n FROM generate_series(1, ?)"
        return sorted(row["n"] for row in await tx.fetch(query, count))
    query = "UPDATE filrouge_versions SET last_value = last_value + ? RETURNING last_value"
    last = (await tx.fetch(query, count))[0]["last_value"]
    return range(last - count + 1, last + 1)


async def settle_scope(
    tx: Transaction,
    owner: Address,
    state: AdkState,
    writes: list[KeyLogEntry],
    *,
    start: tuple[float, int],
    last_seq: int = 0,
) -> tuple[list[str], list[str]]:
    """Return the keys that changed, and those that differ but keep the store's own value.

    Deltas do not add up to the state: initial values and deleted conversations leave none. So a key
    that no event wrote dates from `start` (a time and a position), and a last entry mends the rest.
    """
    rows = await tx.fetch(
        "SELECT key, value, written_by FROM filrouge_keys"
        " WHERE app_name = ? AND user_id = ? AND session_id = ?",
        *owner,
    )
    now = {row["key"]: row["value"] for row in rows}
    # Others may use a shared key here already. A conversation's keys must follow its events.
    theirs = {row["key"] for row in rows if row["written_by"] != IMPORTER and not owner.session_id}

    def from_state(keys: Iterable[str], written: float, seq: int) -> list[KeyLogEntry]:
        origin = (written, owner.user_id, owner.session_id, seq, None, IMPORTER)
        return [KeyLogEntry(key, *origin, state.texts.get(key)) for key in sorted(keys)]

    in_events = {write.key for write in writes}
    log: list[KeyLogEntry] = []
    for entry in (
        *from_state(state.texts.keys() - in_events, *start),
        *writes,
        *from_state(in_events | now.keys(), state.updated, last_seq),
    ):
        if entry.key not in theirs and entry.value != now.get(entry.key):
            now[entry.key] = entry.value
            log.append(entry)
    latest = {}
    if log:
        numbered = list(zip(await _new_versions(tx, len(log)), log, strict=True))
        await tx.execute_many(
            "INSERT INTO filrouge_key_log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(*owner, entry.key, version, *entry[1:]) for version, entry in numbered],
        )
        latest = {entry.key: version for version, entry in numbered}
        await tx.execute_many(
            "INSERT INTO filrouge_keys VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (app_name, user_id, session_id, key) DO UPDATE"
            " SET version = excluded.version, written_by = excluded.written_by,"
            " value = excluded.value",
            [(*owner, key, version, IMPORTER, now[key]) for key, version in latest.items()],
        )
    return list(latest), sorted(k for k in theirs & state.texts.keys() if now[k] != state.texts[k])
