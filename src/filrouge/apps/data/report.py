"""A profile in words, in table rows and as an HTML page."""

from collections.abc import Mapping
from typing import Any

from filrouge.apps.data.texts import TEXTS
from filrouge.kit.texts import Language, local_number

Figures = Mapping[str, Any]


def figure(value: object, lang: str, digits: int = 15) -> str:
    """A value for people: 1,437,000 or 1 437 000."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    whole = isinstance(value, int) or 10**digits <= abs(value) < 1e15
    return local_number(f"{round(value):,}" if whole else f"{value:,.{digits}g}", lang)


def shape(rows: int, columns: int, lang: str) -> str:
    counts = {"rows": rows, "columns": columns, "cells": rows * columns}
    singular = (0, 1) if lang == "fr" else (1,)
    words = {key: figure(count, lang) for key, count in counts.items()}
    words |= {f"{key}_s": "" if count in singular else "s" for key, count in counts.items()}
    return TEXTS(lang, "shape", **words)


def cells(figures: Figures, column: Figures, lang: str) -> list[str]:
    """A column's line of the table, without its chart."""
    choices = figures["read_as"]["columns"][column["name"]]
    kind = TEXTS(lang, "identifier" if choices.get("identifier") else column["type"])
    return [
        column["name"],
        f"{kind} {choices.get('unit', '')}".strip(),
        *(figure(column[key], lang) for key in ("missing", "distinct", "min", "max")),
        figure(column["mean"], lang, digits=7),
        figure(column["sum"], lang),
    ]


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
        "read_as": " ".join(choices),
    }
    return [(TEXTS(lang, key), text) for key, text in found.items() if text]


def notes(figures: Figures, lang: str) -> list[str]:
    """What the reader left out or could not settle, each with the option that changes it."""
    read_as, found = figures["read_as"], []
    for skipped in read_as["skipped_rows"]:
        reason, lines = skipped["reason"], ", ".join(map(str, skipped["lines"]))
        lines += "…" if len(skipped["lines"]) < skipped["rows"] else ""
        found.append(
            TEXTS(
                lang,
                "skipped",
                why=TEXTS(lang, f"skipped_{reason}"),
                rows=figure(skipped["rows"], lang),
                lines=TEXTS(lang, "lines", lines=lines) if skipped["lines"] else "",
                option={"title": "--header-row"}.get(
                    reason, "--format" if read_as["format"] == "jsonl" else "--keep-rows"
                ),
            )
        )
    if read_as.get("header_row") == 0:
        found.append(TEXTS(lang, "no_header"))
    if read_as.get("other_sheets"):
        found.append(TEXTS(lang, "other_sheets", names=", ".join(read_as["other_sheets"])))
    for name, choices in read_as["columns"].items():
        keys = [
            f"ambiguous_{k}" for k in ("decimal", "date_order") if choices.get(k) == "ambiguous"
        ]
        keys += [choices["text_because"]] if "text_because" in choices else []
        keys += [key for key in ("unreadable", "maybe_code") if key in choices]
        values = {"example": choices.get("example"), "count": choices.get("unreadable")}
        found += [TEXTS(lang, key, name=name, **values) for key in keys]
    return found


def page(figures: Figures, lang: Language) -> str:
    from markupsafe import Markup

    from filrouge.kit import pages

    rows = []
    for column in figures["columns"]:
        name, kind, *numbers = cells(figures, column, lang)
        chart: str = most_common(column, lang, 3, 28)
        if column["histogram"]:
            chart = pages.histogram(column["histogram"], title=f"{numbers[2]} – {numbers[3]}")
        unbroken = Markup('<span style="white-space:nowrap;float:right">{}</span>')
        rows.append([name, kind, *map(unbroken.format, numbers), chart])
    blocks = [
        *map(pages.notice, notes(figures, lang)),
        pages.table(TEXTS(lang, "headers").split(","), rows),
        pages.facts(facts(figures, lang)),
    ]
    subtitle = shape(figures["rows"], len(figures["columns"]), lang)
    return pages.render_page(figures["name"], blocks, lang=lang, subtitle=subtitle)
