"""How ADK lays out a model request, and a way in between its last callback and the model."""

from abc import ABC, abstractmethod

from google.adk.agents.invocation_context import InvocationContext
from google.adk.flows.llm_flows.base_llm_flow import BaseLlmFlow
from google.adk.flows.llm_flows.context._fencing import (
    _INSTRUCTION_BEGIN,
    OTHER_AGENT_CONTEXT_PREAMBLE,
)
from google.adk.flows.llm_flows.core._finalizer import has_meaningful_content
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


def is_transient(content: types.Content, request: LlmRequest) -> bool:
    """Whether ADK added it to this request alone: the changing instruction, or memories."""
    if not request._transient_user_contents or content.role != "user" or not content.parts:
        return False
    # A callback may have replaced the object, but hardly the instruction's label.
    return any(content is added for added in request._transient_user_contents) or (
        _INSTRUCTION_BEGIN in (content.parts[0].text or "")[:100]
    )


def relayed_text(content: types.Content) -> str | None:
    """For another author's event, which ADK retells as the user's: `[author] said: …`."""
    parts = content.parts or ()
    if len(parts) > 1 and parts[0].text == OTHER_AGENT_CONTEXT_PREAMBLE:
        return parts[1].text or ""
    return None
