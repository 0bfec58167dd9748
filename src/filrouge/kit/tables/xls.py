"""The sheets of an .xls workbook (Excel 97 to 2003), read by xlrd."""

import io
from collections.abc import Iterator
from datetime import datetime
from functools import partial

import xlrd

from filrouge.kit.tables.expansion import Allowance
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.records import Record
from filrouge.kit.tables.sheets import Sheet, cell_text


def xls_sheets(data: bytes, allowance: Allowance) -> list[Sheet]:
    name = allowance.name
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" not in str(error) and "find workbook" not in str(error):
            raise
        raise Unreadable(
            f"{name} is a password-protected workbook, or another Office document. "
            "Save it as .xlsx or CSV, without a password.",
            f"{name} est un classeur protégé par mot de passe, ou un autre document Office. "
            "Enregistrez-le en .xlsx ou en CSV, sans mot de passe.",
        ) from None
    sheets = []
    for index in range(book.nsheets):
        # One at a time: a cell in the last column makes xlrd pad its whole row.
        sheet = book.sheet_by_index(index)
        allowance.spend(sum(map(sheet.row_len, range(sheet.nrows))))
        records = partial(_records, book, sheet, allowance)
        sheets.append(Sheet(sheet.name, not sheet.visibility, records))
    return sheets


def _records(book: xlrd.Book, sheet: xlrd.sheet.Sheet, allowance: Allowance) -> Iterator[Record]:
    for index in range(sheet.nrows):
        row = sheet.row(index)
        # Before any is copied: each cell may point to the same long text.
        allowance.spend(sum(len(cell.value) for cell in row if isinstance(cell.value, str)))
        yield Record(index + 1, [_text(cell, book) for cell in row])


def _text(cell: xlrd.sheet.Cell, book: xlrd.Book) -> str:
    if isinstance(cell.value, str):
        return cell.value and cell_text(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(int(cell.value), "#N/A")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return cell_text(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_957_000:  # until the year 9999
        moment: datetime = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return cell_text(moment.time() if cell.value < 1 else moment)
    shown = book.format_map.get(book.xf_list[cell.xf_index or 0].format_key)
    return cell_text(cell.value, (shown and shown.format_str) or "")
