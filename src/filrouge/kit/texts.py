"""The applications' two languages, and their fixed texts."""

import locale
import os
from typing import Any, Literal

from filrouge.folding import fold, is_accent

__all__ = [
    "Language",
    "Texts",
    "choose_language",
    "fold",
    "is_accent",
    "language_in",
    "local_number",
]

Language = Literal["en", "fr"]
_FRENCH_MARKS = str.maketrans(", .", "\xa0\xa0,")


def choose_language(option: str | None = None) -> Language:
    """The language that `option` names, else the locale's. English unless that is French."""
    # POSIX order: LC_ALL overrides LC_MESSAGES, which overrides LANG.
    variables = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = option or next(filter(None, variables), None) or locale.getlocale()[0] or ""
    return "fr" if name.lower().startswith("fr") else "en"


def language_in(state: Any, default: Language) -> Language:
    """The conversation's language: its state's `lang`, or `default` if that is neither of ours."""
    chosen = state.get("lang")
    return "fr" if chosen == "fr" else "en" if chosen == "en" else default


def local_number(english: str, lang: str) -> str:
    """A number as the language writes it: `1,234.5` is `1 234,5` in French, on one line."""
    return english.translate(_FRENCH_MARKS) if lang == "fr" else english


class Texts:
    """Fixed texts by name, each an (English, French) pair of `str.format` templates.

    >>> TEXTS = Texts(hello=("Hello, {name}.", "Bonjour, {name}."))
    >>> TEXTS("fr", "hello", name="Ada")
    'Bonjour, Ada.'
    """

    def __init__(self, /, **pairs: tuple[str, str]) -> None:
        self.pairs = pairs

    def __call__(self, lang: str, key: str, /, **values: object) -> str:
        english, french = self.pairs[key]
        return (french if lang == "fr" else english).format(**values)
