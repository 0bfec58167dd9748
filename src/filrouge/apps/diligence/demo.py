"""Fictional suppliers, served in memory to the real clients. Their SIRENs start with 000."""

import functools
import json
import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import httpx

from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.documents.balance_sheet import Amount, BalanceSheet
from filrouge.apps.diligence.documents.checklist import Checklist, Item
from filrouge.apps.diligence.documents.sanctions import Listed, SanctionsList
from filrouge.apps.diligence.names import words
from filrouge.apps.diligence.screening import Screen
from filrouge.apps.diligence.sources import Sources, connect

_CLAUSES = ("GDPR / RGPD art. 28", "Attestation URSSAF", "ISO 27001")
_ITEMS = (
    "total_assets", "current_assets", "current_liabilities", "equity", "retained_earnings", "ebit",
    "revenue", "net_income",
)  # fmt: skip


@dataclass(frozen=True)
class DemoSupplier:
    """A fictional supplier, and what the sources say of it."""

    siren: str
    name: str
    story: tuple[str, str]
    """What it shows, in English and in French."""
    accounts: tuple[tuple[int, int], ...]
    """Revenue and result, as the register gives them: for one year."""
    judgment: str = ""
    bodacc_down: bool = False
    clauses_met: int = len(_CLAUSES)
    thousands: tuple[int, ...] = ()
    """Its own accounts: the `_ITEMS`, then the year before's revenue and result."""


SUPPLIERS = (
    DemoSupplier(
        "000000018",
        "ATELIERS BRUMAVAL",
        ("A sound manufacturer", "Un fabricant sain"),
        ((8_420_000, 512_000),),
        thousands=(5200, 3100, 1400, 2900, 2100, 720, 8420, 512, 7900, 431),
    ),
    DemoSupplier(
        "000000026",
        "TRANSPORTS QUILLAMBRE",
        ("A haulier in receivership", "Un transporteur en redressement"),
        ((2_150_000, -340_000),),
        judgment="Jugement d'ouverture d'une procédure de redressement judiciaire",
        thousands=(1900, 600, 1100, 60, -240, -290, 2150, -340, 3050, -95),
    ),
    DemoSupplier(
        "000000034",
        "ZORVATEK COMPOSANTS",
        ("A possible sanctions match", "Une sanction possible"),
        ((4_700_000, 0),),
        clauses_met=2,
    ),
    DemoSupplier(
        "000000042",
        "IMPRIMERIE VELOURDIN",
        ("BODACC is down", "Le BODACC est en panne"),
        ((960_000, 41_000),),
        bodacc_down=True,
    ),
)
_BY_SIREN = {supplier.siren: supplier for supplier in SUPPLIERS}


@functools.cache
def sources() -> Sources:
    nowhere = "http://demo.invalid"
    return connect(nowhere, nowhere, transport=httpx.MockTransport(_answer))


def screen() -> Screen:
    entries = [
        Listed(id="DEMO 1", names=["ZORVATEC COMPOSANTS LLC", "ZVK"], kind="entity"),
        Listed(id="DEMO 2", names=["OSKVARDA SHIPPING JSC"], kind="entity"),
    ]
    return Screen([SanctionsList(name="demo-sanctions.csv", date=_today(), entries=entries)])


def documents(siren: str) -> Documents:
    supplier = _BY_SIREN.get(siren)
    if supplier is None:
        return Documents()
    items = [
        Item(text=clause, answer="met" if position < supplier.clauses_met else "missing")
        for position, clause in enumerate(_CLAUSES)
    ]
    rows = [*enumerate(_ITEMS, 2), (8, "revenue"), (9, "net_income")]
    amounts = [
        Amount(item=item, value=1000 * value, line=line, unit=1000, earlier=place >= len(_ITEMS))
        for place, ((line, item), value) in enumerate(zip(rows, supplier.thousands, strict=False))
    ]
    sheet = BalanceSheet.of(amounts, name="demo-bilan.csv", date=_today(), year=_last_year())
    return Documents(
        balance_sheet=sheet if sheet.items else None,
        checklist=Checklist(name="demo-checklist.csv", date=_today(), items=items),
    )


def _today() -> str:
    return date.today().isoformat()


def _last_year() -> int:
    """The latest year whose accounts would be filed by now."""
    return (date.today() - timedelta(days=220)).year - 1


def _answer(request: httpx.Request) -> httpx.Response:
    if request.url.path == "/search":
        query = request.url.params["q"]
        found = [s for s in SUPPLIERS if s.siren == query or set(words(query)) <= {*words(s.name)}]
        results = [_company(supplier) for supplier in found]
        return httpx.Response(200, json={"results": results, "total_results": len(results)})
    supplier = _BY_SIREN.get(re.sub(r"\D", "", request.url.params["where"]))
    if supplier and supplier.bodacc_down:
        return httpx.Response(503, headers={"Retry-After": "600"})
    results = _notices(supplier) if supplier else []
    return httpx.Response(200, json={"results": results, "total_count": len(results)})


def _company(supplier: DemoSupplier) -> dict[str, Any]:
    return {
        "siren": supplier.siren,
        "nom_complet": supplier.name,
        "etat_administratif": "A",
        "date_creation": "2009-04-01",
        "siege": {"adresse": "1 RUE DE L’EXEMPLE 00000 NULLEPART"},
        "finances": {
            _last_year() - age: {"ca": revenue, "resultat_net": result}
            for age, (revenue, result) in enumerate(supplier.accounts)
        },
    }


def _notices(supplier: DemoSupplier) -> list[dict[str, Any]]:
    year = _last_year()
    filing = json.dumps({"dateCloture": f"{year}-12-31"})
    notices = [{"familleavis": "dpc", "dateparution": f"{year + 1}-07-20", "depot": filing}]
    if supplier.judgment:
        judgment = json.dumps({"nature": supplier.judgment})
        day = f"{year + 1}-08-03"
        notices.append({"familleavis": "collective", "dateparution": day, "jugement": judgment})
    return [notice | {"registre": [supplier.siren]} for notice in notices]
