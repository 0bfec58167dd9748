"""Orders messages by how likely they are to help, from what the index and the vectors say."""

import functools
import heapq
import itertools
import math
import operator
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from filrouge.memory.postings import STATEMENT, WEIGHT_MASK, Postings
from filrouge.memory.terms import UNIT_WEIGHT
from filrouge.store import SEQ_BITS

# The weights are against the best match of words, which scores 1.
_NEIGHBOURS = {-2: 0.25, -1: 0.4, 1: 0.6, 2: 0.3}  # an answer comes after the words that ask for it
_CONVERSATION = 0.5
_DATE = 0.3
_MEANING, _LEAST_DEVIATION = 0.5, 1.0
_SPEAKER = 2.5  # a factor
_WEAKEST = 0.12  # of the best score
MOST_MATCHES = 300
_ENOUGH_CONTENDERS = 1_000
_UBIQUITOUS = 5_000, 0.1  # a word is so when more messages have it than both this and this share
_LATEST_STATEMENTS = 2


@dataclass
class Evidence:
    """What is known of the messages that a search may find, by their ids."""

    events: int = 0
    conversations: int = 0
    words: dict[str, Postings] = field(default_factory=dict)
    speakers: dict[str, Postings] = field(default_factory=dict)  # those that the query names
    dates: list[Postings] = field(default_factory=list)
    meaning: dict[int, float] = field(default_factory=dict)  # standard deviations above the usual

    def rarity(self, postings: Postings) -> float:
        return _rarity(len(postings), self.events)

    def is_ubiquitous(self, postings: Postings) -> bool:
        """Such a word adds to a message's score, but is not worth the time to go through."""
        count, share = _UBIQUITOUS
        return len(postings) > max(count, share * self.events)


@dataclass
class Ranking:
    """Ids with their scores. `matches` were found for themselves, and the others are near one."""

    scores: dict[int, float]
    matches: set[int]
    pinned: list[int]  # quoted first, whatever their scores
    coverage: float  # the share of the query's words that the best match has, by their rarity


def _rarity(count: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _best(scores: dict[int, float], count: int) -> dict[int, float]:
    """Of equals, the latest in the store."""
    least = min(heapq.nlargest(count, scores.values()), default=0)
    pairs = sorted([(score, id) for id, score in scores.items() if score >= least], reverse=True)
    return {id: score for score, id in pairs[:count]}


def _contenders(evidence: Evidence) -> set[int]:
    """Once many messages have a rarer word, it takes two of the common ones to compete."""
    contenders: set[int] = set()
    common = sorted(evidence.words.values(), key=len)
    while common and len(contenders) < _ENOUGH_CONTENDERS:
        contenders.update(common.pop(0))
    seen: set[int] = set()
    for rarer, postings in itertools.pairwise(common):
        seen.update(() if evidence.is_ubiquitous(rarer) else rarer)
        contenders |= postings.keys() & seen
    return contenders


def _word_scores(evidence: Evidence) -> tuple[dict[int, float], dict[int, float]]:
    """BM25, for each message and for each conversation."""
    messages = dict.fromkeys(_contenders(evidence), 0.0)
    conversations: dict[int, float] = defaultdict(float)
    for postings in evidence.words.values():
        rarity = evidence.rarity(postings) / UNIT_WEIGHT
        for id in postings.keys() & messages.keys():
            messages[id] += rarity * (postings[id] & WEIGHT_MASK)
        if evidence.is_ubiquitous(postings):
            continue
        counts = Counter(map(operator.rshift, postings, itertools.repeat(SEQ_BITS)))
        rarity = _rarity(len(counts), evidence.conversations)
        for sid, count in counts.items():
            conversations[sid] += rarity * count / (count + 1.2)
    return messages, conversations


def _pinned(evidence: Evidence, best: int) -> list[int]:
    """The latest statements on the best match's subject, and the first time that it came up.

    A fact's latest value may be told in other words than the question's, and its first telling
    comes before many questions about it.
    """
    shared = sorted((p for p in evidence.words.values() if best in p), key=len)
    subjects = [
        functools.reduce(lambda ids, p: p.keys() & ids, shared, set(shared[0])),
        *shared[:2],
    ]
    others = (p for p in evidence.words.values() if p and best not in p)
    other = min(others, key=len, default={})
    pinned = []
    for number, ids in enumerate(subjects):
        postings = shared[max(number - 1, 0)]
        statements = [(postings[id], id) for id in ids if postings[id] & STATEMENT]
        pinned += [id for _, id in heapq.nlargest(_LATEST_STATEMENTS - bool(number), statements)]
        if not number and statements:
            pinned.append(min(statements)[1])
    # The best match may have the wrong one of the query's words.
    latest = heapq.nlargest(1, ((p, id) for id, p in other.items() if p & STATEMENT))
    return list(dict.fromkeys([*pinned[:1], best, *pinned, *(id for _, id in latest)]))


def rank(evidence: Evidence) -> Ranking:
    by_words, conversations = _word_scores(evidence)
    own = _best(by_words, MOST_MATCHES)
    top = max(own.values(), default=1)
    pinned, coverage = [], 0.0
    if own:
        best = next(iter(own))
        pinned = [] if evidence.dates else _pinned(evidence, best)
        rarities = [(evidence.rarity(p), best in p) for p in evidence.words.values()]
        coverage = sum(r for r, is_there in rarities if is_there) / sum(r for r, _ in rarities)

    dated = [
        id for p in evidence.dates for id in heapq.nlargest(MOST_MATCHES, p, key=p.__getitem__)
    ]
    meaning = {
        id: _MEANING * (deviation - _LEAST_DEVIATION)
        for id, deviation in evidence.meaning.items()
        if deviation > _LEAST_DEVIATION
    }
    matches = {*own, *meaning, *dated, *pinned}
    scores: dict[int, float] = defaultdict(float)
    for id in sorted(matches):
        score = by_words.get(id, 0) / top + meaning.get(id, 0)
        scores[id] += score
        for step, share in _NEIGHBOURS.items() if score else ():
            scores[id + step] += share * score

    most = max(conversations.values(), default=1)
    dates = [(postings, _DATE * evidence.rarity(postings)) for postings in evidence.dates]
    for id, score in scores.items():
        score += _CONVERSATION * conversations.get(id >> SEQ_BITS, 0) / most
        score += sum(bonus for postings, bonus in dates if id in postings)
        scores[id] = score * (_SPEAKER if any(id in p for p in evidence.speakers.values()) else 1)
    least = _WEAKEST * max(scores.values(), default=0)
    kept = {id: score for id, score in scores.items() if score >= least or id in pinned}
    return Ranking(_best(kept, len(kept)), matches, pinned, coverage)
