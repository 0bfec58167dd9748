"""Reading a buyer's list of suppliers."""

import contextlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from filrouge import InvalidInput
from filrouge.apps.diligence.documents import Documents, read_documents
from filrouge.apps.diligence.documents.files import is_total
from filrouge.apps.diligence.identifiers import Supplier, parse_supplier
from filrouge.apps.diligence.keys import Unresolved
from filrouge.apps.diligence.report import Report
from filrouge.kit.tables import Row, Table, TableOptions, is_missing, read_table
from filrouge.kit.texts import Language

MAX_SUPPLIERS = 10_000
_IDENTIFIERS = {
    "siret": ["n° siret", "no siret", "numéro siret", "numéro de siret", "code siret"],
    "siren": ["siren", "n° siren", "no siren", "numéro siren", "numéro de siren", "code siren",
              "siren/siret", "siret/siren", "siren ou siret", "identifier", "identifiant"],
    "vat": ["tva", "n° tva", "tva intracommunautaire", "vat number"],
    "name": ["raison sociale", "dénomination", "name", "nom", "supplier name", "nom du fournisseur",
             "nom fournisseur", "supplier", "fournisseur", "suppliers", "fournisseurs", "company",
             "company name", "vendor", "société", "entreprise"],
}  # fmt: skip
_FILES: dict[str, list[str]] = {"balance_sheet": [], "checklist": [], "notes_file": []}


@dataclass
class Entry:
    """One line of the list, and what became of it."""

    line: int
    text: str
    supplier: Supplier | None = None
    documents: Documents = field(default_factory=Documents)
    outcome: Report | Unresolved | None = None

    @property
    def report(self) -> Report | None:
        return self.outcome if isinstance(self.outcome, Report) else None


def read_suppliers(
    path: Path, options: TableOptions | None = None, lang: Language = "en"
) -> list[Entry]:
    """One entry for each supplier. A row that cannot be used has its `outcome` already."""
    table = _table(path, options or TableOptions())
    if len(table.rows) > MAX_SUPPLIERS:
        raise InvalidInput(f"{table.name} is over the limit of {MAX_SUPPLIERS:,} suppliers.")
    entries = [Entry(f.line, "", outcome=Unresolved(message=f.reason)) for f in table.faults]
    seen = set()
    for row in table.rows:
        entry = _entry(row, table, path.parent, lang)
        if is_total(entry.text):
            continue
        if entry.supplier is None or entry.supplier.key not in seen:
            entries.append(entry)
        if entry.supplier:
            seen.add(entry.supplier.key)
    if not entries:
        raise InvalidInput(f"{table.name} lists no supplier.")
    return sorted(entries, key=lambda entry: entry.line)


def _table(path: Path, options: TableOptions) -> Table:
    table = read_table(path, options, columns=_IDENTIFIERS | _FILES, skip_faulty=True)
    if table.columns.keys() & _IDENTIFIERS:
        return table
    # No known header: take the one column of valid numbers, or the only column.
    for column in range(len(table.header)):
        valid = sum(_is_number(row[column]) for row in table.rows)
        if len(table.header) == 1 or valid > len(table.rows) / 2:
            titled = valid and not _is_number(table.header[column])
            header_row = table.header_line if titled else options.header_row
            chosen = replace(
                options, header_row=header_row or 0, columns={"siren": str(column + 1)}
            )
            return read_table(path, chosen, columns=_IDENTIFIERS, skip_faulty=True)
    return read_table(path, options, columns=_IDENTIFIERS, required=["siren"])


def _is_number(cell: str) -> bool:
    with contextlib.suppress(InvalidInput):
        return bool(_supplier(cell).number)
    return False


def _supplier(cell: str, lang: Language = "en") -> Supplier:
    """Undo what a spreadsheet does to a number: separators, decimals, lost leading zeros."""
    if figure := re.fullmatch(r"'?([0-9]+|[0-9]{1,3}(?:[,.'’\s][0-9]{3})+)(?:[.,]00?)?", cell):
        cell = re.sub(r"\D", "", figure[1])
        if len(cell) in (7, 8, 12, 13):
            with contextlib.suppress(InvalidInput):
                return parse_supplier(cell.zfill(9 if len(cell) < 9 else 14))
    return parse_supplier(cell, lang)


def _entry(row: Row, table: Table, folder: Path, lang: Language) -> Entry:
    cells = [row[name] for name in _IDENTIFIERS if name != "vat" or _is_number(row[name])]
    entry = Entry(row.line, next((cell for cell in cells if not is_missing(cell)), ""))
    files = {name: folder / row[name] for name in _FILES if not is_missing(row[name])}
    try:
        supplier = _supplier(entry.text, lang)
        entry.documents = read_documents(
            balance_sheet=files.get("balance_sheet"),
            checklist=files.get("checklist"),
            notes=[files["notes_file"]] if "notes_file" in files else [],
            options=TableOptions(decimal=table.read_as.decimal),
        )
        entry.supplier = supplier
    except (InvalidInput, OSError) as error:
        entry.outcome = Unresolved(message=str(error))
    return entry
