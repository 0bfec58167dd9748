"""Totals among the rows of the typed copy. DuckDB adds, and the table reader's rule decides."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from filrouge.apps.data.reading.job import Job, literal
from filrouge.apps.data.reading.kinds import Kind
from filrouge.apps.data.reading.source import one_file
from filrouge.kit.tables.totals import PARTLY_BLANK, TOTAL_WORDS, Rows, Totals, find_totals

EVERY_ROW_UP_TO = 5_000  # past it, only labelled rows and the two ends may be totals
_WINDOW = 50_000  # rows at each end, which show whether a long table has totals at all
_MOST_LABELLED = 100_000
_MOST_COLUMNS = 12


def totals_in(copy: Path, summed: list[int], others: Mapping[int, Kind], job: Job) -> Totals:
    """`summed` are the columns that add up. A row's place is its index in the copy."""
    if not summed:
        return Totals()
    figures = [f"c{index}" for index in summed[:_MOST_COLUMNS]]
    scan = f"read_parquet({one_file(copy)}, file_row_number = true)"
    rows = (
        f"(SELECT file_row_number AS n, {_label(others)} AS label, {', '.join(figures)} "
        f"FROM {scan} WHERE aside IS NULL)"
    )
    [(count, first, last)] = job.run(f"SELECT count(*), min(n), max(n) FROM {rows}")
    if count < 2:
        return Totals()
    ends = f"n IN ({first}, {last})"
    window = f"(FROM {rows} WHERE n < {_WINDOW} UNION ALL FROM {rows} WHERE n > {last - _WINDOW})"
    stands_out = " OR ".join(
        f"max(abs({c}::DOUBLE)) FILTER ({ends}) > max(abs({c}::DOUBLE)) FILTER (NOT {ends})"
        for c in figures
    )
    blanks = ["''", literal(PARTLY_BLANK)]
    shares = ", ".join(f"count(*) FILTER (label = {blank}) / count(*)" for blank in blanks)
    [(worded, extreme, *blank_shares)] = job.run(
        f"SELECT count(*) FILTER (trim(label) <> ''), {stands_out}, {shares} FROM {window}"
    )
    for blank, share in zip(blanks, blank_shares, strict=True):
        if share > 0.4:  # so many are no totals
            rows = f"(SELECT * REPLACE (nullif(label, {blank}) AS label) FROM {rows})"
    if count <= EVERY_ROW_UP_TO:
        listed = job.run(f"SELECT n, label, 1, {', '.join(figures)} FROM {rows} ORDER BY n")
    elif worded or extreme:
        [(labelled,)] = job.run(f"SELECT count(label) FROM {rows}")
        alone = f"({ends} OR label NOT NULL)" if labelled <= _MOST_LABELLED else ends
        sums = ", ".join(f"sum({column})" for column in figures)
        listed = job.run(
            f"SELECT min(n), min(label), count(*), {sums} FROM {rows} ASOF JOIN "
            f"(SELECT n AS start FROM {rows} WHERE {alone}) ON n >= start "
            "GROUP BY start, n = start ORDER BY 1"
        )
    else:
        return Totals()
    return find_totals(
        [Rows(n, list(map(_exact, sums)), label, size) for n, label, size, *sums in listed]
    )


def _label(others: Mapping[int, Kind]) -> str:
    """SQL for `Rows.label`."""
    names = [f"c{index}" for index, kind in others.items() if kind.type != "empty"]
    texts = [f"c{index}" for index, kind in others.items() if kind.type == "text"]
    if not names:
        return "NULL::VARCHAR"
    worded = " ".join(
        f"WHEN strlen({cell}) < 80 AND regexp_matches({cell}, {literal(TOTAL_WORDS)}) THEN {cell}"
        for cell in texts[:_MOST_COLUMNS]
    )
    blank = " AND ".join(f"{cell} IS NULL" for cell in names[:_MOST_COLUMNS])
    partly = " OR ".join(f"{cell} IS NULL" for cell in names[:3])
    return f"CASE {worded} WHEN {blank} THEN '' WHEN {partly} THEN {literal(PARTLY_BLANK)} END"


def _exact(value: Decimal | float | None) -> Decimal | None:
    if value is None:
        return None
    exact = Decimal(f"{value:.12g}" if isinstance(value, float) else value)
    return exact if exact.is_finite() else None
