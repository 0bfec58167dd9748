"""Chooses one turn's quotations, from the index and from what its requests have cut."""

from dataclasses import replace

from google.adk.agents.invocation_context import InvocationContext
from google.genai import types

from filrouge.context.fitting import Fitted
from filrouge.context.hidden import HiddenContents, text_in_request
from filrouge.context.older import OlderEvents
from filrouge.context.routine import outside_form, routine_words
from filrouge.context.tokens import CONTENT_FRAME
from filrouge.context.window import Window
from filrouge.memory.query import Query, query_for
from filrouge.memory.quoting import Candidate, Passage, Quotation, choose, written_out
from filrouge.memory.ranking import Evidence, rank
from filrouge.memory.recall import Recall
from filrouge.memory.search import Found, Reach, Search
from filrouge.memory.service import RunningTurn, running_turn
from filrouge.store import ConversationLog, Span, UserMemory

# With no `Recall`, a turn quotes little, because nobody has asked it to pay for more.
_BRIEF_TOKENS = 400
_MOST_HIDDEN_CANDIDATES = 150


def quoted(passages: list[Passage]) -> types.Content:
    """The quotations as one message, which is never stored as an event."""
    return types.UserContent(written_out(passages))


class Recaller:
    """One turn's recall. Memory tools that run in the task that made it know of that turn."""

    def __init__(self, log: ConversationLog, window: Window, recall: Recall | None) -> None:
        self._log, self._window = log, window
        self._recall = recall or Recall(tokens=_BRIEF_TOKENS)
        self._is_brief = recall is None
        reach = Reach(log.sid, max(window.searched_before, 1), self._recall.scope == "user")
        self.older = OlderEvents(log, reach, self._recall.tokens, self._recall.embedder)
        self._memory = UserMemory(log.store, *log.address[:2])
        self._turn = RunningTurn(self._memory, Reach(log.sid, log.length + 1))
        running_turn.set(self._turn)

    @property
    def warning(self) -> str | None:
        return self._turn.warning

    def with_what_tools_found(self, quotations: list[Quotation]) -> list[Quotation]:
        """Each passage once, oldest first."""
        places = {(q.session_id, q.event_id, q.start): q for q in [*quotations, *self._turn.found]}
        return sorted(places.values(), key=lambda quotation: quotation.timestamp)

    async def _hidden_meaning(self, query: Query, hidden: HiddenContents) -> dict[int, float]:
        positions = self._window.positions
        places = {id: positions[e.id] for id, e in hidden.unchanged.items() if e.id in positions}
        if not places:
            return {}
        log, evidence = self._log, Evidence()
        reach = Reach(log.sid, max(places.values()) + 1, crosses=False)
        search = Search(self._memory, query, reach, self._recall.embedder)
        self._turn.warning = await search.add_meaning(evidence) or self.warning
        ids = {id: Span(log.sid, place, place).ids[0] for id, place in places.items()}
        return {id: evidence.meaning[its] for id, its in ids.items() if its in evidence.meaning}

    async def _with_hidden(
        self, query: Query, older: Found, hidden: HiddenContents, session_id: str
    ) -> Found:
        matches = hidden.matches(query)
        meaning = {}
        if self._recall.embedder and not older.is_words_alone:
            meaning = await self._hidden_meaning(query, hidden)
        if not (meaning or any(matches.values())):
            return older
        known = older.evidence
        evidence = replace(
            known,
            events=max(known.events, len(hidden.texts)),
            words={word: known.words.get(word, {}) | own for word, own in matches.items()},
            meaning=known.meaning | meaning,
        )
        ranking = rank(evidence)
        best = [id for id in [*ranking.pinned, *ranking.scores] if hidden.texts.get(id)]
        own = {id: hidden.candidate(id, session_id) for id in best[:_MOST_HIDDEN_CANDIDATES]}
        return Found(evidence, ranking, older.candidates | own)

    async def _without_deleted(self, candidates: dict[int, Candidate]) -> dict[int, Candidate]:
        """The index's are checked already, but `delete_memory` may name an event of the window."""
        log, positions = self._log, self._window.positions
        if not any(each.message.id in positions for each in candidates.values()):
            return candidates
        extent = await self._memory.extent(log.sid)
        deleted = {span.first for span in extent.unrecalled}
        return {i: c for i, c in candidates.items() if positions.get(c.message.id) not in deleted}

    async def passages(
        self, message: str, fitted: Fitted, older: Found, invocation: InvocationContext
    ) -> list[Passage]:
        """The best of the older events and of the hidden contents."""
        self._turn.warning = older.warning or self.warning
        events = invocation.session.events
        may_quote = events and self._recall.tokens and (older.candidates or fitted.hidden)
        if not (may_quote and (query := query_for(message))):
            return []
        found = older
        if fitted.hidden and query.words:
            hidden = HiddenContents(fitted.hidden, events)
            found = await self._with_hidden(query, older, hidden, invocation.session.id)
        ranking = found.ranking
        if found.candidates and (forms := routine_words(query, fitted.history)):
            words = dict(found.evidence.words)
            for word, form in forms.items():
                counted = outside_form(form, found.candidates)
                words[word] = {id: words[word][id] for id in counted if id in words[word]}
            ranking = rank(replace(found.evidence, words=words, meaning={}))
        if not (ranking.scores and found.candidates):
            return []
        candidates = await self._without_deleted(found.candidates)
        shown = list(map(text_in_request, fitted.contents()))
        room = fitted.recall_room - CONTENT_FRAME
        return choose(query, ranking, candidates, room, shown, is_brief=self._is_brief)
