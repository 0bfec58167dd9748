"""A bank question, and the part of it that a learner may see before answering."""

import hashlib
import re
from string import ascii_uppercase
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.notation import can_be_typed
from filrouge.apps.tutor.placement import LEVELS
from filrouge.kit.texts import Language

Kind = Literal["choice", "multiple", "truefalse", "matching", "number", "short", "word"]

MAX_CHOICES = len(ascii_uppercase)
MAX_CHARACTERS = 20_000
MAX_NOTION = 120
MAX_PICTURES = 10
MOST_WORDS_TYPED = 5
BLANK = "_____"

TOO_LONG = (
    f"the question is longer than {MAX_CHARACTERS} characters",
    f"la question dépasse {MAX_CHARACTERS} caractères",
)
_LONGEST_TYPED = 80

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
    """A question with its answers. Its pictures are named by their digests."""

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
    pictures: tuple[str, ...] = ()
    answer_pictures: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    case_sensitive: bool = False
    # None leaves it to the answer: see `is_card`.
    self_graded: bool | None = None
    # Its theme's setting, and so not stored with it.
    in_code: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        texts = [self.prompt, self.code, self.explanation, self.notion, self.name, *self.units]
        texts += [each.text + each.feedback + each.match for each in self.answers]
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise Faulty(*TOO_LONG)
        if any("\0" in text for text in texts):
            raise Faulty("the question has a NUL character", "la question a un caractère NUL")
        if len(self.pictures + self.answer_pictures) > MAX_PICTURES:
            raise Faulty(
                f"the question has more than {MAX_PICTURES} pictures",
                f"la question a plus de {MAX_PICTURES} images",
            )
        if not self.prompt.replace(BLANK, "").strip():
            raise Faulty("the question has no text", "la question n’a pas de texte")
        if not self.answers or not all(each.text or each.match for each in self.answers):
            raise Faulty("an answer is missing or empty", "une réponse est absente ou vide")
        if self.level is not None and self.level not in LEVELS:
            raise Faulty(
                f"the level must be from 1 to 5, not {self.level}",
                f"le niveau doit aller de 1 à 5, et non valoir {self.level}",
            )
        has_choices = self.kind in ("choice", "multiple", "matching")
        if has_choices and not 2 <= len(self.answers) <= MAX_CHOICES:
            raise Faulty(
                f"there must be from 2 to {MAX_CHOICES} choices",
                f"il faut de 2 à {MAX_CHOICES} choix",
            )
        credits = [each.credit for each in self.answers if each.credit > 0]
        if (sum(credits) if self.kind == "multiple" else max(credits, default=0)) < 0.98:
            raise Faulty(
                "no answer is marked as fully right",
                "aucune réponse n’est marquée comme entièrement juste",
            )
        return self

    @property
    def is_card(self) -> bool:
        """Whether the learner is shown the answer, and says if they knew it."""
        if self.kind not in ("short", "word"):
            return False
        if self.self_graded is not None:
            return self.self_graded
        return not any(self._is_typed(each.text) for each in self.answers if each.credit >= 0.98)

    def _is_typed(self, answer: str) -> bool:
        if self.in_code:
            return len(answer) <= _LONGEST_TYPED and "\n" not in answer
        bare = re.sub(r" \([^()]*\)", "", answer)
        shortest = min(re.split(" / ", bare), key=len)
        is_short = len(shortest.split()) <= MOST_WORDS_TYPED and len(shortest) <= _LONGEST_TYPED
        return is_short and "\n" not in answer and can_be_typed(bare)

    @property
    def topic(self) -> str:
        """What goes to review when this is missed: its notion, else the question itself."""
        if self.notion and self.kind != "word":
            return shorten(self.notion)
        # "What is this?" is asked of many pictures.
        return shorten(self.prompt, "".join(self.pictures))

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
            "pictures": list(self.pictures),
            "self_graded": self.is_card,
        }

    def layout(self, ticket: str) -> list[str]:
        """Digests of what is shown: the wording, then each choice or item in its place."""
        matches = sorted({each.match for each in self.answers})
        wording = (self.kind, self.is_card, self.prompt, self.code, self.pictures, matches)
        shown = [each.text for each in self.items] or self.choices(ticket).values()
        return [digest(text) for text in (repr(wording), *shown)]

    def laid_out(self, layout: list[str], ticket: str) -> Self | None:
        """As it was shown, though an import has reordered it since. None if that cannot be."""
        now = self.layout(ticket)
        if now == layout:
            return self
        places = {each: at for at, each in enumerate(layout[1:])}
        added = [each for each in self.answers if each.text and digest(each.text) not in places]
        if now[0] != layout[0] or not set(layout) <= set(now) or any(a.credit > 0 for a in added):
            return None
        kept = [each for each in self.answers if each not in added]
        kept.sort(key=lambda each: places.get(digest(each.text), len(places)))
        return self.model_copy(update={"answers": tuple(kept), "shuffle": False})


def true_or_false(truth: bool, if_right: str = "", if_wrong: str = "") -> tuple[Answer, ...]:
    return tuple(
        Answer(text=text, credit=float(right), feedback=if_right if right else if_wrong)
        for text, right in (("true", truth), ("false", not truth))
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def shorten(text: str, apart: str = "") -> str:
    """A notion's key. A digest keeps apart two that start alike, or that differ by `apart`."""
    line = " ".join(text.split())
    if len(line) <= MAX_NOTION and not apart:
        return line
    return f"{line[: MAX_NOTION - 8]}… {digest(line + apart)}"


def readable(notion: str) -> str:
    """A notion's key without its digest."""
    found = re.fullmatch("(.*)… [0-9a-f]{6}", notion)
    return notion if not found else found[1] + "…" * (len(found[1]) == MAX_NOTION - 8)
