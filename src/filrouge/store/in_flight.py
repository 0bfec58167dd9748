"""Keeps work that began before a user's erasure from writing after it."""

import contextlib
import hashlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import NamedTuple

from google.adk.errors.session_not_found_error import SessionNotFoundError

from filrouge.store.database import Address, Transaction, lock_id

REMEMBERED_SECONDS = 7 * 86_400

_NOW = "extract(epoch FROM clock_timestamp())"


class Work(NamedTuple):
    """Something that is being done for a user, and when it began by this machine's steady clock."""

    app_name: str
    user_id: str
    began: float


_work: ContextVar[tuple[Work, ...]] = ContextVar("filrouge_work", default=())


@contextlib.contextmanager
def working_for(
    app_name: str, user_id: str, *, since: float | None = None, afresh: bool = False
) -> Iterator[None]:
    """Refuse what the block writes for this user, if they are erased after it begins.

    The tasks and threads that inherit its context stay under this rule when it has ended. It is
    part of any work around it, unless it starts `afresh`.
    """
    starts = {} if afresh else {work[:2]: work.began for work in _work.get()}
    start = since or time.monotonic()
    starts[app_name, user_id] = min(start, starts.get((app_name, user_id), start))
    token = _work.set(tuple(Work(*owner, start) for owner, start in starts.items()))
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # a generator was closed from another context
            _work.reset(token)


def current_work() -> tuple[Work, ...]:
    return _work.get()


def began(address: Address) -> float:
    """When the current work for this user began; now, if there is none."""
    return min(
        (work.began for work in _work.get() if work[:2] == address[:2]), default=time.monotonic()
    )


def wall_time(steady: float) -> float:
    return time.time() - (time.monotonic() - steady)


def fingerprint(app_name: str, user_id: str) -> int:
    """Short, so that it cannot stand for the user's name."""
    return int.from_bytes(hashlib.sha256(f"{app_name}\0{user_id}".encode()).digest()[:4])


def erasure_lock(app_name: str, user_id: str) -> int:
    return lock_id("erasure", app_name, user_id, "")


def erased() -> SessionNotFoundError:
    return SessionNotFoundError("The user was erased after this began, so nothing was stored.")


async def refuse_if_erased(tx: Transaction, work: Work) -> None:
    """Call it last: the transaction then commits before any erasure that it has not seen."""
    owner = work.app_name, work.user_id
    query = "SELECT 1 FROM filrouge_erasures WHERE who = ? AND erased >"
    if tx.dialect == "postgres":
        # Not waiting, because the erasure may be waiting for rows that we have locked.
        lock = "SELECT pg_try_advisory_xact_lock_shared(?) AS free"
        if not (await tx.fetch(lock, erasure_lock(*owner)))[0]["free"]:
            raise erased()
        query, moment = f"{query} {_NOW} - ?::float8", time.monotonic() - work.began
    else:
        query, moment = f"{query} ?", wall_time(work.began)
    if await tx.fetch(query, fingerprint(*owner), moment):
        raise erased()


async def begin_erasure(tx: Transaction, app_name: str, user_id: str) -> None:
    """Wait for those who are committing for this user, or to the app's keys, and keep them out."""
    if tx.dialect == "postgres":
        for lock in erasure_lock(app_name, user_id), lock_id(app_name, "", ""):
            await tx.execute("SELECT pg_advisory_xact_lock(?)", lock)


async def note_erasure(tx: Transaction, app_name: str, user_id: str) -> None:
    now = time.time()
    if tx.dialect == "postgres":
        now = (await tx.fetch(f"SELECT {_NOW}::float8 AS now"))[0]["now"]
    await tx.execute("DELETE FROM filrouge_erasures WHERE erased < ?", now - REMEMBERED_SECONDS)
    await tx.execute(
        "INSERT INTO filrouge_erasures VALUES (?, ?)"
        " ON CONFLICT (who) DO UPDATE SET erased = excluded.erased",
        fingerprint(app_name, user_id),
        now,
    )
