"""The analyst, then the loop of writer, figure check and reviewer."""

import re
from typing import Any

from google.adk import Context, Event
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.workflow import BaseNode, FunctionNode

from filrouge import Key, ModelUnavailable
from filrouge.apps.diligence import keys, prompts
from filrouge.apps.diligence.facts import one_line
from filrouge.apps.diligence.resources import Resources, progress, speech
from filrouge.apps.diligence.review import objections

MAX_ROUNDS = 3
_LONGEST_CRITIQUE = 2_000


def approves(verdict: str) -> bool:
    """The word alone approves: "APPROVED, but…" and "NOT APPROVED" are critiques."""
    return bool(re.fullmatch(r"\W*(?:APPROVED|APPROUVÉ)\W*", verdict, re.IGNORECASE))


def writing(resources: Resources, model: BaseLlm, scorer: BaseNode, publish: BaseNode) -> list[Any]:
    """The edges from the scorer to the report."""

    def brief(ctx: Context, **more: str) -> str:
        supplier, assessment = keys.SUPPLIER.get(ctx), keys.ASSESSMENT.get(ctx)
        return prompts.brief(resources.lang(ctx), supplier=supplier, assessment=assessment, **more)

    def next_round(ctx: Context) -> Event | None:
        ctx.event_author = "editor"
        if keys.MODEL_ERROR.get(ctx) or keys.ROUNDS.get(ctx) == MAX_ROUNDS:
            ctx.route = "publish"
            return None
        ctx.route = "write"
        keys.ROUNDS.set(ctx, keys.ROUNDS.get(ctx) + 1)
        text = brief(
            ctx,
            analysis=keys.ANALYSIS.get(ctx),
            previous_draft=keys.DRAFT.get(ctx),
            objections=keys.CRITIQUE.get(ctx),
        )
        # A model that says nothing writes nothing, and last round's text must not stand in.
        keys.DRAFT.set(ctx, "")
        keys.VERDICT.set(ctx, "")
        return progress("writer", "running", text)

    def check_figures(ctx: Context) -> Event | None:
        ctx.event_author = "editor"
        supplier, assessment = keys.SUPPLIER.get(ctx), keys.ASSESSMENT.get(ctx)
        assert supplier is not None and assessment is not None
        draft = keys.DRAFT.get(ctx)
        if problems := objections(draft, supplier, assessment, resources.lang(ctx)):
            keys.CRITIQUE.set(ctx, " ".join(problems))
            ctx.route = "again"
            return None
        ctx.route = "review"
        return progress("reviewer", "running", brief(ctx, draft=draft))

    def read_verdict(ctx: Context) -> None:
        ctx.event_author = "editor"
        verdict = keys.VERDICT.get(ctx)
        approved = approves(verdict)
        keys.CRITIQUE.set(ctx, "" if approved else one_line(verdict, _LONGEST_CRITIQUE))
        ctx.route = "publish" if approved else "again"

    def agent(name: str, instruction: str, output: Key[str]) -> LlmAgent:
        return LlmAgent(
            name=name,
            model=model,
            instruction=instruction,
            include_contents="none",
            output_key=output.name,
            on_model_error_callback=_note_failure,
        )

    analyst = agent("analyst", prompts.ANALYST, keys.ANALYSIS)
    writer = agent("writer", prompts.WRITER, keys.DRAFT)
    reviewer = agent("reviewer", prompts.REVIEWER, keys.VERDICT)
    start, check, decide = (FunctionNode(func=f) for f in (next_round, check_figures, read_verdict))
    return [
        (scorer, analyst, start, {"write": writer, "publish": publish}),
        (writer, check, {"review": reviewer, "again": start}),
        (reviewer, decide, {"publish": publish, "again": start}),
    ]


def _note_failure(
    callback_context: Context, llm_request: LlmRequest, error: Exception
) -> LlmResponse | None:
    """The buyer still gets the facts and the score, and is told why the prose is plain."""
    if not isinstance(error, ModelUnavailable):
        return None
    keys.MODEL_ERROR.set(callback_context, one_line(str(error)) or type(error).__name__)
    return LlmResponse(content=speech(""))
