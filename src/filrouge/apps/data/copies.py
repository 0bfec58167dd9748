"""Typed copies of opened files, kept so that a query need not parse its file again.

They are a cache: any process rebuilds one that it lacks.
"""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import platformdirs

from filrouge.apps.data.reading import Job, ReadOptions, profile_file
from filrouge.apps.data.reading.confined import Allowance, bytes_in, profile_confined
from filrouge.errors import InvalidInput

KEPT_SECONDS = 7 * 24 * 3600
TYPED = f"*/{'?' * 16}.parquet"  # in a user's folder: the start of each file's SHA-256
_LAYOUT = 4  # raise it when the reading changes, so that older copies are rebuilt


@dataclass(frozen=True)
class Copy:
    """A file's typed copy in the cache, with its profile."""

    parquet: str
    select: str
    figures: dict[str, Any]
    fingerprint: str  # of the user's file
    stamp: list[int]  # while it holds, the file need not be hashed again


def erase_files(*, app_name: str, user_id: str) -> int:
    """Remove this machine's copies of a user's datasets, and say how many there were."""
    folder = user_folder(app_name, user_id)
    count = len(list(folder.glob("*/*.parquet")))
    remove(folder)
    return count


def user_folder(app_name: str, user_id: str) -> Path:
    return root() / hashlib.sha256(json.dumps([app_name, user_id]).encode()).hexdigest()[:32]


def remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


def stamp(path: Path) -> list[int]:
    status = path.stat()
    return [_LAYOUT, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def fingerprint(folder: Path, path: Path, job: Job) -> str:
    """The file's SHA-256, without reading it if it is as the copy last saw it."""
    copy = _load(folder)
    if copy and copy.stamp == stamp(path):
        return copy.fingerprint
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while data := file.read(1 << 22):
            job.check()
            digest.update(data)
    return digest.hexdigest()


def ready_copy(folder: Path, path: Path) -> Copy | None:
    """The copy, if the file need not be read for it."""
    with suppress(OSError):
        copy = _load(folder)
        if copy and copy.stamp == stamp(path) and Path(copy.parquet).exists():
            os.utime(folder)
            return copy
    return None


def current_copy(
    folder: Path,
    path: Path,
    name: str,
    options: ReadOptions,
    job: Job,
    allowance: Allowance | None = None,
) -> Copy:
    """The copy of the file as it is now, made if need be."""
    if not path.is_file():
        raise InvalidInput(f"Cannot read {name}: no such regular file.")
    before = stamp(path)
    digest = fingerprint(folder, path, job)
    copy = _load(folder)
    if copy and copy.fingerprint == digest and Path(copy.parquet).exists():
        os.utime(folder)
        if copy.stamp == before:
            return copy
        copy = Copy(copy.parquet, copy.select, copy.figures, digest, before)
    else:
        _remove_unused()
        for level in (root(), folder.parent, folder):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        parquet = folder / f"{digest[:16]}.parquet"
        try:
            if allowance:
                profile = profile_confined(path, name, options, job, parquet, allowance=allowance)
                if bytes_in(folder.parent, TYPED) > allowance.disk_bytes:
                    raise allowance.refusal(name)
            else:
                profile = profile_file(path, name, options, job, parquet)
            if stamp(path) != before:
                raise InvalidInput(f"{name} changed while it was being read: try again.")
        except BaseException:
            parquet.unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
            raise
        for older in set(folder.glob("*.parquet")) - {parquet}:
            older.unlink(missing_ok=True)
        copy = Copy(str(parquet), profile.select, profile.figures, digest, before)
    draft = folder / os.urandom(8).hex()
    draft.write_text(json.dumps(asdict(copy)))
    draft.replace(folder / "copy.json")
    return copy


def root() -> Path:
    chosen = os.environ.get("FILROUGE_CACHE")
    return Path(chosen or platformdirs.user_cache_path("filrouge")).absolute() / "data"


def _load(folder: Path) -> Copy | None:
    try:
        copy = Copy(**json.loads((folder / "copy.json").read_text()))
    except (OSError, ValueError, TypeError):
        return None
    return copy if copy.stamp[0] == _LAYOUT else None


def _remove_unused() -> None:
    """Also catches the copies of conversations that were deleted from elsewhere."""
    for folder in root().glob("/".join(["[0-9a-f]" * 32] * 2)):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                remove(folder)
