"""How many tokens a request may hold: as the caller says, the model tells, or a refusal shows."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from google.adk.events import Event

from filrouge.context.refusals import Overflow
from filrouge.events.deltas import notes_of

DEFAULT_CAP = 64_000
UNLIMITED = 10**9
MOST_ANSWER_ROOM = 8_192
LEAST_ANSWER_ROOM = 256
MOST_UNDERESTIMATE = 4  # a larger count holds something that we did not send


class ContextSize(NamedTuple):
    """A model's context, for the request and the answer together."""

    tokens: int
    source: str  # where the figure comes from, for people
    assumed: bool = False  # a safe guess, which `context_tokens` may raise


@runtime_checkable
class TellsContextSize(Protocol):
    """A model that can find out its context. It answers quickly, and never raises."""

    async def context_size(self) -> ContextSize | None: ...


class Limit(NamedTuple):
    """What a request may hold.

    History and results fill it up to `usual` tokens, and a long message may take it to `most`.
    `reserve` is kept for the changing instruction. `withheld` names the parts that were refused.
    """

    usual: int = UNLIMITED
    most: int = UNLIMITED
    reserve: int = 0
    withheld: frozenset[int] = frozenset()

    def within(self, other: "Limit") -> "Limit":
        return Limit(
            min(self.usual, other.usual),
            min(self.most, other.most),
            max(self.reserve, other.reserve),
            self.withheld | other.withheld,
        )


def _limit_of(context: int, answer_tokens: int | None) -> Limit:
    # Servers count all that the agent allows its answer, however short the answer will be.
    asked = min(answer_tokens or 0, context * 3 // 4)
    usual = context - max(asked, min(context // 6, MOST_ANSWER_ROOM))
    return Limit(usual, context - max(asked, min(context // 8, LEAST_ANSWER_ROOM)))


def known_limit(
    size: ContextSize | None, context_tokens: int | None, cap: int, answer_tokens: int | None
) -> Limit:
    limit = Limit(cap)
    if context_tokens:  # people often give the server's size, so the answer keeps its room
        limit = _limit_of(context_tokens, None)._replace(most=context_tokens)
    if size and not (size.assumed and context_tokens):
        limit = limit.within(_limit_of(size.tokens, answer_tokens))
    return limit


def stated_limit(overflow: Overflow, sent: int, answer_tokens: int | None) -> Limit:
    """What a refusal says, in the tokens of our estimate, of which the request had `sent`."""
    if not overflow.context_tokens:
        return Limit()
    limit = _limit_of(overflow.context_tokens, answer_tokens)
    return limit._replace(usual=corrected(limit, sent, overflow.prompt_tokens) or limit.usual)


def corrected(limit: Limit, sent: int, counted: int | None) -> int | None:
    """A lower usual size, if the provider counted more tokens than we estimated and than fit."""
    if counted and max(limit.usual, sent) < counted <= sent * MOST_UNDERESTIMATE:
        return limit.usual * sent // counted
    return None


def note_of(model: str, learnt: Limit) -> list[object]:
    return [model, learnt.usual, learnt.reserve, sorted(learnt.withheld)]


def learnt_limit(model: str, events: Sequence[Event]) -> Limit:
    """The latest note. It lasts while it is among `events`, so a grown server is tried again."""
    for event in reversed(events):
        match event.custom_metadata and notes_of(event).get("limit"):
            case [name, int(usual), int(reserve), [*withheld]] if name == model:
                return Limit(usual, UNLIMITED, reserve, frozenset(withheld))
    return Limit()
