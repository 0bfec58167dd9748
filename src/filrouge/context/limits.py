"""How many tokens a request may hold."""

from typing import NamedTuple, Protocol, runtime_checkable

DEFAULT_CAP = 64_000


class ContextSize(NamedTuple):
    """A model's context, for the request and the answer together."""

    tokens: int
    source: str  # where the figure comes from, for people
    assumed: bool = False  # a safe guess, which `context_tokens` may raise


@runtime_checkable
class TellsContextSize(Protocol):
    """A model that can find out its context. It answers quickly, and never raises."""

    async def context_size(self) -> ContextSize | None: ...
