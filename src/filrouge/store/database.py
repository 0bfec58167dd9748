"""The small interface that each backend implements."""

import functools
import hashlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Protocol

Dialect = Literal["sqlite", "postgres"]
Row = dict[str, Any]

# An event's row id is its session's number, then its position: one range holds a conversation.
SEQ_BITS = 28
SEQ_MASK = (1 << SEQ_BITS) - 1


def event_row_id(sid: int, seq: int) -> int:
    return sid << SEQ_BITS | seq


@functools.lru_cache(maxsize=4096)
def lock_id(*names: str) -> int:
    """The number of one of PostgreSQL's advisory locks."""
    digest = hashlib.blake2b("\0".join(("filrouge", *names)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Scope(IntEnum):
    """Who shares a key, from the widest. It is also the place of its name in an `Address`."""

    APP = 0
    USER = 1
    SESSION = 2


def scope_of(key: str) -> Scope:
    if key.startswith("app:"):
        return Scope.APP
    return Scope.USER if key.startswith("user:") else Scope.SESSION


class Address(NamedTuple):
    """The three names of a conversation."""

    app_name: str
    user_id: str
    session_id: str

    def scope(self, scope: Scope) -> "Address":
        """Where the keys of a scope are filed: the parts that do not apply are empty."""
        return Address(
            self.app_name,
            self.user_id if scope >= Scope.USER else "",
            self.session_id if scope == Scope.SESSION else "",
        )


class Write(NamedTuple):
    """A key's new JSON text, or None to delete it, and who wrote it."""

    key: str
    value: str | None
    agent: str | None = None
    tool: str | None = None
    seq: int | None = None  # of the event that carries it; else the session's latest
    digest: str | None = None  # of a large value, which the key log then only names


class LargeValue(NamedTuple):
    """A value for `filrouge_values`. The patch is used if the key's last row there is `base`."""

    key: str
    digest: str
    text: str
    base: str | None
    patch: str | None
    seq: int | None


class NewEvent(NamedTuple):
    """An event as it is stored, with the words that a search of messages looks through."""

    event_id: str
    body: str
    words: str | None


class Spend(NamedTuple):
    """Tokens to add to the counts of a conversation and, but for the cached ones, of a day."""

    day: str
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    estimated_tokens: int
    cached_tokens: int = 0


class TurnRow(NamedTuple):
    """The record of a turn. One that runs, or whose process died, has no end and no summary."""

    first_seq: int
    turn_id: str
    message_id: str | None
    last_seq: int | None = None
    summary: str | None = None


class Claim(NamedTuple):
    """A request for a lease."""

    holder: str
    names: tuple[str, ...]
    seconds: float
    wait: bool


@dataclass(slots=True)
class Change:
    """One atomic step. Every check comes first; if one fails, nothing is written.

    Sending a change twice must be harmless, because a dropped connection hides whether it landed.
    So `usage` only travels with events, a receipt or the release of a fenced lease.
    """

    address: Address
    token: int | None = None  # the session must exist, and be this one rather than a namesake
    create: bool = False
    after_seq: int = 0  # with events: the session must end here
    events: Sequence[NewEvent] = ()
    marks: str | None = None
    updated: float | None = None
    listed: float | None = None
    title: str | None = None
    reads: dict[str, int] = field(default_factory=dict)  # each key must still have this version
    writes: Sequence[Write] = ()
    large: Sequence[LargeValue] = ()  # those of the writes, and of the events' references
    began: float | None = None  # by `time.monotonic`: the user must not have been erased since
    fences: dict[str, int] = field(default_factory=dict)  # holder to the leases it must still have
    claim: Claim | None = None
    release: Sequence[str] = ()
    receipt: tuple[str, str] | None = None
    settled: Sequence[str] = ()  # receipts that the events now carry
    usage: Sequence[Spend] = ()
    turn: TurnRow | None = None
    seen: Sequence[int] | None = None  # per scope: return the keys that are newer than this
    durable: bool = True  # False only for leases, which no holder keeps through a power cut


Status = Literal[
    "ok", "missing", "exists", "duplicate", "stale", "fenced", "conflict", "blocked", "queued"
]


@dataclass(slots=True)
class Outcome:
    """What became of a `Change`.

    `detail` by status: `missing`, "erased" if the user was; `duplicate`, event id to position;
    `fenced`, the holder; `conflict` and `blocked`, the key; `queued`, the holders ahead, in order.

    `keys` holds (key, version, value, writer); a key that the change wrote comes without its value.
    """

    status: Status
    detail: Any = None
    sid: int = 0
    keys: Sequence[Sequence[Any]] = ()


class Transaction(Protocol):
    """SQL with `?` placeholders."""

    @property
    def dialect(self) -> Dialect: ...

    async def execute(self, sql: str, *args: object) -> int:
        """Run a statement and return how many rows it changed."""

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    async def fetch(self, sql: str, *args: object) -> list[Row]: ...


class Database(Protocol):
    """A backend. It connects and migrates on first use, and again after `close`, in any loop."""

    @property
    def dialect(self) -> Dialect: ...

    async def commit(self, change: Change) -> Outcome: ...

    async def renew(self, holders: Sequence[str], seconds: float) -> None: ...

    async def fetch(self, sql: str, *args: object) -> list[Row]: ...

    def transaction(
        self, *, read_only: bool = False
    ) -> AbstractAsyncContextManager[Transaction]: ...

    async def close(self) -> None: ...
