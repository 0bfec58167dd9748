"""Exact statistics of the typed copy, one column at a time so that memory stays bounded."""

import math
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from filrouge.apps.data.reading.convert import Column
from filrouge.apps.data.reading.job import MIN_GROUP_ROWS, Job
from filrouge.apps.data.reading.names import is_key
from filrouge.apps.data.reading.spread import Range, spread

BINS = 10
_FEW = 24  # months or hours, cut into ten bins, would show false peaks
_TOP = 5


def describe(
    job: Job, rows_sql: str, rows: int, column: Column
) -> tuple[dict[str, Any], Range | None]:
    """A column's figures, and its range if it is a quantity that varies."""
    kind = column.kind
    values = f"(SELECT {_compared(job, column)} AS v FROM {rows_sql} AND c{column.index} NOT NULL)"
    result: dict[str, Any] = {
        "name": column.name,
        "type": "text" if kind.type == "empty" else kind.type,
        **dict.fromkeys(["missing", "distinct", "min", "max", "mean", "sum", "histogram", "top"]),
        **dict.fromkeys(["median", "q1", "q3", "std", "outliers"]),
    }
    if kind.type in ("text", "boolean", "empty"):
        [(present, distinct, top)] = job.run(
            f"SELECT coalesce(sum(n), 0), count(*), min((-n, v), {_TOP}) FILTER (n > 1) "
            f"FROM (SELECT v, count(*) AS n FROM {values} GROUP BY v)"
        )
        result["top"] = [
            {"value": value[:100] if isinstance(value, str) else value, "count": -count}
            for count, value in top or []
        ]
        return result | {"missing": rows - present, "distinct": distinct}, None

    numeric = kind.type in ("integer", "number")
    adds_up = numeric and not (kind.type == "integer" and is_key(column.name))
    total = "NULL" if not adds_up else "fsum(v)" if kind.scale is None else "sum(v)"
    [(present, low, high, total)] = job.run(
        f"SELECT count(*), min(v), max(v), {total} FROM {values}"
    )
    # DuckDB's own quantiles hold every value in memory. A sorted table can spill.
    job.run(
        f"CREATE OR REPLACE TEMP TABLE tally AS SELECT v, count(*) AS n FROM {values} GROUP BY v"
        + " ORDER BY v" * adds_up
    )
    [(distinct,)] = job.run("SELECT count(*) FROM tally")
    result |= {"missing": rows - present, "distinct": distinct}
    result |= {"min": _json(low), "max": _json(high), "sum": _json(total)}
    if result["sum"] is not None:
        result["mean"] = float(Fraction(total) / present)
    if adds_up and present:
        result |= spread(job, "tally", present, Range(low, high))
    if distinct > 1:
        result["histogram"] = _histogram(job, kind.type, low, high)
    job.run("DROP TABLE tally")
    return result, Range(low, high) if adds_up and distinct > 1 else None


def count_duplicates(
    job: Job, rows_sql: str, rows: int, columns: list[Column], distinct: list[int]
) -> int:
    """Rows that repeat an earlier one, given each column's number of distinct values.

    Hashes only narrow the search; the values decide.
    """
    most = max(distinct)
    if most == rows:
        return 0
    listed = ", ".join(_compared(job, column) for column in columns)
    best = columns[distinct.index(most)].index
    hashed = f"hash(c{best})" if most > 0.95 * rows else f"hash({listed})"
    job.run(
        f"CREATE OR REPLACE TEMP TABLE repeated AS SELECT {hashed} AS h FROM {rows_sql} "
        "GROUP BY h HAVING count(*) > 1"
    )
    if not job.run("FROM repeated LIMIT 1"):
        return 0
    [(count,)] = job.run(
        f"SELECT sum(n - 1) FROM (SELECT count(*) AS n FROM {rows_sql} "
        f"AND {hashed} IN (FROM repeated) GROUP BY {listed})"
    )
    return int(count)


def _compared(job: Job, column: Column) -> str:
    """What stands for a value in a GROUP BY. Whole documents would not fit in memory."""
    cell = f"c{column.index}"
    if column.kind.type != "text" or job.group_rows > MIN_GROUP_ROWS:
        return cell
    return f"CASE WHEN strlen({cell}) > 1000 THEN {cell}[:100] || sha256({cell}) ELSE {cell} END"


def _histogram(job: Job, type_: str, low: Any, high: Any) -> list[int] | None:
    """Counts in equal bins from the minimum to the maximum; one bin each for a few integers."""
    bins = high - low + 1 if type_ == "integer" and high - low < _FEW else BINS
    if type_ in ("date", "datetime"):
        place, start, end = "epoch(v)", *(f"epoch(TIMESTAMP '{x}')" for x in (low, high))
    elif 0 < float(high) - float(low) < 1e300:
        place, start, end = "v::DOUBLE", *(f"'{x}'::DOUBLE" for x in (low, high))
    else:
        return None
    index = f"least(floor(({place} - {start}) * {bins} / ({end} - {start})), {bins - 1})::INTEGER"
    counts = dict(job.run(f"SELECT greatest({index}, 0), sum(n) FROM tally GROUP BY 1"))
    return [counts.get(number, 0) for number in range(bins)]


def _json(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
