"""A file's rows as text that DuckDB can scan, and an account of the rows that are left out."""

import csv
import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filrouge.apps.data.reading.job import literal
from filrouge.errors import InvalidInput
from filrouge.kit.tables.options import MAX_COLUMNS, DecimalMark
from filrouge.kit.tables.records import Record

MAX_LINE_BYTES = 4_000_000
_LINES_LISTED = 20


@dataclass
class Skipped:
    """Rows left out, by reason: how many, and the first lines where those are known."""

    counts: dict[str, int] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)

    def add(self, reason: str, line: int | None = None, count: int = 1) -> None:
        self.counts[reason] = self.counts.get(reason, 0) + count
        lines = self.lines.setdefault(reason, [])
        if line and len(lines) < _LINES_LISTED:
            lines.append(line)

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "rows": count, "lines": self.lines[reason]}
            for reason, count in sorted(self.counts.items())
        ]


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
        raise InvalidInput(f"{name} is over the limit of {MAX_COLUMNS:,} columns.")


def write_rows(path: Path, rows: Iterable[Sequence[str]], width: int) -> None:
    with row_writer(path) as writer:
        writer.writerows([*row, *[""] * (width - len(row))] for row in rows)


@contextmanager
def row_writer(path: Path) -> Iterator[Any]:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        yield csv.writer(file, lineterminator="\n")
