"""Storage: events, keys and leases, on SQLite and PostgreSQL.

The layers above import from here, or from `admin`. Users import from `filrouge`.
"""

from filrouge.store.app_tables import AppTables, UserRows
from filrouge.store.database import (
    SEQ_BITS,
    SEQ_MASK,
    Address,
    Row,
    Scope,
    Spend,
    Transaction,
    TurnRow,
    Write,
    scope_of,
)
from filrouge.store.in_flight import working_for
from filrouge.store.large_values import weight_of
from filrouge.store.lazy_state import ABSENT, LazyState, StoredKey
from filrouge.store.leases import Lease, held_by_callers
from filrouge.store.log import ConversationLog
from filrouge.store.memory.segments import SEGMENT_EVENTS, in_batches
from filrouge.store.memory.sources import Extent, Message, Span
from filrouge.store.memory.vectors import Chunk
from filrouge.store.queries.key_history import KeyChange
from filrouge.store.service import Store, address_of, dependants_of
from filrouge.store.session import StoredSession
from filrouge.store.sizes import Scales, Size
from filrouge.store.slow_store import SlowStore
from filrouge.store.stopping import stop_turn, turn_holder
from filrouge.store.tasks import AnyLoopLock, uninterrupted
from filrouge.store.titles import (
    ConversationSummary,
    drop_title_from,
    find_conversations,
    rename_conversation,
)
from filrouge.store.tracing import traced
from filrouge.store.user_memory import UserMemory

__all__ = [
    "ABSENT",
    "SEGMENT_EVENTS",
    "SEQ_BITS",
    "SEQ_MASK",
    "Address",
    "AnyLoopLock",
    "AppTables",
    "Chunk",
    "ConversationLog",
    "ConversationSummary",
    "Extent",
    "KeyChange",
    "LazyState",
    "Lease",
    "Message",
    "Row",
    "Scales",
    "Scope",
    "Size",
    "SlowStore",
    "Span",
    "Spend",
    "Store",
    "StoredKey",
    "StoredSession",
    "Transaction",
    "TurnRow",
    "UserMemory",
    "UserRows",
    "Write",
    "address_of",
    "dependants_of",
    "drop_title_from",
    "find_conversations",
    "held_by_callers",
    "in_batches",
    "rename_conversation",
    "scope_of",
    "stop_turn",
    "traced",
    "turn_holder",
    "uninterrupted",
    "weight_of",
    "working_for",
]
