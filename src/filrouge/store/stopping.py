"""Asks the turn that holds a conversation to stop, from any process.

The request is a lease whose holder is named after the turn's, so it never reaches a later turn.
"""

import asyncio
import contextlib
import secrets
import time
import weakref
from collections.abc import Callable

from filrouge.errors import StoreUnavailable
from filrouge.store.database import Address, Change, Claim
from filrouge.store.engine import Engine
from filrouge.store.leases import TURN
from filrouge.store.service import Store, engine_of
from filrouge.store.tasks import uninterrupted

POLL_SECONDS = 0.25
_STOP = "stop"  # other holders are hexadecimal, so the requests are one range of the index
_REQUESTS = "SELECT holder FROM filrouge_leases WHERE holder > 'stop' AND holder < 'stoq'"

# This process's running turns, by the request that would stop them.
_watchers: dict[str, Callable[[], object]] = {}
_last_poll: "weakref.WeakKeyDictionary[Engine, float]" = weakref.WeakKeyDictionary()


def _deliver(request: str) -> None:
    if watcher := _watchers.get(request):
        with contextlib.suppress(RuntimeError):  # its loop is closed
            watcher()


async def watch(engine: Engine, holder: str, on_request: Callable[[], object]) -> None:
    """Runs until it is cancelled. The turns of one store share one query."""
    loop = asyncio.get_running_loop()
    _watchers[_STOP + holder] = lambda: loop.call_soon_threadsafe(on_request)
    try:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if time.monotonic() - _last_poll.get(engine, 0) >= POLL_SECONDS:
                _last_poll[engine] = time.monotonic()
                with contextlib.suppress(StoreUnavailable):
                    for row in await uninterrupted(engine.db.fetch(_REQUESTS)):
                        _deliver(row["holder"])
    finally:
        del _watchers[_STOP + holder]


async def turn_holder(store: Store, address: Address) -> str | None:
    """Who holds the conversation. It asks for the lease and gives it back, in one commit."""
    probe = secrets.token_hex(8)
    change = Change(address, claim=Claim(probe, (TURN,), 1, False), release=[probe], durable=False)
    outcome = await engine_of(store).db.commit(change)
    return outcome.detail[0] if outcome.status == "queued" else None


async def stop_turn(store: Store, address: Address) -> bool:
    """Return when the running turn has let go of the conversation; False if there is none."""
    if (holder := await turn_holder(store, address)) is None:
        return False
    engine, request, pause = engine_of(store), _STOP + holder, 0.005
    claim = Claim(request, ("temp:stop",), engine.leases.seconds, True)
    try:
        while await turn_holder(store, address) == holder:
            # Each time, because another who asked may have withdrawn the request.
            await uninterrupted(engine.db.commit(Change(address, claim=claim, durable=False)))
            _deliver(request)
            await asyncio.sleep(pause := min(pause * 2, POLL_SECONDS / 2))
    finally:
        with contextlib.suppress(StoreUnavailable):
            await uninterrupted(engine.db.commit(Change(address, release=[request], durable=False)))
    return True
