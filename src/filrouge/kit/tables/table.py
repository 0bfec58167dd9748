"""A table that has been read: its rows as text, and their numbers and dates on demand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from filrouge.errors import InvalidInput
from filrouge.kit.tables.dates import date_readings, digit_date
from filrouge.kit.tables.numbers import is_missing, marks_shown, readings
from filrouge.kit.tables.options import DateOrder, DecimalMark, TableOptions


class BadCell(InvalidInput):
    """The fault of one row, which leaves the others usable."""

    def __init__(self, name: str, line: int, reason: str) -> None:
        super().__init__(name, line, reason)
        self.line = line
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]}, line {self.line}: {self.reason}."


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table, as text."""

    line: int  # where it starts in the file, or its number in the sheet
    cells: tuple[str, ...]  # trimmed, one for each of the table's columns
    _columns: Mapping[str, int] = field(repr=False, compare=False)

    def __getitem__(self, column: str | int) -> str:
        """The text of a field or of a position; empty if the table has no such column."""
        index = column if isinstance(column, int) else self._columns.get(column)
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)


@dataclass
class Table:
    """A file's rows, and how they were read."""

    name: str
    header: tuple[str, ...]  # as written; empty texts when there is none
    header_line: int | None
    columns: Mapping[str, int]  # the fields that were found, and their positions
    rows: list[Row]
    faults: list[BadCell]  # rows left out under `skip_faulty`: report them
    read_as: TableOptions
    _marks: dict[str | int | None, set[DecimalMark]] = field(default_factory=dict, repr=False)
    _orders: dict[str | int, set[DateOrder]] = field(default_factory=dict, repr=False)

    def number(self, row: Row, column: str | int) -> Decimal | None:
        """The exact value, in the form that its column uses; None if it is missing.

        Raises `BadCell` if it is no number, and `InvalidInput` if nothing settles `1,234`.
        """
        text = row[column]
        if is_missing(text):
            return None
        found = readings(text)
        if self.read_as.decimal:
            found = {m: value for m, value in found.items() if m == self.read_as.decimal}
        if not found:
            raise BadCell(self.name, row.line, f"{self._cite(text, column)} is not a number")
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        marks = self._marks_in(column) or self._marks_in(None)
        if not marks and "." in text and self.read_as.delimiter == ",":
            marks = {"."}
        if len(marks) != 1:
            raise InvalidInput(
                f"{self.name}, line {row.line}: {self._cite(text, column)} is {found['.']} with "
                f"--decimal point and {found[',']} with --decimal comma. Give one of them."
            )
        return found[next(iter(marks))]

    def date(self, row: Row, column: str | int) -> date | None:
        """The day, in the order that its column uses; None if missing. Raises as `number` does."""
        text = row[column]
        if is_missing(text):
            return None
        if day := digit_date(text):
            return day
        found = date_readings(text)
        if self.read_as.date_order:
            found = {o: day for o, day in found.items() if o == self.read_as.date_order}
        if not found:
            raise BadCell(self.name, row.line, f"{self._cite(text, column)} is not a date")
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        if column not in self._orders:
            each = map(date_readings, {other[column] for other in self.rows})
            self._orders[column] = {order for one in each if len(one) == 1 for order in one}
        if len(self._orders[column]) != 1:
            raise InvalidInput(
                f"{self.name}, line {row.line}: {self._cite(text, column)} is {found['dmy']} with "
                f"--date-order dmy and {found['mdy']} with --date-order mdy. Give one of them."
            )
        return found[next(iter(self._orders[column]))]

    def _marks_in(self, column: str | int | None) -> set[DecimalMark]:
        if column not in self._marks:
            cells: Iterable[str]
            if column is None:
                cells = (cell for row in self.rows for cell in row.cells)
            else:
                cells = (row[column] for row in self.rows)
            self._marks[column] = marks_shown(cells)
        return self._marks[column]

    def _cite(self, text: str, column: str | int) -> str:
        index = column if isinstance(column, int) else self.columns[column]
        return f"{text[:40]!r} in column {self.header[index][:40] or index + 1!r}"
