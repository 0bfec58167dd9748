"""From a file to a `Table`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from filrouge.errors import InvalidInput
from filrouge.kit.tables.headers import Aliases, choose_header, fold, known_names, match_columns
from filrouge.kit.tables.options import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TableOptions
from filrouge.kit.tables.records import (
    SAMPLE_ROWS,
    Record,
    find_delimiter,
    lines_of,
    split_records,
)
from filrouge.kit.tables.table import BadCell, Row, Table
from filrouge.kit.tables.text import decode, read_bytes
from filrouge.kit.tables.workbook import ZIP_MAGIC, read_sheet


def read_table(
    path: str | Path,
    options: TableOptions | None = None,
    *,
    columns: Aliases | None = None,
    required: Iterable[str] = (),
    skip_faulty: bool = False,
) -> Table:
    """Read a CSV, TSV or xlsx file, told apart by content.

    `columns` gives each field's headers, best first; the field's own name comes last. A row with
    too many cells or an unclosed quote raises `BadCell`, or goes to `faults` with `skip_faulty`.
    """
    name, options, columns = Path(path).name, options or TableOptions(), columns or {}
    aliases = {f: [options.columns.get(f, ""), *names] for f, names in columns.items()}
    data = read_bytes(path)
    if is_workbook := data.startswith(ZIP_MAGIC):
        records, sheet, _ = read_sheet(data, name, options.sheet, aliases)
        options = replace(options, sheet=sheet)
    else:
        text, encoding = decode(data, name, options.encoding)
        delimiter = options.delimiter or find_delimiter(text, lambda s: known_names(s, aliases))
        records = _text_records(text, delimiter, name)
        options = replace(options, encoding=encoding, delimiter=delimiter)
    if not records:
        raise InvalidInput(f"{name} is empty.")
    _check_size(name, len(records), max(len(record.cells) for record in records))

    sample = records[: SAMPLE_ROWS + (options.header_row or 0)]
    header, start = choose_header(sample, options.header_row, aliases, name)
    names = header.cells if header else []
    body, faults = [], []
    for record in records:
        if record.line < start or record.cells == names:  # joined exports repeat their header
            continue
        fault = record.fault if is_workbook or not header else row_fault(record, len(names))
        if fault is None:
            body.append(record)
        elif skip_faulty:
            faults.append(BadCell(name, record.line, fault))
        else:
            raise BadCell(name, record.line, fault)

    # A column with neither a name nor a value is a margin.
    used = {i for cells in (names, *(r.cells for r in body)) for i, c in enumerate(cells) if c}
    kept = sorted(used) if header else range(max(used, default=-1) + 1)

    def cut(cells: list[str]) -> tuple[str, ...]:
        return tuple([cells[i] if i < len(cells) else "" for i in kept])

    found = _find_columns(name, cut(names), aliases, options.columns, required)
    rows = [Row(record.line, cut(record.cells), found) for record in body]
    line = header.line if header else None
    return Table(
        name, cut(names), line, found, rows, faults, replace(options, header_row=line or 0)
    )


def row_fault(record: Record, width: int) -> str | None:
    if record.fault is None and any(record.cells[width:]):
        return (
            f"{len(record.cells)} cells under {width} headers; quote cells that hold the delimiter"
        )
    return record.fault


def _text_records(text: str, delimiter: str, name: str) -> list[Record]:
    records = []
    for count, record in enumerate(split_records(lines_of(text), delimiter), 1):
        _check_size(name, count, len(record.cells))
        if not record.blank:
            records.append(record)
    return records


def _check_size(name: str, rows: int, width: int) -> None:
    if rows > MAX_ROWS or width > MAX_COLUMNS or rows * width > MAX_CELLS:
        raise InvalidInput(
            f"{name} is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
            f"{MAX_CELLS:,} cells."
        )


def _find_columns(
    name: str,
    header: Sequence[str],
    aliases: Aliases,
    chosen: Mapping[str, str],
    required: Iterable[str],
) -> dict[str, int]:
    listed = ", ".join(repr(title[:40]) for title in header[:30] if title) or "none"
    found = {}
    for field, title in chosen.items():
        if field not in aliases:
            raise InvalidInput(f"--column {field}: the fields are {', '.join(aliases) or 'none'}.")
        places = [i for i, other in enumerate(header) if other == title]
        places += [i for i, other in enumerate(header) if fold(other) == fold(title)]
        places += [i for i in range(len(header)) if str(i + 1) == title]
        if not places:
            raise InvalidInput(f"{name} has no column {title!r}. Its headers: {listed}.")
        found[field] = places[0]
    free = ["" if i in found.values() else title for i, title in enumerate(header)]
    others = {field: names for field, names in aliases.items() if field not in found}
    for field, places in match_columns(free, others).items():
        if len(places) > 1:
            raise InvalidInput(
                f"Columns {places[0] + 1} and {places[1] + 1} of {name} could both be the {field}. "
                f"Choose one, as in --column {field}={places[0] + 1}."
            )
        found[field] = places[0]
    if absent := [field for field in required if field not in found]:
        raise InvalidInput(
            f"{name} has no column for {', '.join(absent)}. Its headers: {listed}. Name one with "
            f"--column {absent[0]}=HEADER, or give the header's line with --header-row."
        )
    return found
