"""A sanctions list that is a table: a publisher's CSV, or anyone's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from filrouge.apps.diligence.documents.files import is_total
from filrouge.apps.diligence.documents.sanctions import columns
from filrouge.apps.diligence.documents.sanctions.entries import (
    Listed,
    SanctionsList,
    day_in,
    distinct,
    is_craft,
    kind_of,
)
from filrouge.apps.diligence.facts import fact
from filrouge.kit.tables import Account, Choice, Row, Table, TableOptions, fold, is_missing
from filrouge.kit.tables.messages import listed

_HEADER_WITHIN = 50
# OFAC's files have no header.
_OFAC = {
    "ofac": {0: "id", 1: "name", 2: "kind", 3: "programme", 11: "remarks"},
    "ofac_aliases": {0: "id", 3: "name"},
}
_ALIAS_TYPES = {"aka", "fka", "nka"}
_PREFIXES = {"ofac": "OFAC ", "ofac_aliases": "OFAC ", "uk": "UK ", "us": "US ", "eu": ""}
_QUOTED_ALIAS = re.compile(r"\b[afn]\.k\.a\.,?\s['‘’]([^;]{1,300}?)['’](?=[;.]|$)")
_TOLD_ALIAS = re.compile(
    r"\b(?:[af]\.?k\.?a\b\.?|alias|(?:also|formerly) known as|anciennement)[\s,:]+([^;()]{2,200})",
    re.IGNORECASE,
)


@dataclass
class _Layout:
    """Where a table's parties are, and what its columns hold."""

    name: str
    roles: dict[int, str]
    body: Sequence[Row]
    header: Sequence[str] = ()
    above: Sequence[Row] = ()
    surnames: set[int] = field(default_factory=set)


def read_rows(table: Table, options: TableOptions, choices: Mapping[str, str]) -> SanctionsList:
    """`table` was read with no header. Its account is completed."""
    account = table.account
    layout = _find_layout(table, options, choices)
    order = options.date_order or ("dmy" if layout.name in ("eu", "uk") else None)
    dated = [row[i] for row in layout.body[:1] for i, r in layout.roles.items() if r == "date"]
    dated += [" ".join(row.cells) for row in layout.above]
    day = next(filter(None, (day_in(text, order) for text in dated)), "")
    source = SanctionsList(name=table.name, date=day, layout=layout.name, entries=[])
    used = _read_entries(layout, source, account)
    for place, title in enumerate(account.header):
        cells = [] if place in layout.roles else [row[place] for row in used]
        if layout.header and columns.may_hold_names(title, cells, official=bool(layout.name)):
            column = title or f"#{place + 1}"
            source.unread.append(fact("unused_column", table.name, day, list=table.name, at=column))
    return source


def _read_entries(layout: _Layout, source: SanctionsList, account: Account) -> list[Row]:
    """Gives the rows that name a party."""
    entries: dict[str, Listed] = {}
    used, nameless = [], []
    for row in layout.body:
        cells = {i: row[i] for i in layout.roles if not is_missing(row[i])}
        told = {layout.roles[i]: text for i, text in cells.items()}
        if is_craft(told.get("kind", "")):
            account.skip("craft", row.line)
            continue
        number = told.get("id", "").removesuffix(".0")
        prefix = _PREFIXES.get(layout.name, f"{source.name} ")
        identifier = prefix + number[:40] if number else f"{source.name}:{row.line}"
        if not (names := _names(layout, cells)):
            nameless.append((identifier, row))
            continue
        used.append(row)
        kind = kind_of(told.get("kind", "entity" if layout.name == "ofac" else ""))
        entry = entries.setdefault(identifier, Listed(id=identifier, names=[], kind=kind))
        entry.kind = kind if entry.kind == kind else "unknown"
        entry.programme = entry.programme or told.get("programme", "").replace("] [", ", ")[:100]
        entry.names += names
    lost = []
    for identifier, row in nameless:
        # The EU's list has a row for each address. Footers fill few cells.
        if identifier not in entries:
            account.skip("nameless", row.line)
            lost += [row] * (sum(map(bool, row.cells)) > 1 and not any(map(is_total, row.cells)))
    if lost:
        name = source.name
        source.unread.append(fact("nameless_entries", name, "", list=name, count=len(lost)))
    for entry in entries.values():
        entry.names = distinct(entry.names)
    source.entries = list(entries.values())
    return used


def _names(layout: _Layout, cells: Mapping[int, str]) -> list[str]:
    def of(role: str) -> list[str]:
        return [text for i, text in cells.items() if layout.roles[i] == role]

    given = " ".join(of("first_name"))
    names = []
    for place, text in cells.items():
        if layout.roles[place] == "name":
            # A whole name has the first names already.
            whole = place not in layout.surnames and set(given.split()) <= set(text.split())
            names.append(text if whole else f"{given} {text}")
    names = names or [given]
    for text in of("aliases"):
        aliases = [part.strip() for part in re.split(r"[;|\n]| / ", text)]
        if not layout.name:  # a comma may part two aliases, or a surname from a first name
            aliases += [part.strip() for alias in aliases for part in alias.split(",")]
        names += aliases + [f"{given} {a}" for a in aliases if given and len(a.split()) == 1]
    for text in of("remarks"):
        names += _QUOTED_ALIAS.findall(text) or ([] if layout.name else _TOLD_ALIAS.findall(text))
    return distinct(names)


