"""Dates as people write them: 2024-03-31, 31/03/2024, 3/31/24, 31 mars 2024, Mar 31, 2024."""

import re
from datetime import date, timedelta

from filrouge.kit.tables.options import DateOrder

MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "january jan janvier janv",
            "february feb février fevrier févr fevr fév fev",
            "march mar mars",
            "april apr avril avr",
            "may mai",
            "june jun juin",
            "july jul juillet juil",
            "august aug août aout",
            "september sep sept septembre",
            "october oct octobre",
            "november nov novembre",
            "december dec décembre decembre déc",
        ],
        start=1,
    )
    for name in names.split()
}
TIME = (  # also given to DuckDB
    r"(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)?"
    r" ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\.(?=\d\d\.|\d\.\d{4}))(\d\d?)\2(\d{4}|\d\d)")
_DAY_NAME = re.compile(r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?[- ](?P<month>[^\W\d]+)\.?,?[- ](\d+)")
_NAME_DAY = re.compile(r"(?P<month>[^\W\d]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (\d{4})")


def split_time(text: str) -> tuple[str, re.Match[str] | None]:
    """The date's part, and the hour, minute, second, fraction, am or pm and zone if any."""
    text = " ".join(text.lower().split())
    time = re.search(TIME, text)
    return (text[: time.start()] if time else text), time


def date_readings(text: str) -> dict[DateOrder, date]:
    """The date under each order that fits. A time of day is ignored."""
    if len(text) > 64:
        return {}
    text = split_time(text)[0]
    if match := _YEAR_FIRST.fullmatch(text):
        dmy = mdy = _date(match[1], int(match[3]), int(match[4]))
    elif match := _YEAR_LAST.fullmatch(text):
        dmy = _date(match[4], int(match[3]), int(match[1]))
        mdy = _date(match[4], int(match[1]), int(match[3]))
    elif match := _DAY_NAME.fullmatch(text) or _NAME_DAY.fullmatch(text):
        dmy = mdy = _date(match[3], MONTHS.get(match["month"], 0), int(match["day"]))
    else:
        return {}
    found: dict[DateOrder, date | None] = {"dmy": dmy, "mdy": mdy}
    return {order: day for order, day in found.items() if day}


MONTH_FORMS = [  # also given to DuckDB, each with the order of its two groups
    (r"([12][0-9]{3})(?:[-/]|-?m)([0-9][0-9])", "ym"),
    (r"([0-9][0-9]?)[-/]([12][0-9]{3})", "my"),
    (r"([a-zéû]+)\.?[- ]([12][0-9]{3})", "my"),
]
SHORT_MONTH = (r"([a-zéû]+)\.?[- ]([0-9][0-9])", "my")  # Jan-24, which may also be a day


def month_reading(text: str, *, short: bool = False) -> date | None:
    """The first day of a month written as 2024-01, 2024M01, 01/2024 or janv. 2024."""
    text = " ".join(text[:64].lower().split())
    for pattern, order in [*MONTH_FORMS, *[SHORT_MONTH] * short]:
        if match := re.fullmatch(pattern, text):
            year, month = match.groups() if order == "ym" else match.groups()[::-1]
            return _date(year, int(month) if month.isdigit() else MONTHS.get(month, 0), 1)
    return None


DIGIT_DATE = r"[2-5][0-9]{4}|(?:19|20)[0-9]{6}"  # also given to DuckDB


def digit_date(text: str) -> date | None:
    """A spreadsheet's day number (45293) or 20240102, in a column that is known to hold dates."""
    if not re.fullmatch(DIGIT_DATE, text):
        return None
    if len(text) == 5:
        return date(1899, 12, 30) + timedelta(int(text))
    return _date(text[:4], int(text[4:6]), int(text[6:]))


def _date(year: str, month: int, day: int) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX does
    try:
        return date(century + int(year), month, day) if len(year) in (2, 4) else None
    except ValueError:
        return None
