"""A grid's titles, header, descriptions and notes, told from its data."""

import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import Input, Source, check_width, scan_csv, write_rows
from filrouge.kit.tables import is_missing
from filrouge.kit.tables.account import Skipped
from filrouge.kit.tables.headers import (
    choose_header,
    figure_columns,
    gives_units,
    is_figure,
    is_period,
)
from filrouge.kit.tables.messages import empty, listed
from filrouge.kit.tables.numbers import readings
from filrouge.kit.tables.reader import row_fault
from filrouge.kit.tables.records import SAMPLE_ROWS, Record, lines_of, split_records

_FOOTER_ROWS = 8
LAST_ROWS = 4 * _FOOTER_ROWS
_FOOTNOTE = re.compile(r"[#*©]|(sources?|notes?|champ|lecture) ?:", re.I)


class Layout:
    """Where a grid's header, data and footer are. `head` is the start of a text file."""

    def __init__(
        self,
        records: Iterable[Record],
        file: Input,
        options: ReadOptions,
        width: int = 0,
        head: str = "",
    ) -> None:
        self._file, self._keep = file, options.keep_rows
        self._chosen = set(options.table.skip_rows)
        account = file.account
        account.skipped, account.notices = Skipped(), []
        filled = (r for r in records if not r.blank and r.line not in self._chosen)
        sample = list(islice(filled, SAMPLE_ROWS + min(options.table.header_row or 0, 10_000)))
        if not sample:
            raise empty(file.name)
        check_width(file.name, max(width, *(len(record.cells) for record in sample)))
        header, start = choose_header(sample, options.table.header_row, {}, account)
        body = [record for record in sample if record.line >= start]
        self.start = body[0].line if body else 2**31
        names = header.cells if header else []
        if header and not width and (options.row_names or _has_row_names(header, body, head)):
            names = ["", *names]
            account.notice(
                "The header is one name short, so the first column is taken to have none.",
                "Il manque un nom à l’en-tête : la première colonne est lue comme n’en ayant pas.",
            )
        self.width = width or len(names) or max(len(record.cells) for record in sample)
        account.header = names + [""] * (self.width - len(names))
        self._check_faults(body)
        self.source = Source(
            "", list(account.header), {"header_row": account.header_row}, account.skipped
        )
        written = {i for record in body for i, cell in enumerate(record.cells) if cell}
        # With no header, a column is known by its position alone.
        self.source.written = written if header else set(range(min(written), max(written) + 1))
        self._figures = figure_columns(body[1:] if len(body) > 2 else body)
        if header and not self._keep:
            self.source.aside.append(("header", Record(0, header.cells)))
            if len(body) > 2 and gives_units(body[0], self._figures):
                self.source.aside.append(("units", body.pop(0)))
            described = list(_descriptions(body, self._figures))
            self.source.aside += [("description", record) for record in described]
            if options.table.header_row is None:
                self._doubt_header([r for r in body[len(described) :] if r.cells != header.cells])

    def _doubt_header(self, body: Sequence[Record]) -> None:
        """Words on top of every column of figures may be the real header."""
        for record in reversed(body[: min(_FOOTER_ROWS, len(body) // 2)]):
            cells = [record.cells[i] if i < len(record.cells) else "" for i in self._figures]
            if cells and not any(is_missing(cell) or is_figure(cell) for cell in cells):
                return self._file.account.notice(
                    f"Line {record.line} has words where later rows have figures: it may be the "
                    "header, or a note.",
                    f"La ligne {record.line} a des mots là où les suivantes ont des chiffres : "
                    "c’est peut-être l’en-tête, ou une note.",
                    f"--header-row {record.line}",
                    f"--skip-row {record.line}",
                )

    def _check_faults(self, body: Sequence[Record]) -> None:
        faults = [(r.line, fault) for r in body if (fault := row_fault(r, self.width))]
        if len(faults) > len(body) / 2 and not self._keep:
            account, (line, (english, french)) = self._file.account, faults[0]
            headers = listed(account.header)
            one_more = all(len(record.cells) == self.width + 1 for record in body)
            raise account.refusal(
                f"{account.name}, line {line} and most others: {english}. Its headers: {headers}.",
                f"{account.name}, ligne {line} et la plupart des autres : {french}. "
                f"Ses en-têtes : {headers}.",
                *["--row-names"] * one_more,
                *("--delimiter", "--header-row", "--keep-rows"),
            )

    def widen(self, records: Iterable[Record]) -> None:
        """Give the cells beyond the header columns of their own."""
        over = (r for r in records if r.line >= self.start and any(r.cells[self.width :]))
        line, width = 0, self.width
        for record in over:
            line, width = line or record.line, max(width, len(record.cells))
        if line:
            check_width(self._file.name, width)
            self.source.header += [""] * (width - self.width)
            self.width = width
            self._file.account.notice(
                f"Line {line} is the first with more cells than headers. Such rows fill unnamed "
                "columns, and their other cells may be under the wrong header.",
                f"La ligne {line} est la première à dépasser l’en-tête. Ces lignes remplissent des "
                "colonnes sans nom, et leurs autres cellules sont peut-être décalées.",
                *("--delimiter", "--skip-row"),
            )

    def rewrite(self, records: Iterable[Record]) -> Source:
        """Write the rows as a CSV that any parser reads alike."""
        last: deque[Record] = deque(maxlen=LAST_ROWS)
        skipped, width, lines = self.source.skipped, self.width, array("I")

        def rows() -> Iterator[list[str]]:
            for record in records:
                if record.line in self._chosen:
                    skipped.add("chosen", record.line)
                    continue
                if record.line < self.start:
                    continue
                last.append(record)
                if not record.cells and width > 1:
                    continue  # an empty line is no row
                if record.blank and not self._keep:
                    skipped.add("empty", record.line)
                elif row_fault(record, width) and not self._keep:
                    skipped.add("malformed", record.line)
                else:
                    lines.append(record.line)
                    yield record.cells[:width]

        path = self._file.scratch / "rows.csv"
        write_rows(path, rows(), width, self._file.allowance())
        self.source.scan, self.source.lines = scan_csv(path, width), lambda _: lines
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
            sentence = len(cells) == 1 and " " in cells[0]
            if record.blank:
                if self.width > 2:  # lone sentences under a gap
                    self.source.aside += [("note", note) for note in notes]
                notes = []
            elif (sentence and _FOOTNOTE.match(cells[0])) or self._is_remark(record):
                self.source.aside.append(("note", record))
            elif sentence and len(notes) < _FOOTER_ROWS:
                notes.append(record)
            else:
                return

    def _is_remark(self, record: Record) -> bool:
        """Whether a row that is mostly empty has words where the others have a figure."""
        cells = [cell for cell in record.cells if cell]
        return (
            (len(cells) == 1 or len(cells) < self.width / 2 or len(record.cells) < self.width)
            and not any(map(is_figure, cells))
            and any(" " in record.cells[i] for i in self._figures if i < len(record.cells))
        )


def _has_row_names(header: Record, body: Sequence[Record], head: str) -> bool:
    """Whether R wrote it: quoted headers, over rows that start with a quoted name of their own."""
    lines = head.split("\n")
    return (
        bool(body)
        and all(len(record.cells) == len(header.cells) + 1 for record in body)
        and any(record.cells[-1] for record in body)
        and len({record.cells[0] for record in body}) == len(body)
        and all(lines[r.line - 1][:1] == '"' for r in (header, *body) if r.line < len(lines))
        and header.line < len(lines)
        and all(f'"{name}"' in lines[header.line - 1] for name in header.cells)
    )


def _descriptions(body: Sequence[Record], figures: Sequence[int]) -> Iterator[Record]:
    """The rows that statistical offices put under the header of a series: its code, its date."""
    if len(figures) < 2 or len(body) < 3:
        return
    periods, *values = figures
    later = [r.cells[periods] for r in body[len(body) // 2 :] if periods < len(r.cells)]
    if 2 * sum(map(is_period, later)) <= len(later):
        return
    for record in body[:_FOOTER_ROWS]:
        cells = [*record.cells, *[""] * (figures[-1] + 1)]
        amounts = (c for i in values if readings(c := cells[i]) and not re.match(r"0\d", c))
        if is_missing(cells[periods]) or is_figure(cells[periods]) or any(amounts):
            return
        yield record
