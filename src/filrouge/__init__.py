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
    "ConversationBusy",
    "ConversationRunner",
    "FilrougeError",
    "InvalidInput",
    "InvalidState",
    "Key",
    "MissingExtra",
    "ModelUnavailable",
    "StateConflict",
    "StateGuard",
    "Store",
    "StoreUnavailable",
    "Turn",
    "TurnTimeout",
    "atomic",
    "run_agent_turn",
]

if TYPE_CHECKING:
    from filrouge.conversation import Budget, ConversationRunner, Turn, run_agent_turn
    from filrouge.state import Key, StateGuard, atomic
    from filrouge.store import Store
else:
    # Importing ADK takes seconds, and `filrouge --help` does not need it.
    _HOMES = {
        "conversation": ("Budget", "ConversationRunner", "Turn", "run_agent_turn"),
        "state": ("Key", "StateGuard", "atomic"),
        "store": ("Store",),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"filrouge.{home}"), name)
        raise AttributeError(f"module 'filrouge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
