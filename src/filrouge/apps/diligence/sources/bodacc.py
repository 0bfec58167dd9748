"""BODACC's legal notices, through the Opendatasoft Explore API v2.1."""

import json
import re
from datetime import date
from typing import Annotated, Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, BeforeValidator, Field

from filrouge.apps.diligence.facts import Line
from filrouge.apps.diligence.sources.http import Endpoint, SourceDown, base_url
from filrouge.apps.diligence.sources.registry import Record

BODACC_URL = "https://bodacc-datadila.opendatasoft.com"
_API = "/api/explore/v2.1"
_RECORDS = "/catalog/datasets/annonces-commerciales/records"
_PER_SECOND = 5
_PAGE_SIZE = 100
MAX_NOTICES = 9900  # offset + limit must stay under 10,000


def _unpack(value: object) -> object:
    """A nested field is JSON inside a string."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


Nested = Annotated[dict[str, Any], BeforeValidator(_unpack)]


class Notice(Record):
    """One legal notice."""

    id: Line = ""
    published_on: date = Field(alias="dateparution")
    family: str = Field("", alias="familleavis")
    kind: str = Field("", alias="typeavis")
    register_numbers: list[str] | str = Field([], alias="registre")
    people: Nested = Field({}, alias="listepersonnes")
    previous_owners: Nested = Field({}, alias="listeprecedentproprietaire")
    previous_operators: Nested = Field({}, alias="listeprecedentexploitant")
    judgment: Nested = Field({}, alias="jugement")
    filing: Nested = Field({}, alias="depot")
    changes: Nested = Field({}, alias="modificationsgenerales")
    previous_notice: Nested = Field({}, alias="parutionavisprecedent")

    @property
    def url(self) -> str:
        page = "https://www.bodacc.fr/pages/annonces-commerciales-detail/?q.id=id:"
        return page + quote(self.id, safe="") if self.id else ""

    @property
    def replaces(self) -> str:
        """The id of the notice that this one corrects or cancels."""
        earlier = self.previous_notice
        if self.kind not in ("rectificatif", "annulation") or not earlier:
            return ""
        series = str(earlier.get("nomPublication", ""))[-1:]
        return f"{series}{earlier.get('numeroParution')}{earlier.get('numeroAnnonce')}"

    def has_seller(self, siren: str) -> bool:
        return siren in _sirens(self.previous_owners) | _sirens(self.previous_operators)

    def is_about(self, siren: str) -> bool:
        """`registre` also lists the other party to a sale, so the named people come first."""
        listed = set(re.findall(r"\d{9}", str(self.register_numbers).replace(" ", "")))
        if (subjects := _sirens(self.people)) and (siren in subjects or listed != {siren}):
            return siren in subjects
        return not self.has_seller(siren) and (siren in listed or not listed)


def _sirens(block: dict[str, Any]) -> set[str]:
    people = block.get("personne")
    found = set()
    for person in people if isinstance(people, list) else [people]:
        registration = person.get("numeroImmatriculation") if isinstance(person, dict) else None
        if isinstance(registration, dict):
            found.add(re.sub(r"\D", "", str(registration.get("numeroIdentification"))))
    return found - {""}


class PartlyRead(SourceDown):
    """An outage in the middle of the pages. `notices` are the latest ones, perhaps none."""

    def __init__(self, reason: str, notices: list[Notice]) -> None:
        super().__init__(reason)
        self.notices = notices


class _Page(BaseModel):
    total_count: int
    results: list[Notice]


class Bodacc:
    """The client of BODACC."""

    def __init__(
        self, url: str, patience_seconds: float, transport: httpx.AsyncBaseTransport | None
    ) -> None:
        url = base_url(url).removesuffix(_RECORDS).removesuffix(_API) + _API + _RECORDS
        self._endpoint = Endpoint(url, _PER_SECOND, patience_seconds, transport)

    async def notices(self, siren: str) -> list[Notice]:
        """Every notice in force that names this company, oldest first. Raises `PartlyRead`."""
        found: list[Notice] = []
        try:
            while True:
                page = await self._endpoint.get(
                    _Page,
                    where=f'registre="{siren}"',
                    order_by="dateparution desc,id",
                    limit=_PAGE_SIZE,
                    offset=len(found),
                )
                if len(found) < page.total_count and page.results in ([], found[:_PAGE_SIZE]):
                    raise SourceDown("incomplete")
                found += page.results
                if len(found) >= page.total_count:
                    return _in_force(found, siren)
                if page.total_count > MAX_NOTICES:
                    raise SourceDown("incomplete")
        except SourceDown as failure:
            raise PartlyRead(failure.reason, _in_force(found, siren)) from None


def _in_force(notices: list[Notice], siren: str) -> list[Notice]:
    withdrawn = {notice.replaces for notice in notices} - {""}
    kept = (n for n in notices if n.kind != "annulation" and n.id not in withdrawn)
    named = (n for n in kept if n.is_about(siren) or n.has_seller(siren))
    return sorted(named, key=lambda notice: notice.published_on)
