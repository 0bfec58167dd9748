"""The ASGI application."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse
from starlette.routing import compile_path
from starlette.types import Receive, Scope, Send

from filrouge.server import shapes
from filrouge.server.access import HOST_SCOPE, Access, Identify
from filrouge.server.config import Config
from filrouge.server.loading import load_served
from filrouge.server.refusals import not_found, refusal_for
from filrouge.server.request_guard import RequestGuard, route_path
from filrouge.server.resources import Server
from filrouge.server.routes import (
    about,
    answers,
    conversations,
    files,
    live,
    memory,
    recall,
    sessions,
    turns,
)
from filrouge.server.routes.common import guard_for
from filrouge.server.served import ServedApp
from filrouge.server.static_files import STATIC, PageFiles

_ROUTERS = [
    each.router
    for each in (turns, answers, live, about, sessions, conversations, memory, recall, files)
]
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": shapes.Error, "description": "The request is refused."},
    "5XX": {"model": shapes.Error, "description": "The turn, the model or the database failed."},
}


class Api(FastAPI):
    """The API and the page, which run alone or mounted in another application."""

    @contextlib.asynccontextmanager
    async def lifespan(self, host: object = None) -> AsyncIterator[None]:
        """For the host's `lifespan`: checks the database first, and lets the turns finish last."""
        async with self.state.server.running():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            self.state.server.start_unless_running()
            scope[HOST_SCOPE] = dict(scope)
            # Behind a proxy that strips its prefix, `root_path` has it and `path` does not.
            if not scope["path"].startswith(scope.get("root_path", "")):
                scope["path"] = scope.get("app_root_path", scope["root_path"]) + scope["path"]
        await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        spec = super().openapi()
        spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        spec["security"] = [{"token": []}]
        # FastAPI gives a route's errors the media type of its answer, but ours are always JSON.
        run, stream = (spec["paths"][path]["post"]["responses"] for path in ("/run", "/run_sse"))
        stream.update({status: run[status] for status in _ERRORS})
        return spec


def create_app(
    config: Config, apps: Mapping[str, ServedApp] | None = None, identify: Identify | None = None
) -> Api:
    server = Server(config, load_served(config) if apps is None else apps)
    app = Api(
        title="filrouge",
        version=version("filrouge"),
        lifespan=lambda _: server.running(),
        responses=_ERRORS,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
        redirect_slashes=False,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
    )
    app.state.server = server
    app.state.routers = [("", router) for router in _ROUTERS]
    for router in _ROUTERS:
        app.include_router(router)
    for name, served in server.apps.items():
        if served.routes:
            prefix, guards = f"/apps/{name}", [guard_for(name)]
            app.include_router(served.routes, prefix=prefix, dependencies=guards, tags=[name])
            app.state.routers.append((prefix, served.routes))
        if served.web:
            app.mount(f"/static/js/apps/{name}", PageFiles(directory=served.web))
    app.add_route("/", _page, include_in_schema=False)
    app.mount("/static", PageFiles(directory=STATIC, check_dir=False))
    access = Access(config, server.store, identify)
    app.add_middleware(RequestGuard, access=access, limits=config.limits)
    if config.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=config.allowed_origins,
            allow_methods=["*"],
            allow_headers=["Authorization", "Content-Type", "Idempotency-Key"],
            expose_headers=["Retry-After"],
        )
    return app


async def _page(request: Request) -> Response:
    if not (STATIC / "index.html").is_file():
        raise not_found("This installation has no web page.")
    return FileResponse(STATIC / "index.html", media_type="text/html")


async def _refuse(request: Request, error: Exception) -> Response:
    response = refusal_for(error).response()
    if response.status_code == 405:  # Starlette names the methods of one route only
        routes = [
            (compile_path(prefix + route.path)[0], route.methods or ())
            for prefix, router in request.app.state.routers
            for route in router.routes
            if isinstance(route, APIRoute)
        ]
        path = next((path for path, _ in routes if path.match(route_path(request.scope))), None)
        methods = {method for each, allowed in routes if each == path for method in allowed}
        response.headers["Allow"] = ", ".join(sorted(methods or {"GET", "HEAD"}))
    return response
