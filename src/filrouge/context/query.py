"""The words of a message that recall looks for, and the ranking of what has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from google.genai import types

from filrouge.context.layout import opens_exchange
from filrouge.events.words import text_of, words_of

MAX_QUERY_WORDS = 32
MAX_CANDIDATES = 15
_ROUTINE_SAMPLE = 8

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


def _routine(message: str, history: Sequence[types.Content]) -> set[str]:
    """The words that this message and nearly all the latest share, as in "Explain point 12".

    They say nothing of its subject, and would bring quotations to every turn.
    """
    texts = (text_of(content) for content in history[-50:] if opens_exchange(content))
    latest = [text for text in texts if text != message][-_ROUTINE_SAMPLE:]
    counts = Counter(word for text in latest for word in words_of(text[:1000]))
    shared = {word for word, count in counts.items() if count >= max(len(latest) - 1, 3)}
    return shared if shared <= set(words_of(message)) else set()


def query_for(message: str, history: Sequence[types.Content]) -> list[str]:
    ignored = _TOO_COMMON | _routine(message, history)
    words = [word for word in words_of(message) if word not in ignored]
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
