"""Reading a buyer's list of suppliers."""

import contextlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from filrouge import InvalidInput
from filrouge.apps.diligence.documents import Documents, read_documents
from filrouge.apps.diligence.documents.files import is_total
from filrouge.apps.diligence.facts import one_line
from filrouge.apps.diligence.identifiers import Supplier, parse_supplier
from filrouge.apps.diligence.keys import Unresolved
from filrouge.apps.diligence.report import Report
from filrouge.kit.tables import Account, Row, Table, TableOptions, fold, is_missing, read_table
from filrouge.kit.tables.messages import Unreadable, told
from filrouge.kit.texts import Language

MAX_SUPPLIERS = 10_000
_IDENTIFIERS = {
    "siret": ["n° siret", "no siret", "numéro siret", "numéro de siret", "code siret"],
    "siren": ["siren", "n° siren", "no siren", "numéro siren", "numéro de siren", "code siren",
              "siren/siret", "siret/siren", "siren ou siret"],
    "vat": ["tva", "n° tva", "tva intracommunautaire", "vat number"],
    "name": ["raison sociale", "dénomination", "name", "nom", "supplier name", "nom du fournisseur",
             "nom fournisseur", "vendor name", "company name", "supplier", "fournisseur",
             "suppliers", "fournisseurs", "company", "vendor", "société", "entreprise"],
}  # fmt: skip
# Within any other header, such as "SIRET fournisseur".
_HINTS = {
    "siret": "siret",
    "siren": "siren",
    "vat": "tva|vat(no|num|id|$)",
    "name": "raisonsociale|denomination",
}
_OURS = re.compile("client|acheteur|buyer|customer|notre|^our")
_FILES: dict[str, list[str]] = {"balance_sheet": [], "checklist": [], "notes_file": []}
_LABELS = {
    "siret": ("SIRET", "SIRET"),
    "siren": ("SIREN", "SIREN"),
    "vat": ("VAT number", "numéro de TVA"),
    "name": ("name", "nom"),
    "balance_sheet": ("path of the balance sheet", "chemin du bilan"),
    "checklist": ("path of the checklist", "chemin de la liste de contrôle"),
    "notes_file": ("path of the notes", "chemin des notes"),
    "searched": ("looked up as", "recherché comme"),
    "twice": ("suppliers listed twice", "fournisseurs en double"),
}


@dataclass
class Entry:
    """One line of the list, and what became of it."""

    line: int
    text: str
    supplier: Supplier | None = None
    documents: Documents = field(default_factory=Documents)
    outcome: Report | Unresolved | None = None
    name: str = ""
    """What the buyer calls it."""
    session_id: str | None = None
    """The conversation to vet it in, if it has one."""

    @property
    def report(self) -> Report | None:
        return self.outcome if isinstance(self.outcome, Report) else None

    @property
    def problem(self) -> str:
        return self.outcome.in_one_line() if isinstance(self.outcome, Unresolved) else ""


def read_suppliers(
    path: Path, options: TableOptions | None = None, lang: Language = "en"
) -> list[Entry]:
    """One entry for each supplier. A row that cannot be used has its `outcome` already."""
    return read_supplier_list(path, options, lang)[0]


def read_supplier_list(
    path: Path, options: TableOptions | None = None, lang: Language = "en", *, files: bool = True
) -> tuple[list[Entry], Account]:
    """With `files` false, as on a server, no column is read as a path."""
    table = _table(path, options or TableOptions(), _IDENTIFIERS | (_FILES if files else {}))
    account = table.account
    if len(table.rows) > MAX_SUPPLIERS:
        raise account.refusal(
            f"{table.name} is over the limit of {MAX_SUPPLIERS:,} suppliers.",
            f"{table.name} dépasse la limite de {MAX_SUPPLIERS} fournisseurs.",
        )
    reasons = ((f.line, f.french if lang == "fr" else f.reason) for f in table.faults)
    entries = [Entry(line, "", outcome=Unresolved(message=reason)) for line, reason in reasons]
    seen = set()
    for row in table.rows:
        entry = _entry(row, table, path.parent, lang)
        if is_total(entry.text):
            account.skip("total", row.line)
        elif entry.supplier and entry.supplier.key in seen:
            account.skip("twice", row.line)
        else:
            entries.append(entry)
            seen.add(entry.supplier.key if entry.supplier else "")
            if problem := entry.problem:
                account.notice(f"Line {row.line}: {problem}", f"Ligne {row.line} : {problem}")
    if not entries:
        raise account.refusal(
            f"{table.name} lists no supplier.", f"{table.name} ne liste aucun fournisseur."
        )
    entries.sort(key=lambda entry: entry.line)
    usable = ((e.name, e.supplier.number or e.supplier.name) for e in entries if e.supplier)
    account.show(["name", "searched"], usable)
    return entries, account


