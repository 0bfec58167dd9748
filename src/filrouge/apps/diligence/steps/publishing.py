"""The report: Python's score and facts, around the model's summary or the template's."""

from collections.abc import AsyncIterator
from datetime import date

from google.adk import Context, Event
from google.adk.workflow import FunctionNode

from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import Archive, filed_under
from filrouge.apps.diligence.render import to_markdown
from filrouge.apps.diligence.report import Report, Summary, compare, template_summary
from filrouge.apps.diligence.resources import Resources, progress, speech
from filrouge.apps.diligence.review import MAX_DRAFT
from filrouge.apps.diligence.steps.writing import approves


def publishing(resources: Resources) -> FunctionNode:
    async def publish(ctx: Context) -> AsyncIterator[Event]:
        ctx.event_author = "publish"
        dossier, supplier = keys.DOSSIER.get(ctx), keys.SUPPLIER.get(ctx)
        assessment = keys.ASSESSMENT.get(ctx)
        assert dossier is not None and supplier is not None and assessment is not None
        lang, fictional, archive = resources.lang(ctx), keys.DEMO.get(ctx), Archive.of(ctx)
        previous = await archive.previous(filed_under(dossier.subject, fictional))
        report = Report(
            risk=assessment.risk,
            checks=assessment.checks,
            date=date.today().isoformat(),
            supplier=supplier,
            lang=lang,
            fictional=fictional,
            summary=_summary(ctx, template_summary(supplier.name, assessment, lang)),
            changes=compare(previous, assessment, lang) if previous else None,
            session_id=ctx.session.id,
        )
        keys.REPORT.set(ctx, report)
        event = progress("publish", "done")
        event.content = speech(to_markdown(report))
        yield event
        # Only now: a dossier that the archive calls finished must have its report.
        await archive.finish(report)

    return FunctionNode(func=publish)


def _summary(ctx: Context, template: str) -> Summary:
    draft, rounds, error = keys.DRAFT.get(ctx), keys.ROUNDS.get(ctx), keys.MODEL_ERROR.get(ctx)
    if not draft.strip():
        error = error or ("empty answer" if rounds else "")
        return Summary(text=template, origin="template", model_error=error)
    return Summary(
        text=draft[:MAX_DRAFT],
        origin="model",
        approved=approves(keys.VERDICT.get(ctx)),
        rounds=rounds,
        critique=keys.CRITIQUE.get(ctx),
        model_error=error,
    )
