"""Which columns of a table hold what, beyond the headers that are known by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase

from filrouge.kit.tables import Table, TableOptions
from filrouge.kit.texts import fold

CHOICES = [f"choice{number}" for number in range(1, 27)]
WRONG = [f"wrong{number}" for number in range(1, 27)]
_OFFERED = 8

COLUMNS = {
    "question": [
        *("question", "questions", "énoncé", "intitulé", "prompt", "front", "recto"),
        *("question text", "question - max 120 characters", "question - max 95 characters"),
    ],
    "answer": [
        *("correct answer", "right answer", "bonne réponse", "réponse correcte"),
        *("correct answers", "bonnes réponses", "correct answer(s) - choose at least one"),
        *("correct option", "correct choice", "answer", "réponse", "answers", "réponses"),
        *("solution", "correct", "back", "verso"),
        *("translation", "traduction", "meaning", "definition", "sens"),
    ],
    "word": ["word", "mot", "words", "mots", "term", "terme", "expression"],
    "choices": ["choices", "choix", "options", "propositions"],
    "distractors": [
        *("distractors", "distracteurs", "wrong answers", "mauvaises réponses"),
        *("incorrect answers", "incorrect answer", "wrong answer", "mauvaise réponse"),
    ],
    "level": ["level", "niveau", "difficulty", "difficulté"],
    "notion": ["notion", "topic", "sujet", "category", "catégorie", "concept", "theme"],
    "explanation": ["explanation", "explication", "feedback", "commentaire"],
    "id": ["id", "identifiant", "reference"],
    **{
        field: [
            f"{stem} {mark}"
            for stem in ("choice", "choix", "option", "proposition", "answer", "réponse")
            for mark in (number, letter)
        ]
        + [letter]
        for number, (field, letter) in enumerate(zip(CHOICES, "ABCDEFGH", strict=False), 1)
    },
    **{field: [] for field in WRONG[:_OFFERED]},
}
LABELS = {
    "question": ("question", "question"),
    "answer": ("right answer", "bonne réponse"),
    "word": ("word to translate", "mot à traduire"),
    "choices": ("choices", "choix"),
    "distractors": ("wrong choices", "mauvais choix"),
    "level": ("level", "niveau"),
    "notion": ("notion", "notion"),
    "explanation": ("explanation", "explication"),
    "id": ("id", "identifiant"),
    **{field: (f"choice {n}", f"choix {n}") for n, field in enumerate(CHOICES, 1)},
    **{field: (f"wrong choice {n}", f"mauvais choix {n}") for n, field in enumerate(WRONG, 1)},
}

_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]| [-–:] .*|\b(text|texte|max \d+.*)\b")
_MARKED = re.compile(r"(.*?) ?(?:(?<![a-z])([a-z])|(?<!\d)([1-9]\d?))")
_WRONG = re.compile(
    r"(incorrect|wrong|false|distract|mauvais|fausse|leurre|.* (fausse|incorrecte))"
)
_CHOICE = re.compile(
    r"(answer|ans|choice|choix|option|opt|proposition|reponse|rep|alt\w*|response)?"
)
_SINGLE = {"question": "questions?|enonce", "answer": "(correct|right|bonnes?) (ans|opt|cho|rep).*"}
_LANGUAGE = re.compile(
    "en|fr|de|es|it|pt|nl|english|anglais|french|francais|german|allemand|deutsch|spanish|espagnol"
    "|espanol|italian|italien|italiano|portuguese|portugais|dutch|neerlandais|japanese|japonais"
    "|chinese|chinois|russian|russe|arabic|arabe|latin"
)
_ROWS_SAMPLED = 200


def find_columns(table: Table, options: TableOptions) -> dict[str, int]:
    """Each field's column, which is also recorded in the account."""
    found = dict(table.columns)

    def free() -> dict[int, str]:
        places = (at for at in range(len(table.header)) if at not in found.values())
        return {at: _bare(table.header[at]) for at in places if table.header[at]}

    def take(field: str, at: int) -> None:
        if field not in found and field not in options.columns:
            found[field] = at
            table.account.take(at, field)

    for at, name in free().items():
        for field, pattern in _SINGLE.items():
            if re.fullmatch(pattern, name):
                take(field, at)
    languages = [at for at, name in free().items() if _LANGUAGE.fullmatch(name)]
    if len(languages) == 2 and not {"question", "word", "answer"} & set(found):
        take("word", languages[0])
        take("answer", languages[1])
    for stem, members in _series(free()):
        if _WRONG.match(stem):
            fields = WRONG
        elif _CHOICE.fullmatch(stem) or _hold_the_answers(table, found, members):
            fields = CHOICES
        else:
            continue
        for place, at in members.items():
            take(fields[place], at)
    return found


def _bare(header: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.#°]", " ", header[:200])
    return " ".join(_REMARK.sub(" ", fold(text)).split())


def _series(headers: dict[int, str]) -> Iterator[tuple[str, dict[int, int]]]:
    """The headers that differ by a number or a letter: their stem, and each place's column."""
    stems: dict[str, dict[int, int]] = defaultdict(dict)
    for at, name in headers.items():
        if marked := _MARKED.fullmatch(name):
            place = ascii_lowercase.index(marked[2]) if marked[2] else int(marked[3]) - 1
            if place < len(CHOICES):
                stems[marked[1]].setdefault(place, at)
    for stem, members in stems.items():
        if stem or len(members) > 1:
            yield stem, members


def _hold_the_answers(table: Table, found: dict[str, int], members: dict[int, int]) -> bool:
    """Whether the answers name these columns, by their text or by their mark."""
    if "answer" not in found or len(members) < 2 or set(CHOICES) & set(found):
        return False
    marks = {mark for place in members for mark in (str(place + 1), ascii_lowercase[place])}
    rows = table.rows[:_ROWS_SAMPLED]
    named = sum(
        row[found["answer"]].casefold() in marks | {row[at].casefold() for at in members.values()}
        for row in rows
    )
    return 2 * named > len(rows)
