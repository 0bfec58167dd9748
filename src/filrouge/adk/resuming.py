"""What must be known of ADK's internals to answer a request, or to go on with an invocation."""

from collections.abc import Sequence

from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.utils._function_call_names import (
    REQUEST_EUC_FUNCTION_CALL_NAME as CREDENTIAL_REQUEST,
)
from google.adk.utils._function_call_names import REQUEST_INPUT_FUNCTION_CALL_NAME as INPUT_REQUEST
from google.adk.workflow.utils._rehydration_utils import _schema_expects_text as expects_text

__all__ = ["CREDENTIAL_REQUEST", "INPUT_REQUEST", "expects_text"]


def is_led_by_model(node: object) -> bool:
    """Whether it is an `LlmAgent` that leaves its turn to ADK's flow."""
    return isinstance(node, LlmAgent) and type(node)._run_async_impl is LlmAgent._run_async_impl


def failures_of_unfinished_nodes(events: Sequence[Event]) -> list[Event]:
    """An error for each node of one invocation that has events and no outcome.

    ADK takes such a node for one that returned None, and skips it. It runs a failed one again.
    """
    latest: dict[str, Event] = {}
    settled = set()
    for event in events:
        if path := event.node_info.path:
            latest[path] = event
            actions, info = event.actions, event.node_info
            settled.update(info.output_for or ())
            if (
                event.output is not None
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
