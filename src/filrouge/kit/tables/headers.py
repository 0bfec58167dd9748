"""Finding the header among the first rows, and the wanted columns in it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest

from filrouge import folding
from filrouge.kit.tables.account import Account
from filrouge.kit.tables.dates import date_readings, month_reading
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.numbers import is_missing, readings
from filrouge.kit.tables.records import Record

Aliases = Mapping[str, Iterable[str]]
_HEADER_WITHIN = 50
_PREAMBLE_ROWS = 9
_YEAR = re.compile(r"(19|20)\d\d")
_NOTE = re.compile(r"[(（][^()（）]*[)）]|\[[^][]*\]")
_UNIT = re.compile(
    r"^[(\[]|[%°€$£/²³µ]|^[^\W\d]{1,3}$|^(en|in) |"
    r"^(euros?|years?|days?|hours?|jours?|heures?|unit[sé]s?|tonnes?|count|nombre|kcal|mbar)$",
    re.IGNORECASE,
)


def fold(text: str) -> str:
    """Letters and digits only, without case or accents: `Prix_unitaire` is `prixunitaire`."""
    return "".join(filter(str.isalnum, folding.fold(text)))


def match_columns(header: Sequence[str], aliases: Aliases) -> dict[str, list[int]]:
    """For each field found, the columns that bear its best name. Earlier aliases win."""
    found: dict[str, list[int]] = {}
    taken: set[int] = set()
    for spell in (fold, lambda name: fold(_NOTE.sub("", name))):  # "Prix (€)" is also "Prix"
        places: dict[str, list[int]] = {}
        for index, name in enumerate(header):
            if index not in taken and len(name) < 200 and (spelling := spell(name)):
                places.setdefault(spelling, []).append(index)
        for field, names in aliases.items():
            if field not in found:
                best = next((key for key in map(fold, [*names, field]) if key in places), None)
                if best:
                    found[field] = places.pop(best)
                    taken.update(found[field])
    return found


def known_names(sample: Sequence[Record], aliases: Aliases) -> int:
    """The most fields that one of the first rows names."""
    rows = sample[:_HEADER_WITHIN] if aliases else []
    return max((len(match_columns(record.cells, aliases)) for record in rows), default=0)


def choose_header(
    sample: Sequence[Record], header_row: int | None, aliases: Aliases, account: Account
) -> tuple[Record | None, int]:
    """The header, if there is one, and the first line that may hold data."""
    header, start = _one_row(sample, header_row, aliases, account.name)
    if header and header_row is None and not known_names([header], aliases):
        header, start = _with_second_row(sample, header, account)
    account.header_row = header.line if header else 0
    for record in sample:
        if record.line < (header.line if header else start):
            account.skipped.add("title", record.line)
    return header, start


def _one_row(
    sample: Sequence[Record], header_row: int | None, aliases: Aliases, name: str
) -> tuple[Record | None, int]:
    if header_row == 0:
        return None, 1
    if header_row:
        header = next((record for record in sample if record.line == header_row), None)
        if header is None:
            raise Unreadable(
                f"{name} has no header on that line: {header_row}.",
                f"{name} n’a pas d’en-tête à cette ligne : {header_row}.",
                "--header-row LINE",
            )
        return header, header.line + 1
    header, start = _by_shape(sample)
    if best := known_names(sample, aliases):
        named = [r for r in sample[:_HEADER_WITHIN] if known_names([r], aliases) == best]
        if header not in named and (best > 1 or header is None or named[0].line < start):
            header = named[0]
    return header, header.line + 1 if header else start


def is_figure(cell: str) -> bool:
    return bool(readings(cell) or date_readings(cell) or month_reading(cell))


def gives_units(record: Record, figures: Sequence[int]) -> bool:
    """Whether a row is like `, (kg), €`: units above figures, and nothing else."""
    filled = {i: cell for i, cell in enumerate(record.cells) if not is_missing(cell)}
    return (
        any(index in figures for index in filled)
        and not any(is_figure(cell) or len(cell) > 16 for cell in filled.values())
        and all(index in figures or cell[0] in "([" for index, cell in filled.items())
        and 2 * sum(bool(_UNIT.search(cell)) for cell in filled.values()) >= len(filled)
    )


def _with_second_row(
    sample: Sequence[Record], header: Record, account: Account
) -> tuple[Record, int]:
    """Join a header written on two rows: `Travel` above `Rail` and `Taxi`."""
    place = sample.index(header)
    for first in (place, place - 1):
        if first < 0 or first + 2 >= len(sample):
            continue
        upper, lower, *body = sample[first:]
        if lower.line == _last_line(upper) + 1 and _are_one_header(upper, lower, body, header):
            account.notice(
                f"Lines {upper.line} and {lower.line} are read together as the header.",
                f"Les lignes {upper.line} et {lower.line} forment ensemble l’en-tête.",
                f"--header-row {upper.line}",
                f"--header-row {lower.line}",
            )
            names, group = [], ""
            for above, below in zip_longest(upper.cells, lower.cells, fillvalue=""):
                group = above or (group if below else "")  # a merged cell fills its first column
                names.append(f"{group} {below}".strip())
            return Record(upper.line, names), lower.line + 1
    return header, header.line + 1


def _are_one_header(upper: Record, lower: Record, body: Sequence[Record], found: Record) -> bool:
    figures = figure_columns(body if len(body) > 1 else [*body, *body])
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    below = {i: pairs[i][1] for i in figures if i < len(pairs) and not is_missing(pairs[i][1])}
    if not below or gives_units(lower, figures):
        return False
    for index, cell in below.items():
        periods = any(is_period(r.cells[index]) for r in body[:20] if index < len(r.cells))
        if is_figure(cell) and (periods or not is_period(cell)):
            return False
    if found is lower:  # it cannot stand alone, and what is above is no mere title
        unnamed = any(a and not b for a, b in pairs[: max(len(r.cells) for r in body)])
        needs_more = unnamed or len(set(below.values())) < len(below)
        return needs_more and _filled(upper) > 1 and any(pairs[i][0] for i in below)
    spans = any(not pairs[i][0] and any(upper.cells[:i]) for i in below)
    labels = {cell for cell in below.values() if not is_figure(cell)}
    return (spans and len(below) > 1) or len(labels) == len(figures) > 1


def _last_line(record: Record) -> int:
    return record.line + sum(cell.count("\n") for cell in record.cells)


def _by_shape(sample: Sequence[Record]) -> tuple[Record | None, int]:
    if len(sample) == 1:
        figures_alone = (c for c in sample[0].cells if is_figure(c) and not _YEAR.fullmatch(c))
        if any(figures_alone):
            return None, sample[0].line
    counts = sorted(map(_filled, sample))
    # Titles and notes fill fewer cells than the table does. An index column has no name.
    usual = counts[-1] if len(counts) < 12 else counts[len(counts) * 3 // 4]
    full = [
        r for r in sample if _filled(r) > usual / 2 or (_filled(r) == usual - 1 and not r.cells[0])
    ]
    figures = figure_columns(full)

    def has_labels(record: Record) -> bool:
        cells = [record.cells[i] for i in figures if i < len(record.cells)]
        return not figures or not (any(map(is_figure, cells)) or all(map(is_missing, cells)))

    for place, record in enumerate(full[1:_PREAMBLE_ROWS], 1):
        if has_labels(record) and _is_preamble(full[:place], record, has_labels, bool(figures)):
            full = full[place:]
            break
    if len(full) > 2 and has_labels(full[1]) and _is_cut_title(full, figures):
        full = full[1:]
    if has_labels(full[0]) or _names_periods(full[0], figures, full[1:]):
        return full[0], full[0].line + 1
    return None, full[0].line


def _is_cut_title(rows: Sequence[Record], figures: Sequence[int]) -> bool:
    """Whether a first row is a sentence that the delimiter cut, above the table's own labels."""
    first, labels, *body = rows
    width = max(len(record.cells) for record in body)
    if _filled(labels) < width or width < 2 or gives_units(labels, figures):
        return False
    sentence = first.spaced and not any(r.spaced for r in rows[1:])
    if not figures:  # any row of an all-text table looks like labels
        return sentence and any(_YEAR.search(cell) for cell in first.cells[1:])
    dated = any(date_readings(cell) for cell in first.cells)
    return _filled(first) > width or ((sentence or dated) and len(set(labels.cells)) == width)


