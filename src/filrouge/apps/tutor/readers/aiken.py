"""The Aiken format: a question, lettered choices, then "ANSWER: B"."""

import re
from collections.abc import Iterator

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.kit.tables import Account

ANSWER_LINE = re.compile(r"^[ \t]*(?:ANSWER|R[ÉE]PONSE)[^\S\n]*:(.*)", re.IGNORECASE | re.MULTILINE)
CHOICE_LINE = re.compile(r"^[ \t]*([A-Za-z])(?:\)|\.(?=\s|$))(.*)", re.MULTILINE)


def read_aiken(text: str, account: Account | None = None) -> Parsed:
    parsed = Parsed(account or Account(""))
    for line, lines in _blocks(text):
        with parsed.at(line):
            parsed.add(_question(lines), line)
    return parsed


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    start, lines, in_choices = 0, list[str](), False
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        is_choice, is_answer = CHOICE_LINE.match(line), ANSWER_LINE.match(line)
        # Text after the choices: this question lacks its ANSWER, and the next one starts.
        if in_choices and not is_choice and not is_answer:
            yield start, lines
            lines = []
        in_choices = bool(lines and is_choice)
        start = start if lines else number
        lines.append(line.rstrip())
        if is_answer:
            yield start, lines
            lines = []
    if lines:
        yield start, lines


def _question(lines: list[str]) -> Question:
    answer = ANSWER_LINE.match(lines[-1])
    if not answer:
        raise Faulty("the line ANSWER: is missing", "la ligne ANSWER: est absente")
    # The first line is the question even if it reads like a choice: "A. Einstein was born in…".
    choices = [match for line in lines[1:-1] if (match := CHOICE_LINE.match(line))]
    if not choices:
        raise Faulty('there are no choices such as "A. text"', "aucun choix tel que « A. texte »")
    letters = [choice[1].upper() for choice in choices]
    if len(set(letters)) < len(letters):
        raise Faulty("two choices have the same letter", "deux choix ont la même lettre")
    right = set(re.split(r"[\s,;]+", answer[1].strip(" \t\xa0.)").upper()))
    if not right <= set(letters):
        given = quoted(answer[1].strip())
        raise Faulty(
            f"the answer {given} is not the letter of a choice",
            f"la réponse {given} n’est pas la lettre d’un choix",
        )
    return Question(
        kind="choice" if len(right) == 1 else "multiple",
        prompt="\n".join(lines[: -1 - len(choices)]).strip(),
        answers=tuple(
            Answer(text=choice[2].strip(), credit=(letter in right) / len(right))
            for letter, choice in zip(letters, choices, strict=True)
        ),
    )
