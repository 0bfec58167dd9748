"""The error tree, by who must act.

FilrougeError
├── the caller: wait, retry or correct the request
│   ├── TurnTimeout
│   ├── ConversationBusy
│   ├── BudgetExceeded
│   ├── StateConflict
│   └── InvalidInput
├── the developer: change the code
│   ├── InvalidState
│   └── ConfigurationError
└── the operator: fix the installation or a service
    ├── MissingExtra
    ├── StoreUnavailable
    └── ModelUnavailable

Where ADK defines the error (`StaleSessionError`, `AlreadyExistsError`, `SessionNotFoundError`),
filrouge raises ADK's.
"""

from typing import Literal

ModelFailure = Literal[
    "outage", "rate_limit", "timeout", "empty", "cut_short", "refused", "malformed"
]


class FilrougeError(Exception):
    """The root of every error that filrouge defines."""


class TurnTimeout(FilrougeError, TimeoutError):
    """The turn ran out of time. What it committed stays, and the next turn works."""


class ConversationBusy(FilrougeError):
    """Another turn holds the conversation. Nothing was stored."""


class BudgetExceeded(FilrougeError):
    """A token cap is reached, so the next model call did not start."""

    def __init__(self, scope: str, cap: int, usage: int) -> None:
        super().__init__(scope, cap, usage)
        self.scope = scope
        self.cap = cap
        self.usage = usage

    def __str__(self) -> str:
        return f"The {self.scope} budget is spent: {self.usage} tokens used, cap {self.cap}."


class StateConflict(FilrougeError):
    """Someone else changed or holds a key that this write depends on. Nothing was written."""

    def __init__(self, key: str, writer: str) -> None:
        super().__init__(key, writer)
        self.key = key
        self.writer = writer

    def __str__(self) -> str:
        return f"State key {self.key!r} was changed by {self.writer}; nothing was written."


class InvalidInput(FilrougeError, ValueError):
    """A file, name or argument cannot be used. The message names the cause."""


class InvalidState(FilrougeError, ValueError):
    """A value cannot be stored, or does not have its key's type. The message names the key."""


class ConfigurationError(FilrougeError):
    """The pieces are assembled in a way that cannot keep the guarantees."""


class MissingExtra(FilrougeError, ImportError):
    """An optional dependency is not installed."""

    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra: pip install 'filrouge[{extra}]' "
            f"(in a clone: pip install '.[{extra}]')"
        )
        self.extra = extra


class StoreUnavailable(FilrougeError):
    """The database cannot be reached, written or recognised."""


class ModelUnavailable(FilrougeError):
    """The model is not configured, refused the request or did not answer.

    `reason` tells a reply that was `empty`, `cut_short` before its first word, `refused` for
    safety or a `malformed` tool call from a `rate_limit`, a `timeout`, and any other `outage`.
    """

    def __init__(self, *args: object, reason: ModelFailure = "outage") -> None:
        super().__init__(*args)
        self.reason = reason
