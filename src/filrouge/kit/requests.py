"""Requests that a small model follows: what an agent's callbacks may read and change in one."""

import re
from collections.abc import Container

from google.adk.agents.callback_context import CallbackContext
from google.adk.models import LlmRequest, LlmResponse
from google.genai import types

from filrouge.adk.requests import ModelWrappingPlugin, is_instruction, relayed_parts
from filrouge.errors import ModelUnavailable
from filrouge.events.words import text_of

__all__ = ["explain_failure", "is_instruction", "offer_only", "relayed_text", "steady", "text_of"]

_HOSTED = re.compile(r"(^|/)(gpt-|o\d|gemini|claude)")
_IDENTITY = re.compile(r"\s*You are an agent\. Your internal name is .*")


def steady(request: LlmRequest, temperature: float | None = 0.0) -> None:
    """Keep a small model from straying, as it does at its default temperature.

    The large hosted models want theirs left alone. ADK's line on the agent's name goes too: it
    is in English, and the answer then is.
    """
    config = request.config
    if isinstance(config.system_instruction, str):
        config.system_instruction = _IDENTITY.sub("", config.system_instruction)
    if config.temperature is None and not _HOSTED.search(request.model or ""):
        config.temperature = temperature


def offer_only(request: LlmRequest, names: Container[str]) -> None:
    """Show the model these functions alone, since a small one calls whatever it is shown."""
    offered = []
    for tool in request.config.tools or ():
        if isinstance(tool, types.Tool) and tool.function_declarations:
            tool.function_declarations = [
                each for each in tool.function_declarations if (each.name or "") in names
            ]
            if not tool.function_declarations:
                continue
        offered.append(tool)
    request.config.tools = offered or None


def relayed_text(content: types.Content) -> str:
    """How another author's event begins, as ADK retells it: `[author] said: …`. Else empty."""
    parts = relayed_parts(content)
    return (parts[0].text or "") if parts else ""


def explain_failure(
    callback_context: CallbackContext, llm_request: LlmRequest, error: Exception
) -> LlmResponse | None:
    """An `on_model_error_callback` that names the cause where ADK's commands would answer 500.

    A `ConversationRunner` still raises the error.
    """
    plugins = callback_context.get_invocation_context().plugin_manager.plugins
    is_ours = any(isinstance(plugin, ModelWrappingPlugin) for plugin in plugins)
    if isinstance(error, ModelUnavailable) and not is_ours:
        return LlmResponse(content=types.ModelContent(str(error)))
    return None
