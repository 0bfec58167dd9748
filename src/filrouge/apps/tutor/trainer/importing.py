"""An import, for the command and for the trainer's screen: read, account for it, then store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filrouge.apps.tutor import bank, grading, saving
from filrouge.apps.tutor.bank import Answers, Source
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.readers import read_questions
from filrouge.apps.tutor.readers.choices import READINGS
from filrouge.apps.tutor.readers.markup import PICTURE_ALONE
from filrouge.apps.tutor.readers.parsed import Parsed
from filrouge.errors import InvalidInput
from filrouge.kit.tables import Account, Choice, TableOptions, Unreadable

_YES = {"yes": ("Yes", "Oui")}
_FORMATS = {"gift": "GIFT", "aiken": "Aiken", "moodle": "Moodle XML", "anki": "Anki (.txt)"}
_CHOICES = [
    Choice("theme", ("Theme", "Thème")),
    Choice(
        "answers",
        ("The theme’s answers are", "Les réponses du thème sont"),
        {
            "words": ("Words", "Des mots"),
            "code": ("Code, graded exactly", "Du code, noté à la lettre"),
        },
    ),
    Choice("vocabulary", ("A word list", "Liste de mots"), _YES),
    Choice("self_graded", ("Learners grade themselves", "Les apprenants se notent"), _YES),
    Choice(
        "replace",
        ("Remove the theme’s other questions", "Supprimer les autres questions du thème"),
        _YES,
    ),
    Choice(
        "format",
        ("Format", "Format"),
        {name: (label, label) for name, label in _FORMATS.items()}
        | {"table": ("Table", "Tableau")},
    ),
]


@dataclass(frozen=True)
class Wishes:
    """What the trainer asks of an import, beyond how its table is read."""

    theme: str | None = None
    answers: Answers | None = None
    vocabulary: bool = False
    self_graded: bool = False
    replace: bool = False
    format: str | None = None
    answer_is: str | None = None

    @classmethod
    def chosen(cls, choices: Mapping[str, str]) -> "Wishes":
        """From the fields of the page's preview."""
        allowed = {choice.name: choice.values for choice in _CHOICES} | {"answer_is": READINGS}
        wishes: dict[str, Any] = {}
        for name, value in choices.items():
            if name not in allowed or (allowed[name] and value not in allowed[name]):
                raise InvalidInput(f"An import has no option {name!r:.40} of {value!r:.40}.")
            wishes[name] = True if allowed[name] is _YES else value
        return cls(**wishes)


@dataclass(frozen=True)
class Import:
    """A file that has been read, and the questions that it will give to `theme`."""

    path: Path
    wishes: Wishes
    parsed: Parsed
    theme: str
    questions: Sequence[Question]

    @property
    def account(self) -> Account:
        return self.parsed.account

    def check(self) -> None:
        """Refuse what must not be stored."""
        account, skipped = self.account, self.parsed.skipped
        english = french = ""
        for first in skipped[:1]:
            reasons = account.labels.get(first["reason"], (first["reason"],) * 2)
            english = f" Line {first['line']}: {reasons[0]}."
            french = f" Ligne {first['line']} : {reasons[1]}."
        if not self.questions:
            raise account.refusal(
                f"{account.name} has no question that can be imported.{english}",
                f"{account.name} n’a aucune question à importer.{french}",
            )
        if self.wishes.replace and skipped:
            raise account.refusal(
                "Replacing would remove the questions that cannot be read, so nothing was "
                f"imported.{english}",
                "Remplacer supprimerait les questions illisibles : rien n’a donc été "
                f"importé.{french}",
                "--replace",
            )

    async def store(self, source: Source) -> None:
        used = {
            d for question in self.questions for d in question.pictures + question.answer_pictures
        }
        await saving.add_file(
            source,
            self.path,
            self.questions,
            self.theme,
            replace=self.wishes.replace,
            answers=self.wishes.answers,
            pictures={digest: self.parsed.pictures.urls[digest] for digest in used},
        )


def read(path: Path, wishes: Wishes, options: TableOptions) -> Import:
    try:
        parsed = read_questions(path, wishes.format, options, wishes.answer_is)
    except Unreadable as error:
        error.account = error.account or Account(path.name)
        error.account.choices += _CHOICES
        raise
    account, questions = parsed.account, parsed.questions
    account.choices += _CHOICES
    if wishes.self_graded:
        questions = [each.model_copy(update={"self_graded": True}) for each in questions]
    try:
        theme, placed = saving.placed(path, questions, wishes.theme, words=wishes.vocabulary)
    except InvalidInput as error:
        french = f"Le nom d’un thème a de 1 à {bank.MAX_THEME} caractères imprimables."
        raise account.refusal(str(error), french, "--theme") from None
    account.rows = len(placed)
    if placed:  # otherwise the rows as they are written say more
        account.show(["question", "answer", "distractors", "notion"], map(_understood, placed))
        _explain(account, theme, placed, wishes)
    return Import(path, wishes, parsed, theme, placed)


def _understood(question: Question) -> list[str]:
    has_choices = question.kind in ("choice", "multiple")
    wrong = [each.text for each in question.answers if has_choices and each.credit <= 0]
    prompt = question.prompt
    if question.pictures and prompt != PICTURE_ALONE:
        prompt += f" {PICTURE_ALONE}"
    return [prompt, grading.expected(question, "en"), "; ".join(wrong), question.notion]


def _explain(account: Account, theme: str, questions: Sequence[Question], wishes: Wishes) -> None:
    typed = [each for each in questions if each.kind in ("short", "word")]
    if 2 * (echoes := sum(each.prompt == each.answers[0].text for each in typed)) > len(questions):
        account.notice(
            f"Answers that are the same as their question: {echoes}.",
            f"Réponses identiques à leur question : {echoes}.",
            "--column answer=HEADER",
        )
    answers = wishes.answers or bank.likely_answers(theme, questions)
    if answers == "code" and not wishes.answers and typed:
        account.notice(
            "The answers are taken for code, and graded exactly, unless the theme is already set.",
            "Les réponses sont prises pour du code, noté à la lettre, sauf si le thème est "
            "déjà réglé.",
            "--answers words",
        )
    in_code = {"in_code": answers == "code"}
    if cards := sum(each.model_copy(update=in_code).is_card for each in typed):
        account.notice(
            f"Cards that learners grade themselves, and that move no level: {cards}.",
            f"Cartes que les apprenants notent eux-mêmes, sans effet sur le niveau : {cards}.",
        )
    english, french = (
        f"The questions go to the theme {theme!r}",
        f"Les questions vont dans le thème {theme!r}",
    )
    if wishes.replace:
        english += ", whose other questions are removed"
        french += ", dont les autres questions sont supprimées"
    account.notice(f"{english}.", f"{french}.", *(() if wishes.theme else ("--theme",)))
