"""The rows of an .xlsx workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from filrouge.errors import InvalidInput
from filrouge.kit.tables.headers import Aliases, fold, known_names
from filrouge.kit.tables.numbers import Numeric
from filrouge.kit.tables.options import MAX_BYTES, MAX_CELLS, MAX_ROWS
from filrouge.kit.tables.records import SAMPLE_ROWS, Record
from filrouge.kit.tables.text import tidy

ZIP_MAGIC = b"PK\x03\x04"
_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


def read_sheet(
    data: bytes, name: str, sheet: str | None, aliases: Aliases
) -> tuple[list[Record], str, list[str]]:
    """The rows that are not blank, their sheet's name, and the names of the other sheets."""
    import openpyxl

    with _understood(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_archive(archive, name)
        with closing(openpyxl.load_workbook(io.BytesIO(data), True, data_only=True)) as book:
            chosen = _choose(book.worksheets, name, sheet, aliases)
            if _UNCOMPUTED.search(archive.read(chosen._worksheet_path)):
                raise InvalidInput(
                    f"{name} has formulas that were never computed: open it in a spreadsheet "
                    "and save it."
                )
            others = [other.title for other in book.worksheets if other is not chosen]
            return list(_records(chosen, name)), chosen.title, others


@contextmanager
def _understood(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # styles that it would not save
            yield
    except InvalidInput:
        raise
    except Exception as error:  # openpyxl lets out whatever its parsers raise
        raise InvalidInput(f"{name} is damaged, or is not an .xlsx workbook ({error}).") from error


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    # zipfile stops at each declared size, so a false one gains nothing.
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InvalidInput(
            f"{name} unzips to over the limit of {MAX_BYTES // 10**6} MB: save it as CSV."
        )
    if not any(re.fullmatch(r"xl/workbook.*\.xml", member) for member in archive.namelist()):
        raise InvalidInput(f"{name} is not an .xlsx workbook: save it as .xlsx or CSV.")


def _choose(sheets: list[Any], name: str, wanted: str | None, aliases: Aliases) -> Any:
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    if wanted:
        named = [s for s in sheets if s.title == wanted]
        named += [s for s in sheets if fold(s.title) == fold(wanted)]
        named += [s for number, s in enumerate(sheets, 1) if str(number) == wanted]
        if not named:
            raise InvalidInput(f"{name} has no sheet {wanted!r}. --sheet takes {titles}.")
        return named[0]
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if len(visible) == 1:
        return visible[0]
    samples = [list(islice(_records(sheet, name), SAMPLE_ROWS)) for sheet in visible]
    known = [known_names(sample, aliases) if len(sample) > 1 else 0 for sample in samples]
    if max(known) > 1 and known.count(max(known)) > 1:
        raise InvalidInput(f"Several sheets of {name} fit. Choose with --sheet: {titles}.")
    sizes = [sum(bool(cell) for record in sample for cell in record.cells) for sample in samples]
    return visible[max(range(len(visible)), key=lambda i: (known[i], sizes[i]))]


def _records(sheet: Any, name: str) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    seen = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        seen += len(row)
        if line > MAX_ROWS or seen > MAX_CELLS:
            raise InvalidInput(
                f"{name} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            )
        record = Record(line, ["" if cell.value is None else _text(cell) for cell in row])
        while record.cells and not record.cells[-1]:
            record.cells.pop()
        if not record.blank:
            yield record


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        text = format(Decimal(value if isinstance(value, int) else f"{value:.15g}"), "f")
        # A postcode or a phone number, stored as a number and shown with its zeros.
        if text.isdigit() and re.fullmatch(
            r'0[0#]([0#]|\\?[ -]|"[ .-]"|\\\.)*', cell.number_format
        ):
            text = text.zfill(len(re.findall("[0#]", cell.number_format)))
        return Numeric(text)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    return tidy(_ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))).strip()
