"""Runs one tool with no model, through the path that ADK takes for a model's call."""

import uuid
from collections.abc import AsyncGenerator
from typing import Any

from google.adk.agents import Context, LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.events import Event
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.tools import BaseTool
from google.adk.tools.tool_confirmation import ToolConfirmation
from google.adk.workflow import BaseNode
from google.genai import types

from filrouge.adk import internals as adk
from filrouge.conversation.settings import Settings
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME, add_notes
from filrouge.store import ConversationLog


async def find_tool(
    root: BaseNode, name: str, floor: str | None, invocation: InvocationContext
) -> tuple[LlmAgent, BaseTool]:
    """If several agents have a tool of this name, the one with the floor lends its callbacks."""
    known = []
    for node in sorted(adk.nodes_in(root), key=lambda node: node.name != floor):
        if isinstance(node, LlmAgent):
            context = ReadonlyContext(invocation.model_copy(update={"agent": node}))
            tools = await node.canonical_tools(context)
        else:
            tools = [tool] if isinstance(tool := getattr(node, "tool", None), BaseTool) else []
        for tool in tools:
            if tool.name == name:
                return node if isinstance(node, LlmAgent) else LlmAgent(name=node.name), tool
            known.append(tool.name)
    raise InvalidInput(f"No tool is named {name!r}. The tools are: {', '.join(known) or 'none'}.")


class Caller(BaseNode):
    """The node that makes one call. It is outside the agent tree, so no agent loses the floor."""

    name: str = OUR_NAME
    owner: Any
    tool: Any
    call: types.FunctionCall
    answer: ToolConfirmation | None = None  # given when the call is already in the history

    async def _run_impl(self, *, ctx: Context, node_input: Any) -> AsyncGenerator[Event, None]:
        invocation = ctx.get_invocation_context().model_copy(update={"agent": self.owner})
        asked = Event(
            content=types.Content(role="model", parts=[types.Part(function_call=self.call)])
        )
        if self.answer is None:
            if self.tool.is_long_running:
                asked.long_running_tool_ids = {self.call.id or ""}
            yield asked
        response = await adk.handle_function_call_list_async(
            invocation,
            [self.call],
            {self.tool.name: self.tool},
            tool_confirmation_dict={self.call.id or "": self.answer} if self.answer else None,
        )
        if response is None:
            return
        # A button does not hand the conversation to another agent.
        response.actions.transfer_to_agent = None
        if request := adk.generate_auth_event(invocation, response):
            yield request
        if request := adk.generate_request_confirmation_event(invocation, asked, response):
            add_notes(request, owner=self.owner.name)  # the floor may move before the answer
            yield request
        yield response


def _invocation(settings: Settings, log: ConversationLog) -> InvocationContext:
    return InvocationContext(
        invocation_id=f"e-{uuid.uuid4()}",
        session=log.session,
        session_service=settings.store,
        artifact_service=settings.artifact_service,
        memory_service=settings.memory_service,
        run_config=settings.run_config,
        plugin_manager=adk.let_our_errors_through(PluginManager(settings.app.plugins)),
    )


async def caller_for(
    settings: Settings,
    log: ConversationLog,
    call: types.FunctionCall,
    answer: ToolConfirmation | None = None,
    asker: str | None = None,
) -> Caller:
    floor = asker or next(reversed(log.outline.speakers), None)
    owner, tool = await find_tool(settings.root, call.name or "", floor, _invocation(settings, log))
    return Caller(owner=owner, tool=tool, call=call, answer=answer)


async def screened(settings: Settings, log: ConversationLog, part: types.Part) -> types.Content:
    """Arguments and reasons come from the user, so the plugins that redact messages see them."""
    invocation = _invocation(settings, log)
    message = types.Content(role="user", parts=[part])
    changed = await invocation.plugin_manager.run_on_user_message_callback(
        invocation_context=invocation, user_message=message
    )
    return changed or message
