"""What a message asks of memory: the words of its subject, its speakers and its dates."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from filrouge.folding import fold
from filrouge.memory import vocabulary
from filrouge.memory.terms import (
    day_term,
    language_of,
    month_term,
    pieces,
    speaker_term,
    split,
    terms_of_word,
)

MAX_WORDS = 32
_READ_CHARACTERS = 4_000  # at each end of a long message, where its question is
_MOST_DATES = 4
_YEARS_BACK = 10  # for a month that comes without its year

_MONTH = "|".join(vocabulary.MONTHS)
_DAY = r"\d\d?(?:st|nd|rd|th|er)?"
# On words that are folded and joined by spaces. "May I…" and "the planet Mars" are no dates.
_DATE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}} \d\d \d\d)"
    rf"|(?:(?P<day>{_DAY}) (?:of )?|(?:in|of|since|last|during|early|late|mid|en|de|depuis) "
    rf"|(?=(?:{_MONTH}) \d))(?P<month>{_MONTH})(?: (?P<then>{_DAY}))?(?: (?P<year>\d{{4}}))?)\b"
)
_DAYS_AGO = {
    re.compile(r"\b(yesterday|hier)\b"): range(1, 2),
    re.compile(r"\b(last week|semaine (derniere|passee))\b"): range(1, 15),
}
_LAST_TIME = re.compile(
    r"\b((last|previous) (time|conversation|chat)|derniere (fois|conversation))\b"
)
_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w*")
_NAME = re.compile(r"(\w+)(['’]s\b)?")
_NO_SUBJECT = {
    "en": vocabulary.ASKING | vocabulary.ENGLISH_GRAMMAR,
    "fr": vocabulary.ASKING | vocabulary.FRENCH_GRAMMAR,
    None: vocabulary.ASKING | (vocabulary.ENGLISH_GRAMMAR & vocabulary.FRENCH_GRAMMAR),
}
_ONLY_HIRAGANA = re.compile("[\u3040-\u309f]+")


@dataclass
class Query:
    """A message, as a search. It is false if the message needs no memory."""

    text: str = ""
    words: dict[str, list[str]] = field(default_factory=dict)  # each with its terms
    names: list[str] = field(default_factory=list)  # those of the words that have a capital
    dates: list[list[str]] = field(default_factory=list)  # for each, the terms that mean it
    is_personal: bool = False  # it speaks of the user or of the past
    is_about_last_time: bool = False

    def __bool__(self) -> bool:
        return bool(self.words or self.dates or self.is_about_last_time)

    @property
    def terms(self) -> set[str]:
        groups = [*self.words.values(), *self.dates, map(speaker_term, self.names)]
        return {term for group in groups for term in group}

    def as_said_by(self, speakers: Collection[str]) -> str:
        """Its text without these names, since people speak of themselves in the first person."""
        is_english = language_of(split(self.text)) == "en"

        def pronoun(name: re.Match[str]) -> str:
            if fold(name[1]) not in speakers:
                return name[0]
            return ("my" if name[2] else "I") if is_english else ""

        return _NAME.sub(pronoun, self.text) if speakers else self.text


def _days(years: Iterable[int], month: int, day: int) -> list[str]:
    terms = []
    for year in years:
        try:
            terms.append(day_term(date(year, month, day)))
        except ValueError:
            continue
    return terms


def _dates(sentence: str, today: date) -> list[list[str]]:
    """A day comes with its month: people often tell of it some days later."""
    dates = []
    for found in _DATE.finditer(sentence):
        if found["iso"]:
            year, month, day = map(int, found["iso"].split())
        else:
            year, month = int(found["year"] or 0), vocabulary.MONTHS[found["month"]]
            day = int(re.sub(r"\D", "", found["day"] or found["then"] or "0"))
        years = [year] if year else range(today.year - _YEARS_BACK, today.year + 1)
        dates += [_days(years, month, day), [month_term(each, month) for each in years]]
    for phrase, days in _DAYS_AGO.items():
        if phrase.search(sentence):
            dates.append([day_term(today - timedelta(ago)) for ago in days])
    return list(filter(None, dates))[:_MOST_DATES]


def _subject(words: Sequence[str], language: str | None) -> dict[str, list[str]]:
    if words and words[0] in vocabulary.ORDERS and len(words) > 1:
        words = words[1:]
    words = [word for word in dict.fromkeys(words) if word not in _NO_SUBJECT[language]]
    if vocabulary.SMALL_TALK.issuperset(words):
        return {}
    parts = [p for w in words if w not in vocabulary.COURTESIES for p in pieces(w)]
    parts = [part for part in parts if not _ONLY_HIRAGANA.fullmatch(part)] or parts
    found = [(part, terms) for part in dict.fromkeys(parts) if (terms := terms_of_word(part))]
    return dict(found[: MAX_WORDS // 2] + found[MAX_WORDS // 2 :][-MAX_WORDS // 2 :])


def _is_personal(words: Sequence[str], language: str | None) -> bool:
    if words and words[0] in vocabulary.ORDERS:
        words = words[1:]
    elif language is None:  # nothing shows that it is not
        return True
    asks_how = not {"how", "comment"}.isdisjoint(words)  # "How do I boil an egg?"
    signs = vocabulary.PERSONAL | (frozenset() if asks_how else vocabulary.FIRST_PERSON)
    return not signs.isdisjoint(words)


def query_for(text: str, today: date | None = None) -> Query:
    if len(text) > 2 * _READ_CHARACTERS:
        text = f"{text[:_READ_CHARACTERS]} {text[-_READ_CHARACTERS:]}"
    words = split(text)
    sentence = " ".join(words)
    dates = _dates(sentence, today or datetime.now(UTC).date())
    for phrase in _LAST_TIME, *_DAYS_AGO:
        sentence = phrase.sub("", sentence)
    is_tea = "thé" in text.lower()  # folded, it would pass for English
    language = language_of([word for word in words if not (is_tea and word == "the")])
    subject = _subject(sentence.split(), language)
    capitalised = split(" ".join(w for w in _CAPITALISED.findall(text) if w[0].isupper()))
    return Query(
        text=text,
        words=subject,
        names=[word for word in subject if word in capitalised],
        dates=dates,
        is_personal=bool(dates) or _is_personal(words, language),
        is_about_last_time=not subject and bool(_LAST_TIME.search(" ".join(words))),
    )
