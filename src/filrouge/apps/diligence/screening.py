"""Screening names against sanctions lists.

Two names are compared word by word. Each word weighs by its rarity, so that sharing "bank" counts
for little and sharing "VTB" for much. The score is the harmonic mean of the share of each name's
weight that the other name accounts for.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from filrouge.apps.diligence.documents.sanctions import Listed, SanctionsList
from filrouge.apps.diligence.names import COMMON, sound, words

THRESHOLD = 0.8
_COMMON_WEIGHT = 0.2
# Names that share only common words must share nearly all of them.
_COMMON_THRESHOLD = 0.93
_MAX_WORDS = 30
_FRANCE = sound("france")


@dataclass(frozen=True)
class Hit:
    """A listed entry whose name is close to one that was screened."""

    listed: Listed
    matched_name: str
    source: SanctionsList
    score: float


@dataclass(frozen=True)
class _Name:
    """One name of a listed entry, cut into words."""

    text: str
    words: tuple[str, ...]
    listed: Listed
    source: SanctionsList


class Screen:
    """An index of lists. Building it takes time in proportion to them; it never changes after."""

    def __init__(self, lists: Iterable[SanctionsList]) -> None:
        self.lists = list(lists)
        self._names = [
            _Name(name, _sounds(name), listed, source)
            for source in self.lists
            for listed in source.entries
            for name in listed.names
        ]
        self._by_word: dict[str, list[int]] = defaultdict(list)
        bearers: dict[str, set[str]] = defaultdict(set)
        for position, name in enumerate(self._names):
            for word in {*name.words, *_joined(name.words)}:
                self._by_word[word].append(position)
            for word in name.words:
                bearers[word].add(name.listed.id)
        self._bearers = {word: len(ids) for word, ids in bearers.items()}
        self._vocabulary = list(self._bearers)

    def search(self, name: str, *, person: bool = False) -> list[Hit]:
        """The listed parties that `name` may be, likeliest first."""
        query = _sounds(name)
        alike = {word: self._spelled_like(word) for word in query}
        keys = {word for lead in self._leads(query) for word in alike[lead]} | set(_joined(query))
        unspaced = sound("".join(words(name)))  # "Ros Oboron Export"
        keys.add(unspaced)
        best: dict[str, Hit] = {}
        for position in sorted({p for key in keys for p in self._by_word.get(key, ())}):
            candidate = self._names[position]
            if person and candidate.listed.kind == "entity":
                continue
            needed = 2 if person or candidate.listed.kind == "person" else 1
            score = self._compare(query, candidate.words, alike, needed)
            if needed == 1 and candidate.words == (unspaced,):
                score = 1.0
            known = best.get(candidate.listed.id)
            if score >= THRESHOLD and (known is None or score > known.score):
                hit = Hit(candidate.listed, candidate.text, candidate.source, score)
                best[candidate.listed.id] = hit
        return sorted(best.values(), key=lambda hit: -hit.score)

    def _leads(self, query: tuple[str, ...]) -> list[str]:
        """Words of which any match shares one, so that not every bank need be compared."""
        common = sorted(
            COMMON.intersection(query) - {_FRANCE}, key=lambda w: self._bearers.get(w, 0)
        )
        return [word for word in query if word not in COMMON] or common[:2] or list(query)

    def _spelled_like(self, word: str) -> dict[str, float]:
        """Listed words within one slip of a word of 6 letters, or two of a word of 11."""
        similar = {word: 1.0}
        if slips := (len(word) >= 5) + (len(word) >= 11):
            for other, distance, _ in process.extract(
                word, self._vocabulary, scorer=OSA.distance, score_cutoff=slips, limit=None
            ):
                if (longer := max(len(word), len(other))) >= 6:
                    similar[other] = 1 - distance / longer
        return similar

    def _weight(self, word: str) -> float:
        if word in COMMON or (len(word) == 1 and not word.isdigit()):
            return _COMMON_WEIGHT
        # Gentle, because a word on many listed names is often a listed group's brand.
        return max(0.5, 1 - math.log10(self._bearers.get(word, 1)) / 5)

    def _compare(
        self,
        query: tuple[str, ...],
        listed: tuple[str, ...],
        alike: dict[str, dict[str, float]],
        needed: int,
    ) -> float:
        if _FRANCE not in listed:  # a listed group's French subsidiary
            query = tuple(word for word in query if word != _FRANCE) or query
        if "".join(query) == "".join(listed) and len(query) >= needed:
            return 1.0
        ours, theirs = [0.0] * len(query), [0.0] * len(listed)
        our_weights = [self._weight(word) for word in query]
        their_weights = [self._weight(word) for word in listed]
        for i, word in enumerate(query):
            free = ((alike[word].get(w, 0), j) for j, w in enumerate(listed) if not theirs[j])
            similarity, j = max(free, default=(0, 0))
            if similarity:
                ours[i] = theirs[j] = similarity
                # A misspelt common word is still common.
                our_weights[i] = their_weights[j] = min(our_weights[i], their_weights[j])
        _match_compounds(query, ours, listed, theirs)
        _match_compounds(listed, theirs, query, ours)
        if sum(map(bool, ours)) < needed:
            return 0
        first, second = _share(ours, our_weights), _share(theirs, their_weights)
        score = 2 * first * second / (first + second)
        shared = zip(query, ours, our_weights, strict=True)
        telling = [(word, m) for word, m, weight in shared if m and weight > _COMMON_WEIGHT]
        if all(len(word) <= 2 for word, _ in telling):
            return score if score >= _COMMON_THRESHOLD else 0
        # "Gazprom Marketing" contains a listed name; "Hikvision" is the brand inside one.
        brand = max((len(word) for word, m in telling if m == 1), default=0)
        letters = sum(len(word) for word, m in telling if m == 1)
        whole = first == 1 and len(query) > 1 and brand >= 3
        contained = (second >= THRESHOLD and brand >= 6) or (first >= THRESHOLD and letters >= 9)
        return max(score, THRESHOLD) if (whole or contained) and needed == 1 else score


def _sounds(name: str) -> tuple[str, ...]:
    return tuple(map(sound, words(name)[:_MAX_WORDS]))


def _joined(parts: tuple[str, ...]) -> list[str]:
    return [sound(first + second) for first, second in pairwise(parts)]


def _match_compounds(
    split: tuple[str, ...], split_matched: list[float], whole: tuple[str, ...], matched: list[float]
) -> None:
    """Pair "gazprom bank" with "gazprombank"."""
    for i, compound in enumerate(_joined(split)):
        if compound in whole and not (split_matched[i] and split_matched[i + 1]):
            split_matched[i] = split_matched[i + 1] = matched[whole.index(compound)] = 1


def _share(matched: list[float], weights: list[float]) -> float:
    return sum(m * w for m, w in zip(matched, weights, strict=True)) / sum(weights)
