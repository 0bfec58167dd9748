"""A real server on loopback, in the test's own event loop, and clients for it."""

import asyncio
import contextlib
import json

import httpx
import uvicorn

from filrouge.application import find
from filrouge.server import tokens
from filrouge.server.app import create_app
from filrouge.server.config import Config, Limits
from filrouge.server.loading import from_declaration
from filrouge.server.running import listen, uvicorn_config


def installed_app(name, model=None):
    return from_declaration(find(name), model, Config(""))


class _Quiet(uvicorn.Server):
    def capture_signals(self):
        return contextlib.nullcontext()


@contextlib.asynccontextmanager
async def listening(app, config=None):
    with listen("127.0.0.1", 0) as listener:
        server = _Quiet(uvicorn_config(app, config or Config("")))
        task = asyncio.create_task(server.serve([listener]))
        try:
            await until(lambda: server.started or task.done())
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


class Client(httpx.AsyncClient):
    def __init__(self, url, user=None, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.user = user

    async def start(self, app, state=None, session_id=None):
        body = {"state": state, "sessionId": session_id}
        created = await self.post(f"/apps/{app}/users/{self.user}/sessions", json=body)
        assert created.status_code == 200, created.text
        return Talk(self, app, self.user, created.json()["id"])


class Talk:
    """One conversation, through one client."""

    def __init__(self, client, app, user, id):
        self.client, self.app, self.user, self.id = client, app, user, id
        self.path = f"/apps/{app}/users/{user}/sessions/{id}"

    def through(self, client):
        return Talk(client, self.app, self.user, self.id)

    def body(self, message, **fields):
        parts = [{"text": message}] if isinstance(message, str) else message
        names = {"appName": self.app, "userId": self.user, "sessionId": self.id}
        return {**names, "newMessage": {"role": "user", "parts": parts}, **fields}

    async def send(self, message, key=None, route="/run", **fields):
        headers = {"Idempotency-Key": key} if key else {}
        return await self.client.post(route, json=self.body(message, **fields), headers=headers)

    async def stream(self, message, key=None, **fields):
        return frames(await self.send(message, key, "/run_sse", **fields))

    async def get(self, route="", **params):
        return await self.client.get(self.path + route, params=params)

    async def post(self, route, body=None, **options):
        return await self.client.post(self.path + route, json=body, **options)

    async def patch(self, delta):
        return await self.client.patch(self.path, json={"stateDelta": delta})

    async def state(self):
        return (await self.get("/state")).json()["state"]

    async def call(self, tool, **args):
        answer = await self.post(f"/tools/{tool}", args)
        assert answer.status_code == 200, answer.text
        return answer.json()["toolCalls"][0]["result"]

    async def upload(self, name, content, **params):
        params["name"] = name
        return await self.client.post(self.path + "/uploads", params=params, content=content)


def frames(response):
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    lines = response.text.split("\n")
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def refusal(response):
    return response.status_code, response.json()["code"]


class Site:
    def __init__(self, url, server, stack):
        self.url, self.server, self.store, self._stack = url, server, server.store, stack

    async def client(self, user=None, admin=False):
        token = (await tokens.create(self.store, user, admin=admin))[1] if user else None
        return await self._stack.enter_async_context(Client(self.url, user, token))


@contextlib.asynccontextmanager
async def site(db, *apps, limits=None, **options):
    """With no `apps`, it serves what `filrouge serve` would."""
    config = Config(db, limits=Limits(**limits or {}), **options)
    app = create_app(config, {served.name: served for served in apps} or None)
    async with listening(app, config) as url, contextlib.AsyncExitStack() as stack:
        yield Site(url, app.state.server, stack)
