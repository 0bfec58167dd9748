"""The terms under which a message is indexed: the stems of its words, its speaker and its date.

Each text is stemmed in its own language, and a search looks under both, so a query's language need
not be known. Stored indexes hold these terms: a change here needs a migration that empties them.
"""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime

from Stemmer import Stemmer

from filrouge.folding import fold
from filrouge.memory.vocabulary import ENGLISH_GRAMMAR, FRENCH_GRAMMAR, IRREGULAR

MAX_WORD_LENGTH = 40
# A term's weight in a message is stored as one byte, in these units.
UNIT_WEIGHT = 100
# BM25's two constants. A fixed usual length keeps a weight from depending on other messages.
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 1.2, 0.3, 16

_HAN = "\u3400-\u9fff"
# Thai, Lao, Burmese, Khmer, kana and Han; and Korean, which attaches its particles.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff{_HAN}\uac00-\ud7af"
_WORD = re.compile(f"[{_UNSPACED}]+|[^\\W_{_UNSPACED}]+")
_IS_UNSPACED, _ONE_HAN = re.compile(f"[{_UNSPACED}]"), re.compile(f"[{_HAN}]")
_ONLY_ENGLISH = ENGLISH_GRAMMAR - FRENCH_GRAMMAR
_ONLY_FRENCH = FRENCH_GRAMMAR - ENGLISH_GRAMMAR - {"comment", "par", "pour", "son", "ton"}
_LABEL = re.compile(r"(\w+)(?: \w+)?: ")  # a transcript names its speakers in its text
_ENGLISH, _FRENCH = Stemmer("english", 0), Stemmer("french", 0)


def split(text: str) -> list[str]:
    """The folded words of a text. A run of a script without spaces is one."""
    return _WORD.findall(unicodedata.normalize("NFC", fold(text)))


def pieces(word: str) -> list[str]:
    """With no spaces to split on: each pair of characters, and each Han character."""
    if word.isascii() or not _IS_UNSPACED.match(word):
        return [word[:MAX_WORD_LENGTH]]
    pairs = [word[i : i + 2] for i in range(len(word) - 1)]
    return pairs + _ONE_HAN.findall(word) or [word]


def _has_stem(word: str) -> bool:
    return word.isascii() and word.isalpha()


@functools.lru_cache(maxsize=50_000)
def english_term(word: str) -> str | None:
    if word in ENGLISH_GRAMMAR:
        return None
    return str(_ENGLISH.stemWord(IRREGULAR.get(word, word))) if _has_stem(word) else word


@functools.lru_cache(maxsize=50_000)
def french_term(word: str) -> str | None:
    if word in FRENCH_GRAMMAR:
        return None
    if not _has_stem(word):
        return word
    # People leave accents out, and without them the stemmer misses the ending of `arrivées`.
    return "~" + str(_FRENCH.stemWord(re.sub("(?<=...)ees?$", "e", word)))


def terms_of_word(word: str) -> list[str]:
    """Those under which it may have been indexed."""
    return list(dict.fromkeys(filter(None, (english_term(word), french_term(word)))))


def language_of(words: Sequence[str]) -> str | None:
    """Which of "en" and "fr" it is, if the small words of a text make that clear."""
    english, french = (len(only.intersection(words)) for only in (_ONLY_ENGLISH, _ONLY_FRENCH))
    return "en" if english > 2 * french else "fr" if french > 2 * english else None


def weighted_terms(text: str) -> dict[str, int]:
    """Each term of a text, with BM25's weight for how often it comes and how long the text is."""
    words = split(text)
    language = language_of(words)
    stemmers = [english_term] * (language != "fr") + [french_term] * (language != "en")
    counts: dict[str, int] = {}
    for word, count in Counter(words).items():
        for piece in pieces(word):
            for stemmer in stemmers:
                if term := stemmer(piece):
                    counts[term] = counts.get(term, 0) + count
    # A long result is quoted by the passage, so its length counts only so far.
    length = min(sum(counts.values()) / len(stemmers) / _USUAL_LENGTH, 6)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    scale = UNIT_WEIGHT * (_SATURATION + 1)
    return {term: round(scale * count / (count + damping)) for term, count in counts.items()}


def without_label(text: str) -> str:
    label = _LABEL.match(text)
    return (text[label.end() :] if label and text[0].isupper() else text) or text


def speaker_term(name: str) -> str:
    return f"@{name[:MAX_WORD_LENGTH]}"


def day_term(day: date) -> str:
    return f"#{day.isoformat()}"


def month_term(year: int, month: int) -> str:
    return f"#{year:04}-{month:02}"


def day_of(timestamp: float) -> date | None:
    try:
        return datetime.fromtimestamp(timestamp, UTC).date()
    except (ValueError, OverflowError, OSError):
        return None


def terms_of(text: str, author: str, timestamp: float) -> dict[str, int]:
    """All the terms of a message, with their weights."""
    if not (terms := weighted_terms(text)):
        return {}
    names = [] if author == "user" or "_" in author else split(author)[:1]
    if (label := _LABEL.match(text)) and text[0].isupper():
        names += split(label[1])
    labels = list(map(speaker_term, names))
    if day := day_of(timestamp):
        labels += [day_term(day), month_term(day.year, day.month)]
    return terms | dict.fromkeys(labels, UNIT_WEIGHT)
