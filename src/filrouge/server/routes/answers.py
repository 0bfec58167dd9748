"""A person's answer to what waits: an approval, a rejection, or a response."""

import contextlib
import json
from typing import Any

from fastapi import APIRouter, Request, Response

from filrouge.adk.resuming import CREDENTIAL_REQUEST, INPUT_REQUEST
from filrouge.conversation.pending import Pending, pending_now
from filrouge.errors import InvalidInput
from filrouge.events.outline import CONFIRMATION
from filrouge.server import shapes
from filrouge.server.refusals import forbidden
from filrouge.server.resources import Conversation
from filrouge.server.routes.common import SESSION, Segment, TheConversation
from filrouge.server.streaming import OR_A_STREAM, Work, whole_or_streamed

router = APIRouter(prefix=SESSION + "/approvals/{approval_id}", tags=["turns"])

_KINDS = {CONFIRMATION: "confirmation", INPUT_REQUEST: "input", CREDENTIAL_REQUEST: "credential"}


@router.post("/approve", response_model=shapes.Turn, responses=OR_A_STREAM)
async def approve(
    request: Request,
    conversation: TheConversation,
    approval_id: Segment,
    body: shapes.Approval | None = None,
) -> Response:
    """`payload` edits the fields that `schema` names. A second answer returns the first turn."""
    await conversation.load()
    work = _approving(conversation, approval_id, body.payload if body else None)
    return await whole_or_streamed(request, conversation, work)


@router.post("/reject", response_model=shapes.Turn, responses=OR_A_STREAM)
async def reject(
    request: Request,
    conversation: TheConversation,
    approval_id: Segment,
    body: shapes.Rejection | None = None,
) -> Response:
    """The model is told the `reason`."""
    await conversation.load()
    work = _rejecting(conversation, approval_id, body.reason if body else None)
    return await whole_or_streamed(request, conversation, work)


@router.post("/respond", response_model=shapes.Turn, responses=OR_A_STREAM)
async def respond(
    request: Request, conversation: TheConversation, approval_id: Segment, body: shapes.Answer
) -> Response:
    """Give the input, the result or the credential that a call waits for."""
    await conversation.load()
    work = _responding(conversation, approval_id, body.response)
    return await whole_or_streamed(request, conversation, work)


def _approving(conversation: Conversation, request_id: str, payload: Any) -> Work:
    return lambda runner, emit: runner.approve(
        request_id, payload, timeout_seconds=conversation.timeout, on_event=emit
    )


def _rejecting(conversation: Conversation, request_id: str, reason: str | None) -> Work:
    return lambda runner, emit: runner.reject(
        request_id, reason, timeout_seconds=conversation.timeout, on_event=emit
    )


def _responding(conversation: Conversation, request_id: str, response: Any) -> Work:
    return lambda runner, emit: runner.respond(
        request_id, response, timeout_seconds=conversation.timeout, on_event=emit
    )


async def answers_in(conversation: Conversation, parts: list[shapes.Part]) -> list[Work]:
    """ADK's clients answer with a message of function responses."""
    answers = [part.function_response for part in parts if part.function_response]
    if any(part.function_response is None or part.text or part.inline_data for part in parts):
        raise InvalidInput("Send the answer to a request in a message of its own.")
    log = await conversation.load()
    by_id = {pending.id: pending for pending in await pending_now(log)}
    waiting = {call_id: by_id.get(name) for name, call_id in log.outline.call_ids().items()} | by_id
    return [_as_work(conversation, answer, waiting.get(answer.id)) for answer in answers]


def _as_work(
    conversation: Conversation, answer: shapes.Confirmation, pending: Pending | None
) -> Work:
    verdict: Any = answer.response
    if isinstance(verdict.get("response"), str):  # as ADK's own page sends it
        with contextlib.suppress(ValueError, RecursionError):
            verdict = json.loads(verdict["response"])
    is_verdict = isinstance(verdict, dict) and isinstance(verdict.get("confirmed"), bool)
    # With nothing pending, it was answered already, or is still to come from the turn ahead.
    kind = pending.kind if pending else _KINDS.get(answer.name, "result")
    if not pending and kind == "input" and is_verdict:
        kind = "confirmation"  # a workflow asks for both under one name
    if kind not in conversation.served.client_answers:
        allowed = ", ".join(conversation.served.client_answers) or "none"
        raise forbidden(f"A client may not give an answer of the kind {kind!r}. It may: {allowed}.")
    if kind != "confirmation":
        return _responding(conversation, answer.id, answer.response)
    if not is_verdict:
        raise InvalidInput('The answer to a confirmation is {"confirmed": true} or false.')
    if not verdict["confirmed"]:
        return _rejecting(conversation, answer.id, verdict.get("reason"))
    payload = verdict.get("payload")
    if pending and pending.payload is None and payload == pending.args:
        payload = None  # the call's own arguments, sent back as they were, edit nothing
    return _approving(conversation, answer.id, payload)
