"""A balance sheet: one item a row with a column for each year, or one year a row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.files import (
    File,
    is_total,
    opening_bytes,
    refuse_large,
    saved_on,
)
from filrouge.kit.tables import Row, Table, TableOptions, fold, is_missing, read_table
from filrouge.kit.tables.workbook import ZIP_MAGIC, read_sheet

_ITEMS = {
    "total_assets": "total actif, total de l'actif, actif total, total général actif, total bilan,"
    " total du bilan, total général de l'actif",
    "grand_total": "total général",
    "current_assets": "total current assets, actif circulant, total actif circulant,"
    " total de l'actif circulant, actifs courants, total actifs courants",
    "current_liabilities": "total current liabilities, dettes à court terme, dettes court terme,"
    " dettes à moins d'un an, passif circulant, passifs courants, total passifs courants,"
    " dettes et produits constatés d'avance à moins d'un an",
    # Not "total passif", which in French accounts includes equity.
    "total_liabilities": "liabilities, total debt, total dettes, total des dettes, dettes,"
    " dettes totales",
    "equity": "total equity, book equity, book value of equity, shareholders' equity,"
    " total shareholders' equity, stockholders' equity, total stockholders' equity,"
    " capitaux propres, total capitaux propres, total des capitaux propres, fonds propres",
    "retained_earnings": "réserves et report à nouveau, bénéfices non répartis, résultats cumulés",
    "reserves": "autres réserves",
    "legal_reserve": "réserve légale",
    "statutory_reserves": "réserves statutaires, réserves statutaires ou contractuelles",
    "regulated_reserves": "réserves réglementées",
    "carried_forward": "report à nouveau",
    "working_capital": "net working capital, fonds de roulement",
    "ebit": "operating income, operating profit, earnings before interest and taxes,"
    " résultat d'exploitation, résultat opérationnel",
    "revenue": "revenues, total revenue, total revenues, sales, net sales, turnover, CA,"
    " chiffre d'affaires, chiffre d'affaires net, chiffres d'affaires nets, chiffre d'affaires HT,"
    " montant net du chiffre d'affaires",
    "net_income": "net profit, net result, résultat net, résultat de l'exercice, bénéfice ou perte",
}
_LABELS = {fold(name): item for item, names in _ITEMS.items() for name in [item, *names.split(",")]}
_RESERVES = ("legal_reserve", "statutory_reserves", "regulated_reserves", "reserves")
# As in "1 - Résultat d'exploitation (I - II)" and "Total actif circulant II".
_ASIDES = re.compile(r"\([^()]*\)|^(?:\d\d?|[IVX]+) ?[-–.)] | [IVX]+$")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_FIGURE = re.compile(r"(?:[^\w]|\d|EUR|euros?|e(?=[-+\d]))*", re.IGNORECASE)
_SCALES = {
    1_000: re.compile(r"\bk ?(€|eur)|€ ?(k\b|'?000)|milliers|thousands", re.IGNORECASE),
    1_000_000: re.compile(r"\bm ?(€|eur)|€ ?m\b|millions", re.IGNORECASE),
}
_CURRENT = {"n", "net", "netn", "exercicen", "currentyear", "amount", "montant", "value", "valeur"}
_LARGEST = 10**15
_MOST_SHEETS = 30


class _Amount(NamedTuple):
    """One figure of a balance sheet, and its place in the file."""

    item: str
    value: float
    year: int | None
    where: str


class BalanceSheet(File):
    """One year's amounts, by item."""

    year: int | None = None
    items: dict[str, float]


