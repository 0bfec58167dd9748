"""Whether a typed answer is the expected one: words are forgiven a little, code and numbers not."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import Literal

from rapidfuzz.distance import OSA

from filrouge.apps.tutor.forms import forms, split_article
from filrouge.apps.tutor.notation import in_ascii
from filrouge.kit import texts

# A "variant" is a form that the answer allows, such as "chien" for "le chien".
Likeness = Literal["same", "variant", "misspelt", "different"]

_SHORTEST_WITH_TYPO = 5
_MOST_TYPOS = 2

_PUNCTUATION = str.maketrans("’‘“”−–", "''\"\"--")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_CODE_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|[\w.]+|(?<!\S)--?[A-Za-z][\w-]*|[-+*/<>=!]=|[-=<]>|\*\*|//|&&|\|\||\S"""
)
_SQL = re.compile(
    r"(select|insert|update|delete|create|alter|drop|truncate|where|having|group by|order by"
    r"|distinct|limit|offset|union|intersect|between|like|exists|commit|rollback|join"
    r"|(inner|left|right|full|cross)( outer)? join|count|sum|avg|coalesce|null|is null)\b",
    re.IGNORECASE,
)
_ROMAN = re.compile("m{0,3}(cm|cd|d?c{0,3})(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
# Numbers keep their sign and separators. Of other signs, those stay that change the meaning.
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,/:]\d+)*|[^\s\d!-/:-@\[-`{-~«»…¿¡—]+|[%+*=<>^#$@\\|~]")
_FORMULA = re.compile(
    r"[+*=<>^_]|^[\[{]|^\([^()]*,[^()]*\)$"
    r"|\b(\d*[a-z]|\d+(?= ?[-/] ?\d*[a-z]\b)) ?[-/] ?(\d*[a-z]|\d+)\b"
)
_ASKS_FOR_ARTICLE = re.compile(r"\b(articles?|gender|genre|artikel)\b", re.IGNORECASE)


def fold(text: str) -> str:
    """Without case, accents or extra spaces. `x²` is not `x2`, and Turkish `ı` is not `i`."""
    return "ı".join(texts.fold(part, texts.is_accent, "NFD") for part in tidy(text).split("ı"))


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_PUNCTUATION).split())


def words_in(text: str) -> list[str]:
    """Its words, folded."""
    return re.findall(r"[^\s!-/:-@\[-`{-~«»…¿¡—]+", fold(text))


def readings(text: str) -> list[Decimal]:
    """The numbers that `text` can mean: "1,500" is one and a half, or fifteen hundred."""
    text = re.sub(r"(?<=\d) (?=\d{3}(?!\d))", "", tidy(text))
    written = [text.replace(",", ".")]
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        written.append(text.replace(",", ""))
    return [Decimal(form) for form in written if _NUMBER.fullmatch(form)]


def compare_code(typed: str, expected: str) -> Likeness:
    """Exact, but for spaces between tokens, the kind of quote, and the case of SQL."""
    typed, expected = tidy(typed), tidy(expected)
    if readings(expected):  # 3.0 is not 3
        return "same" if typed.replace(",", ".") == expected.replace(",", ".") else "different"
    any_case = bool(_SQL.match(expected.strip("`"))) or expected.isupper()
    return "same" if _as_code(typed, any_case) == _as_code(expected, any_case) else "different"


def compare(typed: str, expected: str, prompt: str = "", others: Collection[str] = ()) -> Likeness:
    """As a teacher would. `others` are the bank's other answers: none of them is a typo."""
    typed, expected = tidy(typed), tidy(expected)
    if values := readings(expected):
        same = typed.replace(",", ".") == expected.replace(",", ".")
        if not re.match(r"0\d", expected):  # a leading zero makes an identifier
            same = same or bool(set(values) & set(readings(typed)))
        return "same" if same else "different"
    typed, expected = in_ascii(typed), in_ascii(expected)
    if _is_written_so(typed, expected):
        return "same"
    pairs = [(typed, form) for form in forms(expected)]
    if not _ASKS_FOR_ARTICLE.search(prompt):
        pairs += filter(None, [_without_articles(*pair) for pair in pairs])
    if any(_is_written_so(*pair) for pair in pairs):
        return "variant"
    rivals = {form for other in others for form in forms(in_ascii(tidy(other)))}
    rivals |= {split_article(form)[1] for form in rivals}
    taken = {word for form in rivals for word in words_in(form)}
    near = (_same_words(*pair, taken) and not _is_rival(*pair, rivals) for pair in pairs)
    return "misspelt" if any(near) else "different"


def _is_written_so(typed: str, form: str) -> bool:
    """Case is free, but for a capital inside a word, as in pH."""
    if typed.casefold() != form.casefold():
        return False
    inner = (at for at in range(1, len(form)) if form[at].isupper() and form[at - 1].isalnum())
    return all(typed[at : at + 1] == form[at] for at in inner) and not _shifts_case(typed, form)


def _shifts_case(typed: str, form: str) -> bool:
    """In a symbol, a capital where there is none: CO for Co."""
    return len(form) <= 3 and typed != form and not form.islower() and not typed.islower()


def _without_articles(typed: str, form: str) -> tuple[str, str] | None:
    """Either may lack its article, but "la chien" is not "le chien"."""
    (given, typed_rest), (wanted, form_rest) = split_article(typed), split_article(form)
    if given and wanted:
        return (typed_rest, form_rest) if given & wanted else None
    return (typed_rest, form_rest) if given or wanted else None


def _is_rival(typed: str, form: str, rivals: set[str]) -> bool:
    """Whether an accent or a capital makes it another of the bank's answers: ou, où; MW, mW."""
    if typed.casefold() == form.casefold():
        return typed in rivals and _shifts_case(typed, form)
    accents_differ = fold(typed) == fold(form)
    return accents_differ and typed.casefold() in {rival.casefold() for rival in rivals}


def _as_code(text: str, any_case: bool) -> list[str]:
    tokens = _CODE_TOKEN.findall(text.strip("`; "))
    return [
        f"'{token[1:-1]}'" if token[0] in "'\"" else token.casefold() if any_case else token
        for token in tokens
    ]


def _same_words(typed: str, expected: str, taken: set[str]) -> bool:
    given, wanted = (_TOKEN.findall(fold(text)) for text in (typed, expected))
    if not wanted or _FORMULA.search(expected):  # every sign counts
        typed, expected = typed.removesuffix("."), expected.removesuffix(".")
        return _as_code(typed, any_case=True) == _as_code(expected, any_case=True) or (
            bool(wanted) and "".join(fold(typed).split()) == "".join(fold(expected).split())
        )
    if _numbers(given) != _numbers(wanted):
        return False
    if "".join(given).replace(",", ".") == "".join(wanted).replace(",", "."):
        return True
    if len(given) != len(wanted):
        return False
    slips = [(a, b) for a, b in zip(given, wanted, strict=True) if a != b and not _numbers([b])]
    return len(slips) <= _MOST_TYPOS and all(_is_typo(a, b) and a not in taken for a, b in slips)


def _numbers(tokens: list[str]) -> list[str]:
    return [token.replace(",", ".") for token in tokens if token[-1].isdigit()]


def _is_typo(typed: str, word: str) -> bool:
    if len(word) < _SHORTEST_WITH_TYPO or _ROMAN.fullmatch(word):
        return False
    return OSA.distance(typed, word, score_cutoff=1) <= 1
