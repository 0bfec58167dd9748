"""A user's file: unpacked if need be, told by its content, and handed to its format's reader."""

import re
from pathlib import Path

from filrouge.apps.data.reading.convert import Column, convert
from filrouge.apps.data.reading.grids import csv_sources, workbook_source
from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.json_lines import json_source
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.parquet import read_parquet
from filrouge.apps.data.reading.source import Input, Source
from filrouge.kit.tables import Account, Unreadable
from filrouge.kit.tables.expansion import GZIP_MAGIC, gunzip
from filrouge.kit.tables.workbook import is_workbook


def open_input(
    path: Path, account: Account, options: ReadOptions, scratch: Path, job: Job
) -> Input:
    if not path.is_file():
        english = "not a regular file" if path.exists() else "no such file"
        french = "ce n’est pas un fichier ordinaire" if path.exists() else "ce fichier n’existe pas"
        raise Unreadable(
            f"Cannot read {account.name}: {english}.", f"{account.name} est illisible : {french}."
        )
    file = Input(path.absolute(), path.stat().st_size, account, scratch)
    if _head(path).startswith(GZIP_MAGIC):
        account.compression, file.path = "gzip", scratch / "unpacked"
        with path.open("rb") as packed, file.path.open("wb") as unpacked:
            for data in gunzip(packed, file.allowance()):
                job.check()
                unpacked.write(data)
    account.format = options.format or _format(_head(file.path), account.name)
    return file


def read_input(
    file: Input, options: ReadOptions, copy: Path, job: Job
) -> tuple[Source, list[Column]]:
    """Write the file's typed copy."""
    import duckdb

    file.account.notices = []  # of an earlier attempt
    if file.account.format == "parquet":
        return read_parquet(file.path, file.name, options, copy, job)
    if file.account.format == "jsonl":
        sources = iter([json_source(file, options, job)])
    elif file.account.format == "csv":
        sources = csv_sources(file, options, job)
    else:
        sources = iter([workbook_source(file, options)])
    source = next(sources)
    while True:
        try:
            return source, convert(source, options, copy, job)
        except duckdb.InvalidInputException:
            if (tolerant := next(sources, None)) is None:
                raise
            source = tolerant


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _format(head: bytes, name: str) -> str:
    if is_workbook(head):
        return "xlsx"  # its reader tells the three apart
    if head.startswith(b"PAR1") and (b"\x15" in head or b"\0" in head):
        return "parquet"
    is_json = re.match(rb'[\xef\xbb\xbf\xff\xfe\s]*(\[\s*)?\{\s*["}]', head.replace(b"\0", b""))
    named = name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))
    return "jsonl" if is_json or named else "csv"
