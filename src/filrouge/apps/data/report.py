"""A profile in words, in table rows and as an HTML page."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from filrouge.apps.data.reading.account import notices
from filrouge.apps.data.reading.spread import CORRELATED_COLUMNS
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.texts import Language, local_number

Figures = Mapping[str, Any]

_SUMMARY = ("missing", "distinct", "min", "max", "mean", "sum")
_SPREAD = ("q1", "median", "q3", "std", "outliers")
_DOUBLE_DIGITS = 15
_DECIMALS = 6  # a computed figure that has more is rounded
_ROUNDED_DIGITS = 7


def figure(value: object, lang: str, *, grouped_from: float = 1000, computed: bool = False) -> str:
    """A value for people: 1,437,000 or 1 437 000. One that is not in full starts with ≈."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    exact = shown = Decimal(repr(value))
    if isinstance(value, float):
        shown = Decimal(f"{value:.{_DOUBLE_DIGITS}g}")
        digits = max(_ROUNDED_DIGITS, shown.adjusted() + 3)
        if computed and int(shown.as_tuple().exponent) < -_DECIMALS and digits < _DOUBLE_DIGITS:
            shown = Decimal(f"{value:.{digits}g}")
    # Past its 15 digits, a double may stand for a longer decimal.
    rounded = shown != exact or (isinstance(value, float) and abs(value) >= 10**_DOUBLE_DIGITS)
    form = "f" if isinstance(value, int) or -10 < shown.adjusted() < _DOUBLE_DIGITS else "e"
    return "≈" * rounded + local_number(f"{shown:{',' * (abs(value) >= grouped_from)}{form}}", lang)


def shape(rows: int, columns: int, lang: str) -> str:
    counts = {"rows": rows, "columns": columns, "cells": rows * columns}
    singular = (0, 1) if lang == "fr" else (1,)
    words = {key: figure(count, lang) for key, count in counts.items()}
    words |= {f"{key}_s": "" if count in singular else "s" for key, count in counts.items()}
    return TEXTS(lang, "shape", **words)


def cells(figures: Figures, column: Figures, lang: str) -> list[str]:
    """A column's line of the table, without its chart."""
    choices = figures["read_as"]["columns"][column["name"]]
    kind = TEXTS(lang, next((k for k in ("identifier", "month") if k in choices), column["type"]))
    return [
        column["name"],
        f"{kind} {choices.get('unit', '')}".strip(),
        *(statistic(figures, column, key, lang) for key in _SUMMARY),
    ]


def statistic(figures: Figures, column: Figures, key: str, lang: str) -> str:
    """One figure of a column. Four digits may be a year, and an identifier is no quantity."""
    if key in ("missing", "distinct", "outliers"):
        return figure(column.get(key), lang)
    choices = figures["read_as"]["columns"][column["name"]]
    if choices.get("month"):
        return str(column.get(key) or "")[:7]
    grouped_from = math.inf if choices.get("identifier") else 10_000
    return figure(column.get(key), lang, grouped_from=grouped_from, computed=key in ("mean", "std"))


def spreads(figures: Figures, lang: str) -> list[list[str]]:
    """The table of quartiles, its header first. It is empty if no column is a quantity."""
    rows = [
        [column["name"], *(statistic(figures, column, key, lang) for key in _SPREAD)]
        for column in figures["columns"]
        if column.get("median") is not None
    ]
    return [TEXTS(lang, "spread_headers").split(","), *rows] if rows else []


def _correlation(pair: Figures, lang: str) -> str:
    r = round(pair["r"], 3)
    return f"{' ~ '.join(pair['columns'])} {'≈' * (r != pair['r'])}{figure(r, lang)}"


def most_common(column: Figures, lang: str, count: int, length: int) -> str:
    def short(value: object) -> str:
        text = " ".join(str(value).split())
        return text if len(text) <= length else text[: length - 1] + "…"

    top = (column["top"] or [])[:count]
    return ", ".join(f"{short(each['value'])} ({figure(each['count'], lang)})" for each in top)


def facts(figures: Figures, lang: str) -> list[tuple[str, str]]:
    read_as = figures["read_as"]
    choices = [read_as["format"]] + [
        f"--{key.replace('_', '-')} {read_as[key]!r}"
        for key in ("encoding", "delimiter", "sheet", "header_row")
        if read_as.get(key) is not None
    ]
    for key in ("decimal", "date_order"):
        used = {column.get(key) for column in read_as["columns"].values()} - {None, "ambiguous"}
        choices += [f"--{key.replace('_', '-')} {value!r}" for value in sorted(used)]
    found = {
        "duplicate_rows": figure(figures["duplicate_rows"], lang),
        "empty_columns": ", ".join(figures["empty_columns"]),
        "constant_columns": ", ".join(figures["constant_columns"]),
        "correlations": "; ".join(_correlation(p, lang) for p in figures.get("correlations", ())),
        "read_as": " ".join(choices),
    }
    return [(TEXTS(lang, key), text) for key, text in found.items() if text]


def notes(figures: Figures, lang: str) -> list[str]:
    """What the reader left out or could not settle, each with the option that changes it."""
    found = [notice.told(lang) for notice in notices(figures)]
    if sum(bool(column.get("std")) for column in figures["columns"]) > CORRELATED_COLUMNS:
        found.append(TEXTS(lang, "first_correlated", shown=CORRELATED_COLUMNS))
    return found


def page(figures: Figures, lang: Language) -> str:
    from markupsafe import Markup

    from filrouge.kit import pages

    unbroken = Markup('<span style="white-space:nowrap;float:right">{}</span>')
    rows = []
    for column in figures["columns"]:
        name, kind, *numbers = cells(figures, column, lang)
        chart: str = most_common(column, lang, 3, 28)
        if column["histogram"]:
            chart = pages.histogram(column["histogram"], title=f"{numbers[2]} – {numbers[3]}")
        rows.append([name, kind, *map(unbroken.format, numbers), chart])
    blocks = [
        *map(pages.notice, notes(figures, lang)),
        pages.table(TEXTS(lang, "headers").split(","), rows),
    ]
    if table := spreads(figures, lang):
        rows = [[name, *map(unbroken.format, numbers)] for name, *numbers in table[1:]]
        blocks.append(pages.table(table[0], rows))
    blocks.append(pages.facts(facts(figures, lang)))
    subtitle = shape(figures["rows"], len(figures["columns"]), lang)
    return pages.render_page(figures["name"], blocks, lang=lang, subtitle=subtitle)
