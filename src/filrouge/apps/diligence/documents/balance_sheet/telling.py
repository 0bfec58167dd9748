"""Accounts as the buyer checks them: each amount, its source, and a field to correct it."""

from typing import Any

from filrouge.apps.diligence.documents.balance_sheet.sheet import (
    ITEMS,
    TRENDS,
    Amount,
    BalanceSheet,
)
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.report import Accounts, AmountRow
from filrouge.apps.diligence.wording import euros, in_both_languages
from filrouge.kit.tables import Account, Choice

UNITS = {"euros": (1, "€"), "thousands": (1_000, "k€"), "millions": (1_000_000, "M€")}
_SYMBOLS = dict(UNITS.values())
_NAMES = (*ITEMS, *(f"earlier_{item}" for item in TRENDS))
_LABELS = {
    "amount": ("amount", "montant"),
    "earlier": ("the year before", "l’exercice précédent"),
    "words": ("labels", "libellés"),
    "item": ("item", "poste"),
    "from": ("read from", "lu à"),
    "other_row": ("rows that the ratios do not use", "lignes que les ratios n’utilisent pas"),
}


class _Bilingual(Account):
    """An account whose first rows are sentences, and so depend on the language."""

    sheet_read: BalanceSheet

    def as_json(self, lang: str = "en") -> dict[str, Any]:
        self.show(
            ["item", "amount", "from"], (amount_row(a, lang) for a in self.sheet_read.shown())
        )
        return super().as_json(lang)


def name_of(amount: Amount) -> str:
    return f"earlier_{amount.item}" if amount.earlier else amount.item


def amount_row(amount: Amount, lang: str) -> tuple[str, str, str]:
    """The item, its value, and the line and unit that it came from."""
    if amount.origin == "read":
        line = LABELS(lang, "line", line=amount.line) if amount.line else ""
        quoted = (LABELS(lang, "quoted", text=t[:32]) for t in (amount.label, amount.column) if t)
        place = [line, LABELS(lang, "in_unit", unit=_SYMBOLS[amount.unit]), amount.sheet, *quoted]
        source = ", ".join(filter(None, place))
    else:
        how = "derived_from" if amount.origin == "derived" and amount.label else amount.origin
        source = LABELS(lang, how, lines=amount.label)
    return label(lang, name_of(amount)), euros(amount.value, lang), source


def table_of(sheet: BalanceSheet, lang: str) -> Accounts:
    kept = {"value", "line", "unit", "origin"}
    rows = [
        AmountRow(item=name_of(a), cells=amount_row(a, lang), **a.model_dump(include=kept))
        for a in sheet.shown()
    ]
    return Accounts(name=sheet.name, year=sheet.year, amounts=rows)


def offer_choices(account: Account, sheet: BalanceSheet | None) -> None:
    account.labels = _LABELS | account.labels
    units = {name: (symbol, symbol) for name, (_, symbol) in UNITS.items()}
    is_ledger = sheet is not None and "account" in account.fields
    account.choices = [] if is_ledger else [Choice("unit", LABELS.pairs["unit"], units)]
    account.choices.append(Choice("year", LABELS.pairs["year"]))
    for name in _NAMES:
        english, french = (f"{text[0].upper()}{text[1:]} (€)" for text in LABELS.pairs[name])
        account.choices.append(Choice(name, (english, french)))


def complete(account: Account, sheet: BalanceSheet) -> Account:
    """The account of a finished reading."""
    told = _Bilingual(**vars(account))
    told.sheet_read, told.rows_shown = sheet, len(_NAMES) + 1
    told.unit = ", ".join(sorted({_SYMBOLS[a.unit] for a in sheet.amounts if a.origin == "read"}))
    for doubt in sheet.problems():
        flag = "--year" if doubt.code == "undated" else "--amount ITEM=EUROS"
        told.notice(*in_both_languages(doubt), flag)
    if sheet.year:
        told.notice(
            f"These are the accounts of {sheet.year}.", f"Ce sont les comptes de {sheet.year}."
        )
    return told
