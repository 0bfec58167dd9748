"""A researcher's two nodes, which write `data_NAME` and `notes_NAME`, and the scorer."""

import logging
from collections.abc import AsyncIterator, Sequence

from google.adk import Context, Event
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.workflow import BaseNode, FunctionNode
from google.genai import types

from filrouge import ModelUnavailable
from filrouge.apps.diligence import keys, prompts
from filrouge.apps.diligence.facts import Findings, fact
from filrouge.apps.diligence.report import Identity
from filrouge.apps.diligence.researchers import Inquiry, Researcher
from filrouge.apps.diligence.resources import Resources, progress, speech
from filrouge.apps.diligence.scoring import assess
from filrouge.apps.diligence.wording import worded

logger = logging.getLogger(__name__)
logger.addHandler(logging.NullHandler())


def researching(resources: Resources, researcher: Researcher, *, briefs: bool) -> FunctionNode:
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
            findings = await _findings(researcher, inquiry, fictional=keys.DEMO.get(ctx))
            data.set(ctx, findings)
            if notes.get(ctx):
                notes.delete(ctx)
        else:
            yield progress(name, "reused")
        check = assess({name: findings}).checks[name]
        brief = prompts.brief(inquiry.lang, check=check, background=findings.background)
        yield progress(name, check.status, brief if briefs else None)

    return FunctionNode(func=research, name=name)


async def _findings(researcher: Researcher, inquiry: Inquiry, *, fictional: bool) -> Findings:
    try:
        findings = Findings.model_validate(await researcher(inquiry))
    except Exception as error:  # one researcher's failure must not cost the others' work
        logger.exception("Researcher %s failed", researcher.__name__)
        reason = f"{type(error).__name__}: {error}"
        findings = Findings(gaps=[fact("failed", "", inquiry.today, error=reason)])
    if not findings.facts and not findings.gaps:
        findings.gaps.append(fact("nothing_found", "", inquiry.today))
    for facts in (findings.facts, findings.gaps):
        facts[:] = [worded(each, inquiry.lang) for each in facts]
        for each in facts:
            each.date = each.date or str(inquiry.today)
            if fictional:  # no public page describes it
                each.url = ""
    return findings


def note_taking(name: str, model: BaseLlm | None) -> BaseNode:
    data, notes = keys.data_key(name), keys.notes_key(name)

    def plain_notes(ctx: Context) -> str:
        findings = data.get(ctx) or Findings()
        return " ".join(each.text for each in findings.gaps + findings.facts)

    def take_notes(ctx: Context) -> None:
        ctx.event_author = name
        notes.set(ctx, plain_notes(ctx))

    def keep_earlier_notes(callback_context: Context) -> types.Content | None:
        earlier = notes.get(callback_context)
        return speech(earlier) if earlier else None

    def fall_back(
        callback_context: Context, llm_request: LlmRequest, error: Exception
    ) -> LlmResponse | None:
        if not isinstance(error, ModelUnavailable):
            return None
        return LlmResponse(content=speech(plain_notes(callback_context)))

    if model is None:
        return FunctionNode(func=take_notes, name=f"{name}_notes")
    return LlmAgent(
        name=f"{name}_notes",
        model=model,
        instruction=prompts.NOTES,
        include_contents="none",
        output_key=notes.name,
        before_agent_callback=keep_earlier_notes,
        on_model_error_callback=fall_back,
    )


def scoring(resources: Resources, researchers: Sequence[str], *, briefs: bool) -> FunctionNode:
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
        assessment = assess(research)
        keys.SUPPLIER.set(ctx, supplier)
        keys.ASSESSMENT.set(ctx, assessment)
        if not briefs:
            return progress("scorer", "done")
        notes = {name: keys.notes_key(name).get(ctx) for name in researchers}
        brief = prompts.brief(
            resources.lang(ctx), supplier=supplier, assessment=assessment, notes=notes
        )
        return progress("analyst", "running", brief)

    return FunctionNode(func=scorer)
