"""Which items a customer's words name. A word that fits none of them is never passed over."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from filrouge.apps.shop import words
from filrouge.apps.shop.assistant.phrases import FILLERS
from filrouge.apps.shop.assistant.wishes import Wish
from filrouge.apps.shop.language import plain
from filrouge.apps.shop.rules import Item

_NAME, _LABEL, _MENTION, _GUESS = 4, 3, 2, 1
_SURE_TYPO = 7  # in a shorter word, one letter makes another word: "table", "cable"


@dataclass(frozen=True)
class Named:
    """The items that fit best, and the words that none of them has."""

    items: Sequence[Item] = ()
    unknown: Sequence[str] = ()
    is_by_name: bool = False  # and not by a near miss, or a word deep in a description


def named(wish: Wish, candidates: Iterable[Item]) -> Named:
    terms = words.split(" ".join(wish.words))
    fits = [(item, [_fit(term, places) for term in terms]) for item, places in _read(candidates)]

    def rank(each: list[int]) -> tuple[int, int]:
        return sum(map(bool, each)), sum(each)

    best = max((each for _, each in fits), key=rank, default=[])
    if not any(best):
        return Named(unknown=terms)
    items = [item for item, each in fits if rank(each) == rank(best)]
    # "Beanie" is the item of that very name, though "Beanie with Logo" has the word too.
    clause = set(words.split(wish.clause))
    whole = [i for i in items if any(_words(text) <= clause for text in (i.name, i.sku))]
    most = max((len(_words(item.name)) for item in whole), default=0)
    items = [item for item in whole if len(_words(item.name)) == most] or items
    unknown = [term for term, fit in zip(terms, best, strict=True) if not fit]
    return Named(items, unknown, max(best) >= _LABEL)


def _words(text: str) -> set[str]:
    return set(words.split(plain(text)))


def _read(items: Iterable[Item]) -> Iterable[tuple[Item, dict[str, int]]]:
    """Each item's words, with how much each says of what the item is."""
    for item in items:
        openings = (plain(each).split()[:2] for each in re.split(r"[.!]\s", item.description))
        subjects = " ".join(" ".join(two) for two in openings if two and two[0] not in FILLERS)
        places = dict.fromkeys(words.split(item.description), _MENTION)
        places |= dict.fromkeys(words.split(f"{subjects} {item.keywords} {item.sku}"), _LABEL)
        yield item, places | dict.fromkeys(words.of_name(item.name), _NAME)


def _fit(term: str, places: dict[str, int]) -> int:
    if term in places or words.letters(term) < 4:
        return places.get(term, 0)
    near = [fit for word, fit in places.items() if OSA.distance(term, word, score_cutoff=1) <= 1]
    if near and len(term) >= _SURE_TYPO:
        return max(near)
    # A French adjective agrees with its noun: "bleue" is "bleu".
    agreed = places.get(term.removesuffix("e"), 0) or places.get(term + "e", 0)
    return min(agreed, _MENTION) or (_GUESS if near else 0)
