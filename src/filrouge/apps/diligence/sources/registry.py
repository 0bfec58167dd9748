"""The state's open company search API ("API Recherche d'entreprises")."""

import contextlib
import re
from datetime import date
from typing import Annotated, Any

import httpx
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from filrouge.apps.diligence.facts import Line
from filrouge.apps.diligence.sources.http import Endpoint, SourceDown, base_url

REGISTRY_URL = "https://recherche-entreprises.api.gouv.fr"
# The service allows 7. The margin absorbs requests that the network bunches together.
_PER_SECOND = 5
_PAGE_SIZE = 25
_WITHHELD = re.compile(r"\bnon[- _]diffusible\b|\[ND\]", re.IGNORECASE)


def read_day(value: object) -> date | None:
    with contextlib.suppress(ValueError):
        return date.fromisoformat(str(value)[:10])
    return None


Day = Annotated[date | None, BeforeValidator(read_day)]
_Euros = Annotated[float, Field(gt=-1e15, lt=1e15)]


def _is_withheld(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, str) and _is_withheld(each) for each in value)
    return isinstance(value, str) and bool(_WITHHELD.search(value))


class Record(BaseModel):
    """Part of an answer. What is missing comes as null, and what is withheld as a placeholder."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {k: v for k, v in data.items() if v is not None and not _is_withheld(v)}
        return data


class Establishment(Record):
    siret: Line = ""
    address: Line = Field("", alias="adresse")
    state: str = Field("", alias="etat_administratif")
    closed_on: Day = Field(None, alias="date_fermeture")
    trade_name: Line = Field("", alias="nom_commercial")
    signs: list[Line] = Field([], alias="liste_enseignes")


class Officer(Record):
    surname: Line = Field("", alias="nom")
    given_names: Line = Field("", alias="prenoms")
    company_name: Line = Field("", alias="denomination")
    role: Line = Field("", alias="qualite")


class Accounts(Record):
    """One year's figures. 0 means unknown."""

    revenue: _Euros = Field(0, alias="ca")
    result: _Euros = Field(0, alias="resultat_net")


class Company(Record):
    """A company, as the register describes it."""

    siren: str = Field(pattern=r"^[0-9]{9}$")
    full_name: Line = Field("", alias="nom_complet")
    legal_name: Line = Field("", alias="nom_raison_sociale")
    acronym: Line = Field("", alias="sigle")
    state: str = Field("", alias="etat_administratif")
    created_on: Day = Field(None, alias="date_creation")
    closed_on: Day = Field(None, alias="date_fermeture")
    updated_on: Day = Field(None, alias="date_mise_a_jour")
    activity: Line = Field("", alias="activite_principale")
    open_establishments: int | None = Field(None, alias="nombre_etablissements_ouverts")
    head_office: Establishment = Field(Establishment.model_validate({}), alias="siege")
    establishments: list[Establishment] = Field([], alias="matching_etablissements")
    officers: list[Officer] = Field([], alias="dirigeants")
    finances: dict[int, Accounts | None] = {}
    diffusion: str = Field("", alias="statut_diffusion")

    @property
    def withheld(self) -> bool:
        """Whether it has asked that names and addresses be kept from the public."""
        return self.diffusion in ("P", "N")

    @property
    def name(self) -> str:
        return self.legal_name or self.full_name

    @property
    def url(self) -> str:
        return f"https://annuaire-entreprises.data.gouv.fr/entreprise/{self.siren}"


class Matches(Record):
    results: list[Company]
    total_results: int = 0


class Registry:
    """The client of the company register."""

    def __init__(
        self, url: str, patience_seconds: float, transport: httpx.AsyncBaseTransport | None
    ) -> None:
        url = base_url(url).removesuffix("/search") + "/search"
        self._endpoint = Endpoint(url, _PER_SECOND, patience_seconds, transport)

    async def search(self, text: str) -> Matches:
        """The first page of companies whose name, address or officers match."""
        return await self._endpoint.get(Matches, q=text, page=1, per_page=_PAGE_SIZE)

    async def find(self, number: str) -> Company | None:
        """The company with this SIREN or SIRET, and never another."""
        matches = await self.search(number)
        if matches.total_results and not matches.results:
            raise SourceDown("incomplete")
        return next((found for found in matches.results if found.siren == number[:9]), None)
