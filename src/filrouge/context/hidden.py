"""The contents that a request has cut, as candidates for recall.

They are in the window, so the callbacks have seen them, and only what those left may be quoted.
Their ids are their numbers in the list, from 1, which no stored message has.
"""

import functools
from collections.abc import Sequence

from google.adk.events import Event
from google.genai import types

from filrouge.adk.requests import relayed_parts
from filrouge.events.words import searchable_text
from filrouge.memory.postings import Postings, posting_of, recallable_text
from filrouge.memory.query import Query
from filrouge.memory.quoting import Candidate
from filrouge.memory.terms import split, weighted_terms
from filrouge.store import Message

_LONGEST_REMEMBERED = 2_000
_remembered_terms = functools.lru_cache(maxsize=1024)(weighted_terms)


def text_in_request(content: types.Content) -> str:
    relayed = relayed_parts(content)
    return recallable_text(types.Content(parts=relayed) if relayed else content)


class HiddenContents:
    """Those of one request, with the events of the session that they came from."""

    def __init__(self, contents: Sequence[types.Content], events: Sequence[Event]) -> None:
        self.texts = dict(enumerate(map(text_in_request, contents), 1))
        self._events = events

    @functools.cached_property
    def _event_texts(self) -> list[str]:
        return [searchable_text(event.content) for event in self._events]

    @functools.cached_property
    def _event_words(self) -> list[set[str]]:
        return [set(split(text[:1000])) for text in self._event_texts]

    @functools.cached_property
    def unchanged(self) -> dict[int, Event]:
        """The event of each content that still has its text."""
        found, start = {}, 0
        texts = self._event_texts
        for id, text in self.texts.items():
            if text and text in texts:  # a text may be repeated, so look after the one before
                start = texts.index(text, start if text in texts[start:] else 0) + 1
                found[id] = self._events[start - 1]
        return found

    def _source_of(self, id: int) -> Event:
        """ADK or a callback may have changed its words a little."""
        if id in self.unchanged:
            return self.unchanged[id]
        words = set(split(self.texts[id][:1000]))
        likeness = [len(words & its) / (len(words | its) or 1) for its in self._event_words]
        return self._events[likeness.index(max(likeness))]

    def candidate(self, id: int, session_id: str) -> Candidate:
        event = self._source_of(id)
        message = Message.model_construct(
            id=event.id, author=event.author, timestamp=event.timestamp, content=event.content
        )
        return Candidate(session_id, message, self.texts[id])

    def matches(self, query: Query) -> dict[str, Postings]:
        """For each word of the query, as the index would give them."""
        found: dict[str, Postings] = {word: {} for word in query.words}
        for id, text in self.texts.items():
            terms = (_remembered_terms if len(text) < _LONGEST_REMEMBERED else weighted_terms)(text)
            posting = None
            for word, wanted in query.words.items():
                if weight := max(terms.get(term, 0) for term in wanted):
                    posting = posting or posting_of(self.candidate(id, "").message, text)
                    found[word][id] = posting | weight
        return found
