"""Profiles in a terminal."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from filrouge.apps.data import report
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.terminal import clean, console, say


def print_profile(profile: Mapping[str, Any], lang: str) -> None:
    """Print what `profile --json` or the `dataset_profile` tool gives."""
    count = profile.get("column_count", len(profile.get("columns", ())))
    say(f"{profile['name']}: {report.shape(profile['rows'], count, lang)}", "bold")
    if "columns" not in profile:
        return
    rows = [TEXTS(lang, "headers").split(",")]
    for column in profile["columns"]:
        chart = _sparkline(column["histogram"] or []) or report.most_common(column, lang, 1, 14)
        rows.append([clean(cell) for cell in (*report.cells(profile, column, lang), chart)])
    # A figure is never cut or folded: in a narrow terminal the table is printed in two parts.
    fits = sum(_widths(rows)) + 2 * len(rows[0]) <= console().width
    for part in [range(9)] if fits else [(0, 1, 2, 3, 8), (0, 4, 5, 6, 7)]:
        _print_aligned(rows, part, numbers=range(2, 8))
    if spreads := [list(map(clean, row)) for row in report.spreads(profile, lang)]:
        _print_aligned(spreads, range(6), numbers=range(1, 6))
    say()
    for label, text in report.facts(profile, lang):
        say(f"{label}{' ' * (lang == 'fr')}: {text}")
    print_notices(profile)


def print_notices(result: Mapping[str, Any]) -> None:
    for notice in result.get("notices", ()):
        say(notice, "yellow")


def _widths(rows: list[list[str]]) -> list[int]:
    return [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]


def _print_aligned(rows: list[list[str]], part: Sequence[int], *, numbers: range) -> None:
    widths = _widths(rows)
    say()
    for number, row in enumerate(rows):
        if any(row[index] for index in part[1:]):
            gaps = {index: " " * (widths[index] - cell_len(row[index])) for index in part}
            cells = (gaps[i] + row[i] if i in numbers else row[i] + gaps[i] for i in part)
            say("  ".join(cells).rstrip(), "" if number else "bold")


def _sparkline(counts: Sequence[int]) -> str:
    levels = " ▁▂▃▄▅▆▇█" if console().encoding.startswith("utf") else " ..:::|||"
    return "".join(levels[math.ceil(8 * count / max(counts))] for count in counts)
