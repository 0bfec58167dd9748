"""The researcher of the register: whether the company exists, and is still open."""

from collections.abc import Iterator
from functools import partial

from filrouge.apps.diligence.facts import Fact, Findings, fact
from filrouge.apps.diligence.researchers.inquiry import Inquiry
from filrouge.apps.diligence.sources.http import SourceDown
from filrouge.apps.diligence.sources.registry import Company

_YOUNG_MONTHS = 24


async def registry(inquiry: Inquiry) -> Findings:
    findings = Findings(needs=["record"])
    try:
        company = await inquiry.company()
    except SourceDown as failure:
        findings.lacks("record", inquiry.down("register", failure))
        return findings
    if company is None:
        absent = fact("not_found", "register", inquiry.today, number=inquiry.supplier.number)
        findings.read("record", "register", inquiry.today, [absent])
        return findings
    found = list(_facts(company, inquiry))
    gaps = [each for each in found if each.code in ("state_unknown", "establishment_unknown")]
    day = company.updated_on or inquiry.today
    findings.read("record", "register", day, [each for each in found if each not in gaps])
    findings.lacks("record", *gaps)
    findings.name = company.name
    return findings


def _facts(company: Company, inquiry: Inquiry) -> Iterator[Fact]:
    say = partial(
        fact, source="register", date=company.updated_on or inquiry.today, url=company.url
    )
    if company.state == "C":
        yield say("closed", day=str(company.closed_on or "?"))
    elif company.state == "A":
        yield say("active")
        if company.open_establishments == 0:
            yield say("no_establishment")
    else:
        yield say("state_unknown")
    if created := company.created_on:
        young = inquiry.months_since(created) < _YOUNG_MONTHS
        yield say("young" if young else "created", day=str(created))
    if company.head_office.address:
        yield say("head_office", address=company.head_office.address)
    if company.activity:
        yield say("activity", naf=company.activity)
    if (siret := inquiry.supplier.siret) and company.state != "C":
        known = {place.siret: place for place in [company.head_office, *company.establishments]}
        state = known[siret].state if siret in known else ""
        codes = {"A": "establishment_open", "F": "establishment_closed"}
        yield say(codes.get(state, "establishment_unknown"), siret=siret)
