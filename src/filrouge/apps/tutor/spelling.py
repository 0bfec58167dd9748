"""Whether a typed answer is the expected one: words are forgiven a little, code and numbers not."""

import builtins
import keyword
import re
import unicodedata
from decimal import Decimal
from typing import Literal

from rapidfuzz.distance import OSA

from filrouge.kit import texts

Likeness = Literal["same", "misspelt", "different"]

_SHORTEST_WITH_TYPO = 5
_MOST_TYPOS = 2

_PUNCTUATION = str.maketrans("’‘“”−–", "''\"\"--")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_CODE = re.compile(r"[\[\]{}<>=_*+\\|`#$@^~]|\w\(|[a-z]{2}\.[a-z]{2}|\w::?\w|(^|\s)[-./]+[^\W\d]")
_CODE_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|[\w.]+|(?<!\S)--?[A-Za-z][\w-]*|[-+*/<>=!]=|[-=<]>|\*\*|//|&&|\|\||\S"""
)
_CAMEL_CASE = re.compile(r"[a-z]+[A-Z]\w*|[A-Z]\w+Error")
_ABOUT_CODE = re.compile(r"python|sql|\bcode\b|keyword|mot-cl[ée]|`|\w\(\)", re.IGNORECASE)
_PYTHON_NAMES = {*keyword.kwlist, *dir(builtins), *dir(str), *dir(list), *dir(dict), *dir(set)}
_SQL = re.compile(
    r"(select|insert|update|delete|create|alter|drop|truncate|where|having|group by|order by"
    r"|distinct|limit|offset|union|intersect|between|like|exists|commit|rollback|join"
    r"|(inner|left|right|full|cross)( outer)? join|count|sum|avg|coalesce|null|is null)\b",
    re.IGNORECASE,
)
_ROMAN = re.compile("m{0,3}(cm|cd|d?c{0,3})(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
# Numbers keep their sign and separators; of other punctuation, only what changes a quantity stays.
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,/:]\d+)*|[^\s\d!-/:-@\[-`{-~«»…¿¡—]+|%")


def fold(text: str) -> str:
    """Without case, accents or extra spaces. `x²` is not `x2`, and Turkish `ı` is not `i`."""
    return "ı".join(texts.fold(part, texts.is_accent, "NFD") for part in tidy(text).split("ı"))


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_PUNCTUATION).split())


def readings(text: str) -> list[Decimal]:
    """The numbers that `text` can mean: "1,500" is one and a half, or fifteen hundred."""
    text = re.sub(r"(?<=\d) (?=\d{3}(?!\d))", "", tidy(text))
    forms = [text.replace(",", ".")]
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        forms.append(text.replace(",", ""))
    return [Decimal(form) for form in forms if _NUMBER.fullmatch(form)]


def compare(typed: str, expected: str, context: str = "") -> Likeness:
    """`context` is text around the question, which tells `range` the function from the word."""
    typed, expected = tidy(typed), tidy(expected)
    about_code = bool(_ABOUT_CODE.search(context))
    if values := readings(expected):
        same = typed.replace(",", ".") == expected.replace(",", ".")
        # In code 3.0 is not 3, and a leading zero makes an identifier.
        if not about_code and not re.match(r"0\d", expected):
            same = same or bool(set(values) & set(readings(typed)))
        return "same" if same else "different"
    if is_code(expected, about_code):
        any_case = _SQL.match(expected.strip("`")) or expected.isupper()
        same = _as_code(typed, bool(any_case)) == _as_code(expected, bool(any_case))
        return "same" if same else "different"
    if typed.casefold() == expected.casefold():
        return "same"
    # A remark in brackets need not be typed.
    forms = {expected, re.sub(r" \([^()]*\)", "", expected)}
    return "misspelt" if any(_same_words(typed, form) for form in forms) else "different"


def is_code(text: str, about_code: bool) -> bool:
    if _CODE.search(text) or _CAMEL_CASE.fullmatch(text) or not any(map(str.isalpha, text)):
        return True
    return about_code and bool(text in _PYTHON_NAMES or _SQL.match(text))


def _as_code(text: str, any_case: bool) -> list[str]:
    """Its tokens: spaces between them are free, and so is the kind of quote."""
    tokens = _CODE_TOKEN.findall(text.strip("`; "))
    return [
        f"'{token[1:-1]}'" if token[0] in "'\"" else token.casefold() if any_case else token
        for token in tokens
    ]


def _same_words(typed: str, expected: str) -> bool:
    given, wanted = _TOKEN.findall(fold(typed)), _TOKEN.findall(fold(expected))
    if _numbers(given) != _numbers(wanted):
        return False
    if "".join(given).replace(",", ".") == "".join(wanted).replace(",", "."):
        return True
    if len(given) != len(wanted):
        return False
    slips = [(a, b) for a, b in zip(given, wanted, strict=True) if a != b and not _numbers([b])]
    return len(slips) <= _MOST_TYPOS and all(_is_typo(a, b) for a, b in slips)


def _numbers(tokens: list[str]) -> list[str]:
    return [token.replace(",", ".") for token in tokens if token[-1].isdigit()]


def _is_typo(typed: str, word: str) -> bool:
    if len(word) < _SHORTEST_WITH_TYPO or _ROMAN.fullmatch(word):
        return False
    return OSA.distance(typed, word, score_cutoff=1) <= 1
