"""One sheet of accounts: an item a row with a column for each year, or a year a row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from filrouge.apps.diligence.documents.balance_sheet import tax_forms
from filrouge.apps.diligence.documents.balance_sheet.headings import Headings
from filrouge.apps.diligence.documents.balance_sheet.sheet import LARGEST, TRENDS
from filrouge.apps.diligence.documents.balance_sheet.vocabulary import (
    SECTIONS,
    is_bare_total,
    is_figure,
    is_other_section,
    item_of,
    states_only_a_unit,
    unit_in,
    year_in,
)
from filrouge.apps.diligence.documents.files import is_total
from filrouge.kit.tables import Row, Table, Unreadable, fold, is_missing

_CLOSING = re.compile(r"exercice|clos|cl[oô]ture|bilan|comptes|balance|year|as (at|of)", re.I)


@dataclass
class Figure:
    """An amount as it is written, before its unit is applied."""

    item: str
    value: float
    line: int
    label: str
    column: int
    title: str = ""
    year: int | None = None
    unit: int | None = None
    earlier: bool = False
    rank: int = 1
    """Where an item is given twice: a box (2) outranks a label (1), and that a bare total (0)."""


class Statement:
    """Reads a table that was given no header, from its first row to its last."""

    def __init__(self, table: Table, boxes: Sequence[tax_forms.Boxes], chosen: str = "") -> None:
        self.table, self._chosen = table, chosen
        self.figures: list[Figure] = []
        self.unit: int | None = None  # the last that a title or a footer stated
        self.year: int | None = None  # that of a title
        self.titles: list[str] = []
        self._boxes = list(boxes)
        self._places = {
            code: (row, column)
            for row, found in zip(table.rows, boxes, strict=True)
            for column, code in found.items()
        }
        self._headings = Headings()
        self._sections: dict[int, str] = {}  # by column, as assets may stand beside liabilities
        self._in_notes = False
        self._first_titles: dict[int, str] = {}

    def read(self, first_line: int = 0) -> "Statement":
        rows = self.table.rows
        for position, (row, boxes) in enumerate(zip(rows, self._boxes, strict=True)):
            if row.line < first_line:
                continue
            labels = {i: item for i, cell in enumerate(row.cells) if (item := item_of(cell))}
            has_figures = any(map(is_figure, row.cells))
            if boxes:
                self._headings.are_used = True
                self._add(row, self._boxed(row, boxes))
            elif len(set(labels.values())) >= 3 and not has_figures:
                self.figures += self._by_year(row, labels, rows[position + 1 :])
                for below in rows[position + 1 :]:
                    self._note_units(below, is_heading=False)
                break
            else:
                self._read_row(row, labels, has_figures)
        return self

    def describe_columns(self) -> None:
        """Tell the table's account what its columns were taken for."""
        account = self.table.account
        titles = {figure.column: figure.title for figure in reversed(self.figures)}
        account.header = [
            titles.get(i) or self._first_titles.get(i, "") for i in range(len(account.header))
        ]
        for row in self.table.rows:
            words = (i for i, cell in enumerate(row.cells) if item_of(cell) or is_bare_total(cell))
            account.taken |= dict.fromkeys(islice(words, 1), "words")
        for figure in sorted(self.figures, key=lambda figure: not figure.earlier):
            account.take(figure.column, "earlier" if figure.earlier else "amount")

    def _read_row(self, row: Row, labels: dict[int, str], has_figures: bool) -> None:
        headings = self._headings
        rest = {i: cell for i, cell in enumerate(row.cells) if cell and i not in labels}
        opens = set(labels.values()) <= SECTIONS and all(
            # `Passif, 2024, 2023` opens a section: it is no debt of 2,024 euros.
            not cell.removesuffix(".0").isdigit() or headings.are_repeated_by({i: cell})
            for i, cell in rest.items()
            if labels and headings.are_used
        )
        is_first = not headings.are_used and len([c for c in rest.values() if year_in(c)]) > 1
        may_head = not labels or (opens and (headings.are_used or is_first or not has_figures))
        is_heading = may_head and not any(map(is_bare_total, row.cells[:1])) and headings.takes(row)
        if is_heading or not has_figures:
            self._note_units(row, is_heading)
        for column, cell in enumerate(row.cells):
            after = next(filter(None, row.cells[column + 1 :]), "")
            has_own_amount = not is_heading and (is_figure(after) or after.startswith("#"))
            if is_other_section(cell) and not has_own_amount:
                self._sections[column] = fold(cell)
            elif labels.get(column) in SECTIONS and not has_own_amount:
                self._sections[column] = labels[column]
        if not is_heading:
            headings.are_used = headings.are_used or has_figures
            self._add(row, self._labelled(row, labels))

    def _add(self, row: Row, figures: Iterator[Figure]) -> None:
        own = next((unit_in(cell) for cell in row.cells if states_only_a_unit(cell)), None)
        for figure in figures:
            figure.title = self._headings.title(figure.column)
            figure.year = self._headings.year(figure.column)
            stated = unit_in(figure.label) or own or self._headings.unit(figure.column)
            figure.unit = stated or self.unit
            self.figures.append(figure)
            if not self._in_notes:
                self._first_titles = {i: self._headings.title(i) for i in range(len(row.cells))}
            self._in_notes = True

    def _note_units(self, row: Row, is_heading: bool) -> None:
        """Below the first amounts, a sentence is a note, and its unit is its own."""
        is_title = is_heading or not self._in_notes
        for column, cell in enumerate(row.cells):
            opens = is_other_section(cell)
            if (is_title and not (is_heading and column and year_in(cell))) or (
                opens or states_only_a_unit(cell)
            ):
                self.unit = unit_in(cell) or self.unit
        if is_title:
            self.titles.append(text := " ".join(filter(None, row.cells)))
            if _CLOSING.search(text) and not self._in_notes:
                self.year = self.year or year_in(text)

    def _labelled(self, row: Row, labels: dict[int, str]) -> Iterator[Figure]:
        totals = {i: self._close_section(i) for i, c in enumerate(row.cells) if is_bare_total(c)}
        for place, item in sorted((totals | labels).items()):
            if item not in SECTIONS and place in totals:
                continue
            if not (columns := self._columns_after(row, place)):
                continue
            if place in labels and item in SECTIONS and fold(row[place]).startswith("total"):
                self._close_section(place)
            if item == "grand_total" and self._in_income_statement(place):
                continue
            yield from self._amounts(row, item, row[place], columns, rank=int(place in labels))

    def _section_column(self, column: int) -> int | None:
        return max((place for place in self._sections if place <= column), default=None)

    def _close_section(self, column: int) -> str:
        place = self._section_column(column)
        if place is None or self._sections[place] not in SECTIONS:
            return ""
        item, self._sections[place] = self._sections[place], ""
        return item

    def _in_income_statement(self, column: int) -> bool:
        place = self._section_column(column)
        section = "" if place is None else self._sections[place]
        return section.startswith(("produits", "charges")) or "resultat" in section

    def _columns_after(self, row: Row, label: int) -> list[int]:
        # Under such a heading, a mistyped amount is an error, not a reason to take another year's.
        headed = list(filter(self._headings.holds_amounts, range(len(row.cells))))
        columns = [] if any(row.cells[label + 1 :]) else [i for i in headed if i < label]
        for i in range(label + 1, len(row.cells)):
            if item_of(row[i]) or is_bare_total(row[i]):
                break  # the liabilities, beside the assets
            if i in headed or is_figure(row[i]):
                columns.append(i)
            elif not is_missing(row[i]) and (columns or len(fold(row[i])) > 4):
                break  # another label, as after a section's name
        if any(row[i] for i in columns):
            return columns
        mistyped = len(row[label + 1]) < 20 and re.match(r"[-(]?\d|#", row[label + 1])
        return [label + 1] if mistyped else []

    def _amounts(
        self, row: Row, item: str, label: str, columns: list[int], rank: int
    ) -> Iterator[Figure]:
        latest, before = self._headings.choose(columns, self._chosen)
        if item == "revenue" and not self._chosen and len(columns) > 2:
            home, abroad, total = (self._number(row, i, strict=False) for i in columns[:3])
            if home and abroad and total == home + abroad and not self._headings.year(columns[2]):
                latest, before = [columns[2]], before if before not in columns[:3] else None
        if len(latest) > 1 and rank == 2 and not any(map(self._headings.title, latest)):
            latest = latest[:1]  # a box's amount follows it
        if len(latest) != 1:
            name, line = self.table.name, row.line
            raise self.table.account.refusal(
                f"{name}, line {line}: cannot tell which column holds the latest net amount of "
                f"{label[:40]!r}. Head the columns with their years, or name one.",
                f"{name}, ligne {line} : quelle colonne porte le dernier montant net de "
                f"{label[:40]!r} ? Donnez leur année aux colonnes, ou désignez-en une.",
                "--column amount=HEADER",
            )
        if (value := self._number(row, latest[0])) is not None:
            yield Figure(item, value, row.line, label, latest[0], rank=rank)
        if before is None or item not in (*TRENDS, "sales"):
            return
        if (value := self._number(row, before, strict=False)) is not None:
            yield Figure(item, value, row.line, label, before, earlier=True, rank=rank)

    def _boxed(self, row: Row, boxes: tax_forms.Boxes) -> Iterator[Figure]:
        for place, code in boxes.items():
            if not (item := tax_forms.ITEMS.get(code)):
                continue
            columns = self._box_columns(row, place, boxes)
            if code in tax_forms.DEPRECIATION:
                yield from self._net(row, item, code, columns, boxes)
            elif any(row[i] for i in columns):
                yield from self._amounts(row, item, code, columns, rank=2)

    def _box_columns(self, row: Row, place: int, boxes: tax_forms.Boxes) -> list[int]:
        end = min((i for i in boxes if i > place), default=len(row.cells))
        cells = ((i, row[i]) for i in range(place + 1, end))
        headed = self._headings.holds_amounts
        return [i for i, cell in cells if is_figure(cell) or cell[:1] == "#" or headed(i)]

    def _net(
        self, row: Row, item: str, code: str, columns: list[int], boxes: tax_forms.Boxes
    ) -> Iterator[Figure]:
        """The printed net where the arithmetic confirms it; else the gross less depreciation."""
        other = tax_forms.DEPRECIATION[code]
        columns = [i for i in columns if row[i]]
        below, place = self._places.get(other, (None, 0))
        if below is row:
            columns += [i for i in self._box_columns(row, place, boxes) if row[i]]
        values = [self._number(row, i) or 0.0 for i in columns]
        if not values:
            return
        gross, label = values[0], f"{code} − {other}"
        if len(values) > 2 and abs(gross - values[1] - values[2]) <= 2:
            yield Figure(item, values[2], row.line, label, columns[2], rank=2)
        elif len(values) > 1 and values[1] == gross:
            yield Figure(item, gross, row.line, label, columns[1], rank=2)
        elif below is None:
            yield from self._amounts(row, item, code, columns, rank=2)
        else:
            places = self._box_columns(below, place, self._boxes[self.table.rows.index(below)])
            filled = [i for i in places if below[i]][:1]
            worn = sum(
                self._number(below, i) or 0 for i in filled if i == place + 1 or not values[1:]
            )
            yield Figure(item, gross - abs(worn), row.line, label, columns[0], rank=2)

    def _by_year(self, header: Row, labels: dict[int, str], below: list[Row]) -> Iterator[Figure]:
        rows = [row for row in below if sum(map(is_figure, row.cells)) > 1]
        rows = [row for row in rows if not any(map(is_total, row.cells))]
        dated: dict[int | None, Row] = {None: rows[0]} if len(rows) == 1 else {}
        latest = None
        for column in (i for i in range(len(header.cells)) if i not in labels):
            years = [year_in(row[column]) or 0 for row in rows]
            if rows and all(years) and years.count(max(years)) == 1:
                dated, latest = dict(zip(years, rows, strict=True)), max(years)
                break
        if not dated:
            name = self.table.name
            raise self.table.account.refusal(
                f"{name} has {len(rows)} rows of amounts: keep one, or add a column of years.",
                f"{name} a {len(rows)} lignes de montants : gardez-en une, ou ajoutez les années.",
                "--skip-row LINE",
            )
        for year, row in dated.items():
            earlier = year != latest
            for i, item in labels.items():
                wanted = not earlier or (item in TRENDS and year == (latest or 0) - 1)
                if wanted and (value := self._number(row, i)) is not None:
                    unit = unit_in(header[i]) or self.unit
                    yield Figure(item, value, row.line, header[i], i, "", year, unit, earlier)

    def _number(self, row: Row, column: int, *, strict: bool = True) -> float | None:
        where = f"{self.table.name}, line {row.line}: ", f"{self.table.name}, ligne {row.line} : "
        cell, refusal = row[column][:40], self.table.account.refusal
        try:
            if cell.startswith("#"):  # not a blank: it may hide a negative equity
                raise refusal(
                    f"{where[0]}{cell} is a spreadsheet's error.",
                    f"{where[1]}{cell} est une erreur du tableur.",
                    "--skip-row LINE",
                )
            number = self.table.number(row, column)
            if number and not 0.001 <= abs(number) < LARGEST:
                raise refusal(
                    f"{where[0]}{cell} is not a believable amount.",
                    f"{where[1]}{cell} n’est pas un montant vraisemblable.",
                )
        except Unreadable:
            if strict:
                raise
            return None
        return None if number is None else float(number)
