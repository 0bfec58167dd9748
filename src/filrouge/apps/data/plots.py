"""Plots: SQL reduces the rows to what can be drawn, and Matplotlib draws it."""

import asyncio
import io
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from filrouge.apps.data.copies import Copy
from filrouge.apps.data.reading.job import quoted
from filrouge.apps.data.sandbox import run_sql
from filrouge.apps.data.texts import TEXTS
from filrouge.errors import InvalidInput, MissingExtra
from filrouge.kit.tables import fold

KINDS = ("histogram", "bar", "line", "scatter")
BINS = 20
BARS = 30
POINTS = 5000
_drawing = threading.Lock()  # Matplotlib's font cache is not thread-safe


@dataclass(frozen=True)
class Plot:
    """The points to draw, and what they were reduced from."""

    kind: str
    x: str
    y: str
    points: list[list[Any]]  # [x, y]; a histogram's are [from, to, count]
    rows: int  # how many the points stand for
    note: str
    dated: bool


async def compute(
    kind: str, x: str, y: str, source: str, tables: Mapping[str, Copy], lang: str
) -> Plot:
    """`source` is a SELECT. It is as untrusted as the rest, so all of it runs in the sandbox."""

    async def run(sql: str) -> dict[str, Any]:
        whole = f"WITH plotted_rows AS ({source.strip().rstrip(';')}\n) {sql}"
        return await run_sql(whole, tables, max_rows=POINTS, max_characters=2_000_000)

    if not y and kind == "scatter":
        raise InvalidInput(TEXTS(lang, "needs_y"))
    shape = await run("FROM plotted_rows LIMIT 0")
    types = dict(zip(shape["columns"], shape["types"], strict=True))
    x = _column(x, types, lang)
    y = _column(y, types, lang) if y and kind != "histogram" else ""
    dated = types[x] == "DATE" or types[x].startswith("TIMESTAMP")
    for name in [y] + [x] * (kind in ("histogram", "scatter") and not dated):
        if name and not _is_number(types[name]):
            raise InvalidInput(TEXTS(lang, "not_numbers", name=name))

    value = quoted(y) if y else "1"
    pairs = (
        f"(SELECT {quoted(x)}{'::TIMESTAMP' * (dated and kind != 'bar')} AS x, {value} AS y "
        f"FROM plotted_rows WHERE {quoted(x)} NOT NULL AND isfinite({value}::DOUBLE))"
    )
    found = (await run(_reduction(kind, pairs, y, types[x], dated)))["rows"]
    if not found:
        raise InvalidInput(TEXTS(lang, "nothing_to_plot"))
    rows, groups = found[0][-2:]
    points = [row[:-2] for row in found]
    note = ""
    if kind == "histogram":
        points = _bins(points, dated)
    elif groups > len(points):
        note = TEXTS(lang, f"partial_{kind}", shown=len(points), all=groups)
    if not y:
        y = TEXTS(lang, "rows")
    elif kind != "scatter" and rows > groups:
        y = TEXTS(lang, "sum_of" if kind == "bar" else "mean_of", name=y)
    return Plot(kind, x, y, points, rows, note, dated)


