"""The session and memory services that `adk web`, `adk run` and `adk api_server` use by default."""

from collections.abc import Callable

from google.adk.cli.service_registry import get_service_registry
from google.adk.cli.utils import service_factory
from google.adk.memory import BaseMemoryService
from google.adk.sessions import BaseSessionService


def use_by_default(service: Callable[[], BaseSessionService]) -> None:
    # With no --session_service_uri ADK calls this function, and it has no setting to change that.
    # Should a later ADK stop calling it, `StateGuard` raises, and the option still works.
    vars(service_factory)["create_local_session_service"] = lambda **ignored: service()


def use_memory_by_default(scheme: str, service: Callable[..., BaseMemoryService]) -> None:
    # With no --memory_service_uri, ADK opens the one that this function gives. Vertex AI's wins.
    get_service_registry().register_memory_service(scheme, service)
    theirs = service_factory._get_agent_engine_uri
    vars(service_factory)["_get_agent_engine_uri"] = lambda: theirs() or f"{scheme}://"
