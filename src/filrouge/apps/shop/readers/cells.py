"""One cell's text as a name, a SKU, a price or a count."""

import hashlib
import html
import re
from decimal import Decimal

from filrouge.apps.shop.money import to_cents
from filrouge.apps.shop.readers.labels import LABELS, PROBLEMS
from filrouge.apps.shop.words import fold
from filrouge.kit import tables
from filrouge.kit.tables import BadCell, Row, Table

MAX_IDENTIFIER = 100
MAX_NAME = 250
MAX_DESCRIPTION = 500

_UNPRINTABLE = re.compile(
    "[\0-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TAG = re.compile(r"</?[A-Za-z!][^<>]*>|\\n")
_STYLE_OR_SCRIPT = re.compile(r"(?is)<(style|script)\b.*?(?:</\1>|$)")
_PLAIN_NUMBER = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,2})?")
_SCIENTIFIC = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_YES = {"true", "vrai", "yes", "oui", "y", "o", "instock", "enstock", "available", "disponible"}
_SOLD_OUT = {"outofstock", "soldout", "rupture", "epuise", "rupturedestock", "enrupture"}
_NO = {"false", "faux", "no", "non", "n", "indisponible", "unavailable", *_SOLD_OUT}
_TOTALS = {"total", "totals", "totaux", "grandtotal", "totalgeneral", "subtotal", "soustotal"}
_UNLIMITED = {"unlimited", "untracked", "backorder", "illimite", "nonsuivi"}


def one_line(text: str, limit: int = MAX_NAME) -> str:
    text = " ".join(_UNPRINTABLE.sub(" ", _COLOUR.sub("", text[: limit * 8])).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def prose(markup: str) -> str:
    """The start of a description, without its HTML."""
    text = _TAG.sub(" ", _STYLE_OR_SCRIPT.sub(" ", markup[:20_000]))
    return one_line(" ".join(html.unescape(text).split()), MAX_DESCRIPTION)


def identifier(text: str) -> str:
    """A SKU or an order number. The `ValueError` completes "this identifier …"."""
    # Exports put an apostrophe before what a spreadsheet would take for a number or a formula.
    text = one_line(text).removeprefix("'")
    if len(text) > MAX_IDENTIFIER:
        raise ValueError(f"is longer than {MAX_IDENTIFIER} characters")
    if _SCIENTIFIC.fullmatch(text):
        raise ValueError("was rounded by a spreadsheet; format the column as text and export again")
    return text


def made_up_sku(*parts: str) -> str:
    """A SKU for an item that has none, the same at each import."""
    sku = "-".join(re.findall(r"[\w+.]+", fold(" ".join(parts))))
    if sku and len(sku) <= MAX_IDENTIFIER:
        return sku
    return f"{sku[:60]}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:10]}"


def bad(table: Table, row: Row, field: str, problem: str, *, ignorable: bool = False) -> BadCell:
    value = f" {row[field][:40]!r}" if row[field] else ""
    french = next((text for start, text in PROBLEMS.items() if problem.startswith(start)), problem)
    return BadCell(
        table.name,
        row.line,
        f"the {field.replace('_', ' ')}{value} {problem}",
        f"{LABELS.get(field, (field, field))[1]}{value} : {french}",
        *[f"--column {field}="] * ignorable,
    )


def identifier_in(table: Table, row: Row, field: str) -> str:
    try:
        return identifier(row[field])
    except ValueError as error:
        raise bad(table, row, field, str(error)) from None


def _number_in(table: Table, row: Row, field: str) -> Decimal | None:
    text = row[field]
    if _PLAIN_NUMBER.fullmatch(text) and table.read_as.decimal != ",":  # most cells; much quicker
        return Decimal(text)
    if text.startswith("#") or "%" in text:  # #REF! is a fault, not a blank
        raise bad(table, row, field, "is not a number")
    return table.number(row, field)


def cents_in(table: Table, row: Row, field: str) -> int | None:
    amount = _number_in(table, row, field)
    try:
        return None if amount is None else to_cents(amount)
    except ValueError as error:
        raise bad(table, row, field, str(error)) from None


def count_in(table: Table, row: Row, field: str) -> int | None:
    """None if blank. An oversold count is negative, which leaves none to sell."""
    count = _number_in(table, row, field)
    if count is None:
        return None
    if count != count.to_integral_value() or count.copy_abs() >= 10**12:
        raise bad(table, row, field, "is not a whole number of units")
    return max(0, int(count))


def stock_in(table: Table, row: Row, field: str) -> int | None:
    """A count, or a word such as "yes" or "épuisé". None is not counted."""
    word = tables.fold(row[field])
    if word in _YES or word in _UNLIMITED:
        return None
    return 0 if word in _NO else count_in(table, row, field)


def says_yes(text: str) -> bool:
    return text in ("1", "1.0", "1,0") or tables.fold(text) in _YES


def says_total(text: str) -> bool:
    return tables.fold(text) in _TOTALS


def begins_as_total(text: str) -> bool:
    return tables.fold(text).startswith(tuple(_TOTALS))


def says_sold_out(text: str) -> bool:
    return tables.fold(text) in _SOLD_OUT


def says_no(text: str) -> bool:
    return text in ("0", "0.0", "0,0") or tables.fold(text) in _NO


def keywords_in(row: Row, *more: str) -> str:
    return one_line(" ".join([*more, row["brand"], row["category"], row["tags"]]))
