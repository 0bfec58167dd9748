"""A researcher's node, which writes `data_NAME` and `notes_NAME`, and the scorer."""

import logging
from collections.abc import AsyncIterator, Sequence

from google.adk import Context, Event
from google.adk.workflow import FunctionNode

from filrouge.apps.diligence import keys
from filrouge.apps.diligence.facts import Findings, fact
from filrouge.apps.diligence.history import dropped_sources
from filrouge.apps.diligence.report import Identity
from filrouge.apps.diligence.researchers import Inquiry, Researcher
from filrouge.apps.diligence.resources import Resources, progress
from filrouge.apps.diligence.scoring import assess
from filrouge.apps.diligence.wording import worded

logger = logging.getLogger(__name__)
logger.addHandler(logging.NullHandler())


def researching(resources: Resources, researcher: Researcher) -> FunctionNode:
    name = researcher.__name__
    data, notes = keys.data_key(name), keys.notes_key(name)

    async def research(ctx: Context) -> AsyncIterator[Event]:
        ctx.event_author = name
        dossier = keys.DOSSIER.get(ctx)
        assert dossier is not None
        inquiry = resources.inquiry(ctx, dossier)
        findings = data.get(ctx)
        if findings is None or any(gap.is_transient for gap in findings.gaps):
            yield progress(name, "running")
            findings = await _findings(researcher, inquiry)
            if previous := await resources.previous(ctx, dossier):
                findings.gaps += dropped_sources(previous, name, findings)
            _finish(findings, inquiry, fictional=keys.DEMO.get(ctx))
            data.set(ctx, findings)
            notes.set(ctx, " ".join(each.text for each in findings.gaps + findings.facts))
        else:
            yield progress(name, "reused")
        yield progress(name, assess({name: findings}).checks[name].status)

    return FunctionNode(func=research, name=name)


async def _findings(researcher: Researcher, inquiry: Inquiry) -> Findings:
    try:
        findings = Findings.model_validate(await researcher(inquiry))
    except Exception as error:  # one researcher's failure must not cost the others' work
        logger.exception("Researcher %s failed", researcher.__name__)
        reason = f"{type(error).__name__}: {error}"
        findings = Findings(gaps=[fact("failed", "", inquiry.today, error=reason)])
    findings.gaps += findings.unaccounted()
    return findings


def _finish(findings: Findings, inquiry: Inquiry, *, fictional: bool) -> None:
    undated = {reading.source for reading in findings.readings if not reading.date}
    for facts in (findings.facts, findings.gaps):
        facts[:] = [worded(each, inquiry.lang) for each in facts]
        for each in facts:
            if each.source not in undated:  # today is not the date of a file that has none
                each.date = each.date or str(inquiry.today)
            if fictional:  # no public page describes it
                each.url = ""


def scoring(researchers: Sequence[str]) -> FunctionNode:
    def scorer(ctx: Context) -> Event:
        ctx.event_author = "scorer"
        dossier = keys.DOSSIER.get(ctx)
        assert dossier is not None
        research = {name: keys.data_key(name).get(ctx) or Findings() for name in researchers}
        names = [*(findings.name for findings in research.values()), dossier.name, dossier.number]
        supplier = Identity(
            name=next(filter(None, names)),
            siren=dossier.supplier.siren or None,
            siret=dossier.supplier.siret or None,
        )
        keys.SUPPLIER.set(ctx, supplier)
        keys.ASSESSMENT.set(ctx, assess(research))
        return progress("scorer", "done")

    return FunctionNode(func=scorer)
