"""The search for items by the words of a query: whole, begun or mistyped."""

import asyncio
import heapq
import json
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from filrouge.apps.shop import catalogue, words
from filrouge.apps.shop.rules import Item, sku_key
from filrouge.apps.shop.schema import fetch_among
from filrouge.sql import Transaction

MAX_QUERY_CHARACTERS = 200
MAX_QUERY_WORDS = 10

_EXACT, _PREFIX, _TYPO = 10, 7, 6
_MOST_SPELLINGS = 30
# Above any sum of weights, so that one more word matched always ranks first.
_WORD_MATCHED = 100_000
_FILLERS = frozenset(
    words.split(
        "a an and any do for have i in is me my of or please some the to want with you "
        "au avec avez cherche d de des du en et j je l la le les ou pour un une veux vous"
    )
)

# The stored postings of each spelling of one query word, with how close that spelling is.
Spellings = list[tuple[int, str]]


async def search(
    tx: Transaction, query: str, *, limit: int, with_hidden: bool = False
) -> list[Item]:
    """The items that match the most words, best first. An exact SKU comes before all."""
    items, _ = await search_page(tx, query, limit, with_hidden=with_hidden)
    return items if query.strip() else []


async def search_page(
    tx: Transaction, query: str, limit: int, offset: int = 0, *, with_hidden: bool = False
) -> tuple[list[Item], int]:
    """Some of the results, and how many there are in all. With no words, every item is one."""
    if not query.strip():
        return await catalogue.in_order(tx, limit, offset, with_hidden=with_hidden)
    query = query[:MAX_QUERY_CHARACTERS]
    rows = await tx.fetch("SELECT number FROM shop_items WHERE sku_key = ?", sku_key(query))
    exact = [row["number"] for row in rows]
    typed = words.split(query)
    terms = ([word for word in typed if word not in _FILLERS] or typed)[:MAX_QUERY_WORDS]

    found = [await _begun(tx, term) for term in terms]
    found = [known or await _mistyped(tx, term) for term, known in zip(terms, found, strict=True)]
    ranked, matched = await asyncio.to_thread(_rank, found, with_hidden)
    if matched < sum(map(bool, found)):
        # Known words that never go together: one may be a typo all the same.
        found = [known + await _mistyped(tx, t) for t, known in zip(terms, found, strict=True)]
        ranked, _ = await asyncio.to_thread(_rank, found, with_hidden)

    others = [each for each in ranked if each[1] not in exact] if exact else ranked
    numbers = exact + [number for _, number in heapq.nsmallest(offset + limit, others)]
    return await catalogue.numbered(tx, numbers[offset : offset + limit]), len(exact) + len(others)


async def _begun(tx: Transaction, term: str) -> Spellings:
    last = term + "\U0010ffff" if words.letters(term) >= 3 else term
    rows = await tx.fetch(
        "SELECT word, postings FROM shop_words WHERE word >= ? AND word <= ? "
        f"ORDER BY letters + 0, word LIMIT {_MOST_SPELLINGS}",
        term,
        last,
    )
    return [(_EXACT if row["word"] == term else _PREFIX, row["postings"]) for row in rows]


async def _mistyped(tx: Transaction, term: str) -> Spellings:
    length = words.letters(term)
    if length < 3:
        return []
    slips = 1 if length < 8 else 2
    rows = await tx.fetch(
        "SELECT word FROM shop_words WHERE letters BETWEEN ? AND ? ORDER BY letters, word",
        max(3, length - slips),
        length + slips,
    )
    vocabulary = [row["word"] for row in rows]
    # The final s that was taken for a plural may be the typo itself.
    near = {
        word: distance
        for spelling in (term + "s", term)
        for word, distance, _ in process.extract(
            spelling, vocabulary, scorer=OSA.distance, score_cutoff=slips, limit=_MOST_SPELLINGS
        )
    }
    rows = await fetch_among(tx, "SELECT word, postings FROM shop_words", "word", list(near))
    return [(_TYPO - near[row["word"]], row["postings"]) for row in rows]


def _rank(found: Sequence[Spellings], with_hidden: bool) -> tuple[list[tuple[int, int]], int]:
    """The negated score and the number of each item that matches the most words; and how many."""
    unwanted = 0 if with_hidden else words.HIDDEN
    rarest_first = sorted(filter(None, found), key=lambda each: sum(len(p) for _, p in each))
    # Usually some items have every word, and then the rarest word leaves few to score.
    scores: dict[int, int] = {}
    for spellings in rarest_first:
        best = _scores(spellings, unwanted, scores)
        scores = {number: scores.get(number, 0) + score for number, score in best.items()}
        if not scores:
            break
    if not scores:
        for spellings in rarest_first:
            for number, score in _scores(spellings, unwanted, {}).items():
                scores[number] = scores.get(number, 0) + score
    matched = max(scores.values(), default=0) // _WORD_MATCHED
    floor = matched * _WORD_MATCHED
    return [(-score, number) for number, score in scores.items() if score >= floor], matched


def _scores(spellings: Spellings, unwanted: int, among: dict[int, int]) -> dict[int, int]:
    """Each item's best score for one word: of the items in `among`, or of all if it is empty."""
    best: dict[int, int] = {}
    shift = words.NUMBER_SHIFT
    for closeness, stored in spellings:
        postings = json.loads(stored)
        for posting in [p for p in postings if p >> shift in among] if among else postings:
            score = _WORD_MATCHED + closeness * (posting & words.WEIGHT)
            if not posting & unwanted and score > best.get(posting >> shift, 0):
                best[posting >> shift] = score
    return best
