"""What every request passes before it reaches a route."""

import asyncio
import contextlib
import re

import pydantic_core
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from filrouge.server.access import Access
from filrouge.server.config import Limits
from filrouge.server.refusals import Refusal, refusal_for
from filrouge.server.shares import Place, Shares
from filrouge.store import weight_of

SILENCE_SECONDS = 30
BODY_SECONDS = 900
HEAVIEST_BODY = 5  # as a multiple of the longest
SLICE_BYTES = 256 * 1024

_PUBLIC = re.compile(r"/|/health|/openapi\.json|/favicon\.ico|/static/.*")
_UPLOAD = re.compile(r"/apps/[^/]+/users/[^/]+/sessions/[^/]+/uploads(/preview)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def route_path(scope: Scope) -> str:
    """The path without the prefix that the application is mounted under."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


class RequestGuard:
    """The middleware that signs a caller in, and bounds their request and its answer."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app, self._access, self._limits = app, access, limits
        self._shares = Shares(limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        public = _PUBLIC.fullmatch(route_path(scope))
        answer = _Answer(send, "no-cache" if public else "no-store")
        try:
            with contextlib.ExitStack() as stack:
                self._access.check_source(Headers(scope=scope))
                if not public:
                    who = scope.setdefault("state", {})["who"] = await self._access.identify(scope)
                    answer.place = stack.enter_context(self._shares.place(who))
                    receive = await self._admit(scope, receive, answer.place)
                await self._app(scope, receive, answer.send)
        except ClientDisconnect:
            return
        except Exception as error:
            if answer.abandoned:
                return
            if answer.started:
                raise
            answer.place = None
            await refusal_for(error).response()(scope, receive, answer.send)

    async def _admit(self, scope: Scope, receive: Receive, place: Place) -> Receive:
        headers = Headers(scope=scope)
        if scope["method"] == "POST" and _UPLOAD.fullmatch(route_path(scope)):
            return _bounded(headers, receive, self._limits.upload_bytes)
        await place.take_slot_or_refuse()
        body = await Request(scope, _bounded(headers, receive, self._limits.body_bytes)).body()
        if body:
            place.body_weight = weight_of(body)
            if place.body_weight > HEAVIEST_BODY * self._limits.body_bytes:
                raise Refusal(413, "too_large", "The body holds too many values.")
            _check_json(headers, body)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


class _Answer:
    """One answer on its way out: it gets the security headers, and goes as fast as it is read."""

    def __init__(self, send: Send, caching: str) -> None:
        self._send, self._caching = send, caching
        self.place: Place | None = None
        self.started = self.abandoned = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            await self._start(MutableHeaders(scope=message))
        if message["type"] != "http.response.body":
            return await self._send(message)
        # The server would copy a whole body to its buffer, and keep it for a client that sleeps.
        body, more = message.get("body", b""), message.get("more_body", False)
        for start in range(0, len(body) or 1, SLICE_BYTES):
            goes_on = more or start + SLICE_BYTES < len(body)
            piece = body[start : start + SLICE_BYTES]
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    await self._send({**message, "body": piece, "more_body": goes_on})
            except TimeoutError:
                self.abandoned = True
                raise ClientDisconnect from None
            if goes_on:
                await asyncio.sleep(0)  # a fast reader would else keep the event loop

    async def _start(self, headers: MutableHeaders) -> None:
        self.started, headers["Cache-Control"] = True, self._caching
        for name, value in _HEADERS.items():
            headers.setdefault(name, value)
        if self.place and headers.get("content-type", "").startswith("text/event-stream"):
            self.place.free_slot()
        elif self.place:
            await self.place.take_slot()


def _bounded(headers: Headers, receive: Receive, limit: int) -> Receive:
    too_large = Refusal(413, "too_large", f"The body is over the limit of {limit:,} bytes.")
    if int(headers.get("content-length", 0)) > limit:
        raise too_large
    size, now = 0, asyncio.get_running_loop().time
    deadline = now() + BODY_SECONDS

    async def receive_bounded() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout_at(min(now() + SILENCE_SECONDS, deadline)):
                message = await receive()
        except TimeoutError:
            raise Refusal(408, "request_timeout", "The body stopped, or took too long.") from None
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return receive_bounded


def _check_json(headers: Headers, body: bytes) -> None:
    """Python's own parser lets through NaN, lone surrogates and any depth of nesting."""
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "invalid_request", "Send `Content-Type: application/json`.")
    try:
        pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(422, "invalid_request", f"The body is not valid JSON: {error}.") from None
