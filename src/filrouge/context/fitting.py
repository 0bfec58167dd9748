"""Cuts a request's contents to a limit, in steps, so that most requests extend the one before.

Nothing is remembered between requests. Each replays the cuts from the start of the window, and so
every process cuts at the same place.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from google.genai import types

from filrouge.adk.requests import relayed_text
from filrouge.context.limits import Limit
from filrouge.context.shortening import SMALLEST, fair_share, shorten
from filrouge.context.tokens import CONTENT_FRAME, contents_tokens, text_tokens
from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.events.deltas import OUR_NAME

MOST_RECALLED_TOKENS = 800
_LEAST_ROOM = SMALLEST + CONTENT_FRAME  # for any message or step
_USEFUL_STEP = 150


class Step(NamedTuple):
    """What is kept or left out together: one message, or calls with their results."""

    contents: list[types.Content]
    tokens: int


Exchange = list[Step]  # a question, and all that followed it


@dataclass
class Fitted:
    """A request's contents: all that stays the same first, and what changes last."""

    history: list[types.Content]
    transient: list[types.Content]
    recalled: list[types.Content]
    current: list[types.Content]
    current_length: int  # how many of the given contents are from the current question on
    transient_is_last: bool  # ADK puts it after a tool's result, and before a message
    tokens: int  # without `recalled`
    recall_room: int
    left_out: int
    shortened: int

    def contents(self) -> list[types.Content]:
        if self.transient_is_last:
            return [*self.history, *self.recalled, *self.current, *self.transient]
        return [*self.history, *self.transient, *self.recalled, *self.current]


def _size(steps: Iterable[Step]) -> int:
    return sum(step.tokens for step in steps)


def _contents(steps: Iterable[Step]) -> list[types.Content]:
    return [content for step in steps for content in step.contents]


def _has_result(content: types.Content) -> bool:
    return any(part.function_response for part in content.parts or ())


def opens_exchange(content: types.Content) -> bool:
    """Whether it is a user's message, or the call of a button."""
    if content.role != "user" or _has_result(content):
        return False
    relayed = relayed_text(content)
    return relayed is None or relayed.startswith(f"[{OUR_NAME}] called")


