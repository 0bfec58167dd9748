"""How ADK lays out a model request, and a way in between its last callback and the model."""

from abc import ABC, abstractmethod

from google.adk.agents.invocation_context import InvocationContext
from google.adk.apps.llm_event_summarizer import LlmEventSummarizer
from google.adk.flows.llm_flows.base_llm_flow import BaseLlmFlow
from google.adk.flows.llm_flows.context._fencing import (
    _INSTRUCTION_BEGIN,
    OTHER_AGENT_CONTEXT_PREAMBLE,
    QUOTED_CONTENT_BEGIN,
    QUOTED_CONTENT_END,
)
from google.adk.flows.llm_flows.core._finalizer import has_meaningful_content
from google.adk.flows.llm_flows.prompt._instructions import _INSTRUCTION_PREAMBLE
from google.adk.models import BaseLlm, LlmRequest
from google.adk.plugins import BasePlugin
from google.genai import types

__all__ = ["has_meaningful_content"]


class ModelWrappingPlugin(BasePlugin, ABC):
    """A plugin that stands between ADK and the model, which ADK's callbacks cannot do.

    They see a request before the agent's own callbacks change it, and cannot stream a retry.
    """

    @abstractmethod
    def wrap(self, model: BaseLlm, invocation: InvocationContext) -> BaseLlm: ...


_resolve_model = BaseLlmFlow._get_llm


async def _resolve_and_wrap(self: BaseLlmFlow, invocation_context: InvocationContext) -> BaseLlm:
    model = await _resolve_model(self, invocation_context)
    if invocation_context.live_request_queue is None:
        for plugin in invocation_context.plugin_manager.plugins:
            if isinstance(plugin, ModelWrappingPlugin):
                model = plugin.wrap(model, invocation_context)
    return model


# A run that has no such plugin is left as it was.
BaseLlmFlow._get_llm = _resolve_and_wrap  # type: ignore[method-assign]


def leading_contents(request: LlmRequest, invocation: InvocationContext) -> int:
    """How many contents come before the history: an instruction's files, or an agent's task."""
    has_task = invocation.isolation_scope is not None and len(request.contents) > 1
    return (request._static_instruction_prefix_end_index or 0) + has_task


def is_instruction(content: types.Content) -> bool:
    """Whether it is the `instruction` of an agent that also has a `static_instruction`."""
    return bool(content.parts and _INSTRUCTION_BEGIN in (content.parts[0].text or "")[:100])


def is_transient(content: types.Content, request: LlmRequest) -> bool:
    """Whether ADK added it to this request alone: the changing instruction, or memories."""
    # Not as an attribute, which pydantic makes slow: this runs for each content of each request.
    added = (request.__pydantic_private__ or {})["_transient_user_contents"]
    # A callback may have replaced the object, but hardly the instruction's label.
    return bool(added) and (any(content is each for each in added) or is_instruction(content))


def explain_instruction_once(request: LlmRequest) -> None:
    """Move ADK's long preface of the changing instruction to the system prompt, which is cached."""
    system = request.config.system_instruction
    for place, content in enumerate(request.contents) if request._transient_user_contents else ():
        text = (content.parts[0].text or "") if content.parts else ""
        if text.startswith(_INSTRUCTION_PREAMBLE) and isinstance(system, str):
            short = types.Part(text=text.removeprefix(_INSTRUCTION_PREAMBLE).lstrip())
            request.contents[place] = types.Content(role="user", parts=[short])
            changes = {"system_instruction": f"{system}\n\n{_INSTRUCTION_PREAMBLE}"}
            request.config = request.config.model_copy(update=changes)


def relayed_parts(content: types.Content) -> list[types.Part] | None:
    """For another author's event, which ADK retells as the user's: `[author] said: …`."""
    parts = content.parts or []
    return parts[1:] if len(parts) > 1 and parts[0].text == OTHER_AGENT_CONTEXT_PREAMBLE else None


def unfenced(relayed_text: str) -> str:
    return relayed_text.replace(f"{QUOTED_CONTENT_BEGIN}\n", "").replace(QUOTED_CONTENT_END, "")


def model_of_summarizer(summarizer: LlmEventSummarizer) -> BaseLlm:
    return summarizer._llm
