"""A file's profile, with every choice that was made in reading it."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filrouge.apps.data.reading.account import account_of, first_rows, new_account, read_as
from filrouge.apps.data.reading.convert import Column
from filrouge.apps.data.reading.inputs import open_input, read_input
from filrouge.apps.data.reading.job import MEMORY_LIMIT, Job, quoted
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import Source, one_file
from filrouge.apps.data.reading.spread import CORRELATED_COLUMNS, correlations
from filrouge.apps.data.reading.statistics import count_duplicates, describe
from filrouge.kit.tables import Account, Unreadable
from filrouge.kit.tables.messages import empty

_SLICE = 25


@dataclass(frozen=True)
class Profile:
    """A file's figures, and the SELECT that reads its typed copy."""

    figures: dict[str, Any]  # what `--json` prints
    select: str  # the copy's columns under their names, for a SELECT
    account: Account  # apart from the figures, which a model is sent: it has whole rows


def profile_file(
    path: Path, name: str, options: ReadOptions, job: Job, keep_copy_as: Path | None = None
) -> Profile:
    """Read the whole file. Its typed copy is removed, unless it is given a place."""
    account = new_account(name)
    folder = keep_copy_as.parent if keep_copy_as else None
    with tempfile.TemporaryDirectory(prefix="filrouge-", dir=folder) as temporary:
        scratch = Path(temporary)
        copy = scratch / "copy.parquet"
        with job.connected(scratch), account.attached():
            import duckdb

            file = open_input(path, account, options, scratch, job)

            def attempt() -> Profile:
                source, columns = read_input(file, options, copy, job)
                return _measure(account, source, columns, options, copy, job)

            try:
                try:
                    profile = attempt()
                except duckdb.OutOfMemoryException:  # rows far longer than the first ones
                    job.group_rows = 0
                    job.run("SET parquet_metadata_cache = false")
                    profile = attempt()
            except duckdb.OutOfMemoryException as error:
                raise Unreadable(
                    f"The cells of {name} are too long to profile in {MEMORY_LIMIT} of memory.",
                    f"Les cellules de {name} sont trop longues pour {MEMORY_LIMIT} de mémoire.",
                ) from error
            except duckdb.Error as error:
                cause = str(error).splitlines()[0].replace(str(file.path), name)
                cause = cause.replace(f"{scratch}{os.sep}", "")
                raise Unreadable(
                    f"Cannot read {name} as {account.format}: {cause}",
                    f"{name} ne se lit pas comme {account.format} : {cause}",
                ) from error
        if keep_copy_as:
            copy.replace(keep_copy_as)
    return profile


def _measure(
    account: Account,
    source: Source,
    columns: list[Column],
    options: ReadOptions,
    copy: Path,
    job: Job,
) -> Profile:
    job.run("SET parquet_metadata_cache = true")
    rows_sql = f"read_parquet({one_file(copy)}) WHERE aside IS NULL"
    [(rows,)] = job.run(f"SELECT count(*) FROM {rows_sql}")
    unnamed = [c for c in columns if not c.named and c.index not in source.written]
    margins = [column.index for column in unnamed if column.kind.type == "empty"]
    columns = [column for column in columns if column.index not in margins]
    if not columns:
        raise empty(account.name)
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
    figures = {
        "name": account.name,
        "rows": rows,
        "columns": described,
        "cells": rows * len(columns),
        "duplicate_rows": count_duplicates(job, rows_sql, rows, columns, distinct),
        "empty_columns": [c["name"] for c in described if c["distinct"] == 0],
        "constant_columns": [c["name"] for c in described if c["distinct"] == 1 and rows > 1],
        "correlations": strongest,
        "read_as": read_as(source, account, options, columns, margins),
    }
    told = account_of(figures, first_rows(job, rows_sql, columns))
    return Profile(figures, ", ".join(map(_selected, columns)), told)


def _selected(column: Column) -> str:
    kind = column.kind
    # A product of two 18-digit decimals would overflow early.
    wide = f"::DECIMAL(38, {kind.scale})" if kind.type == "number" and kind.scale else ""
    return f"c{column.index}{wide} AS {quoted(column.name)}"
