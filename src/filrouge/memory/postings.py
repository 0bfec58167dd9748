"""The index of words: which messages have each term. It is brought up to date before a search.

A *posting* is one number that says when a message was written, whether it states something, and
how much the term weighs in it. So the largest posting is the latest.
"""

import asyncio
import bisect
import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from google.genai import types

from filrouge.events.words import MAX_INDEXED_CHARACTERS, searchable_text
from filrouge.memory.terms import terms_of
from filrouge.store import SEGMENT_EVENTS, Extent, Message, Span, UserMemory, in_batches

Postings = dict[int, int]  # by the message's id
Progress = Callable[[int, int], None]  # how many events are done, out of how many

WEIGHT_MASK, STATEMENT = 0xFF, 0x100
_TIME_SHIFT, _LATEST_MILLISECOND = 9, 2**53
_EVENTS_A_READ = 512
_INLINE_CHARACTERS = 50_000  # more than this is indexed in a thread
_ATTEMPTS = 3
_FULL_STOP = re.compile(r"[.!。！]\s")


def recallable_text(content: types.Content | None) -> str:
    """Not what `load_memory` returned, or a copy would outlive the conversation that it quotes."""
    parts = (content and content.parts) or []
    tools = [part.function_call or part.function_response for part in parts]
    if any(tool and tool.name == "load_memory" for tool in tools):
        pairs = zip(parts, tools, strict=True)
        content = types.Content(parts=[p for p, t in pairs if not t or t.name != "load_memory"])
    return searchable_text(content)


def text_to_recall(message: Message) -> str:
    # A task's exchange is not for other agents, and a reply that was cut off may be superseded.
    return (
        "" if message.isolation_scope or message.interrupted else recallable_text(message.content)
    )


def posting_of(message: Message, text: str) -> int:
    """Without the weight. A model's reply and a bare question do not change a fact."""
    is_question = text.rstrip().endswith(("?", "？")) and not _FULL_STOP.search(text)
    is_reply = message.content is not None and message.content.role == "model"
    millisecond = int(min(max(0, message.timestamp * 1000), _LATEST_MILLISECOND))
    return millisecond << _TIME_SHIFT | (0 if is_question or is_reply else STATEMENT)


def _little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def unpacked(blobs: Iterable[bytes], within: Sequence[range]) -> Postings:
    """Those with an id in the ranges. A blob has ascending ids, then postings, in 64 bits each."""
    postings: Postings = {}
    for blob in blobs:
        numbers = _little_endian(array("q", blob))
        half = len(numbers) // 2
        for ids in within:
            start, stop = (
                bisect.bisect_left(numbers, end, 0, half) for end in (ids.start, ids.stop)
            )
            postings.update(
                zip(numbers[start:stop], numbers[half + start : half + stop], strict=True)
            )
    return postings


def _add(index: Mapping[str, Postings], bodies: Mapping[int, str]) -> None:
    for id, body in sorted(bodies.items()):
        message = Message.model_validate_json(body)
        text = text_to_recall(message)[:MAX_INDEXED_CHARACTERS]
        posting = posting_of(message, text)
        for term, weight in terms_of(text, message.author, message.timestamp).items():
            index[term][id] = posting | weight


async def _write_segment(memory: UserMemory, new: Sequence[Span]) -> bool:
    plan = await memory.plan_segment(new)
    index: dict[str, Postings] = defaultdict(dict)
    for spans in in_batches(plan.spans, _EVENTS_A_READ):
        bodies = await memory.bodies_in(spans)
        if sum(map(len, bodies.values())) > _INLINE_CHARACTERS:
            await asyncio.to_thread(_add, index, bodies)
        else:
            _add(index, bodies)
    blobs = {t: _little_endian(array("q", [*p, *p.values()])).tobytes() for t, p in index.items()}
    return await memory.write_segment(plan, blobs)


async def index_words(
    memory: UserMemory,
    only: int | None,
    extent: Extent,
    unneeded: range = range(0),
    progress: Progress | None = None,
) -> None:
    """Index the events that are not yet, unless they are all among the ids `unneeded`."""
    for _ in range(_ATTEMPTS):  # another process may be at it too
        gaps = await memory.unindexed(only, extent)
        if all(gap.ids[0] in unneeded for gap in gaps):
            return
        done, total, is_whole = 0, sum(len(gap.ids) for gap in gaps), True
        for spans in in_batches(gaps, SEGMENT_EVENTS):
            is_whole &= await _write_segment(memory, spans)
            if progress:
                progress(done := done + sum(len(span.ids) for span in spans), total)
        if is_whole:
            return