def read_balance_sheet(path: Path, options: TableOptions | None = None) -> BalanceSheet:
    """The latest year's items, in euros."""
    options = options or TableOptions()
    refuse_large(path)
    if unknown := set(options.columns) - {"amount"}:
        raise InvalidInput(f"--column {min(unknown)}: a balance sheet's only field is amount.")
    tables = [
        read_table(path, replace(options, sheet=sheet, header_row=0, columns={}))
        for sheet in _sheets(path, options.sheet)
    ]
    # A workbook may state its unit on one sheet only.
    usual = _scale([row for table in tables for row in table.rows]) or 1
    amounts = [amount for table in tables for amount in _amounts(table, options, usual)]
    year = max(filter(None, (amount.year for amount in amounts)), default=None)
    amounts = [amount for amount in amounts if amount.year in (year, None)]
    items: dict[str, float] = {}
    for item, value, _, where in amounts:
        if item != "grand_total" and items.setdefault(item, value) != value:
            advice = " Choose a sheet with --sheet." * (len(tables) > 1)
            raise InvalidInput(f"{where}: {item} is given twice, with different amounts.{advice}")
    # French accounts end each side with "total général". Other tables may have one too.
    if len(totals := {amount.value for amount in amounts if amount.item == "grand_total"}) == 1:
        items.setdefault("total_assets", *totals)
    if items.get("total_assets", 0) <= 0:
        raise InvalidInput(
            f"{path.name} has no positive amount for 'Total assets' or 'Total actif'. "
            f"Items found: {', '.join(items) or 'none'}."
        )
    return BalanceSheet(name=path.name, date=saved_on(path), year=year, items=_completed(items))


def _sheets(path: Path, chosen: str | None) -> list[str | None]:
    """Assets, liabilities and income often have a sheet each."""
    if chosen or not opening_bytes(path).startswith(ZIP_MAGIC):
        return [chosen]
    data = path.read_bytes()
    _, largest, others = read_sheet(data, path.name, None, {})
    if len(others) >= _MOST_SHEETS:
        raise InvalidInput(f"{path.name} has over {_MOST_SHEETS} sheets. Choose one with --sheet.")

    def has_items(sheet: str) -> bool:
        records, _, _ = read_sheet(data, path.name, sheet, {})
        return any(_item(cell) for record in records for cell in record.cells)

    return [largest, *filter(has_items, others)]


def _amounts(table: Table, options: TableOptions, usual_scale: int) -> Iterator[_Amount]:
    rows = [row for row in table.rows if row.line >= (options.header_row or 0)]
    scale = _scale(rows) or usual_scale
    place = ", ".join(filter(None, [table.name, table.read_as.sheet]))
    for item, row, column, year in _cells(table, rows, options.columns.get("amount", "")):
        where = f"{place}, line {row.line}"
        if row[column].startswith("#"):  # not a blank: it may hide a negative equity
            raise InvalidInput(f"{where}: {row[column][:40]} is a spreadsheet's error.")
        if (number := table.number(row, column)) is None:
            continue
        if abs(number) >= _LARGEST or 0 < abs(number) < 0.001:
            raise InvalidInput(f"{where}: {row[column]} is not a believable amount.")
        yield _Amount(item, float(number * scale), year, where)


def _item(cell: str) -> str | None:
    return _LABELS.get(fold(_ASIDES.sub("", cell))) if len(cell) < 200 else None


def _is_figure(cell: str) -> bool:
    return len(cell) < 200 and bool(_FIGURE.fullmatch(cell)) and any(map(str.isdigit, cell))


def _year(cell: str) -> int | None:
    """The year of `2024`, `FY 2024` or `31/12/2024`, but not of the amount `2024,50`."""
    found = _YEAR.findall(cell)
    if not found or re.fullmatch(r"-?\d+[.,]\d+|-\d+", cell):
        return None
    return int(found[-1]) if int(found[-1]) <= date.today().year + 1 else None


def _scale(rows: list[Row]) -> int | None:
    text = "\n".join(cell for row in rows for cell in row.cells)
    return next((scale for scale, words in _SCALES.items() if words.search(text)), None)


def _cells(
    table: Table, rows: list[Row], chosen: str
) -> Iterator[tuple[str, Row, int, int | None]]:
    """Each item, with the row, the column and the year of its amount."""
    headings: dict[int, str] = {}
    under_way = False  # whether amounts have been seen under these headings
    for position, row in enumerate(rows):
        labels = {i: item for i, cell in enumerate(row.cells) if (item := _item(cell))}
        figures = [cell for cell in row.cells if _is_figure(cell)]
        if len(set(labels.values())) >= 3 and not figures:
            latest, year = _latest_row(table, row, rows[position + 1 :])
            yield from ((item, latest, i, year) for i, item in labels.items())
            return
        if not labels and _is_heading(row, figures, headings if under_way else {}):
            if under_way and any(_year(cell) or fold(cell) == "n" for cell in row.cells[1:]):
                headings, under_way = {}, False  # the liabilities have fewer columns
            # "2024" may stand above "Net": a heading is added to, until a new year replaces it.
            for i, cell in enumerate(row.cells):
                kept = "" if _year(cell) else headings.get(i, "")
                headings[i] = f"{kept}\n{cell}"[-200:]
            continue
        if _repeats_headings(row, headings):
            continue
        under_way = under_way or bool(figures)
        for i, item in labels.items():
            if (column := _amount_column(table, row, i, headings, chosen)) is not None:
                yield item, row, column, _year(headings.get(column, ""))


