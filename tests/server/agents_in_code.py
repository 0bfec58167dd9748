"""An agent whose turns a test can hold up, served without a folder."""

import asyncio

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.tools import FunctionTool, ToolContext

from filrouge import atomic
from filrouge.server.served import ServedApp
from filrouge.testing import ScriptedModel, call


@atomic("count")
def count(tool_context: ToolContext) -> dict:
    tool_context.state["count"] = tool_context.state.get("count", 0) + 1
    return {"count": tool_context.state["count"]}


def announce(text: str, tool_context: ToolContext) -> dict:
    tool_context.state["app:news"] = tool_context.state["user:said"] = text
    return {}


def pay(tool_context: ToolContext) -> dict:
    tool_context.state["paid"] = tool_context.state.get("paid", 0) + 1
    return {}


async def read(name: str, tool_context: ToolContext) -> dict:
    return {"text": (await tool_context.load_artifact(name)).inline_data.data.decode()}


def crash() -> dict:
    raise RuntimeError("password=hunter2")


class Counter:
    """Each message counts once, then waits for `go` before it is answered."""

    def __init__(self, tools=()):
        self.go, self.waiting = asyncio.Event(), 0
        self.go.set()
        self.model = ScriptedModel(respond=self._respond, usage=(10, 5))
        own = [count, announce, read, crash, FunctionTool(pay, require_confirmation=True)]
        agent = LlmAgent(name="counter", model=self.model, tools=[*own, *tools])
        client_tools = ("count", "announce", "pay", "read", "crash")
        self.served = ServedApp("counter", App(name="counter", root_agent=agent), client_tools)

    async def _respond(self, request):
        if not request.contents[-1].parts[-1].function_response:
            return call("count")
        self.waiting += 1
        await self.go.wait()
        return "One more."
