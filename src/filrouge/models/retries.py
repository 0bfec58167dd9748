"""When a failed request is sent again, and after how long."""

import math
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from filrouge.context.refusals import overflow_in
from filrouge.conversation.deadline import seconds_left

# The most that one request waits in all, when its turn has no timeout.
LONGEST_WAIT = 120
ATTEMPTS = 3
# Agents that run side by side compete for each new minute of a quota.
ATTEMPTS_WHEN_TOLD_TO_WAIT = 8
# In the names of the clients' exceptions.
UNREACHABLE = "Connect|NetworkError|ProtocolError|ClientPayloadError"

_STATUSES = {"rate_limit_exceeded": 429, "insufficient_quota": 429, "server_error": 500}
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_backoff = wait_exponential_jitter(initial=0.5, jitter=0.25)


def retrying() -> AsyncRetrying:
    """Waits only if the wait ends before the turn's timeout, and otherwise fails at once."""
    return AsyncRetrying(retry=retry_if_exception(_may_pass), wait=_wait, stop=_stop, reraise=True)


def _may_pass(error: BaseException) -> bool:
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if "Timeout" in kinds or overflow_in(error) or is_spent_quota(error):
        return False
    status = status_of(error) or 0
    return status in (408, 409, 429) or status >= 500 or bool(re.search(UNREACHABLE, kinds))


def _asked(state: RetryCallState) -> float | None:
    error = state.outcome.exception() if state.outcome else None
    return stated_wait(error) if error else None


def _wait(state: RetryCallState) -> float:
    return _asked(state) or _backoff(state)


def _stop(state: RetryCallState) -> bool:
    if state.attempt_number >= (ATTEMPTS_WHEN_TOLD_TO_WAIT if _asked(state) else ATTEMPTS):
        return True
    left = seconds_left()
    return state.upcoming_sleep >= (LONGEST_WAIT - state.idle_for if left is None else left)


def status_of(error: BaseException) -> int | None:
    """The HTTP status, or the one that an error inside a 200 stands for."""
    code = str(getattr(error, "status_code", None) or getattr(error, "code", None))
    return int(code) if re.fullmatch(r"[1-5]\d\d", code) else _STATUSES.get(code)


def is_spent_quota(error: BaseException) -> bool:
    """OpenAI's credit or Gemini's daily quota. Gemini names a short wait all the same."""
    return bool(re.search(r"insufficient_quota|PerDay", _said(error)))


def stated_wait(error: BaseException) -> float | None:
    """The seconds that the server asks for, in a header or in its error."""
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
    for name, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        value = (headers or {}).get(name) or ""
        with suppress(ValueError):
            if 0 <= (seconds := float(value) * unit) < math.inf:
                return seconds
        with suppress(ValueError, OverflowError):
            return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    said = _said(error)
    # Gemini's RetryInfo, then the sentences of OpenAI and Gemini: "try again in 1m2.5s".
    for lead in r"retryDelay\W+", r"(?:try again|retry) (?:in|after) ":
        if found := re.search(lead + r"((?:\d{1,9}(?:\.\d+)? ?(?:ms|[smh]))+)", said, re.I):
            amounts = re.findall(r"([\d.]+) ?(ms|[smh])", found[1].lower())
            return sum(float(amount) * _SECONDS[unit] for amount, unit in amounts)
    if found := re.search(r"X-RateLimit-Reset\W+(\d{13})", said):  # OpenRouter
        return max(int(found[1]) / 1000 - time.time(), 0)
    return None


def _said(error: BaseException) -> str:
    return f"{error} {getattr(error, 'body', None) or ''}"
