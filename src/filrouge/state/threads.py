"""Runs synchronous tools off the event loop.

A thread cannot be stopped, so one that a timeout leaves behind must neither fill a pool of fixed
size nor hold up the process's exit. ADK's pool would do both.
"""

import asyncio
import concurrent.futures
import contextvars
import os
import queue
import re
import threading
from collections.abc import Callable
from typing import Any

from filrouge.errors import ConfigurationError

IDLE_SECONDS = 30

# How sqlite3, asyncio, signal, tkinter, greenlet and COM say that they are in the wrong thread.
_WRONG_THREAD = re.compile(
    r"same thread|different thread|another thread|main thread|no (running|current) event loop"
    r"|CoInitialize has not been called"
)

_jobs: queue.SimpleQueue[Callable[[], None]]
_idle: threading.Semaphore


def _start_empty() -> None:
    global _jobs, _idle
    _jobs, _idle = queue.SimpleQueue(), threading.Semaphore(0)


_start_empty()
if hasattr(os, "register_at_fork"):  # a child process inherits no threads
    os.register_at_fork(after_in_child=_start_empty)


def _work() -> None:
    while True:
        try:
            _jobs.get(timeout=IDLE_SECONDS)()
        except queue.Empty:
            if _idle.acquire(blocking=False):
                return


def _explained(function: object, error: BaseException) -> BaseException:
    if not isinstance(error, Exception) or not _WRONG_THREAD.search(str(error)):
        return error
    if isinstance(error, ConfigurationError):
        return error
    explained = ConfigurationError(
        f"{getattr(function, '__name__', 'A synchronous tool')} ran in a worker thread, and seems "
        f"to need the event loop's: {error!r}. Make it `async def`, or run all synchronous tools "
        "there with App(..., plugins=[StateGuard(tool_threads=False)])."
    )
    explained.__cause__ = error
    return explained


async def in_thread(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    context = contextvars.copy_context()
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()

    def job() -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(context.run(function, **arguments))
        except StopIteration as error:  # an asyncio future cannot hold it
            future.set_exception(RuntimeError(f"{function} raised {error!r}"))
        except BaseException as error:
            future.set_exception(_explained(function, error))
        _idle.release()

    if not _idle.acquire(blocking=False):
        threading.Thread(target=_work, name="filrouge-tool", daemon=True).start()
    _jobs.put(job)
    return await asyncio.wrap_future(future)
