"""What the operator chooses. It is plain data, so that worker processes can be given it."""

from dataclasses import dataclass, field
from typing import Any

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The sizes and rates past which a request is refused. Each process counts its own rates."""

    body_bytes: int = MEGABYTE
    upload_bytes: int = 50 * MEGABYTE
    stored_bytes: int = 500 * MEGABYTE  # of one user in one application
    requests_per_minute: int = 1200  # of one user
    conversation_queue: int = 32
    user_queue: int = 256
    server_queue: int = 1024
    uploads_at_once: int = 4  # of one user
    turn_seconds: float = 120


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
    model: str | None = None
    context_tokens: int | None = None
    lang: str = "en"
    application_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    budget: dict[str, int] = field(default_factory=dict)
    limits: Limits = Limits()
