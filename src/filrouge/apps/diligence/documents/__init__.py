"""Readers of the files that a buyer gives. Each returns plain data, with no path in it."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from filrouge.apps.diligence.documents.balance_sheet import BalanceSheet, read_balance_sheet
from filrouge.apps.diligence.documents.checklist import Checklist, read_checklist
from filrouge.apps.diligence.documents.notes import Notes, read_notes
from filrouge.kit.tables import TableOptions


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
) -> Documents:
    """`options` settle an ambiguous balance sheet."""
    return Documents(
        balance_sheet=read_balance_sheet(balance_sheet, options) if balance_sheet else None,
        checklist=read_checklist(checklist) if checklist else None,
        notes=[read_notes(path) for path in notes],
    )
