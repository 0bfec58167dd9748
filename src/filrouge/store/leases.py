"""Leases on keys and turns: first come, first served, across processes."""

import asyncio
import concurrent.futures
import contextlib
import itertools
import logging
import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from contextvars import ContextVar

from filrouge.errors import ConfigurationError, StateConflict, StoreUnavailable
from filrouge.store.database import Address, Change, Claim, Database, Outcome, scope_of
from filrouge.store.in_flight import began, erased
from filrouge.store.tasks import uninterrupted
from filrouge.store.tracing import traced

# A conversation's own lease. No key competes for the name, because temp: keys are never stored.
TURN = "temp:turn"

SLOWEST_POLL_SECONDS = 0.25

# The leases of each call that this code runs inside. To wait while they are held could deadlock,
# so such a wait is given up after this long.
held_by_callers: ContextVar[tuple[Sequence["Lease"], ...]] = ContextVar("filrouge_held", default=())
NESTED_WAIT_SECONDS = 1.0

logger = logging.getLogger("filrouge")


class Lease:
    """A claim on some keys, or on a conversation's turn. It is held once it is `granted`."""

    def __init__(self, address: Address, names: Iterable[str], owner: str) -> None:
        self.address = address
        self.names = tuple(sorted(set(names)))
        self.holder = f"{owner}-{secrets.token_hex(8)}"
        self.loop = asyncio.get_running_loop()
        self.since = time.monotonic()
        self.ended: concurrent.futures.Future[None] = concurrent.futures.Future()
        self.ended.set_running_or_notify_cancel()  # so that no waiter can cancel it
        self.granted: Outcome | None = None
        self.joined: Sequence[Lease] = ()  # those that the same call took later

    @property
    def fence(self) -> dict[str, int]:
        return {lease.holder: len(lease.names) for lease in (self, *self.joined)}


class Leases:
    """This process's leases: it waits for them, renews them and releases them."""

    def __init__(self, db: Database, seconds: float) -> None:
        self._db = db
        self.seconds = seconds
        self._owner = secrets.token_hex(4)  # starts the name of each of its holders
        self._live: dict[str, Lease] = {}
        self._lock = threading.Lock()
        self._renewer: tuple[threading.Thread, threading.Event] | None = None

    async def acquire(
        self,
        address: Address,
        names: Iterable[str],
        *,
        wait: bool = True,
        seen: Sequence[int] | None = None,
    ) -> Lease:
        """Take all the names at once. Without `wait`, `granted` is None if one of them is taken."""
        lease = Lease(address, names, self._owner)
        claim = Claim(lease.holder, lease.names, self.seconds, wait)
        change = Change(address, claim=claim, seen=seen, began=began(address), durable=False)
        self._keep_alive(lease)
        try:
            outcome = await uninterrupted(self._db.commit(change))
            if outcome.status == "queued" and wait:
                with traced("filrouge.lease_wait") as span:
                    span.set_attribute("filrouge.lease.names", lease.names)
                    outcome = await self._wait(change, outcome)
        except (StoreUnavailable, ConfigurationError):
            self.forget(lease)
            raise
        except BaseException:
            await self.release(lease)
            raise
        if outcome.status == "ok":
            lease.granted = outcome
        elif outcome.status == "missing":
            await self.release(lease)
            raise erased()
        else:
            self.forget(lease)
        return lease

    async def _wait(self, change: Change, outcome: Outcome) -> Outcome:
        first, moved, since = "", 0.0, time.monotonic()
        is_nested = any(held_by_callers.get())
        while outcome.status == "queued":
            ahead = list(dict.fromkeys(outcome.detail))
            if is_nested and time.monotonic() - since > NESTED_WAIT_SECONDS:
                self._refuse_if_holding(change)
            if ahead[0] != first:
                first, moved = ahead[0], time.monotonic()
            neighbours = [lease for holder in ahead if (lease := self._live.get(holder))]
            if neighbours:  # it will tell us, so the database need not be asked
                ended = asyncio.wrap_future(neighbours[-1].ended)
                try:
                    await asyncio.wait([ended], timeout=0.1 if is_nested else self.seconds / 2)
                finally:
                    ended.cancel()  # this loop may have closed by the time it ends
            else:  # LISTEN does not pass through a pooler: poll, slower the further back we are
                pause = len(ahead) * (0.002 + (time.monotonic() - moved) / 8)
                await asyncio.sleep(min(pause, SLOWEST_POLL_SECONDS))
            outcome = await uninterrupted(self._db.commit(change))
        return outcome

    def _refuse_if_holding(self, change: Change) -> None:
        assert change.claim
        held = [one for call in held_by_callers.get() for one in call if one.holder in self._live]
        if not held or TURN in change.claim.names:
            return
        for name, lease in itertools.product(change.claim.names, held):
            scope = scope_of(name)
            if name in lease.names and lease.address.scope(scope) == change.address.scope(scope):
                raise ConfigurationError(
                    f"This would wait for {name!r}, which the @atomic call that it runs inside"
                    " holds. Let that call write the key, or start this after it has returned."
                )
        raise StateConflict(change.claim.names[0], "an @atomic call in progress")

    async def release(self, lease: Lease) -> None:
        """Never fails: a lease that cannot be released expires."""
        if lease.holder in self._live:
            change = Change(lease.address, release=[lease.holder], durable=False)
            try:
                with contextlib.suppress(StoreUnavailable, ConfigurationError):
                    await uninterrupted(self._db.commit(change))
            finally:
                self.forget(lease)

    def forget(self, lease: Lease) -> None:
        """Stop renewing a lease, and wake those who wait for it here."""
        if self._live.pop(lease.holder, None):
            lease.ended.set_result(None)

    def _keep_alive(self, lease: Lease) -> None:
        with self._lock:
            self._live[lease.holder] = lease
            if self._renewer is None or not self._renewer[0].is_alive():
                # A thread, because a blocked event loop does not mean that the holder is dead.
                stop = threading.Event()
                thread = threading.Thread(
                    target=self._renew, args=[stop], name="filrouge-leases", daemon=True
                )
                self._renewer = thread, stop
                thread.start()

    def _renew(self, stop: threading.Event) -> None:
        period = self.seconds / 4
        with asyncio.Runner() as runner:
            while not stop.wait(period):
                with self._lock:
                    leases = list(self._live.values())
                    if not leases:
                        self._renewer = None
                        return
                for lease in leases:
                    if lease.loop.is_closed():
                        self.forget(lease)
                due = [lease.holder for lease in leases if time.monotonic() - lease.since > period]
                if due:
                    try:
                        runner.run(self._db.renew(due, self.seconds))
                    except Exception as error:  # fencing keeps this safe; try again next time
                        logger.warning("Leases were not renewed: %s", error)

    async def close(self) -> None:
        for lease in list(self._live.values()):
            await self.release(lease)
        with self._lock:
            renewer, self._renewer = self._renewer, None
        if renewer:
            thread, stop = renewer
            stop.set()
            await asyncio.to_thread(thread.join)
