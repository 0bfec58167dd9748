"""Bearer JWTs, checked against the keys that an OpenID Connect issuer publishes."""

import asyncio
import math
import time
from typing import Any

import httpx
import jwt

from filrouge.errors import InvalidInput
from filrouge.server.config import OpenID, is_private_channel
from filrouge.server.identity import Identity, check_user
from filrouge.server.refusals import Refusal, expired, log, unauthorized

# Only public-key ones: with HS256, whoever has read the published key could sign.
ALGORITHMS = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
CLOCK_SKEW_SECONDS = 30
FETCH_SECONDS = 5
RETRY_SECONDS = 10  # between two fetches, so that made-up key ids cannot flood the issuer
FRESH_SECONDS = 300
STALE_SECONDS = 3600  # how long the last keys serve while the issuer does not answer


class Issuer:
    """One issuer, and this process's copy of its keys."""

    def __init__(self, settings: OpenID) -> None:
        self._settings = settings
        self._keys: list[dict[str, Any]] = []
        self._fetched_at = self._tried_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def identify(self, token: str) -> Identity:
        try:
            claims = await self._verified(token)
        except jwt.ExpiredSignatureError:
            raise expired() from None
        except jwt.PyJWTError as error:
            raise unauthorized(f"This token is refused: {error!s:.200}.") from None
        name = self._settings.user_claim
        if not isinstance(user := _claim(claims, name), str):
            raise unauthorized(f"This token has no claim {name} that names its user.")
        if name == "email" and claims.get("email_verified", True) not in (True, "true"):
            raise unauthorized("The issuer has not verified this token's email address.")
        try:
            return Identity(check_user(user), self._is_admin(claims))
        except InvalidInput as error:
            raise unauthorized(str(error)) from None

    def _is_admin(self, claims: dict[str, Any]) -> bool:
        name, _, wanted = (self._settings.admin_claim or "").partition("=")
        held = _claim(claims, name) if name else None
        if name in ("scope", "scp") and isinstance(held, str):
            held = held.split()
        if isinstance(held, bool):
            held = str(held).lower()
        return wanted in (held if isinstance(held, list) else [held])

    async def _verified(self, token: str) -> dict[str, Any]:
        header = jwt.get_unverified_header(token)
        if (algorithm := header.get("alg")) not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError(f"its algorithm is {algorithm!r:.20}")
        key = await self._key(header.get("kid"))
        if key.get("alg", algorithm) != algorithm:
            raise jwt.InvalidAlgorithmError("its algorithm is not its key's")
        return jwt.decode(
            token,
            jwt.PyJWK(key, algorithm),
            algorithms=[algorithm],
            issuer=self._settings.issuer,
            audience=self._settings.audience,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iss", "aud"]},
        )

    async def _key(self, key_id: str | None) -> dict[str, Any]:
        if self._known(key_id) is None or time.monotonic() - self._fetched_at > FRESH_SECONDS:
            await self._refresh()
        key = self._known(key_id)
        if key and time.monotonic() - self._fetched_at <= STALE_SECONDS:
            return key
        if self._fetched_at < self._tried_at:  # the token may be good, so its user stays signed in
            detail = "The sign-in service does not answer. Try again."
            raise Refusal(503, "issuer_unavailable", detail, {"Retry-After": str(RETRY_SECONDS)})
        raise jwt.InvalidKeyError("the issuer does not publish its key")

    def _known(self, key_id: str | None) -> dict[str, Any] | None:
        if key_id is None:  # which OpenID Connect allows an issuer that has one key
            return self._keys[0] if len(self._keys) == 1 else None
        return next((key for key in self._keys if key.get("kid") == key_id), None)

    async def _refresh(self) -> None:
        """Requests that come together share one fetch."""
        if self._fetching is None or self._fetching.done():
            if time.monotonic() - self._tried_at < RETRY_SECONDS:
                return
            self._fetching = asyncio.create_task(self._fetch())
        await asyncio.shield(self._fetching)

    async def _fetch(self) -> None:
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                self._keys = await _published_keys(self._settings.issuer)
        except Exception as error:
            log.error("The keys of %s cannot be read: %r", self._settings.issuer, error)
            self._tried_at = time.monotonic()
        else:
            self._tried_at = self._fetched_at = time.monotonic()


async def _published_keys(issuer: str) -> list[dict[str, Any]]:
    async with httpx.AsyncClient() as client:
        answer = await client.get(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
        described = answer.raise_for_status().json()
        if described["issuer"] != issuer:
            raise ValueError(f"It calls itself {described['issuer']}. Give exactly that.")
        if not is_private_channel(address := described["jwks_uri"]):
            raise ValueError(f"{address} is not an https address.")
        keys = (await client.get(address)).raise_for_status().json()["keys"]
    return [key for key in keys if key.get("use", "sig") == "sig"]


def _claim(claims: dict[str, Any], name: str) -> Any:
    """By its whole name, which may be a URL, or else by a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    found: Any = claims
    for step in name.split("."):
        found = found.get(step) if isinstance(found, dict) else None
    return found
