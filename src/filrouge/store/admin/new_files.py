"""New files: whole or absent, readable by their owner only, and never over another."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filrouge.errors import InvalidInput
from filrouge.store.admin.raw import explained, file_of
from filrouge.store.backends.sqlite import SqliteDatabase
from filrouge.store.backends.sqlite_file import connect
from filrouge.store.database import Database


def _refuse_taken(path: Path) -> None:
    # SQLite would replay a leftover log over the new file.
    for taken in (path, Path(f"{path}-wal"), Path(f"{path}-journal")):
        if os.path.lexists(taken):
            raise InvalidInput(f"{taken} already exists; give a new name.")


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield an empty draft, which takes the name when the block ends."""
    _refuse_taken(path)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".filrouge-", suffix=".part")
    os.close(handle)
    draft = Path(name).absolute()
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        _refuse_taken(path)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


async def back_up(store: Database, target: str) -> Path:
    await store.fetch("SELECT 1")  # refuses a file that is not a store
    source, path = store.path if isinstance(store, SqliteDatabase) else None, file_of(target)
    if source is None:
        raise InvalidInput("`backup` is for SQLite. Back up PostgreSQL with pg_dump.")
    if path is None:
        raise InvalidInput("A backup is a file. To move to PostgreSQL, use `filrouge copy`.")
    with (
        new_file(path) as draft,
        explained(f"{source} to write {path}"),
        contextlib.closing(connect(source, "ro")) as db,
    ):
        db.execute("VACUUM INTO ?", (str(draft),))
    return path
