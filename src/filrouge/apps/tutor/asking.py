"""Which question one learner gets next, and what the bank keeps of the answer."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from filrouge.apps.tutor import placement
from filrouge.apps.tutor.bank import Row
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.review import Review
from filrouge.apps.tutor.rules import SUCCESSES_TO_RETIRE
from filrouge.apps.tutor.state import OpenQuestion
from filrouge.sql import Transaction

_OLDEST_CONSIDERED = 80
_LONGEST_KEPT = 200
_MINE = "s.app_name = ? AND s.user_id = ?"


@dataclass(frozen=True)
class Learner:
    """One learner's view of one theme, within a transaction. Each query follows an index."""

    tx: Transaction
    app_name: str
    user_id: str
    theme: str
    # The ids of questions not to draw.
    avoided: Sequence[str] = ()

    async def for_review(self, notion: str, review: Review, level: int) -> Row | None:
        """A new question on the notion, else the one that was missed, else any on it."""
        if rows := await self._unseen("notion", notion, _OLDEST_CONSIDERED):
            return min(rows, key=lambda row: abs(row["level"] - level))
        # By id, since an import may have renamed its notion.
        rows = await self._seen("s.question_id = ?", review.question or "")
        rows = rows or await self._seen("q.notion = ?", notion)
        return rows[0] if rows else None

    async def at_level(self, level: int) -> Row | None:
        """The nearest unseen question, else one from long ago. None if all are retired."""
        for nearby in sorted(placement.LEVELS, key=lambda other: abs(other - level)):
            if rows := await self._unseen("level", nearby, 1):
                return rows[0]
        rows = await self._seen("s.theme = ?", self.theme)
        if not rows or rows[0]["ticket"] is None:  # shown once, and never answered
            return rows[0] if rows else None
        older_half = rows[: (len(rows) + 1) // 2]
        return min(older_half, key=lambda row: (-row["missed"], abs(row["level"] - level)))

    async def mark_asked(self, question_id: str) -> None:
        await self.tx.execute(
            "INSERT INTO tutor_seen (app_name, user_id, question_id, theme, asked_at) "
            "VALUES (?, ?, ?, ?, ?) ON CONFLICT (app_name, user_id, question_id) "
            "DO UPDATE SET asked_at = excluded.asked_at",
            *(self.app_name, self.user_id, question_id, self.theme, time.time()),
        )

    async def mark_answered(
        self, asked: OpenQuestion, question: Question, given: str, correct: bool, ability: int
    ) -> int:
        """Return the learner's successes on it. A ticket that comes again changes nothing.

        This commits before the state does, so after a crash between the two it is run again.
        """
        question_id, ticket = asked.id, asked.ticket
        key = (self.app_name, self.user_id, question_id)
        where = "app_name = ? AND user_id = ? AND question_id = ?"
        await self.mark_asked(question_id)
        [seen] = await self.tx.fetch(f"SELECT * FROM tutor_seen WHERE {where}", *key)
        if seen["ticket"] == ticket:
            return int(seen["successes"])
        successes = int(seen["successes"]) + correct
        await self.tx.execute(
            "UPDATE tutor_seen SET ticket = ?, successes = ?, missed = ?, retired = ? "
            f"WHERE {where}",
            *(ticket, successes, int(not correct), int(is_retired(question, successes)), *key),
        )
        if seen["first_missed"] is None and not question.is_card:
            await self.tx.execute(
                f"UPDATE tutor_seen SET first_missed = ?, first_given = ? WHERE {where}",
                *(int(not correct), None if correct else _storable(given), *key),
            )
        if seen["ticket"] is None and question.level is None and not question.is_card:
            await self._calibrate(question_id, correct, ability)
        return successes

    async def _calibrate(self, question_id: str, correct: bool, ability: int) -> None:
        # Counting first takes the row's lock, so that no other learner's step is lost.
        count = "UPDATE tutor_questions SET learners = learners + 1 WHERE id = ?"
        await self.tx.execute(count, question_id)
        for row in await self.tx.fetch("SELECT * FROM tutor_questions WHERE id = ?", question_id):
            moved = placement.adjust_difficulty(
                row["difficulty"], row["learners"], ability, correct
            )
            await self.tx.execute(
                "UPDATE tutor_questions SET difficulty = ?, level = ? WHERE id = ?",
                *(moved, placement.nearest_level(moved), question_id),
            )

    async def _unseen(self, column: str, value: object, limit: int) -> list[Row]:
        return await self.tx.fetch(
            f"SELECT q.* FROM tutor_questions q WHERE q.theme = ? AND q.{column} = ? "
            f"AND NOT EXISTS (SELECT 1 FROM tutor_seen s WHERE {_MINE} AND s.question_id = q.id) "
            f"AND {self._available} ORDER BY q.ordinal LIMIT {limit}",
            *(self.theme, value, self.app_name, self.user_id, *self.avoided),
        )

    async def _seen(self, condition: str, value: object) -> list[Row]:
        """Those never answered first, then the oldest."""
        return await self.tx.fetch(
            "SELECT q.*, s.ticket, s.missed FROM tutor_seen s "
            "JOIN tutor_questions q ON q.id = s.question_id "
            f"WHERE {_MINE} AND s.theme = ? AND s.retired = 0 AND {condition} "
            f"AND {self._available} "
            f"ORDER BY s.ticket IS NOT NULL, s.asked_at LIMIT {_OLDEST_CONSIDERED}",
            *(self.app_name, self.user_id, self.theme, value, *self.avoided),
        )

    @property
    def _available(self) -> str:
        return "q.withdrawn = 0" + " AND q.id <> ?" * len(self.avoided)


def _storable(text: str) -> str:
    return text[:_LONGEST_KEPT].replace("\0", "").encode(errors="replace").decode()


def is_retired(question: Question, successes: int) -> bool:
    return question.kind == "word" and successes >= SUCCESSES_TO_RETIRE
