"""The shop assistant as an ADK app."""

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.models.base_llm import BaseLlm
from google.adk.plugins import BasePlugin
from pydantic import Field

from filrouge import StateGuard
from filrouge.apps.shop import tools
from filrouge.apps.shop.assistant import leader
from filrouge.apps.shop.assistant.offering import PROMPTS
from filrouge.apps.shop.guards import InputGuard, guard_tool
from filrouge.apps.shop.records import APP_NAME
from filrouge.kit.texts import Language
from filrouge.models import default_model

# Each tool enforces its own rules, and none of them can approve an order.
CLIENT_TOOLS = tuple(tools.__all__)

INSTRUCTION = PROMPTS("en", "system")


class ShopAgent(LlmAgent):
    """The assistant's agent, with the settings that its tools and its runner read."""

    language: Language = "en"
    """That of the fixed texts, when neither the customer's words nor the `lang` key tell."""
    plugins: list[BasePlugin] = Field(default_factory=list, exclude=True)
    """Those that `ConversationRunner` installs when it is given this agent without its app."""


def build_app(model: BaseLlm | None = None, language: Language = "en") -> App:
    """Without a model, the tools work, and so do the messages that Python can read by itself."""
    agent = ShopAgent(
        name=APP_NAME,
        description="Finds products, keeps the cart, and places, follows and cancels orders.",
        model=model or default_model(),
        static_instruction=INSTRUCTION,
        tools=[getattr(tools, name) for name in tools.__all__],
        before_model_callback=leader.before_model if model else leader.without_model,
        after_model_callback=leader.after_model,
        on_model_error_callback=leader.on_model_error,
        before_tool_callback=guard_tool,
        language=language,
        plugins=[InputGuard()],
    )
    return App(name=APP_NAME, root_agent=agent, plugins=[StateGuard(), *agent.plugins])


def build_served_app(model: BaseLlm | None, *, lang: Language) -> App:
    return build_app(model, lang)


app = build_app(default_model())
root_agent = app.root_agent
