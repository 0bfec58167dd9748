"""From a file to a `Table`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from filrouge.kit.tables.account import Account, Words
from filrouge.kit.tables.expansion import check_size
from filrouge.kit.tables.formats import refuse_markup
from filrouge.kit.tables.headers import (
    Aliases,
    choose_header,
    figure_columns,
    fold,
    gives_units,
    known_names,
    match_columns,
)
from filrouge.kit.tables.messages import Unreadable, empty, listed
from filrouge.kit.tables.options import TableOptions
from filrouge.kit.tables.records import (
    NO_DELIMITER,
    SAMPLE_ROWS,
    Record,
    find_delimiter,
    lines_of,
    split_records,
)
from filrouge.kit.tables.table import BadCell, Row, Table
from filrouge.kit.tables.text import decode_noting, read_unpacked
from filrouge.kit.tables.workbook import is_workbook, read_sheet


def read_table(
    path: str | Path,
    options: TableOptions | None = None,
    *,
    columns: Aliases | None = None,
    required: Iterable[str] = (),
    skip_faulty: bool = False,
    labels: Mapping[str, Words] | None = None,
) -> Table:
    """Read a CSV, TSV, xlsx, xls or ods file, gzipped or not, told apart by content.

    `columns` gives each field's headers, best first; the field's own name comes last. A row with
    too many cells or an unclosed quote raises `BadCell`, or goes to `faults` with `skip_faulty`.
    `labels` are the fields' names for the user, in English and in French.
    """
    options, columns = options or TableOptions(), columns or {}
    aliases = {f: [options.columns.get(f, ""), *names] for f, names in columns.items()}
    account = Account(Path(path).name, fields=list(columns), labels=dict(labels or {}))
    with account.attached():
        records = _records(Path(path), options, aliases, account)
        sample = records[: SAMPLE_ROWS + (options.header_row or 0)]
        header, start = choose_header(sample, options.header_row, aliases, account)
        account.header = names = header.cells if header else []
        body, faults = _body(records, header, start, account)
        if faults and not skip_faulty:
            raise faults[0]

        # A column with neither a name nor a value is a margin.
        used = {i for cells in (names, *(r.cells for r in body)) for i, c in enumerate(cells) if c}
        kept = sorted(used) if header else range(max(used, default=-1) + 1)

        def cut(cells: list[str]) -> tuple[str, ...]:
            return tuple([cells[i] if i < len(cells) else "" for i in kept])

        account.header, account.rows = cut(names), len(body)
        titles = [title or str(index + 1) for index, title in enumerate(account.header)]
        account.show(titles, (cut(r.cells) for r in body), (r.line for r in body))
        found = _find_columns(account, aliases, options.columns, required)

    rows = [Row(record.line, cut(record.cells), found) for record in body]
    if aliases:
        shown = sorted(found, key=found.__getitem__)
        account.show(
            shown, ([row[field] for field in shown] for row in rows), (r.line for r in rows)
        )
    else:
        account.taken = dict(enumerate(titles))
    line = header.line if header else None
    read_as = replace(
        options,
        encoding=account.encoding,
        delimiter=account.delimiter or (NO_DELIMITER if account.encoding else None),
        sheet=account.sheet,
        header_row=account.header_row,
    )
    return Table(account.name, cut(names), line, found, rows, faults, read_as, account)


def row_fault(record: Record, width: int) -> tuple[str, str] | None:
    """Why a row is unusable, in English and in French."""
    if record.unclosed:
        return "a quote is never closed", "un guillemet n’est jamais refermé"
    if any(record.cells[width:]):
        count = len(record.cells)
        return (
            f"{count} cells under {width} headers; quote cells that hold the delimiter",
            f"{count} cellules sous {width} en-têtes ; mettez entre guillemets celles qui "
            "contiennent le séparateur",
        )
    return None


def _records(path: Path, options: TableOptions, aliases: Aliases, account: Account) -> list[Record]:
    name, (data, size) = account.name, read_unpacked(path, account)
    account.decimal, account.date_order = options.decimal, options.date_order
    if is_workbook(data):
        records = read_sheet(data, name, options.sheet, aliases, account, size)[0]
    else:
        text = decode_noting(data, options.encoding, account)
        if not options.delimiter:
            refuse_markup(text, name)
        delimiter = options.delimiter or find_delimiter(text, lambda s: known_names(s, aliases))
        account.delimiter = None if delimiter == NO_DELIMITER else delimiter
        records, width = [], 0
        for count, record in enumerate(split_records(lines_of(text), delimiter), 1):
            width = max(width, len(record.cells))
            check_size(name, count, width)
            if not record.blank:
                records.append(record)
    for line in sorted({record.line for record in records} & set(options.skip_rows)):
        account.skipped.add("chosen", line)
    if skipped := set(options.skip_rows):
        records = [record for record in records if record.line not in skipped]
    if not records:
        raise empty(name)
    return records


def _body(
    records: Sequence[Record], header: Record | None, start: int, account: Account
) -> tuple[list[Record], list[BadCell]]:
    body, faults = [], []
    for record in records:
        if record.line < start:
            continue
        width = len(header.cells) if header and account.encoding else len(record.cells)
        if header and record.cells == header.cells:  # joined exports repeat their header
            account.skipped.add("header", record.line)
        elif fault := row_fault(record, width):
            account.skipped.add("malformed", record.line)
            flags = "--delimiter", f"--skip-row {record.line}"
            faults.append(BadCell(account.name, record.line, *fault, *flags))
        else:
            body.append(record)
    if header and len(body) > 2 and gives_units(body[0], figure_columns(body[1:SAMPLE_ROWS])):
        account.skipped.add("units", body.pop(0).line)
    return body, faults


def _find_columns(
    account: Account, aliases: Aliases, chosen: Mapping[str, str], required: Iterable[str]
) -> dict[str, int]:
    name, header, headers = account.name, account.header, listed(account.header)
    french = {field: account.labels.get(field, (field, field))[1] for field in aliases}
    found = {}
    for field, title in chosen.items():
        if field not in aliases:
            fields = ", ".join(aliases) or "–"
            raise Unreadable(
                f"{field!r} is no field. The fields are {fields}.",
                f"{field!r} n’est pas un champ. Les champs sont {fields}.",
                "--column FIELD=HEADER",
            )
        if not title:  # the user says that no column holds it
            continue
        places = [i for i, other in enumerate(header) if other == title]
        places += [i for i, other in enumerate(header) if fold(other) == fold(title)]
        places += [i for i in range(len(header)) if title in (str(i + 1), f"#{i + 1}")]
        if not places:
            raise Unreadable(
                f"{name} has no column {title!r}. Its headers: {headers}.",
                f"{name} n’a pas de colonne {title!r}. Ses en-têtes : {headers}.",
                f"--column {field}=HEADER",
            )
        found[field] = places[-1] if title[0] == "#" and title[1:].isdigit() else places[0]
    free = ["" if i in found.values() else title for i, title in enumerate(header)]
    others = {field: names for field, names in aliases.items() if field not in chosen}
    matched = match_columns(free, others)
    found |= {field: places[0] for field, places in matched.items() if len(places) == 1}
    account.taken = {index: field for field, index in found.items()}
    for field, places in matched.items():
        if len(places) > 1:
            one, other = (f"{place + 1} ({header[place][:40]!r})" for place in places[:2])
            raise Unreadable(
                f"Columns {one} and {other} of {name} could both be the {field}.",
                f"Les colonnes {one} et {other} de {name} conviennent pour : {french[field]}.",
                *(f"--column {field}={place + 1}" for place in places[:2]),
            )
    if absent := [field for field in required if field not in found]:
        absents = ", ".join(french.get(field, field) for field in absent)
        raise Unreadable(
            f"{name} has no column for {', '.join(absent)}. Its headers: {headers}.",
            f"{name} n’a pas de colonne pour : {absents}. Ses en-têtes : {headers}.",
            f"--column {absent[0]}={'HEADER' if any(header) else 'POSITION'}",
            "--header-row LINE",
        )
    return found
