"""The SQL that reads a text cell as its kind, and gives NULL where it does not fit.

DuckDB's own casts are too lenient (`'1.5'` is the integer 2, `'007'` is 7), so a pattern guards
each. The first branch of each CASE is the plain form, which clean files never leave.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from filrouge.apps.data.reading.job import literal
from filrouge.apps.data.reading.kinds import BOOLEANS, DIGIT_MONTH, ISO_DAY, ISO_TIME, Kind
from filrouge.kit.tables import dates
from filrouge.kit.tables.numbers import DIGITS, EXPONENT

_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F))) + "−–\xa0\u202f\u2009\u2007\u3000"
_NARROW = "".join(map(chr, range(0x21, 0x7F))) + "--     "
_YEAR = "CASE WHEN strlen(p.y) = 4 THEN '' WHEN p.y >= '69' THEN '19' ELSE '20' END || p.y"
_MONTHS = "MAP {" + ", ".join(f"'{name}': '{n}'" for name, n in dates.MONTHS.items()) + "}"


def trim(cell: str) -> str:
    ends = " OR ".join(f"suffix({cell}, '{space}')" for space in " \xa0")
    return f"CASE WHEN {cell} < '!' OR {cell} > '~' OR {ends} THEN trim({cell}) ELSE {cell} END"


def is_missing(cell: str, markers: Sequence[str]) -> str:
    longest = max(len(marker.encode()) for marker in markers)
    listed = ", ".join(map(literal, markers))
    possible = f"strlen({cell}) <= {longest}"
    if not any(marker[:1].isdigit() for marker in markers):  # spares most cells the `lower`
        possible += f" AND ({cell} < '0' OR {cell} >= ':')"
    return f"CASE WHEN {possible} THEN list_contains([{listed}], lower({cell})) ELSE false END"


def cast(cell: str, kind: Kind) -> str:
    """`cell` is trimmed, and NULL if missing."""
    if kind.type in ("integer", "number"):
        whole = _swap(cell, "[.,]00?$", "") if kind.point_zero else cell
        return _number(whole, kind, zeros=kind.padded)
    if kind.month:
        return _month(cell, kind)
    if kind.from_digits:
        return (
            f"CASE WHEN NOT {_matches(cell, dates.DIGIT_DATE)} THEN NULL "
            f"WHEN strlen({cell}) = 5 THEN DATE '1899-12-30' + TRY_CAST({cell} AS INTEGER) "
            f"ELSE try_strptime({cell}, '%Y%m%d')::DATE END"
        )
    if kind.type in ("date", "datetime"):
        return _moment(cell, kind)
    if kind.type == "boolean":
        branches = " ".join(f"WHEN '{word}' THEN {value}" for word, value in BOOLEANS.items())
        return f"CASE lower({cell}) {branches} END"
    if kind.type == "empty":
        return "NULL::VARCHAR"
    # A no-break space looks like a space, so it must not make two customers of one.
    spaced = f"replace(replace({cell}, '\xa0', ' '), '\u202f', ' ')"
    return f"CASE WHEN strlen({cell}) = length({cell}) THEN {cell} ELSE nfc_normalize({spaced}) END"


def forced_cast(cell: str, kind: Kind) -> str:
    """As `cast`, for a type that the user chose: 007 is then a number."""
    return _number(cell, kind, zeros=True) if kind.decimal else cast(cell, kind)


def misfit(cell: str, value: str, kind: Kind) -> str | None:
    """The condition under which a cell shows that `kind` is not the whole truth."""
    if kind.reason == "decimal":
        point = Kind("number", decimal=".", scale=None, units=kind.units)
        return f"{cast(cell, point)} IS NULL OR {cast(cell, replace(point, decimal=','))} IS NULL"
    if kind.reason == "date_order":
        dmy, mdy = Kind("datetime", date_order="dmy"), Kind("datetime", date_order="mdy")
        return f"{cast(cell, dmy)} IS NULL OR {cast(cell, mdy)} IS NULL"
    return None if kind.type == "text" else f"{value} IS NULL"


def _matches(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {literal(pattern)})"


def _swap(cell: str, pattern: str, by: str, flags: str = "") -> str:
    return f"regexp_replace({cell}, {literal(pattern)}, {literal(by)}, '{flags}')"


def _let(value: str, name: str, body: str) -> str:
    """`body`, with `value` computed once as `name`."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _number(cell: str, kind: Kind, *, zeros: bool) -> str:
    assert kind.decimal
    mark, exponent = re.escape(kind.decimal), ""
    if kind.scale is None:
        target, exponent = "DOUBLE", f"(?:{EXPONENT})?"
        whole, fraction = "[0-9]*", "[0-9]*"
    else:
        width = kind.digits + kind.scale
        target = "BIGINT" if kind.type == "integer" else f"DECIMAL({width}, {kind.scale})"
        whole, fraction = f"[0-9]{{0,{kind.digits - 1}}}", f"[0-9]{{0,{kind.scale}}}"
    first = "[0-9]" if zeros else "[1-9]"
    plain = rf"-?(?:0|{first}{whole})(?:{mark}{fraction})?{exponent}"
    if kind.scale == 0:
        plain = rf"-?(?:0|{first}{whole})"
    pointed = cell if kind.decimal == "." else f"replace({cell}, ',', '.')"

    narrowed = f"translate({cell}, {literal(_WIDE)}, {literal(_NARROW)})"
    text = f"CASE WHEN {_matches(cell, '[ -~€£]*')} THEN {cell} ELSE {narrowed} END"
    if kind.units:
        text = _swap(text, "|".join(map(re.escape, sorted(kind.units, key=len, reverse=True))), "")
    text = f"ltrim(trim({text}), '''')"
    body = f"(?:{DIGITS[kind.decimal]}){exponent}"
    signed = rf"[-+]? ?{body}|\( *{body} *\)|{body} *-"
    bare = _swap("t", f"^[-+(]|-$|[^-+0-9eE{mark}]", "", "g")
    bare = (
        f"CASE WHEN {_matches('t', '[-(].*|.*-')} THEN '-' ELSE '' END || replace({bare}, ',', '.')"
    )
    fits = rf"-?(?:0|{first}{whole})?(?:\.{fraction})?{exponent}"
    checked = _let(bare, "b", f"CASE WHEN {_matches('b', fits)} THEN b END")
    dressed = _let(text, "t", f"CASE WHEN {_matches('t', signed)} THEN {checked} END")
    other = "" if kind.plain else f"WHEN {cell} IS NOT NULL THEN {dressed}"
    value = f"TRY_CAST(CASE WHEN {_matches(cell, plain)} THEN {pointed} {other} END AS {target})"
    return _let(value, "v", "CASE WHEN isfinite(v) THEN v END") if kind.scale is None else value


