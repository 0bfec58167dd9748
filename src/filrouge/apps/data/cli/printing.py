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
    _print_aligned(rows)
    for label, text in report.facts(profile, lang):
        say(f"{label}{' ' * (lang == 'fr')}: {text}")
    print_notices(profile)


def print_notices(result: Mapping[str, Any]) -> None:
    for notice in result.get("notices", ()):
        say(notice, "yellow")


def _print_aligned(rows: list[list[str]]) -> None:
    """A figure is never cut or folded: in a narrow terminal the table is printed in two parts."""
    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
    fits = sum(widths) + 2 * len(widths) <= console().width
    for part in [range(9)] if fits else [(0, 1, 2, 3, 8), (0, 4, 5, 6, 7)]:
        say()
        for number, row in enumerate(rows):
            if any(row[index] for index in part[1:]):
                gaps = {index: " " * (widths[index] - cell_len(row[index])) for index in part}
                cells = (gaps[i] + row[i] if 2 <= i <= 7 else row[i] + gaps[i] for i in part)
                say("  ".join(cells).rstrip(), "" if number else "bold")
    say()


def _sparkline(counts: Sequence[int]) -> str:
    levels = " ▁▂▃▄▅▆▇█" if console().encoding.startswith("utf") else " ..:::|||"
    return "".join(levels[math.ceil(8 * count / max(counts))] for count in counts)