def _reduction(kind: str, pairs: str, y: str, x_type: str, dated: bool) -> str:
    """The points, each followed by the number of rows and of points that there could be."""
    totals = "sum(count(*)) OVER (), count(*) OVER ()"
    if kind == "bar":
        return (
            f"SELECT x::VARCHAR, sum(y)::DOUBLE AS height, {totals} FROM {pairs} GROUP BY x "
            f"ORDER BY abs(height) DESC, x LIMIT {BARS}"
        )
    if kind == "scatter":
        return (
            f"SELECT x, y::DOUBLE, n, n FROM {pairs}, (SELECT count(*) AS n FROM {pairs}) "
            f"ORDER BY hash(x, y, row_number() OVER ()) LIMIT {POINTS}"
        )
    if kind == "line":
        return (
            "SELECT min(x), avg(y)::DOUBLE, any_value(n), any_value(k) "
            f"FROM (SELECT *, ntile({POINTS}) OVER (ORDER BY x) AS part "
            f"FROM (SELECT x, {'avg(y)' if y else 'count(*)'}, {totals} "
            f"FROM {pairs} GROUP BY x) AS grouped(x, y, n, k)) GROUP BY part ORDER BY part"
        )
    numbers = f"(SELECT {'epoch(x)' if dated else 'x::DOUBLE'} AS v FROM {pairs} WHERE isfinite(v))"
    width = f"(max(v) - min(v)) / {BINS}"
    if "INT" in x_type:  # bins of whole numbers hold as many values each
        width = f"ceil((max(v) - min(v) + 1) / {BINS})"
    return (
        f"SELECT low, width, least(floor((v - low) / width), {BINS - 1})::INTEGER AS bin, "
        f"count(*), {totals} FROM {numbers}, "
        f"(SELECT min(v) AS low, coalesce(nullif({width}, 0), 1) AS width "
        f"FROM {numbers}) GROUP BY low, width, bin"
    )


def _bins(found: list[list[Any]], dated: bool) -> list[list[Any]]:
    low, width = found[0][:2]
    counts = {number: count for _, _, number, count in found}

    def edge(number: int) -> object:
        value = low + number * width
        if dated:
            return (datetime(1970, 1, 1) + timedelta(seconds=round(value))).isoformat()
        return float(f"{value:.14g}")

    return [[edge(n), edge(n + 1), counts.get(n, 0)] for n in range(max(counts) + 1)]


def _is_number(sql_type: str) -> bool:
    return sql_type.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or (
        sql_type.startswith("DECIMAL") and sql_type.endswith(")")
    )


def _column(wanted: str, types: Mapping[str, str], lang: str) -> str:
    """A name in any case, or the start of only one."""
    if wanted in types:
        return wanted
    same = [name for name in types if fold(name) == fold(wanted)]
    found = same or [name for name in types if fold(name).startswith(fold(wanted))]
    if len(found) != 1:
        known = ", ".join((found or list(types))[:50])
        raise InvalidInput(TEXTS(lang, "which_column", name=wanted[:200], known=known))
    return found[0]


async def draw(plot: Plot, title: str) -> bytes:
    try:
        return await asyncio.to_thread(_draw, plot, title)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"These values cannot be drawn: {error}") from error


def _draw(plot: Plot, title: str) -> bytes:
    try:
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator
    except ImportError:
        raise MissingExtra("data", "The data analyst") from None

    def place(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return datetime.fromisoformat(value) if plot.dated else _label(value, 30)

    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        axes = figure.subplots()
        heights = [point[-1] for point in plot.points]
        labels = _label(plot.x), _label(plot.y)
        if plot.kind == "bar":
            places = range(len(heights))
            axes.bar_label(axes.barh(places, heights), fmt="%.10g", padding=3)
            axes.set_yticks(places, [_label(point[0], 45) for point in plot.points])
            axes.invert_yaxis()
            axes.margins(x=0.12)
            labels = labels[1], labels[0]
        else:
            xs = [place(point[0]) for point in plot.points]
            if plot.kind == "histogram":
                widths = [place(point[1]) - place(point[0]) for point in plot.points]
                axes.bar(xs, heights, widths, align="edge", edgecolor="white")
            elif plot.kind == "line":
                axes.plot(xs, heights, marker="." if len(xs) <= 60 else "")
            else:
                axes.scatter(xs, heights, s=14, alpha=0.6, linewidths=0)
            if isinstance(xs[0], str):
                axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
            if isinstance(xs[0], str | datetime):
                figure.autofmt_xdate()
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.set_title("\n".join(_label(line) for line in (title, plot.note) if line))
        axes.spines[["top", "right"]].set_visible(False)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110)
    return png.getvalue()


def _label(text: str, limit: int = 90) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)
    # Two dollar signs would start a formula.
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")
