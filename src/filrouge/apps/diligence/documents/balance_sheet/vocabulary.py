"""The words of accounts, in French and English: items, sections, years and units."""

import re
from datetime import date

from filrouge.kit import texts
from filrouge.kit.tables import fold

_ITEMS = {
    "total_assets": "total actif, total de l'actif, actif total, total général actif, total bilan,"
    " total du bilan, total général de l'actif, total des actifs, total actif net",
    "grand_total": "total général",
    # French "total passif" includes equity.
    "total_funding": "total passif, total du passif, total général passif, total général du passif,"
    " total liabilities and equity, total equity and liabilities, total passif et capitaux propres,"
    " total liabilities and shareholders' equity, total liabilities and stockholders' equity,"
    " total capitaux propres et passifs, total des capitaux propres et des passifs",
    "current_assets": "total current assets, actif circulant, total actif circulant,"
    " total de l'actif circulant, actifs courants, total actifs courants,"
    " total des actifs courants",
    "current_liabilities": "total current liabilities, dettes à court terme, dettes court terme,"
    " dettes à moins d'un an, dont à moins d'un an, passif circulant, passifs courants,"
    " total passifs courants, total des passifs courants, dont dettes à moins d'un an,"
    " dettes et produits constatés d'avance à moins d'un an",
    "long_debts": "dont dettes à plus d'un an, dettes à plus d'un an",
    # Not "total debt" or "dettes financières", which are borrowings alone.
    "total_liabilities": "liabilities, total dettes, total des dettes, dettes, dettes totales,"
    " emprunts et dettes, total emprunts et dettes",
    "equity": "total equity, book equity, book value of equity, shareholders' equity, net assets,"
    " total shareholders' equity, stockholders' equity, total stockholders' equity, owners' equity,"
    " shareholders' funds, total shareholders' funds, capitaux propres, total capitaux propres,"
    " total des capitaux propres, fonds propres, total fonds propres, total des fonds propres",
    "other_equity": "autres fonds propres, total autres fonds propres,"
    " total des autres fonds propres",
    "provisions": "total provisions, total des provisions, provisions pour risques et charges,"
    " total provisions pour risques et charges",
    "deferred_income": "produits constatés d'avance",
    "translation": "écarts de conversion passif, écart de conversion passif",
    "minorities": "intérêts minoritaires, non-controlling interests, minority interests",
    "retained_earnings": "réserves et report à nouveau, bénéfices non répartis, résultats cumulés",
    "reserves": "réserves",
    "other_reserves": "autres réserves",
    "legal_reserve": "réserve légale",
    "statutory_reserves": "réserves statutaires, réserves statutaires ou contractuelles",
    "regulated_reserves": "réserves réglementées",
    "carried_forward": "report à nouveau",
    "working_capital": "net working capital, fonds de roulement",
    "ebit": "operating income, operating profit, earnings before interest and taxes,"
    " résultat d'exploitation, résultat opérationnel",
    "revenue": "revenues, total revenue, total revenues, sales, net sales, turnover, CA,"
    " chiffre d'affaires, chiffre d'affaires net, chiffres d'affaires nets, chiffre d'affaires HT,"
    " montant net du chiffre d'affaires, total chiffre d'affaires",
    "net_income": "net profit, net result, résultat net, résultat de l'exercice, bénéfice ou perte,"
    " résultat net de l'exercice, profit for the year",
}
_LABELS = {fold(name): item for item, names in _ITEMS.items() for name in [item, *names.split(",")]}
# The items that head a section, whose total may be called only "Total II".
SECTIONS = {"current_assets", "equity", "other_equity", "provisions", "total_liabilities"}
_OTHER_SECTIONS = re.compile(
    r"(bilan)?(actif|passif)|actifimmobilise|comptes?de(regularisation|resultat)\w*"
    r"|(produits|charges)(dexploitation|financier\w+|exceptionnel\w+)?|(fixed|noncurrent)?assets"
)
# As in "1 - Résultat d'exploitation (I - II)", "Total actif circulant II", "Total I - Dettes".
_ASIDES = re.compile(
    r"\([^()]*\)|^(?:\d\d?|[IVX]+) ?[-–.)] |(?<!\w)[IVX]+(?:$| ?[-–:+] )|\b(?:en |in )?[kKM]?€"
)
# As in "Capitaux propres au 31/12/2025".
_DATED = re.compile(r" (?:au|at|as at|as of) \d.*")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_FIGURE = re.compile(r"(?:[^\w]|\d|EUR|euros?|e(?=[-+\d]))*", re.IGNORECASE)
_MONEY = r"(?: (?:d'|de |of )?(?:€|euros?\b|eur\b))?"
_UNITS = {
    1_000: rf"\bk ?(?:€|eur(?:os?)?\b)|(?:€|\beur) ?(?:k\b|'?000s?\b)"
    rf"|\b(?:milliers|thousands){_MONEY}",
    1_000_000: rf"\bm ?(?:€|eur(?:os?)?\b)|(?:€|\beur) ?m\b|\bmillions{_MONEY}",
    1: r"€|\beuros?\b|\beur\b",
}
_AROUND_A_UNIT = re.compile(
    r"\b(?:all|amounts?|figures|values|are|is|stated|expressed|in|units?|notes?|nb|tous|les|sont"
    r"|montants?|chiffres|donnees|valeurs|exprimee?s?|en|unites?|monnaie|devise|currency)\b"
)
OTHER_CURRENCY = re.compile(r"[$£¥]|\b(?:k|m)?(?:usd|gbp|chf|cad|dollars?|pounds)\b", re.IGNORECASE)


