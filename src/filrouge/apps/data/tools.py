"""The analyst's tools. None takes a path, so a web client may call any of them."""

import re
from collections.abc import Callable
from typing import Any

from google.adk.tools import ToolContext

from filrouge import InvalidInput, atomic
from filrouge.apps.data import datasets, plots, removal, sheets
from filrouge.apps.data.copies import Copy
from filrouge.apps.data.datasets import DATASETS, Dataset
from filrouge.apps.data.drawing import draw
from filrouge.apps.data.opening import OPENING
from filrouge.apps.data.report import notes
from filrouge.apps.data.sandbox import run_sql
from filrouge.apps.data.storage import ConversationRows
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.texts import Language, language_in

MAX_ROWS = 100
MAX_CHARACTERS = 30_000
COLUMNS_PROFILED = 100


class Analyst:
    """The tools, with the language that they speak by default."""

    def __init__(self, lang: Language) -> None:
        self._default_lang = lang

    @property
    def tools(self) -> list[Callable[..., Any]]:
        return [self.dataset_profile, self.query, self.plot, self.open_sheet, self.remove_dataset]

    def lang(self, context: Any) -> Language:
        return language_in(context.state, self._default_lang)

    @atomic(DATASETS)
    async def dataset_profile(
        self,
        tool_context: ToolContext,
        name: str = "",
        rows: int | None = None,
        columns: int | None = None,
    ) -> dict[str, Any]:
        """Describe a dataset, or remember the size of one that the user describes.

        Args:
            name: The dataset's name.
            rows: Its number of rows, if the user gave it.
            columns: Its number of columns, if the user gave it.
        """
        lang = self.lang(tool_context)
        try:
            _check_text(name=name)
            known = DATASETS.get(tool_context)
            if file_id := tool_context.state.get(OPENING):
                return _profile(*await sheets.admit(tool_context, file_id, lang), lang)
            if (rows, columns) != (None, None) and not _is_opened(known, name):
                return _describe(tool_context, name or "dataset", rows, columns, lang)
            name = datasets.find(known, name, lang)
            if known[name].file_id is None:
                return _shape(name, known[name])
            stored = ConversationRows.of(tool_context)
            dataset, copy, notices = await datasets.read(stored, known, name, lang)
            if dataset != known[name]:
                datasets.remember(tool_context, name, dataset, lang)
        except (InvalidInput, OSError) as error:
            return _error(error)
        return _profile(name, dataset, copy, notices, lang)

    @atomic(DATASETS)
    async def open_sheet(
        self, sheet: str, tool_context: ToolContext, dataset: str = ""
    ) -> dict[str, Any]:
        """Open another sheet of an opened workbook, as a dataset of its own.

        Args:
            sheet: The sheet's name.
            dataset: A dataset from that workbook. Default: the latest one.
        """
        lang = self.lang(tool_context)
        try:
            _check_text(sheet=sheet, dataset=dataset)
            return _profile(*await sheets.open_beside(tool_context, dataset, sheet, lang), lang)
        except (InvalidInput, OSError) as error:
            return _error(error)

    @atomic(DATASETS)
    async def remove_dataset(self, name: str, tool_context: ToolContext) -> dict[str, Any]:
        """Remove a dataset from the conversation, with its copy and its upload.

        Args:
            name: The dataset's name.
        """
        try:
            _check_text(name=name)
            return {"removed": await removal.remove(tool_context, name, self.lang(tool_context))}
        except (InvalidInput, OSError) as error:
            return _error(error)

    async def query(self, sql: str, tool_context: ToolContext) -> dict[str, Any]:
        """Count, sum, average or list rows, with one SQL SELECT on the datasets' tables.

        Args:
            sql: The SELECT, in DuckDB's dialect.
        """
        try:
            _check_text(sql=sql)
            tables, notices = await self._tables(sql, tool_context)
            user = ConversationRows.of(tool_context).user
            result = await run_sql(
                sql, tables, max_rows=MAX_ROWS, max_characters=MAX_CHARACTERS, user=user
            )
        except (InvalidInput, OSError) as error:
            known = DATASETS.get(tool_context).values()
            return _error(error) | {"tables": [each.table for each in known if each.table]}
        return result | {"notices": notices, "sql": sql}

    async def plot(
        self,
        kind: str,
        x: str,
        tool_context: ToolContext,
        y: str = "",
        dataset: str = "",
        sql: str = "",
        title: str = "",
    ) -> dict[str, Any]:
        """Draw a chart for the user.

        Args:
            kind: histogram (of x), bar (sum of y for each x), line (mean of y along x) or scatter.
            x: A column.
            y: A column of numbers. Leave it out to count rows.
            dataset: The dataset's name.
            sql: Only to filter: a SELECT to plot instead of the dataset.
            title: The chart's title.
        """
        lang = self.lang(tool_context)
        try:
            _check_text(kind=kind, x=x, y=y, dataset=dataset, sql=sql, title=title)
            if kind not in plots.KINDS:
                raise InvalidInput(TEXTS(lang, "which_kind", known=", ".join(plots.KINDS)))
            if not sql:
                known = DATASETS.get(tool_context)
                name = datasets.find(known, dataset, lang)
                sql, title = datasets.whole_table(known, name, lang), title or name
            tables, notices = await self._tables(sql, tool_context)
            stored = ConversationRows.of(tool_context)
            plot = await plots.compute(kind, x, y, sql, tables, lang, stored.user)
            png = await draw(plot, title)
        except (InvalidInput, OSError) as error:
            return _error(error)
        return {
            "plot_id": await stored.add_plot(png),
            "kind": kind,
            "x": plot.x,
            "y": plot.y,
            "rows": plot.rows,
            "rows_left_out": plot.left_out,
            "points": plot.points if kind in ("histogram", "bar") else None,
            "notices": notices + plot.notes,
        }

    async def _tables(self, sql: str, context: ToolContext) -> tuple[dict[str, Copy], list[str]]:
        stored, lang = ConversationRows.of(context), self.lang(context)
        known = DATASETS.get(context)
        tables, changed, notices = await datasets.tables_for(sql, stored, known, lang)
        for name, dataset in changed.items():
            datasets.remember(context, name, dataset, lang)
        return tables, notices


