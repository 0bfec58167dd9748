"""What every request passes before it reaches a route."""

import asyncio
import re

import pydantic_core
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from filrouge.server.access import Access
from filrouge.server.config import Limits
from filrouge.server.refusals import Refusal, refusal_for

SILENCE_SECONDS = 30

_PUBLIC = re.compile(r"/|/health|/openapi\.json|/favicon\.ico|/static/.*")
_UPLOAD = re.compile(r"/apps/[^/]+/users/[^/]+/sessions/[^/]+/uploads")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


class RequestGuard:
    """The middleware that signs a caller in, bounds the body and adds the security headers."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app, self._access, self._limits = app, access, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        public, started = _PUBLIC.fullmatch(scope["path"]), False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, headers = True, MutableHeaders(scope=message)
                headers["Cache-Control"] = "no-cache" if public else "no-store"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._access.check_source(Headers(scope=scope))
            if not public:
                receive = await self._admit(scope, receive)
            await self._app(scope, receive, send_guarded)
        except ClientDisconnect:
            return
        except Exception as error:
            if started:
                raise
            await refusal_for(error).response()(scope, receive, send_guarded)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, (peer, _) = Headers(scope=scope), scope.get("client") or ("", 0)
        who = await self._access.identify(headers, peer)
        self._access.count_request(who)
        scope.setdefault("state", {})["who"] = who
        if _UPLOAD.fullmatch(scope["path"]):
            return _bounded(headers, receive, self._limits.upload_bytes)
        body = await Request(scope, _bounded(headers, receive, self._limits.body_bytes)).body()
        if body:
            _check_json(headers, body)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


def _bounded(headers: Headers, receive: Receive, limit: int) -> Receive:
    too_large = Refusal(413, "too_large", f"The body is over the limit of {limit:,} bytes.")
    if int(headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0

    async def receive_bounded() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Refusal(408, "request_timeout", "The body stopped arriving.") from None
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
