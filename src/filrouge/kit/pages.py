"""One self-contained, printable HTML page, built from blocks.

    html = render_page("Report", [heading("Levels"), bar_chart([("SQL", 3)]), table(...)])

Every argument is escaped, except the `Markup` that these functions return, so blocks nest:
a table's cell may hold a `badge` or a `histogram`. The page runs no script and loads nothing.
"""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from importlib.resources import files
from typing import Literal

from jinja2 import Template
from markupsafe import Markup, escape

from filrouge.kit.texts import Language

Tone = Literal["neutral", "good", "warning", "bad"]

_LABEL_CHARACTERS = 32
_BAR_WIDTH = 360
_ROW_HEIGHT = 26


def render_page(
    title: str, blocks: Iterable[Markup], *, lang: Language = "en", subtitle: str = ""
) -> str:
    """The whole document. Write it as UTF-8."""
    shell = Template(files(__package__).joinpath("page.html").read_text("utf-8"), autoescape=True)
    html = shell.render(title=title, subtitle=subtitle, lang=lang, blocks=blocks)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", html)


def heading(text: object) -> Markup:
    return Markup("<h2>{}</h2>").format(text)


def paragraph(text: object) -> Markup:
    """Running text. Its line breaks are kept."""
    return Markup("<p>{}</p>").format(text)


def notice(text: object, tone: Tone = "warning") -> Markup:
    """A paragraph that stands out."""
    return Markup('<p class="notice {}">{}</p>').format(tone, text)


def badge(text: object, tone: Tone = "neutral") -> Markup:
    return Markup('<span class="badge {}">{}</span>').format(tone, text)


def link(text: object, url: str) -> Markup:
    """A link if `url` is http(s); else the text alone."""
    if not url.lower().startswith(("https://", "http://")):
        return escape(text)
    return Markup('<a href="{}" rel="noreferrer">{}</a>').format(url, text)


def bullets(items: Iterable[object]) -> Markup:
    return Markup("<ul>{}</ul>").format(_each("<li>{}</li>", ((item,) for item in items)))


def facts(pairs: Iterable[tuple[object, object]]) -> Markup:
    """Labels beside their values."""
    return Markup("<dl>{}</dl>").format(_each("<dt>{}</dt><dd>{}</dd>", pairs))


def table(headers: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """`None` is an empty cell. A column of numbers is aligned right."""
    rows = list(rows)
    classes = [
        "number" if all(_is_number_or_none(row[index]) for row in rows) else "text"
        for index in range(len(headers))
    ]

    def line(cell: str, values: Sequence[object]) -> tuple[Markup]:
        shown = ("" if value is None else value for value in values)
        return (_each(cell, zip(classes, shown, strict=True)),)

    head = line('<th scope="col" class="{}">{}</th>', headers)
    body = _each("<tr>{}</tr>\n", (line('<td class="{}">{}</td>', row) for row in rows))
    return Markup(
        '<div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
    ).format(*head, body)


def bar_chart(
    bars: Iterable[tuple[object, float]],
    *,
    title: str = "",
    maximum: float | None = None,
    tone: Tone = "neutral",
) -> Markup:
    """Horizontal bars, from (label, value) pairs. With `maximum`, each is a gauge out of that."""
    labelled = [(str(label), value) for label, value in bars]
    top = maximum or _largest(value for _, value in labelled)
    longest = max((len(label) for label, _ in labelled), default=0)
    left = 8 * min(longest, _LABEL_CHARACTERS) + 12
    row = Markup(
        '<g transform="translate({left} {y})"><title>{label}: {figure}</title>'
        '<text x="-8" y="14" text-anchor="end">{short}</text>'
        '<rect class="track" width="{track}" height="18"/><rect width="{width:.1f}" height="18"/>'
        '<text x="{end:.1f}" y="14">{figure}</text></g>'
    )
    track = _BAR_WIDTH if maximum else 0
    rows = []
    for index, (label, value) in enumerate(labelled):
        width = _BAR_WIDTH * _share(value, top)
        short = label if len(label) <= _LABEL_CHARACTERS else label[: _LABEL_CHARACTERS - 1] + "…"
        figure = f"{value:.10g}" + (f" / {maximum:.10g}" if maximum else "")
        place = {"left": left, "y": index * _ROW_HEIGHT, "end": max(width, track) + 6}
        rows.append(
            row.format(label=label, short=short, figure=figure, track=track, width=width, **place)
        )
    svg = _svg(left + _BAR_WIDTH + 100, _ROW_HEIGHT * len(rows), title, tone, Markup().join(rows))
    return Markup("<figure><figcaption>{}</figcaption>{}</figure>").format(title, svg)


def histogram(
    counts: Sequence[float], *, title: str = "", width: int = 140, height: int = 32
) -> Markup:
    """Small upright bars with no axis, to put in a table's cell. `title` is its tooltip."""
    top = _largest(counts)
    step = width / max(len(counts), 1)
    # A rare value still gets one pixel.
    heights = [max(height * _share(count, top), 1) if count > 0 else 0 for count in counts]
    bars = _each(
        '<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>',
        ((index * step, height - tall, step * 0.9, tall) for index, tall in enumerate(heights)),
    )
    return _svg(width, height, title, "neutral", bars)


def _each(template: str, rows: Iterable[Sequence[object]]) -> Markup:
    markup = Markup(template)
    return Markup().join(markup.format(*row) for row in rows)


def _svg(width: int, height: int, title: str, tone: Tone, body: Markup) -> Markup:
    return Markup(
        '<svg class="{3}" role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}">'
        "<title>{2}</title>{4}</svg>"
    ).format(width, height, title, tone, body)


def _is_number_or_none(value: object) -> bool:
    return value is None or isinstance(value, int | float | Decimal)


def _largest(values: Iterable[float]) -> float:
    return max(filter(math.isfinite, values), default=0)


def _share(value: float, top: float) -> float:
    return min(float(value) / float(top), 1) if value > 0 and top > 0 else 0
