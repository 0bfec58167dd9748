"""Cuts a history, or one long turn, in steps, so that most requests extend the one before.

Each request replays the cuts from the start of the window, so every process cuts at the same place.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from google.genai import types

from filrouge.context.shortening import SMALLEST, fair_share, shorten
from filrouge.context.tokens import CONTENT_FRAME, contents_tokens

LEAST_STEP = SMALLEST + CONTENT_FRAME
_USEFUL_STEP = 150


class Step(NamedTuple):
    """What is kept or left out together: one message, or calls with their results."""

    contents: list[types.Content]
    tokens: int

    @classmethod
    def of(cls, contents: list[types.Content]) -> "Step":
        return cls(contents, contents_tokens(contents))

    def shortened(self, room: int, *, keep_text: bool = False) -> "Step":
        if self.tokens <= room:
            return self
        return Step.of(shorten(self.contents, room, keep_text=keep_text))


Exchange = list[Step]  # a question, and all that followed it


def size_of(steps: Iterable[Step]) -> int:
    return sum(step.tokens for step in steps)


def contents_of(steps: Iterable[Step]) -> list[types.Content]:
    return [content for step in steps for content in step.contents]


class _Cut(NamedTuple):
    """Where the last cut fell: some items are reduced, and those that came after it are whole."""

    first_kept: int
    first_whole: int
    reduced_size: int


def _last_cut(sizes: Sequence[int], room: int) -> _Cut:
    """Replay the filling of `room`: whenever an item overflows it, those before keep a third."""
    each = max(room // 5, LEAST_STEP)
    first = whole = total = 0
    for index, size in enumerate(sizes):
        if total + size > room:
            oldest, first, whole, total = first, index, index, 0
            while first > oldest and total + min(sizes[first - 1], each) <= room // 3:
                first -= 1
                total += min(sizes[first], each)
        total += size
    return _Cut(first, whole, each)


def _latest_steps(steps: list[Step], room: int) -> list[Step]:
    """The last one, which is the answer or the newest result, always stays."""
    if size_of(steps) <= room or not steps:
        return steps
    cut = _last_cut([step.tokens for step in steps], room)
    kept = [step.shortened(cut.reduced_size) for step in steps[cut.first_kept : cut.first_whole]]
    kept += steps[cut.first_whole : -1]
    return [*kept, steps[-1].shortened(room - size_of(kept))]


def question_and_latest_steps(exchange: Exchange, room: int, typed: int = 0) -> Exchange:
    """`typed` is the room that the question's text needs, if it must stay whole."""
    if size_of(exchange) <= room or not exchange:
        return exchange
    question, *steps = exchange
    share = min(room * 2 // 3, room - LEAST_STEP) if steps else room
    question = question.shortened(max(share, typed), keep_text=bool(typed))
    kept = _latest_steps(steps, room - question.tokens)
    if len(kept) < len(steps):
        kept = _latest_steps(steps, room - question.tokens - SMALLEST)
        count = len(steps) - len(kept)
        mark = f"\n[… shortened: the first {count:,} steps of the work on this are left out …]"
        *before, last = question.contents
        marked = types.Content(role=last.role, parts=[*(last.parts or ()), types.Part(text=mark)])
        question = Step.of([*before, marked])
    return [question, *kept]


def _reduced(exchange: Exchange, room: int) -> Exchange:
    """A past exchange: all its steps if each can still say something."""
    share = fair_share([step.tokens for step in exchange], room)
    if share < _USEFUL_STEP:
        return question_and_latest_steps(exchange, room)
    return [step.shortened(share) for step in exchange]


def latest_history(
    summaries: list[Step], past: list[Exchange], current: Exchange, room: int
) -> list[Exchange]:
    """What stays of the summaries and the past exchanges, in the room shared with `current`."""
    sizes = [*map(size_of, past), size_of(current)]
    if size_of(summaries) + sum(sizes) <= room:
        return [summaries, *past]
    summaries = _latest_steps(summaries, room // 4) if room >= 4 * LEAST_STEP else []
    cut = _last_cut(sizes, room - size_of(summaries))
    reduced = (_reduced(each, cut.reduced_size) for each in past[cut.first_kept : cut.first_whole])
    return [summaries, *reduced, *past[cut.first_whole :]]
