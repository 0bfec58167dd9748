"""The lists that are published as JSON or XML: France's, the UN's, the UK's, the EU's, the US's."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from filrouge.apps.diligence.documents.sanctions.entries import (
    Listed,
    SanctionsList,
    day_in,
    distinct,
    is_craft,
    kind_of,
)
from filrouge.apps.diligence.facts import fact
from filrouge.kit.tables import Account


class _Party(NamedTuple):
    """An entry, as its publisher wrote it."""

    id: str
    kind: str
    programme: str
    names: list[str]


_Published = tuple[str, str, Iterable[_Party]]  # the layout, the date, the entries


def read_published(text: str, account: Account) -> SanctionsList:
    name = account.name
    account.format = "xml" if text.startswith("<") else "json"
    try:
        found = _from_xml(text) if account.format == "xml" else _from_json(json.loads(text))
        parties = list(found[2]) if found else []
    except (ParseError, DefusedXmlException, ValueError, RecursionError) as error:
        raise account.refusal(
            f"{name} is damaged or cut short ({error!s:.100}): download it again.",
            f"{name} est endommagé ou tronqué ({error!s:.100}) : téléchargez-le de nouveau.",
        ) from None
    except (LookupError, TypeError, AttributeError):
        found = None
    if found is None:
        raise account.refusal(
            f"{name} is {account.format.upper()}, but not laid out as the French, UN, UK, EU or "
            "US list. Export it as CSV, with a column of names.",
            f"{name} est du {account.format.upper()}, mais pas au format de la liste française, "
            "de l’ONU, britannique, européenne ou américaine. Exportez-le en CSV.",
        )
    source = SanctionsList(name=name, date=found[1], layout=found[0], entries=[])
    account.rows = len(parties)
    for party in parties:
        if is_craft(party.kind):
            account.skip("craft")
        elif names := distinct(party.names):
            kind = kind_of(party.kind)
            source.entries.append(
                Listed(id=party.id, names=names, kind=kind, programme=party.programme[:100])
            )
        else:
            account.skip("nameless")
    if count := account.skipped.counts.get("nameless"):
        source.unread.append(fact("nameless_entries", name, source.date, list=name, count=count))
    return source


def _from_json(data: Any) -> _Published | None:
    if "Publications" in data:
        issue = data["Publications"]
        day = day_in(issue.get("DatePublication") or "")
        return "fr", day, map(_french, issue["PublicationDetail"])
    if "sources_used" in data:
        day = day_in(data.get("search_performed_at") or "")
        # An answer of the search API has the same shape, and only a page of the list.
        whole = data.get("total", 0) <= len(data["results"])
        return ("us", day, map(_american, data["results"])) if whole else None
    return None


def _french(entry: dict[str, Any]) -> _Party:
    def values(field: str, key: str) -> list[str]:
        details = (each for each in entry.get("RegistreDetail") or [] if each["TypeChamp"] == field)
        return [value[key] or "" for each in details for value in each["Valeur"] or []]

    surname, given = entry["Nom"] or "", values("PRENOM", "Prenom")
    aliases = [part for alias in values("ALIAS", "Alias") for part in alias.split(";")]
    names = [f"{first} {surname}" for first in given or [""]] + aliases
    if given and kind_of(entry["Nature"]) == "person":  # an alias may be another surname alone
        names += [f"{given[0]} {alias}" for alias in aliases if len(alias.split()) == 1]
    basis = values("FONDEMENT_JURIDIQUE", "FondementJuridiqueLabel")
    return _Party(f"FR {entry['IdRegistre']}", entry["Nature"], "".join(basis[:1]), names)


def _american(entry: dict[str, Any]) -> _Party:
    names = [entry["name"] or "", *filter(None, entry.get("alt_names") or [])]
    programme = ", ".join(entry.get("programs") or []) or entry.get("source") or ""
    number = entry.get("entity_number") or entry["id"][:12]
    return _Party(f"US {number}", entry.get("type") or "", programme, names)


def _from_xml(text: str) -> _Published | None:
    root = ElementTree.fromstring(text)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    reader = _XML.get(root.tag)
    return reader(root) if reader else None


def _text(element: Element, *paths: str) -> str:
    return " ".join(element.findtext(path) or "" for path in paths).strip()


def _all(element: Element, path: str) -> list[str]:
    return [each.text or "" for each in element.iterfind(path)]


def _united_nations(root: Element) -> _Published:
    def parties() -> Iterator[_Party]:
        for entry in root.iterfind("*/*"):
            name = _text(entry, "FIRST_NAME", "SECOND_NAME", "THIRD_NAME", "FOURTH_NAME")
            aliases = [part for alias in _all(entry, "*/ALIAS_NAME") for part in alias.split(";")]
            names = [name, *aliases, *_all(entry, "NAME_ORIGINAL_SCRIPT")]
            number = _text(entry, "REFERENCE_NUMBER") or _text(entry, "DATAID")
            yield _Party(f"UN {number}", entry.tag, _text(entry, "UN_LIST_TYPE"), names)

    return "un", day_in(root.get("dateGenerated", "")), parties()


def _british(root: Element) -> _Published:
    def party(entry: Element) -> _Party:
        parts = [f"Name{n}" for n in range(1, 7)]
        names = [_text(name, *parts) for name in entry.iterfind("Names/Name")]
        names += _all(entry, ".//NameNonLatinScript")
        kind, regime = _text(entry, "IndividualEntityShip"), _text(entry, "RegimeName")
        return _Party(f"UK {_text(entry, 'UniqueID')}", kind, regime, names)

    return "uk", day_in(_text(root, "DateGenerated"), "dmy"), map(party, root.iter("Designation"))


def _european(root: Element) -> _Published:
    def party(entry: Element) -> _Party:
        def attribute(tag: str, name: str) -> list[str]:
            return [each.get(name, "") for each in entry.iterfind(tag)]

        names = [
            alias.get("wholeName")
            or " ".join(alias.get(part, "") for part in ("firstName", "middleName", "lastName"))
            for alias in entry.iterfind("nameAlias")
        ]
        number = entry.get("euReferenceNumber") or f"EU {entry.get('logicalId')}"
        kind, programme = attribute("subjectType", "code"), attribute("regulation", "programme")
        return _Party(number, "".join(kind[:1]), "".join(programme[:1]), names)

    return "eu", day_in(root.get("generationDate", "")), map(party, root.iter("sanctionEntity"))


def _treasury(root: Element) -> _Published:
    def party(entry: Element) -> _Party:
        names = [_text(e, "firstName", "lastName") for e in [entry, *entry.iterfind("akaList/aka")]]
        programme = ", ".join(_all(entry, "programList/program"))
        return _Party(f"OFAC {_text(entry, 'uid')}", _text(entry, "sdnType"), programme, names)

    day = day_in(_text(root, "*/Publish_Date"), "mdy")
    return "ofac_xml", day, map(party, root.iter("sdnEntry"))


_XML: dict[str, Callable[[Element], _Published]] = {
    "CONSOLIDATED_LIST": _united_nations,
    "Designations": _british,
    "export": _european,
    "sdnList": _treasury,
}
