"""What the three formats of workbook share: a sheet, and a cell's value as text."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from filrouge.kit.tables.numbers import Numeric
from filrouge.kit.tables.records import Record
from filrouge.kit.tables.text import tidy

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_ZEROS_SHOWN = re.compile(r'0[0#]([0#]|\\?[ -]|"[ .-]"|\\\.)*')


class Sheet(NamedTuple):
    """One sheet of a workbook. `records` may be called again; `check` is for the chosen sheet."""

    title: str
    visible: bool
    records: Callable[[], Iterable[Record]]
    check: Callable[[], None] = lambda: None


def cell_text(value: object, number_format: str = "") -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
        if not number.is_finite():
            return "#NUM!"
        text = format(number, "f")
        # A postcode or a phone number, stored as a number and shown with its zeros.
        if text.isdigit() and _ZEROS_SHOWN.fullmatch(number_format[:256]):
            text = text.zfill(len(re.findall("[0#]", number_format[:256])))
        return Numeric(text)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    return tidy(_ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))).strip()
