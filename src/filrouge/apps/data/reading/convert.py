"""From text cells to a typed Parquet copy.

Kinds are guessed on the first rows, then checked on every row while the copy is written. A cell
that does not fit joins the evidence and the copy is written again: a clean file takes one pass.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from filrouge.apps.data.reading import casts, passes
from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.kinds import Kind, infer
from filrouge.apps.data.reading.names import is_key
from filrouge.apps.data.reading.options import TYPES, ReadOptions
from filrouge.apps.data.reading.source import Source, one_file
from filrouge.apps.data.reading.totals import totals_in
from filrouge.kit.tables import Unreadable, fold
from filrouge.kit.tables.messages import listed
from filrouge.kit.tables.numbers import marks_shown
from filrouge.kit.tables.totals import doubt_messages

SAMPLE_CELLS = 30_000
_MISFITS = 300


@dataclass
class Column:
    """Column `c{index}` of the copy. Rows where `aside` is not NULL are not data."""

    index: int
    name: str
    named: bool
    forced: str | None
    kind: Kind = field(default_factory=lambda: Kind("empty"))
    evidence: set[str] = field(default_factory=set)
    unreadable: int = 0  # cells that count as missing because their type cannot hold them
    maybe_code: bool = False  # NA among two-letter codes may be Namibia


def name_columns(header: list[str], options: ReadOptions) -> list[Column]:
    """Names that SQL can tell apart, and the types that the user chose."""
    columns, taken = [], set()
    for index, title in enumerate(header):
        title = " ".join(title.replace("\0", "").encode(errors="replace").decode().split())[:200]
        name, copies = title or f"column_{index + 1}", 1
        while name.lower() in taken:
            copies += 1
            name = f"{title or 'column'}_{copies}"
        taken.add(name.lower())
        columns.append(Column(index, name, bool(title), None))
    for name, chosen in options.types.items():
        named = [c for c in columns if c.name == name] or [
            c for c in columns if fold(c.name) == fold(name)
        ]
        if chosen not in TYPES:
            types = ", ".join(TYPES)
            raise Unreadable(
                f"{chosen!r} is no type: the types are {types}.",
                f"{chosen!r} n’est pas un type : les types sont {types}.",
                f"--type {name}=TYPE",
            )
        if not named:
            names = listed(column.name for column in columns)
            raise Unreadable(
                f"{name!r}: no such column. The columns: {names}.",
                f"{name!r} : cette colonne n’existe pas. Les colonnes : {names}.",
                "--type COLUMN=TYPE",
            )
        named[0].forced = chosen
    return columns


def convert(source: Source, options: ReadOptions, copy: Path, job: Job) -> list[Column]:
    passes.fit_row_groups(source.scan, job)
    columns = _write_typed(source, options, copy, job)
    if not options.keep_rows and _find_totals(columns, source, copy, job):
        columns = _write_typed(source, options, copy, job)  # a label may have made a column text
    counts = f"SELECT aside, count(*) FROM read_parquet({one_file(copy)}) WHERE aside NOT NULL"
    for number, count in job.run(f"{counts} GROUP BY 1 ORDER BY 1"):
        if number == passes.EMPTY:
            source.skipped.add("empty", None, count)
        elif number != passes.TOTAL:
            reason, record = source.aside[number]
            source.skipped.add(reason, record.line, count)
    return columns


def _write_typed(source: Source, options: ReadOptions, copy: Path, job: Job) -> list[Column]:
    columns = name_columns(source.header, options)
    rows = passes.prepare(source, options, copy, job)
    samples = passes.sample(rows, len(columns), max(SAMPLE_CELLS // len(columns), 50), options, job)
    for column, values in zip(columns, samples, strict=True):
        column.evidence = values
        codes = ",".join([*values, ""])
        if options.missing is None and re.fullmatch("([A-Z]{2},){2,}", codes):
            first = f"SELECT t{column.index} AS t FROM {rows} LIMIT 100000"
            column.maybe_code = bool(job.run(f"FROM ({first}) WHERE t = 'NA' LIMIT 1"))
    _infer(columns, source, options)
    while True:
        passes.write_typed(rows, [(c.kind, bool(c.forced)) for c in columns], options, copy, job)
        if not _learn(columns, source, options, copy, job):
            return columns


def _infer(columns: list[Column], source: Source, options: ReadOptions) -> None:
    open_columns = [c for c in columns if casts.misfit("x", "c", c.kind)]
    shown = {mark for c in columns for mark in marks_shown(c.evidence)}
    usual = shown.pop() if len(shown) == 1 else source.usual_mark
    for column in open_columns:
        column.kind = infer(
            column.name,
            column.evidence,
            options.table,
            column.forced,
            usual,
            points_are_decimal=source.points_are_decimal,
        )


def _learn(
    columns: list[Column], source: Source, options: ReadOptions, copy: Path, job: Job
) -> bool:
    """Take in the cells that did not fit. True if a kind changed."""
    checked = [column for column in columns if casts.misfit("x", "c", column.kind)]
    if not checked:
        return False
    scan = f"read_parquet({one_file(copy)})"
    [counts] = job.run(f"SELECT {', '.join(f'count(m{c.index})' for c in checked)} FROM {scan}")
    examples = {}
    for column, count in zip(checked, counts, strict=True):
        column.unreadable = count
        if count:
            # The longest figures settle the most at once.
            found = job.run(
                f"SELECT m FROM (SELECT DISTINCT m{column.index}[:100] AS m FROM {scan}) "
                "WHERE m NOT NULL ORDER BY regexp_matches(m, '[0-9]') DESC, strlen(m) DESC, m "
                f"LIMIT {_MISFITS}"
            )
            column.evidence.update(value for (value,) in found)
            examples[column.index] = found[0][0]
    if not examples:
        return False
    before = [column.kind for column in columns]
    _infer(columns, source, options)
    for column, kind in zip(columns, before, strict=True):
        if column.index in examples and column.kind == kind and not column.forced:
            column.kind = Kind("text", "stray", examples[column.index])
        if column.kind.type == "text":
            column.unreadable = 0
    return before != [column.kind for column in columns]


def _find_totals(columns: list[Column], source: Source, copy: Path, job: Job) -> bool:
    if source.lines is None:
        return False
    summed = [c.index for c in columns if c.kind.decimal and not is_key(c.name)]
    others = {c.index: c.kind for c in columns if c.index not in summed}
    totals = totals_in(copy, summed, others, job)
    if totals.found or totals.doubts:
        [(rows,)] = job.run(f"SELECT count(*) FROM read_parquet({one_file(copy)})")
        lines = source.lines(rows)
        source.totals = totals.found
        source.doubts = doubt_messages(totals.doubts, lambda index: lines[index] if lines else None)
        for index in totals.found:
            source.skipped.add("total", lines[index] if lines else None)
    return bool(totals.found)
