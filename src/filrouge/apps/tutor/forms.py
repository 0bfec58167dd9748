"""The forms that an answer allows, as word lists write them: ami(e), small/little, to run."""

import re
from collections.abc import Iterator

_MOST_FORMS = 64
_LONGEST = 300  # a longer answer has one form

# Two articles agree if they share a class.
_CLASSES = {
    "en": "a an the",
    "verb": "to",
    "fr-m": "le l' un du",
    "fr-f": "la l' une",
    "fr-plural": "les des",
    "de-m": "der ein",
    "de-n": "das ein",
    "de-f": "die eine",
    "es-m": "el un",
    "es-f": "la una",
    "es-m-plural": "los unos",
    "es-f-plural": "las unas",
    "it-m": "il lo l' un uno",
    "it-plural": "gli",
}
_ARTICLES = {
    article: frozenset(name for name, members in _CLASSES.items() if article in members.split())
    for articles in _CLASSES.values()
    for article in articles.split()
}
_PART_OF_NAME = re.compile(
    r"(El|Los|Las|Des|Du|Il|Lo) [A-ZÀ-Ý]"
    r"|(?i:(a|la) (priori|posteriori|m[ai][jn](o|eu)r|flat|sharp)$)"
)
_PRONOUNS = "he she it him her his they il elle ils elles on er sie es él ella mon ma son sa ton ta"
_LITTLE_WORDS = {*_ARTICLES, *_PRONOUNS.split()} - {"a"}

_ADDED = "e|s|es|e?s|ne|le|se|te|re|sse|n|en|in|innen|r|a|d|ed|ing|ly"
# An ending that takes the place of another: acteur(trice), actif/ve.
_REPLACED = {
    "trice": "teur",
    "rice": "eur",
    "euse": "eu[rx]",
    "se": "(?<=eu)[rx]",
    "ve": "f",
    "ive": "if",
    "ère": "er",
    "ière": "ier",
    "enne": "en",
    "ienne": "ien",
    "aux": "al",
    "a": "o",
    "ce": "x",
    "que": "c",
    "ies": "y",
}
_ENDINGS = f"{_ADDED}|{'|'.join(_REPLACED)}|(?<=u.)x"
_ENDING = re.compile(
    rf"(?<=[^\W\d_]{{2}})(?:\(-?({_ENDINGS}|[a-zà-ÿ]{{2,4}})\)"
    rf"|(?:[·•]|/-?|, -| \(-)({_ENDINGS})\b\)?"
    r"|\.(e|ne|le|es|s)\b)"
)
_PREFIX = re.compile(r"(?<!\S)\(([^\W\d_]{1,6}[-']?)\)(?=[^\W\d_]{2})")
_INFIX = re.compile(r"(?<=[^\W\d_]{2})\(([a-z]{1,2})\)(?=[a-z])")
_REMARK = re.compile(r"(?<!\S)(?:\(([^()]*)\)|\[([^][]*)\])(?![^\s.,;!?])")
_WORD = r"[^\W\d_]{2,}(?:['-][^\W\d_]+)*"
_ALTERNATIVES = re.compile(rf"(?<![\w/.:]){_WORD}(?:/{_WORD})+(?![\w/^])")
# What follows "per", as in mg/dl.
_PER = re.compile(
    r"/(hr|hours?|heures?|min|minutes?|sec|seconde?s?|days?|jours?|years?|an|mol|[kmcd][glm])$",
    re.IGNORECASE,
)


def forms(answer: str) -> list[str]:
    """The answer as it is written, then each shorter or other form that it allows."""
    found = [answer]
    for form in found if len(answer) <= _LONGEST else ():
        for other in _next_forms(form):
            other = " ".join(other.split())
            if other not in found and any(map(str.isalnum, other)) and len(found) < _MOST_FORMS:
                found.append(other)
    return found


def split_article(text: str) -> tuple[frozenset[str], str]:
    """The classes of the article that opens a text, if one does, and what follows it."""
    found = re.fullmatch(r"(?i)(l'|\w+(?= )) ?([^\W\d_].*)", text)
    if not found or found[1].lower() not in _ARTICLES or _PART_OF_NAME.match(text):
        return frozenset(), text
    return _ARTICLES[found[1].lower()], found[2]


def _next_forms(text: str) -> Iterator[str]:
    """The forms that settle the first mark of a choice."""
    if found := _ENDING.search(text):
        stem, rest, ending = text[: found.start()], text[found.end() :], found[found.lastindex or 0]
        yield stem + rest
        yield _with_ending(stem, ending) + rest
    elif found := _PREFIX.search(text) or _INFIX.search(text):
        yield from (text[: found.start()] + part + text[found.end() :] for part in ("", found[1]))
    elif re.search(r"[+*=<>^]", text):  # a formula has one form
        return
    elif (found := _REMARK.search(text)) and found[0] != text:  # (1, 2) is no remark
        before, after = text[: found.start()], text[found.end() :]
        yield before.rstrip() + after
        yield before + found[found.lastindex or 0] + after
    elif len(parts := text.split(" / ")) > 1:
        if all(re.search(_WORD, part) for part in parts) and not _PER.search("/".join(parts)):
            yield from parts
    elif found := _ALTERNATIVES.search(text):
        yield from _either(text, found)


def _with_ending(stem: str, ending: str) -> str:
    replaced = re.search(f"{_REPLACED[ending]}$", stem) if ending in _REPLACED else None
    return (stem[: replaced.start()] if replaced else stem) + ending


def _either(text: str, found: re.Match[str]) -> Iterator[str]:
    words = found[0].split("/")
    if all(word.isupper() for word in words) or _PER.search(found[0]):  # TCP/IP, mg/dl
        return
    for word in words:
        yield text[: found.start()] + word + text[found.end() :]
    # "to leave/to go out" has whole alternatives, but "he/she is" has not.
    wholes = text.split("/")
    if max(len(whole.split()) for whole in wholes) <= 3:
        yield from (whole for whole in wholes if whole.split()[-1].lower() not in _LITTLE_WORDS)
