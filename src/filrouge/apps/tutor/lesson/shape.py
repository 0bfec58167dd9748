"""Tells a wrong answer from small talk, which only their shapes can do.

A miss that is not counted can be typed again. Talk that is counted spoils the learner's level and
shows the answer. So whatever is in doubt is talk.
"""

import re

from filrouge.apps.tutor import units
from filrouge.apps.tutor.lesson.answers import Waiting, core_of
from filrouge.apps.tutor.spelling import fold, readings

LONGEST_ANSWER_IN_WORDS = 3

PERSONAL = re.compile(
    r"(?<![\w-])(i|i'\w+|me|my|you|your|we|je|j'\w+|moi|mon|ma|mes|tu|vous|wait|attends|hold on"
    r"|hard|difficult|tricky|boring|fun|confus\w+|weird|tough|dur|difficile|bizarre|complique|nul"
    r"|(that|this) (was|is)|(good|nice|great) (job|one|work)|sounds"
    r"|(one|a|une?) (moment|minute|instant|sec\w*))(?!\w)"
)
# Words that are said to a tutor. They are an answer only if the question has them too.
_TALK = re.compile(
    r"(?<!\w)(hello|hi|hey|bonjour|salut|morning|night|nuit|journee|ciao|not|pas|no|non|or|ou|vs"
    r"|too|trop|ca|bien|bof|easy|facile|later|tard|enough|almost|presque|serious\w*|serieu\w+"
    r"|come on|go back|undo|still|again|more|secs?|seconde?s?|min|mins|minutes?|thinking|moi"
    r"|tutor|prof|mark it|count it|juste|wrong|typo|faute|pardon"
    r"|etait|meant|question|level|niveau|a break|pause)(?!\w)"
)
_CODE = re.compile(r"[+\\|`#$@^~.:/]|^[a-z]+[A-Z]|^(None|True|False|(?i:null))$|^[\W\d]+$")
_NO_VALUE = re.compile(r"error|erreur|exception|crash|plante|^(nothing|rien|empty|vide)$")
_ARTICLE = re.compile(r"^(an?|the|to|une?|l[ea]s?) ")


def wants_sentence(waiting: Waiting) -> bool:
    if waiting.question.is_card:
        return True
    return not waiting.choices and _longest_answer(waiting) > LONGEST_ANSWER_IN_WORDS


def tries_sentence(message: str, waiting: Waiting) -> bool:
    """Whether it takes up a word of the question, or else is a sentence that is not talk."""
    text = fold(core_of(message).text)
    if _words_of(waiting) & set(re.findall(r"\w{5,}", text)):
        return True
    # Trying a card only turns it over, which counts nothing.
    is_enough = waiting.question.is_card or len(text.split()) >= LONGEST_ANSWER_IN_WORDS
    return is_enough and not _is_talk(text, waiting)


def _is_talk(message: str, waiting: Waiting) -> bool:
    """Whether it speaks to the tutor, in words that are foreign to the question."""
    folded, own = fold(message), _words_of(waiting)
    if not any(map(str.isalnum, folded)):
        return True
    said = (found[0] for each in (PERSONAL, _TALK) for found in each.finditer(folded))
    return len(folded) > 1 and any(word not in own for word in said)


def wrong_answer(message: str, waiting: Waiting, asks: bool) -> str | None:
    """What the message tries as an answer, if it has the shape of the right one."""
    core = core_of(message)
    text, folded = core.text, fold(core.text)
    size = len(_ARTICLE.sub("", folded).split())
    if _is_talk(text, waiting):
        return None
    if waiting.choices:  # no choice: a slip such as "Z", or a miss
        return text if readings(folded) or len(folded) == 1 else None
    if size == 1 and not waiting.wants_number:
        return text
    if asks and not core.framed:
        return None
    given = None if waiting.question.in_code else units.quantity(text)
    if given and (units.unit_named(given.unit) or waiting.earns_credit(given.number)):
        return text  # "50 mph" is not 50 km/h
    if waiting.wants_number and (counted := re.fullmatch(r"(-?\d+)( [^\W\d]+){1,2}", folded)):
        return counted[1]
    if re.search(r"[][(){}=*<>_]|^[-\d ,.]+$", folded) or (size == 1 and _CODE.search(text)):
        return text
    if size > LONGEST_ANSWER_IN_WORDS:
        return None
    if waiting.wants_number:
        return text if _NO_VALUE.search(folded) or folded in _words_of(waiting) else None
    return text if core.framed or size <= _longest_answer(waiting) + 1 else None


def _longest_answer(waiting: Waiting) -> int:
    return max(len(each.text.split()) for each in waiting.question.answers)


def _words_of(waiting: Waiting) -> set[str]:
    question = waiting.question
    texts = (question.prompt, question.code, *(each.text for each in question.answers))
    return set(re.findall(r"\w+", fold(" ".join(texts))))
