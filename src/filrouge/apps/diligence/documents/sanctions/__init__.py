"""Sanctions lists: the publishers' own files, or any table of names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from filrouge.apps.diligence.documents.files import opening_bytes
from filrouge.apps.diligence.documents.sanctions.columns import ROLES
from filrouge.apps.diligence.documents.sanctions.entries import (
    Listed,
    SanctionsList,
    day_in,
    join_aliases,
)
from filrouge.apps.diligence.documents.sanctions.published import read_published
from filrouge.apps.diligence.documents.sanctions.tables import read_rows
from filrouge.apps.diligence.facts import fact
from filrouge.apps.diligence.names import fold
from filrouge.apps.diligence.wording import in_both_languages
from filrouge.kit.tables import Account, Choice, TableOptions, Unreadable, read_table, read_text
from filrouge.kit.tables.formats import refuse_markup
from filrouge.kit.tables.text import read_unpacked
from filrouge.kit.tables.workbook import is_workbook

__all__ = ["Listed", "SanctionsList", "read_list", "read_sanctions"]

_MOST_SHEETS = 30
_LABELS = ROLES | {
    "craft": ("ships and aircraft", "navires et aéronefs"),
    "nameless": ("rows with no name", "lignes sans nom"),
}
_OWN_DATE = ("Date of the list (YYYY-MM-DD)", "Date de la liste (AAAA-MM-JJ)")


def read_sanctions(paths: Iterable[Path]) -> list[SanctionsList]:
    """One list for each file. An alias file's parties get the details of the main file's."""
    lists = [read_list(path)[0] for path in paths]
    join_aliases(lists)
    return lists


def read_list(
    path: Path, options: TableOptions | None = None, choices: Mapping[str, str] | None = None
) -> tuple[SanctionsList, Account]:
    """`choices` has the list's `date`, and a role for any `column HEADER` or `column #3`."""
    options, choices = options or TableOptions(), choices or {}
    account = Account(path.name, labels=dict(_LABELS))
    if text := _markup(path, options, account):
        source = read_published(text, account)
    else:
        source, account = _read_sheets(path, options, choices)
    account.choices.append(Choice("date", _OWN_DATE))
    if not source.entries:
        raise account.refusal(
            f"{path.name} lists nobody, so it cannot clear anybody.",
            f"{path.name} ne liste personne : il ne peut blanchir personne.",
        )
    if given := choices.get("date"):
        source.date = day_in(given, options.date_order)
        if not source.date:
            raise account.refusal(
                f"{given[:40]!r} is not a past date, written YYYY-MM-DD.",
                f"{given[:40]!r} n’est pas une date passée, écrite AAAA-MM-JJ.",
                "--date",
            )
    _note_unmatchable(source)
    _complete(account, source)
    return source, account


def _markup(path: Path, options: TableOptions, account: Account) -> str:
    """The text of a file of XML or JSON."""
    if not path.is_file() or is_workbook(read_unpacked(path, account)[0]):
        return ""
    text = read_text(path, options.encoding, account).lstrip()
    if not re.match(r'<[?\w!]|(\[\s*)?\{\s*"', text):
        return ""
    if re.search(r"<(html|body|table|Workbook)\b", text[:2000], re.IGNORECASE):
        refuse_markup(text, path.name)
    return text


def _read_sheets(
    path: Path, options: TableOptions, choices: Mapping[str, str]
) -> tuple[SanctionsList, Account]:
    # OFAC's remarks hold more semicolons than its rows hold commas.
    is_ofac = re.search(rb',"?-0- ?"?[,\r\n]', opening_bytes(path))
    delimiter = options.delimiter or ("," if is_ofac else None)
    plain = replace(options, header_row=0, columns={}, delimiter=delimiter)
    headers = {"name": ["nom", "Name 6", "NameAlias_WholeName"], "aliases": ["alias"], "type": []}
    table = read_table(path, plain, columns=headers, labels=_LABELS)
    account = table.account
    account.fields = ()
    account.show([""] * len(table.header), table.rows)
    source = read_rows(table, options, choices)
    others = [] if options.sheet else list(account.other_sheets)
    for position, sheet in enumerate(others):  # people and entities often have a sheet each
        more = None
        if position < _MOST_SHEETS:
            try:
                other = read_table(path, replace(plain, sheet=sheet, skip_rows=()))
                more = read_rows(other, TableOptions(), {})
            except Unreadable as error:
                if error.account and error.account.sheet and not error.account.header:
                    continue  # an empty sheet
        if more is None:
            source.unread.append(fact("unread_sheet", path.name, "", list=path.name, at=sheet))
            continue
        source.entries += [e.model_copy(update={"id": f"{e.id} {sheet}"}) for e in more.entries]
        source.unread += more.unread
        account.rows += other.account.rows
        account.other_sheets = [title for title in account.other_sheets if title != sheet]
        account.notice(f"Sheet {sheet!r} is read too.", f"La feuille {sheet!r} est lue aussi.")
    return source, account


def _note_unmatchable(source: SanctionsList) -> None:
    """Entries that no name of the register could ever match."""
    name, entries = source.name, source.entries
    foreign = sum(not any(re.search("[a-z0-9]", fold(n)) for n in e.names) for e in entries)
    if foreign:
        source.unread.append(fact("other_script", name, source.date, list=name, count=foreign))
    people = [entry for entry in entries if entry.kind == "person"]
    halved = sum(all(len(re.findall(r"\w+", n)) < 2 for n in e.names) for e in people)
    # The publishers do list a few people who have one name.
    if halved and (not source.layout or 2 * halved > len(people)):
        source.unread.append(fact("surnames_alone", name, source.date, list=name, count=halved))


def _complete(account: Account, source: SanctionsList) -> None:
    shown = ((e.names[0], "; ".join(e.names[1:]), e.kind, e.programme) for e in source.entries)
    account.show(["name", "aliases", "kind", "programme"], shown)
    flags = {
        "unused_column": ("--column aliases=HEADER", "--ignore-column HEADER"),
        "surnames_alone": ("--column first_name=HEADER",),
        "unread_sheet": ("--sheet NAME",),
    }
    for gap in source.unread:
        account.notice(*in_both_languages(gap), *flags.get(gap.code, ()))
    parties, names = len(source.entries), sum(len(entry.names) for entry in source.entries)
    account.notice(
        f"Listed parties: {parties}. Names: {names}. Date of the list: {source.date or 'unknown'}.",
        f"Personnes et entités : {parties}. Noms : {names}. "
        f"Date de la liste : {source.date or 'inconnue'}.",
        *(() if source.date else ("--date",)),
    )
