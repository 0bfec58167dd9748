"""What an answer to the waiting question does: its verdict, and the learner's progress."""

import re
from typing import Any

from google.adk.tools.tool_context import ToolContext

from filrouge.apps.tutor import bank, grading, rules, waiting
from filrouge.apps.tutor.asking import is_retired
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.grading import Grade
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.spelling import fold
from filrouge.apps.tutor.state import (
    COUNTED_IN,
    LAST_ANSWER,
    MISSED_WORDS,
    PROGRESS,
    QUESTION,
    LastAnswer,
    OpenQuestion,
)
from filrouge.apps.tutor.texts import TEXTS
from filrouge.kit.texts import Language

MAX_ANSWER = 2_000

Result = dict[str, Any]

_KNEW = re.compile(
    r"(y|yes|yeah|yep|o|oui|ouais|true|vrai|right|correct|juste|good|easy)?,? ?"
    r"((i )?knew( it| that)?|i did|i got it( right)?|je (la |le )?savais)?"
)
_DID_NOT = re.compile(
    r"(n|no|nope|non|false|faux|wrong|again|not (really|quite|yet)|pas (vraiment|du tout))?,? ?"
    r"((i )?(didn'?t|did not)( know)?( it| that)?|je (ne )?(la |le )?savais pas)?"
)


def view(asked: OpenQuestion, question: Question, lang: Language) -> Result:
    """What the learner may see of the waiting question."""
    shown = {"ticket": asked.ticket, **question.view(asked.ticket, lang)}
    if asked.revealed:
        back = {"revealed": True, "given": asked.given, **_back(question, lang)}
        return shown | back | {"hint": TEXTS(lang, "hint_revealed")}
    return shown | {
        "hint": TEXTS(lang, "hint_card" if question.is_card else f"hint_{question.kind}")
    }


def self_grade(text: str) -> bool | None:
    """Whether the learner says that they knew a card. None if they say something else."""
    said = fold(text).strip(".! ")
    if said.strip(",") and (_KNEW.fullmatch(said) or _DID_NOT.fullmatch(said)):
        return bool(_KNEW.fullmatch(said))
    return None


async def show(context: ToolContext, ticket: str, lang: Language) -> Result:
    """Turn a card over, or give up any other question."""
    opened = await _open(context, ticket, lang)
    if isinstance(opened, dict):
        return opened
    if opened[1].is_card:
        return _reveal(context, *opened, opened[0].given, lang)
    return await _count(context, *opened, Grade(0), "", lang)


async def mark(context: ToolContext, answer: str | None, ticket: str, lang: Language) -> Result:
    """Grade and count an answer. None is "I don't know"."""
    opened = await _open(context, ticket, lang)
    if isinstance(opened, dict):
        return opened
    asked, question = opened
    if answer is None:
        return await _count(context, asked, question, Grade(0), "", lang)
    if len(answer) > MAX_ANSWER:
        return {"error": TEXTS(lang, "too_long", limit=MAX_ANSWER)}
    try:
        grade = await _grade(context, asked, question, answer)
    except grading.Unreadable:
        return {"error": TEXTS(lang, "unreadable", hint=view(asked, question, lang)["hint"])}
    if question.is_card and not asked.revealed and not grade.correct:
        return _reveal(context, asked, question, answer, lang)
    given = asked.given if asked.revealed else grading.choice_text(question, answer, asked.ticket)
    return await _count(context, asked, question, grade, given, lang)


def outcome(theme: str, notion: str, before: Progress, after: Progress, lang: Language) -> Result:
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


async def _open(
    context: ToolContext, ticket: str, lang: Language
) -> tuple[OpenQuestion, Question] | Result:
    """The waiting question as it was shown, or the refusal."""
    asked = QUESTION.get(context)
    if not asked or ticket not in ("", asked.ticket):
        return {"error": TEXTS(lang, "no_question")}
    is_spent = not waiting.waiting_question(context)
    if is_spent or not (question := await bank.load_as_shown(context, asked, lang)):
        waiting.close(context, asked)
        return {"error": TEXTS(lang, "spent" if is_spent else "withdrawn")}
    return asked, question


async def _grade(context: ToolContext, asked: OpenQuestion, question: Question, text: str) -> Grade:
    if asked.revealed:
        if (known := self_grade(text)) is None:
            raise grading.Unreadable
        return Grade(int(known))
    grade = grading.grade(question, text, asked.ticket)
    if grade.misspelt and (others := await bank.answers_like(context, asked, text)):
        return grading.grade(question, text, asked.ticket, others)
    return grade


def _back(question: Question, lang: Language) -> Result:
    return {
        "expected": grading.expected(question, lang),
        "explanation": question.explanation,
        "answer_pictures": list(question.answer_pictures),
    }


def _verdict(grade: Grade) -> Result:
    fields = ("correct", "credit", "misspelt", "variant", "feedback")
    return {name: getattr(grade, name) for name in fields}


def _reveal(
    context: ToolContext, asked: OpenQuestion, question: Question, given: str, lang: Language
) -> Result:
    """The card keeps waiting, now for the learner's own verdict. Nothing counts yet."""
    asked = asked.model_copy(update={"revealed": True, "given": given})
    QUESTION.set(context, asked)
    waiting.close_elsewhere(context, asked)
    progress = PROGRESS.get(context).get(asked.theme, Progress())
    standing = outcome(asked.theme, question.topic, progress, progress, lang)
    return _verdict(Grade(0)) | {"correct": None} | standing | view(asked, question, lang)


async def _count(
    context: ToolContext,
    asked: OpenQuestion,
    question: Question,
    grade: Grade,
    given: str,
    lang: Language,
) -> Result:
    themes, correct = PROGRESS.get(context), grade.correct
    progress = themes.setdefault(asked.theme, Progress())
    before, notion = progress.model_copy(), asked.reviews or question.topic
    async with TUTOR.transaction(context) as tx:
        successes = await waiting.learner(tx, context, asked.theme).mark_answered(
            asked, question, given, correct, progress.level_to_ask
        )
    if question.is_card:
        progress.record_card(notion, correct, rules.now(), asked.id)
    else:
        progress.record_graded(notion, asked.level, correct, rules.now(), asked.id)
    word: Result = {}
    if question.kind == "word":
        word = {"successes": successes, "retired": is_retired(question, successes)}
        if word["retired"]:
            _forget_word(context, progress, notion, asked.id)
        elif not correct:
            MISSED_WORDS.set(context, rules.with_missed_word(MISSED_WORDS.get(context), notion))
    PROGRESS.set(context, themes)
    COUNTED_IN.set(context, context.invocation_id)
    LAST_ANSWER.set(context, LastAnswer(id=asked.id, given=given, correct=correct))
    waiting.close_elsewhere(context, asked)
    waiting.close(context, asked)
    return {
        **_verdict(grade),
        **_back(question, lang),
        "self_graded": asked.revealed,
        **outcome(asked.theme, notion, before, progress, lang),
        **word,
    }


def _forget_word(context: ToolContext, progress: Progress, notion: str, question_id: str) -> None:
    """A learnt word leaves the lists, also under a spelling that has since been corrected."""
    names = {notion, *(name for name, r in progress.review.items() if r.question == question_id)}
    progress.review = {name: r for name, r in progress.review.items() if name not in names}
    MISSED_WORDS.set(context, [word for word in MISSED_WORDS.get(context) if word not in names])
