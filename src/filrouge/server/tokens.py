"""Access tokens. They are 256 random bits, so a fast hash is enough to keep them secret."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from filrouge.errors import InvalidInput
from filrouge.server.identity import Identity, check_user
from filrouge.server.refusals import expired, unauthorized
from filrouge.server.schema import SERVER
from filrouge.store import Store

# A token opens every application. No app can have this name.
TOKENS_APP = "filrouge.server"
_PREFIX = "flr_"
# A server from before tokens could expire refuses this prefix, so it cannot take one for ever.
_EXPIRING = "flx_"


@dataclass(frozen=True)
class Token:
    """An access token's record, without its secret."""

    id: str
    user: str
    admin: bool
    created: str
    expires: str | None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(id: str, user_id: str, admin: int, created: float, expires: float | None) -> Token:
    return Token(id, user_id, bool(admin), _date(created), _date(expires) if expires else None)


def _date(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")


async def create(
    store: Store, user: str, *, admin: bool = False, seconds: float | None = None
) -> tuple[Token, str]:
    """The token, and its secret, which cannot be read again. With no `seconds`, it never ends."""
    now = time.time()
    expires = None if seconds is None else now + seconds
    secret = (_PREFIX if expires is None else _EXPIRING) + secrets.token_urlsafe(32)
    row = secrets.token_hex(6), check_user(user), int(admin), now, expires
    async with SERVER.transaction(store) as tx:
        await tx.execute(
            "INSERT INTO server_tokens (id, user_id, admin, created, expires, app_name, digest)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*row, TOKENS_APP, _digest(secret)),
        )
    return _token(*row), secret


async def ever_created(store: Store) -> bool:
    """Revoked tokens count: a restart must not reopen a server that was locked on purpose."""
    return bool(await SERVER.fetch(store, "SELECT 1 FROM server_tokens LIMIT 1"))


async def active(store: Store, user: str | None = None) -> list[Token]:
    async with SERVER.transaction(store, read_only=True) as tx:
        rows = await tx.fetch(
            "SELECT id, user_id, admin, created, expires FROM server_tokens"
            " WHERE revoked IS NULL AND (expires IS NULL OR expires > ?)"
            + (" ORDER BY created" if user is None else " AND user_id = ? ORDER BY created"),
            time.time(),
            *([] if user is None else [user]),
        )
    return [_token(**row) for row in rows]


async def revoke(store: Store, id_or_secret: str) -> Token:
    async with SERVER.transaction(store) as tx:
        rows = await tx.fetch(
            "UPDATE server_tokens SET revoked = ? WHERE revoked IS NULL AND (id = ? OR digest = ?)"
            " RETURNING id, user_id, admin, created, expires",
            *(time.time(), id_or_secret, _digest(id_or_secret)),
        )
    if not rows:
        is_secret = id_or_secret.startswith((_PREFIX, _EXPIRING))
        shown = "that value" if is_secret else f"the id {id_or_secret!r:.40}"
        raise InvalidInput(f"No active token has {shown}. See `filrouge token list`.")
    return _token(**rows[0])


async def identify(store: Store, secret: str) -> Identity:
    """One statement and no cache, so that a revocation holds at once on every server."""
    query = "SELECT user_id, admin, expires FROM server_tokens WHERE digest = ? AND revoked IS NULL"
    is_ours = secret.startswith((_PREFIX, _EXPIRING))
    if not (is_ours and (rows := await SERVER.fetch(store, query, _digest(secret)))):
        raise unauthorized("This token is unknown or has been revoked.")
    user, admin, expires = rows[0].values()
    if expires is not None and expires <= time.time():
        raise expired()
    return Identity(user, admin=bool(admin), back_end=bool(admin))
