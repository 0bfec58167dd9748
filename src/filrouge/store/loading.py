"""Loads a session with its keys and receipts, as of one moment."""

from filrouge.store.database import Address, Database, Row, Scope, scope_of
from filrouge.store.key_cache import NO_KEYS, KeyCache, ScopeKeys
from filrouge.store.lazy_state import LazyState, StoredKey
from filrouge.store.session import Cursor, StoredSession

_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"
# The last condition names the partial index. SQLite seeks by the first of the two.
_KEYS = f"""
    SELECT 'key', key, version, value, written_by, 0, 0, 0, 0 FROM filrouge_keys
    WHERE {_SCOPE} AND version > ? AND version > 0
"""
# One statement, so that the position, the keys and the receipts are of one moment.
_LOAD = f"""
    SELECT 'session' AS kind, '' AS name, last_seq AS number, marks AS body, '' AS writer,
        sid, token, updated, (SELECT number FROM filrouge_epoch LIMIT 1) AS epoch
        FROM filrouge_sessions WHERE {_SCOPE}
    UNION ALL SELECT * FROM ({_KEYS} UNION ALL {_KEYS} UNION ALL {_KEYS}) AS keys
        WHERE EXISTS (SELECT 1 FROM filrouge_sessions WHERE {_SCOPE})
    UNION ALL SELECT 'receipt', receipt_id, 0, body, '', 0, 0, 0, 0 FROM filrouge_receipts
        WHERE sid = (SELECT sid FROM filrouge_sessions WHERE {_SCOPE})
"""


async def load(db: Database, cache: KeyCache, address: Address) -> StoredSession | None:
    """The session with its state, and no events yet."""
    owners = [address.scope(scope) for scope in Scope]
    known = [cache.get(owner) for owner in owners]
    while True:
        since = [arg for s in Scope for arg in (*owners[s], known[s].version)]
        rows = await db.fetch(_LOAD, *address, *since, *address, *address)
        found = next((row for row in rows if row["kind"] == "session"), None)
        if found is None:
            cache.put(address, NO_KEYS)
            return None
        if found["epoch"] > cache.epoch:
            cache.clear(found["epoch"])
        origins = [(found["epoch"], found["token"] if s is Scope.SESSION else 0) for s in Scope]
        outdated = [s for s in Scope if known[s].version and known[s].origin != origins[s]]
        if not outdated:
            break
        known = [NO_KEYS if s in outdated else known[s] for s in Scope]
    newer: list[dict[str, StoredKey]] = [{} for _ in Scope]
    for row in rows:
        if row["kind"] == "key":
            stored = StoredKey(row["number"], row["body"], row["writer"])
            newer[scope_of(row["name"])][row["name"]] = stored
    scopes = [known[s].updated(origins[s], newer[s]) for s in Scope]
    for owner, scope in zip(owners, scopes, strict=True):
        cache.put(owner, scope)
    return _session(address, found, scopes, rows)


def _session(address: Address, row: Row, scopes: list[ScopeKeys], rows: list[Row]) -> StoredSession:
    cursor = Cursor(row["token"], row["number"], address, row["sid"], row["body"])
    cursor.receipts = {each["name"]: each["body"] for each in rows if each["kind"] == "receipt"}
    cursor.seen = [scope.version for scope in scopes]
    # The largest first: a dict is copied into an empty one five times faster.
    for scope in sorted(scopes, key=lambda scope: -(len(scope.keys) // 1000)):
        cursor.keys.update(scope.keys)
    session = StoredSession.at(cursor, row["updated"])
    session.state = state = LazyState(cursor.keys)
    for scope in scopes:
        for key in scope.deleted:
            del state[key]
    return session
