"""The replies that this process is streaming, for a client that comes back in the middle of one."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from google.adk.events import Event

from filrouge.events.words import text_of
from filrouge.store import Address

Emit = Callable[[Event], None]


@dataclass
class Draft:
    """A reply that is not stored yet: its first partial event, and its text so far."""

    first: Event
    pieces: list[str] = field(default_factory=list)


@dataclass
class Progress:
    """How far a turn has got: the number of its stored events, and each speaker's draft."""

    stored: int = 0
    drafts: dict[tuple[str, str | None], Draft] = field(default_factory=dict)

    def add(self, event: Event) -> None:
        speaker = event.author, event.branch
        if not event.partial:
            self.stored += 1
            if event.content or event.error_code:
                self.drafts.pop(speaker, None)
        elif text := text_of(event.content):
            self.drafts.setdefault(speaker, Draft(event)).pieces.append(text)


class Drafts:
    """The progress of this process's turns, by conversation."""

    def __init__(self) -> None:
        self._running: dict[Address, Progress] = {}

    def of(self, address: Address) -> Progress | None:
        return self._running.get(address)

    @contextlib.contextmanager
    def kept(self, address: Address, emit: Emit) -> Iterator[Emit]:
        """Gives an `emit` that also keeps the drafts. A queued turn emits nothing yet."""
        progress = Progress()

        def keep_and_emit(event: Event) -> None:
            self._running[address] = progress
            progress.add(event)
            emit(event)

        try:
            yield keep_and_emit
        finally:
            if self._running.get(address) is progress:
                del self._running[address]
