"""Insolvency, striking off and late accounts in BODACC, and the buyer's own notes."""

import re
from collections.abc import Iterator

from filrouge.apps.diligence.facts import Fact, Findings, fact
from filrouge.apps.diligence.names import fold
from filrouge.apps.diligence.researchers.inquiry import Inquiry, months_between
from filrouge.apps.diligence.scoring import WEIGHTS
from filrouge.apps.diligence.sources.bodacc import Notice, PartlyRead
from filrouge.apps.diligence.sources.registry import read_day

# Six months to approve the accounts, two to file them, two for BODACC to publish.
_FILING_MONTHS = 10
_RECENT_MONTHS = 36
_LONGEST_PLAN_MONTHS = 120
_COURT_FAMILIES = ("collective", "retablissement_professionnel")
_ONGOING = ("liquidation", "receivership", "safeguard", "insolvency", "recovery_plan")
# Where a judgment leaves the company. The first match wins; None changes nothing.
_STAGES = (
    (r"infirm|retractation|annulant|annulation", "overturned"),
    (r"faillite personnelle|interdiction", "personal"),
    (r"creances|collocation|repartition|confirmant", None),
    (r"extinction du passif|mettant fin|cloture.*sauvegarde", "past_insolvency"),
    (r"liquidation|insuffisance d.actif|plan de cession", "liquidation"),
    (r"resolution.*(?:ouv|et le ).*redressement", "receivership"),
    (r"resolution", "insolvency"),
    (r"\bplan\b", "recovery_plan"),
    (r"redressement", "receivership"),
    (r"sauvegarde", "safeguard"),
    (r"ouverture", "insolvency"),
)


async def reputation(inquiry: Inquiry) -> Findings:
    findings = Findings(needs=["legal_notices"], optional=["notes"])
    if not inquiry.supplier.siren:
        findings.lacks("legal_notices", fact("no_siren", "bodacc", inquiry.today))
    else:
        try:
            notices = await inquiry.sources.bodacc.notices(inquiry.supplier.siren)
        except PartlyRead as failure:
            findings.lacks("legal_notices", inquiry.down("bodacc", failure))
            # Half an answer can show a risk, but cannot show that there is none.
            seen = _legal_facts(failure.notices, inquiry)
            findings.found("legal_notices", *(each for each in seen if each.code in WEIGHTS))
        else:
            findings.read("legal_notices", "bodacc", inquiry.today, _legal_facts(notices, inquiry))
    for notes in inquiry.documents.notes:
        cited = (notes.name, notes.date)
        quoted = [fact("adverse_note", *cited, quote=quote) for quote in notes.adverse]
        findings.read("notes", *cited, quoted or [fact("notes_read", *cited)])
        findings.background.append(notes.excerpt)
    return findings


def _legal_facts(notices: list[Notice], inquiry: Inquiry) -> Iterator[Fact]:
    siren = inquiry.supplier.siren
    own = [notice for notice in notices if notice.is_about(siren)]
    yield fact("notices", "bodacc", inquiry.today, count=len(notices))
    yield from _insolvency(own, inquiry)
    ending = _ending(own)
    if ending:
        yield ending
    for notice in reversed(notices):
        if inquiry.months_since(notice.published_on) >= _RECENT_MONTHS:
            break
        if notice.family == "vente":
            yield _cite("business_sold" if notice.has_seller(siren) else "business_bought", notice)
        elif notice.family == "conciliation" and notice.is_about(siren):
            yield _cite("conciliation", notice)
    yield from _filings(own, inquiry, trading=not ending)


def _cite(code: str, notice: Notice, **values: str) -> Fact:
    return fact(code, "bodacc", notice.published_on, notice.url, **values)


def _nature(notice: Notice) -> str:
    return str(notice.judgment.get("nature") or notice.judgment.get("famille") or "?")[:300]


