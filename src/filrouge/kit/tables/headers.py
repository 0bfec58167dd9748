"""Finding the header among the first rows, and the wanted columns in it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from filrouge import folding
from filrouge.errors import InvalidInput
from filrouge.kit.tables.dates import date_readings
from filrouge.kit.tables.numbers import is_missing, readings
from filrouge.kit.tables.records import Record

Aliases = Mapping[str, Iterable[str]]
_HEADER_WITHIN = 50
_PREAMBLE_ROWS = 9
_NOTE = re.compile(r"\([^()]*\)|\[[^][]*\]")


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
    sample: Sequence[Record], header_row: int | None, aliases: Aliases, name: str
) -> tuple[Record | None, int]:
    """The header, if there is one, and the first line that may hold data."""
    if header_row == 0:
        return None, 1
    if header_row:
        header = next((record for record in sample if record.line == header_row), None)
        if header is None:
            raise InvalidInput(f"--header-row {header_row}: no header on that line of {name}.")
        return header, header.line + 1
    header, start = _by_shape(sample)
    if best := known_names(sample, aliases):
        named = [r for r in sample[:_HEADER_WITHIN] if known_names([r], aliases) == best]
        if header not in named and (best > 1 or header is None or named[0].line < start):
            header = named[0]
    return header, header.line + 1 if header else start


def is_figure(cell: str) -> bool:
    return bool(readings(cell) or date_readings(cell))


def _by_shape(sample: Sequence[Record]) -> tuple[Record | None, int]:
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
    if has_labels(full[0]) or _names_periods(full[0], figures, full[1:]):
        return full[0], full[0].line + 1
    return None, full[0].line


def _is_preamble(
    block: Sequence[Record], below: Record, has_labels: Callable[[Record], bool], typed: bool
) -> bool:
    """Whether rows such as `Exported on, 2024-01-31` only lead up to the labels below them."""
    narrower = _filled(below) > max(map(_filled, block))
    gap = below.line > block[-1].line + 1 + sum(cell.count("\n") for cell in block[-1].cells)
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
        if _is_period(cell) and not any(map(_is_period, below)):
            return True
    return False


def _is_period(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell) or date_readings(cell))
