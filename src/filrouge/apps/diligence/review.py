"""Python's part of the review: does a draft state the true score, and only true figures?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from filrouge.apps.diligence.labels import label
from filrouge.apps.diligence.names import fold
from filrouge.apps.diligence.report import Identity
from filrouge.apps.diligence.scoring import BANDS, Assessment

MAX_DRAFT = 8_000
_MONTHS = (
    "january|janvier february|fevrier march|mars april|avril may|mai june|juin july|juillet "
    "august|aout september|septembre october|octobre november|novembre december|decembre"
)
_MONTH = {name: n for n, names in enumerate(_MONTHS.split(), 1) for name in names.split("|")}
_ANY_MONTH = "|".join(_MONTH)
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"\b(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)\b",
        r"\b(?P<d>\d\d?)/(?P<m>\d\d?)/(?P<y>\d{4})\b",
        rf"\b(?P<d>\d\d?)(?:er|st|nd|rd|th)? (?P<m>{_ANY_MONTH}),? (?P<y>\d{{4}})\b",
        rf"\b(?P<m>{_ANY_MONTH}) (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})\b",
    )
]
_SCALES = {
    "k": 1e3, "thousand": 1e3, "mille": 1e3, "m": 1e6, "million": 1e6,
    "bn": 1e9, "b": 1e9, "billion": 1e9, "md": 1e9, "milliard": 1e9,
}  # fmt: skip
_FIGURE = re.compile(
    r"(?P<before>(?:[€$£]|eur) ?-?)?"
    r"(?P<whole>[1-9]\d{0,2}(?:[ ,]\d{3}(?!\d))+|\d+)(?:[.,](?P<decimals>\d+))?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})s?\b)?"
    r"(?: ?(?:d')?(?P<after>[€$£%]|eur(?:os?)?\b|dollars?|per ?cent|pour ?cent|points?\b))?"
)
_OUT_OF_100 = re.compile(r"(\d+(?:[.,]\d+)?) ?(?:/|out of|sur) ?100\b")
_SCORE = re.compile(
    r"(?<!z′ )(?<!z' )(?<!z[- ])(?<!z['′]-)\b(?:scores?|note)(?: de risque)?"
    r"(?: ?:| (?:of|is|at|de|est|really|actually|only))* (\d+(?:[.,]\d+)?)"
)


@dataclass(frozen=True)
class _Figure:
    """A number as a draft writes it."""

    text: str
    value: float
    unit: str
    precision: float

    def rounds(self, known: "_Figure") -> bool:
        """Whether this is `known`, perhaps rounded by no more than 5%."""
        slack = min(self.precision / 2, known.value / 20) + 1e-9
        return self.unit in ("", known.unit) and abs(self.value - known.value) <= slack


def objections(draft: str, supplier: Identity, assessment: Assessment, lang: str) -> list[str]:
    """What is wrong with the draft, addressed to its writer. Empty if nothing is."""
    if len(draft) > MAX_DRAFT:
        return [f"The draft is over {MAX_DRAFT} characters. Shorten it."]
    text = re.sub(r"(?m)^ *\d[.)] |[*_]", "", fold(draft))
    return [
        *_score_objections(text, assessment, lang),
        *_figure_objections(text, supplier, assessment),
    ]


def _score_objections(text: str, assessment: Assessment, lang: str) -> Iterator[str]:
    risk = assessment.risk
    stated = _OUT_OF_100.findall(text)
    if not stated:
        yield f"State the score as {risk.score}/100."
    for wrong in sorted({*stated, *_SCORE.findall(text)} - {str(risk.score)}):
        yield f"The score is {risk.score}/100, not {wrong}."
    for _, band in BANDS:
        word = fold(label(lang, band))
        said = re.search(rf"\b(?:{word}[- ]risk|ris(?:k|que)(?: is| est| ?:)? {word})\b", text)
        if said and band != risk.band:
            yield f"The risk is {label(lang, risk.band)}, not {label(lang, band)}."


def _figure_objections(text: str, supplier: Identity, assessment: Assessment) -> Iterator[str]:
    checks = assessment.checks.values()
    facts = [fact for check in checks for fact in check.facts + check.gaps]
    points = [assessment.risk.score, assessment.risk.points]
    points += [check.points for check in checks] + [fact.points for fact in facts]
    sources = [supplier.name, supplier.siren or "", supplier.siret or "", "100"]
    sources += [f"{each} points" for each in points]
    sources += [part for fact in facts for part in (fact.text, fact.date, fact.source)]
    known_days, known_text = _without_dates(fold(" ; ".join(sources)))
    known = list(_figures(known_text + "".join(f" ; {day[:4]}" for day in known_days)))
    days, text = _without_dates(text)
    for day in sorted(days - known_days):
        yield f"The date {day} is not among the facts."
    wrong = (f.text for f in _figures(text) if not any(map(f.rounds, known)))
    for figure in list(dict.fromkeys(wrong))[:20]:
        yield f"The figure {figure} is not among the facts."


def _without_dates(text: str) -> tuple[set[str], str]:
    days = set()

    def take(found: re.Match[str]) -> str:
        month = _MONTH.get(found["m"]) or int(found["m"])
        days.add(f"{found['y']}-{month:02}-{int(found['d']):02}")
        return ";"

    for pattern in _DATES:
        text = pattern.sub(take, text)
    return days, text


def _figures(text: str) -> Iterator[_Figure]:
    for found in _FIGURE.finditer(text):
        decimals = found["decimals"] or ""
        scale = _SCALES.get(found["scale"], 1)
        value = float(f"{re.sub('[ ,]', '', found['whole'])}.{decimals}0") * scale
        unit = _unit((found["before"] or found["after"] or "").strip(" -"))
        # Without a unit, a whole number is a year, a count or an identifier: it must be exact.
        exact = not (unit or decimals or found["scale"])
        yield _Figure(found[0], value, unit, 0 if exact else scale / 10 ** len(decimals[:20]))


def _unit(written: str) -> str:
    if written.startswith("eur"):
        return "€"
    return "%" if written.endswith("cent") else written.removesuffix("s")
