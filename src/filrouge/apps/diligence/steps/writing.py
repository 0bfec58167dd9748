"""After the report is published: notes, the analyst, then writer, figure check and reviewer."""

import re
from collections.abc import Sequence
from typing import Any

from google.adk import Context, Event
from google.adk.models import BaseLlm
from google.adk.workflow import BaseNode, FunctionNode

from filrouge.apps.diligence import keys, prompts
from filrouge.apps.diligence.facts import Findings, one_line
from filrouge.apps.diligence.render import to_markdown
from filrouge.apps.diligence.report import Report, Summary
from filrouge.apps.diligence.resources import progress, speech
from filrouge.apps.diligence.review import MAX_DRAFT, misadvice, objections, omissions
from filrouge.apps.diligence.steps.voice import Voice, voice

MAX_ROUNDS = 3
_LONGEST_NOTE = 1_000
_MOST_BACKGROUND = 4_000


def approves(verdict: str) -> bool:
    """The word alone approves: "APPROVED, but…" and "NOT APPROVED" are critiques."""
    return bool(re.fullmatch(r"\W*(?:APPROVED|APPROUVÉE?)\W*", verdict, re.IGNORECASE))


def writing(model: BaseLlm, researchers: Sequence[str], publish: BaseNode) -> list[Any]:
    """The edges from the published report to its amendment."""

    def model_notes(ctx: Context) -> list[str]:
        read = (name for name in researchers if _background(ctx, name))
        return [one_line(keys.notes_key(name).get(ctx), _LONGEST_NOTE) for name in read]

    def for_analyst(ctx: Context, report: Report) -> str | None:
        """With one flagged check and no documents, there is nothing to relate."""
        flagged = sum(check.status == "flagged" for check in report.checks.values())
        notes = model_notes(ctx)
        return prompts.brief("analyst", report, notes=notes) if notes or flagged > 1 else None

    def for_writer(ctx: Context, report: Report) -> str:
        analysis = one_line(keys.ANALYSIS.get(ctx), _LONGEST_NOTE)
        return prompts.brief("writer", report, analysis=analysis, objections=keys.CRITIQUE.get(ctx))

    def for_reviewer(ctx: Context, report: Report) -> str:
        return prompts.brief("reviewer", report, summary=keys.DRAFT.get(ctx))

    first, *notes = (_note_taker(name, model) for name in researchers)
    analyst = voice("analyst", "analyst", model, keys.ANALYSIS, for_analyst)
    writer = voice("writer", "writer", model, keys.DRAFT, for_writer)
    reviewer = voice("reviewer", "reviewer", model, keys.VERDICT, for_reviewer)
    start, check, decide, end = (
        FunctionNode(func=step) for step in (next_round, check_draft, read_verdict, amend)
    )
    return [
        (publish, {"summarise": first}),
        (first, *notes, analyst, start, {"write": writer, "amend": end}),
        (writer, check, {"review": reviewer, "again": start}),
        (reviewer, decide, {"amend": end, "again": start}),
    ]


def _background(ctx: Context, researcher: str) -> list[str]:
    return (keys.data_key(researcher).get(ctx) or Findings()).background


def _note_taker(name: str, model: BaseLlm) -> Voice:
    """Facts are their own notes. A model is asked only where there is prose to read."""

    def brief(ctx: Context, report: Report) -> str | None:
        texts = _background(ctx, name)
        cut = [text[: _MOST_BACKGROUND // len(texts)] for text in texts]
        return prompts.brief("notes", report, documents=cut) if cut else None

    return voice(f"{name}_notes", "notes", model, keys.notes_key(name), brief)


def _published(ctx: Context) -> Report:
    ctx.event_author = "editor"
    report = keys.REPORT.get(ctx)
    assert report is not None
    return report


def next_round(ctx: Context) -> Event | None:
    ctx.event_author = "editor"
    if keys.MODEL_ERROR.get(ctx) or keys.ROUNDS.get(ctx) == MAX_ROUNDS:
        ctx.route = "amend"
        return None
    ctx.route = "write"
    keys.ROUNDS.set(ctx, keys.ROUNDS.get(ctx) + 1)
    # A model that says nothing writes nothing, and last round's text must not stand in.
    keys.DRAFT.set(ctx, "")
    keys.VERDICT.set(ctx, "")
    return progress("writer", "running")


def check_draft(ctx: Context) -> Event | None:
    report, draft = _published(ctx), keys.DRAFT.get(ctx)
    ctx.route = "again"
    if keys.MODEL_ERROR.get(ctx):
        return None
    problems = objections(draft, report.supplier, report, report.lang)
    problems += omissions(draft, report, report.lang) + misadvice(draft, report, report.lang)
    if problems:
        keys.CRITIQUE.set(ctx, " ".join(problems))
        return None
    keys.CRITIQUE.set(ctx, "")
    ctx.route = "review"
    return progress("reviewer", "running")


def read_verdict(ctx: Context) -> None:
    ctx.event_author = "editor"
    verdict = keys.VERDICT.get(ctx)
    approved = approves(verdict)
    keys.CRITIQUE.set(ctx, "" if approved else one_line(verdict, _LONGEST_NOTE))
    ctx.route = "amend" if approved else "again"


def amend(ctx: Context) -> Event:
    """Only the summary changes, and the template's text still leads it."""
    report, draft = _published(ctx), keys.DRAFT.get(ctx).strip()[:MAX_DRAFT]
    rounds, error, lead = keys.ROUNDS.get(ctx), keys.MODEL_ERROR.get(ctx), report.summary.lead
    summary = Summary(text=lead, lead=lead, origin="template", rounds=rounds, model_error=error)
    if draft and approves(keys.VERDICT.get(ctx)):
        summary.text, summary.origin, summary.approved = draft, "model", True
    elif draft:
        summary.draft, summary.approved, summary.critique = draft, False, keys.CRITIQUE.get(ctx)
    elif not error:
        summary.model_error = "empty answer"
    report.summary = summary
    keys.REPORT.set(ctx, report)
    event = progress("summary", "done")
    event.content = speech(to_markdown(report))
    return event
