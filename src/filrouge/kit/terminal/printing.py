"""Printing in which users' text stays text: no markup, no escape codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters but tab and newline, overrides of text direction, and lone surrogates.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 10_000


def clean(value: object) -> str:
    """`value` as text, with each character that a terminal would obey spelled out."""
    text = str(value).replace("\r\n", "\n")
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup, for progress bars and the like. `clean` data first."""
    # Cells are not folded for a pipe, so that grep finds them.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: object = "", style: str = "", *, end: str = "\n", stderr: bool = False) -> None:
    """Print text, in a Rich style such as "bold", "dim" or "green"."""
    output = console(stderr=stderr)
    safe = clean(text).encode(output.encoding, "replace").decode(output.encoding)
    output.out(safe, style=style or None, end=end)


def complain(problem: object) -> None:
    """Print a problem on standard error."""
    say(problem, "red", stderr=True)


def print_table(headers: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """`None` is an empty cell. A column of numbers is aligned right."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        numbers = all(isinstance(row[index], int | float | Decimal | None) for row in rows)
        justify = "right" if numbers and rows else "left"
        table.add_column(Text(clean(header)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text("" if cell is None else clean(cell)) for cell in row))
    console().print(table)


def brief(value: object, limit: int = 200) -> str:
    """`value` as one line of JSON, cut at `limit` characters."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= limit else text[: limit - 1] + "…"
