"""What Python adds under a model's words: the tools' own figures, and warnings."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.adk.models import LlmResponse
from google.genai import types

from filrouge.apps.data import asking, report
from filrouge.apps.data.datasets import DATASETS, Dataset
from filrouge.apps.data.figures import unsourced
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.tables import fold

FIGURES_MARK = "▸"
WARNING_MARK = "⚠"

_RESULTS = 3
_ROWS = 12
_COLUMNS = 8
_LABEL = 60


def complete(context: CallbackContext, response: LlmResponse, lang: str) -> None:
    """Add the figures and the warnings to a whole response."""
    parts = (response.content and response.content.parts) or []
    spoken = [part for part in parts if part.text and not part.thought]
    for part in spoken:  # only Python writes that mark
        part.text = (part.text or "").replace(FIGURES_MARK, "-")
    if not (words := "".join(part.text or "" for part in spoken)):
        return
    is_final = not any(part.function_call for part in parts)
    results = results_of_turn(context) if is_final else []
    added = _figures(context, results, words, lang) if is_final else []
    if doubtful := unsourced(words, _sources(context)):
        added.append(TEXTS(lang, "unsourced", figures="; ".join(doubtful)))
    if unused := asking.overlooked(context, results):
        added.append(TEXTS(lang, "unused", columns=", ".join(map(_code, unused))))
    if added:
        parts.append(types.Part(text="".join(f"\n\n{block}" for block in added)))


def own_words(text: str) -> str:
    """A stored reply without the tools' figures, which a model would learn to imitate."""
    return text.partition(f"\n\n{FIGURES_MARK} ")[0]


def results_of_turn(context: CallbackContext) -> list[dict[str, Any]]:
    return [
        result.response or {}
        for event in context.session.events
        if event.invocation_id == context.invocation_id
        for result in event.get_function_responses()
    ]


def shape_of(name: str, rows: int, columns: int, lang: str) -> str:
    return (
        f"{FIGURES_MARK} {_code(name)}{' ' * (lang == 'fr')}: {report.shape(rows, columns, lang)}"
    )


def _figures(
    context: CallbackContext, results: list[dict[str, Any]], words: str, lang: str
) -> list[str]:
    blocks = [_block(result, words, lang) for result in results if "error" not in result]
    if results and "error" in results[-1]:
        error = _code(str(results[-1]["error"]).partition("\n")[0], 300)
        blocks.append(f"{FIGURES_MARK} {TEXTS(lang, 'tool_failed', error=error)}")
    if not results:
        blocks = [
            shape_of(name, dataset.rows, dataset.column_count, lang)
            for name, dataset in DATASETS.get(context).items()
            if _tells_size(words, dataset)
        ]
    return list(dict.fromkeys(filter(None, blocks)))[-_RESULTS:]


def _tells_size(words: str, dataset: Dataset) -> bool:
    sizes = {dataset.rows, dataset.column_count, dataset.rows * dataset.column_count}
    figures = re.findall(r"\d+", re.sub(r"(?<=\d)[,.\s](?=\d{3}\b)", "", words))
    return any(str(size) in figures for size in sizes)


def _block(result: Mapping[str, Any], words: str, lang: str) -> str:
    if "cells" in result:
        lines = [shape_of(result["name"], result["rows"], result["column_count"], lang)]
        return "\n\n".join(lines + _named_columns(result, words, lang))
    if "plot_id" in result:
        title = TEXTS(
            lang,
            "plotted",
            x=_code(result["x"]),
            y=_code(result["y"]),
            rows=report.figure(result["rows"], lang),
        )
        title = ". ".join([title, *(_code(notice, 200) for notice in result["notices"])])
        rows = result["points"] if result["kind"] == "bar" else []
        return f"{FIGURES_MARK} {title}" + _table([result["x"], result["y"]], rows, lang) * bool(
            rows
        )
    if "types" not in result or [[words.strip()]] == [list(map(str, r)) for r in result["rows"]]:
        return ""  # in the second case, the reply is the result
    title = TEXTS(lang, "result_of", sql=_code(result.get("sql", ""), 300))
    table = _table(result["columns"], result["rows"], lang, more=result["truncated"])
    return f"{FIGURES_MARK} {title}{table}"


def _named_columns(profile: Mapping[str, Any], words: str, lang: str) -> list[str]:
    """The profile's figures for the columns that the reply names."""
    lines = []
    for column in profile.get("columns", ()):
        if re.search(rf"(?<!\w){re.escape(fold(column['name']))}(?!\w)", fold(words)):
            keys = TEXTS(lang, "figure_names").split(",")
            shown = zip(
                keys, ("missing", "distinct", "min", "median", "mean", "max", "sum"), strict=True
            )
            figures = [
                f"{label} {text}"
                for label, key in shown
                if (text := report.statistic(profile, column, key, lang))
            ]
            lines.append(f"{FIGURES_MARK} {_code(column['name'])} {' · '.join(figures)}")
    return lines[:_COLUMNS]


def _table(
    headers: Sequence[str], rows: Sequence[Sequence[object]], lang: str, *, more: bool = False
) -> str:
    """The first rows, aligned in a block of code, where no cell can be taken for Markdown."""

    def text(cell: object) -> str:
        if isinstance(cell, int | float):
            return report.figure(cell, lang, grouped_from=10_000)
        return _line("NULL" if cell is None else str(cell), _LABEL)

    grid = [[text(cell) for cell in row[:_COLUMNS]] for row in (headers, *rows[:_ROWS])]
    widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
    wider = "  …" * (len(headers) > _COLUMNS)
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() + wider for row in grid]
    lines += ["…"] * (more or len(rows) > _ROWS)
    return "\n".join(["", "```", *lines, "```"])


def _line(text: str, limit: int) -> str:
    text = " ".join(text.replace("`", "'").split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _code(text: str, limit: int = _LABEL) -> str:
    return f"`{_line(text, limit)}`"


def _sources(context: CallbackContext) -> list[object]:
    """What the state, the user and the tools said, and the calls' own thresholds."""
    known = DATASETS.get(context)
    sources: list[object] = [
        [n, d.rows, d.column_count, d.rows * d.column_count, list(d.columns)]
        for n, d in known.items()
    ]
    for event in context.session.events[-200:]:
        sources += [result.response for result in event.get_function_responses()]
        sources += [call.args for call in event.get_function_calls()]
        if event.author == "user" and event.content:
            sources += [part.text for part in event.content.parts or []]
    return sources
