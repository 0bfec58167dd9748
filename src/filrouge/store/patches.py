"""A text as a patch of an earlier one: the ranges to copy from it, and new text between them.

`difflib` would take minutes on a megabyte. This search is greedy, and gives up early.
"""

import bisect
import itertools
from collections.abc import Callable, Sequence

Patch = list[str | list[int]]  # new text, or the start and length of a range of the earlier text

_PROBE = 48  # a shorter match would save nothing
_SEARCHED_CHARACTERS = 30_000_000  # for one patch, so that a large text does not block the loop


def _longest(is_equal: Callable[[int, int], bool], most: int) -> int:
    """How far two texts agree, given a comparison of their slices from one offset to another."""
    length, step = 0, 64
    while length < most and step:
        end = min(length + step, most)
        if is_equal(length, end):
            length, step = end, step * 2
        else:
            most, step = end - 1, (end - length) // 2
    return length


def _agree_after(old: str, source: int, new: str, at: int) -> int:
    most = min(len(old) - source, len(new) - at)
    return _longest(lambda a, b: old[source + a : source + b] == new[at + a : at + b], most)


def _agree_before(old: str, source: int, new: str, at: int, most: int) -> int:
    most = min(source, most)
    return _longest(lambda a, b: old[source - b : source - a] == new[at - b : at - a], most)


def diff(old: str, new: str) -> Patch:
    patch: Patch = []
    done = at = expected = 0  # of `new`, how much is in the patch and where to look next
    stride, budget = _PROBE, _SEARCHED_CHARACTERS
    while at + _PROBE <= len(new) and budget > 0:
        probe = new[at : at + _PROBE]
        if (source := old.find(probe, expected)) >= 0:
            budget -= source - expected + 10_000
        else:
            source = old.find(probe, 0, expected + _PROBE)
            budget -= len(old) + 10_000
        if source < 0:
            at, stride = at + stride, stride + stride // 2
            continue
        before = _agree_before(old, source, new, at, at - done)
        after = _agree_after(old, source, new, at)
        patch += [new[done : at - before], [source - before, before + after]]
        done = at = at + after
        expected, stride = source + after, _PROBE
    if (tail := _agree_before(old, len(old), new, len(new), len(new) - done)) >= _PROBE:
        patch += [new[done : len(new) - tail], [len(old) - tail, tail]]
    else:
        patch.append(new[done:])
    return [piece for piece in patch if piece]


def _compose(first: Patch, second: Patch) -> Patch:
    sizes = (len(piece) if isinstance(piece, str) else piece[1] for piece in first)
    starts = list(itertools.accumulate(sizes, initial=0))
    both: Patch = []
    for piece in second:
        if isinstance(piece, str):
            both.append(piece)
            continue
        at, end = piece[0], piece[0] + piece[1]
        index = bisect.bisect_right(starts, at) - 1
        while at < end:
            inner, skip = first[index], at - starts[index]
            size = min(end, starts[index + 1]) - at
            is_text = isinstance(inner, str)
            both.append(inner[skip : skip + size] if is_text else [int(inner[0]) + skip, size])
            at, index = at + size, index + 1
    return both


def patched(text: str, patches: Sequence[Patch]) -> str:
    """Apply them in order. They are merged two by two, so the text is copied only once."""
    while len(patches) > 1:
        pairs = zip(patches[::2], patches[1::2], strict=False)
        patches = [*itertools.starmap(_compose, pairs), *patches[len(patches) // 2 * 2 :]]
    if not patches:
        return text
    return "".join(p if isinstance(p, str) else text[p[0] : p[0] + p[1]] for p in patches[0])
