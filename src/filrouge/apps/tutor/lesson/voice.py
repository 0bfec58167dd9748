"""The model's part in a lesson. Each call has a time limit, and its text is checked."""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents import Context, LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models import LlmRequest
from google.adk.tools import BaseTool
from google.genai import types

from filrouge.apps.tutor.lesson import vetting
from filrouge.apps.tutor.lesson.prompts import PROMPTS
from filrouge.apps.tutor.lesson.record import recap_of
from filrouge.errors import BudgetExceeded, FilrougeError, InvalidInput, ModelUnavailable
from filrouge.kit.requests import offer_only, steady, text_of
from filrouge.kit.texts import Language
from filrouge.models import model_failures, retry_within, seconds_left

ASKED_SECONDS = 45.0
UNASKED_SECONDS = 6.0

# Of what is left of a turn's timeout. The rest is for the lesson to go on without the model.
_SHARE_OF_TURN = 0.6
_MOST_ROUNDS_OF_TOOLS = 3
_TEMPERATURE = 0.1
_READ_ONLY = ("show_progress", "list_themes")
_BUTTON = re.compile(r"\[filrouge\] ")
_logger = logging.getLogger(__name__)


@dataclass
class Speech:
    """One thing that the model is asked to say, and what came of it.

    It is sent `prompt`: in place of the learner's message with `history`, else alone.
    It may call the `allowed` tools, and is told of the `offered` ones.
    """

    task: str
    prompt: str
    lang: Language
    check: vetting.Check = lambda text: None
    history: bool = False
    asked: bool = True
    allowed: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    hurried: bool = False  # given no longer than if the learner had not asked
    steady: bool = True  # at a low temperature

    text: str = ""
    fault: str = ""
    error: str = ""
    results: dict[str, dict[str, Any]] = field(default_factory=dict)


async def speak(
    agent: LlmAgent, invocation: InvocationContext, speech: Speech
) -> AsyncGenerator[Event, None]:
    """Fill in `speech`. The events have the model's tool calls and usage, but none of its text."""
    try:
        async with aclosing(_attempt(agent, invocation, speech)) as events:
            async for event in events:
                yield event
    except Exception as error:
        _note_failure(speech, error)
    if speech.steady and "temperature" in speech.error:
        speech.steady, speech.fault, speech.error = False, "", ""
        async for event in speak(agent, invocation, speech):
            yield event


async def _attempt(
    agent: LlmAgent, invocation: InvocationContext, speech: Speech
) -> AsyncGenerator[Event, None]:
    speaker = _speaker(agent, speech)
    run = LlmAgent._run_async_impl(speaker, invocation.model_copy(update={"agent": speaker}))
    seconds = ASKED_SECONDS if speech.asked and not speech.hurried else UNASKED_SECONDS
    if (left := seconds_left()) is not None:
        seconds = min(seconds, max(left * _SHARE_OF_TURN, left - UNASKED_SECONDS))
    deadline, rounds = asyncio.get_running_loop().time() + seconds, 0
    text, cut_short, in_tool = "", False, False
    async with aclosing(run):
        while rounds <= _MOST_ROUNDS_OF_TOOLS:
            # Only the wait for the model is cut: a tool's call must get its result.
            async with asyncio.timeout_at(None if in_tool else deadline):
                with model_failures(), retry_within(deadline - asyncio.get_running_loop().time()):
                    event = await anext(run, None)
            if event is None:
                break
            if event.partial:
                continue
            in_tool = bool(event.get_function_calls())
            if responses := event.get_function_responses():
                rounds += 1
                speech.results |= {each.name or "": each.response or {} for each in responses}
            elif event.content or event.error_code:
                text = "" if in_tool else text_of(event.content).strip()
                cut_short = event.finish_reason == types.FinishReason.MAX_TOKENS
            yield _without_text(event)
    if cut_short and not (text := vetting.whole_sentences(text)):
        speech.fault = "cut_short"
    elif speech.prompt in text:
        speech.fault = "nonsense"
    else:
        speech.fault = vetting.fault_in(text, speech.lang) or speech.check(text) or ""
    speech.text = "" if speech.fault else text


def _note_failure(speech: Speech, error: Exception) -> None:
    if isinstance(error, TimeoutError):
        speech.fault = "timeout"
    elif isinstance(error, ModelUnavailable):
        speech.fault, speech.error = error.reason, str(error)
    elif isinstance(error, BudgetExceeded | InvalidInput) and not speech.asked:
        speech.fault = "refused"
    elif isinstance(error, FilrougeError):
        raise error
    else:  # its text is not shown, since it may quote a key
        speech.fault = "outage"
        _logger.info("The tutor's model failed with %s.", type(error).__name__)


def _without_text(event: Event) -> Event:
    parts = event.content.parts or [] if event.content else []
    calls = [part for part in parts if part.function_call or part.function_response]
    if calls and event.content:
        # A provider wants its reasoning back with the call that it led to.
        event.content.parts = [part for part in parts if part.thought or not part.text]
    else:
        event.content = None
    event.error_code = event.error_message = event.finish_reason = None
    return event


def _speaker(agent: LlmAgent, speech: Speech) -> LlmAgent:
    """The agent, set up for this one speech."""

    def shape(callback_context: Context, llm_request: LlmRequest) -> None:
        steady(llm_request, _TEMPERATURE if speech.steady else None)
        offer_only(llm_request, speech.offered)
        _rewrite(llm_request, callback_context, speech)

    def limit(tool: BaseTool, args: dict[str, Any], tool_context: Context) -> dict[str, str] | None:
        if tool.name in (*_READ_ONLY, *speech.allowed):
            return None
        return {"error": "The lesson does that itself. Answer the learner in words."}

    return agent.model_copy(
        update={
            "instruction": PROMPTS(speech.lang, "system"),
            "include_contents": "default" if speech.history else "none",
            "before_model_callback": [shape, *agent.canonical_before_model_callbacks],
            "before_tool_callback": [limit, *agent.canonical_before_tool_callbacks],
        }
    )


def _rewrite(request: LlmRequest, context: Context, speech: Speech) -> None:
    """Put the prompt in the message's place, and shorten the history in a way that never changes.

    Bank questions and buttons' calls would fill a small context, and the model would copy them.
    """
    recaps = dict(filter(None, map(recap_of, context.session.events)))
    message = text_of(context.user_content)
    contents = [
        types.ModelContent(recaps[text_of(each)])
        if each.role == "model" and text_of(each) in recaps
        else each
        for each in request.contents
        if not (each.role == "user" and any(_BUTTON.match(p.text or "") for p in each.parts or ()))
    ]
    places = [at for at, c in enumerate(contents) if c.role == "user" and text_of(c) == message]
    if places:
        files = [part for part in contents[places[-1]].parts or () if part.text is None]
        contents[places[-1]] = types.UserContent([types.Part(text=speech.prompt), *files])
        request.contents = contents if speech.history else contents[places[-1] :]
    elif not speech.history:
        request.contents = [types.UserContent(speech.prompt)]
    else:
        request.contents = contents
