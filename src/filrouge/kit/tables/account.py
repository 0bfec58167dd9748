"""A reading's account of itself: what the terminal prints, JSON holds and the page previews."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from filrouge.kit.tables.messages import Message, Unreadable
from filrouge.kit.texts import local_number

Words = tuple[str, str]  # English, French
FIRST_ROWS = 5
_LINES_LISTED = 20
_LONGEST = 100
_MOST_NOTICES = 50
_REASONS = {
    "title": ("above the table", "au-dessus du tableau", "--header-row"),
    "empty": ("empty rows", "lignes vides", ""),
    "header": ("repeats of the header", "répétitions de l’en-tête", ""),
    "units": ("a row of units", "une ligne d’unités", ""),
    "description": ("descriptions of the columns", "descriptions des colonnes", ""),
    "note": ("notes", "notes", ""),
    "total": ("totals", "totaux", ""),
    "malformed": ("malformed rows", "lignes mal formées", ""),
    "chosen": ("at your request", "à votre demande", ""),
}


@dataclass
class Skipped:
    """Rows left out, by reason: how many, and the first lines where those are known."""

    counts: dict[str, int] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)

    def add(self, reason: str, line: int | None = None, count: int = 1) -> None:
        self.counts[reason] = self.counts.get(reason, 0) + count
        lines = self.lines.setdefault(reason, [])
        if line and len(lines) < _LINES_LISTED:
            lines.append(line)

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "rows": count, "lines": sorted(self.lines[reason])}
            for reason, count in sorted(self.counts.items())
        ]


def left_out(skipped: Mapping[str, Any], why: Words | None = None, flag: str = "") -> Message:
    """An entry of `Skipped.as_json` in words. `flag` is the option that keeps those rows."""
    reason, rows, known = skipped["reason"], skipped["rows"], skipped["lines"]
    english, french, own_flag = _REASONS.get(reason, (*(why or (reason, reason)), ""))
    lines = ", ".join(map(str, known)) + "…" * (len(known) < rows)
    plural = "s" * (rows > 1)
    flag = "" if reason == "chosen" else own_flag or flag
    return Message(
        f"Left out, {english}: {rows:,}" + (f" (line{plural} {lines})." if known else "."),
        f"Écarté, {french} : {local_number(f'{rows:,}', 'fr')}"
        + (f" (ligne{plural} {lines})." if known else "."),
        (flag,) if flag else (),
    )


@dataclass
class Choice:
    """An option of the application's own, which the page offers and `Upload.choices` returns."""

    name: str
    label: Words
    values: Mapping[str, Words] = field(default_factory=dict)  # with none, it is free text
    column: int | None = None  # the index of the column that it is about, if any


@dataclass
class Account:
    """How a file was understood. `read_table` starts one, and the application completes it."""

    name: str
    format: str = "csv"
    compression: str | None = None
    encoding: str | None = None
    accented: str | None = None  # a word by which to judge an encoding that was guessed
    delimiter: str | None = None
    sheet: str | None = None
    other_sheets: Sequence[str] = ()
    header_row: int | None = None  # 0 if there is no header; None if the format has no such row
    decimal: str | None = None
    date_order: str | None = None
    unit: str | None = None
    rows: int = 0  # those that were used
    header: Sequence[str] = ()
    taken: dict[int, str] = field(default_factory=dict)  # a column's index -> what it is taken for
    fields: Sequence[str] = ()  # what `--column` accepts
    labels: dict[str, Words] = field(default_factory=dict)  # of fields, reasons and shown headers
    choices: list[Choice] = field(default_factory=list)
    skipped: Skipped = field(default_factory=Skipped)
    keeping_flag: str = ""  # the option that keeps skipped rows, if there is one
    notices: list[Message] = field(default_factory=list)
    rows_shown: int = FIRST_ROWS  # up to 20, where each row is a result in itself
    _shown_header: Sequence[str] = ()
    _shown_rows: dict[int | None, list[str]] = field(default_factory=dict)

    def take(self, index: int, meaning: str | None) -> None:
        """Record what a column is taken for. None says that it is not used."""
        if meaning is None:
            self.taken.pop(index, None)
        else:
            self.taken[index] = meaning

    def skip(self, reason: str, line: int | None = None, count: int = 1) -> None:
        """Record that rows counted in `rows` are not used after all. `labels` words the reason."""
        self.skipped.add(reason, line, count)
        self.rows = max(self.rows - count, 0)
        self._shown_rows.pop(line, None)

    def notice(self, english: str, french: str, *flags: str) -> None:
        """Record a doubt or a guess, with the flags that settle it."""
        message = Message(english, french, flags)
        if len(self.notices) < _MOST_NOTICES and message not in self.notices:
            self.notices.append(message)

    def show(
        self, header: Sequence[str], rows: Iterable[Iterable[object]], lines: Iterable[int] = ()
    ) -> None:
        """Set the first rows as understood. Only the first few of `rows` are consumed.

        Given their `lines`, a row that is skipped later makes way for the next.
        """
        keys = chain(lines, range(-4 * FIRST_ROWS, 0))
        first = zip(keys, islice(rows, 4 * FIRST_ROWS), strict=False)
        self._shown_header = header
        self._shown_rows = {key: list(map(_short, row)) for key, row in first}

    def refusal(self, english: str, french: str, *flags: str) -> Unreadable:
        """An error to raise, with which the page still shows the columns to correct."""
        error = Unreadable(english, french, *flags)
        error.account = self
        return error

    @contextmanager
    def attached(self) -> Iterator["Account"]:
        """Give this account to any refusal raised inside."""
        try:
            yield self
        except Unreadable as error:
            error.account = error.account or self
            raise

    def messages(self) -> list[Message]:
        skipped = self.skipped.as_json()
        found = [left_out(s, self.labels.get(s["reason"]), self.keeping_flag) for s in skipped]
        return found + self.notices

    def as_json(self, lang: str = "en") -> dict[str, Any]:
        french = lang == "fr"

        def label(key: str) -> str:
            return self.labels[key][french] if key in self.labels else _short(key)

        plain = "name format compression encoding accented delimiter sheet header_row decimal"
        return {
            **{key: getattr(self, key) for key in f"{plain} date_order unit rows".split()},
            "other_sheets": list(self.other_sheets),
            "columns": [
                {
                    "position": index + 1,
                    "header": _short(title),
                    "taken_for": self.taken.get(index),
                    "label": label(self.taken[index]) if index in self.taken else None,
                }
                for index, title in enumerate(self.header)
            ],
            "unused_columns": [
                _short(title) or str(index + 1)
                for index, title in enumerate(self.header)
                if index not in self.taken
            ],
            "skipped_rows": self.skipped.as_json(),
            "first_rows": {
                "header": list(map(label, self._shown_header)),
                "rows": list(self._shown_rows.values())[: self.rows_shown],
            },
            "notices": [message.as_json(lang) for message in self.messages()],
            "fields": [{"name": name, "label": label(name)} for name in self.fields],
            "choices": [
                {
                    "name": choice.name,
                    "label": choice.label[french],
                    "values": [[value, words[french]] for value, words in choice.values.items()],
                    "position": None if choice.column is None else choice.column + 1,
                }
                for choice in self.choices
            ],
        }


def _short(value: object) -> str:
    text = "" if value is None else str(value)
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    return text.encode(errors="replace").decode()
