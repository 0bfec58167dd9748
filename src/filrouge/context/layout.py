"""Takes apart the contents that ADK and the callbacks made for a request."""

from collections.abc import Sequence
from dataclasses import dataclass

from google.adk.models import LlmRequest
from google.genai import types

from filrouge.adk import requests as adk
from filrouge.context.cutting import Exchange, Step
from filrouge.context.shortening import SMALLEST
from filrouge.context.tokens import CONTENT_FRAME, fixed_tokens
from filrouge.events.deltas import OUR_NAME
from filrouge.events.text_size import text_tokens
from filrouge.events.words import text_of


@dataclass
class Layout:
    """A request's parts, from what changes least to what changes most."""

    fixed: int  # the tokens of the system prompt and the tools
    lead: Step  # an instruction's files, or an agent's task
    summaries: list[Step]
    past: list[Exchange]
    current: Exchange
    typed: int  # the room for what the user typed, which is never shortened while it is answered
    transient: Step  # what ADK adds to this request alone, such as the changing instruction
    transient_is_last: bool  # it comes after a tool's result, and before a message


def _has_result(content: types.Content) -> bool:
    return any(part.function_response for part in content.parts or ())


def opens_exchange(content: types.Content) -> bool:
    """Whether it is a user's message, or the call of a button."""
    if content.role != "user" or _has_result(content):
        return False
    relayed = adk.relayed_parts(content)
    return relayed is None or (relayed[0].text or "").startswith(f"[{OUR_NAME}] called")


def place_of_message(contents: Sequence[types.Content], message: str) -> int | None:
    """Where the user's message is. A callback may have changed it, or added others after it."""
    ends = (message[:30], message[-30:]) if message else ()
    last = None
    for place in reversed(range(len(contents))):
        if opens_exchange(contents[place]):
            last = place if last is None else last
            if any(end in text_of(contents[place]) for end in ends):
                return place
        elif last is not None and text_of(contents[place]) and contents[place].role == "model":
            break  # an answer: what is before it is an earlier turn
    return last


def _exchanges(contents: Sequence[types.Content]) -> list[Exchange]:
    """The first has no question, and is often empty: it holds the summaries."""
    found: list[Exchange] = [[]]
    for content in contents:
        step = Step.of([content])
        if opens_exchange(content):
            found.append([])
        elif found[-1] and _has_result(content):
            calls = found[-1].pop()
            step = Step([*calls.contents, content], calls.tokens + step.tokens)
        found[-1].append(step)
    return found


def _typed_tokens(question: types.Content) -> int:
    if adk.relayed_parts(question):
        return 0
    parts = question.parts or []
    texts = [text_tokens(part.text) for part in parts if part.text is not None]
    return CONTENT_FRAME + sum(texts) + SMALLEST * (len(texts) < len(parts))


def lay_out(request: LlmRequest, leading: int, message: str) -> Layout:
    """`message` is what the user typed, if this agent was given that and not a node's output."""
    rest: list[types.Content] = []
    transient: list[types.Content] = []
    for content in request.contents[leading:]:
        (transient if adk.is_transient(content, request) else rest).append(content)
    place = place_of_message(rest, message)
    summaries, *past = _exchanges(rest[: place or 0])
    return Layout(
        fixed=fixed_tokens(request),
        lead=Step.of(request.contents[:leading]),
        summaries=summaries,
        past=past,
        current=[step for exchange in _exchanges(rest[place or 0 :]) for step in exchange],
        typed=_typed_tokens(rest[place]) if message and place is not None else 0,
        transient=Step.of(transient),
        transient_is_last=bool(transient) and request.contents[-1] is transient[-1],
    )
