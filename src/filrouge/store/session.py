"""A loaded session, and what the store must remember about it between appends."""

import asyncio
import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.adk.sessions import Session
from pydantic import PrivateAttr

from filrouge.events.deltas import Writes
from filrouge.events.values import decode_value
from filrouge.store.database import Address, Spend, TurnRow, scope_of
from filrouge.store.leases import Lease


class Cell(NamedTuple):
    version: int = 0
    text: str | None = None
    writer: str | None = None


ABSENT = Cell()


class Carried(NamedTuple):
    """Writes that an event shows but that are stored already, and the receipts that it settles."""

    writes: Writes
    receipts: Sequence[str]


@dataclass
class Head:
    token: int
    seq: int
    address: Address = field(compare=False)
    sid: int = field(compare=False)
    marks: str = field(default="{}", compare=False)
    cells: dict[str, Cell] = field(default_factory=dict, compare=False, repr=False)
    seen: list[int] = field(default_factory=lambda: [0, 0, 0], compare=False)
    receipts: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    appending: asyncio.Lock = field(default_factory=asyncio.Lock, compare=False)
    in_doubt: bool = field(default=False, compare=False)  # a call may have committed unseen
    # What rides along with the next commits, so that a turn makes no commit just for it.
    lease: Lease | None = field(default=None, compare=False)
    turn: TurnRow | None = field(default=None, compare=False)
    usage: list[Spend] = field(default_factory=list, compare=False)
    carried: dict[str, Carried] = field(default_factory=dict, compare=False, repr=False)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Head":
        fields = self.token, self.seq, self.address, self.sid, self.marks
        return Head(*fields, dict(self.cells), list(self.seen), dict(self.receipts))

    def __reduce__(self) -> tuple[Any, ...]:
        return Head, (self.token, self.seq, self.address, self.sid, self.marks, self.cells)

    def absorb(
        self, state: dict[str, Any], rows: Iterable[Sequence[Any]], own: Mapping[str, str | None]
    ) -> None:
        """Bring `state` up to date. Commits may be answered out of order, so versions decide."""
        for key, version, text, writer in rows:
            if version <= self.cells.get(key, ABSENT).version:
                continue
            text = own.get(key, text)
            self.cells[key] = Cell(version, text, writer)
            self.seen[scope_of(key)] = max(self.seen[scope_of(key)], version)
            self.restore(state, key)

    def restore(self, state: dict[str, Any], key: str) -> None:
        # Through `dict`, because a guarded state would send the write to the running call.
        if (text := self.cells.get(key, ABSENT).text) is None:
            dict.pop(state, key, None)
        else:
            dict.__setitem__(state, key, decode_value(text))


class StoredSession(Session):
    _head: Head = PrivateAttr()

    @classmethod
    def at(cls, head: Head, updated: float) -> "StoredSession":
        app_name, user_id, session_id = head.address
        session = cls(id=session_id, app_name=app_name, user_id=user_id, last_update_time=updated)
        session._head = head
        return session

    @property
    def head(self) -> Head:
        return self.__pydantic_private__["_head"]  # type: ignore[index, no-any-return]

    def __copy__(self) -> "StoredSession":
        # A copy must go stale when the original moves on, as any other reader would.
        twin = super().__copy__()
        twin._head = copy.deepcopy(self.head)
        return twin
