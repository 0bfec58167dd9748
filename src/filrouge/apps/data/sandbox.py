"""Untrusted SQL, run in a process of its own.

DuckDB's memory limit does not count every allocation, and not every operation can be
interrupted. A process can be capped and killed.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Hashable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filrouge.apps.data.copies import Copy
from filrouge.apps.data.places import Places
from filrouge.apps.data.reading.confined import bytes_in
from filrouge.apps.data.sandbox_limits import child_environment
from filrouge.errors import InvalidInput, MissingExtra

SECONDS = 30.0
MEMORY_MB = 500
MAX_SQL_CHARACTERS = 20_000
AT_ONCE = 4
# The reserved words of SQL that a file is likely to be named after.
RESERVED = frozenset(
    """all analyse analyze any array as at both by case cast check column create default desc
    describe distinct do else end except fetch for foreign from full group in inner into join
    left like limit natural not null offset on only or order outer pivot primary references right
    select semi show some summarize table to true union unique using when where window with
    """.split()  # noqa: SIM905
)
_WATCH_SECONDS = 0.1
_OUTPUT = "output"

_places = Places(AT_ONCE)


@dataclass(frozen=True)
class Output:
    """A file to write, and what writing it may take."""

    path: Path
    format: str
    seconds: float
    max_bytes: int | None = None


async def run_sql(
    sql: str,
    tables: Mapping[str, Copy],
    *,
    max_rows: int,
    max_characters: int,
    user: Hashable = None,
) -> dict[str, Any]:
    """`columns`, `types`, `rows` and `truncated`. A refusal or an error raises `InvalidInput`."""
    async with _prepared(sql, tables, user) as (scratch, request):
        limits = {"max_rows": max_rows, "max_characters": max_characters, "seconds": SECONDS}
        return await _ask(request | limits, scratch)


async def save_sql(
    sql: str, tables: Mapping[str, Copy], output: Output, *, user: Hashable = None
) -> int:
    """Write every row of the result, and return how many. After a failure there is no file."""
    async with _prepared(sql, tables, user) as (scratch, request):
        wanted = {"output": _OUTPUT, "format": output.format, "seconds": output.seconds}
        answer = await _ask(request | wanted, scratch, output.max_bytes)
        await asyncio.to_thread(shutil.move, scratch / _OUTPUT, output.path, shutil.copyfile)
    return int(answer["saved"])


@asynccontextmanager
async def _prepared(
    sql: str, tables: Mapping[str, Copy], user: Hashable
) -> AsyncIterator[tuple[Path, dict[str, Any]]]:
    """The user's place, a folder to work in, and the request."""
    if find_spec("duckdb") is None:
        raise MissingExtra("data", "The data analyst")
    if len(sql) > MAX_SQL_CHARACTERS:
        raise InvalidInput(f"The SQL is over the limit of {MAX_SQL_CHARACTERS:,} characters.")
    # Spilled rows stay beside the user's copies, where `erase_files` finds them.
    folder = next((Path(copy.parquet).parent for copy in tables.values()), None)
    async with _places.taken_by(user):
        with tempfile.TemporaryDirectory(prefix="filrouge-", dir=folder) as scratch:
            # Relative paths, so that no view's definition says where the server keeps its files.
            views = {
                name: [os.path.relpath(copy.parquet, scratch), copy.select]
                for name, copy in tables.items()
            }
            sql = sql.encode(errors="replace").decode()
            request = {"sql": sql, "tables": views, "memory_mb": MEMORY_MB, "spill": "spill"}
            yield Path(scratch), request


async def _ask(
    request: dict[str, Any], scratch: Path, max_bytes: int | None = None
) -> dict[str, Any]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "filrouge.apps.data.sandbox_worker"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        cwd=scratch,
        env=child_environment(scratch),
    )
    talk = asyncio.ensure_future(process.communicate(json.dumps(request).encode()))
    try:
        async with asyncio.timeout(request["seconds"]):
            while not talk.done():
                await asyncio.wait([talk], timeout=_WATCH_SECONDS)
                if max_bytes and bytes_in(scratch, f"*{_OUTPUT}") > max_bytes:
                    raise InvalidInput(f"The file is over the limit of {max_bytes / 10**6:g} MB.")
    except TimeoutError:
        limit = request["seconds"]
        raise InvalidInput(f"The query was stopped at the limit of {limit:g} seconds.") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        output, _ = await talk
    try:
        answer: dict[str, Any] = json.loads(output)
    except ValueError:
        raise InvalidInput("The query was stopped, most likely at the limit of memory.") from None
    if "error" in answer:
        raise InvalidInput(answer["error"])
    return answer
