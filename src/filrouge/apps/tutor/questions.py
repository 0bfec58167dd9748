"""A bank question, and the part of it that a learner may see before answering."""

import hashlib
import re
from string import ascii_uppercase
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from filrouge.apps.tutor.placement import LEVELS
from filrouge.kit.texts import Language

Kind = Literal["choice", "multiple", "truefalse", "matching", "number", "short", "word"]

MAX_CHOICES = len(ascii_uppercase)
MAX_CHARACTERS = 20_000
MAX_NOTION = 120
BLANK = "_____"

_TRUTH = {"en": {"true": "True", "false": "False"}, "fr": {"true": "Vrai", "false": "Faux"}}
_REFERS_TO_OTHERS = re.compile(
    r"(?i:\b(above|below|both|neither|ci-dessus|ci-dessous|précédentes?|les deux)\b)"
    r"|\b[A-Ha-h] (and|or|et|ou) [A-Ha-h]\b"
)


class Answer(BaseModel, frozen=True):
    """A choice, an accepted text, a range of numbers, or an item with its `match`."""

    text: str
    credit: float = 1
    feedback: str = ""
    match: str = ""
    low: str | None = None
    high: str | None = None


class Question(BaseModel, frozen=True):
    kind: Kind
    prompt: str
    answers: tuple[Answer, ...]
    code: str = ""
    explanation: str = ""
    notion: str = ""
    level: int | None = None
    # The source's own name for it, by which a new wording is recognised.
    name: str = ""
    shuffle: bool = False

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        texts = [self.prompt, self.code, self.explanation, self.notion, self.name]
        texts += [each.text + each.feedback + each.match for each in self.answers]
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise ValueError(f"the question is longer than {MAX_CHARACTERS} characters")
        if any("\0" in text for text in texts):
            raise ValueError("the question has a NUL character")
        if not self.prompt.replace(BLANK, "").strip():
            raise ValueError("the question has no text")
        if not self.answers or not all(each.text or each.match for each in self.answers):
            raise ValueError("an answer is missing or empty")
        if self.level is not None and self.level not in LEVELS:
            raise ValueError(f"the level must be from 1 to 5, not {self.level}")
        has_choices = self.kind in ("choice", "multiple", "matching")
        if has_choices and not 2 <= len(self.answers) <= MAX_CHOICES:
            raise ValueError(f"there must be from 2 to {MAX_CHOICES} choices")
        credits = [each.credit for each in self.answers if each.credit > 0]
        if (sum(credits) if self.kind == "multiple" else max(credits, default=0)) < 0.98:
            raise ValueError("no answer is marked as fully right")
        return self

    @property
    def topic(self) -> str:
        """What goes to review when this is missed: its notion, else the question itself."""
        return shorten(self.prompt if self.kind == "word" else self.notion or self.prompt)

    @property
    def items(self) -> list[Answer]:
        """What is to be matched. An answer with no text only adds a wrong choice."""
        return [each for each in self.answers if each.text] if self.kind == "matching" else []

    def choices(self, ticket: str) -> dict[str, str]:
        """The choices by label, in the order that they have for this asking."""
        if self.kind in ("number", "short", "word"):
            return {}
        texts = list(dict.fromkeys(each.match or each.text for each in self.answers))
        # By hash, so that nothing of the source's order shows through.
        if self.kind == "matching" or (
            self.shuffle and not any(map(_REFERS_TO_OTHERS.search, texts))
        ):
            texts.sort(key=lambda text: hashlib.sha256(f"{ticket}{text}".encode()).digest())
        # "B" must not be both a label and another choice's text.
        if self.kind != "matching" and any(re.fullmatch("[A-Za-z]", text) for text in texts):
            return {str(number): text for number, text in enumerate(texts, 1)}
        return dict(zip(ascii_uppercase, texts, strict=False))

    def wording(self, text: str, lang: Language) -> str:
        return _TRUTH[lang][text] if self.kind == "truefalse" else text

    def view(self, ticket: str, lang: Language) -> dict[str, Any]:
        """All that is sent before the answer. The notion is left out: it could give it away."""
        return {
            "kind": self.kind,
            "prompt": self.prompt,
            "code": self.code,
            "items": [each.text for each in self.items],
            "choices": [
                {"label": label, "text": self.wording(text, lang)}
                for label, text in self.choices(ticket).items()
            ],
        }


def true_or_false(truth: bool, if_right: str = "", if_wrong: str = "") -> tuple[Answer, ...]:
    return tuple(
        Answer(text=text, credit=float(right), feedback=if_right if right else if_wrong)
        for text, right in (("true", truth), ("false", not truth))
    )


def shorten(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= MAX_NOTION:
        return line
    # The digest keeps apart two questions that start alike.
    return f"{line[: MAX_NOTION - 8]}… {hashlib.sha256(line.encode()).hexdigest()[:6]}"
