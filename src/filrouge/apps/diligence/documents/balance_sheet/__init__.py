"""A supplier's accounts: a balance sheet, the French tax forms, or an FEC ledger."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from filrouge.apps.diligence.documents.balance_sheet import tax_forms
from filrouge.apps.diligence.documents.balance_sheet.assembly import assemble
from filrouge.apps.diligence.documents.balance_sheet.ledger import MAX_LEDGER_BYTES, read_ledger
from filrouge.apps.diligence.documents.balance_sheet.sheet import ITEMS, Amount, BalanceSheet
from filrouge.apps.diligence.documents.balance_sheet.statement import Statement
from filrouge.apps.diligence.documents.balance_sheet.telling import UNITS, complete, offer_choices
from filrouge.apps.diligence.documents.files import opening_bytes, refuse_large
from filrouge.apps.diligence.labels import label
from filrouge.kit.tables import Account, Table, TableOptions, Unreadable, fold, read_table

__all__ = ["ITEMS", "Amount", "BalanceSheet", "read_accounts", "read_balance_sheet"]

_MOST_SHEETS = 30
_LEDGER = "comptenum"


def read_balance_sheet(path: Path, options: TableOptions | None = None) -> BalanceSheet:
    """The latest year's items, in euros."""
    return read_accounts(path, options)[0]


def read_accounts(
    path: Path, options: TableOptions | None = None, choices: Mapping[str, str] | None = None
) -> tuple[BalanceSheet, Account]:
    """`choices` has the file's `unit`, and the corrections that `BalanceSheet.corrected` takes."""
    options, corrections = options or TableOptions(), dict(choices or {})
    unit = corrections.pop("unit", None)
    if unit and unit not in UNITS:
        raise Unreadable(f"The unit is one of {', '.join(UNITS)}.", f"Unités : {', '.join(UNITS)}.")
    is_ledger = _LEDGER in fold(opening_bytes(path).decode("latin-1"))
    refuse_large(path, *[MAX_LEDGER_BYTES] * is_ledger)
    tables = [] if is_ledger else _tables(path, options)
    if is_ledger or any(_LEDGER in map(fold, row.cells) for row in tables[0].rows[:50]):
        sheet, account = read_ledger(path, options)
    else:
        account = tables[0].account
        offer_choices(account, None)
        sheet = _read_statements(path, tables, options, UNITS[unit][0] if unit else None)
    with account.attached():
        offer_choices(account, sheet)
        sheet = sheet.corrected(corrections)
    if sheet.items.get("total_assets", 0) <= 0:
        found = [", ".join(label(lang, i) for i in sheet.items) or "–" for lang in ("en", "fr")]
        raise account.refusal(
            f"{path.name} has no positive amount for 'Total assets' or 'Total actif'. "
            f"Items found: {found[0]}.",
            f"{path.name} n’a pas de montant positif pour « Total actif ». "
            f"Postes trouvés : {found[1]}.",
            "--amount total_assets=EUROS",
        )
    return sheet, complete(account, sheet)


def _tables(path: Path, options: TableOptions) -> list[Table]:
    """Assets, liabilities and income often have a sheet each."""
    plain = replace(options, header_row=0, columns={})
    first = read_table(path, plain)
    others = [] if options.sheet else first.account.other_sheets
    if len(others) >= _MOST_SHEETS:
        raise first.account.refusal(
            f"{path.name} has over {_MOST_SHEETS} sheets.",
            f"{path.name} a plus de {_MOST_SHEETS} feuilles.",
            "--sheet NAME",
        )
    tables = [first]
    for sheet in others:
        try:
            tables.append(read_table(path, replace(plain, sheet=sheet, skip_rows=())))
        except Unreadable as error:
            if "is empty" not in str(error):
                raise
    return tables


def _read_statements(
    path: Path, tables: list[Table], options: TableOptions, unit: int | None
) -> BalanceSheet:
    account = tables[0].account
    account.fields, account.taken, account.header_row = ["amount"], {}, options.header_row
    if unknown := set(options.columns) - {"amount"}:
        raise account.refusal(
            f"{min(unknown)!r} is no field: a balance sheet's only one is amount.",
            f"{min(unknown)!r} n’est pas un champ : un bilan n’a que amount.",
            "--column amount=HEADER",
        )
    boxes = iter(tax_forms.boxes_in([row for table in tables for row in table.rows]))
    chosen = options.columns.get("amount", "")
    statements = [
        Statement(table, [next(boxes) for _ in table.rows], chosen).read(options.header_row or 0)
        for table in tables
    ]
    sheet = assemble(path, statements, unit, account)
    statements[0].describe_columns()
    used = {(amount.sheet, amount.line) for amount in sheet.amounts if amount.line}
    account.rows = sum(len(table.rows) for table in tables)
    for table in tables:
        for row in table.rows:
            if (table.read_as.sheet or "", row.line) not in used:
                account.skip("other_row", row.line if table is tables[0] else None)
    read = {sheet for sheet, _ in used}
    account.other_sheets = [title for title in account.other_sheets if title not in read]
    return sheet
