"""A reading in a process of its own, for a file that a stranger sent.

A few kilobytes of Parquet can hold gigabytes, and the sizes that a file declares may be false. So
nothing is predicted: the process is watched, and killed at its limits.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.profile import Profile, profile_file
from filrouge.apps.data.sandbox_limits import child_environment, limit_process
from filrouge.errors import FilrougeError, InvalidInput
from filrouge.kit.tables import Unreadable

MEMORY_MB = 1200
_WORKING_SHARE = 4  # a file may be unpacked, decoded and rewritten before it is typed
_LEAST_WORKING_BYTES = 8_000_000
_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Allowance:
    """What a server lets one user's readings take."""

    seconds: float  # for each
    disk_bytes: int  # for all their typed copies together

    @property
    def working_bytes(self) -> int:
        return max(_WORKING_SHARE * self.disk_bytes, _LEAST_WORKING_BYTES)

    def refusal(self, name: str) -> Unreadable:
        size = f"{self.disk_bytes / 10**6:g}"
        return Unreadable(
            f"Once read, {name} would take your datasets past the limit of {size} MB. "
            "Remove a dataset, or send fewer rows.",
            f"Une fois lu, {name} porterait vos données au-delà de la limite de {size} Mo. "
            "Retirez un jeu de données, ou envoyez moins de lignes.",
        )


def profile_confined(
    path: Path,
    name: str,
    options: ReadOptions,
    job: Job,
    copy: Path | None = None,
    *,
    allowance: Allowance,
) -> Profile:
    """`profile_file`, within the allowance and `MEMORY_MB`. A refusal leaves no file."""
    with tempfile.TemporaryDirectory(prefix="filrouge-", dir=copy.parent if copy else None) as at:
        scratch = Path(at)
        exchange, draft = scratch / "exchange", scratch / "copy.parquet"
        request = (path.absolute(), name, options, draft, allowance, MEMORY_MB)
        exchange.write_bytes(pickle.dumps(request))
        command = [sys.executable, "-P", "-m", __name__, str(exchange)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=child_environment(scratch)
        ) as process:
            try:
                _watch(process, scratch, name, job, allowance)
            finally:
                process.kill()
        if process.returncode:
            raise Unreadable(
                f"The reading of {name} was stopped, most likely at the limit of {MEMORY_MB} MB "
                "of memory.",
                f"La lecture de {name} a été arrêtée, sans doute à la limite de {MEMORY_MB} Mo "
                "de mémoire.",
            )
        answer: Profile | FilrougeError = pickle.loads(exchange.read_bytes())
        if isinstance(answer, FilrougeError):
            raise answer
        if draft.stat().st_size > allowance.disk_bytes:
            raise allowance.refusal(name)
        if copy:
            draft.replace(copy)
        return answer


def _watch(
    process: "subprocess.Popen[bytes]", scratch: Path, name: str, job: Job, allowance: Allowance
) -> None:
    deadline = time.monotonic() + allowance.seconds
    while process.poll() is None:
        job.check()
        if bytes_in(scratch) > allowance.working_bytes:
            raise allowance.refusal(name)
        if time.monotonic() > deadline:
            raise Unreadable(
                f"The reading of {name} was stopped at the limit of {allowance.seconds:g} seconds.",
                f"La lecture de {name} a été arrêtée à la limite de {allowance.seconds:g} s.",
            )
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_SECONDS)


def bytes_in(folder: Path, pattern: str = "**/*") -> int:
    """The size of the files that are there now, while another process may remove some."""
    total = 0
    with suppress(FileNotFoundError):
        for file in folder.glob(pattern):
            with suppress(FileNotFoundError):
                total += file.stat().st_size
    return total


def _main(exchange: Path) -> None:
    path, name, options, copy, allowance, memory_mb = pickle.loads(exchange.read_bytes())
    limit_process(math.ceil(allowance.seconds), memory_mb)
    answer: Profile | FilrougeError
    try:
        answer = profile_file(path, name, options, Job(), copy)
    except FilrougeError as error:
        answer = error
    except MemoryError:
        raise
    except Exception as error:  # its text may have a path
        answer = InvalidInput(f"Cannot read {name}: {type(error).__name__}.")
    exchange.write_bytes(pickle.dumps(answer))
    os._exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
