"""Chooses the events that a turn loads. `fitting.py` then cuts each request to its size."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from google.adk.events import Event

from filrouge.events.outline import Outline, belongs_to_no_turn, starts_turn
from filrouge.store import ConversationLog

MAX_PINNED_REQUESTS = 20
# The default window grows to the first, then falls back to the second.
MOST_EVENTS, FEWEST_EVENTS = 300, 100

WindowSize = int | Literal["auto"] | None


class Window(NamedTuple):
    """The latest whole turns, after the summaries and the older turns that are still open."""

    events: list[Event]
    searched_before: int  # the position before which a request lacks some events; 0 if none
    left_out: int
    is_default: bool
    positions: dict[str, int]  # by the events' ids


def _turn_starts(events: list[Event]) -> Iterator[int]:
    """The first event is only there to tell whether the second starts a turn."""
    previous = None if belongs_to_no_turn(events[0], None) else events[0].invocation_id
    for index, event in enumerate(events[1:], 1):
        # After such an event, only a user's message shows for certain that a turn starts.
        if starts_turn(event, event.invocation_id if previous is None else previous):
            yield index
        if not belongs_to_no_turn(event, previous):
            previous = event.invocation_id


def _pinned(outline: Outline, oldest: int, start: int, answering: Collection[str]) -> list[int]:
    """Before the window: summaries, and the turns whose request or task is open or ends in it."""
    recent = list(outline.requests)[-MAX_PINNED_REQUESTS:]
    waiting = {
        outline.requests[i]["invocation"] for i in (*recent, *answering) if i in outline.requests
    }
    if any(i not in outline.requests for i in answering):  # a long-running call reports again
        waiting.update(outline.paused)
    positions = set(outline.summaries)
    for invocation, ranges in outline.paused.items():
        if invocation in waiting or ranges[-1][1] >= start or ranges[-1][0] > oldest:
            for first, last in ranges:
                positions.update(range(first, last + 1))
    return sorted(seq for seq in positions if seq < start and outline.is_live(seq))


async def _from_start_of_turn(log: ConversationLog, count: int) -> tuple[list[int], list[Event]]:
    """The last `count` events, and the rest of the turn that they start in, however long."""
    more = 8
    while True:
        positions = log.outline.live_positions(log.length, count + more)
        events = await log.events(positions)
        before = len(events) - count
        starts = (index for index in _turn_starts(events) if index <= before)
        if (first := max(starts, default=0)) or before < more:
            return positions[first:], events[first:]
        more *= 4


async def _whole_turns_within(log: ConversationLog, count: int) -> tuple[list[int], list[Event]]:
    """The last `count` events, less the turn that they start in the middle of."""
    positions = log.outline.live_positions(log.length, count + 1)
    events = await log.events(positions)
    first = next(_turn_starts(events), len(events))
    return positions[first:], events[first:]


def _by_id(events: list[Event], positions: list[int]) -> dict[str, int]:
    return {event.id: position for event, position in zip(events, positions, strict=True)}


async def load_window(
    log: ConversationLog, size: WindowSize, answering: Collection[str] = ()
) -> Window:
    outline = log.outline
    live = log.length - sum(last - first + 1 for first, last in outline.rewound)
    summarised = max(outline.summaries, default=0)
    if size is None or live <= (MOST_EVENTS if size == "auto" else size):
        events = await log.events(positions := outline.live_positions(log.length))
        return Window(events, summarised, 0, size == "auto", _by_id(events, positions))
    if size == "auto":
        count = FEWEST_EVENTS + 1 + (live - MOST_EVENTS - 1) % (MOST_EVENTS - FEWEST_EVENTS)
        positions, events = await _from_start_of_turn(log, count)
    else:
        positions, events = await _whole_turns_within(log, count := size)
    start = positions[0] if positions else log.length + 1
    oldest = outline.live_positions(log.length, count + 1)[0]
    pinned = _pinned(outline, oldest, start, answering)
    events = [*await log.events(pinned), *events]
    by_id = _by_id(events, [*pinned, *positions])
    return Window(events, max(start, summarised), live - len(events), size == "auto", by_id)