def _is_heading(row: Row, figures: list[str], earlier: dict[int, str]) -> bool:
    """Below amounts, `Stocks, 2015` is an amount, unless 2015 is the year being read."""
    if sum(map(bool, row.cells)) < 2 or not all(map(_year, figures)):
        return False
    if not earlier or not figures or not all(map(str.isdigit, figures)):
        return True
    latest = max(_year(heading) or 0 for heading in earlier.values())
    return max(map(int, figures)) == latest or (len(figures) > 1 and not latest)


def _repeats_headings(row: Row, headings: dict[int, str]) -> bool:
    """`Liabilities, 2024, 2023` opens a section: it is not a debt of 2,024 euros."""
    cells = [(i, cell) for i, cell in enumerate(row.cells) if cell and not _item(cell)]
    return all(cell in headings.get(i, "").split("\n") for i, cell in cells)


def _latest_row(table: Table, header: Row, below: list[Row]) -> tuple[Row, int | None]:
    rows = [row for row in below if sum(map(_is_figure, row.cells)) > 1]
    rows = [row for row in rows if not any(map(is_total, row.cells))]
    for column in (i for i, title in enumerate(header.cells) if not _item(title)):
        years = [_year(row[column].removesuffix(".0")) or 0 for row in rows]
        if rows and all(years) and years.count(max(years)) == 1:
            return rows[years.index(max(years))], max(years)
    if len(rows) != 1:
        raise InvalidInput(
            f"{table.name} has {len(rows)} rows of amounts: keep one, or add a column of years."
        )
    return rows[0], None


def _amount_column(
    table: Table, row: Row, label: int, headings: dict[int, str], chosen: str
) -> int | None:
    titles = {i: set(map(fold, headings.get(i, "").split("\n"))) for i in range(len(row.cells))}
    # Under such a heading, a mistyped amount is an error, not a reason to take another year's.
    headed = {i for i in titles if _year(headings.get(i, "")) or titles[i] & _CURRENT}
    columns = [] if any(row.cells[label + 1 :]) else [i for i in headed if i < label]
    for i in range(label + 1, len(row.cells)):
        if _item(row[i]):
            break  # the liabilities, beside the assets
        if i in headed or _is_figure(row[i]):
            columns.append(i)
        elif columns and not is_missing(row[i]):
            break
    if not any(row[i] for i in columns):
        return label + 1 if any(map(str.isdigit, row[label + 1])) else None
    if chosen:
        columns = [i for i in columns if chosen == str(i + 1) or fold(chosen) in titles[i]]
    elif latest := max(_year(headings.get(i, "")) or 0 for i in columns):
        columns = [i for i in columns if _year(headings.get(i, "")) == latest]
    if len(columns) > 1:
        net = [i for i in columns if any(t in _CURRENT or t[:3] == "net" for t in titles[i])]
        columns = [i for i in net if titles[i] & _CURRENT] or net or columns
    if len(columns) != 1:
        raise InvalidInput(
            f"{table.name}, line {row.line}: cannot tell which column holds the latest amounts. "
            "Head the columns with their years, or name one with --column amount=HEADER."
        )
    return columns[0]


def _completed(items: dict[str, float]) -> dict[str, float]:
    """Add what follows from the rest."""
    parts = [items.pop(k) for k in (*_RESERVES, "carried_forward") if k in items]
    if parts:
        items.setdefault("retained_earnings", sum(parts))
    if items.get("equity") and items.get("total_liabilities") == items["total_assets"]:
        del items["total_liabilities"]  # a translation of "total passif"
    for known, other in (("equity", "total_liabilities"), ("total_liabilities", "equity")):
        if known in items:
            items.setdefault(other, items["total_assets"] - items[known])
    if "current_assets" in items and "current_liabilities" in items:
        items["working_capital"] = items["current_assets"] - items["current_liabilities"]
    return items
