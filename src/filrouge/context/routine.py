"""Tells the words of a form that the user repeats, as in "Explain point 12".

They say nothing of the subject, and would bring quotations to every turn.
"""

from collections.abc import Mapping, Sequence

from google.genai import types

from filrouge.context.layout import opens_exchange
from filrouge.events.words import text_of
from filrouge.memory.query import Query
from filrouge.memory.quoting import Candidate
from filrouge.memory.terms import split

_SAMPLE = 100
_OPENING = 1000


def routine_words(query: Query, history: Sequence[types.Content]) -> dict[str, set[str]]:
    """Each of the query's words that belongs to such a form, with that form."""
    own = set(split(query.text))
    texts = (text_of(content) for content in history[-_SAMPLE:] if opens_exchange(content))
    questions = [own.intersection(split(text[:_OPENING])) for text in texts if text != query.text]
    forms = {}
    for word in query.words:
        if len(alike := [words for words in questions if word in words]) > 1:
            forms[word] = own.intersection(*alike)
    return {word: form for word, form in forms.items() if 2 * len(form) >= len(own)}


def outside_form(form: set[str], candidates: Mapping[int, Candidate]) -> set[int]:
    """Where a word of the form still counts: where the user said something else."""
    return {
        id
        for id, (_, message, text) in candidates.items()
        if message.author == "user" and not form.issubset(split(text[:_OPENING]))
    }
