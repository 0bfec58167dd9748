"""CSV files and workbooks, as rows that DuckDB can scan."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.layout import LAST_ROWS, Layout
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import Input, Source, scan_csv
from filrouge.apps.data.reading.text_files import CHUNK, TextFile
from filrouge.kit.tables.formats import refuse_markup
from filrouge.kit.tables.numbers import Numeric, marks_shown
from filrouge.kit.tables.records import NO_DELIMITER, Record, find_delimiter, split_records
from filrouge.kit.tables.text import accented_word, read_bytes
from filrouge.kit.tables.workbook import read_sheet

DIRECT_FROM_BYTES = 4_000_000
_FOLLOWED = 200_000  # characters


def csv_sources(file: Input, options: ReadOptions, job: Job) -> Iterator[Source]:
    """Ways to read the file: for a large one DuckDB's strict parser, then the tolerant one."""
    path, account = file.path, file.account
    text = TextFile(path, file.name, options.table.encoding, job)
    head = "".join(islice(text.chunks(), 2))
    account.encoding, account.accented = text.encoding, accented_word(head, text.encoding)
    if not options.table.delimiter:
        refuse_markup(head, file.name)
    delimiter = options.table.delimiter or find_delimiter(head)
    account.delimiter = shown = None if delimiter == NO_DELIMITER else delimiter

    def records(progress: tuple[float, float] | None = None) -> Iterator[Record]:
        return split_records(text.lines(progress), delimiter)

    def layout() -> Layout:
        found = Layout(records(), file, options, head=head[:_FOLLOWED])
        found.source.read_as |= {"format": "csv", "encoding": text.encoding, "delimiter": shown}
        found.source.points_are_decimal = shown in (",", None)
        return found

    if path.stat().st_size >= DIRECT_FROM_BYTES and not options.table.skip_rows:
        direct = layout()
        above = head.split("\n", direct.start - 1)[:-1]
        # DuckDB's `skip` may count a cell that spans lines differently.
        if not any(line.count('"') % 2 for line in above):
            if text.encoding != "utf-8":
                path = file.scratch / "utf-8.csv"
                with path.open("w", encoding="utf-8", errors="replace", newline="") as copy:
                    copy.writelines(text.chunks((0, 0.05)))
            direct.source.scan = scan_csv(path, direct.width, delimiter, direct.start - 1)
            direct.source.lines = partial(_lines_if_one_each, path, direct.start)
            direct.follow(head[:_FOLLOWED], delimiter)
            direct.find_footer(_last_records(path, delimiter))
            yield direct.source
    tolerant = layout()
    if options.keep_rows:
        tolerant.widen(records())
    yield tolerant.rewrite(records((0, 0.3)))


def workbook_source(file: Input, options: ReadOptions) -> Source:
    data, account = read_bytes(file.path), file.account
    records, sheet, others = read_sheet(
        data, file.name, options.table.sheet, {}, account, file.size
    )
    layout = Layout(records, file, options, max((len(r.cells) for r in records), default=0))
    layout.source.read_as |= {"format": account.format, "sheet": sheet, "other_sheets": others}
    typed = (cell for record in records for cell in record.cells)
    if {options.table.decimal or mark for mark in marks_shown(typed) or [None]} == {","}:
        # Numbers take the form of those that were typed as text beside them.
        layout.source.usual_mark = ","
        for record in records:
            cells = record.cells
            cells[:] = [c.replace(".", ",") if isinstance(c, Numeric) else c for c in cells]
    return layout.rewrite(_with_gaps(records))


def _lines_if_one_each(path: Path, start: int, rows: int) -> range | None:
    """DuckDB tells no lines, but they follow if no row spans two and none is blank."""
    ends, last = 0, b"\n"
    with path.open("rb") as file:
        while data := file.read(CHUNK):
            ends, last = ends + data.count(b"\n"), data[-1:]
    lines = range(start, ends + 1 + (last != b"\n"))
    return lines if len(lines) == rows else None


def _last_records(path: Path, delimiter: str) -> list[Record]:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - CHUNK // 16, 0))
        lines = file.read().decode("utf-8", "replace").splitlines()[1:][-LAST_ROWS:]
    return [Record(0, record.cells) for record in split_records(lines, delimiter)]


def _with_gaps(records: list[Record]) -> Iterator[Record]:
    previous = 0
    for record in records:
        yield from (Record(line, [""]) for line in range(previous + 1, record.line))
        yield record
        previous = record.line
