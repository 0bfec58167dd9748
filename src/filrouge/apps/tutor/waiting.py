"""The question that waits in a conversation: drawing it, and closing it."""

import secrets
from datetime import timedelta

from google.adk.tools.tool_context import ToolContext

from filrouge.apps.tutor import bank, rules
from filrouge.apps.tutor.asking import Learner
from filrouge.apps.tutor.bank import Row
from filrouge.apps.tutor.questions import Question, digest
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.state import PROGRESS, QUESTION, SKIPPED, TICKETS, OpenQuestion
from filrouge.kit.texts import Language
from filrouge.sql import Transaction

MAX_OPEN_QUESTIONS = 32
SKIPPED_FOR = timedelta(hours=1)
_MOST_SKIPPED = 50


def waiting_question(context: ToolContext) -> OpenQuestion | None:
    asked = QUESTION.get(context)
    return asked if asked and asked.ticket in TICKETS.get(context) else None


def close(context: ToolContext, asked: OpenQuestion) -> None:
    TICKETS.set(context, [ticket for ticket in TICKETS.get(context) if ticket != asked.ticket])
    QUESTION.delete(context)


def close_elsewhere(context: ToolContext, asked: OpenQuestion) -> None:
    """Once its answer is shown, no other conversation may answer the same question."""
    same = digest(asked.id)
    tickets = TICKETS.get(context)
    TICKETS.set(context, [t for t in tickets if t == asked.ticket or not t.startswith(same)])


def skip(context: ToolContext, asked: OpenQuestion) -> None:
    earlier = [each for each in SKIPPED.get(context).items() if each[0] != asked.id]
    SKIPPED.set(context, dict([*earlier, (asked.id, rules.now())][-_MOST_SKIPPED:]))
    close(context, asked)


def learner(tx: Transaction, context: ToolContext, theme: str, *avoided: str) -> Learner:
    return Learner(tx, context.session.app_name, context.session.user_id, theme, avoided)


async def draw(
    context: ToolContext, theme: str, lang: Language
) -> tuple[OpenQuestion, Question] | None:
    """Open a question on what is due, else at the learner's level."""
    themes = PROGRESS.get(context)
    progress = themes.get(theme, Progress())
    reviews_before = len(progress.review)
    skipped = [key for key, at in SKIPPED.get(context).items() if rules.now() - at < SKIPPED_FOR]
    async with TUTOR.transaction(context) as tx:
        # When all the others are gone, what was skipped comes back, the latest last.
        for avoided in dict.fromkeys(map(tuple, (skipped, skipped[-1:], ()))):
            row, reviews = await _choose(learner(tx, context, theme, *avoided), progress)
            if row:
                await learner(tx, context, theme).mark_asked(row["id"])
                [row] = await tx.fetch(f"{bank.WITH_SETTING} WHERE q.id = ?", row["id"])
                break
    if len(progress.review) < reviews_before:
        PROGRESS.set(context, themes)
    if earlier := QUESTION.get(context):
        close(context, earlier)
    if row is None:
        return None
    ticket = digest(row["id"]) + secrets.token_hex(6)
    asked = OpenQuestion(
        id=row["id"],
        ticket=ticket,
        theme=theme,
        level=row["level"],
        asked_in=context.invocation_id,
        reviews=reviews,
        layout=bank.question_of(row).layout(ticket),
    )
    QUESTION.set(context, asked)
    TICKETS.set(context, [*TICKETS.get(context), ticket][-MAX_OPEN_QUESTIONS:])
    return asked, bank.question_of(row, lang)


async def _choose(me: Learner, progress: Progress) -> tuple[Row | None, str | None]:
    """A question, and the notion that it reviews, if it does."""
    for notion in progress.due(rules.now()):
        review = progress.review[notion]
        if row := await me.for_review(notion, review, progress.level):
            return row, notion
        # With no question left on it, it would be overdue for ever.
        if review.question and not me.avoided:
            del progress.review[notion]
    return await me.at_level(progress.level_to_ask), None
