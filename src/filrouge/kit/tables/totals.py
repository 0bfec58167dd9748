"""Totals and subtotals, told from data by their arithmetic.

Sums also match by chance (100, 200, 300), so a row with no telling label needs more evidence.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from filrouge.kit.tables.messages import Message

_MEAN = r"average|mean|moyenne|avg"
_SUMMARY = (
    rf"^(?:{_MEAN}|m[ée]diane?|minimum|maximum|std dev|[ée]cart.type|solde|balance) ?:?$|"
    r"^(?:ancien|nouveau|opening|closing|previous|final) (?:solde|balance)\b|"
    r"^(?:solde|balance) (?:au|at|on|initial|final|cr[ée]diteur|d[ée]biteur|brought|carried)\b"
)
# The data analyst gives this pattern to DuckDB: keep to what RE2 and `re` both have.
TOTAL_WORDS = (
    r"(?i)(?:(?:^|[^a-zà-ÿ])(?:sub|sous)?tota(?:l|ls|le|les|ux|al)|^[^a-zà-ÿ]*(?:sum|somme|suma|"
    rf"ensemble|overall|cumul|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|all|tous|toutes|{_MEAN}))"
    rf"(?:$|[^a-zà-ÿ])|{_SUMMARY}"
)
_SAYS_TOTAL = re.compile(r"(?i)\b(sub|sous)?tota(l|ls|ux)\b")
_SAYS_SUMMARY = re.compile(f"(?i){_SUMMARY}")
_SAYS_MEAN = re.compile(rf"(?i)\b(?:{_MEAN})\b")
PARTLY_BLANK = " "  # the label of a row that lacks some of its text
_DOUBTS_TOLD = 3
_LEVELS = 400  # how many earlier totals a total may span, unless it spans them all
Figures = Sequence[Decimal | None]


@dataclass(frozen=True)
class Rows:
    """One row that may be a total, or a run of `count` rows that are not, with their sums."""

    place: int  # the caller's number for the row
    figures: Figures  # one for each column that adds up
    label: str | None = None  # its cell with one of `TOTAL_WORDS`; "" if it has no text at all
    count: int = 1


@dataclass
class Totals:
    """The places of the totals, and the rows that may be totals or data."""

    found: list[int] = field(default_factory=list)
    doubts: list[Rows] = field(default_factory=list)


def find_totals(rows: Sequence[Rows]) -> Totals:
    """`rows` are the whole table, in order."""
    summed = _sums_of_earlier(rows, labelled=True)
    others = [row for row in rows if row.place not in summed]
    above = _sums_of_earlier(others[::-1], labelled=True)  # a total may head its rows
    # One that repeats a single row proves nothing, unless its fellows do.
    found = [place for way in (summed, above) if max(way.values(), default=0) > 1 for place in way]
    taken = set(found)
    doubts = _named_like_totals([row for row in rows if row.place not in taken])
    if found:
        return Totals(sorted(found), doubts)
    unlabelled = _unlabelled(rows)
    doubts = [row for row in doubts if row.place not in unlabelled.found]
    return Totals(unlabelled.found, doubts or unlabelled.doubts)


def _named_like_totals(rows: Sequence[Rows]) -> list[Rows]:
    """Those worth a word. A small payment to Total Access Station is not."""
    count = sum(row.count for row in rows)
    sizes = [
        sum(abs(f or 0) for f in column) for column in zip(*(r.figures for r in rows), strict=True)
    ]

    def is_large(row: Rows) -> bool:
        return any(
            f and 2 * abs(f) * count > 3 * s for f, s in zip(row.figures, sizes, strict=True)
        )

    return [
        row
        for row in rows
        if row.label
        and any(row.figures)
        and (
            _SAYS_SUMMARY.search(row.label)
            or (_SAYS_TOTAL.search(row.label) and (len(row.label.split()) < 3 or is_large(row)))
        )
    ]


def doubt_messages(doubts: Sequence[Rows], line_of: Callable[[int], int | None]) -> list[Message]:
    messages = [_doubt(row, line_of(row.place)) for row in doubts[:_DOUBTS_TOLD]]
    if more := len(doubts[_DOUBTS_TOLD:]):
        english, french = f"Other such rows, all kept: {more}.", f"Autres lignes ainsi : {more}."
        messages.append(Message(english, french))
    return messages


def _doubt(row: Rows, line: int | None) -> Message:
    english, french = (f"Line {line}", f"La ligne {line}") if line else ("A row", "Une ligne")
    flags = (f"--skip-row {line or 'LINE'}",)
    if row.label and (_SAYS_TOTAL.search(row.label) or _SAYS_SUMMARY.search(row.label)):
        return Message(
            f"{english} says {row.label[:40]!r}, but is not the sum of other rows: it is kept.",
            f"{french} porte {row.label[:40]!r} sans être la somme d’autres lignes : elle reste.",
            flags,
        )
    return Message(
        f"{english} equals the sum of the rows next to it, so it may be a total. It is kept.",
        f"{french} égale la somme de ses voisines : c’est peut-être un total. Elle reste.",
        flags,
    )


def _unlabelled(rows: Sequence[Rows]) -> Totals:
    """A region under its towns, or a country above or below its regions."""
    others = sum(row.count for row in rows) - 1
    if others < 2:
        return Totals()
    whole = _added([Decimal(0)] * len(rows[0].figures), *rows)
    doubts = []
    for ordered in (rows, rows[::-1]):
        last = ordered[-1]
        rest = [total - (own or 0) for total, own in zip(whole, last.figures, strict=True)]
        if last.count == 1 and (digits := _exact_digits(last.figures, rest)):
            if others > 2 and len(digits) > 2 and ordered is rows:
                return Totals([last.place])
            if others > 2 or len(digits.strip("0")) > 2:
                doubts.append(last)
        summed = _sums_of_earlier(ordered, labelled=False)
        if len(summed) > 1 and last.place in summed and 3 * len(summed) <= others + 2:
            if ordered is rows:
                return Totals(sorted(summed))
            doubts += [row for row in rows if row.place in summed]
        doubts += [row for row in rows if summed.get(row.place, 0) > 2]
    return Totals([], list({row.place: row for row in doubts}.values()))


def _sums_of_earlier(rows: Sequence[Rows], *, labelled: bool) -> dict[int, int]:
    """Each total's place, with the number of rows that it adds."""
    if not rows:
        return {}
    running, count = [Decimal(0)] * len(rows[0].figures), 0
    starts = [(running, count)]  # the first row, and the row after each total
    found: dict[int, int] = {}
    for row in rows:
        levels = range(len(starts) - 1, max(len(starts) - (_LEVELS if labelled else 2), 0), -1)
        may_be = row.count == 1 and (row.label is not None or not labelled)
        for level in [*levels, 0] if may_be else []:
            sums = [now - then for now, then in zip(running, starts[level][0], strict=True)]
            added = count - starts[level][1]
            if not labelled or not (row.label or "").strip():
                fewest = 1 if labelled and not row.label else 3
                fits = added > 1 and len(_exact_digits(row.figures, sums)) >= fewest
            elif _SAYS_MEAN.search(row.label or ""):
                fits = added > 1 and _are_means(row.figures, sums, added)
            else:
                fits = added > 0 and _nearly(row.figures, sums)
            if fits:
                found[row.place] = added if any(row.figures) else 1
                starts[level + 1 :] = [(running, count)]
                break
        else:
            running, count = _added(running, row), count + row.count
    return found


