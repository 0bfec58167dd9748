"""What a reader gives back."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypedDict

from pydantic import ValidationError

from filrouge.apps.tutor.questions import Question
from filrouge.errors import InvalidInput

MAX_QUESTIONS = 200_000


class Skipped(TypedDict):
    line: int
    reason: str


@dataclass
class Parsed:
    """A file's questions, and the entries that were skipped."""

    questions: list[Question] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    _lines: dict[Question, int] = field(default_factory=dict, repr=False)
    _notions: dict[str, str] = field(default_factory=dict, repr=False)

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Read one question: a `ValueError` skips it, with its line, and the rest goes on."""
        if len(self.questions) + len(self.skipped) >= MAX_QUESTIONS:
            raise InvalidInput(f"The file has more than {MAX_QUESTIONS} questions: split it.")
        try:
            yield
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            self.skipped.append({"line": line, "reason": reason})
        except ValueError as error:
            self.skipped.append({"line": line, "reason": str(error)})

    def add(self, question: Question, line: int) -> None:
        # "Loops" and "loops." are one notion to review, under its first spelling.
        key = " ".join(unicodedata.normalize("NFKC", question.notion).casefold().split())
        notion = self._notions.setdefault(key.rstrip("."), question.notion)
        if notion != question.notion:
            question = question.model_copy(update={"notion": notion})
        if question in self._lines:
            raise ValueError(f"the same question is on line {self._lines[question]}")
        self._lines[question] = line
        self.questions.append(question)


def quoted(text: str) -> str:
    """A short extract for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
