"""Sanctions lists: OFAC's CSV and its file of aliases, the EU's CSV, or any table of names."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.files import File, opening_bytes, saved_on
from filrouge.kit.tables import Row, TableOptions, fold, is_missing, read_table

Kind = Literal["entity", "person", "unknown"]

_COLUMNS = {
    "name": [
        "NameAlias_WholeName", "Naal_wholename", "SDN_Name", "alt_name", "name", "nom",
        "raison sociale", "dénomination", "company", "entity name",
    ],
    "id": ["Entity_EU_ReferenceNumber", "Entity_LogicalId", "ent_num"],
    "kind": ["Entity_SubjectType_ClassificationCode", "Entity_SubjectType", "Subject_type",
             "SDN_Type", "type"],
    "programme": ["Entity_Regulation_Programme", "programme", "program"],
    "aliases": ["aliases", "alias"],
    "remarks": ["remarks"],
    "date": ["fileGenerationDate", "Date_file"],
}  # fmt: skip
# OFAC's files have no header.
_OFAC_NAMES = {"id": 0, "name": 1, "kind": 2, "programme": 3, "remarks": 11}
_OFAC_ALIASES = {"id": 0, "name": 3}
_ALIAS_TYPES = {"aka", "fka", "nka"}
_KINDS: dict[str, Kind] = {
    "individual": "person", "person": "person", "p": "person",
    "entity": "entity", "enterprise": "entity", "e": "entity",
}  # fmt: skip
_CRAFT = {"vessel", "aircraft"}
_ALIAS_IN_REMARKS = re.compile(r"\b[afn]\.k\.a\.,?\s['‘’]([^;]{1,300}?)['’](?=[;.]|$)")


class Listed(BaseModel):
    """One entry of a sanctions list, under all its names."""

    id: str
    names: list[str]
    """The main name, then the aliases."""
    kind: Kind = "unknown"
    programme: str = ""


class SanctionsList(File):
    """The entries of one sanctions file."""

    entries: list[Listed]


def read_sanctions(paths: Iterable[Path]) -> list[SanctionsList]:
    """One list for each file. An alias file's parties get the details of the main file's."""
    lists = [_read_list(path) for path in paths]
    described = {e.id: e for found in lists for e in found.entries if e.programme}
    for entry in (e for found in lists for e in found.entries if not e.programme):
        if main := described.get(entry.id):
            entry.names.insert(0, main.names[0])
            entry.kind, entry.programme = main.kind, main.programme
    return lists


def _read_list(path: Path) -> SanctionsList:
    # OFAC's remarks hold more semicolons than its rows hold commas.
    delimiter = "," if re.search(rb',"?-0- ?"?[,\r\n]', opening_bytes(path)) else None
    rows = read_table(path, TableOptions(header_row=0, delimiter=delimiter), columns=_COLUMNS).rows
    columns, body, is_ofac = _layout(rows, path.name)
    entries: dict[str, Listed] = {}
    for row in body:
        cells = {field: "" if is_missing(row[i]) else row[i] for field, i in columns.items()}
        kind = fold(cells.get("kind", ""))
        if not cells["name"] or kind in _CRAFT:  # the EU's rows for addresses have no name
            continue
        number = re.sub(r"\.0$", "", cells.get("id", "")) or f"{path.name}:{row.line}"
        identifier = f"OFAC {number}" if is_ofac else number
        entry = entries.setdefault(identifier, Listed(id=identifier, names=[]))
        entry.kind = _KINDS.get(kind, "entity" if is_ofac and "kind" in columns else "unknown")
        entry.programme = cells.get("programme", "").replace("] [", ", ")
        entry.names += [cells["name"], *_ALIAS_IN_REMARKS.findall(cells.get("remarks", ""))]
        entry.names += filter(None, map(str.strip, re.split("[;|]", cells.get("aliases", ""))))
    if not entries:
        raise InvalidInput(f"{path.name} lists nobody, so it cannot clear anybody.")
    for entry in entries.values():
        entry.names = list(dict.fromkeys(" ".join(name.split()) for name in entry.names))
    issued = _issued_on(body[0][columns["date"]]) if "date" in columns else None
    return SanctionsList(name=path.name, date=issued or saved_on(path), entries=[*entries.values()])


def _layout(rows: Sequence[Row], name: str) -> tuple[dict[str, int], Sequence[Row], bool]:
    for position, row in enumerate(rows[:50]):
        titles = [fold(cell) for cell in row.cells]
        columns = {
            field: titles.index(title)
            for field, names in _COLUMNS.items()
            if (title := next((t for t in map(fold, names) if t in titles), None))
        }
        if "name" in columns:
            body = [other for other in rows[position + 1 :] if other.cells != row.cells]
            return columns, body, "entnum" in titles
    # Titles and footers fill few cells.
    body = [row for row in rows if sum(map(bool, row.cells)) > 2 or fold(row[0]).isdigit()]
    margin = min((next(i for i, cell in enumerate(r.cells) if cell) for r in body), default=0)
    for row in body[:50]:
        if fold(row[margin + 2]) in _ALIAS_TYPES:
            return _ofac(_OFAC_ALIASES, body, margin, name)
        if row[margin][:1].isdigit() and ("-0-" in row.cells or len(row.cells) - margin == 12):
            return _ofac(_OFAC_NAMES, body, margin, name)
    raise InvalidInput(
        f"{name} is not a sanctions list: expected OFAC's CSV (names or aliases), the EU's CSV, "
        "or a table with a 'name' column."
    )


def _ofac(
    columns: dict[str, int], body: Sequence[Row], margin: int, name: str
) -> tuple[dict[str, int], Sequence[Row], bool]:
    for row in body:
        # Skipping a damaged row would clear whoever it names.
        is_alias = fold(row[margin + 2]) in _ALIAS_TYPES
        if is_missing(row[margin + columns["name"]]) or is_alias != (columns is _OFAC_ALIASES):
            raise InvalidInput(f"{name}, line {row.line}: this row is not in OFAC's layout.")
    return {field: margin + index for field, index in columns.items()}, body, True


def _issued_on(text: str) -> str | None:
    for form in ("%d/%m/%Y", "%Y-%m-%d"):
        try:
            return datetime.strptime(text[:10], form).date().isoformat()
        except ValueError:
            continue
    return None
