"""Recognises a provider's refusal of a request that is too large."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from filrouge.errors import FilrougeError, ModelUnavailable

_TOO_LARGE = re.compile(
    r"(?i)(exceed|maximum|greater than|longer than|larger than|too (long|large)|overflow)"
    r"[^.]{0,60}(context[ _](length|size|window|limit)|model length|max_model_len)"
    r"|context[ _]?(length|size|window)[^.]{0,20}(exceed|(is|of) only)|>= n_ctx"
    r"|(prompt|input|request)( \(\d+ tokens\))?( is| entity)?[ _]too[ _](long|large)"
    r"|input token count[^.]{0,20} exceeds|maximum prompt length|input tokens exceed"
    r"|reduce the length of the messages"
)
# Some rate limits say "Request too large", and Groq gives them the status 413.
_RATE_LIMIT = re.compile(r"(?i)rate[ _]?limit|tokens per (min|hour|day)|quota")
_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d{1,9})\b"
# In each list the first that matches wins, and # stands for the figure.
_LIMITS = (
    r"(?:context|prompt|model) (?:length|size|window)(?: is| of)?(?: only)? \(?#",
    r"n_ctx\W{1,4}#",  # llama.cpp, LM Studio
    r"# maximum",  # Anthropic, Mistral
    r"tokens allowed \(?#",  # Gemini
    r"context limit: \d+ \+ \d+ > #",  # Anthropic, with max_tokens
    r"(?:limit of|Max Input Tokens=) ?#",  # OpenAI's Responses, early vLLM, LiteLLM
)
# A prompt of "at least" so many tokens is left out: vLLM stops counting at the limit.
_PROMPTS = (
    r"# in (?:the messages|your prompt)",  # OpenAI, vLLM
    r"(?:resulted in|request has|you passed|contains|too long:|the first) # (?:input )?tokens",
    r"(?:n_prompt_tokens|n_keep|input token count)\W{1,4}#",  # llama.cpp, LM Studio, Gemini
    r"(?:request|prompt|input) \((?:(?:total )?length )?#",
    r"(?:context limit: |Got=)#",
    r"requested about #",  # OpenRouter, whose total includes any "in the output"
)


class Overflow(NamedTuple):
    """What a refusal says, in the provider's own tokens."""

    context_tokens: int | None = None
    prompt_tokens: int | None = None


def overflow_in(error: BaseException) -> Overflow | None:
    """None unless `error`, from any model, says that the request did not fit."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(overflow_in, error.exceptions)), None)
    if isinstance(error, FilrougeError) and not (
        isinstance(error, ModelUnavailable) and error.reason == "outage"
    ):
        return None
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    text = f"{type(error).__name__} {error} {getattr(error, 'body', None) or ''}"
    if status == 429 or _RATE_LIMIT.search(text) or not (status == 413 or _TOO_LARGE.search(text)):
        return None
    prompt = _first_figure(_PROMPTS, text)
    if prompt and (output := _first_figure([r"# in the output"], text)):
        prompt -= output
    return Overflow(_first_figure(_LIMITS, text), prompt)


def _first_figure(patterns: Sequence[str], text: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.replace("#", _NUMBER), text, re.IGNORECASE):
            return int(found[1].replace(",", "")) or None
    return None
