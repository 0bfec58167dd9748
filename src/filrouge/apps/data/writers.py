"""A query's whole result as a CSV, xlsx or Parquet file. It runs in the sandbox's process."""

import math
import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filrouge.errors import InvalidInput
from filrouge.kit.tables.options import MAX_ROWS
from filrouge.kit.tables.writer import csv_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Database
    from duckdb import DuckDBPyRelation as Relation

_BATCH = 2048
_NUMBERS = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)"
_SHEET_TYPES = rf"{_NUMBERS}|BOOLEAN|DATE|TIME|TIMESTAMP(_M?S)?"
# What `csv_text` does to a text, in SQL, which is ten times as fast.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_FORMULA = r'(^|[;\t])([ \n"]*[=+\-@＝＋－＠])'
_SHEET_DIGITS = 15
_SHEET_CHARACTERS = 32_767
_SHEET_COLUMNS = 16_384
# What XML cannot hold, and a text that would be taken for the escape of such a character.
_SHEET_ESCAPED = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write(db: "Database", result: "Relation", file_format: str, path: Path) -> int:
    """Write the file, and return its number of rows."""
    return {"csv": _csv, "xlsx": _xlsx, "parquet": _parquet}[file_format](db, result, path)


def _batches(db: "Database", result: "Relation") -> Iterator[list[tuple[Any, ...]]]:
    cursor = db.execute(result.sql_query())
    while batch := cursor.fetchmany(_BATCH):
        yield batch


def _typed(result: "Relation") -> list[tuple[str, str]]:
    return [(f"#{place}", str(sql_type)) for place, sql_type in enumerate(result.types, 1)]


def _csv(db: "Database", result: "Relation", path: Path) -> int:
    def text(cell: str, sql_type: str) -> str:
        if re.fullmatch(_SHEET_TYPES, sql_type):
            return f"coalesce({cell}::VARCHAR, '')"
        plain = f"regexp_replace({cell}::VARCHAR, '{_CONTROL}', '', 'g')"
        inert = rf"regexp_replace({plain}, '{_FORMULA}', '\1''\2', 'g')"
        return f"""coalesce('"' || replace({inert}, '"', '""') || '"', '')"""

    cells = ", ".join(text(*column) for column in _typed(result))
    # Readers skip a blank line, which a lone missing value would be.
    lines = result.project(f"concat_ws(',', {cells}) AS line").project(
        """if(line = '', '""', line)"""
    )
    rows = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(csv_text([result.columns]))
        for batch in _batches(db, lines):
            rows += len(batch)
            file.write("".join([f"{line}\n" for (line,) in batch]))
    return rows


def _parquet(db: "Database", result: "Relation", path: Path) -> int:
    # A sum of integers has 128 bits, which DuckDB would write as a double.
    cells = [
        f"""{cell}{"::DECIMAL(38, 0)" * sql_type.endswith("HUGEINT")} AS "{name}" """
        for (cell, sql_type), name in zip(
            _typed(result), (name.replace('"', '""') for name in result.columns), strict=True
        )
    ]
    group = max(1_000_000 // len(cells), _BATCH)  # a row group is held in memory
    result.project(", ".join(cells)).write_parquet(str(path), row_group_size=min(group, 122_880))
    return int(db.execute("SELECT count(*) FROM read_parquet(?)", [str(path)]).fetchall()[0][0])


def _xlsx(db: "Database", result: "Relation", path: Path) -> int:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    cells = [c if re.fullmatch(_SHEET_TYPES, t) else f"{c}::VARCHAR" for c, t in _typed(result)]
    too_large = InvalidInput(
        f"A sheet holds {MAX_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} columns under its header: "
        "save as CSV or Parquet."
    )
    # Asked first, since writing a million rows takes minutes.
    if len(cells) > _SHEET_COLUMNS or result.limit(1, MAX_ROWS - 1).fetchall():
        raise too_large
    book = Workbook(write_only=True)
    sheet = book.create_sheet("data")
    sheet.freeze_panes = "A2"

    def held(value: Any) -> Any:
        if _fits_a_sheet(value):
            return value
        text = format(value, "f") if isinstance(value, Decimal) else str(value)
        text = _SHEET_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        if len(text) > _SHEET_CHARACTERS:
            raise InvalidInput(
                f"A sheet's cell holds {_SHEET_CHARACTERS:,} characters: save as CSV or Parquet."
            )
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", "@"  # never a formula, also once it is edited
        return cell

    rows = 0
    try:
        sheet.append(list(map(held, result.columns)))
        for batch in _batches(db, result.project(", ".join(cells))):
            if (rows := rows + len(batch)) >= MAX_ROWS:
                raise too_large
            for row in batch:
                sheet.append(list(map(held, row)))
    except InvalidInput:
        sheet.close()
        raise
    book.save(path)
    return rows


def _fits_a_sheet(value: object) -> bool:
    """Whether a spreadsheet holds the value unchanged, as something other than text."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return len(re.sub(r"\D", "", format(Decimal(value), "f")).strip("0")) <= _SHEET_DIGITS
    if isinstance(value, date):
        return (value.year, value.month) >= (1900, 3)
    return value is None or isinstance(value, time)
