"""The data analyst, as an ADK application."""

from typing import Any

from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.tools import BaseTool, ToolContext

from filrouge import StateGuard
from filrouge.apps.data import asking, prompting, replies
from filrouge.apps.data.texts import TEXTS
from filrouge.apps.data.tools import Analyst
from filrouge.kit.requests import explain_failure
from filrouge.kit.texts import Language
from filrouge.models import default_model

CLIENT_TOOLS = ("dataset_profile", "query", "plot", "open_sheet", "remove_dataset")


def build_app(model: BaseLlm | None = None, *, lang: Language = "en") -> App:
    """With no `model`, the tools still run through `conv.call`."""
    return App(name="data", root_agent=build_data_agent(model, lang=lang), plugins=[StateGuard()])


def build_data_agent(model: BaseLlm | None = None, *, lang: Language = "en") -> LlmAgent:
    """The data analyst's agent, on `model` or else on the model that the environment chooses."""
    analyst = Analyst(lang)

    async def shape_request(callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        await prompting.shape(callback_context, llm_request, analyst.lang(callback_context))

    def check_figures(
        callback_context: CallbackContext, llm_response: LlmResponse
    ) -> LlmResponse | None:
        if llm_response.partial:  # a reply is shown once it has been checked
            return LlmResponse(partial=True)
        replies.complete(callback_context, llm_response, analyst.lang(callback_context))
        return None

    def check_call(
        tool: BaseTool, args: dict[str, Any], tool_context: ToolContext
    ) -> dict[str, str] | None:
        """A person's own call runs as it is."""
        by_model = any(
            event.author == tool_context.agent_name and call.id == tool_context.function_call_id
            for event in tool_context.session.events
            for call in event.get_function_calls()
        )
        if by_model and tool.name == "remove_dataset":  # a cell may have told it to
            return {"error": TEXTS(analyst.lang(tool_context), "user_removes")}
        if by_model:
            asking.complete_call(tool_context, tool.name, args)
        return None

    return LlmAgent(
        name="analyst",
        description="Profiles, queries and plots the user's datasets.",
        model=model or default_model(),
        static_instruction=prompting.INSTRUCTION,
        instruction="The datasets.",  # a place after the history, which `shape_request` fills
        before_model_callback=shape_request,
        tools=[*analyst.tools],
        after_model_callback=check_figures,
        on_model_error_callback=explain_failure,
        before_tool_callback=check_call,
    )


app = build_app()
root_agent = app.root_agent
