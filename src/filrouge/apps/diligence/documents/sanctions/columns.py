"""What each column of a table of listed parties holds. None is passed over without a reason."""

import re
from collections.abc import Sequence

from filrouge.kit import texts
from filrouge.kit.tables import fold, is_missing

ROLES = {
    "name": ("name or surname", "nom"),
    "first_name": ("first name", "prénom"),
    "aliases": ("other names", "autres noms"),
    "kind": ("person or entity", "personne ou entité"),
    "id": ("identifier", "identifiant"),
    "programme": ("programme", "programme"),
    "remarks": ("remarks", "remarques"),
    "date": ("date of the list", "date de la liste"),
    "ignored": ("holds no names", "ne contient aucun nom"),
}
_SURNAME = r"(namealias|naal)?lastname|surname|familyname|nomdefamille|name6"
# On a header's letters and digits. A role that has one column takes its first pattern that fits.
_SINGLE = {
    "id": "entityeureferencenumber entitylogicalid entnum uniqueid groupid idregistre id",
    "kind": "entitysubjecttypeclassificationcode entitysubjecttype subjecttype sdntype"
    " designationtype grouptype entitytype nature type schema",
    "programme": "entityregulationprogramme programmes? programs? regime(name)? regimes",
    "date": "filegenerationdate datefile",
}
_SEVERAL = {
    "name": r"(namealias|naal)?wholename|(sdn|entity|company|full|legal|primary|party)?names?"
    rf"|noms?(complet)?|raisonsociale|denomination(sociale)?|company|societe|{_SURNAME}"
    r"|nom(et)?prenoms?|prenoms?(et)?nom",
    "first_name": r"(namealias|naal)?(first|given|middle|second|third|fourth|fore)names?"
    r"|prenoms?\d?|name[1-5]|patronymic|patronyme",
    "aliases": r"(alias(es)?|akas?|fkas?|alsoknownas|formerlyknownas|acronym|sigle|enseigne"
    r"|(alt|alternat(iv)?e|other|former|previous|trade|trading|short|maiden|alias)names?"
    r"|(autres?|anciens?)noms?|nom(commercial|dusage|denaissance)|namenonlatinscript"
    r"|nameoriginalscript|identificationnameondocument)\d*",
    "remarks": r"remarks?|remarques?|comments?|commentaires?|otherinformation",
}
# On a header's words.
_NAMES = re.compile(r"\b(names?|noms?|prenoms?|alias(es)?|aka|owners?|denomination)\b")
_ABOUT_A_NAME = re.compile(
    r"\b(type|quality|strength|language|gender|title|function|id|regulation|remarks?|date|country"
    r"|pays|city|ville|street|list|liste|regime|programs?|programme|file|source|dataset)\b"
)
_NO_NAMES = re.compile(
    r"\b(ids?|identifiers?|identifiant|identification|number|numero|no|ref|references?|code|dates?"
    r"|dob|birth|naissance|seen|change|updated|address(es)?|adresses?|street|rue|city|ville|town"
    r"|zip|postal|country|countries|pays|nationalit\w+|citizenships?|sources?|dataset|lists?|liste"
    r"|url|website|site|emails?|courriel|phones?|telephone|gender|sexe|sex|title|titre|position"
    r"|fonction|passports?|passeport|reasons?|motifs?|fondement|basis|status|statut|type|category"
    r"|categorie|sanctions?|authority|autorite|programs?|programme|regime|siren|siret|flag|tonnage"
    r"|licen[cs]e|notice|sector|secteur)\b"
)
# A header that only a publisher's own file has.
_LAYOUTS = {
    "namealiaswholename": "eu",
    "naalwholename": "eu",
    "name6": "uk",
    "federalregisternotice": "us",
    "sdnname": "ofac",
    "altnum": "ofac_aliases",
}


def roles_of(header: Sequence[str]) -> dict[int, str]:
    titles = [fold(re.sub(r"\([^()]*\)", "", cell[:200])) for cell in header]
    roles: dict[int, str] = {}
    for role, patterns in _SINGLE.items():
        places = (i for p in patterns.split() for i, t in enumerate(titles) if re.fullmatch(p, t))
        if (place := next(places, None)) is not None:
            roles[place] = role
    for place, title in enumerate(titles):
        fitting = (role for role, pattern in _SEVERAL.items() if re.fullmatch(pattern, title))
        if place not in roles and (several := next(fitting, None)):
            roles[place] = several
    return roles


def layout_of(header: Sequence[str]) -> str:
    return next((_LAYOUTS[title] for title in map(fold, header) if title in _LAYOUTS), "")


def is_surname(title: str) -> bool:
    return bool(re.fullmatch(_SURNAME, fold(title)))


def may_hold_names(title: str, cells: Sequence[str], *, official: bool) -> bool:
    """Whether a column with no role could name a party. In doubt, it could."""
    wordy = (c for c in cells if re.search(r"[^\W\d_]{2}", c) and not is_missing(c))
    if next(wordy, None) is None:
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title[:200])
    words = " ".join(re.findall(r"[^\W\d_]+", texts.fold(spaced)))
    if _NAMES.search(words):
        return not _ABOUT_A_NAME.search(words)
    return not (official or _NO_NAMES.search(words))
