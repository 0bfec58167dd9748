"""Shares a request's tokens among its parts, and cuts each to its share."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from google.genai import types

from filrouge.context.cutting import (
    LEAST_STEP,
    contents_of,
    latest_history,
    question_and_latest_steps,
    size_of,
)
from filrouge.context.layout import Layout
from filrouge.context.limits import Limit
from filrouge.errors import ConfigurationError, InvalidInput

MOST_RECALLED_TOKENS = 800


@dataclass
class Fitted:
    """A request's contents once they are cut, and the originals that they do not show whole."""

    history: list[types.Content]
    transient: list[types.Content]
    current: list[types.Content]
    transient_is_last: bool
    tokens: int
    recall_room: int
    hidden: list[types.Content]
    left_out: int

    def contents(self, recalled: Sequence[types.Content] = ()) -> list[types.Content]:
        if self.transient_is_last:
            return [*self.history, *recalled, *self.current, *self.transient]
        return [*self.history, *self.transient, *recalled, *self.current]


class _Room(NamedTuple):
    """The tokens for the history and the current turn together, and for recalled text."""

    usual: int
    most: int
    recall: int


def _room(limit: Limit, fixed: int, transient: int, recall: int | None) -> _Room:
    if recall is None:
        recall = min(max(limit.usual // 12, min(150, limit.usual // 4)), MOST_RECALLED_TOKENS)
    recall = min(recall, limit.usual // 3)
    most = limit.most - fixed - transient
    # What varies from turn to turn has a steady reserve, or the cuts would move with it.
    usual = limit.usual - fixed - recall - max(limit.reserve, transient)
    return _Room(max(usual, min(limit.usual // 4, most)), most, recall)


def _spare(layout: Layout, limit: Limit) -> int:
    """What is left beside the system prompt, the tools, the message and a step or two."""
    room = limit.most - layout.fixed - 2 * LEAST_STEP
    if room <= 0:
        raise ConfigurationError(
            f"The agent's instruction and tools take about {layout.fixed:,} tokens, and a request"
            f" may hold {limit.most:,}. Give the model a larger context, or raise context_tokens."
        )
    if layout.typed > room:
        raise InvalidInput(
            f"This message is too long for the model's context: it has about {layout.typed:,}"
            f" tokens, and {room:,} fit. Send a shorter one, or send it in parts."
        )
    return room - layout.typed


def fit(layout: Layout, limit: Limit, recall_tokens: int | None = None) -> Fitted:
    """`recall_tokens` are kept for quotations; by default, a small share of the limit."""
    lead, transient = layout.lead, layout.transient
    if lead.tokens + transient.tokens > (spare := _spare(layout, limit)):
        share = max(spare // 3, LEAST_STEP)
        lead, transient = lead.shortened(share), transient.shortened(share)
    room = _room(limit, layout.fixed + lead.tokens, transient.tokens, recall_tokens)

    history = latest_history(layout.summaries, layout.past, layout.current, room.usual)
    past_size = sum(map(size_of, history))
    least = min(layout.typed + max(room.usual // 6, 2 * LEAST_STEP), room.most)
    current = question_and_latest_steps(
        layout.current, max(room.usual - past_size, least), layout.typed
    )
    used = past_size + size_of(current)
    while history and used > room.most:  # a long message pushes the history out
        used -= size_of(history.pop(0))

    given = contents_of(itertools.chain(layout.summaries, *layout.past, layout.current))
    kept = contents_of(itertools.chain(*history, current))
    whole = set(map(id, kept))
    return Fitted(
        history=contents_of(itertools.chain([lead], *history)),
        transient=transient.contents,
        current=contents_of(current),
        transient_is_last=layout.transient_is_last,
        tokens=layout.fixed + lead.tokens + transient.tokens + used,
        recall_room=min(room.recall, room.most - used),
        hidden=[content for content in given if id(content) not in whole],
        left_out=len(given) - len(kept),
    )
