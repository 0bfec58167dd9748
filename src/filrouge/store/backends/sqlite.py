"""SQLite, on disk or in memory. Threads own the connections, so the event loop never blocks."""

import asyncio
import contextlib
import functools
import os
import queue
import threading
import time
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, TypeVar

from filrouge.errors import ConfigurationError, StoreUnavailable
from filrouge.store.backends import sqlite_commit, sqlite_file
from filrouge.store.backends.open_transactions import enclosing, inside_transaction
from filrouge.store.backends.sqlite_heartbeat import Heartbeats
from filrouge.store.database import (
    Change,
    Dialect,
    Outcome,
    Row,
    Transaction,
)

T = TypeVar("T")
READERS = 4
MAX_BATCH = 256
GRACE_SECONDS = 0.5  # a task that a transaction started may not be one that it waits for

# "alone" runs as it is; the others share a transaction with the writes that queue beside them.
Kind = Literal["alone", "durable", "volatile"]


@dataclass(slots=True)
class _Job:
    """Work for a connection, and the future that waits for it."""

    work: Callable[[Connection], Any]
    kind: Kind
    future: asyncio.Future[Any]

    def answer(self, result: object = None, error: BaseException | None = None) -> None:
        with contextlib.suppress(RuntimeError):  # the caller's loop has closed
            self.future.get_loop().call_soon_threadsafe(self._resolve, result, error)

    def _resolve(self, result: object, error: BaseException | None) -> None:
        if self.future.cancelled():
            return
        if error:
            self.future.set_exception(error)
        else:
            self.future.set_result(result)


Jobs = queue.SimpleQueue[_Job | None]


def _submit(jobs: Jobs, work: Callable[[Connection], T], kind: Kind = "alone") -> asyncio.Future[T]:
    future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    jobs.put(_Job(work, kind, future))
    return future


class _Worker(threading.Thread):
    """A thread that runs jobs on one connection. Writes that wait together share one sync."""

    def __init__(self, jobs: Jobs, path: Path | None, *, writer: bool) -> None:
        super().__init__(name="filrouge-sqlite", daemon=True)
        self._jobs, self._path, self._writer = jobs, path, writer
        self._db: Connection | None = None
        self._durable = True
        self.start()

    def run(self) -> None:
        while job := self._jobs.get():
            batch = []
            while job and job.kind != "alone":
                batch.append(job)
                if self._jobs.empty() or len(batch) == MAX_BATCH:
                    break
                job = self._jobs.get()
            if batch:
                self._run(batch)
            if job is None:
                break
            if job.kind == "alone":
                self._run([job])
            del job, batch  # an idle thread must not keep the store alive
        if self._db:
            self._db.close()

    def _run(self, batch: list[_Job]) -> None:
        try:
            results = self._results(batch)
        except Exception as error:
            if self._db:
                with contextlib.suppress(Exception):
                    self._db.rollback()
            explained = sqlite_file.explain(error, self._path)
            for job in batch:
                if len(batch) > 1 and explained is error:
                    self._run([job])  # one job's mistake must not fail its neighbours
                else:
                    job.answer(error=explained)
        else:
            for job, result in zip(batch, results, strict=True):
                job.answer(result)

    def _results(self, batch: list[_Job]) -> list[object]:
        if self._db is None:
            opener = sqlite_file.open_for_writing if self._writer else sqlite_file.connect
            self._db = opener(self._path)
            self._db.execute(f"PRAGMA query_only = {not self._writer}")
        db = self._db
        durable = any(job.kind != "volatile" for job in batch)
        if durable != self._durable:
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable
        if batch[0].kind == "alone":
            return [batch[0].work(db)]
        sqlite_file.when_unlocked(db, "BEGIN IMMEDIATE")
        results = [job.work(db) for job in batch]
        db.execute("COMMIT")
        return results


def _rows(db: Connection, sql: str, args: Sequence[object]) -> list[Row]:
    cursor = db.execute(sql, args)
    names = [column[0] for column in cursor.description or ()]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


class _Transaction:
    """A transaction. It borrows a worker, whose thread runs its statements until the end."""

    dialect: Dialect = "sqlite"

    def __init__(self, path: Path | None) -> None:
        self.steps: Jobs = queue.SimpleQueue()
        self._path = path

    def serve(self, db: Connection) -> None:
        while step := self.steps.get():
            try:
                step.answer(step.work(db))
            except Exception as error:
                step.answer(error=sqlite_file.explain(error, self._path))
        db.rollback()

    async def execute(self, sql: str, *args: object) -> int:
        return await _submit(self.steps, lambda db: max(db.execute(sql, args).rowcount, 0))

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await _submit(self.steps, lambda db: db.executemany(sql, rows).rowcount)

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        return await _submit(self.steps, lambda db: _rows(db, sql, args))


