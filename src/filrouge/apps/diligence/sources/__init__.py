"""Clients of the two public services."""

import os
from dataclasses import dataclass

import httpx

from filrouge.apps.diligence.sources.bodacc import BODACC_URL, Bodacc
from filrouge.apps.diligence.sources.http import RETRY_SECONDS
from filrouge.apps.diligence.sources.registry import REGISTRY_URL, Registry


@dataclass(frozen=True)
class Sources:
    """The two clients. A process's dossiers share them, and so keep to the rate limits together."""

    registry: Registry
    bodacc: Bodacc
    urls: tuple[str, str]


def connect(
    registry_url: str | None = None,
    bodacc_url: str | None = None,
    *,
    patience_seconds: float = RETRY_SECONDS,
    transport: httpx.AsyncBaseTransport | None = None,
) -> Sources:
    """`patience_seconds` is the longest wait for a service that answers 429."""
    registry_url = registry_url or os.environ.get("FILROUGE_REGISTRY_URL") or REGISTRY_URL
    bodacc_url = bodacc_url or os.environ.get("FILROUGE_BODACC_URL") or BODACC_URL
    return Sources(
        Registry(registry_url, patience_seconds, transport),
        Bodacc(bodacc_url, patience_seconds, transport),
        (registry_url, bodacc_url),
    )
