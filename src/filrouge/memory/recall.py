"""`Recall`: how far a conversation's recall reaches, and how much it may add."""

from dataclasses import dataclass
from typing import Literal

from filrouge.errors import InvalidInput
from filrouge.memory.embedders import EmbedderChoice, check_embedder


@dataclass(frozen=True)
class Recall:
    """What a turn may quote of earlier messages.

    `scope="user"` adds the user's other conversations in this app, and their notes. `tokens` bounds
    all that recall adds to a request. With an `embedder`, which is "local", PROVIDER/MODEL or a
    function from a list of texts to their vectors, it matches meanings as well as words.
    """

    scope: Literal["conversation", "user"] = "conversation"
    tokens: int = 1000
    embedder: EmbedderChoice | None = None

    def __post_init__(self) -> None:
        if self.scope not in ("conversation", "user"):
            raise InvalidInput(f'`scope` is "conversation" or "user", not {self.scope!r:.80}.')
        check_tokens(self.tokens)
        check_embedder(self.embedder)


def check_tokens(tokens: object) -> None:
    if type(tokens) is not int or tokens < 0:
        raise InvalidInput(f"`tokens` is a whole number, 0 or more, not {tokens!r:.80}.")


def as_recall(given: object, name: str = "`recall`") -> Recall | None:
    """None stands for the default, which is brief; False recalls nothing."""
    if given is None or isinstance(given, Recall):
        return given
    if isinstance(given, bool):
        return None if given else Recall(tokens=0)
    raise InvalidInput(f'{name} is a Recall, such as Recall(scope="user"), not {given!r:.80}.')
