"""Which choices a table's answer names. "2" may be a text or a position: the column tells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.readers.parsed import quoted
from filrouge.kit.tables import Account

# A lone bar; `a || b` and `a \| b` are text.
BAR = r"(?<![|\\])\|(?!\|)"
READINGS = {
    "text": ("the text of a choice", "le texte d’un choix"),
    "letter": ("the letter of a choice", "la lettre d’un choix"),
    "position": ("the position of a choice, from 1", "la position d’un choix, à partir de 1"),
    "index": ("the position of a choice, from 0", "la position d’un choix, à partir de 0"),
}

_LIST_SEPARATORS = (BAR, "\n", ";", " / ", ",")
_LEAD = re.compile(r"(?:option|choice|choix|answer|r[ée]ponse|proposition)[ _]?(?=\w{1,2}$)")

# The choices, and the right ones among them.
Picked = tuple[list[str], frozenset[str]]


@dataclass
class Entry:
    """One row's answer, and the ways to read its choices, the likeliest first."""

    line: int
    answer: str
    lists: list[list[str]]

    @cached_property
    def readings(self) -> dict[str, Picked]:
        found: dict[str, Picked] = {}
        for choices in map(_without_labels, self.lists):
            for reading in READINGS:
                if right := _named(self.answer, choices, reading):
                    found[reading] = (list(filter(None, choices)), right)
            if found:
                break
        return found

    def picked(self, reading: str, *, forced: bool) -> Picked:
        if not self.lists:
            raise Faulty(
                "there is only one choice: separate them with |",
                "il n’y a qu’un choix : séparez-les par |",
            )
        if reading in self.readings:
            return self.readings[reading]
        # Among numbers, a number that is not listed is a mistake, not a position.
        numeric = any(text.isdigit() for text in self.lists[0])
        others = ["text", "letter", *([] if numeric or reading == "index" else ["position"])]
        for other in () if forced else others:
            if other in self.readings:
                return self.readings[other]
        raise Faulty(
            f"the answer {quoted(self.answer)} is not one of the choices",
            f"la réponse {quoted(self.answer)} n’est pas l’un des choix",
        )


def reading_of(entries: Sequence[Entry], header: str, account: Account) -> str:
    """The reading that fits the most rows. If two fit alike and disagree, the file is refused."""
    fits = Counter(reading for entry in entries for reading in entry.readings)
    # Counting from 0 also fits a column that happens never to name its last choice.
    if not any(entry.answer == "0" for entry in entries) and "index" not in header.lower():
        del fits["index"]
    best = [reading for reading in READINGS if fits[reading] == max(fits.values(), default=0) > 0]
    if "position" in best and "(s)" in header:  # Kahoot's template
        return "position"
    for entry in entries:
        rights = {entry.readings[each][1]: each for each in best if each in entry.readings}
        if len(rights) > 1:
            one, other = (quoted("; ".join(sorted(right))) for right in list(rights)[:2])
            raise account.refusal(
                f"{account.name}, line {entry.line}: the answer {quoted(entry.answer)} names "
                f"either {one} or {other}.",
                f"{account.name}, ligne {entry.line} : la réponse {quoted(entry.answer)} désigne "
                f"soit {one}, soit {other}.",
                *(f"--answer-is {reading}" for reading in rights.values()),
            )
    return best[0] if best else "text"


def lists_in(cell: str) -> list[list[str]]:
    """The ways to read a cell as a list, the likeliest first."""
    return [parts for each in _LIST_SEPARATORS if len(parts := split(cell, each)) > 1]


def split(cell: str, separator: str) -> list[str]:
    return [part.strip().replace("\\|", "|") for part in re.split(separator, cell) if part.strip()]


def _without_labels(choices: list[str]) -> list[str]:
    """The tutor labels choices itself, so "A) red", "B) blue" lose theirs."""
    labels = zip(ascii_uppercase, filter(None, choices), strict=False)
    if all(text[:3].upper() in (f"{label}) ", f"{label}. ") for label, text in labels):
        return [text[3:].strip() for text in choices]
    return choices


def _named(answer: str, choices: list[str], reading: str) -> frozenset[str]:
    if reading == "text":
        by_text = {text.casefold(): text for text in choices} | {text: text for text in choices}
        for parts in [[answer], *lists_in(answer)]:
            if all(right := [by_text.get(p) or by_text.get(p.casefold(), "") for p in parts]):
                return frozenset(right)
        return frozenset()
    first = {"position": 1, "index": 0}.get(reading)
    marks = ascii_lowercase if first is None else map(str, range(first, len(choices) + 1))
    by_mark = dict(zip(marks, choices, strict=False))
    text = re.sub(r"^\(?(\w)[.)]( .*)?$|^(\d+)[.,]0$", r"\1\3", _LEAD.sub("", answer.casefold()))
    # A French spreadsheet makes the number 1.2 of "1,2".
    parts = re.split(r"(?:[\s,;|.&+]|\band\b|\bet\b)+", text)
    if first is None and answer.isupper() and list(text) == sorted(set(text)):
        parts = list(text)  # as in "AC"
    right = [by_mark.get(part, "") for part in parts]
    return frozenset(right if all(right) else ())
