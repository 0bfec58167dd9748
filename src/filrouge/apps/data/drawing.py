"""A plot's points as a PNG, by Matplotlib."""

import asyncio
import io
import threading
import warnings
from datetime import datetime
from typing import Any

from filrouge.apps.data.plots import Plot
from filrouge.apps.data.report import figure as written
from filrouge.errors import InvalidInput, MissingExtra

_STEPS = [1, 2, 5, 10]
_drawing = threading.Lock()  # Matplotlib's font cache is not thread-safe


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

    def tick(value: float, _: object) -> str:
        """In full, with no offset or power of ten in a corner. A year has no separator."""
        return written(float(f"{value:.14g}") + 0.0, plot.lang, grouped_from=10_000)

    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        axes = figure.subplots()
        heights = [point[-1] for point in plot.points]
        labels = _label(plot.x), _label(plot.y)
        if plot.kind == "bar":
            places = range(len(heights))
            figures = [written(height, plot.lang, computed=True) for height in heights]
            axes.bar_label(axes.barh(places, heights), figures, padding=3)
            axes.set_yticks(places, [_label(point[0], 45) for point in plot.points])
            axes.invert_yaxis()
            axes.margins(x=0.18)
            axes.xaxis.set_major_formatter(tick)
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=_STEPS, integer=_are_whole(heights)))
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
            axes.yaxis.set_major_formatter(tick)
            axes.yaxis.set_major_locator(MaxNLocator(8, steps=_STEPS, integer=_are_whole(heights)))
            if isinstance(xs[0], str):
                axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
            elif not plot.dated:
                axes.xaxis.set_major_formatter(tick)
                axes.xaxis.set_major_locator(MaxNLocator(6, steps=_STEPS, integer=_are_whole(xs)))
            if isinstance(xs[0], str | datetime):
                figure.autofmt_xdate()
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.set_title("\n".join(_label(line) for line in (title, *plot.notes) if line))
        axes.spines[["top", "right"]].set_visible(False)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=110)
    return png.getvalue()


def _are_whole(values: list[float]) -> bool:
    return all(value % 1 == 0 for value in values)


def _label(text: str, limit: int = 90) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)
    # Two dollar signs would start a formula.
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")