def _added(sums: list[Decimal], *rows: Rows) -> list[Decimal]:
    for row in rows:
        sums = [total + (figure or 0) for total, figure in zip(sums, row.figures, strict=True)]
    return sums


def _nearly(figures: Figures, sums: Sequence[Decimal]) -> bool:
    """Addends may be rounded. Other columns hold means and rates, so a long figure is enough."""
    if not any(figures):
        return not any(sums)
    pairs = zip(figures, sums, strict=True)
    near = [f for f, total in pairs if f and abs(f - total) <= abs(f) / 1000]
    return 2 * len(near) >= sum(map(bool, figures)) or any(len(_digits(f)) > 2 for f in near)


def _are_means(figures: Figures, sums: Sequence[Decimal], count: int) -> bool:
    """Whether half of the figures are their column's mean, to their last digit."""
    pairs = [(f, total / count) for f, total in zip(figures, sums, strict=True) if f]
    near = [f for f, mean in pairs if 2 * abs(f - mean) <= min(_last_place(f), abs(f) / 10)]
    return bool(near) and 2 * len(near) >= len(pairs)


def _last_place(figure: Decimal) -> Decimal:
    return Decimal(1).scaleb(min(int(figure.normalize().as_tuple().exponent), 0))


def _exact_digits(figures: Figures, sums: Sequence[Decimal]) -> str:
    """The digits of the figures that equal their sums, if at least half of them do."""
    equal = [f for f, total in zip(figures, sums, strict=True) if f and f == total]
    if 2 * len(equal) < sum(map(bool, figures)):
        return ""
    return "".join(map(_digits, equal))


def _digits(figure: Decimal) -> str:
    return format(abs(figure).normalize(), "f").replace(".", "").lstrip("0")
