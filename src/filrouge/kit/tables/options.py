"""The user's choices, and the limits past which a file is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

MAX_BYTES = 200_000_000  # of a file, and of what it expands to
MAX_ROWS = 1_048_576
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. Each field overrides one detection; None leaves it to the reader."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # the header's line; 0 when there is none
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # field -> header, position or ""
    skip_rows: Sequence[int] = ()  # lines that are not data
