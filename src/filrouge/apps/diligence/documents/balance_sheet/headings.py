"""The headings in force above a row of accounts, and the column that they point to."""

import re
from collections.abc import Sequence

from filrouge.apps.diligence.documents.balance_sheet.vocabulary import is_figure, unit_in, year_in
from filrouge.kit.tables import Row, fold

_AMOUNT = re.compile(r"net.*|(montant|valeur)s?nets?t?e?s?|total.*|amount|montant|value|valeur")
# Parts of an amount, or figures about it.
_ASIDE = re.compile(
    r"(montant|valeur)?s?brut.*|gross.*|amort.*|deprec.*|accumul.*|prov.*|france.*|export.*|dont.*"
    r"|variation.*|var|evol.*|ecart.*|change|budget.*|previs.*|forecast|notes?|codes?|cases?|box"
)
_AGES = (
    (r"n ?[-–] ?([1-9])\b", None),
    (r"precedent|précédent|previous|prior|last year", 1),
    (r"(?<![\w°])n(?![\w°'’])|current|en cours", 0),
)


class Headings:
    """For each column, the cells that stand above it."""

    def __init__(self) -> None:
        self._above: dict[int, list[str]] = {}
        self.are_used = False  # whether amounts have been seen under them

    def takes(self, row: Row) -> bool:
        """Add this row, which names no item, if it is one of headings."""
        figures = [cell for cell in row.cells if is_figure(cell)]
        telling = any(map(_tells, row.cells[1:]))
        if sum(map(bool, row.cells)) < 2 - telling or not all(map(year_in, figures)):
            return False
        if self.are_used:
            years = [int(cell) for cell in figures if cell.isdigit()]
            latest = self._latest()
            # Below amounts, `Stocks, 2015` is an amount, unless 2015 is the year being read.
            is_amount = years and max(years) != latest and (latest or len(years) == 1)
            if is_amount or not telling:
                return False
            self._above, self.are_used = {}, False  # the liabilities have fewer columns
        self._add(row.cells)
        return True

    def _add(self, cells: Sequence[str]) -> None:
        """`2025` above `Brut, Amort., Net` is a merged cell, written in its first column."""
        span: list[str] = []
        for column, cell in enumerate(cells):
            above = self._above.setdefault(column, [])
            if any(above):
                span = [text for text in above if year_in(text) or _age(text) is not None]
            elif cell and not year_in(cell):
                above += span
            if year_in(cell):
                above[:] = [text for text in above if not year_in(text)]
            above[:] = [*above, cell][-4:] if cell else above

    def are_repeated_by(self, cells: dict[int, str]) -> bool:
        return all(cell in self._above.get(column, ()) for column, cell in cells.items())

    def title(self, column: int) -> str:
        return " ".join(self._above.get(column, ()))

    def year(self, column: int) -> int | None:
        return max(filter(None, map(year_in, self._above.get(column, ()))), default=None)

    def unit(self, column: int) -> int | None:
        return next(filter(None, map(unit_in, self._above.get(column, ()))), None)

    def age(self, column: int) -> int | None:
        """How many years before the latest a column is, if its headings say."""
        if year := self.year(column):
            return self._latest() - year
        ages = map(_age, reversed(self._above.get(column, [])))
        return next((age for age in ages if age is not None), None)

    def holds_amounts(self, column: int) -> bool:
        return not self.is_aside(column) and (self.age(column) is not None or self._is_net(column))

    def is_aside(self, column: int) -> bool:
        above = self._above.get(column, [])
        return "%" in "".join(above) or any(_ASIDE.fullmatch(fold(text)) for text in above[-1:])

    def choose(self, columns: list[int], chosen: str = "") -> tuple[list[int], int | None]:
        """The columns that may hold the latest amount, and the one with the year before's."""
        if chosen:
            wanted = fold(chosen)
            latest = [
                column
                for column in columns
                if chosen.lstrip("#") == str(column + 1)
                or wanted in map(fold, [*self._above.get(column, ()), self.title(column)])
            ]
            age = (self.age(latest[0]) if latest else None) or 0
        else:
            age = 0
            columns = [column for column in columns if not self.is_aside(column)]
            latest = [c for c in columns if self.age(c) == 0]
            latest = latest or [c for c in columns if self.age(c) is None]
        before = self._net([c for c in columns if self.age(c) == age + 1 and not self.is_aside(c)])
        return self._net(latest), before[0] if len(before) == 1 else None

    def _net(self, columns: list[int]) -> list[int]:
        return list(filter(self._is_net, columns)) or columns

    def _is_net(self, column: int) -> bool:
        return any(_AMOUNT.fullmatch(fold(text)) for text in self._above.get(column, ()))

    def _latest(self) -> int:
        return max((self.year(c) or 0 for c in self._above if not self.is_aside(c)), default=0)


def _age(cell: str) -> int | None:
    for pattern, age in _AGES:
        if found := re.search(pattern, cell[:100].lower()):
            return int(found[1]) if age is None else age
    return None


def _tells(cell: str) -> bool:
    """Whether a cell says what a column of figures holds."""
    word = fold(cell[:200])
    named = word in ("brut", "net", "gross", "france", "montant", "amount")
    return len(cell) < 60 and bool(year_in(cell) or _age(cell) is not None or named)
