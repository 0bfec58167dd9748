"""A file's profile, with every choice that was made in reading it."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filrouge.apps.data.reading.convert import Column, convert
from filrouge.apps.data.reading.grids import csv_sources, workbook_source
from filrouge.apps.data.reading.job import MEMORY_LIMIT, Job, quoted
from filrouge.apps.data.reading.json_lines import json_source
from filrouge.apps.data.reading.kinds import is_key
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.parquet import read_parquet
from filrouge.apps.data.reading.source import Source, one_file
from filrouge.apps.data.reading.spread import CORRELATED_COLUMNS, correlations
from filrouge.apps.data.reading.statistics import count_duplicates, describe
from filrouge.errors import InvalidInput
from filrouge.kit.tables.workbook import ZIP_MAGIC

_SLICE = 25


@dataclass(frozen=True)
class Profile:
    """A file's figures, and the SELECT that reads its typed copy."""

    figures: dict[str, Any]  # what `--json` prints
    select: str  # the copy's columns under their names, for a SELECT


def profile_file(
    path: Path, name: str, options: ReadOptions, job: Job, keep_copy_as: Path | None = None
) -> Profile:
    """Read the whole file. Its typed copy is removed, unless it is given a place."""
    file_format = _format(path, name, options)
    folder = keep_copy_as.parent if keep_copy_as else None
    with tempfile.TemporaryDirectory(prefix="filrouge-", dir=folder) as temporary:
        scratch = Path(temporary)
        copy = scratch / "copy.parquet"
        with job.connected(scratch):
            import duckdb

            def attempt() -> Profile:
                source, columns = _read(path.absolute(), name, file_format, options, copy, job)
                return _measure(name, source, columns, options, copy, job)

            try:
                try:
                    profile = attempt()
                except duckdb.OutOfMemoryException:  # rows far longer than the first ones
                    job.group_rows = 0
                    job.run("SET parquet_metadata_cache = false")
                    profile = attempt()
            except duckdb.OutOfMemoryException as error:
                raise InvalidInput(
                    f"The cells of {name} are too long to profile in {MEMORY_LIMIT} of memory."
                ) from error
            except duckdb.Error as error:
                cause = str(error).splitlines()[0].replace(str(path.absolute()), name)
                raise InvalidInput(f"Cannot read {name} as {file_format}: {cause}") from error
        if keep_copy_as:
            copy.replace(keep_copy_as)
    return profile


def _format(path: Path, name: str, options: ReadOptions) -> str:
    if not path.is_file():
        problem = "not a regular file" if path.exists() else "no such file"
        raise InvalidInput(f"Cannot read {name}: {problem}.")
    with path.open("rb") as file:
        head = file.read(4096)
    if options.format:
        return options.format
    if head.startswith(ZIP_MAGIC):
        return "xlsx"
    if head.startswith(b"PAR1") and (b"\x15" in head or b"\0" in head):
        return "parquet"
    is_json = re.match(rb'[\xef\xbb\xbf\xff\xfe\s]*(\[\s*)?\{\s*["}]', head.replace(b"\0", b""))
    return "jsonl" if is_json or name.lower().endswith((".jsonl", ".ndjson", ".json")) else "csv"


def _read(
    path: Path, name: str, file_format: str, options: ReadOptions, copy: Path, job: Job
) -> tuple[Source, list[Column]]:
    import duckdb

    if file_format == "parquet":
        return read_parquet(path, name, options, copy, job)
    if file_format == "xlsx":
        sources = iter([workbook_source(path, name, options, copy.parent)])
    elif file_format == "jsonl":
        sources = iter([json_source(path, name, options, copy.parent, job)])
    else:
        sources = csv_sources(path, name, options, copy.parent, job)
    source = next(sources)
    while True:
        try:
            return source, convert(source, options, copy, job)
        except duckdb.InvalidInputException:
            if (tolerant := next(sources, None)) is None:
                raise
            source = tolerant


def _measure(
    name: str, source: Source, columns: list[Column], options: ReadOptions, copy: Path, job: Job
) -> Profile:
    job.run("SET parquet_metadata_cache = true")
    rows_sql = f"read_parquet({one_file(copy)}) WHERE aside IS NULL"
    [(rows,)] = job.run(f"SELECT count(*) FROM {rows_sql}")
    unnamed = [c for c in columns if not c.named and c.index not in source.written]
    margins = [column.index for column in unnamed if column.kind.type == "empty"]
    columns = [column for column in columns if column.index not in margins]
    if not columns:
        raise InvalidInput(f"{name} is empty.")
    described, quantities, wide = [], [], len(columns) > 4 * _SLICE
    for done, column in enumerate(columns):
        job.step(0.6 + 0.3 * done / len(columns))
        # Each query on the copy pays for its whole width, so a wide one is cut into slices.
        if wide and done % _SLICE == 0:
            listed = ", ".join(f"c{each.index}" for each in columns[done : done + _SLICE])
            job.run(f"CREATE OR REPLACE TEMP TABLE slice AS SELECT {listed} FROM {rows_sql}")
        found, extent = describe(job, "slice WHERE true" if wide else rows_sql, rows, column)
        described.append(found)
        if extent:
            quantities.append((column.name, f"c{column.index}", extent))
    strongest = correlations(job, rows_sql, quantities[:CORRELATED_COLUMNS])
    job.step(0.95)
    distinct = [column["distinct"] for column in described]
    typed_by_file = source.scan.startswith("read_parquet")
    figures = {
        "name": name,
        "rows": rows,
        "columns": described,
        "cells": rows * len(columns),
        "duplicate_rows": count_duplicates(job, rows_sql, rows, columns, distinct),
        "empty_columns": [c["name"] for c in described if c["distinct"] == 0],
        "constant_columns": [c["name"] for c in described if c["distinct"] == 1 and rows > 1],
        "correlations": strongest,
        "read_as": {
            **dict(sorted(source.read_as.items())),
            "missing": [] if typed_by_file else list(options.markers),
            "skipped_rows": source.skipped.as_json(),
            "skipped_columns": [index + 1 for index in margins],
            "columns": {c.name: _choices(c, d) for c, d in zip(columns, described, strict=True)},
        },
    }
    return Profile(figures, ", ".join(map(_selected, columns)))


def _choices(column: Column, described: dict[str, Any]) -> dict[str, Any]:
    kind = column.kind
    choices = {
        "type": described["type"],
        "identifier": kind.reason == "identifier"
        or (kind.type == "integer" and is_key(column.name)),
        "decimal": "ambiguous" if kind.reason == "decimal" else kind.decimal,
        "unit": " ".join(kind.units),
        "date_order": "ambiguous" if kind.reason == "date_order" else kind.date_order,
        "from_digits": kind.from_digits,
        "time_zone": kind.zoned and "UTC",
        "text_because": kind.reason in ("stray", "mixed") and kind.reason,
        "example": kind.example,
        "unreadable": column.unreadable,
        "maybe_code": column.maybe_code,
    }
    return {key: value for key, value in choices.items() if value}


def _selected(column: Column) -> str:
    kind = column.kind
    # A product of two 18-digit decimals would overflow early.
    wide = f"::DECIMAL(38, {kind.scale})" if kind.type == "number" and kind.scale else ""
    return f"c{column.index}{wide} AS {quoted(column.name)}"
