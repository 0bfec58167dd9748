"""The shared banks: their themes, and the questions that they hold."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any, Literal

from google.adk.agents.readonly_context import ReadonlyContext

from filrouge import Store
from filrouge.apps.tutor import bundled
from filrouge.apps.tutor.forms import forms
from filrouge.apps.tutor.placement import LEVELS, MIDDLE
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.spelling import words_in
from filrouge.apps.tutor.state import OpenQuestion
from filrouge.errors import InvalidInput
from filrouge.kit.texts import Language
from filrouge.sql import Transaction

DEFAULT_THEME = "python"
MAX_THEME = 60

BUNDLED = ""  # the source of a question that came from no file
SAVE = """
    INSERT INTO tutor_questions
        (id, theme, source, ordinal, notion, level, difficulty, learners, body, body_fr, words)
    VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET source = excluded.source, notion = excluded.notion,
        level = excluded.level, body = excluded.body, body_fr = excluded.body_fr,
        words = excluded.words, original = NULL
    WHERE tutor_questions.original IS NULL OR tutor_questions.original <> excluded.body
"""
FORGET_FIRST_ATTEMPTS = (
    "UPDATE tutor_seen SET first_missed = NULL, first_given = NULL WHERE question_id = ?"
)
WITH_SETTING = (
    "SELECT q.*, t.answers FROM tutor_questions q JOIN tutor_themes t ON t.name = q.theme"
)

_REPLACED = "replaced"  # instead of a digest: the team's questions stand alone
_MOST_WORDS_LOOKED_UP = 12
_MOST_RIVALS = 40
_PLAINLY_CODE = re.compile(
    r"\w_|_\w|\w\((?![^\W\d]{1,5}\))|\(\)|\w\[|^[\[{]|[=!]=|`|\w\.[a-z]{3}|\s--?[a-z]\w*(\s|$)"
    r"|^(git|ls|cd|docker|kubectl|sudo|npm|pip|def|import) |^(SELECT|INSERT|UPDATE|DELETE)\b"
    r"|^(\w+ (BY|JOIN)|WHERE|HAVING|DISTINCT)\b|^[a-z]{2,}[A-Z][a-z]+|^[A-Z]\w+Error$|^<\w+>$"
)

Answers = Literal["words", "code"]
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
    rows = {row["name"]: row for row in await TUTOR.fetch(source, "SELECT * FROM tutor_themes")}
    if theme in rows or theme in bundled.THEMES:
        row = rows.get(theme, {"bundled": "", "answers": ""})
        if _lacks_bundled(theme, row) or not row["answers"]:
            async with TUTOR.transaction(source) as tx:
                await _prepare(tx, theme)
    else:
        names = sorted({*rows, *bundled.THEMES})
        near = get_close_matches(theme, names, n=1)
        advice = f"Did you mean {near[0]!r}?" if near else f"The themes are: {', '.join(names)}."
        raise InvalidInput(f"There is no theme {theme!r}. {advice}")
    return theme


async def theme_names(source: Source) -> list[str]:
    rows = await TUTOR.fetch(source, "SELECT name FROM tutor_themes")
    return sorted({*(row["name"] for row in rows), *bundled.THEMES})


async def themes(source: Source) -> list[dict[str, Any]]:
    """Each theme that has questions to ask, with their number at each level."""
    for theme in bundled.THEMES:
        await open_theme(source, theme)
    rows = await TUTOR.fetch(
        source,
        "SELECT theme, level, COUNT(*) AS n FROM tutor_questions WHERE withdrawn = 0 "
        "GROUP BY theme, level",
    )
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * len(LEVELS))
    for row in rows:
        counts[row["theme"]][row["level"] - 1] = row["n"]
    return [
        {"theme": theme, "questions": sum(counts[theme]), "by_level": counts[theme]}
        for theme in sorted(counts)
    ]


async def load(source: Source, question_id: str, lang: Language) -> Question | None:
    """None if it has been withdrawn."""
    row = await _row(source, question_id)
    return question_of(row, lang) if row else None


async def load_as_shown(source: Source, asked: OpenQuestion, lang: Language) -> Question | None:
    """None also if it has changed so much that the learner's answer would not be to it."""
    if not (row := await _row(source, asked.id)):
        return None
    if not asked.layout:
        return question_of(row, lang)
    if not (shown := question_of(row).laid_out(asked.layout, asked.ticket)):
        return None
    order = {"answers": shown.answers, "shuffle": shown.shuffle}
    return question_of(row, lang).model_copy(update=order)


async def _row(source: Source, question_id: str) -> Row | None:
    found = f"{WITH_SETTING} WHERE q.id = ? AND q.withdrawn = 0"
    rows = await TUTOR.fetch(source, found, question_id)
    if rows and not rows[0]["answers"]:
        await open_theme(source, rows[0]["theme"])
        rows = await TUTOR.fetch(source, found, question_id)
    return rows[0] if rows else None


