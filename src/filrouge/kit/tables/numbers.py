"""Numbers as people write them: 1 234,50 €, $1,234.50, (12), 12-, 1e3."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from filrouge.kit.tables.options import DecimalMark

MISSING = (
    *("", "na", "n/a", "nan", "null", "n.a.", "n.d.", "n/d", "-", "--", "–", "—", "-0-", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#valeur!", "#ref!", "#name?", "#nom?", "#num!", "#null!"),
)
# The data analyst gives these patterns to DuckDB: keep to what RE2 and `re` both have.
UNIT = r"(?:US|CA|AU|[ACR])?\$|[€£¥₹%]|EUR|USD|GBP|CHF|CAD|[Ee]uros?"
DIGITS: dict[DecimalMark, str] = {
    ".": r"(?:[1-9][0-9]{0,2}(?:[, '’][0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+",
    ",": r"(?:[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+",
}
EXPONENT = r"[eE][-+]?[0-9]{1,3}"

_MISSING = frozenset(MISSING)
_UNIT = re.compile(UNIT)
_NUMBER = {
    mark: re.compile(rf"([-+]?) ?({digits})({EXPONENT})?") for mark, digits in DIGITS.items()
}
_BARE = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_LONGEST = 64


class Numeric(str):
    """A workbook cell that holds a number, so that its point is a decimal point."""

    __slots__ = ()


def is_missing(text: str) -> bool:
    """Whether a cell is empty or says so: NA, null, #N/A, -, -0- and the like."""
    return text.strip().lower() in _MISSING


def parse_number(text: str, decimal: DecimalMark | None = None) -> Decimal | None:
    """The exact value, without its currency or percent sign; None if it is not a number.

    With no `decimal` mark, a value that reads two ways (1,234) is None too.
    """
    found = readings(text)
    if decimal:
        return found.get(decimal)
    values = set(found.values())
    return values.pop() if len(values) == 1 else None


def readings(text: str) -> dict[DecimalMark, Decimal]:
    """The value under each decimal mark that fits."""
    if isinstance(text, Numeric):
        return {".": Decimal(text), ",": Decimal(text)}
    if len(text) > _LONGEST:
        return {}
    if not text.isascii():
        text = "".join(map(_plain, text))
    elif text.isdigit():
        return {".": Decimal(text), ",": Decimal(text)}
    text = _UNIT.sub("", text, count=1).strip().removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    elif text.endswith("-"):
        text = "-" + text[:-1].strip()
    found = {}
    for mark, pattern in _NUMBER.items():
        if match := pattern.fullmatch(text):
            digits = match[2].translate(_BARE[mark])
            found[mark] = Decimal(match[1] + digits + (match[3] or ""))
    return found


def marks_shown(values: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that some value leaves no doubt about."""
    marks: set[DecimalMark] = set()
    for value in values:
        if "." in value or "," in value:
            found = readings(value)
            if len(found) == 1:
                marks.update(found)
            elif found and value.lstrip("-(").startswith(("$", "£")):
                marks.add(".")
    return marks


def _plain(character: str) -> str:
    if character in "−–":
        return "-"
    # Not every compatibility form: 2² is not 22.
    if character.isspace() or unicodedata.east_asian_width(character) == "F":
        return unicodedata.normalize("NFKC", character)
    return character
