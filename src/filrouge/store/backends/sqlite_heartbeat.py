"""Shows that a lease's holder lives, while a long write keeps its renewal waiting.

SQLite has one writer, so the sign is outside the database: an empty file beside it, dated when
the holder's leases should end. One file stands for all the leases of a `Store`.
"""

import contextlib
import os
import time
from pathlib import Path


class Heartbeats:
    """The signs of life beside one database. In memory, they need no files."""

    def __init__(self, path: Path | None) -> None:
        self._path = path and path.resolve()
        self._own: dict[str, float] = {}

    def _file(self, owner: str) -> Path | None:
        return Path(f"{self._path}-alive-{owner}") if self._path and owner.isalnum() else None

    def beat(self, holder: str, seconds: float) -> None:
        until = self._own[_owner(holder)] = time.time() + seconds
        if file := self._file(_owner(holder)):
            with contextlib.suppress(OSError):  # fencing keeps this safe
                os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
                os.utime(file, (until, until))

    def is_alive(self, holder: str) -> bool:
        owner, now = _owner(holder), time.time()
        if (file := self._file(owner)) is None:
            return self._own.get(owner, 0) > now
        with contextlib.suppress(OSError):
            if (until := file.stat().st_mtime) > now:
                return True
            if until < now - 1:  # else its owner may be about to date it
                file.unlink()
        return False

    def stop(self) -> None:
        while self._own:
            with contextlib.suppress(KeyError, OSError):
                if file := self._file(self._own.popitem()[0]):
                    file.unlink()


def _owner(holder: str) -> str:
    return holder.partition("-")[0]
