"""An FEC, the ledger that French companies keep for the tax office, summed into accounts."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path

from filrouge.apps.diligence.documents.balance_sheet.sheet import LARGEST, Amount, BalanceSheet
from filrouge.apps.diligence.documents.files import saved_on
from filrouge.apps.diligence.facts import fact, warning
from filrouge.kit.tables import Account, BadCell, Row, Table, TableOptions, fold, read_table

MAX_LEDGER_BYTES = 100_000_000
COLUMNS = {
    "account": ["CompteNum"],
    "party": ["CompAuxNum"],
    "day": ["EcritureDate"],
    "debit": ["Debit"],
    "credit": ["Credit"],
    "amount": ["Montant"],
    "side": ["Sens"],
}
_LABELS = {
    "account": ("account", "compte"),
    "party": ("customer or supplier", "client ou fournisseur"),
    "day": ("date", "date"),
    "debit": ("debit", "débit"),
    "credit": ("credit", "crédit"),
    "amount": ("amount", "montant"),
    "side": ("debit or credit", "sens"),
}
_SIDES = {"D": 1, "+1": 1, "1": 1, "C": -1, "-1": -1}
_FILE_NAME = re.compile(r"(\d{9})FEC(20\d\d)\d{4}", re.IGNORECASE)
_OPERATING = ("60", "61", "62", "63", "64", "65", "681", "70", "71", "72", "73", "74", "75", "781")
_EQUITY = ("10", "11", "12", "13", "14", "6", "7")
_FULL_YEAR_DAYS = range(300, 400)

_Balances = Mapping[tuple[str, str], Decimal]  # debit less credit, by account and party


def read_ledger(path: Path, options: TableOptions) -> tuple[BalanceSheet, Account]:
    table = read_table(path, options, columns=COLUMNS, required=["account"], labels=_LABELS)
    account, name = table.account, path.name
    if not any(pair <= table.columns.keys() for pair in ({"debit", "credit"}, {"amount", "side"})):
        raise account.refusal(
            f"{name} is a ledger without Debit and Credit, or Montant and Sens.",
            f"{name} est un FEC sans Debit et Credit, ni Montant et Sens.",
            "--column debit=HEADER",
        )
    balances: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    days: dict[str, date | None] = {}
    sold = False
    for row in table.rows:
        number = row["account"]
        if not re.match(r"[1-9]\d", number):
            if not number and any(fold(cell).startswith("total") for cell in row.cells):
                account.skip("total", row.line)
                continue
            cited = repr(number[:20])
            english, french = (
                "is not in the French chart of accounts",
                "n’est pas du plan comptable",
            )
            raise BadCell(name, row.line, f"{cited} {english}", f"{cited} {french}", "--skip-row")
        movement = _movement(table, row)
        balances[number, row["party"] if number[0] == "4" else ""] += movement
        sold = sold or (number.startswith("70") and bool(movement))
        if row["day"] not in days:
            days[row["day"]] = table.date(row, "day")
    named, dates = _FILE_NAME.search(name), sorted(filter(None, days.values()))
    year = int(named[2]) if named else dates[-1].year if dates else None
    amounts, doubts = _amounts(balances), []
    if not any(number.startswith("10") for number, _ in balances):
        doubts.append(fact("no_opening", name, year, items="equity"))
        amounts = [
            a for a in amounts if a.item in ("total_assets", "revenue", "ebit", "net_income")
        ]
    if sold and not _sum(balances, "70"):
        doubts.append(fact("closed_ledger", name, year, items="revenue"))
        amounts = [a for a in amounts if a.item not in ("revenue", "ebit", "net_income")]
    if dates and (dates[-1] - dates[0]).days not in _FULL_YEAR_DAYS:
        doubts.append(warning("odd_period", name, year, day=str(dates[0]), last=str(dates[-1])))
    account.notice(
        "A ledger gives no due dates: loans (16, 17) are taken as long-term, other debts as short.",
        "Un FEC ne donne pas d’échéances : les emprunts (16, 17) sont pris à long terme, "
        "les autres dettes à court terme.",
    )
    fields = {"name": name, "date": saved_on(path), "siren": named[1] if named else ""}
    return BalanceSheet.of(amounts, year=year, doubts=doubts, **fields), account


def _movement(table: Table, row: Row) -> Decimal:
    if {"debit", "credit"} <= table.columns.keys():
        value = (table.number(row, "debit") or Decimal()) - (table.number(row, "credit") or 0)
    elif sign := _SIDES.get(row["side"].upper()):
        value = sign * (table.number(row, "amount") or Decimal())
    else:
        cited = repr(row["side"][:20])
        raise BadCell(table.name, row.line, f"{cited} is not D or C", f"{cited} n’est ni D ni C")
    if abs(value) >= LARGEST:
        raise BadCell(
            table.name, row.line, "the amount is not believable", "montant invraisemblable"
        )
    return value


def _sum(balances: _Balances, *prefixes: str) -> Decimal:
    return sum((v for (number, _), v in balances.items() if number.startswith(prefixes)), Decimal())


def _amounts(balances: _Balances) -> list[Amount]:
    # A customer in credit, or an overdraft, is a debt: it is not set off against the others.
    owed = -sum(
        min(value, Decimal())
        for (number, _), value in balances.items()
        if number[0] in "45" and number[1] != "9"
    )
    current = _sum(balances, "3", "4", "5") + owed
    figures = {
        "total_assets": (_sum(balances, "2") + current, "2, 3, 4, 5"),
        "current_assets": (current, "3, 4, 5"),
        "equity": (-_sum(balances, *_EQUITY), "10–14, 6, 7"),
        "retained_earnings": (-_sum(balances, "106", "11", "12"), "106, 11, 12"),
        "provisions": (-_sum(balances, "15"), "15"),
        "total_liabilities": (owed - _sum(balances, "16", "17", "18", "19"), "16–19, 4, 5"),
        "current_liabilities": (owed, "4, 5"),
        "revenue": (-_sum(balances, "70"), "70"),
        "ebit": (-_sum(balances, *_OPERATING, "791"), "60–65, 681, 70–75, 781, 791"),
        "net_income": (-_sum(balances, "6", "7"), "6, 7"),
    }
    return [
        Amount(item=item, value=float(value) + 0.0, label=f"FEC {accounts}")
        for item, (value, accounts) in figures.items()
        if value or item != "provisions"
    ]
