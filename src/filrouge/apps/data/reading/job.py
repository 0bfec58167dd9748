"""A long reading on a DuckDB of bounded memory, which another thread can watch and stop."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filrouge.errors import MissingExtra

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

T = TypeVar("T")
OnProgress = Callable[[float], object]

MEMORY_LIMIT = "500MB"  # past it DuckDB spills to disk; the process needs more than that
MIN_GROUP_ROWS = 2048  # DuckDB writes no smaller Parquet row group
_MAX_THREADS = 4  # each holds its own buffers


class Stopped(Exception):
    """The error that ends a job which nobody waits for any more."""


class Job:
    """One reading's DuckDB connection, its progress, and the means to stop it."""

    def __init__(self) -> None:
        self._db: DuckDBPyConnection | None = None
        self._start = self._end = 0.0
        self._stopped = False
        self.group_rows = 122_880  # the most rows of a Parquet row group, which is held in memory

    @contextmanager
    def connected(self, scratch: Path) -> Iterator[None]:
        try:
            import duckdb
        except ImportError:
            raise MissingExtra("data", "The data analyst") from None
        config: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "threads": min(os.cpu_count() or 1, _MAX_THREADS),
            "temp_directory": str(scratch / "spill"),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
        }
        with duckdb.connect(config=config) as self._db:
            self.run("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            self.run("SET TimeZone = 'UTC'")
            # Its cost is quadratic in the number of columns, and it finds nothing here.
            self.run("SET disabled_optimizers = 'common_subexpressions'")
            yield

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        assert self._db is not None
        self.check()
        return self._db.execute(sql).fetchall()

    def step(self, start: float, end: float | None = None) -> None:
        """Say how much is done, and how much will be once the next statement ends."""
        self.check()
        self._start, self._end = start, start if end is None else end

    def check(self) -> None:
        if self._stopped:
            raise Stopped

    def progress(self) -> float:
        percent = 0.0
        with suppress(Exception):  # not connected yet, or no longer
            percent = max(self._db.query_progress(), 0) if self._db else 0
        return self._start + (self._end - self._start) * percent / 100

    def stop(self) -> None:
        self._stopped = True
        with suppress(Exception):
            if self._db:
                self._db.interrupt()


async def in_background(work: Callable[[Job], T], on_progress: OnProgress | None = None) -> T:
    """Run `work` in a thread. Cancelling stops it, and waits until its files are removed."""
    job = Job()
    task = asyncio.ensure_future(asyncio.to_thread(work, job))
    done = 0.0
    try:
        while not (await asyncio.wait([task], timeout=0.1))[0]:
            if on_progress:
                on_progress(done := max(done, job.progress()))
        return task.result()
    finally:
        while not task.done():
            job.stop()  # again and again: an interrupt between two statements is lost
            await asyncio.wait([task], timeout=0.1)
        if not task.cancelled():
            task.exception()  # retrieved, so that asyncio logs nothing


def literal(text: object) -> str:
    return "'" + str(text).replace("\0", "").replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
