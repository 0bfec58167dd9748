"""What the model may be asked to say, each with the check that its text must pass."""

import re

from filrouge.apps.tutor import grading
from filrouge.apps.tutor.lesson import vetting
from filrouge.apps.tutor.lesson.answers import Waiting
from filrouge.apps.tutor.lesson.prompts import PROMPTS
from filrouge.apps.tutor.lesson.vetting import Fault
from filrouge.apps.tutor.lesson.voice import Speech
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.spelling import fold
from filrouge.apps.tutor.state import LastAnswer
from filrouge.kit.texts import Language

_LONGEST_QUOTE = 1_500
_LONGEST_OPEN_QUESTION = 600
_POINTS = re.compile(r"\b(this|here|question|query|code|ici|ce|cette|requete)\b(?<!est-ce)")
_LOOKS_BACK = re.compile(r"\b(last|previous|before|was|said|precedente?|avant|derniere?|etait)\b")
_ABOUT_LEVEL = re.compile(r"\b(level|niveau|easy|hard|basics|slow\w*|faciles?|dur|bases)\b")


def chat(
    message: str,
    lang: Language,
    facts: list[str],
    definitions: list[str],
    waiting: Waiting | None,
    last: tuple[Question, LastAnswer] | None,
    *,
    asks: bool,
) -> Speech:
    """A reply to free conversation. It sees a bank question only if the message points to one."""
    folded = fold(message)
    if last and (_LOOKS_BACK.search(folded) or (not waiting and _POINTS.search(folded))):
        facts = [*facts, _graded(*last, lang)]
    elif waiting and _POINTS.search(folded):
        facts = [*facts, PROMPTS(lang, "waiting", question=_quote(waiting.question))]

    def check(text: str) -> Fault | None:
        if waiting and vetting.gives_away(text, waiting):
            return "leak"
        return "off_task" if waiting and not asks and vetting.passes_verdict(text) else None

    # Shown a tool, a small model calls it in place of answering a question.
    offered = () if waiting or asks else ("list_themes", "next_question")
    allowed: tuple[str, ...] = () if waiting else ("next_question",)
    if offered:
        allowed = (*allowed, "record_answer")
    if not asks and _ABOUT_LEVEL.search(folded):
        allowed = (*allowed, "set_level")
    prompt = "\n\n".join([f"({' '.join(facts)})", *definitions, message])
    return Speech("chat", prompt, lang, check, history=True, allowed=allowed, offered=offered)


def explain(
    question: Question, last: LastAnswer, lang: Language, waiting: Waiting | None, message: str = ""
) -> Speech:
    """Why the last answer was what it was. With no `message`, the learner did not ask."""
    facts, expected = _graded(question, last, lang), grading.expected(question, lang)
    known = re.sub(r"(?m)^--.*", "", facts)  # a table holds nearly every small number

    def check(text: str) -> Fault | None:
        if waiting and vetting.gives_away(text, waiting, known, expected):
            return "leak"
        return "off_task" if not last.correct and vetting.contradicts(text, expected) else None

    if len(message.split()) > 3:
        facts += PROMPTS(lang, "asks", message=_cut(message))
    prompt = PROMPTS(lang, "explain", facts=facts, expected=_cut(expected))
    if question.explanation:  # said last, since a small model invents a reason otherwise
        prompt += PROMPTS(lang, "reason", reason=_cut(question.explanation))
    return Speech("explain", prompt, lang, check, asked=bool(message))


def hint(waiting: Waiting, lang: Language) -> Speech:
    prompt = PROMPTS(lang, "hint", question=_quote(waiting.question))
    return Speech(
        "hint", prompt, lang, lambda text: "leak" if vetting.gives_away(text, waiting) else None
    )


def write_question(subject: str, theme: str, level: int, lang: Language) -> Speech:
    def check(text: str) -> Fault | None:
        asks = "?" in text or re.match(r"\W*(expl|d[eé]s?cri|compar|[eé]cri|write)", text.lower())
        answers_itself = re.search(r"(?i)\b(answer|r[ée]ponse)\W*:", text)
        return (
            None
            if asks and not answers_itself and len(text) <= _LONGEST_OPEN_QUESTION
            else "off_task"
        )

    pupil = PROMPTS(lang, "beginner" if level <= 2 else "learner" if level <= 4 else "expert")
    prompt = PROMPTS(lang, "write", subject=subject, theme=theme, pupil=pupil)
    return Speech("open_question", prompt, lang, check)


def comment(question: str, given: str, lang: Language, definitions: list[str]) -> Speech:
    """The model's own answer to its open question, and its view of the learner's, if any."""
    prompt = PROMPTS(lang, "comment" if given else "solve", question=question, given=_cut(given))
    return Speech("comment", "\n".join([*definitions, prompt]), lang, allowed=("record_answer",))


def judge(question: Question, given: str, lang: Language) -> Speech:
    """Whether a long answer means what the card says. `verdict_in` reads the reply."""
    expected = _cut(grading.expected(question, lang))
    prompt = PROMPTS(lang, "judge", question=_quote(question), expected=expected, given=_cut(given))
    return Speech(
        "judge", prompt, lang, lambda text: "off_task" if verdict_in(text) is None else None
    )


def verdict_in(text: str) -> bool | None:
    said = re.match(r"\W*(?:(yes|oui)|no|non)\s*(?:[^\w\s-]|$)", text, re.IGNORECASE | re.MULTILINE)
    return bool(said[1]) if said else None


def _graded(question: Question, last: LastAnswer, lang: Language) -> str:
    expected, reason = _cut(grading.expected(question, lang)), _cut(question.explanation)
    facts = PROMPTS(lang, "graded", question=_quote(question), expected=expected, reason=reason)
    if last.given and not last.correct:
        facts += PROMPTS(lang, "missed", given=_cut(last.given))
    return facts


def _quote(question: Question) -> str:
    return _cut(f"{question.prompt}\n{question.code}".strip())


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
