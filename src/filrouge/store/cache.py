"""Decoded events, lent out again only when that is as safe as decoding them anew.

Decoding is most of the cost of loading a conversation, and copying costs as much. So a decoded
event is reused if nobody still holds it and nothing in it was changed. Stored events never change,
and a conversation's token is never reused, so an entry cannot go out of date.
"""

import sys
import threading
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

from google.adk.events import Event
from pydantic import BaseModel

MAX_BYTES = 128 * 2**20
_COPY_BYTES = 10_000  # a decoded event and its witness, beside their text
_CONTAINER_BYTES = 400
_DROPPED_TOKENS = 10_000
_SCALARS = frozenset({type(None), str, int, float, bool})


class _Copy:
    """A decoded event, with a shallow copy of each container in it as a witness."""

    __slots__ = ("containers", "event", "witness")

    def __init__(self, event: Event) -> None:
        self.event = event
        self.containers: list[Any] = [event.__dict__]
        for container in self.containers:  # grows as we go
            for item in container.values() if type(container) is dict else container:
                if type(item) in _SCALARS:
                    continue
                if isinstance(item, dict | list | set):
                    self.containers.append(item)
                elif isinstance(item, BaseModel):
                    self.containers.append(item.__dict__)
        self.witness = [container.copy() for container in self.containers]


def _references_when_free() -> int:
    copy = _Copy(Event())
    return sys.getrefcount(copy.event)


_FREE = _references_when_free()


class _Entry:
    """A stored event's text, and its decoded copies."""

    __slots__ = ("body", "copies", "size")

    def __init__(self, body: str) -> None:
        self.body = body
        self.copies: list[_Copy] = []
        self.size = len(body) + 200


class EventCache:
    """The events that were last used, by conversation and position."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.size = 0
        self._sessions: OrderedDict[int, dict[int, _Entry]] = OrderedDict()
        # Deleted conversations, which a read in flight must not bring back.
        self._dropped: OrderedDict[int, None] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, token: int, seq: int, body: str, decoded: Event | None = None) -> Event:
        """Remember a stored event, and lend it."""
        event = decoded or Event.model_validate_json(body)
        with self._lock:
            if token in self._dropped:
                return event
            entries = self._sessions.setdefault(token, {})
            if seq not in entries:
                entries[seq] = _Entry(body)
                self.size += entries[seq].size
            self._keep(entries[seq], event)
            self._shrink()
        return event

    def lend(self, token: int, seqs: Iterable[int]) -> list[Event | None]:
        """The events at these positions; None for those that must be fetched."""
        with self._lock:
            entries = self._sessions.setdefault(token, {})
            self._sessions.move_to_end(token)
            lent: list[Event | None] = []
            references = sys.getrefcount
            for seq in seqs:
                if (entry := entries.get(seq)) is None:
                    lent.append(None)
                    continue
                for copy in entry.copies:
                    try:
                        if references(copy.event) == _FREE and copy.containers == copy.witness:
                            lent.append(copy.event)
                            break
                    except Exception:  # someone put in an object that cannot be compared
                        pass
                else:
                    lent.append(event := Event.model_validate_json(entry.body))
                    self._keep(entry, event)
            if not entries:
                del self._sessions[token]
            self._shrink()
            return lent

    def _keep(self, entry: _Entry, event: Event) -> None:
        # Two copies: a caller usually still holds its last load when it asks for the next.
        copy = _Copy(event)
        entry.copies = [copy, *entry.copies[:1]]
        each = len(entry.body) + max(_COPY_BYTES, _CONTAINER_BYTES * len(copy.containers))
        size = len(entry.body) + each * len(entry.copies)
        self.size += size - entry.size
        entry.size = size

    def _shrink(self) -> None:
        while self.size > self.max_bytes:
            token, entries = next(iter(self._sessions.items()))
            # Oldest first, a tenth at a time: one long conversation keeps its recent events.
            for seq in sorted(entries)[: len(entries) // 10 + 8]:
                self.size -= entries.pop(seq).size
            if not entries:
                del self._sessions[token]

    def drop(self, token: int) -> None:
        with self._lock:
            self._dropped[token] = None
            if len(self._dropped) > _DROPPED_TOKENS:
                self._dropped.popitem(last=False)
            self.size -= sum(entry.size for entry in self._sessions.pop(token, {}).values())

    def clear(self) -> None:
        with self._lock:
            self._sessions.clear()
            self.size = 0
