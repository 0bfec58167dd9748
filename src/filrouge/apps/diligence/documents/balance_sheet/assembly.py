"""From the figures of a file's sheets to one year's accounts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from stdnum.fr import siren

from filrouge.apps.diligence.documents.balance_sheet.sheet import BETWEEN, Amount, BalanceSheet
from filrouge.apps.diligence.documents.balance_sheet.statement import Figure, Statement
from filrouge.apps.diligence.documents.balance_sheet.vocabulary import OTHER_CURRENCY
from filrouge.apps.diligence.documents.files import saved_on
from filrouge.apps.diligence.facts import fact
from filrouge.apps.diligence.labels import label
from filrouge.kit.tables import Account

# Where these are given twice, the first is that of the liabilities, or it does not matter.
_REPEATABLE = {*BETWEEN, "total_funding"}
_SIREN = re.compile(r"\bSIRE[NT]\D{0,10}(\d{3} ?\d{3} ?\d{3})", re.IGNORECASE)

_Placed = tuple[Figure, str]  # with its sheet's name


def assemble(
    path: Path, statements: Sequence[Statement], unit: int | None, account: Account
) -> BalanceSheet:
    """`unit` overrides those that the file states."""
    units = {each.unit for each in statements if each.unit}
    usual = units.pop() if len(units) == 1 else 1  # a workbook may state it on one sheet only
    placed: list[_Placed] = []
    for each in statements:
        # A unit that no amount stood under was stated in a footer.
        footer = None if any(f.unit == each.unit for f in each.figures) else each.unit
        for figure in each.figures:
            scale = unit or figure.unit or footer or (1 if each.unit else usual)
            dated = figure.year or (each.year and each.year - figure.earlier)
            scaled = replace(figure, value=round(figure.value * scale, 2), unit=scale, year=dated)
            placed.append((scaled, each.table.read_as.sheet or ""))
    year = max((f.year for f, _ in placed if f.year and not f.earlier), default=None)
    placed = [(f, s) for f, s in placed if not (f.year and year) or f.year == year - f.earlier]
    amounts = _distinct(list(_with_totals(_with_sales(placed))), account, len(statements) > 1)
    titles = "\n".join(title for each in statements for title in each.titles)
    named = [found.replace(" ", "") for found in _SIREN.findall(titles)]
    money = OTHER_CURRENCY.search(titles)
    return BalanceSheet.of(
        amounts,
        name=path.name,
        date=saved_on(path),
        year=year,
        siren=next(filter(siren.is_valid, named), ""),
        doubts=[fact("other_currency", path.name, year, at=money[0])] if money else [],
    )


def _with_sales(placed: list[_Placed]) -> list[_Placed]:
    """Form 2033-B has three boxes of sales, and no total of them."""
    kept = [(figure, sheet) for figure, sheet in placed if figure.item != "sales"]
    for earlier in (False, True):
        sales = [(f, s) for f, s in placed if f.item == "sales" and f.earlier == earlier]
        if sales:
            boxes = {figure.label: figure.value for figure, _ in sales}
            total, codes = sum(boxes.values()), " + ".join(boxes)
            kept.append(
                (replace(sales[0][0], item="revenue", value=total, label=codes), sales[0][1])
            )
    return kept


def _with_totals(placed: list[_Placed]) -> Iterator[_Placed]:
    """French accounts end each side with "total général": the assets, then the rest."""
    named = {figure.item for figure, _ in placed}
    sides = [side for side in ("total_assets", "total_funding") if side not in named]
    for figure, sheet in placed:
        if figure.item != "grand_total":
            yield figure, sheet
        elif sides:
            yield replace(figure, item=sides.pop(0)), sheet


def _distinct(placed: list[_Placed], account: Account, several_sheets: bool) -> list[Amount]:
    best: dict[tuple[str, bool], _Placed] = {}
    for figure, sheet in sorted(placed, key=lambda pair: -pair[0].rank):
        first, _ = best.setdefault((figure.item, figure.earlier), (figure, sheet))
        differs = abs(first.value - figure.value) > (figure.item == "net_income") * (
            first.unit or 1
        )
        if differs and first.rank == figure.rank and figure.item not in _REPEATABLE:
            if figure.earlier:
                continue
            where = ", ".join(filter(None, [account.name, sheet]))
            raise account.refusal(
                f"{where}, line {figure.line}: {label('en', figure.item)} is given twice, with "
                f"different amounts (see line {first.line}).",
                f"{where}, ligne {figure.line} : {label('fr', figure.item)} figure deux fois, avec "
                f"des montants différents (voir ligne {first.line}).",
                *["--sheet NAME"] * several_sheets,
                "--skip-row LINE",
            )
    now = {item: figure for (item, earlier), (figure, _) in best.items() if not earlier}
    total = now["total_assets"].value if "total_assets" in now else None
    equity = now.get("equity")
    if equity and equity.value == total and not equity.rank:
        del best["equity", False]  # a bare "Total" that closes the whole side
    debts = now.get("total_liabilities")
    if debts and debts.value == total and (not debts.rank or (equity and equity.value)):
        del best["total_liabilities", False]  # or a translation of "total passif"
    if "reserves" in now and "other_reserves" in now:  # the first is then the total of its kinds
        best = {k: v for k, v in best.items() if not k[0].endswith(("_reserve", "_reserves"))}
    return [
        Amount(
            item=f.item,
            value=f.value,
            line=f.line,
            sheet=sheet,
            label=f.label,
            column=f.title,
            unit=f.unit or 1,
            earlier=f.earlier,
        )
        for f, sheet in best.values()
    ]