def _is_preamble(
    block: Sequence[Record], below: Record, has_labels: Callable[[Record], bool], typed: bool
) -> bool:
    """Whether rows such as `Exported on, 2024-01-31` only lead up to the labels below them."""
    narrower = _filled(below) > max(map(_filled, block))
    gap = below.line > _last_line(block[-1]) + 1
    captions = all(next(filter(None, r.cells)).endswith(":") for r in block)
    if not typed:  # every row of an all-text table looks like labels
        return captions or (gap and narrower)
    # Labels, then figures, are a table already, whatever a later row says.
    started = has_labels(block[0]) and not all(map(has_labels, block))
    if captions or (gap and narrower):
        return True
    if any(map(is_figure, below.cells)) or below.cells == block[0].cells:
        return False
    return (gap and len(block) < 4 and _filled(below) > 1) or (narrower and not started)


def _filled(record: Record) -> int:
    return sum(map(bool, record.cells))


def figure_columns(rows: Sequence[Record]) -> list[int]:
    """The columns whose later cells are nearly all numbers or dates."""
    rows = [row for row in rows if _filled(row) > 1] or rows  # not a footer's lone sentence
    later = rows[len(rows) // 2 :][:30] if len(rows) > 1 else []
    found = []
    for index in range(max((len(r.cells) for r in later), default=0)):
        cells = [r.cells[index] for r in later if index < len(r.cells)]
        cells = [cell for cell in cells if not is_missing(cell)]
        if len(cells) > 2 and not is_figure(cells[0]):  # in a short table, maybe the header
            del cells[0]
        if cells and sum(map(is_figure, cells)) >= 0.8 * len(cells):
            found.append(index)
    return found


def _names_periods(first: Record, figures: list[int], rest: Sequence[Record]) -> bool:
    """Whether a first row with figures is a header all the same: `Country, 2022, 2023`."""
    for index in figures:
        cell = first.cells[index] if index < len(first.cells) else ""
        below = [r.cells[index] for r in rest[:20] if index < len(r.cells)]
        if not is_missing(cell) and not is_figure(cell):
            return True
        if is_period(cell) and not any(map(is_period, below)):
            return True
    return False


def is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell) or date_readings(cell) or month_reading(cell))
