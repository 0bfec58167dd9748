"""What a provider's prompt cache would have to read afresh, whoever sends the requests."""

from collections.abc import Iterable
from contextvars import ContextVar

CHARACTERS_PER_TOKEN = 4


class PromptCache:
    """It holds the last request, and counts the tokens of what the next does not start with."""

    def __init__(self, *, counts_recalled: bool) -> None:
        self._counts_recalled = counts_recalled
        self._last: list[str] = []
        self.tokens = self.fresh_tokens = 0.0

    def read(self, messages: list[str]) -> None:
        if not self._counts_recalled:
            messages = [text for text in messages if not text.startswith("For context:")]
        pairs = enumerate(zip(self._last, messages, strict=False))
        same = next((i for i, (old, new) in pairs if old != new), len(self._last))
        self.tokens += sum(map(len, messages)) / CHARACTERS_PER_TOKEN
        self.fresh_tokens += sum(map(len, messages[same:])) / CHARACTERS_PER_TOKEN
        self._last = messages


watching: ContextVar[PromptCache | None] = ContextVar("watching", default=None)


def sent(messages: Iterable[str]) -> None:
    """Called by each contender's scripted model. `messages` is not read unless a cache watches."""
    if cache := watching.get():
        cache.read(list(messages))
