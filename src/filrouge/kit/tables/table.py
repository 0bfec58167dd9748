"""A table that has been read: its rows as text, and their numbers and dates on demand."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from filrouge.kit.tables.account import Account
from filrouge.kit.tables.dates import date_readings, digit_date
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.numbers import is_missing, marks_shown, readings
from filrouge.kit.tables.options import DateOrder, DecimalMark, TableOptions
from filrouge.kit.tables.totals import TOTAL_WORDS, Rows, doubt_messages, find_totals


class BadCell(Unreadable):
    """The fault of one row, which leaves the others usable. `french` is the reason in French."""

    def __init__(self, name: str, line: int, reason: str, french: str = "", *flags: str) -> None:
        super().__init__(
            f"{name}, line {line}: {reason}.", f"{name}, ligne {line} : {french or reason}.", *flags
        )
        self.line = line
        self.reason = reason
        self.french = french or reason
        self._given = (name, line, reason, french, *flags)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._given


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
    account: Account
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
            raise self._bad(row, column, "is not a number", "n’est pas un nombre")
        if len(found) == 1:
            self.account.decimal = next(iter(found))
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        marks = self._marks_in(column) or self._marks_in(None)
        if not marks and "." in text and self.read_as.delimiter == ",":
            marks = {"."}
        if len(marks) != 1:
            raise self._two_ways(row, column, found.values(), "--decimal point", "--decimal comma")
        self.account.decimal = next(iter(marks))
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
            raise self._bad(row, column, "is not a date", "n’est pas une date")
        if len(found) == 1:
            self.account.date_order = next(iter(found))
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        if column not in self._orders:
            each = map(date_readings, {other[column] for other in self.rows})
            self._orders[column] = {order for one in each if len(one) == 1 for order in one}
        if len(self._orders[column]) != 1:
            flags = "--date-order dmy", "--date-order mdy"
            raise self._two_ways(row, column, found.values(), *flags)
        return found[next(iter(self._orders[column]))]

    def leave_out_totals(self, *columns: str | int) -> None:
        """Drop the rows that are totals or subtotals of these columns, and account for them."""

        def figure(row: Row, column: str | int) -> Decimal | None:
            try:
                return self.number(row, column)
            except BadCell:
                return None

        def label(row: Row) -> str | None:
            texts = [cell for cell in row.cells if cell and not readings(cell)]
            telling = (text for text in texts if len(text) < 80 and re.search(TOTAL_WORDS, text))
            return next(telling, None if texts else "")

        labels = [label(row) for row in self.rows]
        if 2 * labels.count("") > len(labels):  # a table of figures alone
            labels = [text or None for text in labels]
        totals = find_totals(
            [
                Rows(row.line, [figure(row, column) for column in columns], text)
                for row, text in zip(self.rows, labels, strict=True)
            ]
        )
        lines = set(totals.found)
        self.rows = [row for row in self.rows if row.line not in lines]
        for line in totals.found:
            self.account.skip("total", line)
        self.account.notices += doubt_messages(totals.doubts, lambda line: line)

    def _marks_in(self, column: str | int | None) -> set[DecimalMark]:
        if column not in self._marks:
            cells: Iterable[str]
            if column is None:
                cells = (cell for row in self.rows for cell in row.cells)
            else:
                cells = (row[column] for row in self.rows)
            self._marks[column] = marks_shown(cells)
        return self._marks[column]

    def _bad(self, row: Row, column: str | int, english: str, french: str) -> BadCell:
        cited = self._cite(row, column)
        error = BadCell(self.name, row.line, f"{cited[0]} {english}", f"{cited[1]} {french}")
        error.account = self.account
        return error

    def _two_ways(
        self, row: Row, column: str | int, values: Iterable[object], *flags: str
    ) -> Unreadable:
        (english, french), (one, other) = self._cite(row, column), values
        return self.account.refusal(
            f"{self.name}, line {row.line}: {english} is either {one} or {other}.",
            f"{self.name}, ligne {row.line} : {french} vaut {one} ou {other}.",
            *flags,
        )

    def _cite(self, row: Row, column: str | int) -> tuple[str, str]:
        index = column if isinstance(column, int) else self.columns[column]
        text, title = row[column][:40], self.header[index][:40] or index + 1
        return f"{text!r} in column {title!r}", f"{text!r} dans la colonne {title!r}"
