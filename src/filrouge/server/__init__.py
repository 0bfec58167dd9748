"""The HTTP API and the web page, for `filrouge serve` or inside your own ASGI application."""

from importlib import import_module
from typing import TYPE_CHECKING

from filrouge.server.config import Limits, OpenID

__all__ = ["Identity", "Limits", "OpenID", "ServedAgent", "asgi_app"]

if TYPE_CHECKING:
    from filrouge.server.identity import Identity
    from filrouge.server.mounting import ServedAgent, asgi_app
else:
    # Importing ADK takes seconds, and `filrouge serve --help` does not need it.
    _HOMES = {"Identity": "identity", "ServedAgent": "mounting", "asgi_app": "mounting"}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'filrouge.server' has no attribute {name!r}")
        return getattr(import_module(f"filrouge.server.{_HOMES[name]}"), name)
