"""Text without case or accents, for comparing and searching.

The store's search index and the shop's hold what `fold` returns, so it must never change.
"""

import unicodedata
from collections.abc import Callable
from typing import Literal

_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def is_accent(character: str) -> bool:
    """Whether it is a Latin, Greek or Cyrillic mark. Other scripts' marks can be letters."""
    return "\u0300" <= character <= "\u036f"


def fold(
    text: str, drop: Callable[[str], object] = is_mark, form: Literal["NFKD", "NFD"] = "NFKD"
) -> str:
    """The text in lower case, with `œ` as `oe`, less the marks that `drop` picks.

    NFKD reads `x²` as `x2`, and NFD keeps them apart.
    """
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize(form, text).casefold().translate(_LIGATURES)
    return letters.translate({ord(c): None for c in set(letters) if drop(c)})
