"""The worker of the state machine: it runs the turns that it is sent."""

import asyncio
import contextlib
import os
import signal
from collections import defaultdict
from typing import NamedTuple

from google.adk.agents import LlmAgent
from google.adk.tools import ToolContext

from benchmarks.stress.services import results_in
from filrouge import ConfigurationError, ConversationRunner, Key, Store, atomic
from filrouge.sql import Schema, UserRows
from filrouge.state.run import store_of
from filrouge.store import key_cache
from filrouge.store.backends import sqlite
from filrouge.testing import ScriptedModel, call

KEYS = ("cart", "user:list", "app:list")
SEEDED = "user:first_message"
ACTIONS = ("atomic", "plain", "delete", "fail", "in_place", "unstorable", "in_sql")
NOTES = Schema(
    "serial",
    [["CREATE TABLE serial_notes (app_name TEXT, user_id TEXT)"]],
    user_rows=[UserRows("serial_notes")],
)


class Request(NamedTuple):
    url: str
    lease_seconds: float
    address: tuple[str, str, str]
    message_id: str
    calls: list[tuple[str, str, int]]  # action, key, item
    ending: str = "answer"  # or the model's next call will "fail", be "cancelled" or "die"
    own_loop: bool = False


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


async def _note_with_a_store_call_inside(context):
    owner = {"app_name": context.session.app_name, "user_id": context.user_id}
    async with NOTES.transaction(context) as tx:
        await tx.execute("INSERT INTO serial_notes VALUES (?, ?)", *owner.values())
        with contextlib.suppress(ConfigurationError):  # SQLite refuses it
            await store_of(context).delete_session(**owner, session_id="none")


def _tool(action, key):
    stored = Key(key, list[int], default=[])

    async def tool(item: int, tool_context: ToolContext) -> dict:
        items = [*stored.get(tool_context), item]
        await asyncio.sleep(item % 3 / 1000)  # so that later calls could overtake earlier ones
        if action == "in_place":
            if key not in tool_context.state:
                tool_context.state[key] = []
            tool_context.state[key].append(item)
        else:
            stored.set(tool_context, items)
        if action == "delete":
            stored.delete(tool_context)
        elif action == "fail":
            raise RuntimeError
        elif action == "die":
            _die()
        elif action == "unstorable":
            return {"items": items, "note": "half an emoji: \ud83d"}
        elif action == "in_sql":
            await _note_with_a_store_call_inside(tool_context)
        elif action == "slow":
            await asyncio.sleep(0.5)
        elif action == "erased":
            owner = {"app_name": tool_context.session.app_name, "user_id": tool_context.user_id}
            await store_of(tool_context).erase_user(**owner)
            await _note_with_a_store_call_inside(tool_context)
        return {"items": items}

    tool.__name__ = f"{action}_{KEYS.index(key)}"
    return tool if action in ("plain", "die", "in_place") else atomic(stored)(tool)


TOOLS = {(a, k): _tool(a, k) for a in (*ACTIONS, "die", "slow", "erased") for k in KEYS}


async def _turn(store, request):
    """The turn's id, or None if it failed; and every result in the model's last request."""

    async def finish(_):
        if request.ending == "fail":
            raise RuntimeError
        if request.ending == "die":
            _die()
        if request.ending == "cancelled":
            turn.cancel()
            await asyncio.sleep(60)
        return "Done."

    calls = [call(TOOLS[action, key].__name__, item=item) for action, key, item in request.calls]
    model = ScriptedModel(calls, finish) if calls else ScriptedModel(finish)
    agent = LlmAgent(
        name="clerk",
        model=model,
        tools=[TOOLS[name] for name in {(action, key) for action, key, _ in request.calls}],
        on_tool_error_callback=lambda **_: {"failed": True},
    )
    app, user, session = request.address
    async with ConversationRunner(
        agent,
        store=store,
        app_name=app,
        user_id=user,
        session_id=session,
        window_events=None,
        state={SEEDED: request.message_id},
    ) as conversation:
        turn = asyncio.ensure_future(conversation.turn("go", message_id=request.message_id))
        await asyncio.wait([turn])
    failed = turn.cancelled() or (request.ending in ("fail", "erased") and turn.exception())
    told = results_in(model.requests[-1].contents) if model.requests else None
    return None if failed else turn.result().id, told


async def serve(pipe):
    key_cache.SMALLEST_BYTES = 1  # every scope is cached, and so could go out of date
    sqlite.GRACE_SECONDS = 0.01
    stores = defaultdict(lambda: Store(request.url, lease_seconds=request.lease_seconds))
    while request := await asyncio.to_thread(pipe.recv):
        turn = _turn(stores[request.lease_seconds], request)
        # As under Flask: the same store, from another thread and a loop that then closes.
        pipe.send(await (asyncio.to_thread(asyncio.run, turn) if request.own_loop else turn))
