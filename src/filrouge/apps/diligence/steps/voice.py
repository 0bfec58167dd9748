"""An agent whose model may be weak, slow or down, and then costs nothing but its own words."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from google.adk import Context, Event
from google.adk.agents import LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import EventActions
from google.adk.models import BaseLlm, LlmRequest
from google.genai import types

from filrouge import BudgetExceeded, FilrougeError, InvalidInput, Key, ModelUnavailable
from filrouge.apps.diligence import keys, prompts
from filrouge.apps.diligence.facts import one_line
from filrouge.apps.diligence.labels import label
from filrouge.apps.diligence.report import Report
from filrouge.kit.requests import steady
from filrouge.models import model_failures, retry_within

logger = logging.getLogger(__name__)

Brief = Callable[[Context, Report], str | None]


class Voice(LlmAgent):
    """Asks its model once, unless `brief` gives nothing to ask or the model has failed before."""

    brief: Brief

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        context = Context(ctx)
        report = keys.REPORT.get(context)
        if report is None or keys.MODEL_ERROR.get(context) or not self.brief(context, report):
            return
        due = keys.SUMMARY_DUE.get(context)
        try:
            async with aclosing(super()._run_async_impl(ctx)) as events:
                while True:
                    if (left := due - time.time()) <= 0:
                        raise TimeoutError
                    async with asyncio.timeout(left):
                        with model_failures(), retry_within(left):
                            event = await anext(events, None)
                    if event is None:
                        return
                    # A reply that is empty or cut short is the review's to judge.
                    event.error_code = event.error_message = event.finish_reason = None
                    yield event
        except Exception as error:
            delta = {keys.MODEL_ERROR.name: _cause(error, report.lang)}
        actions = EventActions(state_delta=delta)
        yield Event(invocation_id=ctx.invocation_id, author=self.name, actions=actions)


def voice(name: str, role: str, model: BaseLlm, output: Key[str], brief: Brief) -> Voice:
    def shape(callback_context: Context, llm_request: LlmRequest) -> None:
        """The request is the role and the brief: ADK's English preamble derails a small model."""
        report = keys.REPORT.get(callback_context)
        assert report is not None
        part = types.Part(text=brief(callback_context, report))
        llm_request.config.system_instruction = prompts.ROLES(report.lang, role)
        llm_request.contents = [types.Content(role="user", parts=[part])]
        steady(llm_request)

    return Voice(
        name=name,
        model=model,
        instruction=prompts.ROLES("en", role),
        include_contents="none",
        output_key=output.name,
        before_model_callback=shape,
        brief=brief,
    )


def _cause(error: Exception, lang: str) -> str:
    if isinstance(error, ModelUnavailable | BudgetExceeded | InvalidInput):
        return one_line(str(error)) or type(error).__name__
    if isinstance(error, FilrougeError):  # the turn's own: it was stopped, or its store failed
        raise error
    if isinstance(error, TimeoutError):
        return label(lang, "timeout")
    logger.info("The model failed with %s.", type(error).__name__)
    return type(error).__name__  # not its text, which may quote a key
