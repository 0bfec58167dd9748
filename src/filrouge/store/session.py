"""A loaded session, and what the store must remember about it between appends."""

import copy
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from google.adk.sessions import Session
from pydantic import PrivateAttr

from filrouge.events.deltas import Writes
from filrouge.events.values import decode_value
from filrouge.store.database import Address, Spend, TurnRow, scope_of
from filrouge.store.lazy_state import ABSENT, LazyState, StoredKey
from filrouge.store.leases import Lease
from filrouge.store.tasks import AnyLoopLock


class ShownReceipts(NamedTuple):
    """Writes that an event shows but that are stored already, and the receipts that it settles."""

    writes: Writes
    receipts: Sequence[str]


@dataclass
class Cursor:
    """How far one loaded copy has read a conversation. Only `store/` writes to it."""

    token: int
    seq: int
    address: Address = field(compare=False)
    sid: int = field(compare=False)
    outline: str = field(default="{}", compare=False)
    keys: dict[str, StoredKey] = field(default_factory=dict, compare=False, repr=False)
    seen: list[int] = field(default_factory=lambda: [0, 0, 0], compare=False)
    receipts: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    appending: AnyLoopLock = field(default_factory=AnyLoopLock, compare=False)
    loaded: float = field(default_factory=time.monotonic, compare=False)
    # For each key, the last large value that this copy has had the store keep.
    kept: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    store: object = field(default=None, compare=False, repr=False)  # the `Store` that loaded it
    in_doubt: bool = field(default=False, compare=False)  # a call may have committed unseen
    # What rides along with the next commits, so that a turn makes no commit just for it.
    lease: Lease | None = field(default=None, compare=False)
    turn: TurnRow | None = field(default=None, compare=False)
    usage: list[Spend] = field(default_factory=list, compare=False)
    shown_receipts: dict[str, ShownReceipts] = field(
        default_factory=dict, compare=False, repr=False
    )

    def __deepcopy__(self, memo: dict[int, Any]) -> "Cursor":
        fields = self.token, self.seq, self.address, self.sid, self.outline
        copies = dict(self.keys), list(self.seen), dict(self.receipts)
        return Cursor(*fields, *copies, store=self.store)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cursor, (self.token, self.seq, self.address, self.sid, self.outline, self.keys)

    def absorb(
        self, state: dict[str, Any], rows: Iterable[Sequence[Any]], own: Mapping[str, str | None]
    ) -> None:
        """Bring `state` up to date. Commits may be answered out of order, so versions decide."""
        for key, version, text, writer in rows:
            if version <= self.keys.get(key, ABSENT).version:
                continue
            text = own.get(key, text)
            self.keys[key] = StoredKey(version, text, writer)
            self.seen[scope_of(key)] = max(self.seen[scope_of(key)], version)
            self.restore(state, key)

    def restore(self, state: dict[str, Any], key: str) -> None:
        # Through `dict`, because a guarded state would send the write to the running call.
        if (stored := self.keys.get(key, ABSENT)).text is None:
            dict.pop(state, key, None)
        elif isinstance(state, LazyState):
            dict.__setitem__(state, key, stored)
        else:
            dict.__setitem__(state, key, decode_value(stored.text))


class StoredSession(Session):
    """ADK's session, with its cursor."""

    _cursor: Cursor = PrivateAttr()

    @classmethod
    def at(cls, cursor: Cursor, updated: float) -> "StoredSession":
        app_name, user_id, session_id = cursor.address
        session = cls(id=session_id, app_name=app_name, user_id=user_id, last_update_time=updated)
        session._cursor = cursor
        return session

    @property
    def cursor(self) -> Cursor:
        return self.__pydantic_private__["_cursor"]  # type: ignore[index, no-any-return]

    @property
    def loaded_at(self) -> float:
        """When it was read, by this machine's steady clock."""
        return self.cursor.loaded

    def __copy__(self) -> "StoredSession":
        # A copy must go stale when the original moves on, as any other reader would.
        twin = super().__copy__()
        twin._cursor = copy.deepcopy(self.cursor)
        return twin
