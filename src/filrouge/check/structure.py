"""What an ADK node is made of."""

from collections.abc import Iterator
from typing import Any

from google.adk.apps import App
from google.adk.workflow import BaseNode, Workflow

from filrouge.adk.nodes import worker_of


def root_of(agent: App | BaseNode) -> BaseNode:
    root = agent.root_agent if isinstance(agent, App) else agent
    if not isinstance(root, BaseNode):
        raise TypeError(f"Expected an ADK agent, workflow or App, not {type(root).__name__}.")
    return root


def tools_of(node: BaseNode) -> list[Any]:
    """Functions, tools, toolsets and nodes, as the developer listed them."""
    return [node.tool] if hasattr(node, "tool") else list(getattr(node, "tools", ()))


def node_behind(tool: object) -> BaseNode | None:
    """The agent of an `AgentTool`, or the node of a node used as a tool."""
    candidates = (tool, getattr(tool, "agent", None), getattr(tool, "node", None))
    return next((each for each in candidates if isinstance(each, BaseNode)), None)


def all_nodes(agent: App | BaseNode) -> Iterator[BaseNode]:
    """Each node of the tree, once."""
    seen = set()
    waiting: list[BaseNode | None] = [root_of(agent)]
    while waiting:
        node = waiting.pop()
        if node is None or id(node) in seen:
            continue
        seen.add(id(node))
        yield node
        waiting += [worker_of(node), *map(node_behind, tools_of(node))]
        waiting += getattr(node, "sub_agents", ())
        if isinstance(node, Workflow) and node.graph:
            waiting += node.graph.nodes
