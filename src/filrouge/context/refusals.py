"""Recognises a provider's refusal of a request that is too large."""

import re
from typing import NamedTuple

_TOO_LARGE = re.compile(r"(?i)context[ _](length|size|window)|prompt is too long")
_LIMIT = re.compile(r"(?i)maximum context length is (\d+)")


class Overflow(NamedTuple):
    """What a refusal says, in the provider's own tokens."""

    context_tokens: int | None = None
    prompt_tokens: int | None = None


def overflow_in(error: BaseException) -> Overflow | None:
    """None unless `error`, from any model, says that the request did not fit."""
    if not _TOO_LARGE.search(text := str(error)):
        return None
    return Overflow(int(limit[1]) if (limit := _LIMIT.search(text)) else None)
