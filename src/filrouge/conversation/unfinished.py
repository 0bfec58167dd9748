"""What a turn that did not finish leaves in the history: the text it had streamed, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from google.adk.events import Event
from google.genai import types

from filrouge.events.deltas import OUR_NAME, add_notes, notes_of
from filrouge.events.words import text_of

StoppedBy = Literal["user", "timeout", "cancelled", "error", "crash"]

BY_USER = "stopped by the user"  # given to `Task.cancel`, it ends that task's turn as `stop` would


@dataclass(frozen=True)
class Ending:
    """Why a turn did not finish. `error` is an exception's class, and `reason` a model's."""

    by: StoppedBy
    message: str
    error: str | None = None
    reason: str | None = None

    def event(self, invocation_id: str) -> Event:
        event = Event(invocation_id=invocation_id, author=OUR_NAME)
        add_notes(event, ended=vars(self) | {"message": _storable(self.message)})
        return event


class StreamedText:
    """The partial events of each speaker that no whole reply has replaced yet."""

    def __init__(self) -> None:
        self._pieces: dict[tuple[str, str | None], list[Event]] = {}
        self._failed: set[tuple[str, str | None]] = set()

    def add(self, event: Event) -> None:
        speaker = event.author, event.branch
        if event.partial:
            if speaker in self._failed:  # a node is trying again
                self._failed.remove(speaker)
                self._pieces.pop(speaker, None)
            self._pieces.setdefault(speaker, []).append(event)
        elif speaker in self._pieces:
            if event.content and event.content.parts and event.content.role != "user":
                del self._pieces[speaker]
            elif event.error_code:
                self._failed.add(speaker)

    def events(self, stopped_by: StoppedBy) -> list[Event]:
        """They have no node path, or a workflow would take them for a node's output."""
        found = []
        for (author, branch), pieces in self._pieces.items():
            text = _storable("".join(text_of(piece.content) for piece in pieces))
            if text.strip():
                event = Event(
                    invocation_id=pieces[-1].invocation_id,
                    author=author,
                    branch=branch,
                    isolation_scope=pieces[-1].isolation_scope,
                    content=types.Content(role="model", parts=[types.Part(text=text)]),
                    interrupted=True,
                )
                add_notes(event, stopped_by=stopped_by)
                found.append(event)
        return found


def _storable(text: str) -> str:
    """A stream may be cut between the two halves of an emoji."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_cut_text(event: Event) -> bool:
    return bool(event.interrupted and event.content) and "stopped_by" in notes_of(event)


def ending_of(event: Event) -> Ending | None:
    return Ending(**notes_of(event)["ended"]) if is_ending(event) else None


def is_ending(event: Event) -> bool:
    return event.author == OUR_NAME and "ended" in notes_of(event)


def without_superseded(events: Sequence[Event], resumed: str | None = None) -> list[Event]:
    """Leave out the cut text and the errors of the attempts after which an invocation went on."""
    kept: list[Event] = []
    going_on, superseded = {resumed}, set()
    for event in reversed(events):
        invocation = event.invocation_id
        if is_ending(event) and invocation in going_on:
            superseded.add(invocation)
        going_on.add(invocation)
        is_trace = invocation in superseded and (
            is_ending(event) or is_cut_text(event) or (event.error_code and not event.content)
        )
        if not is_trace:
            kept.append(event)
    return kept[::-1]
