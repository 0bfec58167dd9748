"""Storage: events, keys and leases, on SQLite and PostgreSQL.

The layers above import from here, or from `admin`. Users import from `filrouge`.
"""

from filrouge.store.app_tables import AppTables, UserRows
from filrouge.store.database import Address, Row, Scope, Spend, Transaction, Write, scope_of
from filrouge.store.leases import Lease
from filrouge.store.log import ConversationLog
from filrouge.store.queries.key_history import KeyChange
from filrouge.store.service import Store, address_of
from filrouge.store.session import ABSENT, StoredKey, StoredSession
from filrouge.store.slow_store import SlowStore
from filrouge.store.tasks import uninterrupted
from filrouge.store.tracing import traced

__all__ = [
    "ABSENT",
    "Address",
    "AppTables",
    "ConversationLog",
    "KeyChange",
    "Lease",
    "Row",
    "Scope",
    "SlowStore",
    "Spend",
    "Store",
    "StoredKey",
    "StoredSession",
    "Transaction",
    "UserRows",
    "Write",
    "address_of",
    "scope_of",
    "traced",
    "uninterrupted",
]
