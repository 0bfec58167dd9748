"""When the running turn times out, for code that must decide how long it can wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float | None] = ContextVar("filrouge_deadline", default=None)


def set_deadline(seconds: float | None) -> None:
    """For the current task and those that it starts."""
    _deadline.set(None if seconds is None else time.monotonic() + seconds)


def seconds_left() -> float | None:
    """The time until the running turn times out. None outside a turn, or with no timeout."""
    deadline = _deadline.get()
    return None if deadline is None else max(deadline - time.monotonic(), 0)


@contextmanager
def retry_within(seconds: float) -> Iterator[None]:
    """In this block, a model fails at once if its server asks for a longer wait than `seconds`."""
    left = seconds_left()
    token = _deadline.set(time.monotonic() + (seconds if left is None else min(seconds, left)))
    try:
        yield
    finally:
        _deadline.reset(token)
