"""What a column of text holds, judged on some of its values."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from stdnum import ean, luhn

from filrouge.kit.tables import TableOptions
from filrouge.kit.tables.dates import date_readings, digit_date, split_time
from filrouge.kit.tables.numbers import UNIT, marks_shown, readings
from filrouge.kit.tables.options import DateOrder, DecimalMark

BOOLEANS = {"true": True, "vrai": True, "false": False, "faux": False}
ISO_DAY = r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
ISO_TIME = r"[T ](?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6})?"
EXACT_DIGITS = 18  # what DuckDB's fast decimals hold
_EXACT_SCALE = 9  # more decimals than this come from a float
_SAME_UNIT = {"EUR": "€", "euro": "€", "euros": "€", "Euro": "€", "Euros": "€", "GBP": "£"}
_SAME_UNIT |= {"USD": "$", "US$": "$"}
# Words that name an identifier, and the fewest digits it has: `phone_calls` is a count.
_IDENTIFIERS = {
    r"zip(code)?|post(al)?code|postal|codepostal|cp|plz|insee|fips": 3,
    r"sire[nt]|ean|gtin|upc|isbn|iban|ssn|nir|(tele)?phone|tel|fax": 8,
    r"^code\b(?! coverage| size| lines)|(?<!of )(?<!de )code$|^cod(com|dep|reg|arr|can|geo)": 1,
    r"sku|matricule|^(ref|reference|dep|departement)$": 1,
}


@dataclass(frozen=True)
class Kind:
    """A column's type, the reason for it, and how its values are written."""

    type: Literal["text", "integer", "number", "date", "datetime", "boolean", "empty"]
    # Why it stays text. An ambiguous column is still searched for a value that settles it.
    reason: Literal["identifier", "decimal", "date_order", "stray", "mixed"] | None = None
    example: str | None = None
    decimal: DecimalMark | None = None
    digits: int = 0  # before the mark, at most
    scale: int | None = 0  # None for floating point
    units: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    zoned: bool = False
    plain: bool = False  # as a program writes it, so the SQL needs no other form
    from_digits: bool = False  # dates written as 45293 or 20240102


def infer(
    name: str,
    values: Collection[str],
    options: TableOptions,
    forced: str | None,
    usual_mark: DecimalMark | None,
    *,
    points_are_decimal: bool,
) -> Kind:
    """`values` are distinct and not missing. `usual_mark` is what other columns show."""
    if forced == "text" or (not forced and _words(name) in ("ip", "ip address", "adresse ip")):
        return Kind("text")
    if forced == "boolean" or (
        not forced and values and all(v.lower() in BOOLEANS for v in values)
    ):
        return Kind("boolean")
    if not forced and not values:
        return Kind("empty")
    dated = forced == "date" or (not forced and re.search(r"\b(date|day|jour)\b", _words(name)))
    if dated and values and all(map(digit_date, values)):
        return Kind("date", from_digits=True)
    if not forced and is_identifier(name, values):
        return Kind("text", "identifier")
    numbers = [] if forced == "date" else [v for v in values if readings(v)]
    if forced == "number" or (not forced and len(numbers) == len(values)):
        if not usual_mark and points_are_decimal and not any("," in v for v in numbers):
            usual_mark = "."
        return _number(numbers, options.decimal, usual_mark, bool(forced))
    dates = [value for value in values if date_readings(value)]
    if forced == "date" or len(dates) == len(values):
        return _date(dates, options.date_order, bool(forced))
    fitting = set(numbers if len(numbers) > len(dates) else dates)
    if len(fitting) > len(values) / 2:
        return Kind("text", "stray", min(value for value in values if value not in fitting))
    return Kind("text")


