"""Each user's share of one process: how often they may ask, and how much may be under way."""

import asyncio
import contextlib
import math
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from filrouge.server.config import Limits
from filrouge.server.identity import Identity
from filrouge.server.refusals import too_many


@dataclass
class _Share:
    """What one user has under way."""

    working: asyncio.Semaphore
    requests: int = 0


class Place:
    """One request's place in its user's share. It works only when one of their slots is free."""

    def __init__(self, working: asyncio.Semaphore, seconds: float) -> None:
        self._working, self._seconds, self._held = working, seconds, False
        self.body_weight = 0

    async def take_slot(self) -> None:
        if not self._held:
            await self._working.acquire()
            self._held = True

    async def take_slot_or_refuse(self) -> None:
        try:
            async with asyncio.timeout(self._seconds):
                await self.take_slot()
        except TimeoutError:
            raise too_many("queue_full", "Your earlier requests have not ended.") from None

    def free_slot(self) -> None:
        if self._held:
            self._held = False
            self._working.release()


_place: ContextVar[Place | None] = ContextVar("filrouge_place", default=None)


def step_aside() -> None:
    """The current request is about to wait for long, so its user's next one may work."""
    if place := _place.get():
        place.free_slot()


async def step_in() -> None:
    """After `step_aside`, wait for a slot again before making a large answer."""
    if place := _place.get():
        await place.take_slot()


def body_weight() -> int:
    """What the current request's JSON counts for."""
    return place.body_weight if (place := _place.get()) else 0


class Shares:
    """The rates of this process's users, and their requests under way."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._shares: dict[tuple[str, bool], _Share] = {}
        # For each user, when their allowance will be whole again; least recently seen first.
        self._refilled_at: OrderedDict[str, float] = OrderedDict()

    @contextlib.contextmanager
    def place(self, who: Identity) -> Iterator[Place]:
        limits, owner = self._limits, (who.user, who.back_end)
        share = self._shares.get(owner)
        if not who.back_end:
            self._count(who.user)
            if share and share.requests >= limits.requests_at_once:
                detail = f"{limits.requests_at_once} of your requests are under way."
                raise too_many("queue_full", detail)
        if share is None:
            slots = limits.server_queue if who.back_end else limits.answers_at_once
            share = self._shares[owner] = _Share(asyncio.Semaphore(slots))
        share.requests += 1
        token = _place.set(place := Place(share.working, limits.turn_seconds))
        try:
            yield place
        finally:
            _place.reset(token)
            place.free_slot()
            share.requests -= 1
            if not share.requests:
                del self._shares[owner]

    def _count(self, user: str) -> None:
        """A minute's allowance may be spent at once, and comes back evenly."""
        rate, now = self._limits.requests_per_minute, time.monotonic()
        while self._refilled_at and next(iter(self._refilled_at.values())) < now:
            self._refilled_at.popitem(last=False)
        refilled_at = max(self._refilled_at.get(user, now), now) + 60 / rate
        if (wait := refilled_at - now - 60) > 1e-6:
            detail = f"The limit is {rate} requests a minute."
            raise too_many("rate_limited", detail, math.ceil(wait))
        self._refilled_at[user] = refilled_at
        self._refilled_at.move_to_end(user)
