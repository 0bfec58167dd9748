"""Carries through a turn's events what ADK's confirmations lack: editable fields, and reasons."""

from collections.abc import Mapping
from typing import Any

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.plugins import BasePlugin
from google.adk.tools import BaseTool

from filrouge.conversation.pending import editable_fields, pending_in
from filrouge.events.deltas import add_notes


class Confirmations(BasePlugin):
    """One turn's plugin. `reasons` are those of its rejections, by the id of the rejected call."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        super().__init__(name="filrouge_confirmations")
        self._reasons = dict(reasons)
        self._editable: dict[str, tuple[str, ...]] = {}

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: Context
    ) -> None:
        self._editable[tool.name] = editable_fields(tool)

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        if event.long_running_tool_ids and any(self._editable.values()):
            asking = (item.name for item in pending_in([event]) if item.kind == "confirmation")
            if fields := {
                name: [*self._editable[name]] for name in asking if self._editable.get(name)
            }:
                add_notes(event, editable=fields)
        for result in event.get_function_responses() if self._reasons else ():
            if reason := self._reasons.pop(result.id or "", None):
                result.response = {**(result.response or {}), "rejection_reason": reason}
