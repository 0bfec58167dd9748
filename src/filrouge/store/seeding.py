"""Creates a conversation whose first state leaves the existing `user:` and `app:` keys alone."""

import contextlib
from collections.abc import Mapping
from typing import Any

from filrouge.errors import StateConflict
from filrouge.events.deltas import writes_in
from filrouge.store.database import Address, Scope, scope_of
from filrouge.store.engine import Engine
from filrouge.store.session import StoredSession

_KEYS_AT_A_TIME = 500


async def create(engine: Engine, address: Address, seed: Mapping[str, Any]) -> StoredSession:
    """The commit checks that the keys that were absent still are."""
    shared = [key for key in writes_in(seed) if scope_of(key) != Scope.SESSION]
    while True:
        absent = await _absent_keys(engine, address, shared)
        present = set(shared) - set(absent)
        state = {key: value for key, value in seed.items() if key not in present}
        with contextlib.suppress(StateConflict):
            return await engine.create(address, state, reads=absent)


async def _absent_keys(engine: Engine, address: Address, keys: list[str]) -> dict[str, int]:
    """With their versions: a key that was deleted has one."""
    absent = dict.fromkeys(keys, 0)
    for start in range(0, len(keys), _KEYS_AT_A_TIME):
        some = keys[start : start + _KEYS_AT_A_TIME]
        for row in await engine.db.fetch(
            "SELECT key, version, value IS NULL AS is_deleted FROM filrouge_keys"
            " WHERE app_name = ? AND user_id IN ('', ?) AND session_id = ''"
            f" AND key IN ({', '.join('?' * len(some))})",
            address.app_name,
            address.user_id,
            *some,
        ):
            if row["is_deleted"]:
                absent[row["key"]] = row["version"]
            else:
                del absent[row["key"]]
    return absent
