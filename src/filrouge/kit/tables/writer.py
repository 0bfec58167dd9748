"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# A spreadsheet that expects another delimiter starts a cell after each of these too.
_FORMULA = re.compile(r"(^|[;\t])(?=[ \n\"]*[=+\-@＝＋－＠])")


def csv_text(rows: Iterable[Iterable[object]], *, delimiter: str = ",") -> str:
    """Rows, the header first, as CSV. Text that would start a formula gets an apostrophe.

    Numbers stay numbers, with a decimal comma if the delimiter is `;`. None is an empty cell.
    """
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_cell(value, delimiter) for value in row] for row in rows)
    return output.getvalue()


def write_csv(path: str | Path, rows: Iterable[Iterable[object]], *, delimiter: str = ",") -> None:
    """Save `csv_text` with the BOM that tells Excel it is UTF-8."""
    Path(path).write_text(csv_text(rows, delimiter=delimiter), encoding="utf-8-sig")


def _cell(value: object, delimiter: str) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float | Decimal):
        text = format(value, "f") if isinstance(value, Decimal) else str(value)
        return text.replace(".", ",") if delimiter == ";" else text
    return _FORMULA.sub(r"\1'", _CONTROL.sub("", str(value)))
