"""Closes some toolsets and plugins, as ADK's runner closes all of its own."""

from collections.abc import Iterator, Sequence

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.adk.tools.base_toolset import BaseToolset
from google.adk.workflow import BaseNode

from filrouge.adk.internals import nodes_in


def toolsets_in(root: BaseNode) -> Iterator[BaseToolset]:
    tools = (tool for node in nodes_in(root) for tool in getattr(node, "tools", None) or ())
    return (tool for tool in tools if isinstance(tool, BaseToolset))


async def close_all(resources: Sequence[BaseToolset | BasePlugin]) -> None:
    if not resources:
        return
    holder = LlmAgent(name="closing")
    holder.tools.extend(each for each in resources if isinstance(each, BaseToolset))
    runner = Runner(
        app=App(name="closing", root_agent=holder), session_service=InMemorySessionService()
    )
    # Not registered one by one, because plugins of several apps may have one name.
    runner.plugin_manager = PluginManager()
    runner.plugin_manager.plugins.extend(each for each in resources if isinstance(each, BasePlugin))
    await runner.close()