class _Workers:
    """One writer and, for a file, readers that never wait for it."""

    def __init__(self, path: Path | None) -> None:
        self.writes: Jobs = queue.SimpleQueue()
        self.reads: Jobs = queue.SimpleQueue() if path else self.writes
        self.opened = False
        self.pid = os.getpid()
        self.threads = [_Worker(self.writes, path, writer=True)]
        self.threads += [_Worker(self.reads, path, writer=False) for _ in range(READERS) if path]

    def stop(self) -> None:
        for _ in self.threads[1:]:
            self.reads.put(None)
        # The last connection to close folds the log into the file, and only the writer can.
        for reader in self.threads[1:]:
            if reader is not threading.current_thread():
                reader.join(1)
        self.writes.put(None)


class SqliteDatabase:
    """The SQLite backend. Without a path, it is in memory."""

    dialect: Dialect = "sqlite"

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._workers: _Workers | None = None
        self._starting = threading.Lock()
        self._heartbeats = Heartbeats(path)
        self._place = path.resolve() if path else object()

    async def _open(self) -> _Workers:
        with self._starting:
            if (workers := self._workers) is None:
                workers = self._workers = _Workers(self.path)
                self._stop = weakref.finalize(self, workers.stop)
        if workers.pid != os.getpid():  # SQLite's connections and locks do not survive a fork
            raise StoreUnavailable("This store was in use before a fork. Open it after forking.")
        if not workers.opened:
            await _submit(workers.writes, lambda db: None)
            workers.opened = True
        return workers

    async def _writer(self) -> Jobs:
        """Inside a transaction that has the writer, waiting for it would freeze the whole store."""
        deadline = time.monotonic() + GRACE_SECONDS
        while any(each.writes or not self.path for each in enclosing(self._place)):
            if time.monotonic() > deadline:
                raise ConfigurationError(
                    "The store was called inside Schema.transaction, which holds SQLite's only"
                    " writer. Move that call, or the @atomic helper, out of the block."
                )
            await asyncio.sleep(0.005)
        return (await self._open()).writes

    async def _read(self, work: Callable[[Connection], T]) -> asyncio.Future[T]:
        if not self.path:
            return _submit(await self._writer(), work)
        jobs = (await self._open()).reads
        if not enclosing(self._place):
            return _submit(jobs, work)
        # Every reader may be lent to a transaction that waits for a read like this one.
        jobs = queue.SimpleQueue()
        result = _submit(jobs, work)
        jobs.put(None)
        _Worker(jobs, self.path, writer=False)
        return result

    async def on_writer(self, work: Callable[[Connection], T], kind: Kind = "alone") -> T:
        return await _submit(await self._writer(), work, kind)

    async def commit(self, change: Change) -> Outcome:
        work = functools.partial(
            sqlite_commit.apply, change=change, alive=self._heartbeats.is_alive
        )
        return await self.on_writer(work, "durable" if change.durable else "volatile")

    async def renew(self, holders: Sequence[str], seconds: float) -> None:
        def extend(db: Connection) -> None:
            rows = [(time.time() + seconds, holder) for holder in holders]
            db.executemany("UPDATE filrouge_leases SET expires = ? WHERE holder = ?", rows)

        renewal = _submit(await self._writer(), extend, "volatile")
        if (await asyncio.wait([renewal], timeout=seconds / 8))[0]:
            self._heartbeats.stop()
        while not renewal.done():
            self._heartbeats.beat(holders[0], seconds)
            await asyncio.wait([renewal], timeout=seconds / 4)
        renewal.result()

    async def fetch(self, sql: str, *args: object) -> list[Row]:
        return await (await self._read(lambda db: _rows(db, sql, args)))

    @contextlib.asynccontextmanager
    async def transaction(self, *, read_only: bool = False) -> AsyncIterator[Transaction]:
        transaction = _Transaction(self.path)
        begin = "BEGIN" if read_only else "BEGIN IMMEDIATE"
        if read_only:
            serving = await self._read(transaction.serve)
        else:
            serving = _submit(await self._writer(), transaction.serve)
        begun = _submit(transaction.steps, lambda db: sqlite_file.when_unlocked(db, begin).rowcount)
        try:
            either: list[asyncio.Future[Any]] = [serving, begun]  # `serving` fails if opening does
            done, _ = await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
            with inside_transaction(self._place, writes=not read_only):
                yield transaction
            await transaction.execute("COMMIT")
        finally:
            transaction.steps.put(None)
            serving.cancel()
            begun.cancel()

    async def close(self) -> None:
        if enclosing(self._place) and self._workers:
            await self._writer()
        with self._starting:
            workers, self._workers = self._workers, None
        self._heartbeats.stop()
        if workers:
            await asyncio.to_thread(self._stop)
            await asyncio.to_thread(workers.threads[0].join)
