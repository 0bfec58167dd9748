"""The private names through which a turn runs on ADK: contexts, tools, plugins and the runner."""

import contextlib
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from google.adk.agents import BaseAgent, Context, LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.errors import StaleSessionError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.flows.llm_flows.functions import (
    generate_auth_event,
    generate_request_confirmation_event,
    handle_function_call_list_async,
)
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.runners import Runner
from google.adk.sessions import Session
from google.adk.sessions._rewind_utils import compute_artifact_delta_for_rewind
from google.adk.tools import BaseTool, FunctionTool
from google.adk.tools._node_tool import NodeTool
from google.adk.tools.agent_tool import AgentTool
from google.adk.utils import _sync_runner
from google.adk.utils.context_utils import find_context_parameter
from google.adk.workflow import BaseNode, FunctionNode
from google.adk.workflow._base_node import _walk_static_nodes
from google.adk.workflow.utils._workflow_hitl_utils import confirmation_interrupt_id

from filrouge.errors import FilrougeError

__all__ = [
    "compute_artifact_delta_for_rewind",
    "generate_auth_event",
    "generate_request_confirmation_event",
    "handle_function_call_list_async",
]

ABORTED = "INVOCATION_ABORTED"
OUR_ERRORS = FilrougeError, StaleSessionError, SessionNotFoundError

SyncRunner = Callable[[Callable[..., Any], dict[str, Any]], Awaitable[Any]]


def invocation_of(context: ReadonlyContext) -> InvocationContext:
    return context._invocation_context


def nodes_in(root: BaseNode) -> Iterator[BaseNode]:
    return _walk_static_nodes(root)


def is_led_by_its_model(node: BaseNode) -> bool:
    """An `LlmAgent` with a turn of its own making may answer without its model."""
    return isinstance(node, LlmAgent) and type(node)._run_async_impl is LlmAgent._run_async_impl


def is_node_confirmation(call_id: str, node_path: str) -> bool:
    return call_id == confirmation_interrupt_id(node_path)


@functools.lru_cache(maxsize=1024)
def _takes_context(function: Callable[..., Any]) -> bool:
    return bool(find_context_parameter(function)) or (
        "tool_context" in inspect.signature(function).parameters
    )


def takes_context(tool: FunctionTool) -> bool:
    try:
        return _takes_context(tool.func)
    except (TypeError, ValueError):  # unhashable, or without a signature
        return True


def runs_in_thread(tool: FunctionTool) -> bool:
    is_async = _sync_runner.is_async_callable(tool._spec.unwrapped_func)
    return not is_async and _sync_runner._SYNC_CALLABLE_RUNNER.get() is not None


def runs_other_nodes(tool: BaseTool) -> bool:
    """Whether the tool only wraps agents or nodes, which emit events of their own."""
    if isinstance(tool, FunctionTool):
        return inspect.isgeneratorfunction(tool.func) or inspect.isasyncgenfunction(tool.func)
    return isinstance(tool, AgentTool | NodeTool)


def rebind_node_arguments(context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
    """Read again from the state the arguments that ADK gave a function node from it."""
    node = context.node
    if isinstance(node, FunctionNode) and node.parameter_binding == "state":
        return node._bind_parameters(context, arguments.get("node_input"))
    return arguments


def sync_functions_run_by(runner: SyncRunner | None) -> contextlib.AbstractContextManager[None]:
    return _sync_runner.use_sync_callable_runner(runner)


def run_sync_functions_by_default(runner: SyncRunner) -> None:
    """For the rest of the current task, unless a runner has been chosen."""
    if _sync_runner._SYNC_CALLABLE_RUNNER.get() is None:
        _sync_runner._SYNC_CALLABLE_RUNNER.set(runner)


class _UnwrappingPlugins(PluginManager):
    """A plugin manager that raises our errors as they are."""

    async def _run_callbacks(self, callback_name: Any, **kwargs: Any) -> Any:
        try:
            return await super()._run_callbacks(callback_name, **kwargs)
        except RuntimeError as error:
            if not isinstance(cause := error.__cause__, OUR_ERRORS):
                raise
        raise cause


def let_our_errors_through(plugins: PluginManager) -> PluginManager:
    """ADK wraps what a plugin raises in a RuntimeError, and ParallelAgent then drops the cause."""
    if type(plugins) is PluginManager:
        plugins.__class__ = _UnwrappingPlugins
    return plugins


Route = Callable[[Session], BaseAgent]


class SteeredRunner(Runner):
    """Runs on a session that is already loaded, and lets us say which agent answers."""

    session: Session
    steer: Callable[[Session, Route], BaseAgent]
    on_answered: Callable[[], None]  # the agent has finished, and only compaction is left

    async def _run_post_invocation_compaction(
        self, *, invocation_context: InvocationContext
    ) -> None:
        self.on_answered()
        await super()._run_post_invocation_compaction(invocation_context=invocation_context)

    async def _get_or_create_session(self, **_: Any) -> Session:
        return self.session

    def _find_agent_to_run(self, session: Session, root_agent: BaseAgent) -> BaseAgent:
        route = super()._find_agent_to_run
        return self.steer(session, lambda view: route(view, root_agent))
