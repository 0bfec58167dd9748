"""Small builders that the library's tests share."""

import asyncio
import threading

from google.adk.agents import LlmAgent
from google.adk.events import Event, EventActions
from google.genai import types

from filrouge import ConversationRunner
from filrouge.testing import ScriptedModel

IDS = {"app_name": "app", "user_id": "u", "session_id": "s"}


def agent(*replies, name="agent", respond="ok", usage=None, **options):
    model = ScriptedModel(*replies, respond=respond, usage=usage)
    return LlmAgent(name=name, model=model, **options)


def talk(root, store, **options):
    return ConversationRunner(root, store=store, **IDS | options)


def event(text=None, author="user", delta=None, **fields):
    role = "user" if author == "user" else "model"
    content = types.Content(role=role, parts=[types.Part(text=text)]) if text else None
    return Event(
        author=author, content=content, actions=EventActions(state_delta=delta or {}), **fields
    )


def texts(events):
    return [part.text for e in events if e.content for part in e.content.parts if part.text]


def results(turn):
    return [call.result for call in turn.tool_calls]


class Gate:
    """Stops a tool or a model halfway, until the test lets it go on."""

    def __init__(self):
        self._reached, self._open = threading.Event(), threading.Event()

    async def pass_through(self):
        self._reached.set()
        await until(self._open.is_set)

    def block(self):
        self._reached.set()
        assert self._open.wait(60)

    async def reached(self):
        await until(self._reached.is_set)

    def open(self):
        self._open.set()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)


async def queued(store, count):
    """Wait until this many claims hold or wait for leases."""
    query = "SELECT count(DISTINCT holder) AS n FROM filrouge_leases"
    async with asyncio.timeout(60):
        while (await store._engine.db.fetch(query))[0]["n"] < count:
            await asyncio.sleep(0.005)


async def interrupt(awaitable, gate):
    task = asyncio.ensure_future(awaitable)
    await gate.reached()
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()


class Hanging(ScriptedModel):
    """Streams a reply that ends in "…" and then hangs, or one that ends in "!!" and then fails."""

    async def generate_content_async(self, llm_request, stream=False):
        async for response in super().generate_content_async(llm_request, stream):
            text = "" if response.partial else response.content.parts[0].text or ""
            if text.endswith("…"):
                await asyncio.sleep(60)
            if text.endswith("!!"):
                raise ConnectionError("lost")
            yield response


async def halfway(start, **options):
    """Start a turn, and return its task once it has shown a text that ends in "…"."""
    seen = []
    task = asyncio.ensure_future(start(on_event=seen.append, **options))
    await until(lambda: task.done() or "".join(texts(seen)).endswith("…"))
    return task
