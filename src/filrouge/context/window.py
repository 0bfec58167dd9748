"""Chooses the events that a turn loads. `fitting.py` then cuts each request to its size."""

import itertools
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from google.adk.events import Event

from filrouge.events.outline import Outline, starts_turn
from filrouge.store.engine import Engine
from filrouge.store.session import Head

MAX_PINNED_REQUESTS = 20
# The default window grows to the first, then falls back to the second.
MOST_EVENTS, FEWEST_EVENTS = 300, 100

WindowSize = int | Literal["auto"] | None


class Window(NamedTuple):
    """The latest whole turns, after the summaries and the older turns that are still open."""

    events: list[Event]
    start: int  # the position of the first whole turn
    left_out: int
    is_default: bool


def _live_backwards(marks: Outline, last_seq: int) -> Iterator[int]:
    for first, last in reversed(marks.rewound):
        yield from range(last_seq, last, -1)
        last_seq = first - 1
    yield from range(last_seq, 0, -1)


def live_positions(marks: Outline, last_seq: int, most: int | None = None) -> list[int]:
    return list(itertools.islice(_live_backwards(marks, last_seq), most))[::-1]


def _turn_starts(events: list[Event]) -> Iterator[int]:
    """The first event is only there to tell whether the second starts a turn."""
    previous = None if events[0].actions.compaction else events[0].invocation_id
    for index, event in enumerate(events[1:], 1):
        # After a summary, only a user's message shows for certain that a turn starts.
        if starts_turn(event, event.invocation_id if previous is None else previous):
            yield index
        if not event.actions.compaction:
            previous = event.invocation_id


def _pinned(marks: Outline, oldest: int, start: int, answering: Collection[str]) -> list[int]:
    """Before the window: summaries, and the turns whose request or task is open or ends in it."""
    recent = list(marks.requests)[-MAX_PINNED_REQUESTS:]
    waiting = {
        marks.requests[i]["invocation"] for i in (*recent, *answering) if i in marks.requests
    }
    if any(i not in marks.requests for i in answering):  # a long-running call reports again
        waiting.update(marks.paused)
    positions = set(marks.summaries)
    for invocation, ranges in marks.paused.items():
        if invocation in waiting or ranges[-1][1] >= start or ranges[-1][0] > oldest:
            for first, last in ranges:
                positions.update(range(first, last + 1))
    return sorted(seq for seq in positions if seq < start and marks.is_live(seq))


async def _from_start_of_turn(
    engine: Engine, head: Head, marks: Outline, count: int
) -> tuple[list[int], list[Event]]:
    """The last `count` events, and the rest of the turn that they start in, however long."""
    more = 8
    while True:
        positions = live_positions(marks, head.seq, count + more)
        events = await engine.events(head, positions)
        before = len(events) - count
        starts = (index for index in _turn_starts(events) if index <= before)
        if (first := max(starts, default=0)) or before < more:
            return positions[first:], events[first:]
        more *= 4


async def _whole_turns_within(
    engine: Engine, head: Head, marks: Outline, count: int
) -> tuple[list[int], list[Event]]:
    """The last `count` events, less the turn that they start in the middle of."""
    positions = live_positions(marks, head.seq, count + 1)
    events = await engine.events(head, positions)
    first = next(_turn_starts(events), len(events))
    return positions[first:], events[first:]


async def load_window(
    engine: Engine, head: Head, size: WindowSize, answering: Collection[str] = ()
) -> Window:
    marks = Outline.parse(head.marks)
    live = head.seq - sum(last - first + 1 for first, last in marks.rewound)
    if size is None or live <= (MOST_EVENTS if size == "auto" else size):
        events = await engine.events(head, live_positions(marks, head.seq))
        return Window(events, 1, 0, size == "auto")
    if size == "auto":
        count = FEWEST_EVENTS + 1 + (live - MOST_EVENTS - 1) % (MOST_EVENTS - FEWEST_EVENTS)
        positions, events = await _from_start_of_turn(engine, head, marks, count)
    else:
        positions, events = await _whole_turns_within(engine, head, marks, count := size)
    start = positions[0] if positions else head.seq + 1
    oldest = live_positions(marks, head.seq, count + 1)[0]
    events = [*await engine.events(head, _pinned(marks, oldest, start, answering)), *events]
    return Window(events, start, live - len(events), size == "auto")
