"""After a timeout, a failure or a crash: tell the model what became of each call."""

from collections.abc import Collection
from typing import Any

from google.adk.events import Event
from google.genai import types

from filrouge.events.deltas import OUR_NAME
from filrouge.state.receipts import Receipt, open_receipts, show_receipts
from filrouge.store import ConversationLog

_INTERRUPTED = "This call was interrupted."


def as_response(result: Any) -> dict[str, Any]:
    return result if isinstance(result, dict) else {"result": result}


def has_true_result(response: dict[str, Any] | None) -> bool:
    return response is not None and not str(response.get("error")).startswith(_INTERRUPTED)


def _outcome(call_id: str | None, receipts: dict[str, Receipt]) -> tuple[dict[str, Any], list[str]]:
    """What to tell the model, and the receipts that this accounts for."""
    for name, receipt in receipts.items():
        if receipt.call_id == call_id and not receipt.inside:
            return as_response(receipt.result), [name]
    inner = {name: receipt for name, receipt in receipts.items() if receipt.inside == call_id}
    saved = "only the changes under 'committed' were" if inner else "none of its state changes were"
    response: dict[str, Any] = {
        "error": f"{_INTERRUPTED} It may have run, but {saved} saved.",
        "interrupted": True,
    }
    if inner:
        response["committed"] = [
            {"name": receipt.name, "result": receipt.result, "keys": list(receipt.writes)}
            for receipt in inner.values()
        ]
    return response, list(inner)


def put_results_back(log: ConversationLog, event: Event) -> None:
    """Fill in the event's responses with the truth."""
    receipts, settled = open_receipts(log), []
    for response in event.get_function_responses():
        response.response, names = _outcome(response.id, receipts)
        settled += names
    show_receipts(log, event, settled, {})


async def recover(log: ConversationLog, answered: Collection[str | None] = ()) -> None:
    """Answer the calls left open, and put every committed write in an event."""
    outline = log.outline
    replies: dict[tuple[Any, ...], list[types.Part]] = {}
    for call_id, (name, *origin) in outline.calls.items():
        if call_id not in answered:
            response = types.FunctionResponse(id=call_id, name=name)
            replies.setdefault(tuple(origin), []).append(types.Part(function_response=response))
    for (invocation, author, branch, isolation_scope), parts in replies.items():
        event = Event(
            invocation_id=invocation,
            author=author,
            branch=branch,
            isolation_scope=isolation_scope,
            content=types.Content(role="user", parts=parts),
        )
        put_results_back(log, event)
        await log.append(event)
    if log.receipts:  # of callbacks, nodes and tools that answer later
        event = Event(invocation_id=outline.invocation or "", author=OUR_NAME)
        show_receipts(log, event, log.receipts, {})
        await log.append(event)
