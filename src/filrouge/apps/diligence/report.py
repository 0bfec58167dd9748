"""The report as data, and the summary that needs no model."""

from typing import Literal

from pydantic import BaseModel, model_validator

from filrouge.apps.diligence.facts import Fact, Line
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.scoring import Assessment, Band, Status
from filrouge.kit.texts import Language

Direction = Literal["worse", "less_checked", "better", "same"]


class Identity(BaseModel):
    """The name and numbers of a report's supplier."""

    name: Line
    siren: str | None
    siret: str | None


class Summary(BaseModel):
    """A report's prose. `text` is a model's only if it passed review; else it is `lead`."""

    text: str
    origin: Literal["template", "model"]
    lead: str = ""
    """The template's text, which every report shows first."""
    approved: bool | None = None
    """None if no model wrote a draft."""
    draft: str = ""
    """One that did not pass review."""
    rounds: int = 0
    critique: str = ""
    model_error: str = ""


class StatusChange(BaseModel):
    """A check's status in the previous report, and in this one."""

    before: Status
    after: Status


class Changes(BaseModel):
    """What differs from the previous report on this supplier."""

    since: str
    previous_score: int
    previous_band: Band
    direction: Direction = "same"
    """By the flags, and never by the score, which also falls when a source is not read."""
    statuses: dict[str, StatusChange] = {}
    added: list[Fact] = []
    removed: list[Fact] = []
    unchecked: dict[str, list[Fact]] = {}
    """By check, the earlier flags that could be neither confirmed nor lifted."""
    not_read: list[str] = []
    """What was not read this time, in words."""


class AmountRow(BaseModel):
    """An amount of the supplier's accounts, with the line and the unit that it came from."""

    item: str
    value: float
    line: int | None
    unit: int
    origin: str
    cells: tuple[str, str, str]
    """The item, the amount and its source, in the report's language."""


class Accounts(BaseModel):
    """The figures that were taken from the buyer's file."""

    name: str
    year: int | None
    amounts: list[AmountRow]


class Snapshot(Assessment):
    """What is kept of a report, for the portfolio and to compare the next one with."""

    date: str
    changes: Changes | None = None

    @property
    def flags(self) -> list[Fact]:
        return flags_of(self)

    @property
    def gaps(self) -> list[Fact]:
        return [gap for check in self.checks.values() for gap in check.gaps]

    @property
    def warnings(self) -> list[Fact]:
        return [fact for check in self.checks.values() for fact in check.facts if fact.warns]

    @property
    def unchecked(self) -> list[Fact]:
        by_check = self.changes.unchecked.values() if self.changes else ()
        return [flag for flags in by_check for flag in flags]

    @property
    def standing(self) -> int:
        """What a ranking sorts by: an outage must not move a flagged supplier down."""
        return self.risk.points + sum(flag.points for flag in self.unchecked)


class Report(Snapshot):
    """The result of a dossier: its assessment, its summary and what has changed."""

    supplier: Identity
    lang: Language
    fictional: bool
    summary: Summary
    session_id: str
    accounts: Accounts | None = None

    @model_validator(mode="after")
    def _led_by_the_template(self) -> "Report":
        """A report stored by an earlier version may lead with a draft that failed review."""
        summary = self.summary
        if not summary.lead and summary.origin == "template":
            summary.lead = summary.text
        summary.lead = summary.lead or template_summary(self.supplier.name, self, self.lang)
        if summary.origin == "model" and not summary.approved:
            summary.draft, summary.text, summary.origin = summary.text, summary.lead, "template"
        return self


def flags_of(assessment: Assessment) -> list[Fact]:
    """The facts that score, heaviest first."""
    facts = (fact for check in assessment.checks.values() for fact in check.facts if fact.points)
    return sorted(facts, key=lambda fact: -fact.points)


def verdict(name: str, assessment: Assessment, lang: Language) -> str:
    risk = assessment.risk
    return LABELS(lang, "verdict", name=name, score=risk.score, band=label(lang, risk.band))


def template_summary(name: str, assessment: Assessment, lang: Language) -> str:
    found = [verdict(name, assessment, lang)]
    if flags := flags_of(assessment):
        found += [fact.text for fact in flags[:3]]
    elif any(check.facts for check in assessment.checks.values()):
        found.append(LABELS(lang, "no_flag"))
    return " ".join(found) + "\n\n" + advice(assessment, lang)


def advice(assessment: Assessment, lang: Language) -> str:
    risk, flags, said = assessment.risk, flags_of(assessment), []
    if flags or not risk.not_checked:
        cautious = "medium" if flags and risk.band == "low" else risk.band
        said.append(LABELS(lang, f"advice_{cautious}"))
    if risk.not_checked:
        checks = ", ".join(label(lang, check) for check in risk.not_checked)
        said.append(LABELS(lang, "advice_gaps", checks=checks))
    return " ".join(said)
