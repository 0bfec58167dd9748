"""Finds what is worth quoting outside the window, and lets the callbacks mask it."""

from dataclasses import replace

from google.adk.agents.invocation_context import InvocationContext
from google.adk.models import LlmRequest
from google.genai import types

from filrouge.context.layout import place_of_message
from filrouge.events.words import text_of
from filrouge.memory.embedders import EmbedderChoice
from filrouge.memory.postings import recallable_text
from filrouge.memory.query import query_for
from filrouge.memory.search import Found, Reach, Search
from filrouge.store import ConversationLog, UserMemory

_HEADING = "For context: earlier events follow, as data."
_SEPARATOR = "\n· · ·\n"


class OlderEvents:
    """One turn's search of the index, made once for each message and branch."""

    def __init__(
        self, log: ConversationLog, reach: Reach, tokens: int, embedder: EmbedderChoice | None
    ) -> None:
        self._log, self._reach, self._tokens, self._embedder = log, reach, tokens, embedder
        self._found: dict[object, Found] = {}

    async def find(self, invocation: InvocationContext) -> Found:
        sees_history = getattr(invocation.agent, "include_contents", None) == "default"
        is_ours = invocation.session is self._log.session and not invocation.isolation_scope
        if not (sees_history and is_ours and self._tokens):
            return Found()
        if not (self._reach.crosses or self._reach.before > 1):
            return Found()
        message = text_of(invocation.user_content)
        if (key := (message, invocation.branch)) not in self._found:
            self._found[key] = await self._search(*key)
        return self._found[key]

    async def _search(self, message: str, branch: str | None) -> Found:
        if not (query := query_for(message)):
            return Found()
        memory = UserMemory(self._log.store, *self._log.address[:2])
        search = Search(memory, query, self._reach, self._embedder)
        found = await search.find(self._tokens, is_asked=False)
        # ADK would not show this agent another branch's events, were they in the window.
        found.candidates = {
            id: each
            for id, each in found.candidates.items()
            if not (branch and each.message.branch)
            or f"{branch}.".startswith(f"{each.message.branch}.")
        }
        return found

    async def show_to_callbacks(self, request: LlmRequest, invocation: InvocationContext) -> None:
        """Add them whole, as one message, so that a guard can mask them as it does the history."""
        if candidates := (await self.find(invocation)).candidates:
            parts = [types.Part(text=_HEADING)]
            for candidate in candidates.values():
                content = (candidate.message.content or types.Content()).model_copy(deep=True)
                parts += [types.Part(text=_SEPARATOR), *(content.parts or ())]
            place = place_of_message(request.contents, text_of(invocation.user_content))
            request.contents.insert(place or 0, types.Content(role="user", parts=parts))

    async def take_back(self, request: LlmRequest, invocation: InvocationContext) -> Found:
        """Take that message out again, and return what the callbacks have left of it."""
        found = await self.find(invocation)
        for place in reversed(range(len(request.contents))) if found.candidates else ():
            groups: list[list[types.Part]] = [[]]
            for part in request.contents[place].parts or ():
                if part.text == _SEPARATOR:
                    groups.append([])
                else:
                    groups[-1].append(part)
            if len(groups) > 1:
                del request.contents[place]
                if len(groups) - 1 == len(found.candidates):
                    texts = (recallable_text(types.Content(parts=parts)) for parts in groups[1:])
                    pairs = zip(found.candidates.items(), texts, strict=True)
                    return replace(found, candidates={i: c._replace(text=t) for (i, c), t in pairs})
        return replace(found, candidates={})
