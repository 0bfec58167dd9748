"""The shared banks: their themes, and what goes into them."""

import asyncio
import re
import unicodedata
import uuid
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from google.adk.agents.readonly_context import ReadonlyContext

from filrouge import Store
from filrouge.apps.tutor import bundled
from filrouge.apps.tutor.placement import LEVELS, MIDDLE, nearest_level
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.schema import TUTOR
from filrouge.errors import InvalidInput
from filrouge.kit.texts import Language
from filrouge.sql import Transaction

DEFAULT_THEME = "python"
MAX_THEME = 60

_BUNDLED = ""  # the source of a question that came from no file
_REPLACED = "replaced"  # instead of a digest: the team's questions stand alone
_SAVE = """
    INSERT INTO tutor_questions
        (id, theme, source, ordinal, notion, level, difficulty, learners, body, body_fr)
    VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?)
    ON CONFLICT (id) DO UPDATE SET source = excluded.source, notion = excluded.notion,
        level = excluded.level, body = excluded.body, body_fr = excluded.body_fr
"""

Row = dict[str, Any]
Source = Store | ReadonlyContext


def theme_name(text: str) -> str:
    """One spelling for a theme, so that "SQL" and "sql" are the same."""
    name = unicodedata.normalize("NFC", " ".join(text.split())).lower()
    if not name or len(name) > MAX_THEME or not name.isprintable():
        raise InvalidInput(f"A theme's name must be from 1 to {MAX_THEME} printable characters.")
    return bundled.VOCABULARY if name == "vocabulaire" else name


async def open_theme(source: Source, text: str) -> str:
    """The name of a theme that exists, with its bundled questions in place."""
    theme = theme_name(text)
    rows = await TUTOR.fetch(source, "SELECT name, bundled FROM tutor_themes")
    digests = {row["name"]: row["bundled"] for row in rows}
    if theme in bundled.THEMES and digests.get(theme) not in (bundled.digest(theme), _REPLACED):
        async with TUTOR.transaction(source) as tx:
            await _install_bundled(tx, theme)
    elif theme not in digests:
        names = sorted({*digests, *bundled.THEMES})
        near = get_close_matches(theme, names, n=1)
        advice = f"Did you mean {near[0]!r}?" if near else f"The themes are: {', '.join(names)}."
        raise InvalidInput(f"There is no theme {theme!r}. {advice}")
    return theme


async def theme_names(source: Source) -> list[str]:
    rows = await TUTOR.fetch(source, "SELECT name FROM tutor_themes")
    return sorted({*(row["name"] for row in rows), *bundled.THEMES})


async def themes(source: Source) -> list[dict[str, Any]]:
    """Each theme, with its number of questions at each level."""
    for theme in bundled.THEMES:
        await open_theme(source, theme)
    rows = await TUTOR.fetch(
        source, "SELECT theme, level, COUNT(*) AS n FROM tutor_questions GROUP BY theme, level"
    )
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * len(LEVELS))
    for row in rows:
        counts[row["theme"]][row["level"] - 1] = row["n"]
    return [
        {"theme": theme, "questions": sum(counts[theme]), "by_level": counts[theme]}
        for theme in sorted(counts)
    ]


async def load(source: Source, question_id: str, lang: Language) -> Question | None:
    rows = await TUTOR.fetch(source, "SELECT * FROM tutor_questions WHERE id = ?", question_id)
    return question_of(rows[0], lang) if rows else None


def question_of(row: Row, lang: Language = "en") -> Question:
    return Question.model_validate_json((lang == "fr" and row["body_fr"]) or row["body"])


def _as_word(question: Question) -> Question:
    """A short answer as a vocabulary word, for which "big, large" accepts either."""
    if question.kind not in ("short", "word"):
        return question
    answers = {each.text: each for each in question.answers}
    for each in question.answers:
        for part in filter(None, map(str.strip, re.split(r"(?:;|, | / )(?![^(]*\))", each.text))):
            answers.setdefault(part, Answer(text=part, credit=each.credit))
    update = {"kind": "word", "answers": tuple(answers.values())}
    return question.model_copy(update=update)


async def add_file(
    source: Source,
    file: Path,
    questions: Sequence[Question],
    theme: str | None = None,
    *,
    words: bool = False,
    replace: bool = False,
) -> str:
    """Add a file's questions to a theme, and return its name.

    A question that is there already keeps its id, and so its history. With `replace`, the
    theme's other questions go.
    """
    words = words or any(question.kind == "word" for question in questions)
    if theme is None:
        theme = bundled.VOCABULARY if words else file.stem[:MAX_THEME]
    theme, file_name = theme_name(theme), ascii(file.name)
    if words or theme == bundled.VOCABULARY:
        questions = [_as_word(question) for question in questions]
    while not await _try_to_save(source, theme, file_name, questions, replace):
        pass
    return theme


