"""How a reply is written in events: each piece as it comes, then the whole as one text.

A piece is in `custom_metadata["tutor"]`, where the terminal and the web page find it at once.
The whole text is for `Turn.response_text` and for clients that know nothing of the tutor.
"""

from dataclasses import asdict, dataclass
from typing import Any

from google.adk.events import Event

from filrouge.apps.tutor.wording import Line
from filrouge.kit.requests import text_of

_KEY = "tutor"


@dataclass(frozen=True)
class Piece:
    """A part of a reply.

    `step` is the `name`, `args` and `result` of the tool that it shows. `model` is the `task` that
    the model was given, and the `fault` for which its text was dropped, if it was.
    """

    lines: list[Line]
    step: dict[str, Any] | None = None
    model: dict[str, str] | None = None

    @property
    def is_question(self) -> bool:
        return self.step is not None and "ticket" in self.step["result"]

    def metadata(self) -> dict[str, Any]:
        fields = asdict(self) | {"lines": [list(line) for line in self.lines]}
        return {_KEY: {name: value for name, value in fields.items() if value is not None}}


def piece_of(event: Event) -> Piece | None:
    fields = (event.custom_metadata or {}).get(_KEY, {})
    if "lines" not in fields:
        return None
    return Piece([Line(*line) for line in fields["lines"]], fields.get("step"), fields.get("model"))


def whole_metadata(recap: str) -> dict[str, Any]:
    return {_KEY: {"recap": recap}}


def recap_of(event: Event) -> tuple[str, str] | None:
    """A whole reply, and the shorter text that the model is sent in its place."""
    recap = (event.custom_metadata or {}).get(_KEY, {}).get("recap")
    return (text_of(event.content), recap) if recap else None
