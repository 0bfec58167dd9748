"""Readers of the files that a buyer gives. Each returns plain data, with no path in it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from filrouge.apps.diligence.documents.balance_sheet import BalanceSheet, read_accounts
from filrouge.apps.diligence.documents.checklist import Checklist, read_checklist
from filrouge.apps.diligence.documents.notes import Notes, read_notes
from filrouge.kit.tables import Account, TableOptions

__all__ = ["BalanceSheet", "Checklist", "Documents", "Notes", "read_documents"]


class Documents(BaseModel):
    """What the buyer holds on one supplier."""

    balance_sheet: BalanceSheet | None = None
    checklist: Checklist | None = None
    notes: list[Notes] = []


def read_documents(
    *,
    balance_sheet: Path | None = None,
    checklist: Path | None = None,
    notes: Sequence[Path] = (),
    options: TableOptions | None = None,
    choices: Mapping[str, str] | None = None,
    accounts: list[Account] | None = None,
) -> Documents:
    """`options` are for the first file given, and `choices` for the balance sheet.

    `accounts` receives the account of each reading.
    """
    documents, accounts = Documents(), [] if accounts is None else accounts
    if balance_sheet:
        documents.balance_sheet, account = read_accounts(balance_sheet, options, choices)
        accounts.append(account)
    if checklist:
        documents.checklist = read_checklist(
            checklist, None if balance_sheet else options, accounts
        )
    encoding = options.encoding if options and not (balance_sheet or checklist) else None
    documents.notes = [read_notes(path, encoding, accounts) for path in notes]
    return documents