def _table(path: Path, options: TableOptions, fields: dict[str, list[str]]) -> Table:
    def read(options: TableOptions) -> Table:
        return read_table(path, options, columns=fields, skip_faulty=True, labels=_LABELS)

    table = read(options)
    if not table.columns.keys() & _IDENTIFIERS and options.header_row is None:
        # A first row of names and numbers is no header; a lone column may have none.
        hinted = any(re.search("|".join(_HINTS.values()), fold(t)) for t in table.header)
        numbered = any(_is_number(cell) for row in table.rows for cell in row.cells)
        if any(map(_is_number, table.header)) or not (hinted or numbered or table.header[1:]):
            table = read(options := replace(options, header_row=0))
    if found := _other_columns(table, options):
        header_row = table.header_line or options.header_row
        table = read(replace(options, columns={**options.columns, **found}, header_row=header_row))
    if not table.columns.keys() & _IDENTIFIERS:
        return read_table(path, options, columns=fields, required=["siren"], labels=_LABELS)
    return table


def _other_columns(table: Table, options: TableOptions) -> dict[str, str]:
    """Columns told by a word of their header or, failing that, by their checksums."""
    free = [i for i in range(len(table.header)) if i not in table.columns.values()]
    free = [i for i in free if not _OURS.search(fold(table.header[i]))]
    wanted = [f for f in _IDENTIFIERS if f not in table.columns and f not in options.columns]
    found = {}
    for name in wanted:
        hinted = [i for i in free if re.search(_HINTS[name], fold(table.header[i]))]
        hinted = [i for i in hinted if name != "vat" or _share_valid(table, i)]  # not a rate
        if len(hinted) > 1:
            one, other = (repr(table.header[i][:40]) for i in hinted[:2])
            raise table.account.refusal(
                f"Columns {one} and {other} of {table.name} could both be the {_LABELS[name][0]}.",
                f"Les colonnes {one} et {other} de {table.name} conviennent : {_LABELS[name][1]}.",
                f"--column {name}=HEADER",
            )
        if hinted:
            found[name] = f"#{hinted[0] + 1}"
            free.remove(hinted[0])
    taken = {*table.columns, *found}
    if "siren" in wanted and not taken & {"siren", "siret"}:
        # One internal number in ten has a valid checksum by chance. Beside names, ask for more.
        least = 0.8 if "name" in taken else 0.5
        valid = [i for i in free if _share_valid(table, i, exact="name" in taken) > least]
        if valid or (len(table.header) == 1 and not taken):
            found["siren" if valid else "name"] = f"#{(valid or [0])[0] + 1}"
    return found


def _share_valid(table: Table, column: int, *, exact: bool = False) -> float:
    cells = [row[column] for row in table.rows[:1000] if not is_missing(row[column])]
    whole = (cell for cell in cells if not exact or sum(map(str.isdigit, cell)) >= 9)
    return sum(map(_is_number, whole)) / max(len(cells), 1)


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


def _identifier(row: Row) -> str:
    """A valid number; else a faulty one, so that it is reported; else the name."""
    numbers = [row[name] for name in ("siret", "siren", "vat") if not is_missing(row[name])]
    stated = [row[name] for name in ("siret", "siren") if not is_missing(row[name])]
    faulty = [cell for cell in stated if re.fullmatch(r"[\d\W]+|[\d.,]+E\+?\d+", cell.upper())]
    named = [] if is_missing(row["name"]) else [row["name"]]
    return next(iter([*filter(_is_number, numbers), *faulty, *named, *stated]), "")


def _entry(row: Row, table: Table, folder: Path, lang: Language) -> Entry:
    entry = Entry(row.line, _identifier(row), name=one_line(row["name"]))
    files = {name: folder / row[name] for name in _FILES if not is_missing(row[name])}
    try:
        supplier = _supplier(entry.text, lang)
        cells = (row[name] for name in ("siret", "siren", "vat"))
        if len(sirens := {_supplier(cell).siren for cell in cells if _is_number(cell)}) > 1:
            both = ", ".join(sorted(sirens))
            raise Unreadable(
                f"Its numbers are those of different companies: {both}.",
                f"Ses numéros sont ceux d’entreprises différentes : {both}.",
            )
        entry.documents = read_documents(
            balance_sheet=files.get("balance_sheet"),
            checklist=files.get("checklist"),
            notes=[files["notes_file"]] if "notes_file" in files else [],
            options=TableOptions(decimal=table.read_as.decimal),
        )
        entry.supplier = supplier
    except (InvalidInput, OSError) as error:
        entry.outcome = Unresolved(message=told(error, lang))
    return entry
