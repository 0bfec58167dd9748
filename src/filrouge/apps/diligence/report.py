"""The report as data, and what changed from one report to the next."""

from typing import Literal

from pydantic import BaseModel

from filrouge.apps.diligence.facts import Fact, Line
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.scoring import Assessment, Band, Check, Status
from filrouge.apps.diligence.wording import FACTS, worded
from filrouge.kit.texts import Language

# These change with every update of a source, and say nothing about the supplier.
_BOOKKEEPING = {"notices", "screened", "notes_read", "confidential"}


class Identity(BaseModel):
    """The name and numbers of a report's supplier."""

    name: Line
    siren: str | None
    siret: str | None


class Summary(BaseModel):
    """A report's prose, with its origin and the outcome of its review."""

    text: str
    origin: Literal["template", "model"]
    approved: bool | None = None
    """None for a template, which needs no review."""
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
    statuses: dict[str, StatusChange]
    added: list[Fact]
    removed: list[Fact]


class Snapshot(Assessment):
    """What is kept of a report, to compare the next one with."""

    date: str


class Report(Snapshot):
    """The result of a dossier: its assessment, its summary and what has changed."""

    supplier: Identity
    lang: Language
    fictional: bool
    summary: Summary
    changes: Changes | None
    session_id: str

    @property
    def flags(self) -> list[Fact]:
        return flags_of(self)


def flags_of(assessment: Assessment) -> list[Fact]:
    """The facts that score, heaviest first."""
    facts = (fact for check in assessment.checks.values() for fact in check.facts if fact.points)
    return sorted(facts, key=lambda fact: -fact.points)


def compare(before: Snapshot, after: Assessment, lang: Language) -> Changes:
    changes = Changes(
        since=before.date,
        previous_score=before.risk.score,
        previous_band=before.risk.band,
        statuses={},
        added=[],
        removed=[],
    )
    for name, check in after.checks.items():
        earlier = before.checks.get(name) or Check(
            status="not_checked", points=0, facts=[], gaps=[]
        )
        if earlier.status != check.status:
            changes.statuses[name] = StatusChange(before=earlier.status, after=check.status)
        # After a gap, only what scores is news; during one, nothing can be said to have gone.
        same_gaps = not _only_in(check.gaps, earlier.gaps)
        added = _only_in(check.facts, earlier.facts)
        was_blind = bool(_only_in(earlier.gaps, check.gaps))
        changes.added += [fact for fact in added if fact.points or not was_blind]
        if same_gaps:
            changes.removed += [_reworded(f, lang) for f in _only_in(earlier.facts, check.facts)]
    return changes


def _only_in(facts: list[Fact], others: list[Fact]) -> list[Fact]:
    known = set(map(_identity, others))
    return [f for f in facts if _identity(f) not in known and f.code not in _BOOKKEEPING]


def _identity(fact: Fact) -> tuple[object, ...]:
    """The same in both languages, and whatever day it was read."""
    if fact.code not in FACTS.pairs:
        return (fact.text,)
    values = dict(fact.values)
    if "entry" in values:  # a similarity drifts as its list grows
        del values["share"]
    return fact.code, fact.url, *sorted(values.items())


def _reworded(fact: Fact, lang: Language) -> Fact:
    built_in = fact.code in FACTS.pairs
    return worded(fact.model_copy(update={"text": ""}), lang) if built_in else fact


def template_summary(name: str, assessment: Assessment, lang: Language) -> str:
    risk = assessment.risk
    flags = flags_of(assessment)
    found = [LABELS(lang, "verdict", name=name, score=risk.score, band=label(lang, risk.band))]
    if flags:
        found += [fact.text for fact in flags[:3]]
    elif any(check.facts for check in assessment.checks.values()):
        found.append(LABELS(lang, "no_flag"))
    advice = []
    if flags or not risk.not_checked:
        cautious = "medium" if flags and risk.band == "low" else risk.band
        advice.append(LABELS(lang, f"advice_{cautious}"))
    if risk.not_checked:
        checks = ", ".join(label(lang, check) for check in risk.not_checked)
        advice.append(LABELS(lang, "advice_gaps", checks=checks))
    return " ".join(found) + "\n\n" + " ".join(advice)
