"""The tutor's tools. A model or a button calls them; Python decides."""

import secrets
from typing import Any

from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.tools.tool_context import ToolContext

from filrouge import atomic
from filrouge.apps.tutor import bank, grading, rules
from filrouge.apps.tutor.asking import Learner, is_retired
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.placement import LEVELS
from filrouge.apps.tutor.questions import Question, shorten
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.spelling import tidy
from filrouge.apps.tutor.state import (
    COUNTED_IN,
    GREETED,
    LAST_ANSWER,
    MISSED_WORDS,
    MODEL_QUESTION,
    PROGRESS,
    QUESTION,
    THEME,
    TICKETS,
    LastAnswer,
    OpenQuestion,
)
from filrouge.apps.tutor.texts import TEXTS
from filrouge.errors import InvalidInput
from filrouge.kit.texts import Language, language_in
from filrouge.sql import Transaction

MAX_ANSWER = 2_000
MAX_OPEN_QUESTIONS = 32

Result = dict[str, Any]

_GRADED = (PROGRESS, MISSED_WORDS, TICKETS, QUESTION, COUNTED_IN, LAST_ANSWER)
_COUNTED_ALREADY = "This message has already counted as an answer. Ask a new question, and wait."


class Tools:
    """The tools of one application, whose default language is `lang`."""

    def __init__(self, lang: Language) -> None:
        self._default_lang = lang

    def lang(self, context: ReadonlyContext) -> Language:
        return language_in(context.state, self._default_lang)

    def show_progress(self, tool_context: ToolContext) -> Result:
        """Give the learner's level, totals and notions to review in each theme."""
        lang = self.lang(tool_context)
        themes = PROGRESS.get(tool_context)
        return {
            "themes": {name: standing(name, themes[name], lang) for name in themes},
            "missed_words": MISSED_WORDS.get(tool_context),
        }

    async def list_themes(self, tool_context: ToolContext) -> Result:
        """List the themes that can be studied, with their number of bank questions."""
        return {"themes": await bank.themes(tool_context)}

    @atomic(PROGRESS, TICKETS, QUESTION, THEME, MODEL_QUESTION)
    async def next_question(self, tool_context: ToolContext, theme: str = "") -> Result:
        """Draw the learner's next bank question, or give again the one that is waiting.

        Args:
            theme: Leave empty to stay on the current theme.
        """
        lang = self.lang(tool_context)
        try:
            wanted = theme or THEME.get(tool_context) or bank.DEFAULT_THEME
            theme = await bank.open_theme(tool_context, str(wanted))
        except InvalidInput as error:
            return {"error": str(error)}
        THEME.set(tool_context, theme)
        if MODEL_QUESTION.get(tool_context):
            MODEL_QUESTION.delete(tool_context)
        asked = waiting_question(tool_context)
        question = None
        if asked and asked.theme == theme:
            question = await bank.load(tool_context, asked.id, lang)
        if not asked or not question:
            if not (drawn := await _draw(tool_context, theme, lang)):
                return {"finished": True, "message": TEXTS(lang, "finished", theme=theme)}
            asked, question = drawn
        progress = PROGRESS.get(tool_context).get(theme, Progress())
        return {
            "ticket": asked.ticket,
            "theme": theme,
            "level": asked.level,
            "stage": "review" if asked.reviews else "practice" if progress.placed else "placement",
            **question.view(asked.ticket, lang),
            "hint": TEXTS(lang, f"hint_{question.kind}"),
        }

    @atomic(*_GRADED)
    async def answer_question(
        self, answer: str, tool_context: ToolContext, ticket: str = ""
    ) -> Result:
        """Grade and count the learner's answer to the bank question that is waiting.

        Args:
            answer: The learner's whole message, unchanged.
            ticket: The question's ticket. May be left empty.
        """
        answer = str(answer)  # a model or a client may send a number
        if _called_by_model(tool_context) and (refusal := _not_the_learners(answer, tool_context)):
            return {"error": refusal}
        return await self._grade(tool_context, answer, ticket)

    @atomic(*_GRADED)
    async def grade_answer(self, context: ToolContext, answer: str | None) -> Result:
        """Grade the answer that the lesson found in a message. None is "I don't know"."""
        return await self._grade(context, answer, "")

    @atomic(TICKETS, QUESTION)
    async def drop_question(self, context: ToolContext) -> None:
        """Put the waiting question aside. It counts for nothing."""
        if asked := QUESTION.get(context):
            _close(context, asked)

    async def _grade(self, context: ToolContext, answer: str | None, ticket: str) -> Result:
        lang, asked = self.lang(context), waiting_question(context)
        if not asked or ticket not in ("", asked.ticket):
            return {"error": TEXTS(lang, "no_question")}
        if len(answer or "") > MAX_ANSWER:
            return {"error": TEXTS(lang, "too_long", limit=MAX_ANSWER)}
        question = await bank.load(context, asked.id, lang)
        if question is None:
            _close(context, asked)
            return {"error": TEXTS(lang, "withdrawn")}
        grade = grading.Grade(0)
        try:
            if answer is not None:
                grade = grading.grade(question, answer, asked.ticket, asked.theme)
        except grading.Unreadable:
            return {"error": TEXTS(lang, "unreadable", hint=TEXTS(lang, f"hint_{question.kind}"))}
        given = grading.choice_text(question, answer or "", asked.ticket)
        LAST_ANSWER.set(context, LastAnswer(id=asked.id, given=given, correct=grade.correct))
        return {
            "correct": grade.correct,
            "credit": grade.credit,
            "misspelt": grade.misspelt,
            "expected": grading.expected(question, lang),
            "feedback": grade.feedback,
            "explanation": question.explanation,
            **await _count(context, asked, question, grade.correct, lang),
        }

    @atomic(PROGRESS, TICKETS, QUESTION, COUNTED_IN)
    async def record_answer(
        self, theme: str, notion: str, correct: bool, tool_context: ToolContext
    ) -> Result:
        """Count the learner's answer to a question that you wrote yourself, once.

        Args:
            theme: The theme, such as python.
            notion: What the question tested, in a few words. Reuse the name of a notion to review.
            correct: Your verdict.
        """
        try:
            theme = await bank.open_theme(tool_context, str(theme))
        except InvalidInput as error:
            return {"error": str(error)}
        if not (isinstance(correct, bool) and isinstance(notion, str) and notion.strip()):
            return {"error": "Give a notion, and true or false for correct."}
        if COUNTED_IN.get(tool_context) == tool_context.invocation_id:
            return {"error": _COUNTED_ALREADY}
        asked = waiting_question(tool_context)
        if asked and asked.asked_in != tool_context.invocation_id:
            return {"error": "A bank question is waiting, and only answer_question can grade it."}
        lang, themes = self.lang(tool_context), PROGRESS.get(tool_context)
        progress = themes.setdefault(theme, Progress())
        before = progress.model_copy()
        known = {notion_name(theme, name, lang).casefold(): name for name in progress.review}
        notion = known.get(shorten(notion).casefold(), shorten(notion))
        # Only the tutor's own lesson greets. Another agent that has these tools trusts its model.
        if _called_by_model(tool_context) and GREETED.get(tool_context):
            progress.record_opinion(notion, correct, rules.now())
        else:
            progress.record_judged(notion, correct, rules.now())
        PROGRESS.set(tool_context, themes)
        COUNTED_IN.set(tool_context, tool_context.invocation_id)
        result = {"correct": correct, **_outcome(theme, notion, before, progress, lang)}
        if needs_bank_question(progress):
            result["next"] = "The next question must come from the bank: call next_question."
        return result

    @atomic(PROGRESS)
    async def set_level(self, theme: str, level: int, tool_context: ToolContext) -> Result:
        """Lower the learner's level, or start a beginner at 1 without placement. Never raises it.

        Args:
            theme: The theme, such as python.
            level: From 1 to 5.
        """
        lang = self.lang(tool_context)
        try:
            theme = await bank.open_theme(tool_context, str(theme))
        except InvalidInput as error:
            return {"error": str(error)}
        if level not in LEVELS:
            return {"error": TEXTS(lang, "bad_level")}
        themes = PROGRESS.get(tool_context)
        progress = themes.setdefault(theme, Progress())
        if level > progress.earned_level:
            return {"error": TEXTS(lang, "not_earned", level=progress.earned_level)}
        progress.settle_at(int(level))
        PROGRESS.set(tool_context, themes)
        return {"theme": theme, "level": progress.level}


