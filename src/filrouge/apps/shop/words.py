"""The search index: for each word, the items that have it.

It is a plain table, so SQLite and PostgreSQL rank alike and need no extension. A posting is one
integer: the item's number, whether it is hidden, and how much the word says about the item.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from filrouge.apps.shop.rules import Item
from filrouge.kit import texts

NUMBER_SHIFT = 8
HIDDEN = 0x80
WEIGHT = 0x7F

_WEIGHT_OF_DESCRIPTION = 20
_WEIGHT_OF_KEYWORD = 35
_WEIGHT_OF_SKU = 50
_WEIGHT_OF_NAME = 120

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d{{1,40}}|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]{{1,40}}")
_COMPOUND = re.compile(r"(?<![a-z])([a-z]{1,2})-([a-z]{2,20})")


def fold(text: str) -> str:
    """The text as the index and the SKUs made from names hold it."""
    return texts.fold(text, texts.is_accent)


def split(text: str) -> list[str]:
    """The text's distinct words, folded, in the singular."""
    return list(dict.fromkeys(map(_singular, _WORD.findall(fold(text)))))


def listed(text: str) -> frozenset[str]:
    """A list of words, written as a paragraph."""
    return frozenset(text.split())


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] in "sx" and word[-2] != "s" else word


# Variants repeat their product's description.
_split_shared = functools.lru_cache(maxsize=64)(split)


def of_name(name: str) -> list[str]:
    """With "T-shirt" and "Wi-Fi" also as one word, since they are typed so."""
    return split(name) + [_singular(a + b) for a, b in _COMPOUND.findall(fold(name))]


def postings(number: int, item: Item) -> dict[str, int]:
    base = number << NUMBER_SHIFT | (HIDDEN if item.hidden else 0)
    length = min(len(split(item.name)), 20)
    found = dict.fromkeys(_split_shared(item.description), base | _WEIGHT_OF_DESCRIPTION)
    found |= dict.fromkeys(_split_shared(item.keywords), base | _WEIGHT_OF_KEYWORD)
    found |= dict.fromkeys(split(item.sku), base | _WEIGHT_OF_SKU)
    # The shorter the name, the more each of its words says.
    return found | dict.fromkeys(of_name(item.name), base | _WEIGHT_OF_NAME - length)


def by_word(items: Iterable[tuple[int, Item]]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for number, item in items:
        for word, posting in postings(number, item).items():
            index[word].append(posting)
    return index


def letters(word: str) -> int:
    """The length under which a word is filed for spelling; a number has no near misses."""
    return 0 if word.isdigit() else len(word)
