"""The questions that ship with the tutor, in English and French."""

import functools
import hashlib
import re
import tomllib
from importlib.resources import files
from typing import Any

from filrouge.apps.tutor.questions import Answer, Question, readable
from filrouge.kit.texts import Language, Texts

VOCABULARY = "vocabulary"
IN_CODE = ("python", "sql")
THEMES = (*IN_CODE, VOCABULARY)

_PROMPTS = Texts(
    python=("What does this Python code print?", "Qu'affiche ce code Python ?"),
    sql=("What does this SQL query return?", "Que renvoie cette requête SQL ?"),
)


@functools.cache
def source(theme: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{theme}.toml").read_text("utf-8"))


@functools.cache
def questions(theme: str, lang: Language) -> dict[str, Question]:
    """By id, which is the same in both languages and survives a change of wording."""
    bank = source(theme)
    if theme == VOCABULARY:
        return {_id(word): _word(word, *rest) for word, *rest in bank["words"]}
    return {_id(each["code"]): _question(theme, each, lang) for each in bank["question"]}


@functools.cache
def digest(theme: str) -> str:
    return _id(repr([questions(theme, "en"), questions(theme, "fr")]))


def notion_name(theme: str, notion: str, lang: Language) -> str:
    """Progress names notions in English, so that a learner can change language."""
    names = source(theme).get("notions", {}) if lang == "fr" and theme in THEMES else {}
    return readable(names.get(notion, notion))


def _id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _word(word: str, level: int, *translations: str) -> Question:
    answers = tuple(Answer(text=text) for text in translations)
    return Question(kind="word", prompt=word, answers=answers, level=level)


def _question(theme: str, entry: dict[str, Any], lang: Language) -> Question:
    wrong = [Answer(text=text, credit=0) for text in entry.get("wrong", ())]
    tables = [
        _draw(name, rows)
        for name, rows in source(theme).get("tables", {}).items()
        if re.search(rf"\b{name}\b", entry["code"])
    ]
    return Question(
        kind="choice" if wrong else "short",
        prompt=_PROMPTS(lang, theme),
        code="\n\n".join([*tables, entry["code"]]),
        answers=(Answer(text=entry["answer"]), *wrong),
        explanation=entry[lang],
        notion=entry["notion"],
        level=entry["level"],
        shuffle=True,
        in_code=True,
    )


def _draw(name: str, rows: list[list[object]]) -> str:
    lines = ("--   " + "".join(f"{cell:<8}" for cell in row).rstrip() for row in rows)
    return "\n".join([f"-- {name}", *lines])
