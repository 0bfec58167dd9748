"""Keeps out of later requests a file or a message that made the provider refuse one."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from google.genai import types

from filrouge.adk.requests import relayed_parts
from filrouge.context.cutting import Exchange, Step
from filrouge.context.layout import Layout
from filrouge.context.tokens import as_json, is_media

_MARK = "[… left out: the model refused a request that had this {} …]"


def _digest(part: types.Part) -> int:
    return zlib.crc32(part.inline_data.data or b"" if part.inline_data else as_json(part))


def _parts(contents: Iterable[types.Content]) -> Iterator[types.Part]:
    return (part for content in contents for part in content.parts or ())


def media_in(contents: Iterable[types.Content]) -> frozenset[int]:
    return frozenset(map(_digest, filter(is_media, _parts(contents))))


def unanswered_in(layout: Layout) -> frozenset[int]:
    """The last message or result of each past exchange that the model never answered."""
    endings = (exchange[-1].contents[-1] for exchange in layout.past)
    refused = (c for c in endings if c.role == "user" and not relayed_parts(c))
    return frozenset(map(_digest, _parts(refused)))


def _mark_for(part: types.Part) -> types.Part:
    if result := part.function_response:
        changes = {"response": {"result": _MARK.format("result")}, "parts": None}
        return types.Part(function_response=result.model_copy(update=changes))
    return types.Part(text=_MARK.format("message" if part.text else "file"))


def withheld_from(layout: Layout, digests: Collection[int]) -> Layout:
    """Marks take the place of those parts. The running turn only loses files."""

    def without(content: types.Content, files_only: bool) -> types.Content:
        parts = [
            _mark_for(part)
            if (is_media(part) or not files_only) and _digest(part) in digests
            else part
            for part in content.parts or ()
        ]
        return content if parts == content.parts else types.Content(role=content.role, parts=parts)

    def cleared(exchange: Exchange, files_only: bool) -> Exchange:
        return [Step.of([without(c, files_only) for c in step.contents]) for step in exchange]

    if not digests:
        return layout
    past = [cleared(exchange, False) for exchange in layout.past]
    return replace(layout, past=past, current=cleared(layout.current, True))
