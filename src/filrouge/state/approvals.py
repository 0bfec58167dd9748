"""An approval is for the state that the user was shown. If that has changed, it is void."""

from collections.abc import Collection, Iterator

from google.adk.agents import Context
from google.adk.events import Event
from google.adk.tools.tool_confirmation import ToolConfirmation
from google.genai import types

from filrouge.adk.internals import is_node_confirmation
from filrouge.events.deltas import add_notes, notes_of
from filrouge.events.outline import CONFIRMATION, original_call
from filrouge.state.coverage import Coverage, ShownState, keys_of_node, shown_state, voiding_key
from filrouge.store import ConversationLog


def subject_of(context: Context) -> str:
    """What is being approved: a workflow node, or a call of the model's."""
    return context.node_path if context.node else context.function_call_id or ""


def requests_in(event: Event) -> Iterator[tuple[types.FunctionCall, str]]:
    """Each request for confirmation, with its subject."""
    for call in event.get_function_calls() if event.long_running_tool_ids else ():
        if call.name == CONFIRMATION:
            yield call, original_call(call.args).get("id", "")
        elif is_node_confirmation(call.id or "", event.node_info.path):
            yield call, event.node_info.path


def note_shown_states(
    log: ConversationLog, event: Event, calls: dict[str, Coverage], root: object
) -> None:
    """Store with each request what it covers, so that the check survives a restart."""
    covers = {}
    for request, subject in requests_in(event):
        if subject in calls:
            asked = original_call(request.args) or (request.args or {}).get("payload") or {}
            covers[subject] = calls.pop(subject).shown(log, asked.get("args") or {})
        else:  # a function node, before which no hook runs
            covers[subject] = shown_state(log.keys, keys_of_node(root, event.node_info.name))
    if covers:
        add_notes(event, covers=covers)


def approved_state(context: Context) -> ShownState | None:
    """What the user approved, if this call runs on an approval."""
    if not (context.tool_confirmation and context.tool_confirmation.confirmed):
        return None
    # Some providers use one id for all their calls, so go by the request that was answered last.
    subject, approved = subject_of(context), None
    covers: dict[str | None, ShownState] = {}
    for event in context.session.events:
        if found := notes_of(event).get("covers", {}).get(subject):
            covers.update((call.id, found) for call, _ in requests_in(event))
        for answer in event.get_function_responses() if event.author == "user" else ():
            approved = covers.get(answer.id, approved)
    return approved or next(reversed(covers.values()), None)


def void_requests(log: ConversationLog, event: Event) -> dict[str | None, str]:
    """The event's requests that are void by now, each with a key that has changed."""
    covers = notes_of(event).get("covers", {})
    return {
        call.id: key
        for call, subject in requests_in(event)
        if subject in covers and (key := voiding_key(log, covers[subject])) is not None
    }


def reject_void_node_approvals(log: ConversationLog, message: types.Content) -> list[str]:
    """Turn function nodes' void approvals into rejections, as no hook runs before such a node.

    Returns the keys that have changed.
    """
    changed = []
    for part in message.parts or ():
        answer = part.function_response
        if not answer or not answer.response or answer.name == CONFIRMATION:
            continue
        asking = (e for e in reversed(log.session.events) if answer.id in _asked_in(e))
        void = void_requests(log, event) if (event := next(asking, None)) else {}
        if answer.id in void and ToolConfirmation.from_response_dict(answer.response).confirmed:
            changed.append(void[answer.id])
            answer.response.clear()  # in place: ADK already holds this dict
            answer.response["confirmed"] = False
    return changed


def _asked_in(event: Event) -> Collection[str]:
    return event.long_running_tool_ids or ()
