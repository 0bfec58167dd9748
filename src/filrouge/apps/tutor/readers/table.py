"""Questions or words in a CSV file or a workbook."""

import re
from pathlib import Path
from string import ascii_uppercase

from filrouge.apps.tutor.questions import Answer, Kind, Question, true_or_false
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.apps.tutor.spelling import readings
from filrouge.errors import InvalidInput
from filrouge.kit.tables import BadCell, Row, Table, TableOptions, fold, is_missing, read_table

_CHOICE_COLUMNS = {
    f"choice{number}": [
        *(
            f"{stem} {mark}"
            for stem in ("choice", "choix", "option", "proposition", "answer", "réponse")
            for mark in (number, letter)
        ),
        letter,
    ]
    for number, letter in enumerate("ABCDEFGH", 1)
}
_COLUMNS = {
    "question": ["question", "questions", "énoncé", "intitulé", "prompt", "front", "recto"],
    "answer": [
        *("correct answer", "right answer", "bonne réponse", "réponse correcte", "answer"),
        *("réponse", "answers", "réponses", "solution", "correct", "back", "verso"),
        *("translation", "traduction", "meaning", "definition", "sens"),
    ],
    "word": ["word", "mot", "words", "mots", "term", "terme"],
    "choices": ["choices", "choix", "options", "propositions"],
    "distractors": ["distractors", "distracteurs", "wrong answers", "mauvaises réponses"],
    "level": ["level", "niveau", "difficulty", "difficulté"],
    "notion": ["notion", "topic", "sujet", "category", "catégorie", "concept", "theme"],
    "explanation": ["explanation", "explication", "feedback", "commentaire"],
    "id": ["id", "identifiant", "reference"],
    **_CHOICE_COLUMNS,
}
_LEVEL_NAMES = {
    1: "beginner debutant veryeasy tresfacile a1",
    2: "easy facile a2",
    3: "medium moyen intermediate intermediaire b1",
    4: "hard difficile advanced avance b2",
    5: "expert veryhard tresdifficile c1 c2",
}
_TRUTHS = {"true": True, "vrai": True, "false": False, "faux": False}
# A lone bar; `a || b` and `a \| b` are text.
_BAR = r"(?<![|\\])\|(?!\|)"
_LIST_SEPARATORS = (_BAR, "\n", ";", " / ", ",")


def read_question_table(path: Path, options: TableOptions) -> Parsed:
    table = read_table(path, options, columns=_COLUMNS, required=["answer"], skip_faulty=True)
    if not {"question", "word"} & set(table.columns):
        raise InvalidInput(
            f"{table.name} has no column for the question or the word. "
            "Name one with --column question=HEADER or --column word=HEADER."
        )
    parsed = Parsed()
    for row in table.rows:
        # Outside `at`: an ambiguous number is the whole file's problem, not this row's.
        answer = _answer(table, row)
        with parsed.at(row.line):
            parsed.add(_question(table, row, answer), row.line)
    for fault in table.faults:
        parsed.skipped.append({"line": fault.line, "reason": fault.reason})
    parsed.skipped.sort(key=lambda skipped: skipped["line"])
    return parsed


def _answer(table: Table, row: Row) -> str:
    """The answer's text. A number is written one way, whatever the spreadsheet's locale."""
    text = row["answer"]
    number = re.fullmatch(r"-?(0|[1-9][\d\s]*)([.,]\d+){1,2}|-?[1-9]\d{0,2}(\s\d{3})+", text)
    if not number or text.count(".") > 1 or text.count(",") > 1 or _has_choices(row):
        return text
    try:
        return format(table.number(row, "answer"), "f")
    except BadCell:
        return text


def _has_choices(row: Row) -> bool:
    return any(row[column] for column in ("choices", "distractors", *_CHOICE_COLUMNS))


def _question(table: Table, row: Row, answer: str) -> Question:
    kind: Kind = "short" if "question" in table.columns else "word"
    prompt = row["question" if kind == "short" else "word"]
    if not answer:
        raise ValueError("the answer is missing")
    if _has_choices(row):
        choices, right = _choices(row, answer)
        kind = "choice" if len(right) == 1 else "multiple"
        answers = tuple(Answer(text=text, credit=(text in right) / len(right)) for text in choices)
    elif kind == "short" and answer.lower() in _TRUTHS:
        kind, answers = "truefalse", true_or_false(_TRUTHS[answer.lower()])
    else:
        answers = tuple(Answer(text=text) for text in _split(answer, _BAR) or [answer])
    return Question(
        kind=kind,
        prompt=prompt,
        answers=answers,
        explanation=row["explanation"],
        notion=row["notion"],
        level=_level(row["level"]),
        name=row["id"],
        shuffle=bool(row["distractors"]),
    )


def _choices(row: Row, answer: str) -> tuple[list[str], set[str]]:
    """The choices, and the right ones."""
    if row["distractors"]:
        return [answer, *(_lists(row["distractors"]) or [[row["distractors"]]])[0]], {answer}
    in_columns = [row[column] for column in _CHOICE_COLUMNS]
    for choices in [in_columns] if any(in_columns) else _lists(row["choices"]):
        choices = _without_labels(choices)
        for parts in [[answer], *_lists(answer)]:
            if all(right := {_find(part, choices) for part in parts}):
                return list(filter(None, choices)), right
    if not any(in_columns) and not _lists(row["choices"]):
        raise ValueError("there is only one choice: separate them with |")
    raise ValueError(f"the answer {quoted(answer)} is not one of the choices")


def _lists(cell: str) -> list[list[str]]:
    """The ways to read a cell as a list, the likeliest first."""
    return [parts for each in _LIST_SEPARATORS if len(parts := _split(cell, each)) > 1]


def _split(cell: str, separator: str) -> list[str]:
    return [part.strip().replace("\\|", "|") for part in re.split(separator, cell) if part.strip()]


def _without_labels(choices: list[str]) -> list[str]:
    """The tutor labels choices itself, so "A) red", "B) blue" lose theirs."""
    labels = zip(ascii_uppercase, filter(None, choices), strict=False)
    if all(text[:3].upper() in (f"{label}) ", f"{label}. ") for label, text in labels):
        return [text[3:].strip() for text in choices]
    return choices


def _find(answer: str, choices: list[str]) -> str:
    """The choice that the answer names by its text, else by its letter or position; or ""."""
    if answer in choices:
        return answer
    by_text = {text.casefold(): text for text in choices}
    by_label = dict(zip(ascii_uppercase.lower(), choices, strict=False))
    # Among numbers, a number that is not listed is a mistake, not a position.
    if not any(text.isdigit() for text in choices):
        by_label |= {str(position): text for position, text in enumerate(choices, 1)}
    labelled = re.sub(r"^(\w)[.)]( .*)?$", r"\1", answer.casefold())
    return by_text.get(answer.casefold()) or by_label.get(labelled, "")


def _level(text: str) -> int | None:
    if is_missing(text) or not fold(text):
        return None
    numbers = readings(re.sub("(?i)^(level|niveau)", "", text))
    for level, names in _LEVEL_NAMES.items():
        if level in numbers or fold(text) in names.split():
            return level
    raise ValueError(f"the level must be from 1 to 5, not {quoted(text)}")
