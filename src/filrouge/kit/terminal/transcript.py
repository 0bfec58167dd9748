"""ADK events in a terminal: speech as it streams, and tool calls and state changes beside it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from filrouge.kit.terminal.printing import brief, say
from filrouge.kit.terminal.texts import TEXTS
from filrouge.kit.texts import Language

if TYPE_CHECKING:
    from google.adk.events import Event

_CONFIRMATION = "adk_request_confirmation"
_REQUEST = "adk_request_"


def speech(event: "Event") -> str:
    parts = event.content.parts or [] if event.content else []
    return "".join(part.text for part in parts if part.text and not part.thought)


def format_call(name: str | None, args: Mapping[str, Any] | None, limit: int = 200) -> str:
    listed = ", ".join(f"{key}={brief(value, limit)}" for key, value in (args or {}).items())
    return f"{name}({listed})"


def show_error(event: "Event") -> None:
    say(f"{event.author}: {event.error_message or event.error_code}", "red")


def show_history(events: Sequence["Event"], lang: Language) -> None:
    """With the cause of each turn or answer that did not finish."""
    from filrouge.conversation.endings import finish_reason_of
    from filrouge.conversation.unfinished import ending_of, without_superseded

    transcript, events = Transcript(details=True), without_superseded(events)
    explained = {event.invocation_id for event in events if ending_of(event)}
    for event in events:
        if ending := ending_of(event):
            say(TEXTS(lang, "stopped") if ending.by == "user" else ending.message, "red")
        elif event.content or not (event.error_code and event.invocation_id in explained):
            transcript.show(event)
            if speech(event) and (finish := finish_reason_of(event)) != "complete":
                say(TEXTS(lang, finish), "red")


class Transcript:
    """The printer of one turn's events, or of a history, in order.

    A `live` one leaves out what the user has typed, and errors: the turn may be about to raise the
    same, better worded.
    """

    def __init__(self, *, details: bool, live: bool = False) -> None:
        self._live = live
        self._details = details
        self._streamed: set[str] = set()
        self._open_line: str | None = None

    def show(self, event: "Event") -> None:
        if self._live and event.author == "user":
            return
        text = speech(event)
        if event.partial:
            if text:
                self._streamed.add(event.author)
                self._write(event.author, text)
            return
        # The event that closes a stream repeats all of its text.
        if text and event.author not in self._streamed:
            self._write(event.author, text)
        if text:
            self._streamed.discard(event.author)
        self.end_line()
        if event.error_code and not text and not self._live:
            show_error(event)
        if self._details:
            self._show_details(event)

    def end_line(self) -> None:
        if self._open_line is not None:
            say()
        self._open_line = None

    def _write(self, author: str, text: str) -> None:
        if self._open_line != author:
            self.end_line()
            say(f"{author}: ", "bold" if author == "user" else "bold cyan", end="")
            self._open_line = author
        say(text, end="")

    def _show_details(self, event: "Event") -> None:
        for call in event.get_function_calls():
            if not str(call.name).startswith(_REQUEST):
                say(f"  → {format_call(call.name, call.args)}", "dim")
        waiting = event.actions.requested_tool_confirmations
        for result in event.get_function_responses():
            if result.name != _CONFIRMATION and result.id not in waiting:
                say(f"  ← {brief(result.response)}", "dim")
        if event.output is not None and not speech(event):
            say(f"  {event.node_info.name or event.author} ⇒ {brief(event.output, 2000)}", "dim")
        for key, value in event.actions.state_delta.items():
            say(f"  {key} = {brief(value)}", "dim yellow")
