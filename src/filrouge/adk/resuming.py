"""What must be known of ADK's internals to answer a request, or to go on with an invocation."""

import inspect
from collections.abc import Sequence

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.events import Event
from google.adk.utils._function_call_names import (
    REQUEST_EUC_FUNCTION_CALL_NAME as CREDENTIAL_REQUEST,
)
from google.adk.utils._function_call_names import REQUEST_INPUT_FUNCTION_CALL_NAME as INPUT_REQUEST
from google.adk.workflow import START, BaseNode, JoinNode, Workflow
from google.adk.workflow.utils._rehydration_utils import _schema_expects_text as expects_text

from filrouge.adk.internals import nodes_in
from filrouge.adk.nodes import function_of, worker_of

__all__ = ["CREDENTIAL_REQUEST", "INPUT_REQUEST", "expects_text"]


def is_led_by_model(node: object) -> bool:
    """Whether it is an `LlmAgent` that leaves its turn to ADK's flow."""
    return isinstance(node, LlmAgent) and type(node)._run_async_impl is LlmAgent._run_async_impl


def runs_code_of_its_own(node: BaseNode) -> bool:
    """Whether it is a step such as a function, whose outside effects no event would show."""
    return not (isinstance(node, BaseAgent | Workflow | JoinNode) or node is START)


def _plain_functions(root: BaseNode) -> set[str]:
    """The names of the nodes whose only event comes when they have returned."""
    steps = (worker_of(node) or node for node in nodes_in(root))
    functions = {n.name: inspect.unwrap(function) for n in steps if (function := function_of(n))}
    return {
        name
        for name, function in functions.items()
        if not (inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function))
    }


def failures_of_unfinished_nodes(root: BaseNode, events: Sequence[Event]) -> list[Event]:
    """An error for each node of one invocation that has events and no outcome.

    ADK takes such a node for one that returned None, and skips it. It runs a failed one again.
    """
    latest: dict[str, Event] = {}
    settled: set[str] = set()
    plain = _plain_functions(root)
    for event in events:
        if path := event.node_info.path:
            latest[path] = event
            actions, info = event.actions, event.node_info
            settled.update(info.output_for or ())
            if (
                event.output is not None
                or info.name in plain
                or info.message_as_output
                or actions.route is not None
                or actions.end_of_agent
                or actions.transfer_to_agent
                or event.long_running_tool_ids
            ):
                settled.add(path)
    return [
        Event(
            invocation_id=event.invocation_id,
            author=event.author,
            branch=event.branch,
            node_info=event.node_info.model_copy(),
            error_code="INTERRUPTED",
        )
        for path, event in latest.items()
        if path not in settled and not event.error_code
    ]