def _after_cuts(sizes: Sequence[int], room: int) -> tuple[int, int, int]:
    """Replay the filling of `room`: whenever an item overflows it, those before keep a third.

    Returns the first item that is kept, the first that is whole, and the most for each between.
    """
    each = max(room // 5, _LEAST_ROOM)
    first = whole = total = 0
    for index, size in enumerate(sizes):
        if total + size > room:
            oldest, first, whole, total = first, index, index, 0
            while first > oldest and total + min(sizes[first - 1], each) <= room // 3:
                first -= 1
                total += min(sizes[first], each)
        total += size
    return first, whole, each


class _Cutter:
    """Measures and shortens under one limit, and counts what it shortens."""

    def __init__(self, limit: Limit) -> None:
        self._media_as_text = limit.media_as_text
        self.shortened = 0

    def step(self, contents: list[types.Content]) -> Step:
        return Step(contents, contents_tokens(contents, self._media_as_text))

    def exchanges(self, contents: Iterable[types.Content]) -> list[Exchange]:
        """The first has no question, and is often empty: it holds the summaries."""
        found: list[Exchange] = [[]]
        for content in contents:
            step = self.step([content])
            if opens_exchange(content):
                found.append([])
            elif found[-1] and _has_result(content):
                calls = found[-1].pop()
                step = Step([*calls.contents, content], calls.tokens + step.tokens)
            found[-1].append(step)
        return found

    def fit_step(self, step: Step, room: int, *, keep_text: bool = False) -> Step:
        if step.tokens <= room:
            return step
        self.shortened += 1
        return self.step(shorten(step.contents, room, self._media_as_text, keep_text=keep_text))

    def fit_steps(self, steps: list[Step], room: int) -> list[Step]:
        """The latest of them. The last one, which is the answer or the newest result, stays."""
        if _size(steps) <= room or not steps:
            return steps
        first, whole, each = _after_cuts([step.tokens for step in steps], room)
        kept = [*(self.fit_step(step, each) for step in steps[first:whole]), *steps[whole:-1]]
        return [*kept, self.fit_step(steps[-1], room - _size(kept))]

    def fit_past(self, exchange: Exchange, room: int) -> Exchange:
        """All its steps if each can still say something. Otherwise, its question and its last."""
        share = fair_share([step.tokens for step in exchange], room)
        if share < _USEFUL_STEP:
            return self.fit_exchange(exchange, room)
        return [self.fit_step(step, share) for step in exchange]

    def fit_exchange(self, exchange: Exchange, room: int, whole_text: int = 0) -> Exchange:
        """Its question, and its latest steps. `whole_text` is the room that the question keeps."""
        if _size(exchange) <= room:
            return exchange
        question, *steps = exchange
        share = max(min(room * 2 // 3, room - _LEAST_ROOM) if steps else room, whole_text)
        question = self.fit_step(question, share, keep_text=bool(whole_text))
        kept = self.fit_steps(steps, room - question.tokens)
        if len(kept) < len(steps):
            kept = self.fit_steps(steps, room - question.tokens - SMALLEST)
            question = self._marked(question, len(steps) - len(kept))
        return [question, *kept]

    def _marked(self, question: Step, steps: int) -> Step:
        mark = f"\n[… shortened: the first {steps:,} steps of the work on this are left out …]"
        *before, last = question.contents
        parts = [*(last.parts or ()), types.Part(text=mark)]
        return self.step([*before, types.Content(role=last.role, parts=parts)])

    def fit_history(self, past: list[Exchange], current: Exchange, room: int) -> list[Exchange]:
        summaries, *exchanges = past
        sizes = [*map(_size, exchanges), _size(current)]
        if _size(summaries) + sum(sizes) <= room:
            return past
        summaries = self.fit_steps(summaries, room // 4) if room >= 4 * _LEAST_ROOM else []
        first, whole, each = _after_cuts(sizes, room - _size(summaries))
        reduced = (self.fit_past(exchange, each) for exchange in exchanges[first:whole])
        return [summaries, *reduced, *exchanges[whole:]]


def _question_text(current: Exchange) -> int:
    """The room for what the user typed, which is never shortened while it is being answered."""
    if not current or not opens_exchange(question := current[0].contents[0]):
        return 0
    if relayed_text(question) is not None:
        return 0
    parts = question.parts or []
    texts = [text_tokens(part.text) for part in parts if part.text is not None]
    return CONTENT_FRAME + sum(texts) + SMALLEST * (len(texts) < len(parts))


def fit(
    contents: Sequence[types.Content],
    limit: Limit,
    fixed: int,
    leading: int,
    is_transient: Callable[[types.Content], bool],
    is_recalled: Callable[[types.Content], bool],
) -> Fitted:
    """Keep the `leading` contents, the transient ones, the current turn and the latest history.

    `fixed` is the size of the system prompt and the tools.
    """
    cutter = _Cutter(limit)
    recalled = list(filter(is_recalled, contents))
    lead = cutter.step(list(contents[:leading]))
    rest = list(itertools.filterfalse(is_recalled, contents[leading:]))
    added = [content for content in rest if is_transient(content)]
    *past, current = cutter.exchanges(c for c in rest if not any(c is a for a in added))
    question = _question_text(current)
    _check_room(limit, fixed, question)

    # An instruction or a task is shortened only if the message would not fit beside it.
    spare = limit.most - fixed - question - 2 * _LEAST_ROOM
    transient = cutter.step(added)
    if lead.tokens + transient.tokens > spare:
        lead = cutter.fit_step(lead, max(spare // 3, _LEAST_ROOM))
        transient = cutter.fit_step(transient, max(spare // 3, _LEAST_ROOM))
    fixed += lead.tokens
    ceiling = limit.most - fixed - transient.tokens

    # What changes from turn to turn gets its room in whole eighths, or the cuts would move with it.
    recall_room = min(max(limit.usual // 12, min(150, limit.usual // 4)), MOST_RECALLED_TOKENS)
    eighth = max(limit.usual // 8, 1)
    reserved = -(-(transient.tokens + recall_room) // eighth) * eighth
    room = max(limit.usual - fixed - reserved, min(limit.usual // 4, ceiling))

    history = cutter.fit_history(past or [[]], current, room)
    sizes = list(map(_size, history))
    needed = min(question + max(room // 6, 2 * _LEAST_ROOM), ceiling)
    kept = cutter.fit_exchange(current, max(room - sum(sizes), needed), question)
    while history and sum(sizes) + _size(kept) > ceiling:
        del history[0], sizes[0]

    used = sum(sizes) + _size(kept)
    steps = [*itertools.chain.from_iterable(history)]
    transient_is_last = bool(added) and rest[-1] is added[-1]
    return Fitted(
        history=[*lead.contents, *_contents(steps)],
        transient=transient.contents,
        recalled=recalled if contents_tokens(recalled) <= ceiling - used else [],
        current=_contents(kept),
        current_length=len(_contents(current)) + len(added) * transient_is_last,
        transient_is_last=transient_is_last,
        tokens=fixed + transient.tokens + used,
        recall_room=min(recall_room, ceiling - used),
        left_out=len(rest) - len(added) - len(_contents([*steps, *kept])),
        shortened=cutter.shortened,
    )


def _check_room(limit: Limit, fixed: int, question: int) -> None:
    room = limit.most - fixed - 2 * _LEAST_ROOM
    if room < 2 * CONTENT_FRAME:
        raise ConfigurationError(
            f"The agent's instruction and tools take about {fixed:,} tokens, and a request may hold"
            f" {limit.most:,}. Give the model a larger context, or raise context_tokens."
        )
    if question > room:
        raise InvalidInput(
            f"This message is too long for the model's context: it has about {question:,} tokens,"
            f" and {room:,} fit. Send a shorter one, or send it in parts."
        )
