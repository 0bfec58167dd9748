"""Browsing a theme's questions with their answers, correcting them and withdrawing them."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from filrouge import Store
from filrouge.apps.tutor import bank, grading
from filrouge.apps.tutor.bank import Row
from filrouge.apps.tutor.faults import Faulty, words_of
from filrouge.apps.tutor.placement import nearest_level
from filrouge.apps.tutor.questions import MAX_CHOICES, Answer, Question, digest
from filrouge.apps.tutor.readers.gift import number_answer
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.spelling import words_in
from filrouge.apps.tutor.trainer.attempts import SUSPECTS, first_attempts
from filrouge.errors import InvalidInput
from filrouge.kit.texts import Language, Texts
from filrouge.sql import Transaction

PAGE = 25

Only = Literal["all", "suspect", "withdrawn"]

_MOST_WORDS = 8
_TEXTS = Texts(
    gone=("This question is no longer in the bank.", "Cette question n’est plus dans la banque."),
    changed=(
        "This question has changed since you opened it. Close it, and open it again.",
        "Cette question a changé depuis que vous l’avez ouverte. Fermez-la, puis rouvrez-la.",
    ),
    faulty=("Not saved: {reason}.", "Non enregistrée : {reason}."),
    one_truth=("either true or false must be right", "soit vrai, soit faux doit être juste"),
)


class NewAnswer(BaseModel):
    """A choice, an accepted text, a number such as "3.14 ± 0.01", or an item with its match."""

    text: str
    credit: float = Field(default=1, ge=-1, le=1)
    feedback: str = ""
    match: str = ""


class Correction(BaseModel):
    """A question as it should be. `version` is the one that the trainer saw."""

    version: str
    prompt: str
    answers: list[NewAnswer] = Field(max_length=4 * MAX_CHOICES)
    explanation: str = ""
    notion: str = ""
    level: int | None = None
    self_graded: bool | None = None


async def settings(store: Store) -> list[dict[str, Any]]:
    """Each theme, even one that is all withdrawn, with its counts and its setting."""
    for theme in await bank.theme_names(store):
        await bank.open_theme(store, theme)
    rows = await TUTOR.fetch(
        store,
        "SELECT t.name, t.answers, COUNT(*) AS n, SUM(q.withdrawn) AS withdrawn "
        "FROM tutor_themes t JOIN tutor_questions q ON q.theme = t.name "
        "GROUP BY t.name, t.answers ORDER BY t.name",
    )
    return [
        {
            "theme": row["name"],
            "answers": row["answers"],
            "questions": row["n"] - int(row["withdrawn"]),
            "withdrawn": int(row["withdrawn"]),
        }
        for row in rows
    ]


async def browse(
    store: Store,
    app_name: str,
    theme: str | None,
    lang: Language,
    *,
    search: str = "",
    only: Only = "all",
    offset: int = 0,
    limit: int = PAGE,
) -> dict[str, Any]:
    """Some of the `questions` that fit, and their `total`."""
    conditions: list[tuple[str, object]] = [("q.withdrawn = ?", int(only == "withdrawn"))]
    if theme:
        conditions.append(("q.theme = ?", await bank.open_theme(store, theme)))
    if only == "suspect":
        conditions.append((f"q.id IN ({SUSPECTS})", app_name))
    conditions += [("q.words LIKE ?", f"%{word}%") for word in words_in(search)[:_MOST_WORDS]]
    where, values = " AND ".join(sql for sql, _ in conditions), [each for _, each in conditions]
    counting = f"SELECT COUNT(*) AS n FROM tutor_questions q WHERE {where}"
    [total] = await TUTOR.fetch(store, counting, *values)
    page = f"ORDER BY q.theme, q.ordinal, q.id LIMIT {limit:d} OFFSET {offset:d}"
    rows = await TUTOR.fetch(store, f"{bank.WITH_SETTING} WHERE {where} {page}", *values)
    attempts = await first_attempts(store, app_name, [row["id"] for row in rows])
    return {"total": total["n"], "questions": [_shown(r, lang) | attempts[r["id"]] for r in rows]}


def _shown(row: Row, lang: Language) -> dict[str, Any]:
    question = bank.question_of(row, lang)
    return {
        **question.model_dump(),
        **{name: row[name] for name in ("id", "theme")},
        "version": _version(row),
        "expected": grading.expected(question, lang),
        "is_card": question.is_card,
        "asked_at_level": row["level"],
        "withdrawn": bool(row["withdrawn"]),
        "corrected": row["original"] is not None,
    }


async def withdraw(store: Store, question_id: str, withdrawn: bool, lang: Language) -> None:
    """It keeps its history, and importing its file again does not bring it back."""
    async with TUTOR.transaction(store) as tx:
        update = "UPDATE tutor_questions SET withdrawn = ? WHERE id = ?"
        if not await tx.execute(update, int(withdrawn), question_id):
            raise InvalidInput(_TEXTS(lang, "gone"))


async def correct(store: Store, question_id: str, correction: Correction, lang: Language) -> None:
    """It stands until the question changes in its file."""
    async with TUTOR.transaction(store) as tx:
        row = await _locked(tx, question_id, lang)
        edited = "fr" if lang == "fr" and row["body_fr"] else "en"
        try:
            english = _corrected(bank.question_of(row), correction, edited == "en")
            french = _corrected(bank.question_of(row, "fr"), correction, edited == "fr")
        except ValueError as error:
            reason = words_of(error)[lang == "fr"]
            raise InvalidInput(_TEXTS(lang, "faulty", reason=reason)) from None
        bodies = (bank.body_of(english), row["body_fr"] and bank.body_of(french))
        if bodies == (row["body"], row["body_fr"]):  # as when a request is sent again
            return
        if correction.version != _version(row):
            raise InvalidInput(_TEXTS(lang, "changed"))
        level = english.level or nearest_level(row["difficulty"])
        await tx.execute(
            "UPDATE tutor_questions SET original = COALESCE(original, body), body = ?, "
            "body_fr = ?, notion = ?, level = ?, words = ? WHERE id = ?",
            *(*bodies, english.topic, level, bank.words_of(english), question_id),
        )
        if bank.answers_differ(bank.question_of(row), english):
            await tx.execute(bank.FORGET_FIRST_ATTEMPTS, question_id)


async def _locked(tx: Transaction, question_id: str, lang: Language) -> Row:
    await tx.execute("UPDATE tutor_questions SET level = level WHERE id = ?", question_id)
    for row in await tx.fetch("SELECT * FROM tutor_questions WHERE id = ?", question_id):
        return row
    raise InvalidInput(_TEXTS(lang, "gone"))


def _version(row: Row) -> str:
    return digest(f"{row['body']}{row['body_fr']}")


def _corrected(question: Question, correction: Correction, with_wording: bool) -> Question:
    """A bundled question has two wordings, of which the trainer saw one."""
    fields = correction.model_dump(exclude={"version", "answers"})
    fields = {
        name: each.strip() if isinstance(each, str) else each for name, each in fields.items()
    }
    if not with_wording:
        del fields["prompt"], fields["explanation"]
    fields["answers"] = _answers(question, correction)
    return Question.model_validate(question.model_dump() | fields)


def _answers(question: Question, correction: Correction) -> tuple[Answer, ...]:
    given = [
        Answer(text=a.text.strip(), credit=a.credit, feedback=a.feedback, match=a.match.strip())
        for a in correction.answers
    ]
    right = [each for each in given if each.credit > 0]
    if question.kind == "number":
        ranges = (a.text.replace(" ± ", ":").replace("±", ":").replace(" – ", "..") for a in given)
        return tuple(
            number_answer(t, a.credit, a.feedback) for t, a in zip(ranges, given, strict=True)
        )
    if question.kind == "truefalse" and ([a.text for a in given] != ["true", "false"] or right[1:]):
        raise Faulty(*_TEXTS.pairs["one_truth"])
    if question.kind == "matching" and not all(each.match for each in given):
        raise Faulty("an item has no match", "un élément n’a pas de correspondant")
    if question.kind == "multiple" and right and abs(sum(a.credit for a in right) - 1) > 0.02:
        share = {"credit": 1 / len(right)}
        return tuple(each.model_copy(update=share) if each.credit > 0 else each for each in given)
    return tuple(
        a if question.kind == "matching" else a.model_copy(update={"match": ""}) for a in given
    )
