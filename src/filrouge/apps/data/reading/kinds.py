"""What a column of text holds, judged on some of its values."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from stdnum import ean, luhn

from filrouge.apps.data.reading.names import is_key, named_as_amount, named_as_identifier, words
from filrouge.kit.tables import TableOptions
from filrouge.kit.tables.dates import date_readings, digit_date, month_reading, split_time
from filrouge.kit.tables.numbers import UNIT, marks_shown, readings
from filrouge.kit.tables.options import DateOrder, DecimalMark

BOOLEANS = {"true": True, "vrai": True, "false": False, "faux": False}
ISO_DAY = r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
ISO_TIME = r"[T ](?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,6})?"
EXACT_DIGITS = 18  # what DuckDB's fast decimals hold
_EXACT_SCALE = 9  # more decimals than this come from a float
_SAME_UNIT = {"EUR": "€", "euro": "€", "euros": "€", "Euro": "€", "Euros": "€", "GBP": "£"}
_SAME_UNIT |= {"USD": "$", "US$": "$"}
DIGIT_MONTH = r"((?:19|20)[0-9][0-9])(0[1-9]|1[0-2])"
_PADDED = re.compile(r"[-+ ]*0[0-9]")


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
    month: bool = False  # each date is the first day of a month
    short_year: bool = False  # months written as Jan-24
    padded: bool = False  # amounts written as 0000120,00
    point_zero: bool = False  # keys that went through floating point: 12.0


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
    if forced == "text" or (not forced and words(name) in ("ip", "ip address", "adresse ip")):
        return Kind("text")
    if forced == "boolean" or (
        not forced and values and all(v.lower() in BOOLEANS for v in values)
    ):
        return Kind("boolean")
    if not forced and not values:
        return Kind("empty")
    dated = forced == "date" or (not forced and re.search(r"\b(date|day|jour)\b", words(name)))
    if dated and values and all(map(digit_date, values)):
        return Kind("date", from_digits=True)
    if forced != "number" and _are_months(name, values, bool(forced)):
        return Kind(
            "date",
            month=True,
            from_digits=all(map(str.isdigit, values)),
            short_year=not all(map(month_reading, values)),
        )
    padded = not forced and _are_padded_amounts(name, values)
    if not forced and not padded and is_identifier(name, values):
        return Kind("text", "identifier")
    if not forced and is_key(name) and not all(map(str.isdigit, values)):
        whole = {re.sub(r"^(-?[0-9]+)[.,]00?$", r"\1", value) for value in values}
        if whole != set(values) and all(re.fullmatch(r"-?[0-9]+", value) for value in whole):
            return replace(_number(list(whole), ".", None, False), point_zero=True)
        if all(re.fullmatch(r"[0-9]+([.,][0-9]{1,2})?", value) for value in values):
            return Kind("text", "identifier")
    numbers = [] if forced == "date" else [v for v in values if readings(v)]
    if forced == "number" or (not forced and len(numbers) == len(values)):
        if not usual_mark and points_are_decimal and not any("," in v for v in numbers):
            usual_mark = "."
        if not forced and not padded and (zeros := list(filter(_PADDED.match, numbers))):
            return Kind("text", "stray", min(zeros))
        kind = _number(numbers, options.decimal, usual_mark, bool(forced))
        return replace(kind, padded=True) if padded else kind
    dates = [value for value in values if date_readings(value)]
    if forced == "date" or len(dates) == len(values):
        return _date(dates, options.date_order, bool(forced))
    months = [value for value in values if month_reading(value)]
    fitting = max(set(dates), set(numbers), set(months), key=len)
    if len(fitting) == len(values):  # seasons such as 2010-11
        return Kind("text")
    if len(fitting) > len(values) / 2:
        return Kind("text", "stray", min(value for value in values if value not in fitting))
    return Kind("text")


def _are_months(name: str, values: Collection[str], forced: bool) -> bool:
    named = forced or re.search(r"\b(month|mois|period|periode|yyyymm|aaaamm)\b", words(name))
    if named and values and all(re.fullmatch(DIGIT_MONTH, value) for value in values):
        return True
    months = [month for value in values if (month := month_reading(value, short=bool(named)))]
    if forced:
        return len(months) > sum(bool(date_readings(value)) for value in values)
    if len(months) < len(values) or is_key(name) or named_as_identifier(name, 6):
        return False
    # 2010-11 and 2011-12 are seasons, or financial years.
    return bool(named) or not all(
        re.fullmatch(rf"\d{{4}}[-/]{(m.year + 1) % 100:02}", v)
        for v, m in zip(values, months, strict=True)
    )


def _are_padded_amounts(name: str, values: Collection[str]) -> bool:
    """Whether leading zeros only fill a width. 01.10 may be a code, but not 0000120,00."""
    padded = [value for value in values if _PADDED.match(value)]
    if (
        not padded
        or not all(map(readings, padded))
        or named_as_identifier(name, 99)
        or is_key(name)
    ):
        return False
    fixed = r"[-+ ]*(0[0-9]+,[0-9]+|0[0-9]{3,}\.[0-9]+) ?-?"
    return named_as_amount(name) or all(re.fullmatch(fixed, value) for value in padded)


def is_identifier(name: str, values: Collection[str]) -> bool:
    """Whether digits are a label, by their leading zero, their header or their check digit."""
    if named_as_identifier(name, 3):  # a spreadsheet shows the account 411000 as 411,000
        values = [re.sub(r"[,.'](?=[0-9]{3}\b)", "", value) for value in values]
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
    # One number in ten passes by chance, but few quantities have 14 digits.
    if len(lengths) > 1 or (len(digits) < 3 and min(lengths) < 14 and not is_key(name)):
        return False
    return (lengths <= {9, 14, 16} and all(map(luhn.is_valid, digits))) or (
        lengths == {13} and all(map(ean.is_valid, digits))
    )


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
