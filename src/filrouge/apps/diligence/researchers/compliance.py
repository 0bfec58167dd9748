"""Sanctions lists, and the buyer's checklist of contract items."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from datetime import date

from filrouge.apps.diligence.documents.checklist import Checklist
from filrouge.apps.diligence.documents.sanctions import SanctionsList
from filrouge.apps.diligence.documents.sanctions.entries import OLD_AFTER_DAYS, age_of
from filrouge.apps.diligence.facts import Fact, Findings, fact, warning
from filrouge.apps.diligence.researchers.inquiry import Inquiry
from filrouge.apps.diligence.screening import Screen
from filrouge.apps.diligence.sources.http import SourceDown
from filrouge.apps.diligence.sources.registry import Company, Officer

_MAX_HITS = 10
# Each name to screen, with its fact's code and whether it is a person's.
_Names = dict[str, tuple[str, bool]]


async def compliance(inquiry: Inquiry) -> Findings:
    findings = Findings(needs=["lists"], optional=["checklist"])
    if screens := await inquiry.screens():
        findings.needs.append("company_names")
        findings.optional[:0] = ["officers", "french_register"]
        names = await _names_to_screen(inquiry, findings)
        lists = [source for screen in screens for source in screen.lists]
        if names:
            await _screen(screens, names, inquiry.today, findings)
        _account_for(lists, len(names), inquiry.today, findings)
    else:
        findings.lacks("lists", fact("no_lists", "", inquiry.today))
    if checklist := inquiry.documents.checklist:
        _check(checklist, findings)
    return findings


async def _names_to_screen(inquiry: Inquiry, findings: Findings) -> _Names:
    typed: _Names = {name: ("sanctions_hit", False) for name in [inquiry.supplier.name] if name}
    try:
        company = await inquiry.company()
    except SourceDown as failure:
        findings.lacks("company_names", inquiry.down("register", failure))
        return typed
    day = (company and company.updated_on) or inquiry.today
    names = _own_names(company) if company else {}
    if names:
        findings.read("company_names", "register", day)
    else:
        code = "name_withheld" if company and company.withheld else "no_name"
        findings.lacks("company_names", fact(code, "register", day))
    if company is None:
        return typed
    # Auditors do not run the company.
    officers = [o for o in company.officers if "commissaire aux comptes" not in o.role.lower()]
    spellings = list(map(_officer_names, officers))
    if any(spellings):
        findings.read("officers", "register", day)
    if not all(spellings) or (company.withheld and not officers):
        findings.lacks("officers", fact("officers_unnamed", "register", day))
    for each in spellings:
        names |= {name: kind for name, kind in each.items() if name not in names}
    return names or typed


def _own_names(company: Company) -> _Names:
    # The full name has the trade names and the acronym in brackets.
    own = [company.name, *re.split("[()]", company.full_name), company.acronym]
    own += [company.head_office.trade_name, *company.head_office.signs]
    if not company.name:
        return {}
    return {name.strip(): ("sanctions_hit", False) for name in own if name.strip()}


def _officer_names(officer: Officer) -> _Names:
    """Empty for a person without both names, whom no listed person could match."""
    if officer.company_name:
        return {officer.company_name: ("officer_hit", False)}
    given = officer.given_names.replace(",", " ").split()
    surnames = filter(None, map(str.strip, re.split("[()]", officer.surname)))
    spellings = ([*first, surname] for surname in surnames for first in (given, given[:1]))
    return {" ".join(words): ("officer_hit", True) for words in spellings if given}


async def _screen(screens: list[Screen], names: _Names, today: date, findings: Findings) -> None:
    hits = await asyncio.to_thread(lambda: list(_hits(screens, names)))
    hits.sort(key=lambda hit: (hit.code != "sanctions_hit", -float(hit.values["share"])))
    distinct: dict[tuple[str, object], Fact] = {}
    for hit in hits:
        distinct.setdefault((hit.code, hit.values["entry"]), hit)
    for code in ("sanctions_hit", "officer_hit"):
        findings.found("lists", *[h for h in distinct.values() if h.code == code][:_MAX_HITS])
    if not hits:
        findings.found("lists", fact("no_match", "lists", today, name=next(iter(names))))


def _account_for(
    lists: Sequence[SanctionsList], names: int, today: date, findings: Findings
) -> None:
    layouts = {source.layout for source in lists}
    for source in lists:
        cited = (source.name, source.date)
        told = [fact("screened", *cited, names=names, count=len(source.entries))]
        if (age := age_of(source.date, today)) is None:
            told.append(warning("list_undated", *cited, list=source.name))
        elif age > OLD_AFTER_DAYS:
            told.append(warning("list_old", *cited, list=source.name, day=source.date, count=age))
        if source.layout == "ofac" and "ofac_aliases" not in layouts:
            told.append(warning("no_alias_file", *cited, list=source.name))
        findings.read("lists", *cited, told)
        findings.lacks("lists", *source.unread)
        if source.layout == "ofac_aliases" and "ofac" not in layouts:
            findings.lacks("lists", fact("aliases_alone", *cited, list=source.name))
        if source.layout == "fr":
            findings.read("french_register", *cited)


def _hits(screens: list[Screen], names: _Names) -> Iterator[Fact]:
    for name, (code, person) in names.items():
        for hit in (hit for screen in screens for hit in screen.search(name, person=person)):
            listed = hit.listed.names[0]
            yield fact(
                code,
                hit.source.name,
                hit.source.date,
                name=name,
                listed=listed if hit.matched_name == listed else f"{hit.matched_name} = {listed}",
                entry=", ".join(filter(None, [hit.listed.id, hit.listed.programme])),
                share=round(hit.score, 2),
            )


def _check(checklist: Checklist, findings: Findings) -> None:
    source = (checklist.name, checklist.date)
    applicable = [item for item in checklist.items if item.answer != "not_applicable"]
    met = sum(item.answer == "met" for item in applicable)
    findings.read(
        "checklist", *source, [fact("checklist", *source, met=met, count=len(applicable))]
    )
    for item in applicable:
        if item.answer == "missing":
            findings.found("checklist", fact("item_missing", *source, item=item.text))
        elif item.answer == "unanswered":
            findings.lacks("checklist", fact("item_unanswered", *source, item=item.text))
