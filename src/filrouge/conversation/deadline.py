"""When the running turn times out, for code that must decide how long it can wait."""

import time
from contextvars import ContextVar

_deadline: ContextVar[float | None] = ContextVar("filrouge_deadline", default=None)


def set_deadline(seconds: float | None) -> None:
    """For the current task and those that it starts."""
    _deadline.set(None if seconds is None else time.monotonic() + seconds)


def seconds_left() -> float | None:
    """None outside a turn, and in a turn with no timeout."""
    deadline = _deadline.get()
    return None if deadline is None else max(deadline - time.monotonic(), 0)