async def answers_like(source: Source, asked: OpenQuestion, typed: str) -> set[str]:
    """The answers to the theme's other questions that hold a word of `typed`."""
    found = set[str]()
    printable = filter(str.isprintable, dict.fromkeys(words_in(typed)))
    for word in list(printable)[:_MOST_WORDS_LOOKED_UP]:
        rows = await TUTOR.fetch(
            source,
            "SELECT body FROM tutor_questions WHERE theme = ? AND id <> ? AND withdrawn = 0 "
            f"AND words LIKE ? LIMIT {_MOST_RIVALS}",
            *(asked.theme, asked.id, f"% ={word} %"),
        )
        found.update(text for row in rows for text in _real_words(question_of(row)))
    return found


def question_of(row: Row, lang: Language = "en") -> Question:
    question = Question.model_validate_json((lang == "fr" and row["body_fr"]) or row["body"])
    in_code = row.get("answers") == "code" and question.kind != "word"
    return question.model_copy(update={"in_code": True}) if in_code else question


def body_of(question: Question) -> str:
    return question.model_dump_json(exclude_defaults=True)


def words_of(question: Question) -> str:
    """The column `words`."""
    marked = (f"={w}" for text in _real_words(question) for f in forms(text) for w in words_in(f))
    texts = [question.prompt, question.code, question.notion]
    texts += [f"{each.text} {each.match}" for each in question.answers]
    return f" {' '.join(dict.fromkeys([*marked, *words_in(' '.join(texts))]))} "


def _real_words(question: Question) -> list[str]:
    """Not the wrong choices, which may be misspelt on purpose."""
    right = [text for a in question.answers if a.credit >= 0.98 for text in (a.text, a.match)]
    return [*filter(None, right), *([question.prompt] if question.kind == "word" else ())]


def answers_differ(one: Question, other: Question) -> bool:
    def graded(question: Question) -> object:
        return {(a.text, a.match, a.credit, a.low, a.high) for a in question.answers}

    return graded(one) != graded(other)


def likely_answers(theme: str, questions: Sequence[Question]) -> Answers:
    """A new theme's setting, unless it is given: code if most typed answers plainly are."""
    if theme in bundled.THEMES:
        return "code" if theme in bundled.IN_CODE else "words"
    typed = [each.answers[0].text[:200] for each in questions if each.kind == "short"]
    marks = [bool(_PLAINLY_CODE.search(text)) for text in typed if any(map(str.isalpha, text))]
    return "code" if 2 * sum(marks) > len(marks) else "words"


async def lock(tx: Transaction, theme: str) -> Row:
    """Create the theme if need be, hold it until the commit, and return its row."""
    await tx.execute(
        "INSERT INTO tutor_themes (name, bundled) VALUES (?, '') "
        "ON CONFLICT (name) DO UPDATE SET bundled = tutor_themes.bundled",
        theme,
    )
    [row] = await tx.fetch("SELECT * FROM tutor_themes WHERE name = ?", theme)
    return row


async def set_answers(tx: Transaction, theme: str, answers: Answers) -> None:
    await tx.execute("UPDATE tutor_themes SET answers = ? WHERE name = ?", answers, theme)


async def remove_bundled(tx: Transaction, theme: str) -> None:
    await tx.execute("UPDATE tutor_themes SET bundled = ? WHERE name = ?", _REPLACED, theme)
    await tx.execute("DELETE FROM tutor_questions WHERE theme = ? AND source = ?", theme, BUNDLED)


def _lacks_bundled(theme: str, row: Row) -> bool:
    return theme in bundled.THEMES and row["bundled"] not in (bundled.digest(theme), _REPLACED)


async def _prepare(tx: Transaction, theme: str) -> None:
    """Install its bundled questions, and fill in what an earlier schema did not have."""
    row = await lock(tx, theme)
    if _lacks_bundled(theme, row):
        ids = list(bundled.questions(theme, "en"))
        await tx.execute(
            "DELETE FROM tutor_questions WHERE theme = ? AND source = ? "
            f"AND id NOT IN ({', '.join('?' * len(ids))})",
            *(theme, BUNDLED, *ids),
        )
        await tx.execute_many(SAVE, list(_bundled_rows(theme)))
        digest = bundled.digest(theme)
        await tx.execute("UPDATE tutor_themes SET bundled = ? WHERE name = ?", digest, theme)
    if not row["answers"]:
        rows = await tx.fetch("SELECT * FROM tutor_questions WHERE theme = ? AND words = ''", theme)
        questions = {each["id"]: question_of(each) for each in rows}
        words = [(words_of(question), key) for key, question in questions.items()]
        await tx.execute_many("UPDATE tutor_questions SET words = ? WHERE id = ?", words)
        await set_answers(tx, theme, likely_answers(theme, list(questions.values())))


def _bundled_rows(theme: str) -> Iterator[tuple[Any, ...]]:
    english, french = bundled.questions(theme, "en"), bundled.questions(theme, "fr")
    for ordinal, (key, question) in enumerate(english.items()):
        place = (key, theme, BUNDLED, ordinal, question.topic, question.level, float(MIDDLE))
        yield (*place, body_of(question), body_of(french[key]), words_of(question))
