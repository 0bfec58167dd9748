"""The choices that were made in reading a dataset: as `read_as`, as notices and as an account."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from filrouge.apps.data.reading.convert import Column
from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.names import is_key
from filrouge.apps.data.reading.options import TYPES, ReadOptions
from filrouge.apps.data.reading.source import Source
from filrouge.kit.tables import Account, Choice
from filrouge.kit.tables.account import FIRST_ROWS, Skipped, left_out
from filrouge.kit.tables.messages import Message, listed

Figures = Mapping[str, Any]
_TYPE_NAMES = {
    "text": ("text", "texte"),
    "integer": ("integer", "entier"),
    "number": ("number", "nombre"),
    "date": ("date", "date"),
    "datetime": ("datetime", "horodatage"),
    "boolean": ("boolean", "booléen"),
    "month": ("month", "mois"),
    "identifier": ("identifier", "identifiant"),
}
_ABOUT_A_COLUMN = {
    "decimal": Message(
        "{name!r} stays text: {example} is ambiguous.",
        "{name!r} reste du texte : {example} est ambigu.",
        ("--decimal point", "--decimal comma"),
    ),
    "date_order": Message(
        "{name!r} stays text: {example} is ambiguous.",
        "{name!r} reste du texte : {example} est ambigu.",
        ("--date-order dmy", "--date-order mdy"),
    ),
    "stray": Message(
        "{name!r} stays text because of {example!r}.",
        "{name!r} reste du texte à cause de {example!r}.",
        ("--missing", "--type", "--skip-row"),
    ),
    "mixed": Message(
        "{name!r} stays text: its forms differ ({example}).",
        "{name!r} reste du texte : ses formes diffèrent ({example}).",
        ("--type", "--decimal", "--date-order"),
    ),
    "unreadable": Message(
        "{name!r}: {count} values do not fit its type, and count as missing.",
        "{name!r} : {count} valeurs hors de son type comptent comme manquantes.",
    ),
    "maybe_code": Message(
        "{name!r}: NA counts as missing, but may be a code.",
        "{name!r} : NA compte comme manquant, mais peut être un code.",
        ("--missing",),
    ),
}
_YES = {"yes": ("Yes", "Oui")}
_CHOICES = [
    Choice("missing", ("Missing values, between ;", "Valeurs manquantes, entre ;")),
    Choice("keep_rows", ("Keep every row", "Garder toutes les lignes"), _YES),
    Choice("row_names", ("First column has no header", "Première colonne sans en-tête"), _YES),
]


def new_account(name: str) -> Account:
    return Account(name, choices=list(_CHOICES), labels=dict(_TYPE_NAMES))


def read_as(
    source: Source,
    account: Account,
    options: ReadOptions,
    columns: Sequence[Column],
    margins: Sequence[int],
) -> dict[str, Any]:
    """The profile's `read_as`."""
    seldom = {
        "compression": account.compression,
        "accented": account.accented,
        "doubts": [asdict(doubt) for doubt in (*account.notices, *source.doubts)],
    }
    return {
        **dict(sorted(source.read_as.items())),
        **{key: value for key, value in seldom.items() if value},
        "missing": [] if source.scan.startswith("read_parquet") else list(options.markers),
        "skipped_rows": source.skipped.as_json(),
        "skipped_columns": [index + 1 for index in margins],
        "columns": {column.name: _choices(column) for column in columns},
    }


def first_rows(job: Job, rows_sql: str, columns: Sequence[Column]) -> list[tuple[str | None, ...]]:
    cells = ", ".join(f"left(c{c.index}::VARCHAR, {7 if c.kind.month else 200})" for c in columns)
    return job.run(f"SELECT {cells} FROM {rows_sql} LIMIT {FIRST_ROWS}")


def notices(figures: Figures) -> list[Message]:
    """What the reader left out or could not settle, each with the option that changes it."""
    read_as = figures["read_as"]
    found = [left_out(rows, flag=_keeping_flag(read_as)) for rows in read_as["skipped_rows"]]
    if others := read_as.get("other_sheets"):
        english, french = "Not read: the sheets", "Non lu : les feuilles"
        names = listed(others)
        found.append(Message(f"{english} {names}.", f"{french} {names}.", ("--sheet",)))
    return found + _doubts(read_as)


def account_of(figures: Figures, rows: Sequence[Sequence[str | None]]) -> Account:
    """The account of a profile, given its first rows."""
    account, read_as = new_account(figures["name"]), figures["read_as"]
    for key in (
        "format",
        "compression",
        "encoding",
        "accented",
        "delimiter",
        "sheet",
        "header_row",
    ):
        setattr(account, key, read_as.get(key))
    account.other_sheets, account.rows = read_as.get("other_sheets", []), figures["rows"]
    account.skipped = Skipped(
        {each["reason"]: each["rows"] for each in read_as["skipped_rows"]},
        {each["reason"]: each["lines"] for each in read_as["skipped_rows"]},
    )
    account.keeping_flag, account.notices = _keeping_flag(read_as), _doubts(read_as)
    account.header = list(read_as["columns"])
    account.show(account.header, rows)
    for key in ("decimal", "date_order", "unit"):
        columns = (
            c for c in read_as["columns"].values() if key == "unit" or c["type"] != "integer"
        )
        used = {choices.get(key) for choices in columns} - {None, "ambiguous"}
        setattr(account, key, " ".join(sorted(used)) or None)
    types = {name: _TYPE_NAMES[name] for name in TYPES}
    for index, (name, choices) in enumerate(read_as["columns"].items()):
        account.take(
            index, next((k for k in ("identifier", "month") if k in choices), choices["type"])
        )
        account.choices.append(Choice(f"type:{name}", ("Type", "Type"), types, index))
    return account


def _keeping_flag(read_as: Figures) -> str:
    return "" if read_as["format"] == "jsonl" else "--keep-rows"


def _doubts(read_as: Figures) -> list[Message]:
    found = [
        Message(d["english"], d["french"], tuple(d["flags"])) for d in read_as.get("doubts", ())
    ]
    if read_as.get("header_row") == 0:
        found.append(Message("No header was found.", "Aucun en-tête trouvé.", ("--header-row",)))
    for name, choices in read_as["columns"].items():
        keys = [key for key in ("decimal", "date_order") if choices.get(key) == "ambiguous"]
        keys += [choices["text_because"]] if "text_because" in choices else []
        keys += [key for key in ("unreadable", "maybe_code") if key in choices]
        values = {
            "name": name,
            "example": choices.get("example"),
            "count": choices.get("unreadable"),
        }
        for about in (_ABOUT_A_COLUMN[key] for key in keys):
            english, french = about.english.format(**values), about.french.format(**values)
            found.append(Message(english, french, about.flags))
    return found


def _choices(column: Column) -> dict[str, Any]:
    kind = column.kind
    choices = {
        "type": "text" if kind.type == "empty" else kind.type,
        "identifier": kind.reason == "identifier"
        or (kind.type == "integer" and is_key(column.name)),
        "month": kind.month,
        "decimal": "ambiguous" if kind.reason == "decimal" else kind.decimal,
        "unit": " ".join(kind.units),
        "date_order": "ambiguous" if kind.reason == "date_order" else kind.date_order,
        "from_digits": kind.from_digits,
        "time_zone": kind.zoned and "UTC",
        "text_because": kind.reason in ("stray", "mixed") and kind.reason,
        "example": kind.example,
        "unreadable": column.unreadable,
        "maybe_code": column.maybe_code,
    }
    return {key: value for key, value in choices.items() if value}
