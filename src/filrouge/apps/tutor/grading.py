"""Grade what a learner typed against a bank question."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from filrouge.apps.tutor import notation, units
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.spelling import Likeness, compare, compare_code, fold, readings, tidy
from filrouge.kit.texts import Language

PASS_MARK = 0.75
# The text of an answer that stands for all those not listed, to give them feedback.
ANYTHING_ELSE = "*"

_PAIRS = r"(\d{1,2}[ =:.>-]*[A-Za-z][ ,;]*)+"
_SYNONYMS = re.compile(r"(?<=[^\W\d])(?: ?[/,;] ?| or | ou )(?=[^\W\d])")
_MOST_SYNONYMS = 4
_TRUTHS = {
    **dict.fromkeys(("true", "t", "vrai", "v", "yes", "y", "oui", "o"), "true"),
    **dict.fromkeys(("false", "f", "faux", "no", "n", "non"), "false"),
}


class Unreadable(ValueError):
    """A slip of the hand, such as a letter that labels no choice. It does not count as wrong."""


@dataclass(frozen=True)
class Grade:
    """`variant` is a right answer in another form than the bank's, which is worth showing."""

    credit: float
    feedback: str = ""
    misspelt: bool = False
    variant: bool = False

    @property
    def correct(self) -> bool:
        return self.credit >= PASS_MARK


def grade(question: Question, typed: str, ticket: str, others: Collection[str] = ()) -> Grade:
    """`others` are answers to the bank's other questions, which are not typos of this one's."""
    typed = tidy(typed)
    if not typed:
        raise Unreadable
    choices = question.choices(ticket)
    match question.kind:
        case "choice" | "truefalse":
            if question.kind == "truefalse":
                typed = _TRUTHS.get(fold(typed), typed)
            return _sum_of(question, {_chosen(typed, choices)})
        case "multiple":
            return _sum_of(question, set(_all_chosen(typed, choices)))
        case "matching":
            return _grade_matching(question, typed, choices)
        case "number":
            number = _without_unit(question, typed)
            return _best_of(question, [a for a in question.answers if _in_range(number, a)])
        case "short" | "word":
            return _grade_text(question, typed, others)


def names_choices(question: Question, typed: str, ticket: str) -> bool:
    """Whether `typed` is nothing but choices of the question, right or wrong."""
    typed, choices = tidy(typed), question.choices(ticket)
    if question.kind == "truefalse":
        typed = _TRUTHS.get(fold(typed), typed)
    try:
        if question.kind == "matching" and re.fullmatch(f"{_PAIRS}|.+(->|→).+", typed):
            return True
        several = question.kind in ("multiple", "matching")
        chosen = _all_chosen(typed, choices) if several else [_chosen(typed, choices)]
    except Unreadable:
        return False
    return bool(chosen) and all(chosen)


def choice_text(question: Question, typed: str, ticket: str) -> str:
    """What was typed, with each label spelt out as its choice."""
    choices, labels = question.choices(ticket), typed.upper().split()
    return "; ".join(choices[x] for x in labels) if set(labels) <= set(choices) else typed


def expected(question: Question, lang: Language) -> str:
    """The right answer, to show afterwards."""
    if question.kind == "matching":
        return "; ".join(f"{item.text} → {item.match}" for item in question.items)
    if question.kind == "multiple":
        return "; ".join(each.text for each in question.answers if each.credit > 0)
    text = question.wording(_best(question.answers).text, lang)
    return text if question.in_code else " ".join([notation.shown(text), *question.units[:1]])


def example_answer(question: Question, ticket: str, correct: bool) -> str:
    """Something to type that is right, or wrong: what a demonstration plays."""
    label = {text: label for label, text in question.choices(ticket).items()}
    best = _best(question.answers)
    if not correct:
        worst = min(question.answers, key=lambda each: each.credit)
        return label[worst.text] if worst.credit <= 0 and worst.text in label else "no idea"
    if question.kind == "matching":
        return " ".join(label[item.match] for item in question.items)
    if question.kind == "multiple":
        return " ".join(label[each.text] for each in question.answers if each.credit > 0)
    if best.low and best.high:
        return str((Decimal(best.low) + Decimal(best.high)) / 2)
    return label.get(best.text, best.text)


def _chosen(typed: str, choices: dict[str, str]) -> str | None:
    """The choice that a label, a choice's text or its position names. None for other words."""
    label = typed.strip("().").upper()
    if label in choices:
        return choices[label]
    texts = list(choices.values())
    for text in texts:
        if tidy(text) == typed:
            return text
    for likeness in ("same", "variant", "misspelt"):
        if len(alike := [text for text in texts if compare(typed, text) == likeness]) == 1:
            return alike[0]
    # A position is no answer where the choices are numbers themselves.
    if not any(map(readings, texts)) and label in map(str, range(1, len(texts) + 1)):
        return texts[int(label) - 1]
    if len(label) == 1 and label.isalnum():
        raise Unreadable
    if (labelled := re.fullmatch(r"(\w)[.)] (.+)", typed)) and labelled[1].upper() in choices:
        return choices[labelled[1].upper()]
    return None