async def _try_to_save(
    source: Source, theme: str, file_name: str, questions: Sequence[Question], replace: bool
) -> bool:
    """False if another import came first. Matching is slow, so learners do not wait for it."""
    imported = "FROM tutor_questions WHERE theme = ? AND source <> ?"
    stored = await TUTOR.fetch(source, f"SELECT * {imported} ORDER BY ordinal", theme, _BUNDLED)
    changes, others = await asyncio.to_thread(_changes, theme, file_name, questions, stored)
    async with TUTOR.transaction(source) as tx:
        await _lock(tx, theme)
        now = await tx.fetch(f"SELECT id {imported}", theme, _BUNDLED)
        if {row["id"] for row in now} != {row["id"] for row in stored}:
            return False
        # The starter words must not dilute a team's official list.
        if replace or theme == bundled.VOCABULARY:
            await _set_bundled(tx, theme, _REPLACED)
            await _delete(tx, theme, _BUNDLED)
        await tx.execute_many(_SAVE, changes)
        if replace:
            await tx.execute_many("DELETE FROM tutor_questions WHERE id = ?", others)
    return True


def _changes(
    theme: str, file_name: str, questions: Sequence[Question], stored: list[Row]
) -> tuple[list[tuple[Any, ...]], list[tuple[str]]]:
    """The rows to write, and the ids of the stored questions that the file does not have."""
    bodies = list(map(_body, questions))
    # Most of a file is unchanged, and is recognised without parsing what is stored.
    by_body = {row["body"]: row for row in stored}
    matches = {at: by_body.pop(body) for at, body in enumerate(bodies) if body in by_body}
    edited = {at: question for at, question in enumerate(questions) if at not in matches}
    matches |= _match(file_name, edited, list(by_body.values()))
    start = stored[-1]["ordinal"] + 1 if stored else 0
    changes = []
    for index, question in enumerate(questions):
        new: Row = {"id": uuid.uuid4().hex, "difficulty": float(MIDDLE), "body": None}
        old, body = matches.get(index, new), bodies[index]
        if old["body"] != body or old["source"] != file_name:
            level = question.level or nearest_level(old["difficulty"])
            place = (old["id"], theme, file_name, start + index, question.topic)
            changes.append((*place, level, old["difficulty"], body, None))
    kept = {row["id"] for row in matches.values()}
    return changes, [(row["id"],) for row in stored if row["id"] not in kept]


def _match(file_name: str, questions: dict[int, Question], stored: list[Row]) -> dict[int, Row]:
    """For each question, by index, the stored one that it is a version of."""
    waiting: dict[object, deque[Row]] = defaultdict(deque)
    for row in stored:
        for clue in enumerate(_clues(question_of(row), row["source"])):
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
    prompt = " ".join(question.prompt.casefold().split())
    texts = frozenset(each.text for each in question.answers)
    right = frozenset(each.text for each in question.answers if each.credit > 0)
    typed = question.kind in ("short", "word", "number", "truefalse")
    return (
        (prompt, texts),
        (prompt, None if typed else right),
        (prompt, file_name),
        question.name and (question.name, file_name),
    )


async def _install_bundled(tx: Transaction, theme: str) -> None:
    if await _lock(tx, theme) not in (bundled.digest(theme), _REPLACED):
        await _delete(tx, theme, _BUNDLED)
        await tx.execute_many(_SAVE, list(_bundled_rows(theme)))
        await _set_bundled(tx, theme, bundled.digest(theme))


def _bundled_rows(theme: str) -> Iterator[tuple[Any, ...]]:
    english, french = bundled.questions(theme, "en"), bundled.questions(theme, "fr")
    for ordinal, (key, question) in enumerate(english.items()):
        place = (key, theme, _BUNDLED, ordinal, question.topic)
        yield (*place, question.level, float(MIDDLE), _body(question), _body(french[key]))


async def _lock(tx: Transaction, theme: str) -> str:
    """Create the theme if need be, hold it until the commit, and return its bundled digest."""
    await tx.execute(
        "INSERT INTO tutor_themes VALUES (?, '') "
        "ON CONFLICT (name) DO UPDATE SET bundled = tutor_themes.bundled",
        theme,
    )
    rows = await tx.fetch("SELECT bundled FROM tutor_themes WHERE name = ?", theme)
    return str(rows[0]["bundled"])


async def _set_bundled(tx: Transaction, theme: str, digest: str) -> None:
    await tx.execute("UPDATE tutor_themes SET bundled = ? WHERE name = ?", digest, theme)


async def _delete(tx: Transaction, theme: str, source: str) -> None:
    await tx.execute("DELETE FROM tutor_questions WHERE theme = ? AND source = ?", theme, source)


def _body(question: Question) -> str:
    return question.model_dump_json(exclude_defaults=True)
