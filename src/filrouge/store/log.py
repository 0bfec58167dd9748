"""`ConversationLog`: all that the layers above do to one stored conversation."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Self

from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.events import Event
from google.adk.sessions import Session

from filrouge.errors import ConversationBusy, TurnTimeout
from filrouge.events.deltas import Writes
from filrouge.events.outline import Outline
from filrouge.store import forking, seeding, stopping, turns
from filrouge.store.appending import append
from filrouge.store.database import Address, Change, Outcome, Spend, TurnRow, Write
from filrouge.store.engine import not_found
from filrouge.store.lazy_state import StoredKey
from filrouge.store.leases import TURN, Lease
from filrouge.store.service import Store, engine_of
from filrouge.store.session import ShownReceipts, StoredSession

Seed = Mapping[str, Any] | None  # the state of a new conversation; None if it must exist


class ConversationLog:
    """One loaded conversation: its events by position, from 1, its keys, and its turns.

    It moves on with its own writes. `hold` keeps other turns out meanwhile.
    """

    def __init__(self, store: Store, session: StoredSession) -> None:
        self.store, self.session = store, session
        self._engine, self._cursor = engine_of(store), session.cursor
        self._turn: TurnRow | None = None

    @classmethod
    def of(cls, service: object, session: Session) -> Self | None:
        """The log of a session that ADK loaded; None unless it came from a `Store`.

        `service` may be a wrapper around that store.
        """
        if not isinstance(session, StoredSession):
            return None
        store = service if isinstance(service, Store) else session.cursor.store
        return cls(store, session) if isinstance(store, Store) else None

    @classmethod
    async def open(cls, store: Store, address: Address, seed: Seed = None) -> Self:
        """Load its state, and no events yet."""
        engine = engine_of(store)
        while (session := await engine.load(address)) is None:
            if seed is None:
                raise not_found(address)
            with contextlib.suppress(AlreadyExistsError):
                return cls(store, await seeding.create(engine, address, seed))
        return cls(store, session)

    @classmethod
    async def hold(
        cls,
        store: Store,
        address: Address,
        seed: Seed = None,
        *,
        wait: bool = True,
        timeout_seconds: float | None = None,
        order: contextlib.AbstractAsyncContextManager[None] | None = None,
    ) -> Self:
        """Wait for the turns ahead, in any process, then open it. `aclose` lets the next in.

        Callers that share the lock `order` join the queue in the order in which they came.
        """
        leases = engine_of(store).leases
        try:
            async with asyncio.timeout(timeout_seconds), order or contextlib.nullcontext():
                lease = await leases.acquire(address, [TURN], wait=wait)
        except TimeoutError:
            raise TurnTimeout(f"A turn still runs after {timeout_seconds:g} seconds.") from None
        if lease.granted is None:
            raise ConversationBusy(
                "Another turn is running in this conversation. Nothing was stored."
            )
        try:
            log = await cls.open(store, address, seed)
        except BaseException:
            await leases.release(lease)
            raise
        log._cursor.lease = lease
        return log

    async def aclose(self) -> None:
        if self._cursor.lease:
            await self.release(self._cursor.lease)

    @property
    def is_held(self) -> bool:
        return self._cursor.lease is not None

    @property
    def address(self) -> Address:
        return self._cursor.address

    @property
    def token(self) -> int:
        """Tells this conversation from a deleted one of the same name."""
        return self._cursor.token

    @property
    def sid(self) -> int:
        """Its number in the store."""
        return self._cursor.sid

    # Events

    @property
    def length(self) -> int:
        return self._cursor.seq

    @property
    def outline(self) -> Outline:
        return Outline.parse(self._cursor.outline)

    async def load_older_requests(self) -> None:
        """Make `outline` list every open request, until the next event. It reads the whole log."""
        if (outline := self.outline).older_requests:
            self._cursor.outline = outline.rebuilt(await self.events(), self.length).dump()

    async def events(self, positions: Sequence[int] | None = None) -> list[Event]:
        """The events at these ascending positions; by default all, rewound ones included."""
        return await self._engine.events(self._cursor, positions)

    async def append(self, event: Event) -> None:
        await append(self._engine, self.session, [event])

    async def fork(self, earlier: Sequence[Event], target: Address) -> None:
        """Copy its first events, `earlier`, with their turns and keys, to a new conversation."""
        await forking.fork(self._engine.db, self._cursor, earlier, target)

    # Keys, and the calls that write them

    @property
    def keys(self) -> dict[str, StoredKey]:
        return self._cursor.keys

    @property
    def receipts(self) -> Mapping[str, str]:
        """The committed calls that no event shows yet, by id."""
        return self._cursor.receipts

    def restore(self, key: str) -> None:
        """Put a key's stored value back in the session's state."""
        self._cursor.restore(self.session.state, key)

    async def session_keys_before(self, position: int) -> Writes:
        return await forking.session_keys_before(self._engine.db, self.address, position)

    async def hold_keys(self, names: Collection[str]) -> Lease:
        """Wait for all these keys, and bring the session's state up to date."""
        cursor = self._cursor
        lease = await self._engine.leases.acquire(self.address, names, seen=[*cursor.seen])
        assert lease.granted
        cursor.absorb(self.session.state, lease.granted.keys, {})
        return lease

    async def release(self, lease: Lease) -> None:
        await self._engine.leases.release(lease)

    async def commit_call(
        self,
        receipt: tuple[str, str],
        writes: Sequence[Write],
        reads: Mapping[str, int],
        lease: Lease | None,
        on_commit: Callable[[], None],
    ) -> Outcome:
        """Store a call's writes with its receipt, if the keys that it read have those versions.

        It releases `lease`. No cancellation comes between the commit and `on_commit`.
        """

        def remember(outcome: Outcome) -> None:
            if outcome.status in ("ok", "duplicate"):
                self._cursor.receipts.update([receipt])
                on_commit()

        change = Change(self.address, reads=dict(reads), writes=writes, receipt=receipt)
        return await self._engine.commit(self.session, change, held=lease, then=remember)

    def settle_with(self, event: Event, receipt_ids: Sequence[str], stored: Writes) -> None:
        """Have the event's commit delete these receipts, and not apply `stored` a second time."""
        self._cursor.shown_receipts[event.id] = ShownReceipts(stored, receipt_ids)

    # Turns and usage. They ride with the next commit, so that a turn makes none just for them.

    def begin_turn(self, turn_id: str, message_id: str | None, first: int | None = None) -> None:
        """With `first`, the position at which it began, an unfinished turn goes on."""
        self._cursor.turn = self._turn = TurnRow(first or self.length + 1, turn_id, message_id)

    async def watch_for_stop(self, on_request: Callable[[], object]) -> None:
        """Until cancelled, call `on_request` when any process asks the holder to stop."""
        assert self._cursor.lease
        await stopping.watch(self._engine, self._cursor.lease.holder, on_request)

    @property
    def turn_positions(self) -> range:
        """Those of the events since `begin_turn`."""
        return range(self._turn.first_seq, self.length + 1) if self._turn else range(0)

    async def end_turn(self, summary: str) -> None:
        """Record the turn and let the next one in, in one commit."""
        assert self._turn
        row = self._turn._replace(last_seq=self.length, summary=summary)
        await turns.record(self._engine, self._cursor, row)

    async def turns(self) -> list[TurnRow]:
        return await turns.all_of(self._engine.db, self._cursor)

    async def latest_attempt(self, message_id: str) -> TurnRow | None:
        return await turns.latest_attempt(self._engine.db, self._cursor, message_id)

    async def message_id_between(self, first: str, last: str) -> str | None:
        return await turns.message_id_between(self._engine.db, self._cursor, first, last)

    def spend(self, tokens: Spend) -> None:
        self._cursor.usage.append(tokens)

    @property
    def has_unsent_usage(self) -> bool:
        return bool(self._cursor.usage)

    async def usage(self) -> dict[str, int]:
        """This conversation's tokens, by kind."""
        return await turns.usage(self._engine.db, self._cursor)

    async def spent(self, day: str) -> dict[str, int]:
        """The tokens of the `conversation`, of its `user_per_day` and of its `app_per_day`."""
        return await turns.spent(self._engine.db, self._cursor, day)
