"""The session service that `adk web`, `adk run` and `adk api_server` use by default."""

from collections.abc import Callable

from google.adk.cli.utils import service_factory
from google.adk.sessions import BaseSessionService


def use_by_default(service: Callable[[], BaseSessionService]) -> None:
    # With no --session_service_uri ADK calls this function, and it has no setting to change that.
    # Should a later ADK stop calling it, `StateGuard` raises, and the option still works.
    vars(service_factory)["create_local_session_service"] = lambda **ignored: service()
