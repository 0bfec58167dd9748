"""Revenue, result and their trend, and the ratios of the supplier's own accounts."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from filrouge.apps.diligence.documents.balance_sheet import BalanceSheet
from filrouge.apps.diligence.facts import Fact, Findings, fact, warning
from filrouge.apps.diligence.researchers.inquiry import Inquiry
from filrouge.apps.diligence.scoring import WEIGHTS
from filrouge.apps.diligence.sources.http import SourceDown

_STALE_YEARS = 3
_DROP = 0.2
_MISMATCH = 0.1
# A slip of 1,000, give or take a real change by a factor of five.
_SLIP = 200
# Between two years' revenues, more than growth or decline usually explains.
_OTHER_SIZE = 10
_DISTRESS, _SAFE = 1.23, 2.9
_Z_ITEMS = (
    "working_capital",
    "retained_earnings",
    "ebit",
    "equity",
    "total_liabilities",
    "revenue",
)


class _Year(NamedTuple):
    """One year's revenue and result, where they are known, and who says so."""

    revenue: float | None
    result: float | None
    need: str
    source: str
    date: object
    url: str = ""


async def finances(inquiry: Inquiry) -> Findings:
    findings = Findings(needs=["results"], optional=["balance_sheet", "trend"])
    filed = await _filed(inquiry, findings)
    years = dict(filed)
    if filed:
        findings.found("results", *_year_facts(max(filed), filed[max(filed)]))
    sheet = inquiry.documents.balance_sheet
    if sheet and sheet.siren and inquiry.supplier.siren not in ("", sheet.siren):
        gap = fact("other_company", sheet.name, sheet.year, number=sheet.siren)
        findings.lacks("balance_sheet", gap)
    elif sheet:
        is_sound = _examine(sheet, filed, inquiry, findings)
        own = _years_of(sheet)
        if sheet.year and sheet.year in own:
            told = _year_facts(sheet.year, own[sheet.year])
            findings.found("balance_sheet", *(f for f in told if _adds(f, filed, is_sound)))
        if is_sound:
            years |= {year: _merged(each, filed.get(year)) for year, each in own.items()}
    if years:
        latest = max(years)
        findings.read("results", years[latest].source, years[latest].date)
        _trend(latest, years, findings)
        if latest < inquiry.today.year - _STALE_YEARS:
            findings.lacks("results", fact("stale_accounts", "", inquiry.today, year=latest))
    elif not any(gap.need == "results" for gap in findings.gaps):
        code = "no_results" if sheet else "no_accounts"
        findings.lacks("results", fact(code, "register", inquiry.today))
    if years and not sheet:
        findings.found("balance_sheet", fact("no_sheet", "", inquiry.today))
    return findings


def altman_z(items: Mapping[str, float]) -> float:
    """Altman's Z′, the 1983 model for private manufacturers."""
    scaled = (
        0.717 * items["working_capital"]
        + 0.847 * items["retained_earnings"]
        + 3.107 * items["ebit"]
        + 0.998 * items["revenue"]
    )
    return scaled / items["total_assets"] + 0.420 * items["equity"] / items["total_liabilities"]


async def _filed(inquiry: Inquiry, findings: Findings) -> dict[int, _Year]:
    """The register's figures, in which 0 means unknown. It gives one year."""
    try:
        company = await inquiry.company()
    except SourceDown as failure:
        findings.lacks("results", inquiry.down("register", failure))
        return {}
    if company is None:
        return {}
    cited = ("results", "register", company.updated_on or inquiry.today, company.url)
    return {
        year: _Year(each.revenue if each.revenue > 0 else None, each.result or None, *cited)
        for year, each in company.finances.items()
        if each and (each.revenue > 0 or each.result)
    }


def _years_of(sheet: BalanceSheet) -> dict[int, _Year]:
    if not sheet.year:
        return {}
    figures = {sheet.year: sheet.items, sheet.year - 1: sheet.year_before()}
    return {
        year: _Year(
            items.get("revenue"), items.get("net_income"), "balance_sheet", sheet.name, year
        )
        for year, items in figures.items()
        if "revenue" in items or "net_income" in items
    }


def _merged(own: _Year, filed: _Year | None) -> _Year:
    if filed is None:
        return own
    revenue = filed.revenue if own.revenue is None else own.revenue
    return own._replace(revenue=revenue, result=filed.result if own.result is None else own.result)


def _adds(told: Fact, filed: Mapping[int, _Year], is_sound: bool) -> bool:
    """Whether a fact of the sheet's year says more than the register has."""
    year = int(told.values["year"])
    if told.code == "loss":
        return year >= max(filed, default=0) and not (
            year in filed and (filed[year].result or 0) < 0
        )
    return is_sound and year > max(filed, default=0) and told.code in ("revenue", "profit")


def _ratio(first: float, second: float) -> float:
    return max(first, second) / min(first, second)