def item_of(cell: str) -> str | None:
    if len(cell) >= 200:
        return None
    return _LABELS.get(fold(_DATED.sub("", _ASIDES.sub(" ", cell))))


def is_other_section(cell: str) -> bool:
    return len(cell) < 200 and bool(_OTHER_SECTIONS.fullmatch(fold(_ASIDES.sub("", cell))))


def is_bare_total(cell: str) -> bool:
    return len(cell) < 40 and bool(re.fullmatch(r"total([ivx]*|\d)(bis)?", fold(cell)))


def is_figure(cell: str) -> bool:
    return len(cell) < 200 and bool(_FIGURE.fullmatch(cell)) and any(map(str.isdigit, cell))


def year_in(cell: str) -> int | None:
    """The year of `2024`, `FY 2024` or `31/12/24`, but not of the amount `2024,50`."""
    found = _YEAR.findall(cell[:300]) or [
        f"20{year}" for year in re.findall(r"(?:\b\d\d/\d\d/|\bFY ?)(\d\d)\b", cell[:300])
    ]
    if not found or re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*|-?\d+[.,]00|-\d+", cell):
        return None
    return int(found[-1]) if int(found[-1]) <= date.today().year + 1 else None


def unit_in(cell: str) -> int | None:
    """The unit that a cell states. "20 k€" is an amount, and states none."""
    text = texts.fold(cell[:300]).replace("’", "'")
    for unit, pattern in _UNITS.items():
        if found := re.search(pattern, text):
            before = text[: found.start()].rstrip()
            counted = before[-1:].isdigit() and not re.search(r"(\b20\d\d|n ?- ?\d)$", before)
            vague = found[0][:3] in ("mil", "tho") and not re.search(r"(^|\b[ei]n|[(:€])$", before)
            return None if counted or vague else unit
    return None


def states_only_a_unit(cell: str) -> bool:
    """Such as "Montants en milliers d'euros", which holds wherever it stands."""
    if not unit_in(cell):
        return False
    text = re.sub("|".join(_UNITS.values()), " ", texts.fold(cell[:300]).replace("’", "'"))
    return not fold(_AROUND_A_UNIT.sub("", text))
