"""What the analyst's child processes are given, and the limits that they set on themselves."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path


def child_environment(scratch: Path) -> dict[str, str]:
    """No key and no database URL: only what Python needs to find its packages."""
    return {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, filter(None, sys.path))),
        "TMPDIR": str(scratch),
        "OPENBLAS_NUM_THREADS": "1",  # NumPy would reserve memory for each core
        **{k: v for k, v in os.environ.items() if k in ("SYSTEMROOT", "LD_LIBRARY_PATH")},
    }


def limit_process(seconds: float, memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource
    import signal

    signal.alarm(math.ceil(seconds) + 5)  # in case the parent is killed first
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # a lower limit may be in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * 10**6,) * 2)
