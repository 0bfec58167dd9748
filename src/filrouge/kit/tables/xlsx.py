"""The sheets of an .xlsx workbook, read by openpyxl."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from filrouge.kit.tables.expansion import Allowance, Archive, check_size
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.records import Record
from filrouge.kit.tables.sheets import Sheet, cell_text

_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def xlsx_sheets(archive: Archive, allowance: Allowance) -> list[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    # What `load_workbook` does, on the bounded archive.
    reader = ExcelReader(archive.fp, read_only=True, data_only=True, keep_links=False)  # type: ignore[arg-type]
    reader.archive = archive
    reader.read()
    return [
        Sheet(
            sheet.title,
            sheet.sheet_state == "visible",
            partial(_records, sheet, allowance),
            partial(_check_computed, archive, sheet, allowance.name),
        )
        for sheet in reader.wb.worksheets
    ]


def _check_computed(archive: Archive, sheet: Any, name: str) -> None:
    if _UNCOMPUTED.search(archive.raw(sheet._worksheet_path)):
        raise Unreadable(
            f"{name} has formulas that were never computed: open it in a spreadsheet and save it.",
            f"{name} a des formules jamais calculées : ouvrez-le dans un tableur, enregistrez-le.",
        )


def _records(sheet: Any, allowance: Allowance) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    for line, row in enumerate(sheet.iter_rows(), 1):
        check_size(allowance.name, line, 1)
        # Before any is copied: each cell may point to the same long text.
        allowance.spend(len(row) + sum(len(c.value) for c in row if isinstance(c.value, str)))
        yield Record(line, ["" if cell.value is None else _text(cell) for cell in row])


def _text(cell: Any) -> str:
    return cell_text(cell.value, cell.number_format if cell.data_type == "n" else "")
