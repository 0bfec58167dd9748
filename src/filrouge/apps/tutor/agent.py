"""The tutor as an ADK application."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.adk.agents import LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.apps import App
from google.adk.events import Event
from google.adk.models import BaseLlm

from filrouge import StateGuard
from filrouge.apps.tutor.lesson.leader import Leader
from filrouge.apps.tutor.lesson.prompts import PROMPTS
from filrouge.apps.tutor.tools import Tools
from filrouge.kit.texts import Language
from filrouge.models import default_model

# Not `record_answer`, which takes its caller's word. `set_level` can only lower a level.
CLIENT_TOOLS = (
    *("show_progress", "list_themes", "next_question", "answer_question", "set_level"),
    *("skip_question", "show_answer"),
)


class TutorAgent(LlmAgent):
    """An agent whose turn Python leads. Its model is called only to explain and to converse."""

    lang: Language = "en"
    has_model: bool = True

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        leader = Leader(self, ctx, Tools(self.lang), has_model=self.has_model)
        async with aclosing(leader.turn()) as events:
            async for event in events:
                yield event


def build_app(model: BaseLlm | None = None, *, lang: Language = "en") -> App:
    """The tutor. It asks and grades bank questions with or without a model."""
    tools = Tools(lang)
    agent = TutorAgent(
        name="tutor",
        description="Assesses a learner, adapts the questions and remembers what to review.",
        model=model or default_model(),
        instruction=PROMPTS(lang, "system"),
        lang=lang,
        has_model=model is not None,
        tools=[
            tools.show_progress,
            tools.list_themes,
            tools.next_question,
            tools.answer_question,
            tools.record_answer,
            tools.set_level,
            tools.skip_question,
            tools.show_answer,
        ],
    )
    return App(name="tutor", root_agent=agent, plugins=[StateGuard()])


app = build_app(default_model())
root_agent = app.root_agent
