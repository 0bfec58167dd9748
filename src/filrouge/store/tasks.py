"""What asyncio lacks: work that no cancellation cuts in half, and a lock for several loops."""

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def uninterrupted(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` to its end; a cancellation that came meanwhile is raised afterwards."""
    loop = asyncio.get_running_loop()
    ended = loop.create_future()

    async def run() -> T:  # `asyncio.shield` would take one more pass of the loop
        try:
            return await work
        finally:
            if not ended.done():
                ended.set_result(None)

    task = loop.create_task(run())
    try:
        await ended
    except asyncio.CancelledError:
        while not task.done():
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        if not task.cancelled():
            task.exception()
        work.close()  # if the loop's shutdown cancelled the task before it began
        raise
    return task.result()


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel tasks of any loop, and wait for those of this one."""
    tasks = list(tasks)
    for task in tasks:
        with contextlib.suppress(RuntimeError):  # its loop has closed
            task.get_loop().call_soon_threadsafe(task.cancel)
    if ours := [task for task in tasks if task.get_loop() is asyncio.get_running_loop()]:
        await asyncio.wait(ours)


class AnyLoopLock:
    """A first-come lock for tasks of any thread and loop. `asyncio.Lock` is bound to one."""

    def __init__(self) -> None:
        self._queue: deque[asyncio.Future[None]] = deque()  # the first holds the lock
        self._guard = threading.Lock()

    async def __aenter__(self) -> None:
        ticket = asyncio.get_running_loop().create_future()
        with self._guard:
            self._queue.append(ticket)
            if len(self._queue) == 1:
                return
        try:
            await ticket
        except BaseException:
            self._leave(ticket)
            raise

    async def __aexit__(self, *exc_info: object) -> None:
        self._leave(self._queue[0])

    def _leave(self, ticket: asyncio.Future[None]) -> None:
        with self._guard:
            held = bool(self._queue) and self._queue[0] is ticket
            with contextlib.suppress(ValueError):
                self._queue.remove(ticket)
            while held and self._queue:
                try:
                    self._queue[0].get_loop().call_soon_threadsafe(_wake, self._queue[0])
                    return
                except RuntimeError:  # its loop has closed
                    self._queue.popleft()


def _wake(ticket: asyncio.Future[None]) -> None:
    if not ticket.done():
        ticket.set_result(None)