def _insolvency(notices: list[Notice], inquiry: Inquiry) -> Iterator[Fact]:
    """Where the judgments leave the company, and any later one that puts that in doubt."""
    judgments = [notice for notice in notices if notice.family in _COURT_FAMILIES]
    if not judgments:
        yield fact("no_insolvency", "bodacc", inquiry.today)
        return
    judgments.sort(key=lambda n: read_day(n.judgment.get("date")) or n.published_on)
    standing: list[tuple[str, Notice]] = []
    later: list[Fact] = []
    for notice in judgments:
        stage = _stage(notice)
        if stage == "overturned" and standing and standing[-1][0] == "personal":
            standing.pop()  # the appeal may be the manager's own
            later.append(_doubt("appeal_unclear", notice))
        elif stage == "overturned" and standing and standing[-1][0] == "overturned":
            later.append(_doubt("appeal_unclear", notice))
        elif stage == "overturned":
            fallen = _nature(standing.pop()[1]) if standing else "?"
            later = [_doubt("appeal", notice, fallen=fallen)]
            # A court of appeal that sets a liquidation aside often opens a receivership.
            detail = fold(str(notice.judgment.get("complementJugement", "")))
            if re.search(r"\bouv\w+ (?:\w+\W){0,4}redressement", detail):
                standing.append(("receivership", notice))
            elif not any(stage in _ONGOING for stage, _ in standing[-1:]):
                standing.append(("overturned", notice))
        elif stage == "unknown":
            later.append(_doubt("other_judgment", notice))
        elif stage:
            standing.append((stage, notice))
            later = later if stage == "personal" else []
    decisive = (each for each in reversed(standing) if each[0] != "personal")
    stage, notice = next(decisive, ("insolvency", judgments[-1]))
    if (
        stage == "recovery_plan"
        and inquiry.months_since(notice.published_on) > _LONGEST_PLAN_MONTHS
    ):
        stage = "past_insolvency"
    yield _cite(stage, notice, nature=_nature(notice))
    yield from later[:1] + later[1:][-2:]


def _stage(notice: Notice) -> str | None:
    nature = fold(_nature(notice))
    return next((stage for pattern, stage in _STAGES if re.search(pattern, nature)), "unknown")


def _doubt(code: str, notice: Notice, **values: str) -> Fact:
    return _cite(code, notice, nature=_nature(notice), **values).model_copy(update={"warns": True})


def _ending(notices: list[Notice]) -> Fact | None:
    """A company that moves is struck off one court's register and entered in another's."""
    for position, notice in reversed(list(enumerate(notices))):
        if notice.family in ("creation", "immatriculation"):
            return None
        if notice.family == "radiation":
            closings = (read_day(n.filing.get("dateCloture")) for n in notices[position:])
            still_files = any(day and day > notice.published_on for day in closings)
            return None if still_files else _cite("struck_off", notice)
        change = fold(str(notice.changes.get("descriptif", "")))
        if re.search(r"(?<!non )(?<!non-)(?<!sans )(?<!pas lieu a )dissolution", change):
            return _cite("dissolution", notice)
    return None


def _filings(notices: list[Notice], inquiry: Inquiry, *, trading: bool) -> Iterator[Fact]:
    filed = [
        (closing, notice)
        for notice in notices
        if notice.family == "dpc" and (closing := read_day(notice.filing.get("dateCloture")))
    ]
    if not filed:
        yield fact("no_filings", "bodacc", inquiry.today)
        return
    closing, notice = max(filed, key=lambda pair: pair[0])  # that year's first filing
    late = months_between(closing, notice.published_on) >= _FILING_MONTHS
    yield _cite("accounts_late" if late else "accounts_filed", notice, day=str(closing))
    if trading and inquiry.months_since(closing) >= 12 + _FILING_MONTHS:
        yield _cite("accounts_overdue", notice, day=str(closing))
    if secret := [n for _, n in filed if "confidential" in str(n.filing.get("descriptif"))]:
        last = secret[-1]
        yield fact("confidential", "bodacc", last.published_on, last.url, count=len(secret))