def is_identifier(name: str, values: Collection[str]) -> bool:
    """Whether digits are a label, by their leading zero, their header or their check digit."""
    digits = [re.sub(r"\s|\.0$", "", value).removeprefix("+") for value in values]
    digits = [text for text in digits if text.isascii() and text.isdigit()]
    if len(digits) <= len(values) / 2:
        return False
    lengths = set(map(len, digits))
    if max(lengths) > EXACT_DIGITS or any(text[0] == "0" and text != "0" for text in digits):
        return True
    if min(lengths) >= 10 and any(value[0] == "+" for value in values):
        return True
    if named_as_identifier(name, max(lengths)):
        return True
    if len(lengths) > 1 or len(digits) < 3:
        return False
    return (lengths <= {9, 14, 16} and all(map(luhn.is_valid, digits))) or (
        lengths == {13} and all(map(ean.is_valid, digits))
    )


def named_as_identifier(name: str, digits: int) -> bool:
    words = _words(name)
    return any(
        digits >= fewest and re.search(rf"\b(?:{pattern})\b", words)
        for pattern, fewest in _IDENTIFIERS.items()
    )


def is_key(name: str) -> bool:
    """Whether integers number things: they sort and join as integers, but have no mean."""
    return bool(re.search(r"^(id|identifiant)\b|\bid$", _words(name)))


def _words(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).lower()))


def _number(
    values: list[str], given: DecimalMark | None, usual: DecimalMark | None, forced: bool
) -> Kind:
    units = tuple(sorted({match[0] for value in values if (match := re.search(UNIT, value))}))
    if not forced and len({_SAME_UNIT.get(unit, unit) for unit in units}) > 1:
        return Kind("text", "mixed", " ".join(units))
    shown = marks_shown(values)
    if len(shown) > 1 and not given:
        return Kind(
            "text",
            "mixed",
            " ".join(min(v for v in values if m in marks_shown([v])) for m in sorted(shown)),
        )
    mark = given or next(iter(shown), usual)
    found = {value: readings(value) for value in values}
    if mark is None:
        if unsure := [value for value, ways in found.items() if len(set(ways.values())) > 1]:
            return Kind("text", "decimal", min(unsure), units=units)
        mark = "."
    if not forced and (unfit := [value for value, ways in found.items() if mark not in ways]):
        return Kind("text", "stray", min(unfit))
    plain = not forced and all(
        re.fullmatch(rf"-?(0|[1-9][0-9]*)([{mark}][0-9]+)?", v) for v in values
    )
    numbers = [ways[mark] for ways in found.values() if mark in ways]
    scale = max([0, *(-int(number.as_tuple().exponent) for number in numbers)])
    digits = max([1, *(number.adjusted() + 1 for number in numbers)])
    if (
        scale > _EXACT_SCALE
        or digits + scale > 38
        or any(re.search(r"\d[eE][-+]?\d", v) for v in values)
    ):
        return Kind("number", decimal=mark, scale=None, units=units, plain=plain)
    width = EXACT_DIGITS if digits + scale <= EXACT_DIGITS else 38
    whole = not scale and width == EXACT_DIGITS
    return Kind(
        "integer" if whole else "number",
        decimal=mark,
        digits=width - scale,
        scale=scale,
        units=units,
        plain=plain,
    )


def _date(values: list[str], given: DateOrder | None, forced: bool) -> Kind:
    found = {value: date_readings(value) for value in values}
    shown = {order: value for value, ways in found.items() if len(ways) == 1 for order in ways}
    if len(shown) > 1 and not given:
        return Kind("text", "mixed", " ".join(sorted(shown.values())))
    order = given or next(iter(shown), None)
    if order is None:
        if unsure := [value for value, ways in found.items() if len(set(ways.values())) > 1]:
            return Kind("text", "date_order", min(unsure))
    elif not forced and (unfit := [value for value, ways in found.items() if order not in ways]):
        return Kind("text", "stray", min(unfit))
    times = [time for value in values if (time := split_time(value)[1])]
    zoned = any(time[6] for time in times)
    plain = not forced and all(re.fullmatch(f"{ISO_DAY}(?:{ISO_TIME}Z?)?", v) for v in values)
    return Kind("datetime" if times else "date", date_order=order, zoned=zoned, plain=plain)
