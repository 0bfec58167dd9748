"""What the server offers, and to whom."""

import platform
from typing import Any

from fastapi import APIRouter, Request
from google.adk import __version__ as adk_version

from filrouge.server import shapes
from filrouge.server.routes.common import caller_of, server_of
from filrouge.server.served import ServedApp

router = APIRouter(tags=["server"])


@router.get("/health", openapi_extra={"security": []})
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/version")
async def version() -> dict[str, str]:
    """ADK's version, as `adk api_server` gives it."""
    python = platform.python_version()
    return {"version": adk_version, "language": "python", "language_version": python}


@router.get("/list-apps")
async def list_apps(request: Request, detailed: bool = False) -> list[str] | dict[str, Any]:
    apps = server_of(request).apps
    return {"apps": [_adk_details(each) for each in apps.values()]} if detailed else list(apps)


def _adk_details(served: ServedApp) -> dict[str, Any]:
    assert served.app.root_agent
    return {
        "name": served.name,
        "rootAgentName": served.app.root_agent.name,
        "description": served.description,
        "language": "python",
        "isComputerUse": False,
        "agents": None,
    }


@router.get("/me")
async def me(request: Request) -> shapes.Me:
    """Who the caller is, and what they may do in each application."""
    server, who = server_of(request), caller_of(request)
    return shapes.Me(
        user=who.user,
        admin=who.admin,
        lang=server.config.lang,
        apps=[
            shapes.Application.model_validate(a, from_attributes=True) for a in server.apps.values()
        ],
        max_upload_bytes=server.config.limits.upload_bytes,
    )