def standing(theme: str, progress: Progress, lang: Language) -> Result:
    return {
        **progress.summary(),
        "to_review": [notion_name(theme, notion, lang) for notion in progress.to_review()],
        "due": len(progress.due(rules.now())),
        "placed": progress.placed,
    }


def needs_bank_question(progress: Progress) -> bool:
    about_to_rise = progress.streak == rules.STREAK - 1 and progress.level < LEVELS[-1]
    missed_in_bank = any(progress.review[notion].question for notion in progress.due(rules.now()))
    return not progress.placed or about_to_rise or missed_in_bank


def waiting_question(context: ToolContext) -> OpenQuestion | None:
    asked = QUESTION.get(context)
    return asked if asked and asked.ticket in TICKETS.get(context) else None


def _close(context: ToolContext, asked: OpenQuestion) -> None:
    TICKETS.set(context, [ticket for ticket in TICKETS.get(context) if ticket != asked.ticket])
    QUESTION.delete(context)


def _learner(tx: Transaction, context: ToolContext, theme: str) -> Learner:
    return Learner(tx, context.session.app_name, context.session.user_id, theme)


def _called_by_model(context: ToolContext) -> bool:
    """A direct call has no message, and is the learner's or the program's."""
    parts = context.user_content.parts or [] if context.user_content else []
    return bool(parts) and not any(part.function_call for part in parts)


