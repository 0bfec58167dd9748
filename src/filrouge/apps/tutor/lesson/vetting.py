"""Whether a model's text may be shown to the learner."""

import re
from collections.abc import Callable
from typing import Literal

from filrouge.apps.tutor.lesson.answers import Waiting, spelt_number
from filrouge.apps.tutor.spelling import fold, readings
from filrouge.kit.texts import Language

Fault = Literal["empty", "cut_short", "nonsense", "wrong_language", "leak", "off_task"]
Check = Callable[[str], Fault | None]

_COMMON: dict[Language, re.Pattern[str]] = {
    "en": re.compile(
        r"the|is|are|was|of|to|and|that|this|it|you|your|i|my|what|why|how|with|for|not|does|can"
        r"|which|be|have|like|think|hello|hi|please|don|know|because|each|let"
    ),
    "fr": re.compile(
        r"le|la|les|un|une|des|du|de|est|sont|et|que|qui|quoi|je|tu|vous|il|elle|ce|cette|pas|pour"
        r"|dans|avec|sur|mon|suis|pourquoi|bonjour|salut|merci|quel|quelle|quelles|en|qu|ne|moi"
    ),
}
_CODE = re.compile(r"```.*?```|`[^`]*`", re.DOTALL)
_MARKUP = re.compile(r"</?(tool_call|think|function)|<\||^\s*\[?\{\s*\"|\ufffd")
_GIVES = r"(?:answer|reponse|result|resultat|output|solution|choose|choisis\w*|option|choix|pick)"
_IS = r"(?:\W+(?:is|be|would|should|est|serait|correcte?|bonne|donc|la|le|c'est))*\W+"
_CLAIMS_LEVEL = re.compile(r"\b(you|your|tu|ton|vous|votre)\b[^.!?]*\b(level|niveau)\b[^.!?]*\d")
_PRAISES = re.compile(
    r"^\W*(correct|right|exact|bravo|well done|juste)\b\s*[.!,]|you(?:'re| are) (right|correct)"
    r"|(your|learner's|student's) answer(?: \S+){0,2} (is|was) (correct|right)\b|(as|avez) raison"
    r"|(ta|votre) reponse(?: \S+)? est (correcte|juste|bonne)"
)


def language_of(text: str) -> Language | None:
    """None if its common words do not tell, as in code or a word alone."""
    words = re.findall(r"[a-z]+", fold(_CODE.sub(" ", text)))
    english, french = (sum(bool(_COMMON[lang].fullmatch(w)) for w in words) for lang in _COMMON)
    return "en" if english > 2 * french else "fr" if french > 2 * english else None


def whole_sentences(text: str) -> str:
    """A text that was cut short, up to its last full stop."""
    found = re.match(r".*[^\d\s][.!?](?=\s|$)", text, re.DOTALL)
    return found[0] if found and found[0].count("```") % 2 == 0 else ""


def fault_in(text: str, lang: Language) -> Fault | None:
    """What is wrong with a text, whatever it was meant to say."""
    if not text:
        return "empty"
    words = re.findall(r"[^\W\d_]+", fold(_CODE.sub(" ", text)))
    if _MARKUP.search(text) or not any(map(str.isalnum, text)):
        return "nonsense"
    if len(words) >= 6 and len(set(words)) <= len(words) / 5:
        return "nonsense"
    common = sum(any(each.fullmatch(word) for each in _COMMON.values()) for word in words)
    if len(words) >= 8 and common < len(words) / 12:
        return "nonsense"
    if language_of(text) not in (lang, None) or re.search(r"[\u0400-\u06ff\u3040-\ud7af]{6}", text):
        return "wrong_language"
    return "off_task" if _CLAIMS_LEVEL.search(fold(text)) else None


def gives_away(text: str, waiting: Waiting, known: str = "", last_answer: str = "") -> bool:
    """Whether `text` holds the waiting answer.

    An explanation of the question before may use what is in `known`, and name its `last_answer`.
    """
    text, known = fold(text), fold(known)
    question = waiting.question
    right = [each.match or each.text for each in question.answers if each.credit > 0]
    labels = [label for label, choice in waiting.choices.items() if choice in right]
    if question.kind == "truefalse":
        right = [question.wording(right[0], lang) for lang in _COMMON]
    # The numbers of a list's items are not values.
    values = re.sub(r"(?<![^.:] )(?<!\w)\d\. (?=\D)", " ", text)
    # "Two tables" counts something else, but a number that ends a sentence is a value.
    values = re.sub(r"\w+(?=[.!]|$)", lambda word: spelt_number(word[0]) or word[0], values)
    for answer in map(fold, right):
        word = rf"(?<!\w)(?<!\d[.,]){re.escape(answer)}(?!\w|[.,]\d)"
        is_common = any(each.fullmatch(answer) for each in _COMMON.values())
        announced = rf"\b(next|suivante|waiting|attente)\b.*{word}"
        if answer == fold(last_answer):
            word = announced
        elif is_common or re.search(word, known):
            word = rf"{announced}|{_GIVES}{_IS}{word}"
        if re.search(word, values):
            return True
    if question.kind == "number":
        numbers = re.findall(r"-?\d+(?:[.,]\d+)?", values)
        if any(readings(n) and n not in known and waiting.earns_credit(n) for n in numbers):
            return True
    return any(
        re.search(rf"(?:{_GIVES}{_IS}|it'?s |it is |c'est (?:la )?|^\W*){label}(?! ?[\w'])", text)
        or re.search(
            rf"(?<![\w(]){label}\)|\b{label} (?:is|est) (?:the |la )?(?:co|ri|bo|an)", text
        )
        for label in map(fold, labels)
    )


def contradicts(text: str, expected: str) -> bool:
    """Whether the explanation of a miss approves it, or names another number as the answer."""
    text = fold(text)
    named = re.findall(
        rf"(?:(?:correct|right|the) answer|(?:bonne|la) reponse|reponse correcte){_IS}"
        r"(\d+)\b(?![.,]\d)(?!\W+(?:is|was|est|etait)\b)",
        text,
    )
    return bool(_PRAISES.search(text)) or not set(named) <= set(re.findall(r"\d+", expected))


def passes_verdict(text: str) -> bool:
    return bool(_PRAISES.search(fold(text)))
