"""Conversations that remember, for Google's Agent Development Kit."""

from importlib import import_module
from typing import TYPE_CHECKING

from filrouge.application import Application
from filrouge.errors import (
    BudgetExceeded,
    ConfigurationError,
    ConversationBusy,
    FilrougeError,
    InvalidInput,
    InvalidState,
    MissingExtra,
    ModelUnavailable,
    StateConflict,
    StoreUnavailable,
    TurnTimeout,
)

__all__ = [
    "Application",
    "Budget",
    "BudgetExceeded",
    "ConfigurationError",
    "Conflict",
    "ConversationBusy",
    "ConversationRunner",
    "FilrougeError",
    "HandOver",
    "InvalidInput",
    "InvalidState",
    "Key",
    "KeyChange",
    "MemoryService",
    "MissingExtra",
    "ModelCall",
    "ModelUnavailable",
    "Pending",
    "Quotation",
    "Recall",
    "StateConflict",
    "StateGuard",
    "Store",
    "StoreUnavailable",
    "ToolCall",
    "Turn",
    "TurnTimeout",
    "Usage",
    "atomic",
    "editable",
    "run_agent_turn",
]

if TYPE_CHECKING:
    from filrouge.conversation import Budget, ConversationRunner, Turn, run_agent_turn
    from filrouge.conversation.hand_over import HandOver
    from filrouge.conversation.pending import Pending, editable
    from filrouge.conversation.turn import ModelCall, ToolCall, Usage
    from filrouge.memory.quoting import Quotation
    from filrouge.memory.recall import Recall
    from filrouge.memory.service import MemoryService
    from filrouge.state import Key, StateGuard, atomic
    from filrouge.state.run import Conflict
    from filrouge.store import KeyChange, Store
else:
    # Importing ADK takes seconds, and `filrouge --help` does not need it.
    _HOMES = {
        "conversation": ("Budget", "ConversationRunner", "Turn", "run_agent_turn"),
        "conversation.hand_over": ("HandOver",),
        "conversation.pending": ("Pending", "editable"),
        "conversation.turn": ("ModelCall", "ToolCall", "Usage"),
        "memory.quoting": ("Quotation",),
        "memory.recall": ("Recall",),
        "memory.service": ("MemoryService",),
        "state.run": ("Conflict",),
        "state": ("Key", "StateGuard", "atomic"),
        "store": ("KeyChange", "Store"),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"filrouge.{home}"), name)
        raise AttributeError(f"module 'filrouge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
