"""What the tests' worker processes run."""

import asyncio
import os
import resource
import time
from unittest import mock

from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.tools import ToolContext
from google.genai import types

from benchmarks.stress.processes import wait_for_the_others
from filrouge import ConversationRunner, Store, atomic
from filrouge.sql import Schema
from filrouge.store.backends import postgres
from filrouge.store.service import engine_of
from filrouge.testing import ScriptedModel

ALICE = {"app_name": "shop", "user_id": "alice"}
NOBODY = 65534
STOCK = Schema(
    "stock",
    [["CREATE TABLE stock_items (units BIGINT)"], ["INSERT INTO stock_items VALUES (30)"]],
)


def signing_agent(meanwhile=lambda: None):
    @atomic("user:names")
    async def sign(name: str, tool_context: ToolContext) -> dict:
        tool_context.state["user:names"] = [*tool_context.state.get("user:names", []), name]
        meanwhile()
        return {"signed": name}

    return LlmAgent(name="clerk", model=ScriptedModel(), tools=[sign])


async def sign(pipe, url, name, lease_seconds, *, session=None, holds=False, skew=0):
    """Returns the result, or the error's name; and how many commits it sent."""

    def hold():  # blocks the event loop, as a careless tool would
        pipe.send("holding")
        pipe.recv()

    now = time.time
    time.time = lambda: now() + skew
    async with Store(url, lease_seconds=lease_seconds) as store:
        db = engine_of(store).db
        db.commit = mock.AsyncMock(wraps=db.commit)
        agent = signing_agent(hold) if holds else signing_agent()
        conversation = ConversationRunner(agent, store=store, session_id=session or name, **ALICE)
        try:
            outcome = (await conversation.call("sign", {"name": name})).tool_calls[0].result
        except Exception as error:
            outcome = type(error).__name__
        return outcome, db.commit.call_count


async def stall_before_commit(pipe, url):
    """Behind a pooler, a change takes its locks one round trip before its COMMIT."""
    postgres.STALLED_SECONDS = 0.3
    async with Store(url) as store:
        await store.list_sessions(**ALICE)
        fetch = postgres._Transaction.fetch

        async def fetch_then_stall(*args):
            postgres._Transaction.fetch = fetch
            rows = await fetch(*args)
            pipe.send("stalled")
            pipe.recv()
            return rows

        postgres._Transaction.fetch = fetch_then_stall
        return (await store.create_session(**ALICE, state={"user:first": 1})).state


async def start_and_buy(pipe, url, attempts):
    async def buy():
        async with STOCK.transaction(store) as tx:
            return await tx.execute("UPDATE stock_items SET units = units - ? WHERE units > 0", 1)

    async with Store(url) as store:
        wait_for_the_others(pipe)
        await store.create_session(**ALICE)
        return sum(await asyncio.gather(*(buy() for _ in range(attempts))))


async def _attempt(work):
    try:
        await work
    except Exception as error:
        return f"{type(error).__name__}: {error}"


async def write_on_request(pipe, path):
    """As an ordinary user: root may write to any file."""
    if os.geteuid() == 0:
        os.setuid(NOBODY)
    while pipe.recv():
        async with Store(path) as store:
            pipe.send(await _attempt(store.create_session(**ALICE)))


async def fill_the_disk(pipe, path, how):
    """Append until it fails, make room, and append again. Returns the count and the error."""

    async def allow(size):
        if how == "file size":
            hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
        else:  # SQLite then reports what it does on a full disk
            pragma = f"PRAGMA max_page_count = {size // 4096}"
            await engine_of(store).db.on_writer(lambda db: db.execute(pragma).fetchall())

    async with Store(path) as store:
        session = await store.create_session(**ALICE, session_id="s")
        await allow(2**20)
        for n in range(1, 100):
            event = Event(author="user", content=types.UserContent("x" * 50_000), state={"n": n})
            if error := await _attempt(store.append_event(session, event)):
                break
        readable = await store.get_session(**ALICE, session_id="s")
        await allow(2**30)
        await store.append_event(session, event)
        return n, error, readable.state
