"""The score. It is a sum over facts, and nothing that a model writes is an input."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from filrouge.apps.diligence.facts import Fact, Findings, Reading

Status = Literal["clear", "flagged", "not_checked"]
Band = Literal["low", "medium", "high", "critical"]

WEIGHTS = {
    "closed": 60,
    "not_found": 50,
    "establishment_closed": 25,
    "no_establishment": 15,
    "young": 10,
    "negative_equity": 25,
    "z_distress": 20,
    "loss": 10,
    "repeated_loss": 10,
    "revenue_drop": 10,
    "z_grey": 5,
    "low_liquidity": 5,
    "revenue_mismatch": 5,
    "liquidation": 80,
    "receivership": 60,
    "safeguard": 50,
    "insolvency": 50,
    "struck_off": 50,
    "dissolution": 50,
    "recovery_plan": 30,
    "overturned": 30,
    "conciliation": 20,
    "past_insolvency": 10,
    "business_sold": 10,
    "accounts_overdue": 10,
    "adverse_note": 10,
    "accounts_late": 5,
    "sanctions_hit": 75,
    "officer_hit": 50,
    "item_missing": 5,
}
# How many facts of one kind count; one, unless listed.
REPEATS = {"item_missing": 4, "adverse_note": 2}
# Ignorance has a price: without the register or BODACC, the band cannot be low.
GAP_WEIGHTS = {"registry": 25, "reputation": 25}
GAP_WEIGHT = 10
BANDS: tuple[tuple[int, Band], ...] = ((75, "critical"), (50, "high"), (25, "medium"), (0, "low"))


class Need(BaseModel):
    """One thing that a check needed: what was read for it, and what could not be used."""

    name: str
    state: Literal["read", "partly_read", "not_read", "not_given"]
    """`not_given` is for an optional one that is absent."""
    read: list[Reading]
    unusable: list[str]
    """The texts of its gaps."""


class Check(BaseModel):
    """One researcher's needs, facts and gaps, with the status and points that they give."""

    status: Status
    points: int
    facts: list[Fact]
    gaps: list[Fact]
    needs: list[Need] = []


class Risk(BaseModel):
    """The score, its band, and what was not checked."""

    score: int
    band: Band
    points: int
    """The sum before it is capped at 100."""
    not_checked: list[str]
    """The checks with a gap, flagged ones too."""


class Assessment(BaseModel):
    """The risk, and the checks that it is computed from."""

    risk: Risk
    checks: dict[str, Check]


def assess(research: Mapping[str, Findings]) -> Assessment:
    checks = {name: _check(name, findings) for name, findings in research.items()}
    points = sum(check.points for check in checks.values())
    risk = Risk(
        score=min(points, 100),
        band=next(band for floor, band in BANDS if points >= floor),
        points=points,
        not_checked=[name for name, check in checks.items() if check.gaps],
    )
    return Assessment(risk=risk, checks=checks)


def _check(name: str, findings: Findings) -> Check:
    seen: Counter[str] = Counter()
    facts = []
    for found in findings.facts:
        points = found.points
        if found.code in WEIGHTS:
            seen[found.code] += 1
            points = WEIGHTS[found.code] * (seen[found.code] <= REPEATS.get(found.code, 1))
        facts.append(found.model_copy(update={"points": points}))
    gaps = [
        gap.model_copy(update={"points": 0 if position else GAP_WEIGHTS.get(name, GAP_WEIGHT)})
        for position, gap in enumerate(findings.gaps + findings.unaccounted())
    ]
    needs = _needs(name, findings, gaps)
    met = all(need.state in ("read", "not_given") for need in needs)
    return Check(
        status="flagged" if any(f.points for f in facts) else "clear" if met else "not_checked",
        points=sum(found.points for found in facts + gaps),
        facts=facts,
        gaps=gaps,
        needs=needs,
    )


def _needs(check: str, findings: Findings, gaps: list[Fact]) -> list[Need]:
    """What names no need is put under the check's own name."""
    readings = list(findings.readings)
    if not (findings.needs or readings):
        dates = {fact.source: fact.date for fact in findings.facts}
        readings = [Reading(need=check, source=source, date=day) for source, day in dates.items()]
    names = [*findings.needs, *findings.optional, *(reading.need for reading in readings)]
    needs = []
    for name in dict.fromkeys([*names, *(gap.need or check for gap in gaps)]):
        read = [reading for reading in readings if reading.need == name]
        unusable = [gap.text for gap in gaps if (gap.need or check) == name]
        need = Need(name=name, state="read" if read else "not_given", read=read, unusable=unusable)
        if unusable:
            need.state = "partly_read" if read else "not_read"
        needs.append(need)
    return needs