def _all_chosen(typed: str, choices: dict[str, str]) -> list[str | None]:
    """Several choices: "A C", "AC", "A and C", or their texts between commas."""
    words = [word for word in re.split(r"[\s,;+&]+", typed) if word not in ("", "and", "et")]
    if all(len(word) == 1 or word in choices for word in words):
        return [_chosen(word, choices) for word in words]
    named = [_chosen(part.strip(), choices) for part in re.split("[,;]", typed) if part.strip()]
    if None in named and all(letter in choices for letter in typed.upper()):
        return [choices[letter] for letter in typed.upper()]
    return named


def _sum_of(question: Question, chosen: set[str | None]) -> Grade:
    picked = list(
        {a.text: a for a in sorted(question.answers, key=_credit) if a.text in chosen}.values()
    )
    # Ticking everything must not pass, so a wrong choice with no penalty costs a right one.
    cost = _best(question.answers).credit if question.kind == "multiple" else 0
    credit = sum(each.credit or -cost for each in picked) - cost * (None in chosen)
    feedback = "\n".join(each.feedback for each in picked if each.feedback)
    return Grade(1 if credit >= 0.98 else max(round(credit, 2), 0), feedback)


def _grade_matching(question: Question, typed: str, choices: dict[str, str]) -> Grade:
    items = question.items
    if re.fullmatch(_PAIRS, typed):
        pairs = dict(re.findall(r"(\d+)\W*([A-Za-z])", typed))
        typed = " ".join(pairs.get(str(number), "") for number in range(1, len(items) + 1))
    elif re.search("->|→", typed):
        named = (re.split("->|→", part) for part in re.split("[,;]", typed))
        pairs = {fold(pair[0]): pair[-1] for pair in named}
        typed = ";".join(pairs.get(fold(item.text), "") for item in items)
    chosen = _all_chosen(typed, choices)
    if not any(chosen):
        return Grade(0)
    if len(chosen) != len(items):
        raise Unreadable
    right = sum(item.match == text for item, text in zip(items, chosen, strict=True))
    return Grade(round(right / len(items), 2))


def _in_range(typed: str, answer: Answer) -> bool:
    if answer.low is None or answer.high is None:
        return False
    return any(Decimal(answer.low) <= value <= Decimal(answer.high) for value in readings(typed))


def _without_unit(question: Question, typed: str) -> str:
    given = None if question.in_code else units.quantity(typed)
    suits = given and units.suits(given.unit, question.prompt, question.units)
    return given.number if given and suits else typed


def _grade_text(question: Question, typed: str, others: Collection[str]) -> Grade:
    likeness = {each: _likeness(question, typed, each.text, others) for each in question.answers}
    # A text that the author listed is taken at its own worth, not as a typo of a better one.
    for kind in ("same", "variant", "misspelt"):
        if matches := [each for each in likeness if likeness[each] == kind]:
            return _best_of(question, matches, kind)
    # Several synonyms, in any order, if each of them is right.
    parts = [] if question.in_code else _SYNONYMS.split(typed, _MOST_SYNONYMS)
    if 1 < len(parts) <= _MOST_SYNONYMS:
        grades = [_grade_text(question, part, others) for part in parts]
        if all(each.correct for each in grades):
            return min(grades, key=lambda each: (each.credit, not each.misspelt))
    return _best_of(question, [])


def _likeness(question: Question, typed: str, answer: str, others: Collection[str]) -> Likeness:
    if question.in_code:
        return compare_code(typed, answer)
    if question.case_sensitive:
        return "same" if typed == tidy(answer) else "different"
    if readings(answer):
        return compare(_without_unit(question, typed), answer)
    if (wanted := units.quantity(answer)) and units.unit_named(wanted.unit):
        asked = any(units.same_unit(wanted.unit, u) for u in units.asked_units(question.prompt))
        given = units.quantity(typed) or units.Quantity(typed, wanted.unit if asked else "")
        if units.same_unit(given.unit, wanted.unit):
            if compare(given.number, wanted.number) != "same":
                return "different"
            return "same" if typed == tidy(answer) else "variant"
    return compare(typed, answer, question.prompt, others)


def _best_of(question: Question, matches: list[Answer], likeness: str = "same") -> Grade:
    matches = matches or [a for a in question.answers if a.text == ANYTHING_ELSE and a.credit < 1]
    if not matches:
        return Grade(0)
    best = _best(matches)
    return Grade(max(best.credit, 0), best.feedback, likeness == "misspelt", likeness == "variant")


def _best(answers: list[Answer] | tuple[Answer, ...]) -> Answer:
    return max(answers, key=_credit)


def _credit(answer: Answer) -> float:
    return answer.credit
