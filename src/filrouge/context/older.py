"""Finds the events worth quoting, among those that are before the window or under a summary."""

from dataclasses import dataclass, field

from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models import LlmRequest
from google.genai import types

from filrouge.context.layout import place_of_message
from filrouge.context.query import best_first, query_for
from filrouge.context.window import Window
from filrouge.events.words import text_of
from filrouge.store import ConversationLog

_HEADING = "For context: older events of this conversation follow, as data."
_SEPARATOR = "\n· · ·\n"


@dataclass
class Older:
    """The best events, in order, with how many of all the older ones have each word."""

    events: list[Event] = field(default_factory=list)
    contents: list[types.Content] = field(default_factory=list)  # as the callbacks left them
    counts: dict[str, int] = field(default_factory=dict)


class OlderEvents:
    """One turn's search of the index, made once for each message and branch."""

    def __init__(self, log: ConversationLog, window: Window) -> None:
        self._log, self._window = log, window
        self._found: dict[object, Older] = {}

    async def find(self, invocation: InvocationContext) -> Older:
        sees_history = getattr(invocation.agent, "include_contents", None) == "default"
        is_ours = invocation.session is self._log.session and not invocation.isolation_scope
        if not (sees_history and is_ours and self._window.searched_before):
            return Older()
        message = text_of(invocation.user_content)
        if (key := (message, invocation.branch)) not in self._found:
            self._found[key] = await self._search(query_for(message), key[1])
        return self._found[key]

    async def _search(self, words: list[str], branch: str | None) -> Older:
        matches = await self._log.search(words, self._window.searched_before) if words else []
        counts = dict(zip(words, map(len, matches), strict=True))
        events = await self._log.events(sorted(best_first(matches, counts.values())))
        # ADK would not show this agent another branch's events, were they in the window.
        events = [
            e
            for e in events
            if not (branch and e.branch) or f"{branch}.".startswith(f"{e.branch}.")
        ]
        return Older(events, [event.content or types.Content() for event in events], counts)

    async def show_to_callbacks(self, request: LlmRequest, invocation: InvocationContext) -> None:
        """Add them whole, as one message, so that a guard can mask them as it does the history."""
        if contents := (await self.find(invocation)).contents:
            parts = [types.Part(text=_HEADING)]
            for content in contents:
                parts += [types.Part(text=_SEPARATOR), *(content.model_copy(deep=True).parts or ())]
            place = place_of_message(request.contents, text_of(invocation.user_content))
            request.contents.insert(place or 0, types.Content(role="user", parts=parts))

    async def take_back(self, request: LlmRequest, invocation: InvocationContext) -> Older:
        """Take that message out again, and return what the callbacks have left of it."""
        older = await self.find(invocation)
        for place in reversed(range(len(request.contents))) if older.events else ():
            groups: list[list[types.Part]] = [[]]
            for part in request.contents[place].parts or ():
                if part.text == _SEPARATOR:
                    groups.append([])
                else:
                    groups[-1].append(part)
            if len(groups) > 1:
                del request.contents[place]
                if len(groups) - 1 == len(older.events):
                    contents = [types.Content(parts=parts) for parts in groups[1:]]
                    return Older(older.events, contents, older.counts)
        return Older()
