"""A file's rows as text that DuckDB can scan."""

import csv
import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filrouge.apps.data.reading.job import literal
from filrouge.kit.tables import Account, Unreadable
from filrouge.kit.tables.account import Skipped
from filrouge.kit.tables.expansion import Allowance
from filrouge.kit.tables.messages import Message
from filrouge.kit.tables.options import MAX_COLUMNS, DecimalMark
from filrouge.kit.tables.records import Record

MAX_LINE_BYTES = 4_000_000
MAX_UNPACKED_BYTES = 2_000_000_000


@dataclass
class Input:
    """The file being read, once unpacked. `size` is that of the user's file."""

    path: Path
    size: int
    account: Account
    scratch: Path

    @property
    def name(self) -> str:
        return self.account.name

    def allowance(self) -> Allowance:
        """What one working file may take. Quotes and padding can make rows longer."""
        return Allowance(self.name, self.size, max(MAX_UNPACKED_BYTES, 4 * self.size))


@dataclass
class Source:
    """A file's rows, as something that DuckDB can scan."""

    scan: str  # SQL, with text columns r0, r1… that are never NULL
    header: list[str]
    read_as: dict[str, Any]
    skipped: Skipped
    # Rows that the scan still has and that are not data, each with its reason.
    aside: list[tuple[str, Record]] = field(default_factory=list)
    written: set[int] = field(default_factory=set)  # columns that are no margin, even if empty
    usual_mark: DecimalMark | None = None
    points_are_decimal: bool = True
    totals: list[int] = field(default_factory=list)  # indexes of the scan's rows
    doubts: list[Message] = field(default_factory=list)
    # A grid's line for each row, if known, given how many rows the scan has.
    lines: Callable[[int], Sequence[int] | None] | None = None


def one_file(path: Path) -> str:
    """DuckDB's arguments for this file alone, whatever its name looks like."""
    return f"{literal(glob.escape(str(path)))}, hive_partitioning = false"


def scan_csv(path: Path, width: int, delimiter: str = ",", skip: int = 0) -> str:
    columns = ", ".join(f"'r{index}': 'VARCHAR'" for index in range(width))
    return (
        f"read_csv({one_file(path)}, auto_detect = false, header = false, skip = {skip}, "
        f"delim = {literal(delimiter)}, quote = '\"', escape = '\"', compression = 'none', "
        f"max_line_size = {MAX_LINE_BYTES}, buffer_size = {4 * MAX_LINE_BYTES}, "
        f"columns = {{{columns}}}, force_not_null = {[f'r{i}' for i in range(width)]})"
    )


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise Unreadable(
            f"{name} is over the limit of {MAX_COLUMNS:,} columns.",
            f"{name} dépasse la limite de {MAX_COLUMNS} colonnes.",
        )


def write_rows(path: Path, rows: Iterable[Sequence[str]], width: int, allowance: Allowance) -> None:
    with row_writer(path) as writer:
        for row in rows:
            allowance.spend(writer.writerow([*row, *[""] * (width - len(row))]))


@contextmanager
def row_writer(path: Path) -> Iterator[Any]:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        yield csv.writer(file, lineterminator="\n")
