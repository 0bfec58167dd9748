"""Recognises a provider's refusal of a request: for its size, or for what it holds."""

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
    r"|reduce the length of the messages|(payload|body|image)( size)? exceeds"
)
# Some rate limits say "Request too large", and Groq gives them the status 413.
_RATE_LIMIT = re.compile(r"(?i)rate[ _]?limit|tokens per (min|hour|day)|quota")
_SAFETY = "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"
_SMALLEST_CONTEXT = 256  # a lower figure is in another unit
_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d{1,9})\b"
# In each list the first that matches wins, and # stands for the figure.
_LIMITS = (
    r"(?:context|prompt|model) (?:length|size|window)(?: is| of)?(?: only)? \(?#",
    r"n_ctx\W{1,4}#",  # llama.cpp, LM Studio
    r"# maximum",  # Anthropic, Mistral
    r"tokens allowed \(?#",  # Gemini
    r"context limit: \d+ \+ \d+ > #",  # Anthropic, with max_tokens
    r"limit of #(?! ?([kmg]i?b|bytes|characters))",  # OpenAI's Responses, early vLLM
    r"Max Input Tokens=#",  # LiteLLM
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
    status = _status(error)
    text = f"{type(error).__name__} {error} {getattr(error, 'body', None) or ''}"
    if status == 429 or _RATE_LIMIT.search(text) or not (status == 413 or _TOO_LARGE.search(text)):
        return None
    prompt = _first_figure(_PROMPTS, text)
    if prompt and (output := _first_figure([r"# in the output"], text)):
        prompt -= output
    limit = _first_figure(_LIMITS, text)
    return Overflow(limit if limit and limit >= _SMALLEST_CONTEXT else None, prompt)


def is_for_safety(finish_reason_or_code: str) -> bool:
    return any(name in finish_reason_or_code for name in _SAFETY)


def is_rejection(error: BaseException) -> bool:
    """Whether the provider will not take something in the request, such as a file's format."""
    is_unsafe = isinstance(error, ModelUnavailable) and error.reason == "refused"
    return is_unsafe or _status(error) in (400, 415, 422)


def _status(error: BaseException) -> object:
    if isinstance(error, ModelUnavailable) and (told := re.search(r"\(HTTP (\d+)\)", str(error))):
        return int(told[1])
    return getattr(error, "status_code", None) or getattr(error, "code", None)


def _first_figure(patterns: Sequence[str], text: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.replace("#", _NUMBER), text, re.IGNORECASE):
            return int(found[1].replace(",", "")) or None
    return None
