"""Cards with no header, as Quizlet exports them: a front, a separator, a back."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from filrouge.apps.tutor.readers.columns import COLUMNS, LABELS
from filrouge.kit.tables import Account, BadCell, Row, Table, TableOptions, read_table, read_text

_SIDES = {"question": 0, "answer": 1}
_DASH = re.compile(r" [-–—=:] | ?(?:::|=>|->|→) ?")
_MOSTLY = 0.8


def read_cards(path: Path, options: TableOptions, table: Table) -> Table | None:
    """`table` again, as two sides. None if it has too many columns to tell which those are."""
    if options.columns:
        return None
    if table.account.encoding and not options.delimiter and not options.header_row:
        text = read_text(path, options.encoding)
        if cards := _with_own_separators(text, options, table):
            return cards
    plain = replace(options, header_row=options.header_row or 0)
    table = read_table(path, plain, columns={}, skip_faulty=True)
    widths = Counter(sum(map(bool, row.cells)) for row in table.rows)
    usual = max((width for width in widths if width > 1), key=widths.__getitem__, default=0)
    # After a tab, a third column is a remark. After a comma, it may be the rest of the back.
    is_cut_surely = table.account.delimiter not in (",", ";")
    if not 2 <= usual <= (3 if table.account.delimiter == "\t" else 2):
        return None
    filled = Counter(at for row in table.rows for at, cell in enumerate(row.cells) if cell)
    front, back = sorted(at for at, _ in filled.most_common(usual))[:2]
    rows, account = [], table.account
    for row in table.rows:
        if is_cut_surely or not any(row.cells[back + 1 :]):
            rows.append(row)
        else:
            account.skip("malformed", row.line)
            reasons = "it has more than two sides; quote them", "elle a plus de deux faces"
            table.faults.append(BadCell(table.name, row.line, *reasons))
    return _as_cards(replace(table, rows=rows), {"question": front, "answer": back})


def _with_own_separators(text: str, options: TableOptions, table: Table) -> Table | None:
    """Quizlet also writes a dash between the sides, and a semicolon between the cards."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    separator = _DASH
    if len(lines) == 1 and lines[0][1].strip("; ").count(";"):
        lines = list(enumerate(filter(str.strip, lines[0][1].split(";")), 1))
        separator = re.compile(
            "\t" if "\t" in text else _DASH.pattern if _DASH.search(text) else ","
        )
    elif "\t" in text or (len(table.header) == 2 and _is_regular(table)):
        return None
    cut = [(n, [side.strip() for side in separator.split(line, 1)]) for n, line in lines]
    if sum(len(sides) == 2 for _, sides in cut) < _MOSTLY * len(cut):
        return None
    rows = [Row(n, tuple(sides), _SIDES) for n, sides in cut if n not in options.skip_rows]
    read = table.account
    account = Account(read.name, "cards", read.compression, read.encoding, read.accented)
    account.header, account.rows = ("", ""), len(rows)
    return _as_cards(Table(read.name, ("", ""), None, {}, rows, [], table.read_as, account), _SIDES)


def _is_regular(table: Table) -> bool:
    return not table.faults and all(all(row.cells) for row in table.rows)


def _as_cards(table: Table, sides: dict[str, int]) -> Table:
    account = table.account
    account.taken = {at: field for field, at in sides.items()}
    account.fields, account.labels = (
        list(COLUMNS) if account.format != "cards" else [],
        dict(LABELS),
    )
    if table.header_line is None and table.rows:
        line = table.rows[0].line
        account.notice(
            f"No header is recognised, so line {line} is a card: its first side is asked.",
            f"Aucun en-tête n’est reconnu : la ligne {line} est une carte, dont la première face "
            "est demandée.",
            f"--skip-row {line}",
        )
    return replace(table, columns=sides)
