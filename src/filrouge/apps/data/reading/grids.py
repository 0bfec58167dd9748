"""CSV files and workbooks, with their titles, notes and totals told from their data."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import Skipped, Source, check_width, scan_csv, write_rows
from filrouge.apps.data.reading.text_files import CHUNK, TextFile
from filrouge.errors import InvalidInput
from filrouge.kit.tables import is_missing
from filrouge.kit.tables.headers import choose_header, figure_columns, is_figure
from filrouge.kit.tables.numbers import Numeric, marks_shown
from filrouge.kit.tables.reader import row_fault
from filrouge.kit.tables.records import (
    NO_DELIMITER,
    SAMPLE_ROWS,
    Record,
    find_delimiter,
    lines_of,
    split_records,
)
from filrouge.kit.tables.text import read_bytes
from filrouge.kit.tables.workbook import read_sheet

DIRECT_FROM_BYTES = 4_000_000
_FOOTER_ROWS = 8
_FOLLOWED = 200_000  # characters
_TOTAL = re.compile(r"(grand )?(totals?|totaux|sum|somme|ensemble)( g[ée]n[ée]ral)? ?:?", re.I)
_FOOTNOTE = re.compile(r"[#*©]|(sources?|notes?|champ|lecture) ?:", re.I)


def csv_sources(
    path: Path, name: str, options: ReadOptions, scratch: Path, job: Job
) -> Iterator[Source]:
    """Ways to read the file: for a large one DuckDB's strict parser, then the tolerant one."""
    file = TextFile(path, name, options.table.encoding, job)
    head = "".join(islice(file.chunks(), 2))
    delimiter = options.table.delimiter or find_delimiter(head)

    def records(progress: tuple[float, float] | None = None) -> Iterator[Record]:
        return split_records(file.lines(progress), delimiter)

    def layout() -> _Layout:
        found = _Layout(records(), name, options)
        shown = None if delimiter == NO_DELIMITER else delimiter
        found.source.read_as |= {"format": "csv", "encoding": file.encoding, "delimiter": shown}
        found.source.points_are_decimal = shown in (",", None)
        return found

    if path.stat().st_size >= DIRECT_FROM_BYTES:
        direct = layout()
        above = head.split("\n", direct.start - 1)[:-1]
        # DuckDB's `skip` may count a cell that spans lines differently.
        if not any(line.count('"') % 2 for line in above):
            if file.encoding != "utf-8":
                path = scratch / "utf-8.csv"
                with path.open("w", encoding="utf-8", errors="replace", newline="") as copy:
                    copy.writelines(file.chunks((0, 0.05)))
            direct.source.scan = scan_csv(path, direct.width, delimiter, direct.start - 1)
            direct.follow(head[:_FOLLOWED], delimiter)
            direct.find_footer(_last_records(path, delimiter))
            yield direct.source
    yield layout().rewrite(records((0, 0.3)), scratch)


def workbook_source(path: Path, name: str, options: ReadOptions, scratch: Path) -> Source:
    records, sheet, others = read_sheet(read_bytes(path), name, options.table.sheet, {})
    layout = _Layout(records, name, options, max((len(r.cells) for r in records), default=0))
    layout.source.read_as |= {"format": "xlsx", "sheet": sheet, "other_sheets": others}
    typed = (cell for record in records for cell in record.cells)
    if {options.table.decimal or mark for mark in marks_shown(typed) or [None]} == {","}:
        # Numbers take the form of those that were typed as text beside them.
        layout.source.usual_mark = ","
        for record in records:
            cells = record.cells
            cells[:] = [c.replace(".", ",") if isinstance(c, Numeric) else c for c in cells]
    return layout.rewrite(_with_gaps(records), scratch)


