"""The words of a message that recall looks for, and the ranking of what has them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from google.genai import types

from filrouge.context.layout import opens_exchange
from filrouge.events.words import text_of, words_of

MAX_QUERY_WORDS = 32
MAX_CANDIDATES = 15
_ROUTINE_SAMPLE = 100

_TOO_COMMON = frozenset(
    words_of(
        "a about again an and any are as at be but by can could did do does for from had has have"
        " he her him his how i if in is it its me my no not of on or our please remember remind s"
        " said say she so t tell that the their them then there they this to told us was we were"
        " what when where which who why will with would yes you your"
        " à ai as au aux avec c ce ces cette comment d dans de des dis dit du elle en est et était"
        " il ils j je l la le les leur lui m ma mais mes moi mon n ne nous on ou par pas pour qu"
        " que quel quelle qui quoi rappelle sa se ses si son sont sur ta te tes toi ton tu un une"
        " vos votre vous y"
    )
)


def routine_words(message: str, history: Sequence[types.Content]) -> dict[str, set[str]]:
    """The words of a form that the user repeats, as in "Explain point 12", each with that form.

    They say nothing of the subject, and would bring quotations to every turn.
    """
    own = set(words_of(message))
    texts = (text_of(content) for content in history[-_ROUTINE_SAMPLE:] if opens_exchange(content))
    questions = [own.intersection(words_of(text[:1000])) for text in texts if text != message]
    forms = {}
    for word in own.intersection(query_for(message)):
        if len(alike := [words for words in questions if word in words]) > 1:
            forms[word] = own.intersection(*alike)
    return {word: form for word, form in forms.items() if 2 * len(form) >= len(own)}


def query_for(message: str) -> list[str]:
    words = [word for word in words_of(message) if word not in _TOO_COMMON]
    half = MAX_QUERY_WORDS // 2  # in a long message, the question comes first or last
    return words if len(words) <= MAX_QUERY_WORDS else words[:half] + words[-half:]


def best_first(matches: Iterable[Sequence[int]], counts: Iterable[int]) -> list[int]:
    """The best of the places that have each word, given how many in all have that word."""
    scores: dict[int, float] = defaultdict(float)
    for places, count in zip(matches, counts, strict=True):
        for place in places:
            scores[place] += count**-0.5  # a rare word counts for more
    ranked = sorted(scores, key=lambda place: (scores[place], place), reverse=True)
    # The earliest of the best is kept too: a fact comes before the many questions about it.
    earliest = [min(p for p in ranked if scores[p] == scores[ranked[0]])] if ranked else []
    return list(dict.fromkeys([*earliest, *ranked[:MAX_CANDIDATES]]))
