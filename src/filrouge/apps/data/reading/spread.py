"""How a column of numbers is spread, and how columns go together. No figure is from a sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from typing import Any

from filrouge.apps.data.reading.job import Job

CORRELATED_COLUMNS = 100
_STRONGEST = 5
_PAIRS_AT_ONCE = 250
_FEWEST_ROWS = 3  # a line goes through any two points
_FENCE = Fraction(3, 2)  # Tukey's, in interquartile ranges

Number = int | float | Decimal


@dataclass(frozen=True)
class Range:
    """The least and the greatest of a column's numbers."""

    low: Number
    high: Number

    @property
    def unit(self) -> float:
        """A power of two near the range's width: dividing by it loses nothing."""
        half = float((Fraction(self.high) - Fraction(self.low)) / 2)
        return math.ldexp(1, max(math.frexp(half)[1] - 1, -1000))

    def scaled(self, cell: str) -> str:
        """SQL for the cell as a small double, whose square neither overflows nor loses digits."""
        # Large numbers that differ in their last digits are subtracted before they are rounded.
        if abs(float(self.low)) > 1000 * self.unit:
            cell = f"({cell} - {_literal(self.low)})"
        return f"({cell}::DOUBLE * {_literal(1 / self.unit)})"


def spread(job: Job, tally: str, present: int, extent: Range) -> dict[str, Any]:
    """`tally` is a table of each value `v` and its count `n`, in increasing order."""
    places = [Fraction((present - 1) * quarter, 4) for quarter in (1, 2, 3)]
    ranks = sorted({round_(place) for place in places for round_ in (math.floor, math.ceil)})
    picks = ", ".join(f"min(v) FILTER (upto > {rank})" for rank in ranks)
    z = extent.scaled("v")
    [(centre, *values)] = job.run(
        f"SELECT fsum({z} * n) / {present}, {picks} "
        f"FROM (SELECT *, sum(n) OVER (ROWS UNBOUNDED PRECEDING) AS upto FROM {tally})"
    )
    # By its shortest digits, so that halfway from 0.1 to 0.2 is 0.15.
    at = {rank: Fraction(str(value)) for rank, value in zip(ranks, values, strict=True)}
    q1, median, q3 = (
        at[math.floor(place)] + (place % 1) * (at[math.ceil(place)] - at[math.floor(place)])
        for place in places
    )
    reach = _FENCE * (q3 - q1)
    low, high = _inside(q1 - reach, q3 + reach, extent)
    [(squares, outliers)] = job.run(
        f"SELECT fsum(n * ({z} - {_literal(centre)}) ** 2), "
        f"coalesce(sum(n) FILTER (v < {_literal(low)} OR v > {_literal(high)}), 0) FROM {tally}"
    )
    std = math.sqrt(squares / (present - 1)) * extent.unit if present > 1 else math.inf
    return {
        "median": _json(median),
        "q1": _json(q1),
        "q3": _json(q3),
        "std": std if math.isfinite(std) else None,
        "outliers": outliers,
    }


def correlations(
    job: Job, rows_sql: str, columns: Sequence[tuple[str, str, Range]]
) -> list[dict[str, Any]]:
    """The strongest of Pearson's coefficients, among columns given as (name, cell, range)."""
    pairs, found = list(combinations(range(len(columns)), 2)), []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        job.step(0.9 + 0.05 * start / len(pairs))
        batch = pairs[start : start + _PAIRS_AT_ONCE]
        used = sorted({index for pair in batch for index in pair})
        scaled = ", ".join(f"{columns[i][2].scaled(columns[i][1])} AS z{i}" for i in used)
        listed = ", ".join(f"corr(z{a}, z{b}), regr_count(z{a}, z{b})" for a, b in batch)
        [figures] = job.run(f"SELECT {listed} FROM (SELECT {scaled} FROM {rows_sql})")
        found += [
            # The last digits depend on the order in which threads end.
            {"columns": [columns[a][0], columns[b][0]], "r": round(r, 12) + 0.0, "rows": rows}
            for (a, b), r, rows in zip(batch, figures[::2], figures[1::2], strict=True)
            if rows >= _FEWEST_ROWS and math.isfinite(r)
        ]
    return sorted(found, key=lambda pair: (-abs(pair["r"]), -pair["rows"]))[:_STRONGEST]


def _inside(low: Fraction, high: Fraction, extent: Range) -> tuple[Number, Number]:
    """The fences, drawn in to values that the column's own type can hold."""
    low, high = max(low, Fraction(extent.low)), min(high, Fraction(extent.high))
    if isinstance(extent.low, float):
        return float(low), float(high)
    scale = -int(Decimal(extent.low).as_tuple().exponent)
    first, last = math.ceil(low * 10**scale), math.floor(high * 10**scale)
    return (Decimal(f"{first}e-{scale}"), Decimal(f"{last}e-{scale}")) if scale else (first, last)


def _literal(value: Number) -> str:
    if isinstance(value, Decimal):
        return f"'{value:f}'::DECIMAL(38, {-int(value.as_tuple().exponent)})"
    return f"'{value!r}'::DOUBLE" if isinstance(value, float) else f"({value})"


def _json(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 and abs(value) < 10**38 else float(value)
