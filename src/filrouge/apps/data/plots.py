"""What a plot shows: SQL reduces the rows to points, and counts those that cannot be drawn."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from filrouge.apps.data.copies import Copy
from filrouge.apps.data.reading.job import quoted
from filrouge.apps.data.report import figure
from filrouge.apps.data.sandbox import run_sql
from filrouge.apps.data.texts import TEXTS
from filrouge.errors import InvalidInput
from filrouge.kit.tables import fold

KINDS = ("histogram", "bar", "line", "scatter")
BINS = 20
BARS = 30
POINTS = 5000


@dataclass(frozen=True)
class Plot:
    """The points to draw, and what they were reduced from."""

    kind: str
    x: str
    y: str
    points: list[list[Any]]  # [x, y]; a histogram's are [from, to, count]
    rows: int  # how many the points stand for
    left_out: int  # the other rows, which lack a value
    notes: list[str]
    dated: bool
    lang: str


async def compute(
    kind: str, x: str, y: str, source: str, tables: Mapping[str, Copy], lang: str, user: Hashable
) -> Plot:
    """`source` is a SELECT. It is as untrusted as the rest, so all of it runs in the sandbox."""

    async def run(sql: str) -> dict[str, Any]:
        whole = f"WITH plotted_rows AS ({source.strip().rstrip(';')}\n) {sql}"
        return await run_sql(whole, tables, max_rows=POINTS, max_characters=2_000_000, user=user)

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

    place = quoted(x) + "::TIMESTAMP" * (dated and kind != "bar")
    usable = f"isfinite({quoted(y)}::DOUBLE)" if y else "true"
    if kind == "bar":  # no category is a category too
        place = f"CASE WHEN trim({place}::VARCHAR) <> '' THEN {place} END"
    else:
        ordered = dated or _is_number(types[x])
        usable += f" AND isfinite({place}{'::DOUBLE' * (not dated)})" if ordered else ""
        usable += f" AND {place} NOT NULL"
    pairs = f"(SELECT {place} AS x, {quoted(y) if y else 1} AS y FROM plotted_rows WHERE {usable})"
    reduced = _reduction(kind, pairs, y, types[x], dated)
    answer = await run(f"SELECT (SELECT count(*) FROM plotted_rows), {reduced}")
    if not (found := answer["rows"]):
        raise InvalidInput(TEXTS(lang, "nothing_to_plot"))
    if answer["truncated"]:
        raise InvalidInput(TEXTS(lang, "long_labels", name=x))
    every, (rows, groups) = found[0][0], found[0][-2:]
    points, notes = [row[1:-2] for row in found], []
    if kind == "histogram":
        points = _bins(points, dated)
    elif kind == "bar":
        points = [[TEXTS(lang, "no_value") if at is None else at, size] for at, size in points]
        if groups > len(points):
            points[-1][0] = TEXTS(lang, "others", count=figure(groups - BARS, lang))
            notes.append(TEXTS(lang, "partial_bar", shown=BARS, all=groups))
    elif groups > len(points):
        notes.append(TEXTS(lang, f"partial_{kind}", shown=len(points), all=groups))
    if every > rows:
        names = [y] if kind == "bar" else dict.fromkeys(filter(None, (x, y)))
        counts = {"count": figure(every - rows, lang), "all": figure(every, lang)}
        notes.append(TEXTS(lang, "not_drawn", names=TEXTS(lang, "either").join(names), **counts))
    if not y:
        y = TEXTS(lang, "rows")
    elif kind != "scatter" and (rows > groups or (kind == "bar" and groups > len(points))):
        y = TEXTS(lang, "sum_of" if kind == "bar" else "mean_of", name=y)
    return Plot(kind, x, y, points, rows, every - rows, notes, dated, lang)


def _reduction(kind: str, pairs: str, y: str, x_type: str, dated: bool) -> str:
    """What follows SELECT: the points, each with the number of rows and of possible points."""
    totals = "sum(count(*)) OVER (), count(*) OVER ()"
    if kind == "bar":
        # Past the largest, one bar holds all the rest.
        return (
            "min(x)::VARCHAR, sum(height)::DOUBLE, any_value(n), any_value(k) FROM ("
            "SELECT *, row_number() OVER (ORDER BY abs(height) DESC, x) AS place "
            f"FROM (SELECT x, sum(y), {totals} FROM {pairs} GROUP BY x) AS sums(x, height, n, k)"
            f") GROUP BY least(place, {BARS + 1}) ORDER BY min(place)"
        )
    x = "x::DOUBLE" if x_type.startswith("DECIMAL") else "x"  # a long decimal would come as text
    if kind == "scatter":
        return (
            f"{x}, y::DOUBLE, n, n FROM {pairs}, (SELECT count(*) AS n FROM {pairs}) "
            f"ORDER BY hash(x, y, row_number() OVER ()) LIMIT {POINTS}"
        )
    if kind == "line":
        return (
            f"min({x}), avg(y)::DOUBLE, any_value(n), any_value(k) "
            f"FROM (SELECT *, ntile({POINTS}) OVER (ORDER BY x) AS part "
            f"FROM (SELECT x, {'avg(y)' if y else 'count(*)'}, {totals} "
            f"FROM {pairs} GROUP BY x) AS grouped(x, y, n, k)) GROUP BY part ORDER BY part"
        )
    numbers = f"(SELECT {'epoch(x)' if dated else 'x::DOUBLE'} AS v FROM {pairs})"
    width = f"(max(v) - min(v)) / {BINS}"
    if "INT" in x_type:  # bins of whole numbers hold as many values each
        width = f"ceil((max(v) - min(v) + 1) / {BINS})"
    return (
        f"low, width, least(floor((v - low) / width), {BINS - 1})::INTEGER AS bin, "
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
