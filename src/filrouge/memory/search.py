"""One search of a user's memory: from a query to the messages that may be quoted."""

import logging
from dataclasses import dataclass, field

from filrouge.errors import StoreUnavailable
from filrouge.memory.embedders import EmbedderChoice, embedder_for
from filrouge.memory.postings import Postings, index_words, text_to_recall, unpacked
from filrouge.memory.query import Query
from filrouge.memory.quoting import Candidate
from filrouge.memory.ranking import MOST_MATCHES, Evidence, Ranking, rank
from filrouge.memory.terms import speaker_term, split
from filrouge.store import SEQ_MASK, Extent, Message, Span, UserMemory

_TOKENS_A_CANDIDATE = 12  # some will be repeats, or too long for the room that is left
_LEAST_CANDIDATES, _MOST_CANDIDATES = 30, 2_000
_LAST_MESSAGES = 40
# How close in meaning the best message must be to a query that is personal, and to any other.
_CLOSE_TO_PERSONAL, _CLOSE = 0.15, 0.35
_LEAST_COVERAGE = 0.6
_FAILED = "Recall used words alone: the embedder failed"

logger = logging.getLogger("filrouge.memory")


@dataclass(frozen=True)
class Reach:
    """What a search may find: a conversation's events before a position, and perhaps the others."""

    sid: int | None = None
    before: int = 0
    crosses: bool = True

    @property
    def only(self) -> int | None:
        return None if self.crosses else self.sid

    @property
    def own_later(self) -> range:
        """The ids of the conversation's own events that are out of reach."""
        return Span(self.sid, self.before, SEQ_MASK).ids if self.sid else range(0)


@dataclass
class Found:
    """The evidence for a query, its ranking, and the best messages."""

    evidence: Evidence = field(default_factory=Evidence)
    ranking: Ranking = field(default_factory=lambda: Ranking({}, set(), [], 0))
    candidates: dict[int, Candidate] = field(default_factory=dict)
    warning: str | None = None

    @property
    def is_words_alone(self) -> bool:
        """Whether the embedder has just failed, so that asking it again would only cost time."""
        return (self.warning or "").startswith(_FAILED)


class Search:
    """A query, within its reach. Nothing that guarantee R1 excludes gets past `_visible`."""

    def __init__(
        self, memory: UserMemory, query: Query, reach: Reach, embedder: EmbedderChoice | None
    ) -> None:
        self._memory, self._query, self._reach, self._embedder = memory, query, reach, embedder
        self._barred: set[int] = set()
        self._later = reach.own_later
        self._is_asked = False

    def _is_visible(self, id: int) -> bool:
        return id not in self._barred and id not in self._later

    def _visible(self, postings: Postings) -> Postings:
        for id in self._barred.intersection(postings) if self._barred else ():
            del postings[id]
        return postings

    async def _words(self, extent: Extent) -> Evidence:
        memory, query, reach = self._memory, self._query, self._reach
        evidence = Evidence(extent.events, extent.sources)
        if query.is_about_last_time and reach.crosses:
            if latest := await memory.latest_conversation(reach.sid):
                evidence.dates.append(
                    self._visible({id: id for id in latest.ids[-_LAST_MESSAGES:]})
                )
            return evidence
        if not query.terms:
            return evidence
        await index_words(memory, reach.only, extent, self._later)
        blobs = await memory.postings(sorted(query.terms), reach.only)
        if reach.only is not None:
            within = [Span(reach.only, 1, reach.before - 1).ids]
        else:
            within = [range(-(2**63), self._later.start), range(self._later.stop, 2**63)]

        def having(terms: list[str]) -> Postings:
            return self._visible(unpacked((blob for t in terms for blob in blobs[t]), within))

        evidence.words = {word: having(terms) for word, terms in query.words.items()}
        evidence.dates = list(filter(None, map(having, query.dates)))
        evidence.speakers = {n: said for n in query.names if (said := having([speaker_term(n)]))}
        return evidence

    async def add_meaning(self, evidence: Evidence) -> str | None:
        """Return a warning if it is missing or partial. Words work all the same."""
        if self._embedder is None or not self._query.words:
            return None
        from filrouge.memory.meaning import Meaning

        try:
            meaning = Meaning(self._memory, embedder_for(self._embedder), self._reach.only)
            text = self._query.as_said_by(evidence.speakers)
            near = await meaning.likeness(text, self._barred, self._later, MOST_MATCHES)
        except StoreUnavailable:
            raise
        except Exception as error:
            cause = "no answer in time" if isinstance(error, TimeoutError) else str(error)
            warning = f"{_FAILED} ({cause or repr(error):.300})."
            logger.warning(warning)
            return warning
        if near.closeness >= (_CLOSE_TO_PERSONAL if self._is_personal(evidence) else _CLOSE):
            evidence.meaning = near.deviations
        if near.waiting:
            return f"Recall used words alone for {near.waiting:,} events that are being embedded."
        return None

    def _is_personal(self, evidence: Evidence) -> bool:
        """Whether someone asked, or the query is about the user, the past or a name they used."""
        query = self._query
        later_names = (name for name in query.names if split(query.text)[0] != name)
        is_named = bool(evidence.speakers) or any(map(evidence.words.get, later_names))
        return self._is_asked or query.is_personal or query.is_about_last_time or is_named

    def _is_relevant(self, evidence: Evidence, ranking: Ranking) -> bool:
        """A general question that shares a word or two with something once said is not about it."""
        is_close = bool(evidence.meaning) or ranking.coverage >= _LEAST_COVERAGE
        return is_close or self._is_personal(evidence)

    async def find(self, tokens: int, *, is_asked: bool = True) -> Found:
        """Enough candidates to fill so many tokens. Unless someone asked, they must be relevant."""
        self._is_asked = is_asked
        extent = await self._memory.extent(self._reach.only)
        others = [span for span in extent.kept_out if span.sid != self._reach.sid]
        self._barred = {id for span in [*extent.unrecalled, *others] for id in span.ids}
        evidence = await self._words(extent)
        warning = await self.add_meaning(evidence)
        ranking = rank(evidence)
        if self._reach.crosses and not self._is_relevant(evidence, ranking):
            own = Span(self._reach.sid or 0, 1, SEQ_MASK).ids
            for word, postings in evidence.words.items():
                evidence.words[word] = {id: postings[id] for id in postings if id in own}
            ranking = rank(evidence)
        count = min(max(tokens // _TOKENS_A_CANDIDATE, _LEAST_CANDIDATES), _MOST_CANDIDATES)
        best = [*ranking.pinned, *filter(self._is_visible, ranking.scores)][:count]
        bodies = await self._memory.bodies_with_ids(set(best)) if best else {}
        candidates = {}
        for id, (session_id, body) in sorted(bodies.items()):
            message = Message.model_validate_json(body)
            if text := text_to_recall(message):
                candidates[id] = Candidate(session_id, message, text)
        return Found(evidence, ranking, candidates, warning)
