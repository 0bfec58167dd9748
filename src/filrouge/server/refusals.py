"""Every error as a status, a stable code and a sentence."""

import logging
from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from google.adk.errors import StaleSessionError
from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from filrouge import errors
from filrouge.conversation.idempotency import KeyReused
from filrouge.conversation.pending import NotAllowed, NotPending

log = logging.getLogger("filrouge.server")

_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    429: "queue_full",
}
_KNOWN: list[tuple[type[Exception], int, str]] = [
    (KeyReused, 422, "idempotency_key_reused"),
    (NotAllowed, 403, "forbidden"),
    (NotPending, 404, "not_found"),
    (errors.InvalidInput, 400, "invalid_input"),
    (SessionNotFoundError, 404, "not_found"),
    (AlreadyExistsError, 409, "already_exists"),
    (errors.StateConflict, 409, "conflict"),
    (StaleSessionError, 409, "conflict"),
    (errors.BudgetExceeded, 429, "budget_exceeded"),
    (errors.MissingExtra, 501, "not_installed"),
    (errors.ModelUnavailable, 503, "model_unavailable"),
    (errors.TurnTimeout, 504, "turn_timeout"),
]


class Refusal(Exception):
    """An error as a client gets it."""

    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(detail)
        self.status, self.code, self.headers = status, code, headers
        self.detail = detail.encode(errors="replace").decode()

    def response(self) -> JSONResponse:
        return JSONResponse({"detail": self.detail, "code": self.code}, self.status, self.headers)


def unauthorized(detail: str) -> Refusal:
    return Refusal(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def expired() -> Refusal:
    challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
    return Refusal(401, "token_expired", "This token has expired.", challenge)


def forbidden(detail: str) -> Refusal:
    return Refusal(403, "forbidden", detail)


def not_found(detail: str) -> Refusal:
    return Refusal(404, "not_found", detail)


def too_many(code: str, detail: str, seconds: int = 1) -> Refusal:
    return Refusal(429, code, detail, {"Retry-After": str(seconds)})


def refusal_for(error: BaseException) -> Refusal:
    """What the operator must mend is logged; its text may name hosts and paths, so is not sent."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc'])):.100}: {e['msg']}" for e in error.errors()[:5])
        return Refusal(422, "invalid_request", "; ".join(faults))
    if isinstance(error, HTTPException):
        code = _CODES.get(error.status_code)
        return Refusal(error.status_code, code or "invalid_input", str(error.detail), error.headers)
    for kind, status, name in _KNOWN:
        if isinstance(error, kind):
            return Refusal(status, name, str(error))
    if isinstance(error, errors.StoreUnavailable):
        log.error("%s", error)
        detail = "The database is unavailable. Try again."
        return Refusal(503, "store_unavailable", detail, {"Retry-After": "2"})
    log.error("A request failed.", exc_info=error)
    return Refusal(500, "internal", f"{type(error).__name__}: the server's log has the details.")
