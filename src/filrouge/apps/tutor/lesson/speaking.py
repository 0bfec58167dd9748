"""The model's part of a reply: its text, or why there is none, and its rest after a failure."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime, timedelta

from google.adk.agents import LlmAgent
from google.adk.events import Event

from filrouge.apps.tutor import rules
from filrouge.apps.tutor.lesson import tasks
from filrouge.apps.tutor.lesson.record import Piece
from filrouge.apps.tutor.lesson.reply import Reply
from filrouge.apps.tutor.lesson.voice import Speech, speak
from filrouge.apps.tutor.state import MODEL_FAILED_AT, MODEL_HUNG_AT
from filrouge.apps.tutor.wording import Line

# For this long after a failure, the model is called only when the learner asks for it.
REST = timedelta(minutes=5)

_UNAVAILABLE = ("outage", "timeout", "rate_limit")


def is_rested(reply: Reply) -> bool:
    return not _is_recent(MODEL_FAILED_AT.get(reply.context))


async def speak_in(reply: Reply, agent: LlmAgent, speech: Speech) -> AsyncGenerator[Event, None]:
    speech.hurried |= _is_recent(MODEL_HUNG_AT.get(reply.context))
    async with aclosing(speak(agent, reply.invocation, speech)) as events:
        async for event in events:
            yield event
    lines = [Line(speech.text, "model")]
    if speech.task == "explain":  # it must not pass for the bank's
        lines.insert(0, Line(reply.text("model_adds"), "dim"))
    elif speech.task == "judge":
        key = "judged_same" if tasks.verdict_in(speech.text) else "judged_other"
        lines = [Line(reply.text(key), "yellow")]
    if speech.fault in ("timeout", "rate_limit") and speech.asked and not speech.hurried:
        MODEL_HUNG_AT.set(reply.context, rules.now())
    if speech.fault in _UNAVAILABLE:
        MODEL_FAILED_AT.set(reply.context, rules.now())
        told = reply.text("model_late" if speech.fault == "timeout" else "model_down")
        lines = [Line(f"{told} {speech.error}".strip(), "dim")]
    elif speech.fault:
        key = "model_leaks" if speech.fault == "leak" else "model_unusable"
        lines = [Line(reply.text(key), "dim")] if speech.asked and speech.task != "judge" else []
    yield reply.add(Piece(lines, model={"task": speech.task, "fault": speech.fault}))


def _is_recent(moment: datetime | None) -> bool:
    return moment is not None and rules.now() - moment < REST