class _Layout:
    """Where a grid's header, data and footer are."""

    def __init__(
        self, records: Iterable[Record], name: str, options: ReadOptions, width: int = 0
    ) -> None:
        filled = (record for record in records if not record.blank)
        sample = list(islice(filled, SAMPLE_ROWS + min(options.table.header_row or 0, 10_000)))
        if not sample:
            raise InvalidInput(f"{name} is empty.")
        check_width(name, max(width, *(len(record.cells) for record in sample)))
        header, self.start = choose_header(sample, options.table.header_row, {}, name)
        body = [record for record in sample if record.line >= self.start]
        self.start = body[0].line if body else 2**31
        names = header.cells if header else []
        self.width = width or len(names) or max(len(record.cells) for record in sample)
        self._keep = options.keep_rows
        faulty = [record for record in body if row_fault(record, self.width)]
        if len(faulty) > len(body) / 2 and not self._keep:
            fault = row_fault(faulty[0], self.width)
            raise InvalidInput(
                f"{name}, line {faulty[0].line} and most others: {fault}. "
                "See --delimiter, --header-row and --keep-rows."
            )
        self.source = Source(
            "",
            names + [""] * (self.width - len(names)),
            {"header_row": header.line if header else 0},
            Skipped(),
        )
        written = {i for record in body for i, cell in enumerate(record.cells) if cell}
        # With no header, a column is known by its position alone.
        self.source.written = written if header else set(range(min(written), max(written) + 1))
        for record in sample:
            if record.line < self.start and record is not header:
                self.source.skipped.add("title", record.line)
        if header and not self._keep:
            self.source.aside.append(("header", Record(0, names)))
            if len(body) > 2 and _gives_units(body[0], figure_columns(body[1:])):
                self.source.aside.append(("units", body[0]))

    def rewrite(self, records: Iterable[Record], scratch: Path) -> Source:
        """Write the rows as a CSV that any parser reads alike."""
        last: deque[Record] = deque(maxlen=4 * _FOOTER_ROWS)
        skipped, width = self.source.skipped, self.width

        def rows() -> Iterator[list[str]]:
            for record in records:
                if record.line < self.start:
                    continue
                last.append(record)
                if not record.cells and width > 1:
                    continue  # an empty line is no row
                if self._keep:
                    beyond = ",".join(record.cells[width - 1 :]).rstrip(",")
                    yield [*record.cells[: width - 1], beyond]
                elif record.blank:
                    skipped.add("empty", record.line)
                elif row_fault(record, width):
                    skipped.add("malformed", record.line)
                else:
                    yield record.cells[:width]

        write_rows(scratch / "rows.csv", rows(), width)
        self.source.scan = scan_csv(scratch / "rows.csv", width)
        self.find_footer(list(last))
        return self.source

    def follow(self, head: str, delimiter: str) -> None:
        """Have DuckDB do what the tolerant parser would, where the first rows show the need."""
        if ("\t" in head and delimiter != "\t") or re.search(r'\n"[,;|\t\n]|[,;|\t]"\n', head):
            trimmed = "trim(COLUMNS(*), ' \t\r\n')"
            self.source.scan = f"(SELECT {trimmed} FROM {self.source.scan})"
        if self._keep:
            return
        first = islice(split_records(lines_of(head), delimiter), SAMPLE_ROWS)
        rules = {tuple(r.cells) for r in first if r.blank and any(r.cells)}
        self.source.aside += [("empty", Record(0, list(cells))) for cells in sorted(rules)]

    def find_footer(self, last: Sequence[Record]) -> None:
        if self._keep or self.width == 1:
            return
        notes: list[Record] = []
        for record in reversed(last):
            cells = [cell for cell in record.cells if cell]
            if record.blank:
                if self.width > 2:  # lone sentences under a gap
                    self.source.aside += [("note", note) for note in notes]
                notes = []
            elif len(cells) == 1 and _FOOTNOTE.match(cells[0]) and " " in cells[0]:
                self.source.aside.append(("note", record))
            elif len(cells) == 1 and " " in cells[0] and len(notes) < _FOOTER_ROWS:
                notes.append(record)
            else:
                if any(map(_TOTAL.fullmatch, cells[:2])):
                    self.source.aside.append(("total", record))
                return


def _gives_units(record: Record, figures: list[int]) -> bool:
    """Whether a row is like `, (kg), (€)`: short words above figures, and nothing else."""
    filled = {i: cell for i, cell in enumerate(record.cells) if not is_missing(cell)}
    return (
        any(index in figures for index in filled)
        and not any(is_figure(cell) or len(cell) > 16 for cell in filled.values())
        and all(index in figures or cell[0] in "([" for index, cell in filled.items())
    )


def _last_records(path: Path, delimiter: str) -> list[Record]:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - CHUNK // 16, 0))
        lines = file.read().decode("utf-8", "replace").splitlines()[1:][-4 * _FOOTER_ROWS :]
    return [Record(0, record.cells) for record in split_records(lines, delimiter)]


def _with_gaps(records: list[Record]) -> Iterator[Record]:
    previous = 0
    for record in records:
        yield from (Record(line, [""]) for line in range(previous + 1, record.line))
        yield record
        previous = record.line
