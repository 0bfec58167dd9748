"""What a reader gives back."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypedDict

from filrouge.apps.tutor.faults import Faulty, words_of
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.readers.pictures import Pictures
from filrouge.kit.tables import Account, Unreadable

MAX_QUESTIONS = 200_000
_MOST_REASONS = 20


class Skipped(TypedDict):
    line: int
    reason: str


@dataclass
class Parsed:
    """A file's questions with their pictures, the entries that were skipped, and its account."""

    account: Account = field(default_factory=lambda: Account(""))
    questions: list[Question] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    pictures: Pictures = field(default_factory=Pictures)
    _lines: dict[Question, int] = field(default_factory=dict, repr=False)
    _notions: dict[str, str] = field(default_factory=dict, repr=False)

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Read one question: a `ValueError` skips it, with its line, and the rest goes on."""
        if len(self.questions) + len(self.skipped) >= MAX_QUESTIONS:
            raise Unreadable(
                f"The file has more than {MAX_QUESTIONS} questions: split it.",
                f"Le fichier a plus de {MAX_QUESTIONS} questions : scindez-le.",
            )
        try:
            yield
        except Unreadable:
            raise
        except ValueError as error:
            self.skip(line, *words_of(error))

    def skip(self, line: int, english: str, french: str) -> None:
        self.skipped.append({"line": line, "reason": english})
        counts = self.account.skipped.counts
        if english not in counts and len(counts) >= _MOST_REASONS:
            english, french = "for other faults", "pour d’autres défauts"
        self.account.labels[english] = (english, french)
        self.account.skip(english, line)

    def add(self, question: Question, line: int) -> None:
        # "Loops" and "loops." are one notion to review, under its first spelling.
        key = " ".join(unicodedata.normalize("NFKC", question.notion).casefold().split())
        notion = self._notions.setdefault(key.rstrip("."), question.notion)
        if notion != question.notion:
            question = question.model_copy(update={"notion": notion})
        if first := self._lines.get(question):
            raise Faulty(
                f"the same question is on line {first}", f"la même question est à la ligne {first}"
            )
        self._lines[question] = line
        self.questions.append(question)


def quoted(text: str) -> str:
    """A short extract for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
