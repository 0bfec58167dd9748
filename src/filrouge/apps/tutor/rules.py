"""A learner's progress in one theme, and how each answer changes it."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from filrouge.apps.tutor import placement
from filrouge.apps.tutor.placement import LEVELS
from filrouge.apps.tutor.questions import readable
from filrouge.apps.tutor.review import Review, reschedule

STREAK = 2
MISSED_WORDS_KEPT = 20
SUCCESSES_TO_RETIRE = 5
ANSWERS_CHARTED = 30


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Progress(BaseModel):
    level: int = Field(default=LEVELS[0], ge=LEVELS[0], le=LEVELS[-1])
    right: int = 0
    wrong: int = 0
    # Right answers in a row, or minus the wrong ones.
    streak: int = 0
    placed: bool = False
    placement: list[tuple[int, bool]] = []
    review: dict[str, Review] = {}
    last_answer: datetime | None = None
    # The level after each of the last answers, negative for a miss.
    recent: list[int] = []

    @property
    def level_to_ask(self) -> int:
        return self.level if self.placed else placement.estimate(self.placement)

    @property
    def earned_level(self) -> int:
        """The level, without the benefit of the doubt that an unfinished placement gives."""
        if self.placed:
            return self.level
        passed = (level for level, correct in self.placement if correct)
        return min(self.level, max(passed, default=LEVELS[0]))

    def to_review(self) -> list[str]:
        """The notions to review, soonest due first."""
        return sorted(self.review, key=lambda notion: self.review[notion].due)

    def due(self, when: datetime) -> list[str]:
        return [notion for notion in self.to_review() if self.review[notion].due <= when]

    def summary(self) -> dict[str, Any]:
        return {
            "level": self.level,
            "right": self.right,
            "wrong": self.wrong,
            "to_review": list(map(readable, self.to_review())),
        }

    def record_graded(
        self, notion: str, level: int, correct: bool, when: datetime, question: str | None = None
    ) -> None:
        """Count an answer that Python graded, to a question of that `level`."""
        self._count(notion, correct, when, question)
        if self.placed:
            self._follow_streak(correct)
        else:
            self.placement.append((level, correct))
            self.level = placement.estimate(self.placement)
            if placement.is_settled(self.placement):
                self.settle_at(self.level)
        self._chart(correct)

    def record_card(self, notion: str, known: bool, when: datetime, question: str) -> None:
        """Count a card. The learner grades it, so the level does not hear of it."""
        self._count(notion, known, when, question)
        self._chart(known)

    def record_judged(self, notion: str, correct: bool, when: datetime) -> None:
        """Count an answer that the calling program judged.

        Its word places nobody, and never completes a rise.
        """
        self._count(notion, correct, when, None)
        if self.placed and not (correct and self.streak == STREAK - 1):
            self._follow_streak(correct)
        self._chart(correct)

    def record_opinion(self, notion: str, correct: bool, when: datetime) -> None:
        """Count an answer that a model judged. It may be wrong, so the level does not hear of it.

        Nor does its praise put off the review of a notion that was missed in the bank.
        """
        review = self.review.get(notion)
        self._count(notion, correct, when, None)
        if correct and review and review.question:
            self.review[notion] = review
        self._chart(correct)

    def settle_at(self, level: int) -> None:
        self.level, self.streak, self.placed, self.placement = level, 0, True, []

    def _count(self, notion: str, correct: bool, when: datetime, question: str | None) -> None:
        self.right += correct
        self.wrong += not correct
        self.last_answer = when
        missed = None if correct else question
        if review := reschedule(self.review.get(notion), correct, when, missed):
            self.review[notion] = review
        else:
            self.review.pop(notion, None)

    def _chart(self, correct: bool) -> None:
        self.recent = [*self.recent, self.level if correct else -self.level][-ANSWERS_CHARTED:]

    def _follow_streak(self, correct: bool) -> None:
        self.streak = max(self.streak, 0) + 1 if correct else min(self.streak, 0) - 1
        if abs(self.streak) >= STREAK:
            self.settle_at(placement.nearest_level(self.level + (1 if correct else -1)))


def with_missed_word(missed: list[str], word: str) -> list[str]:
    """The last missed words, each once, the latest last."""
    return [*(each for each in missed if each != word), word][-MISSED_WORDS_KEPT:]
