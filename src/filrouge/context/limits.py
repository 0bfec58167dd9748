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
    """History and results fill a request up to `usual`. A long message may take it to `most`."""

    usual: int = UNLIMITED
    most: int = UNLIMITED
    media_as_text: bool = False

    def within(self, other: "Limit") -> "Limit":
        as_text = self.media_as_text or other.media_as_text
        return Limit(min(self.usual, other.usual), min(self.most, other.most), as_text)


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
    return corrected(limit, sent, overflow.prompt_tokens)


def corrected(limit: Limit, sent: int, counted: int | None) -> Limit:
    """A lower limit, if the provider counted more tokens than we estimated and than fit."""
    if counted and max(limit.usual, sent) < counted <= sent * MOST_UNDERESTIMATE:
        return limit._replace(usual=limit.usual * sent // counted)
    return limit


def note_of(model: str, limit: Limit) -> list[object]:
    """A learnt limit, to store with the model's reply, where every process finds it."""
    return [model, limit.usual, limit.media_as_text]


def learnt_limit(model: str, events: Sequence[Event]) -> Limit:
    """It lasts while its reply is among `events`, so a server that has grown is tried again."""
    for event in reversed(events):
        match event.custom_metadata and notes_of(event).get("limit"):
            case [name, int(usual), bool(media_as_text)] if name == model:
                return Limit(usual, media_as_text=media_as_text)
    return Limit()