def _year_facts(year: int, now: _Year) -> Iterator[Fact]:
    say = partial(fact, source=now.source, date=now.date, url=now.url, year=year)
    yield say("revenue_unknown") if now.revenue is None else say("revenue", amount=now.revenue)
    if now.result is None:
        yield say("result_unknown")
    else:
        yield say("loss" if now.result < 0 else "profit", amount=abs(now.result))
    # A margin of 1% reads as 1,000% when the revenue is in thousands.
    if 0 < 10 * (now.revenue or 0) <= abs(now.result or 0):
        yield warning("unit_slip_result", now.source, now.date, year=year)


def _trend(year: int, years: Mapping[int, _Year], findings: Findings) -> None:
    now, before = years[year], years.get(year - 1)
    if before is None:
        findings.found("trend", fact("no_trend", now.source, now.date, earlier=year - 1))
        return
    cited = now if now.need == "balance_sheet" else before
    findings.read("trend", cited.source, cited.date)
    say = partial(fact, source=cited.source, date=cited.date, url=cited.url, year=year)
    if (now.result or 0) < 0 and before.result and before.result < 0:
        findings.found("trend", say("repeated_loss", earlier=year - 1, amount=-before.result))
    if now.revenue is not None and before.revenue and before.revenue > 0:
        change = round(now.revenue / before.revenue - 1, 3)
        if now.revenue > 0 and _ratio(now.revenue, before.revenue) >= _SLIP:
            findings.lacks("trend", say("unit_slip", earlier=year - 1, amount=before.revenue))
        else:
            code = "revenue_drop" if change < -_DROP else "revenue_change"
            findings.found(
                "trend", say(code, earlier=year - 1, amount=before.revenue, share=change)
            )


def _examine(
    sheet: BalanceSheet, filed: Mapping[int, _Year], inquiry: Inquiry, findings: Findings
) -> bool:
    """Gives whether the figures can be relied on. If not, they can still flag, but not reassure."""
    problems = [*sheet.problems(), *_disagreements(sheet, filed)]
    gaps = [each for each in problems if not each.warns and each.code not in WEIGHTS]
    if sheet.year and sheet.year < inquiry.today.year - _STALE_YEARS and filed:
        problems.append(warning("old_sheet", sheet.name, sheet.year, year=sheet.year))
    is_sound = all(gap.code in ("no_equity", "equity_derived") for gap in gaps)
    ratios = [each for each in _ratios(sheet) if not gaps or each.code in WEIGHTS]
    told = ratios + [each for each in problems if each not in gaps]
    findings.read("balance_sheet", sheet.name, sheet.year, told)
    findings.lacks("balance_sheet", *gaps)
    return is_sound


def _disagreements(sheet: BalanceSheet, filed: Mapping[int, _Year]) -> Iterator[Fact]:
    """Whether these are accounts of the size that the register knows."""
    say = partial(fact, source=sheet.name, date=sheet.year)
    revenues = {year: each.revenue for year, each in filed.items() if each.revenue}
    if not revenues:
        return
    year = min(revenues, key=lambda year: abs(year - (sheet.year or 9999)))
    theirs, same_year = revenues[year], _years_of(sheet).get(year)
    ours = (same_year and same_year.revenue) or sheet.items.get("revenue")
    if not ours or ours < 0:
        if _ratio(sheet.items["total_assets"], theirs) >= _SLIP:
            yield say("other_size_assets", amount=sheet.items["total_assets"], filed=theirs)
    elif _ratio(ours, theirs) >= _SLIP:
        yield say("unit_slip_sheet", amount=ours, filed=theirs)
    else:
        if _ratio(ours, theirs) >= _OTHER_SIZE:
            yield say("other_size", amount=ours, filed=theirs, year=year)
        if same_year and same_year.revenue and abs(ours / theirs - 1) > _MISMATCH:
            yield say("revenue_mismatch", amount=ours, filed=theirs)


def _ratios(sheet: BalanceSheet) -> Iterator[Fact]:
    say = partial(fact, source=sheet.name, date=sheet.year)
    items = sheet.items
    if (equity := items.get("equity")) is not None:
        if equity < 0:
            yield say("negative_equity", amount=equity)
        else:
            yield say("equity_ratio", share=round(equity / items["total_assets"], 3))
            if equity:
                yield say("gearing", ratio=round(items["total_liabilities"] / equity, 2))
    if not sheet.year and items.get("net_income", 0) < 0:
        yield say("loss", year="?", amount=-items["net_income"])
    if "current_assets" in items and items.get("current_liabilities", 0) > 0:
        ratio = round(items["current_assets"] / items["current_liabilities"], 2)
        yield say("low_liquidity" if ratio < 1 else "current_ratio", ratio=ratio)
    if (revenue := items.get("revenue", 0)) > 0:
        for item, code in (("ebit", "operating_margin"), ("net_income", "net_margin")):
            if item in items:
                yield say(code, share=round(items[item] / revenue, 3))
    lacking = [item for item in _Z_ITEMS if item not in items]
    if lacking or items["total_liabilities"] <= 0:
        wanted = ", ".join(lacking or ["total_liabilities"])
        yield warning("z_missing", sheet.name, sheet.year, items=wanted)
    else:
        z = round(altman_z(items), 2)
        yield say("z_distress" if z < _DISTRESS else "z_safe" if z > _SAFE else "z_grey", ratio=z)
