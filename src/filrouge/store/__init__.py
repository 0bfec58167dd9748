"""Storage: events, keys and leases, on SQLite and PostgreSQL.

The layers above import from here, or from `admin`. Of these names, only `Store` is public.
"""

from filrouge.store.database import Address, Scope, Spend, Write, scope_of
from filrouge.store.leases import Lease
from filrouge.store.log import ConversationLog
from filrouge.store.service import Store, address_of
from filrouge.store.session import ABSENT, StoredKey, StoredSession
from filrouge.store.tasks import uninterrupted
from filrouge.store.tracing import traced

__all__ = [
    "ABSENT",
    "Address",
    "ConversationLog",
    "Lease",
    "Scope",
    "Spend",
    "Store",
    "StoredKey",
    "StoredSession",
    "Write",
    "address_of",
    "scope_of",
    "traced",
    "uninterrupted",
]
