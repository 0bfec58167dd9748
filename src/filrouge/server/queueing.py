"""The queue of turns, which outlive their request: a client that leaves cancels nothing."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable, Iterator
from typing import Any, TypeVar

from filrouge.server.config import Limits
from filrouge.server.identity import Identity
from filrouge.server.refusals import Refusal, refusal_for, too_many
from filrouge.store import Address

T = TypeVar("T")


class TurnQueue:
    """The turns under way in this process. The conversation's lease gives their order."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._depths: Counter[Hashable] = Counter()
        self._tasks: set[asyncio.Task[Any]] = set()

    @contextlib.contextmanager
    def place(self, key: Hashable, limit: int, what: str) -> Iterator[None]:
        if self._depths[key] >= limit:
            raise too_many("queue_full", f"{limit} {what} are under way. Nothing was stored.")
        self._depths[key] += 1
        try:
            yield
        finally:
            self._depths[key] -= 1
            if not self._depths[key]:
                del self._depths[key]

    def start(
        self, who: Identity, address: Address, work: Callable[[], Coroutine[Any, Any, T]]
    ) -> "asyncio.Task[T]":
        """The task raises nothing but a `Refusal`."""
        limits = self._limits
        with contextlib.ExitStack() as stack:
            hold = stack.enter_context
            hold(self.place(address, limits.conversation_queue, "turns of this conversation"))
            if not who.back_end:
                hold(self.place(who, limits.user_queue, "of your turns"))
            hold(self.place(None, limits.server_queue, "turns"))
            places = stack.pop_all()

        async def run() -> T:
            with places:
                try:
                    return await work()
                except Refusal:
                    raise
                except Exception as error:
                    raise refusal_for(error) from None

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # its client may have left

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