def _find_layout(table: Table, options: TableOptions, choices: Mapping[str, str]) -> _Layout:
    rows, account = table.rows, table.account
    header = _header(rows, options)
    if header is None and (ofac := _ofac(table)):
        layout = ofac
    else:
        if header is None and options.header_row != 0 and rows:  # for the user to give roles
            header = max(rows[:_HEADER_WITHIN], key=lambda row: sum(map(bool, row.cells)))
        titles = header.cells if header else ("",) * len(table.header)
        start = header.line if header else 0
        body = [row for row in rows if row.line > start and row.cells != titles]
        above = [row for row in rows if row.line < start]
        layout = _Layout(columns.layout_of(titles), columns.roles_of(titles), body, titles, above)
        layout.surnames = {i for i, title in enumerate(titles) if columns.is_surname(title)}
        account.header, account.header_row = titles, start
    for row in layout.above:
        account.skipped.add("title", row.line)
    account.rows = len(layout.body)
    if layout.name == "ofac_aliases" and layout.header:
        layout.roles = {i: "name" if r == "aliases" else r for i, r in layout.roles.items()}
    _correct(layout.roles, account, options, choices)
    if "name" not in layout.roles.values():
        headers = listed(account.header)
        raise account.refusal(
            f"{table.name} is not a sanctions list: it has no column of names. "
            f"Its headers: {headers}.",
            f"{table.name} n’est pas une liste de sanctions : aucune colonne de noms. "
            f"Ses en-têtes : {headers}.",
            "--column name=HEADER",
            "--header-row LINE",
        )
    return layout


def _header(rows: Sequence[Row], options: TableOptions) -> Row | None:
    if options.header_row is not None:
        return next((row for row in rows if row.line == options.header_row), None)

    def known(row: Row) -> int:
        roles = set(columns.roles_of(row.cells).values())
        return len(roles) if "name" in roles or columns.layout_of(row.cells) else 0

    best = max(rows[:_HEADER_WITHIN], key=known, default=None)
    if best is None or not known(best):
        return None
    # Below a row as full as itself, "Company" is a cell and not a header.
    filled = sum(map(bool, best.cells))
    above = (sum(map(bool, row.cells)) for row in rows[: rows.index(best)])
    return None if known(best) == 1 and filled > 1 and max(above, default=0) >= filled else best


def _correct(
    roles: dict[int, str], account: Account, options: TableOptions, choices: Mapping[str, str]
) -> None:
    """Apply what the user says of the columns, and offer them the choice."""
    header = account.header
    chosen = [(title, role) for role, title in options.columns.items()]
    chosen += [(key.removeprefix("column "), v) for key, v in choices.items() if key != "date"]
    for title, role in chosen:
        places = [i for i, other in enumerate(header) if title and fold(other) == fold(title)]
        numbered = [i for i in range(len(header)) if title.lstrip("#") == str(i + 1)]
        places = numbered if title.startswith("#") else places or numbered
        if role not in columns.ROLES or (title and not places):
            known, headers = ", ".join(columns.ROLES), listed(header)
            raise account.refusal(
                f"Cannot take {title!r} for {role!r}. The fields are {known}. "
                f"The headers of {account.name}: {headers}.",
                f"Impossible de prendre {title!r} pour {role!r}. Les champs : {known}. "
                f"Les en-têtes de {account.name} : {headers}.",
                "--column FIELD=HEADER",
            )
        if not title:  # no column holds it
            for place in [i for i in roles if roles[i] == role]:
                del roles[place]
        roles.update(dict.fromkeys(places, role))
    account.taken = dict(roles)
    account.choices += [
        Choice(f"column #{i + 1}", (title, title), columns.ROLES, i)
        for i, title in enumerate(header)
    ]


def _ofac(table: Table) -> _Layout | None:
    # Titles and footers fill few cells.
    body = [row for row in table.rows if sum(map(bool, row.cells)) > 2 or fold(row[0]).isdigit()]
    margin = min((next(i for i, cell in enumerate(r.cells) if cell) for r in body), default=0)

    def layout_of(row: Row) -> str:
        if fold(row[margin + 2]) in _ALIAS_TYPES:
            return "ofac_aliases"
        fits = "-0-" in row.cells or len(row.cells) - margin == 12
        return "ofac" if fits and row[margin][:1].isdigit() else ""

    if not (name := next(filter(None, map(layout_of, body[:_HEADER_WITHIN])), "")):
        return None
    roles = {margin + place: role for place, role in _OFAC[name].items()}
    named = next(place for place, role in roles.items() if role == "name")
    for row in body:
        # Skipping a damaged row would clear whoever it names.
        if is_missing(row[named]) or (layout_of(row) or "ofac") != name:
            raise table.account.refusal(
                f"{table.name}, line {row.line}: this row is not in OFAC's layout.",
                f"{table.name}, ligne {row.line} : cette ligne n’est pas au format de l’OFAC.",
            )
    return _Layout(name, roles, body, above=[r for r in table.rows if r.line < body[0].line])
