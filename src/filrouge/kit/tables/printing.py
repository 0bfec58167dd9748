"""A reading's account in a terminal."""

from typing import Any

from filrouge.kit.tables.account import Account
from filrouge.kit.tables.messages import listed
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import Texts, local_number

_MOST_COLUMNS = 12
_CELL = 40
_TEXTS = Texts(
    read=("{name}: read as {how}.", "{name} : lu comme {how}."),
    encoding=("encoding {value}", "encodage {value}"),
    accented=(" (as in {value!r})", " (comme dans {value!r})"),
    delimiter=("delimiter {value!r}", "séparateur {value!r}"),
    sheet=("sheet {value!r}", "feuille {value!r}"),
    header_row=("header on line {value}", "en-tête à la ligne {value}"),
    no_header=("no header", "sans en-tête"),
    decimal=("decimal mark {value!r}", "marque décimale {value!r}"),
    date_order=("date order {value}", "ordre des dates {value}"),
    unit=("unit {value}", "unité {value}"),
    taken=("Columns: {names}.", "Colonnes : {names}."),
    unused=("Columns not used: {names}.", "Colonnes non utilisées : {names}."),
    other_sheets=("Sheets not read: {names}.", "Feuilles non lues : {names}."),
    rows=("Rows used: {count}.", "Lignes utilisées : {count}."),
    first_rows=("The first, as understood:", "Les premières, telles que comprises :"),
    dry_run=("Dry run: nothing was stored.", "Essai : rien n’a été enregistré."),
)


def print_account(account: Account, lang: str, *, dry_run: bool = False) -> None:
    """Print how a file was read. With `dry_run`, end by saying that nothing was stored."""
    told = account.as_json(lang)
    say(_TEXTS(lang, "read", name=told["name"], how=", ".join(_settings(told, lang))))
    if taken := [column for column in told["columns"] if column["label"]]:
        pairs = [f"{c['header'][:_CELL] or c['position']!r} → {c['label']}" for c in taken]
        say(_TEXTS(lang, "taken", names=", ".join(pairs[:50] + ["…"] * (len(pairs) > 50))))
    if told["unused_columns"]:
        say(_TEXTS(lang, "unused", names=listed(told["unused_columns"], 100)), "yellow")
    if told["other_sheets"]:
        say(_TEXTS(lang, "other_sheets", names=listed(told["other_sheets"])))
    header, rows = told["first_rows"]["header"], told["first_rows"]["rows"]
    count = _TEXTS(lang, "rows", count=local_number(f"{told['rows']:,}", lang))
    say(f"{count} {_TEXTS(lang, 'first_rows')}" if rows and header else count)
    if rows and header:
        print_table(_cut(header), map(_cut, rows))
    for notice in told["notices"]:
        say(notice["text"], "yellow")
    if dry_run:
        say(_TEXTS(lang, "dry_run"), "bold")


def _settings(told: dict[str, Any], lang: str) -> list[str]:
    found = [" + ".join(filter(None, [told["format"], told["compression"]]))]
    for key in ("encoding", "delimiter", "sheet", "header_row", "decimal", "date_order", "unit"):
        if told[key]:
            found.append(_TEXTS(lang, key, value=told[key]))
        elif told[key] == 0:
            found.append(_TEXTS(lang, "no_header"))
        if key == "encoding" and told["accented"]:
            found[-1] += _TEXTS(lang, "accented", value=told["accented"])
    return found


def _cut(cells: list[str]) -> list[str]:
    flat = (" ".join(cell.split()) for cell in cells[:_MOST_COLUMNS])
    short = [cell if len(cell) <= _CELL else cell[: _CELL - 1] + "…" for cell in flat]
    return short + ["…"] * (len(cells) > _MOST_COLUMNS)