def _profile(
    name: str, dataset: Dataset, copy: Copy, notices: list[str], lang: str
) -> dict[str, Any]:
    figures = copy.figures
    shown = figures["columns"][:COLUMNS_PROFILED]
    choices = {c["name"]: figures["read_as"]["columns"][c["name"]] for c in shown}
    if len(shown) < dataset.column_count:
        notices = [*notices, TEXTS(lang, "first_columns", shown=len(shown))]
    return figures | {
        **_shape(name, dataset),
        "table": dataset.table,
        "columns": shown,
        "read_as": figures["read_as"] | {"columns": choices},
        "notices": notices + notes(figures, lang)[:COLUMNS_PROFILED],
    }


def _is_opened(known: dict[str, Dataset], name: str) -> bool:
    """Stated figures never replace measured ones."""
    try:
        return bool(name and known[datasets.find(known, name, "en")].file_id)
    except InvalidInput:
        return False


def _describe(
    context: ToolContext, name: str, rows: object, columns: object, lang: str
) -> dict[str, Any]:
    counts = []
    for count in (rows, columns):
        if not re.fullmatch(r"[0-9]{1,15}(\.0)?", str(count)):  # a model may send 240.0 or "240"
            raise InvalidInput(TEXTS(lang, "bad_shape"))
        counts.append(int(str(count).removesuffix(".0")))
    dataset = Dataset(rows=counts[0], column_count=counts[1])
    datasets.remember(context, name[:200], dataset, lang)
    return _shape(name[:200], dataset)


def _shape(name: str, dataset: Dataset) -> dict[str, Any]:
    rows, columns = dataset.rows, dataset.column_count
    return {"name": name, "rows": rows, "column_count": columns, "cells": rows * columns}


def _check_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise InvalidInput(f"{name} must be text.")


def _error(error: Exception) -> dict[str, Any]:
    # The text of an OSError has a path of the server.
    return {"error": error.strerror if isinstance(error, OSError) else str(error)}
