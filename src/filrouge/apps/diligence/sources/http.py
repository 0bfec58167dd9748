"""GET within a rate limit and a deadline."""

import asyncio
import functools
import math
import ssl
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from filrouge import InvalidInput

RETRY_SECONDS = 5.0
MAX_ANSWER_BYTES = 10_000_000
_FIRST_DELAY = 0.25
_LONGEST_PAUSE = 3600.0
USER_AGENT = "filrouge (supplier due diligence)"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "application/json"}

Answer = TypeVar("Answer", bound=BaseModel)


class SourceDown(Exception):
    """No usable answer. `reason` is "HTTP 503", or a key of the wording catalogue."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def base_url(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InvalidInput(f"{url!r} is not a base URL: {error}") from None
    usable = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65536
    if not usable or parsed.query:
        raise InvalidInput(f"{url!r} is not a base URL, such as http://127.0.0.1:8000.")
    return url.rstrip("/")


@functools.cache
def certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # slow: it reads every root certificate


class Endpoint:
    """One URL of a public service, with the rate limit that its requests share."""

    def __init__(
        self,
        url: str,
        per_second: float,
        patience_seconds: float,
        transport: httpx.AsyncBaseTransport | None,
    ) -> None:
        self._url = url
        self._interval = 0 if transport else 1 / per_second  # the demo's is in memory
        self._patience = patience_seconds
        self._transport = transport
        self._next_slot = 0.0
        self._paused_until = 0.0

    async def get(self, shape: type[Answer], **params: str | int) -> Answer:
        """Retry failures for `RETRY_SECONDS`, and obey `Retry-After`. Raises `SourceDown`."""
        tls = await asyncio.to_thread(certificates)
        async with httpx.AsyncClient(
            headers=_HEADERS,
            verify=tls,
            timeout=None,
            follow_redirects=True,
            transport=self._transport,
        ) as client:
            body = await self._fetch(client, params)
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            raise SourceDown("malformed") from None

    async def _fetch(self, client: httpx.AsyncClient, params: dict[str, str | int]) -> bytes:
        give_up = time.monotonic() + self._patience
        left, delay = RETRY_SECONDS, _FIRST_DELAY
        while True:
            # Waiting for our own turn is not the service's fault, so it is not counted.
            await self._wait_for_slot(give_up)
            started = time.monotonic()
            pause = delay
            try:
                async with asyncio.timeout(left):
                    response, body = await self._send(client, params)
            except TimeoutError:
                raise SourceDown("timeout") from None
            except httpx.HTTPError:
                reason = "unreachable"
            else:
                if response.status_code == 200:
                    return body
                reason = f"HTTP {response.status_code}"
                pause = max(delay, _retry_after(response))
                if response.status_code == 429:
                    self._paused_until = max(self._paused_until, time.monotonic() + pause)
                    delay *= 2
                    continue
                if response.status_code < 500 and response.status_code != 408:
                    raise SourceDown(reason)
            left -= time.monotonic() - started + pause
            if left < _FIRST_DELAY:
                raise SourceDown(reason)
            await asyncio.sleep(pause)
            delay *= 2

    async def _wait_for_slot(self, give_up: float) -> None:
        # Slots are taken on waking, not booked ahead: a stalled loop must not release a burst.
        while (wait := max(self._next_slot, self._paused_until) - time.monotonic()) > 0:
            if self._paused_until > give_up:
                raise SourceDown("HTTP 429")
            await asyncio.sleep(wait)
        self._next_slot = time.monotonic() + self._interval

    async def _send(
        self, client: httpx.AsyncClient, params: dict[str, str | int]
    ) -> tuple[httpx.Response, bytes]:
        body = bytearray()
        async with client.stream("GET", self._url, params=params) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_ANSWER_BYTES:
                    raise SourceDown("malformed")
        return response, bytes(body)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "0")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        except (TypeError, ValueError):
            return 0
    return min(seconds, _LONGEST_PAUSE) if math.isfinite(seconds) else 0
