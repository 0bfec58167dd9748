"""Guarantee W7, where the generated agents of tests/differential do not reach."""

import asyncio
import collections
import datetime
import sqlite3

import pytest
from google.adk.apps import App
from google.adk.runners import Runner
from google.adk.sessions import BaseSessionService
from google.adk.tools import ToolContext
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

from filrouge import ConfigurationError, StateGuard, atomic
from filrouge.testing import call
from tests.support.agents import IDS, agent, results, talk

DAY = datetime.date(2020, 1, 2)


@pytest.mark.parametrize("hook", ["before_agent", "before_model", "after_tool", "after_agent"])
async def test_a_callback_may_append_what_json_lacks(store, hook):
    def read(tool_context: ToolContext):
        return {"days": len(tool_context.state["user:days"])}

    def append(**arguments):
        context = arguments.get("callback_context") or arguments["tool_context"]
        context.state["user:days"].append(DAY)

    root = agent(call("read"), tools=[read], **{f"{hook}_callback": append})
    conv = talk(root, store, state={"user:days": []})
    await conv.turn("go")
    assert await conv.state() == {"user:days": ["2020-01-02"] * (1 + (hook == "before_model"))}


async def test_an_agent_tool_writes_after_the_callbacks_that_came_before_it(store):
    def count(**arguments):
        state = (arguments.get("callback_context") or arguments["tool_context"]).state
        state["n"] = state.get("n", 0) + 1

    def after_look(tool, args, tool_context, tool_response):
        if tool.name == "look":
            count(tool_context=tool_context)

    def look(tool_context: ToolContext): ...

    inner = AgentTool(agent(name="inner", before_model_callback=count, after_model_callback=count))
    reply = [call("look"), call("inner", request="go")]
    root = agent(
        reply, tools=[look, inner], before_tool_callback=count, after_tool_callback=after_look
    )
    conv = talk(root, store)
    assert (await conv.turn("go")).state_delta == await conv.state() == {"n": 5}


async def test_a_tool_never_changes_a_constant_that_was_assigned(filrouge_store):
    empty = {"items": []}

    def start(callback_context):
        callback_context.state["cart"] = empty

    def add(tool_context: ToolContext):
        tool_context.state["cart"]["items"].append("tea")

    conv = talk(agent(call("add"), tools=[add], before_agent_callback=start), filrouge_store)
    await conv.turn("go")
    assert (await conv.state(), empty) == ({"cart": {"items": ["tea"]}}, {"items": []})


async def test_what_lasts_for_the_turn_only(filrouge_store):
    client = object()

    def start(callback_context):
        callback_context.session.state["client"] = client
        callback_context.state["temp:open"] = []

    def first(tool_context: ToolContext):
        tool_context.state["temp:open"].append(tool_context.state["client"])
        tool_context.session.state["note"] = "direct"
        tool_context.state["tally"] = collections.Counter({DAY: 1})

    def second(tool_context: ToolContext):
        state = tool_context.state
        state["tally"].update([DAY])
        return {"saw": [state["temp:open"] == [client], state["note"]]}

    root = agent(call("first"), call("second"), tools=[first, second], before_agent_callback=start)
    conv = talk(root, filrouge_store)
    assert results(await conv.turn("go"))[1] == {"saw": [True, "direct"]}
    assert await conv.state() == {"tally": {"2020-01-02": 2}}


@pytest.mark.parametrize("decorate", [lambda tool: tool, atomic("n")])
@pytest.mark.parametrize("need", ["connection", "loop"])
async def test_a_tool_that_needs_the_loops_thread(filrouge_store, need, decorate):
    connection = sqlite3.connect(":memory:")

    def query(tool_context: ToolContext):
        connection.execute("SELECT 1") if need == "connection" else asyncio.get_event_loop()
        return {"ok": True}

    root = agent(tools=[decorate(query)])
    with pytest.raises(ConfigurationError, match=r"query .*StateGuard\(tool_threads=False\)"):
        await talk(root, filrouge_store).call("query")
    app = App(name="app", root_agent=root, plugins=[StateGuard(tool_threads=False)])
    assert results(await talk(app, filrouge_store).call("query")) == [{"ok": True}]
    connection.close()


class Wrapper(BaseSessionService):
    """As AG-UI's adapter wraps a service: it delegates, and adds the request's temp: keys."""

    def __init__(self, inner):
        self.inner = inner

    async def create_session(self, **names):
        return await self.inner.create_session(**names)

    async def get_session(self, **names):
        session = await self.inner.get_session(**names)
        session.state["temp:step"] = 2
        return session

    async def list_sessions(self, **names):
        return await self.inner.list_sessions(**names)

    async def delete_session(self, **names):
        return await self.inner.delete_session(**names)

    async def append_event(self, session, event):
        return await self.inner.append_event(session, event)


async def test_the_guard_works_behind_a_wrapped_store(store):
    @atomic("user:n")
    async def bump(tool_context: ToolContext):
        n = tool_context.state.get("user:n", 0)
        await asyncio.sleep(0.002)
        tool_context.state["user:n"] = n + tool_context.state["temp:step"]

    async def turn(name):
        app = App(name="app", root_agent=agent(call("bump"), tools=[bump]), plugins=[StateGuard()])
        await store.create_session(**IDS | {"session_id": name})
        runner, message = Runner(app=app, session_service=Wrapper(store)), types.UserContent("go")
        async for _ in runner.run_async(user_id="u", session_id=name, new_message=message):
            pass

    await asyncio.gather(*map(turn, "abcd"))
    assert await store.get_user_state(app_name="app", user_id="u") == {"n": 8}
