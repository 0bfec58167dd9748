"""The few places in which heavy work runs, shared fairly between users."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary, WeakValueDictionary

_Users = WeakValueDictionary[Hashable, asyncio.Lock]


class Places:
    """`count` places, of which a user holds one at a time. Their other work waits outside."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._of_loop: WeakKeyDictionary[
            asyncio.AbstractEventLoop, tuple[asyncio.Semaphore, _Users]
        ] = WeakKeyDictionary()

    @asynccontextmanager
    async def taken_by(self, user: Hashable) -> AsyncIterator[None]:
        fresh = asyncio.Semaphore(self._count), _Users()
        shared, users = self._of_loop.setdefault(asyncio.get_running_loop(), fresh)
        async with users.setdefault(user, asyncio.Lock()), shared:
            yield