def _not_the_learners(answer: str, context: ToolContext) -> str | None:
    """Why the model of another agent may not give this answer. The lesson's model never may."""
    asked = waiting_question(context)
    if asked and asked.asked_in == context.invocation_id:
        return "The learner has not seen this question yet. Show it, and wait for the answer."
    if COUNTED_IN.get(context) == context.invocation_id:
        return _COUNTED_ALREADY
    parts = context.user_content.parts or [] if context.user_content else []
    if tidy(answer) != tidy(" ".join(part.text or "" for part in parts)):
        return "Not counted: the answer must be the learner's whole message, unchanged."
    return None


async def _draw(
    context: ToolContext, theme: str, lang: Language
) -> tuple[OpenQuestion, Question] | None:
    """Open a question on what is due, else at the learner's level."""
    themes = PROGRESS.get(context)
    progress = themes.get(theme, Progress())
    row, reviews, withdrawn = None, None, []
    async with TUTOR.transaction(context) as tx:
        learner = _learner(tx, context, theme)
        for notion in progress.due(rules.now()):
            if row := await learner.for_review(notion, progress.review[notion], progress.level):
                reviews = notion
                break
            if progress.review[notion].question:
                withdrawn.append(notion)
        if row := row or await learner.at_level(progress.level_to_ask):
            await learner.mark_asked(row["id"])
    if withdrawn:  # with no question left on them, they would be overdue for ever
        for notion in withdrawn:
            del progress.review[notion]
        PROGRESS.set(context, themes)
    if earlier := QUESTION.get(context):
        _close(context, earlier)
    if row is None:
        return None
    asked = OpenQuestion(
        id=row["id"],
        ticket=secrets.token_hex(6),
        theme=theme,
        level=row["level"],
        asked_in=context.invocation_id,
        reviews=reviews,
    )
    QUESTION.set(context, asked)
    TICKETS.set(context, [*TICKETS.get(context), asked.ticket][-MAX_OPEN_QUESTIONS:])
    return asked, bank.question_of(row, lang)


async def _count(
    context: ToolContext, asked: OpenQuestion, question: Question, correct: bool, lang: Language
) -> Result:
    themes = PROGRESS.get(context)
    progress = themes.setdefault(asked.theme, Progress())
    before, notion = progress.model_copy(), asked.reviews or question.topic
    async with TUTOR.transaction(context) as tx:
        successes = await _learner(tx, context, asked.theme).mark_answered(
            asked.id, question, asked.ticket, correct, progress.level_to_ask
        )
    progress.record_graded(notion, asked.level, correct, rules.now(), asked.id)
    word: Result = {}
    if question.kind == "word":
        word = {"successes": successes, "retired": is_retired(question, successes)}
        if word["retired"]:
            progress.review.pop(notion, None)
            MISSED_WORDS.set(context, [w for w in MISSED_WORDS.get(context) if w != notion])
        elif not correct:
            MISSED_WORDS.set(context, rules.with_missed_word(MISSED_WORDS.get(context), notion))
    PROGRESS.set(context, themes)
    COUNTED_IN.set(context, context.invocation_id)
    _close(context, asked)
    return _outcome(asked.theme, notion, before, progress, lang) | word


def _outcome(theme: str, notion: str, before: Progress, after: Progress, lang: Language) -> Result:
    change = None
    if after.placed != before.placed:
        change = "placed"
    elif after.placed and after.level != before.level:
        change = "up" if after.level > before.level else "down"
    return {
        "theme": theme,
        "notion": notion_name(theme, notion, lang),
        "level": after.level,
        "change": change,
        "right": after.right,
        "wrong": after.wrong,
    }
