"""The keys of large scopes, kept so that a load fetches only those that have changed.

Versions grow within a scope and a deleted key keeps its row, so the rows after the last version
seen bring a copy up to date. What breaks that rule, an erasure or an import, starts a new epoch.
"""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field

from filrouge.store.database import Address, Transaction
from filrouge.store.lazy_state import StoredKey

MAX_BYTES = 128 * 2**20
SMALLEST_BYTES = 16_000  # a smaller scope is as quickly fetched whole
_KEY_BYTES = 300

# The store's epoch and, for a conversation's own keys, its token.
Origin = tuple[int, int]


async def start_new_epoch(tx: Transaction) -> int:
    (row,) = await tx.fetch("UPDATE filrouge_epoch SET number = number + 1 RETURNING number")
    return int(row["number"])


def _size(stored: StoredKey | None) -> int:
    return _KEY_BYTES + len(stored.text or "") if stored else 0


@dataclass(frozen=True)
class ScopeKeys:
    """All the keys of one scope, as of one version. It is shared, and never changes."""

    origin: Origin = (0, 0)
    version: int = 0
    keys: dict[str, StoredKey] = field(default_factory=dict)
    deleted: frozenset[str] = frozenset()
    size: int = 0

    def updated(self, origin: Origin, newer: Mapping[str, StoredKey]) -> "ScopeKeys":
        if not newer:
            return self
        return ScopeKeys(
            origin,
            max(stored.version for stored in newer.values()),
            self.keys | dict(sorted(newer.items())),
            self.deleted.difference(newer).union(k for k in newer if newer[k].text is None),
            self.size + sum(_size(newer[key]) - _size(self.keys.get(key)) for key in newer),
        )


NO_KEYS = ScopeKeys()


class KeyCache:
    """The large scopes that were last loaded."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.size = self.epoch = 0
        self._scopes: OrderedDict[Address, ScopeKeys] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, owner: Address) -> ScopeKeys:
        return self._scopes.get(owner, NO_KEYS)

    def put(self, owner: Address, scope: ScopeKeys) -> None:
        with self._lock:
            self.size -= self._scopes.pop(owner, NO_KEYS).size
            if SMALLEST_BYTES <= scope.size <= self.max_bytes and scope.origin[0] >= self.epoch:
                self._scopes[owner] = scope
                self.size += scope.size
            while self.size > self.max_bytes:
                self.size -= self._scopes.popitem(last=False)[1].size

    def clear(self, epoch: int = 0) -> None:
        """From now on, keep nothing that was read before `epoch`."""
        with self._lock:
            self.epoch = epoch
            self._scopes.clear()
            self.size = 0