def _moment(cell: str, kind: Kind) -> str:
    iso = ISO_DAY
    text = _swap(f"lower(nfc_normalize({cell}))", r"[\s\pZ]+", " ", "g")
    if kind.type == "date":
        target, spelled = "DATE", _let(text, "d", _day(kind))
    else:
        iso += f"(?:{ISO_TIME}{'Z?' * kind.zoned})?"
        day = _let(_swap("t", dates.TIME, ""), "d", _day(kind))
        target, spelled = "TIMESTAMP", _let(text, "t", f"{day} + {_time()}")
    usual = ""
    if kind.date_order and kind.type == "date":
        form = "%d/%m/%Y" if kind.date_order == "dmy" else "%m/%d/%Y"
        slashes = _matches(cell, r"\d\d/\d\d/[1-9]\d{3}")
        usual = f"WHEN {slashes} THEN try_strptime({cell}, '{form}')::DATE"
    other = "" if kind.plain else f"{usual} WHEN {cell} IS NOT NULL THEN {spelled}"
    return f"CASE WHEN {_matches(cell, iso)} THEN TRY_CAST({cell} AS {target}) {other} END"


def _month(cell: str, kind: Kind) -> str:
    text = _swap(f"lower(nfc_normalize({cell}))", r"[\s\pZ]+", " ", "g")
    branches = []
    forms = [*dates.MONTH_FORMS, *[dates.SHORT_MONTH] * kind.short_year]
    for pattern, order in [(DIGIT_MONTH, "ym")] if kind.from_digits else forms:
        parts = f"regexp_extract(d, {literal(f'^{pattern}$')}, {list(order)})"
        month = f"{_MONTHS}[p.m]" if "a-z" in pattern else "p.m"
        iso = _let(parts, "p", f"{_YEAR} || '-' || {month} || '-01'")
        branches.append(f"WHEN {_matches('d', pattern)} THEN {iso}")
    return _let(text, "d", f"TRY_CAST(CASE {' '.join(branches)} END AS DATE)")


def _day(kind: Kind) -> str:
    """The date in the text `d`."""
    forms = [
        (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", "ymd"),
        (r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", kind.date_order),
        (r"(\d\d?)(?:er|st|nd|rd|th)?[- ](\pL+)\.?,?[- ](\d{4}|\d\d)", "dmy"),
        (r"(\pL+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})", "mdy"),
    ]
    branches = []
    for pattern, order in forms:
        month = f"{_MONTHS}[p.m]" if "pL" in pattern else "p.m"
        # With no known order, only 03/03/2024 is a date.
        sure = "p.y <> '0000'" + ("" if order else " AND ltrim(p.d, '0') = ltrim(p.m, '0')")
        parts = f"regexp_extract(d, {literal(pattern)}, {list(order or 'dmy')})"
        iso = _let(parts, "p", f"CASE WHEN {sure} THEN {_YEAR} || '-' || {month} || '-' || p.d END")
        branches.append(f"WHEN {_matches('d', pattern)} THEN {iso}")
    return f"TRY_CAST(CASE {' '.join(branches)} END AS DATE)"


def _time() -> str:
    """The time of day in the text `t`, as an interval from midnight in UTC."""
    parts = f"regexp_extract(t, {literal(dates.TIME)}, ['h', 'm', 's', 'f', 'half', 'zone'])"
    h, m, s = (f"('0' || q.{part})::BIGINT" for part in "hms")
    hour = f"CASE q.half WHEN 'am' THEN {h} % 12 WHEN 'pm' THEN {h} % 12 + 12 ELSE {h} END"
    zone = "rpad(replace(q.zone[2:], ':', ''), 4, '0')"
    offset = (
        f"CASE WHEN q.zone[1] IN ('+', '-') THEN (q.zone[1] || '1')::BIGINT "
        f"* ({zone}[1:2]::BIGINT * 60 + {zone}[3:4]::BIGINT) ELSE 0 END"
    )
    micros = (
        f"((({hour}) * 60 + {m} - ({offset})) * 60 + {s}) * 1000000 + rpad(q.f, 6, '0')::BIGINT"
    )
    valid = f"{h} < 24 AND {m} < 60 AND {s} < 60"
    return _let(parts, "q", f"CASE WHEN {valid} THEN to_microseconds({micros}) END")
