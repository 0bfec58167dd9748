"""Tells a backend that its caller is inside one of its transactions, and must not wait for it."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class OpenTransaction:
    """A task that it starts inherits it, and may outlive it."""

    place: object  # the file or the backend
    writes: bool
    is_open: bool = True


_enclosing: ContextVar[tuple[OpenTransaction, ...]] = ContextVar("filrouge_sql", default=())


def enclosing(place: object) -> list[OpenTransaction]:
    return [each for each in _enclosing.get() if each.is_open and each.place == place]


@contextlib.contextmanager
def inside_transaction(place: object, *, writes: bool) -> Iterator[None]:
    opened = OpenTransaction(place, writes)
    # Never reset, because a generator may be closed from another context.
    _enclosing.set((*(each for each in _enclosing.get() if each.is_open), opened))
    try:
        yield
    finally:
        opened.is_open = False
