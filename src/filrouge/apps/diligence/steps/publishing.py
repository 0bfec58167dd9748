"""The report, published as soon as the research ends. No model has been asked anything yet."""

import time
from collections.abc import AsyncIterator
from datetime import date

from google.adk import Context, Event
from google.adk.workflow import FunctionNode

from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import Archive
from filrouge.apps.diligence.documents.balance_sheet.telling import table_of
from filrouge.apps.diligence.history import compare
from filrouge.apps.diligence.render import to_markdown
from filrouge.apps.diligence.report import Report, Summary, template_summary
from filrouge.apps.diligence.resources import Resources, progress, speech
from filrouge.models import seconds_left

# Of what is left of the turn, so that it ends in good order.
_SHARE_OF_TURN = 0.8


def publishing(resources: Resources, summary_seconds: float | None) -> FunctionNode:
    """`summary_seconds` is the time that a model then has. None says that there is no model."""

    async def publish(ctx: Context) -> AsyncIterator[Event]:
        ctx.event_author = "publish"
        dossier, supplier = keys.DOSSIER.get(ctx), keys.SUPPLIER.get(ctx)
        assessment = keys.ASSESSMENT.get(ctx)
        assert dossier is not None and supplier is not None and assessment is not None
        lang, previous = resources.lang(ctx), await resources.previous(ctx, dossier)
        sheet = resources.documents(ctx, dossier).balance_sheet
        lead = template_summary(supplier.name, assessment, lang)
        report = Report(
            risk=assessment.risk,
            checks=assessment.checks,
            date=date.today().isoformat(),
            supplier=supplier,
            lang=lang,
            fictional=keys.DEMO.get(ctx),
            summary=Summary(text=lead, lead=lead, origin="template"),
            changes=compare(previous, assessment, lang) if previous else None,
            session_id=ctx.session.id,
            accounts=table_of(sheet, lang) if sheet else None,
        )
        keys.REPORT.set(ctx, report)
        event = progress("publish", "done")
        event.content = speech(to_markdown(report))
        yield event
        # Only now: a dossier that the archive calls finished must have its report.
        await Archive.of(ctx).finish(report)
        if summary_seconds is not None and keys.SUMMARISE.get(ctx):
            left = seconds_left()
            seconds = min(
                summary_seconds, summary_seconds if left is None else left * _SHARE_OF_TURN
            )
            keys.SUMMARY_DUE.set(ctx, time.time() + seconds)
            ctx.route = "summarise"
            yield progress("analyst", "running")

    return FunctionNode(func=publish)
