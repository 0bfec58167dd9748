"""Every bundled question is run, to prove its answer."""

import contextlib
import io
import sqlite3
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from filrouge.apps.tutor import bundled
from filrouge.apps.tutor.grading import example_answer, grade


def sql_setup():
    for name, (header, *rows) in bundled.source("sql")["tables"].items():
        types = ["TEXT" if column in ("name", "team") else "INTEGER" for column in header]
        yield f"CREATE TABLE {name} ({', '.join(map(' '.join, zip(header, types, strict=True)))})"
        for row in rows:
            cells = ", ".join("NULL" if cell == "NULL" else repr(cell) for cell in row)
            yield f"INSERT INTO {name} VALUES ({cells})"


def as_text(rows):
    [[value]] = rows
    return value if isinstance(value, str) else f"{float(value):g}"


def printed_by(code):
    with contextlib.redirect_stdout(io.StringIO()) as output, warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        try:
            exec(code, {})
        except Exception as error:
            print(type(error).__name__)
    return output.getvalue().strip()


def test_python_answers():
    # In a thread, since one question runs an event loop of its own.
    with ThreadPoolExecutor(1) as thread:
        for question in bundled.questions("python", "en").values():
            output = thread.submit(printed_by, question.code).result()
            assert output == question.answers[0].text, question.code


def test_sql_answers_on_sqlite():
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        for statement in sql_setup():
            db.execute(statement)
        for question in bundled.questions("sql", "en").values():
            rows = db.execute(question.code).fetchall()
            assert as_text(rows) == question.answers[0].text, question.code


async def test_sql_answers_on_postgres(postgres_url):
    import asyncpg

    db = await asyncpg.connect(postgres_url)
    try:
        for statement in sql_setup():
            await db.execute(statement)
        for question in bundled.questions("sql", "en").values():
            assert as_text(await db.fetch(question.code)) == question.answers[0].text, question.code
    finally:
        await db.close()


@pytest.mark.parametrize("theme", bundled.THEMES)
def test_eight_questions_a_level_that_can_be_got_right_and_wrong(theme):
    questions = bundled.questions(theme, "fr").values()
    assert Counter(question.level for question in questions) == dict.fromkeys(range(1, 6), 8)
    for question in questions:
        assert len({answer.text for answer in question.answers}) == len(question.answers)
        for correct in (True, False):
            typed = example_answer(question, "ticket", correct)
            assert grade(question, typed, "ticket").correct is correct


@pytest.mark.parametrize("theme", ["python", "sql"])
def test_both_languages(theme):
    french = bundled.questions(theme, "fr")
    for key, question in bundled.questions(theme, "en").items():
        assert "" != question.explanation != french[key].explanation != ""
        assert question.prompt != french[key].prompt
        assert question.notion in bundled.source(theme)["notions"]
