"""Opens, recognises and migrates a SQLite file."""

import contextlib
import os
import random
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from filrouge.errors import StoreUnavailable
from filrouge.store.migrations import FORMAT_VERSION, refuse_newer, scripts_after

APPLICATION_ID = int.from_bytes(b"FilR")
LOCK_WAIT_SECONDS = 60

# Closing any descriptor of a file drops all of this process's locks on it, SQLite's included.
_creating = threading.Lock()

_ADVICE = {
    "SQLITE_FULL": "The disk is full; free some space. Nothing stored is lost.",
    "SQLITE_READONLY": "The file or its folder is read-only.",
    "SQLITE_CANTOPEN": "Check that it is a file, and that you may write to it and to its folder.",
    "SQLITE_NOTADB": "It is not a filrouge store; it was left untouched.",
    "SQLITE_CORRUPT": "The file is damaged; restore a backup.",
    "SQLITE_IOERR": "The disk failed or is full.",
    "SQLITE_BUSY": f"Another process has kept it locked for {LOCK_WAIT_SECONDS} seconds.",
}


def _code(error: BaseException) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def explain(error: BaseException, path: Path | None) -> BaseException:
    """Turn a failure of the file into `StoreUnavailable`. A mistake in SQL stays as it is."""
    if isinstance(error, OSError):
        return StoreUnavailable(f"Cannot use the store {path}: {error.strerror}.")
    if advice := _ADVICE.get(_code(error)):
        return StoreUnavailable(f"Cannot use the store {path or 'in memory'}: {error}. {advice}")
    return error


def when_unlocked(db: sqlite3.Connection, sql: str) -> sqlite3.Cursor:
    """SQLite's own wait sleeps up to 100 ms at a time, which starves a process under load."""
    start = time.monotonic()
    while True:
        try:
            return db.execute(sql)
        except sqlite3.OperationalError as error:
            waited = time.monotonic() - start
            if _code(error) != "SQLITE_BUSY" or waited > LOCK_WAIT_SECONDS:
                raise
        time.sleep(random.uniform(0.0002, 0.002) + min(waited / 100, 0.05))


def connect(path: Path | None, mode: str = "rw") -> sqlite3.Connection:
    target = f"{path.as_uri()}?mode={mode}" if path else ":memory:"
    return sqlite3.connect(
        target, uri=True, isolation_level=None, timeout=LOCK_WAIT_SECONDS, cached_statements=256
    )


def _version(db: sqlite3.Connection, path: Path | None) -> int:
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables):
        raise StoreUnavailable(
            f"{path} is not a filrouge store; it was left untouched. "
            "If ADK wrote it, copy it with `filrouge import-adk`."
        )
    refuse_newer(f"The store {path}", version)
    return int(version)


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit, and a migration must be one transaction.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _migrate(db: sqlite3.Connection, path: Path | None) -> None:
    db.execute("BEGIN IMMEDIATE")
    for script in scripts_after(_version(db, path), "sqlite"):
        for statement in _statements(script):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("COMMIT")


def _unlock_side_files(path: Path) -> None:
    """Those made while the file was read-only copy its mode, and would keep it read-only."""
    for side_file in (f"{path}-wal", f"{path}-shm"):
        if os.access(path, os.W_OK) and not os.access(side_file, os.W_OK):
            with contextlib.suppress(OSError):
                os.chmod(side_file, path.stat().st_mode)


def open_for_writing(path: Path | None) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < (3, 35):
        raise StoreUnavailable(f"filrouge needs SQLite 3.35; Python has {sqlite3.sqlite_version}.")
    if path:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _creating, contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        _unlock_side_files(path)
        if os.path.exists(f"{path}-wal"):
            # Closing a writable connection would fold someone else's log into their file.
            with contextlib.closing(connect(path, "ro")) as reader:
                _version(reader, path)
    db = connect(path)
    try:
        version = _version(db, path)
        when_unlocked(db, "PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS, fsync alone does not reach the disk
        db.execute("PRAGMA foreign_keys = ON")
        if version < FORMAT_VERSION:
            _migrate(db, path)
        db.execute("PRAGMA busy_timeout = 0")
    except BaseException:
        db.close()
        raise
    return db
