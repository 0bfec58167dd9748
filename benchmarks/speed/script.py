"""What is said in every conversation. A turn is a message, a call, its result and an answer."""

import itertools
import random

EVENTS_PER_TURN = 4
ANSWER = "Done. I have added it to your list."
CALL, RESULT = 'add({"item": "tea"})', '{"count": 1}'  # as the prompt cache counts them for all

_random = random.Random(0)
_WORDS = ["".join(_random.choices("abcdefghijklmnopqrtuvwxyz", k=6)) for _ in range(5000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def message() -> str:
    """Eight words, some common and some rare, so that recall has real work to do."""
    return " ".join(_random.choices(_WORDS, cum_weights=_ZIPF, k=8))
