"""What the operator chooses. It is plain data, so that worker processes can be given it."""

import ipaddress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from filrouge.errors import ConfigurationError

MEGABYTE = 1_000_000
ANY_HOST = "*"


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The sizes and rates past which a request is refused. Each process counts its own rates."""

    body_bytes: int = MEGABYTE
    upload_bytes: int = 50 * MEGABYTE
    stored_bytes: int = 500 * MEGABYTE  # the files of one user in one application
    history_bytes: int = 1000 * MEGABYTE  # their events and keys
    conversations: int = 10_000  # their conversations
    conversation_bytes: int = 100 * MEGABYTE  # the events and keys of one
    state_bytes: int = 32 * MEGABYTE  # the current values of its session keys
    requests_per_minute: int = 1200  # of one user
    requests_at_once: int = 320  # of one user; more than their turns, so that they can still read
    answers_at_once: int = 4  # of one user, being made or sent; the others wait
    conversation_queue: int = 32
    user_queue: int = 256
    server_queue: int = 1024
    uploads_at_once: int = 4  # of one user
    turn_seconds: float = 120

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, int | float) and value > 0):
                raise ConfigurationError(f"The limit {name} must be above 0, not {value!r}.")


@dataclass(frozen=True)
class OpenID:
    """An OpenID Connect issuer, whose JWTs for `audience` are taken as bearer tokens.

    `admin_claim` is NAME=VALUE: a user is an admin if that claim is the value, or lists it.
    """

    issuer: str
    audience: str
    user_claim: str = "sub"
    admin_claim: str | None = None

    def __post_init__(self) -> None:
        if not is_private_channel(self.issuer):
            raise ConfigurationError(f"The issuer must be an https address, not {self.issuer!r}.")
        if not (self.audience and self.user_claim):
            raise ConfigurationError("The audience and the user's claim cannot be empty.")
        if self.admin_claim is not None and not all(self.admin_claim.partition("=")):
            raise ConfigurationError("Write the admin claim as NAME=VALUE, such as groups=staff.")


@dataclass(frozen=True)
class Config:
    """The options of `filrouge serve`."""

    db: str
    folders: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    host: str = "127.0.0.1"
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    identity_header: str | None = None
    trusted_proxies: tuple[str, ...] = ()
    admin_header: str | None = None  # NAME=VALUE
    openid: OpenID | None = None
    admins: tuple[str, ...] = ()  # among the users that a proxy or an issuer names
    model: str | None = None
    context_tokens: int | None = None
    lang: str = "en"
    application_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    budget: dict[str, int] = field(default_factory=dict)
    limits: Limits = Limits()


def ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := ip_address(name)) and address.is_loopback)


def is_private_channel(url: str) -> bool:
    """Whether nobody on the network can change what this address answers."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = parts.hostname or ""
    return bool(host) and (
        parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host))
    )
