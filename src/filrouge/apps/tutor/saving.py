"""Putting a file's questions into a theme, where those already there keep their history."""

import asyncio
import re
import uuid
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filrouge.apps.tutor import bank, bundled
from filrouge.apps.tutor.bank import Answers, Row, Source
from filrouge.apps.tutor.placement import MIDDLE, nearest_level
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.schema import TUTOR
from filrouge.sql import Transaction

_MOST_WORDS_IN_A_SYNONYM = 3


@dataclass
class _Changes:
    """What an import writes, and the ids of the stored questions that it bears on."""

    rows: list[tuple[Any, ...]] = field(default_factory=list)
    absent: list[tuple[str]] = field(default_factory=list)
    with_new_answers: list[tuple[str]] = field(default_factory=list)


def _as_word(question: Question) -> Question:
    """A short answer as a vocabulary word, for which "big, large" accepts either."""
    if question.kind not in ("short", "word"):
        return question
    answers = {each.text: each for each in question.answers}
    for each in question.answers:
        parts = list(filter(None, map(str.strip, re.split(r"(?:;|, (?!-))(?![^(]*\))", each.text))))
        # The clauses of a definition are not synonyms.
        if all(len(part.split("(")[0].split()) <= _MOST_WORDS_IN_A_SYNONYM for part in parts):
            for part in parts:
                answers.setdefault(part, Answer(text=part, credit=each.credit))
    update = {"kind": "word", "answers": tuple(answers.values())}
    return question.model_copy(update=update)


def placed(
    file: Path, questions: Sequence[Question], theme: str | None = None, *, words: bool = False
) -> tuple[str, Sequence[Question]]:
    """The theme that a file's questions go to, and the questions as that theme takes them."""
    words = words or any(question.kind == "word" for question in questions)
    if theme is None:
        theme = bundled.VOCABULARY if words else file.stem[: bank.MAX_THEME]
    theme = bank.theme_name(theme)
    if words or theme == bundled.VOCABULARY:
        questions = [_as_word(question) for question in questions]
    return theme, questions


async def add_file(
    source: Source,
    file: Path,
    questions: Sequence[Question],
    theme: str | None = None,
    *,
    words: bool = False,
    replace: bool = False,
    answers: Answers | None = None,
    pictures: Mapping[str, str] | None = None,
) -> str:
    """Add a file's questions to a theme, and return its name.

    A question that is there already keeps its id, and so its history. With `replace`, the
    theme's other questions go. `pictures` are data URLs, by digest.
    """
    theme, questions = placed(file, questions, theme, words=words)
    if theme in await bank.theme_names(source):
        await bank.open_theme(source, theme)
    imported = "FROM tutor_questions WHERE theme = ? AND source <> ?"
    while True:
        # Matching is slow, so learners do not wait for it. It is redone if the theme changed.
        stored = await TUTOR.fetch(
            source, f"SELECT * {imported} ORDER BY ordinal", theme, bank.BUNDLED
        )
        changes = await asyncio.to_thread(_changes, theme, ascii(file.name), questions, stored)
        async with TUTOR.transaction(source) as tx:
            setting = (await bank.lock(tx, theme))["answers"]
            now = await tx.fetch(f"SELECT id {imported}", theme, bank.BUNDLED)
            if {row["id"] for row in now} != {row["id"] for row in stored}:
                continue
            await _write(tx, theme, changes, pictures or {}, replace)
            setting = answers or setting or bank.likely_answers(theme, questions)
            await bank.set_answers(tx, theme, setting)
            return theme


async def _write(
    tx: Transaction, theme: str, changes: _Changes, pictures: Mapping[str, str], replace: bool
) -> None:
    # The starter words must not dilute a team's official list.
    if replace or theme == bundled.VOCABULARY:
        await bank.remove_bundled(tx, theme)
    await tx.execute_many(bank.SAVE, changes.rows)
    await tx.execute_many(bank.FORGET_FIRST_ATTEMPTS, changes.with_new_answers)
    if replace:
        await tx.execute_many("DELETE FROM tutor_questions WHERE id = ?", changes.absent)
        await tx.execute("DELETE FROM tutor_pictures WHERE theme = ?", theme)
    await tx.execute_many(
        "INSERT INTO tutor_pictures VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [(digest, theme, url) for digest, url in pictures.items()],
    )


def _changes(
    theme: str, file_name: str, questions: Sequence[Question], stored: list[Row]
) -> _Changes:
    bodies = list(map(bank.body_of, questions))
    # Most of a file is unchanged, and is recognised without parsing what is stored.
    by_body = {row["body"]: row for row in stored}
    matches = {at: by_body.pop(body) for at, body in enumerate(bodies) if body in by_body}
    edited = {at: question for at, question in enumerate(questions) if at not in matches}
    matches |= _match(file_name, edited, list(by_body.values()))
    start = stored[-1]["ordinal"] + 1 if stored else 0
    changes = _Changes()
    for index, question in enumerate(questions):
        new: Row = {"id": uuid.uuid4().hex, "difficulty": float(MIDDLE), "body": None}
        old, body = matches.get(index, new), bodies[index]
        if old.get("original") == body:  # the trainer's correction stands
            continue
        if old["body"] != body or old["source"] != file_name or old["original"]:
            level = question.level or nearest_level(old["difficulty"])
            place = (old["id"], theme, file_name, start + index, question.topic, level)
            changes.rows.append((*place, old["difficulty"], body, None, bank.words_of(question)))
        if old["body"] not in (None, body) and bank.answers_differ(bank.question_of(old), question):
            changes.with_new_answers.append((old["id"],))
    kept = {row["id"] for row in matches.values()}
    changes.absent = [(row["id"],) for row in stored if row["id"] not in kept]
    return changes


def _match(file_name: str, questions: dict[int, Question], stored: list[Row]) -> dict[int, Row]:
    """For each question, by index, the stored one that it is a version of."""
    waiting: dict[object, deque[Row]] = defaultdict(deque)
    for row in stored:
        for body in filter(None, (row["original"], row["body"])):
            for clue in enumerate(_clues(Question.model_validate_json(body), row["source"])):
                waiting[clue].append(row)
    matches: dict[int, Row] = {}
    taken: set[str] = set()
    clues = [_clues(question, file_name) for question in questions.values()] if stored else []
    # Every question tries its best clue before any tries its next.
    for rank, column in enumerate(zip(*clues, strict=True)):
        for index, clue in zip(questions, column, strict=True):
            rows = waiting.get((rank, clue)) if clue else None
            while rows and index not in matches:
                if (row := rows.popleft())["id"] not in taken:
                    matches[index] = row
                    taken.add(row["id"])
    return matches


def _clues(question: Question, file_name: str) -> tuple[object, ...]:
    """What shows that two questions are one, surest first.

    Across files a shared wording such as "Which is true?" or a title such as "Q1" is not enough.
    """
    prompt = (" ".join(question.prompt.casefold().split()), question.pictures)
    texts = frozenset(each.text for each in question.answers)
    right = frozenset(each.text for each in question.answers if each.credit > 0)
    typed = question.kind in ("short", "word", "number", "truefalse")
    return (
        (prompt, texts),
        (prompt, None if typed else right),
        (prompt, file_name),
        question.name and (question.name, file_name),
    )
