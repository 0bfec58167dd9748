"""Access tokens. They are 256 random bits, so a fast hash is enough to keep them secret."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from filrouge.errors import InvalidInput
from filrouge.events.values import check_name
from filrouge.server.schema import SERVER
from filrouge.store import Store

# A token opens every application. No app can have this name.
TOKENS_APP = "filrouge.server"
_PREFIX = "flr_"


@dataclass(frozen=True)
class Identity:
    """A signed-in caller."""

    user: str
    admin: bool = False


@dataclass(frozen=True)
class Token:
    """An access token's record, without its secret."""

    id: str
    user: str
    admin: bool
    created: str


def check_user(user: str) -> str:
    """A user's id is one segment of a URL's path."""
    check_name("user id", user)
    if "/" in user or user in (".", "..") or user != user.strip() or not user.isprintable():
        raise InvalidInput(
            f"The user id {user!r:.80} cannot be part of a URL: it must be printable, "
            "with no / and no space at either end."
        )
    return user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(id: str, user_id: str, admin: int, created: float) -> Token:
    when = datetime.fromtimestamp(created, UTC).isoformat(timespec="seconds")
    return Token(id, user_id, bool(admin), when)


async def create(store: Store, user: str, *, admin: bool = False) -> tuple[Token, str]:
    """The token, and its secret, which cannot be read again."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    row = secrets.token_hex(6), check_user(user), int(admin), time.time()
    async with SERVER.transaction(store) as tx:
        await tx.execute(
            "INSERT INTO server_tokens (id, user_id, admin, created, app_name, digest)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            *(*row, TOKENS_APP, _digest(secret)),
        )
    return _token(*row), secret


async def ever_created(store: Store) -> bool:
    """Revoked tokens count: a restart must not reopen a server that was locked on purpose."""
    return bool(await SERVER.fetch(store, "SELECT 1 FROM server_tokens LIMIT 1"))


async def active(store: Store, user: str | None = None) -> list[Token]:
    async with SERVER.transaction(store, read_only=True) as tx:
        rows = await tx.fetch(
            "SELECT id, user_id, admin, created FROM server_tokens WHERE revoked IS NULL"
            + (" ORDER BY created" if user is None else " AND user_id = ? ORDER BY created"),
            *([] if user is None else [user]),
        )
    return [_token(**row) for row in rows]


async def revoke(store: Store, id_or_secret: str) -> Token:
    async with SERVER.transaction(store) as tx:
        rows = await tx.fetch(
            "UPDATE server_tokens SET revoked = ? WHERE revoked IS NULL AND (id = ? OR digest = ?)"
            " RETURNING id, user_id, admin, created",
            *(time.time(), id_or_secret, _digest(id_or_secret)),
        )
    if not rows:
        shown = "that value" if id_or_secret.startswith(_PREFIX) else f"the id {id_or_secret!r:.40}"
        raise InvalidInput(f"No active token has {shown}. See `filrouge token list`.")
    return _token(**rows[0])


async def identify(store: Store, secret: str) -> Identity | None:
    """One statement and no cache, so that a revocation holds at once on every server."""
    if not secret.startswith(_PREFIX):
        return None
    rows = await SERVER.fetch(
        store,
        "SELECT user_id, admin FROM server_tokens WHERE digest = ? AND revoked IS NULL",
        _digest(secret),
    )
    return Identity(rows[0]["user_id"], bool(rows[0]["admin"])) if rows else None
