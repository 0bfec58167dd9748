"""Python's part of the review: true figures, nothing grave left out, and the report's advice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from filrouge.apps.diligence.facts import Fact
from filrouge.apps.diligence.labels import label
from filrouge.apps.diligence.names import fold
from filrouge.apps.diligence.report import Identity, advice, flags_of
from filrouge.apps.diligence.scoring import BANDS, Assessment
from filrouge.apps.diligence.wording import FACTS
from filrouge.kit.texts import Language, Texts

MAX_DRAFT = 8_000
_GRAVE = 25  # the points from which a summary must mention a fact
_VAGUE = {"possib", "person", "review", "verifi", "compan", "entrep", "resemb", "ressem", "simila"}
_UNDONE = re.compile(r"\b(not?|un\w+|incomplet\w*|complet\w+|pas|non|aucune?)\b|n't")
_DENIED = re.compile(r"\b(not?|nor|without|pas|aucune?|sans|ni)\b")
_GRAVE_TOPICS = re.compile(r"sanction|liquidat|receivership|redressement|insolv|fraud|bankrupt")
_REASSURING = re.compile(
    r"\b(reliable|trustworthy|excellente?s?|harmless|sign|proceed|go ahead|fiable|signe[rz]"
    r"|(good|positive|strong) (score|result)s?|bonne note|resultats? positifs?)\b(?! of)"
)
_THEIR_ADVICE = re.compile(r"(supplier|fournisseur) (advises|recommends|conseille|recommande)\b")
_CONDITION = re.compile(r"\b(before|until|unless|only|once|after|if|caution|avant|apres|si)\b|n't")
_OBJECTIONS = Texts(
    too_long=("The draft is over {most} characters.", "Le texte dépasse {most} caractères."),
    no_score=("State the score as {score}/100.", "Donne la note : {score}/100."),
    score=("The score is {score}/100, not {wrong}.", "La note est {score}/100, et non {wrong}."),
    band=("The risk is {band}, not {wrong}.", "Le risque est {band}, et non {wrong}."),
    date=("The date {text} is not among the facts.", "La date {text} n’est pas dans les faits."),
    figure=(
        "The figure {text} is not among the facts.",
        "Le chiffre {text} n’est pas dans les faits.",
    ),
    gap=("Say that {name} was not checked.", "Dis que ceci n’a pas été vérifié : {name}."),
    flag=("Mention this: {text}", "Mentionne ceci : {text}"),
    advice=("End with this advice: {text}", "Termine par ce conseil : {text}"),
    not_theirs=("The advice is not the supplier's.", "Le conseil ne vient pas du fournisseur."),
    reassures=(
        "The risk is {band}: do not write “{text}”.",
        "Le risque est {band} : n’écris pas « {text} ».",
    ),
    invented=("No finding speaks of “{text}…”.", "Aucun constat ne parle de « {text}… »."),
)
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
        return [_OBJECTIONS(lang, "too_long", most=MAX_DRAFT)]
    text = re.sub(r"(?m)^ *\d[.)] |[*_]", "", fold(draft))
    return [
        *_score_objections(text, assessment, lang),
        *_figure_objections(text, supplier, assessment, lang),
    ]


def omissions(draft: str, assessment: Assessment, lang: str) -> list[str]:
    """What a buyer who read only the draft would miss, or wrongly believe."""
    text, found = fold(draft[:MAX_DRAFT]), []
    for name in assessment.risk.not_checked:
        sources = [label(lang, gap.source) for gap in assessment.checks[name].gaps]
        named = any(word and fold(word) in text for word in [label(lang, name), *sources])
        if not (named or (name == "compliance" and "sanction" in text)) or not _UNDONE.search(text):
            found.append(_OBJECTIONS(lang, "gap", name=label(lang, name)))
    flags = flags_of(assessment)
    for flag in (flag for flag in flags if flag.points >= _GRAVE):
        # Its wording's own words, or an added researcher's: not the names that it quotes.
        wording = re.sub(r"\{\w+\}", "", FACTS.pairs.get(flag.code, (flag.text,) * 2)[lang == "fr"])
        stems = {word[:6] for word in re.findall(r"[a-z]{6,}", fold(wording))} - _VAGUE
        if stems and not any(stem in text for stem in stems):
            found.append(_OBJECTIONS(lang, "flag", text=flag.text))
    known = fold(" ".join(fact.text for fact in flags + _gaps_of(assessment)))
    for clause in re.split(r"[.;:,]", text):
        for topic in _GRAVE_TOPICS.findall(clause):
            if topic not in known and not _DENIED.search(clause):
                found.append(_OBJECTIONS(lang, "invented", text=topic))
    return list(dict.fromkeys(found))


def misadvice(draft: str, assessment: Assessment, lang: Language) -> list[str]:
    """Where its advice is not the report's. A weak model takes a high score for a good mark."""
    text, band, due = fold(draft[:MAX_DRAFT]), assessment.risk.band, advice(assessment, lang)
    found = [_OBJECTIONS(lang, "not_theirs")] * bool(_THEIR_ADVICE.search(text))
    if band == "low":
        return found
    if re.sub(r"\W", "", fold(due)) not in re.sub(r"\W", "", text):
        found.append(_OBJECTIONS(lang, "advice", text=due))
    for sentence in re.split(r"[.;]\s", text):
        word = _REASSURING.search(sentence)
        if word and not (_DENIED.search(sentence[: word.start()]) or _CONDITION.search(sentence)):
            found.append(_OBJECTIONS(lang, "reassures", band=label(lang, band), text=word[0]))
    return found


def _gaps_of(assessment: Assessment) -> list[Fact]:
    return [gap for check in assessment.checks.values() for gap in check.gaps]


def _score_objections(text: str, assessment: Assessment, lang: str) -> Iterator[str]:
    risk = assessment.risk
    stated = _OUT_OF_100.findall(text)
    if not stated:
        yield _OBJECTIONS(lang, "no_score", score=risk.score)
    for wrong in sorted({*stated, *_SCORE.findall(text)} - {str(risk.score)}):
        yield _OBJECTIONS(lang, "score", score=risk.score, wrong=wrong)
    for _, band in BANDS:
        word = fold(label(lang, band))
        said = re.search(rf"\b(?:{word}[- ]risk|ris(?:k|que)(?: is| est| ?:)? {word})\b", text)
        if said and band != risk.band:
            yield _OBJECTIONS(lang, "band", band=label(lang, risk.band), wrong=label(lang, band))


def _figure_objections(
    text: str, supplier: Identity, assessment: Assessment, lang: str
) -> Iterator[str]:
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
        yield _OBJECTIONS(lang, "date", text=day)
    wrong = (f.text for f in _figures(text) if not any(map(f.rounds, known)))
    for figure in list(dict.fromkeys(wrong))[:20]:
        yield _OBJECTIONS(lang, "figure", text=figure)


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
