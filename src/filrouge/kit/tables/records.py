"""Delimited text, cut into records that know their line."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.numbers import marks_shown
from filrouge.kit.tables.options import MAX_BYTES

NO_DELIMITER = "\x1f"  # stands in when the file has a single column
SAMPLE_ROWS = 200
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\n|$)', re.IGNORECASE)
_DELIMITERS = "\t;,|"
_QUOTED_CELL = re.compile(rf'(?<![^\n{_DELIMITERS}]) *"(?:[^"]|"")*+" *(?![^\n{_DELIMITERS}])')
_RULE = re.compile(r"[-=_*+:| ]*")


class Record(NamedTuple):
    """The cells of one row, the line where it starts, and whether a quote is left open."""

    line: int
    cells: list[str]
    unclosed: bool = False
    spaced: bool = False  # a space follows its commas, as in a sentence; told of the first lines

    @property
    def blank(self) -> bool:
        """Empty, or a rule drawn across the table."""
        text = "".join(self.cells)
        if text.startswith("```"):  # a table pasted from a chat
            return text[3:] in ("", "csv", "tsv", "text")
        return not text or (bool(_RULE.fullmatch(text)) and ("---" in text or "===" in text))


def split_records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """Every record, blank ones too. A stray quote spoils its own line only."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    source = iter(lines)
    taken: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.pop() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    number, reread = 1, 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                if number == 1 and _DECLARED.match(taken[0]):
                    cells = []
                spaced = number < 20 and delimiter == "," and taken[0].count(", ") == len(cells) - 1
                yield Record(number, [cell.strip() for cell in cells], False, spaced)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            reread += len(taken) - 1
            if reread > 10 * number + 3 * len(taken) or len(again) > 10**7:
                raise Unreadable(
                    f"Line {number}: the quotes do not pair up.",
                    f"Ligne {number} : les guillemets ne vont pas par deux.",
                ) from None
            yield _loose_record(number, taken[0], delimiter)
            again.extend(reversed(taken[1:]))
            number += 1
            taken.clear()


def _loose_record(number: int, line: str, delimiter: str) -> Record:
    """A line typed by hand, where a cell may start with a quoted word."""
    d = re.escape(delimiter)
    found = re.findall(rf' *"((?:[^"]|"")*+)" *{d}|([^{d}]*){d}', line.rstrip("\n") + delimiter)
    cells = [(quoted.replace('""', '"') or bare).strip() for quoted, bare in found]
    unclosed = any(bare.lstrip().startswith('"') and bare.count('"') % 2 for _, bare in found)
    return Record(number, cells, unclosed)


def lines_of(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def find_delimiter(text: str, known_names: Callable[[list[Record]], int] = lambda _: 0) -> str:
    """The delimiter that shows the most known headers, then the most regular rows."""
    if declared := _DECLARED.match(text):
        return declared[1]
    # What a quoted cell holds says nothing of the file, but what stands around it does.
    head = _QUOTED_CELL.sub(
        lambda cell: re.sub(f"[\n{_DELIMITERS}]", " ", cell[0]), text[:1_000_000]
    )

    samples = {
        d: _sample(head, d) for d in [*_DELIMITERS, NO_DELIMITER] if d in head + NO_DELIMITER
    }
    in_numbers = any(_shows_decimal_commas(s) for d, s in samples.items() if d in "\t;|")

    def score(delimiter: str) -> tuple[int, float, int]:
        sample = samples[delimiter]
        if not sample or (delimiter == "," and in_numbers):
            return known_names(sample), -1, 0
        regularity = 0.01 if delimiter == NO_DELIMITER else _regularity(sample)
        quotes_left = sum('"' in cell for record in sample for cell in record.cells)
        return known_names(sample), regularity, -quotes_left

    # On a tie the comma loses: it is the one that also occurs in numbers and sentences.
    return max(samples, key=score)


def _sample(head: str, delimiter: str) -> list[Record]:
    records = (r for r in split_records(lines_of(head), delimiter) if not r.blank)
    try:
        return list(islice(records, SAMPLE_ROWS))
    except Unreadable:
        return []


def _shows_decimal_commas(sample: list[Record]) -> bool:
    """Whether, cut so, the rows with a comma mostly have it in a number such as -13,50."""
    rows = [record.cells for record in sample if any("," in cell for cell in record.cells)]
    split = [cells for cells in rows if len(cells) > 1]
    # `id,tags` above `1,2|3` is a header that only the comma cuts.
    if not rows or (len(rows[0]) == 1 and rows[0][0].count(",") == rows[-1][0].count(",")):
        return False
    return 2 * sum("," in marks_shown(cells) for cells in split) > len(rows)


def _regularity(sample: list[Record]) -> float:
    first = next((i for i, record in enumerate(sample) if len(record.cells) > 1), None)
    if first is None:
        return 0
    widths = Counter(len(record.cells) for record in sample[first:])
    alone = widths.pop(1, 0)
    if (
        first
        and (
            alone >= widths.total()
            or len(sample) == first + 1
            # One name above 1,5 and 2,25 is a column of decimals.
            or all(re.fullmatch(r"[-−(]?[\d .\xa0\u202f]+", r.cells[0]) for r in sample[first:])
        )
    ):
        return 0
    return (widths.total() + max(widths.values())) / len(sample)
