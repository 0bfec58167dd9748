"""What a conversation shares with other runners, writers, threads and event loops."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.adk.errors import StaleSessionError
from google.adk.tools import FunctionTool
from google.adk.tools.base_toolset import BaseToolset

from filrouge import Store, atomic
from filrouge.conversation.lifetime import MAX_ORPHANS
from filrouge.testing import call
from tests.support.agents import IDS, agent, event, results, talk, texts


class Connection(BaseToolset):
    closes = 0

    async def get_tools(self, readonly_context=None):
        return []

    async def close(self):
        self.closes += 1


async def request(root, store):
    async with talk(root, store):
        pass


async def test_a_toolset_lives_until_the_last_store_that_uses_it_closes():
    tools = Connection()
    async with Store() as store:
        for _ in range(3):
            await request(agent(tools=[tools]), store)
            await request(agent(tools=[tools]), None)
        assert tools.closes == 0
    assert tools.closes == 1
    await request(agent(tools=[tools]), None)
    assert tools.closes == 2


async def test_toolsets_that_are_built_for_each_request_do_not_pile_up():
    lasting = agent(tools=[Connection()])
    built = [Connection() for _ in range(MAX_ORPHANS + 3)]
    async with Store() as store:
        await request(lasting, store)
        for tools in built:
            await request(agent(tools=[tools]), store)
        gc.collect()
        await request(agent(), store)
        assert [tools.closes for tools in built] == [1] * 3 + [0] * MAX_ORPHANS
        assert lasting.tools[0].closes == 0
    assert {tools.closes for tools in built} == {1}


@atomic("app:stock")
def buy(tool_context):
    sold = min(tool_context.state["app:stock"], 1)
    tool_context.state["app:stock"] -= sold
    return {"sold": sold}


async def test_a_seed_sets_shared_keys_only_where_they_are_absent(store):
    root, seed = agent(tools=[buy]), {"app:stock": 3, "user:plan": "free", "page": 1}
    buyers = [talk(root, store, session_id=str(n), state=seed) for n in range(8)]
    turns = await asyncio.gather(*(conv.call("buy") for conv in buyers))
    assert sum(results(turn)[0]["sold"] for turn in turns) == 3
    late = talk(root, store, state=seed | {"user:plan": "paid", "user:new": 1})
    assert await late.state() == {"app:stock": 0, "user:plan": "free", "user:new": 1, "page": 1}
    assert (await talk(root, store, user_id="v", state=seed).state())["user:plan"] == "free"


async def test_a_key_that_appears_while_it_is_being_seeded_is_kept(store, monkeypatch):
    create = store._engine.create

    async def overtaken(*args, **options):
        monkeypatch.undo()
        await store.create_session(app_name="app", user_id="v", state={"app:stock": 0})
        return await create(*args, **options)

    monkeypatch.setattr(store._engine, "create", overtaken)
    assert await talk(agent(), store, state={"app:stock": 3}).state() == {"app:stock": 0}


async def test_a_change_of_state_from_outside_is_no_part_of_the_running_turn(store):
    async def webhook(text=None):
        outside = event(text, "webhook", {"paid": True}, invocation_id="w")
        await store.append_event(await store.get_session(**IDS), outside)

    async def wait():
        await webhook()
        return {}

    def ship(tool_context):
        return {"paid": tool_context.state["paid"]}

    tools = [wait, FunctionTool(ship, require_confirmation=True)]
    root = agent(call("wait"), call("ship"), "ok", "ok", tools=tools)
    conv = talk(root, store, window_events=2)
    turn = await conv.turn("Ship it")
    assert (turn.final_agent, turn.state_delta) == ("agent", {})
    await conv.turn("Meanwhile")
    assert results(await conv.approve(turn.pending[0].id)) == [{"paid": True}]
    assert "Ship it" in root.model.prompt()

    async def speak(_):
        await webhook("A message")
        return "ok"

    with pytest.raises(StaleSessionError):
        await talk(agent(speak), store).turn("Hello")


def test_one_runner_serves_several_threads_and_successive_loops(db_url):
    store = Store(db_url)
    conv = talk(agent(tools=[buy]), store, state={"app:stock": 5})

    def view(number):
        return asyncio.run(conv.call("buy") if number % 2 else conv.turn(str(number))).status

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(view, range(8))) == {"completed"}
    assert asyncio.run(conv.state()) == {"app:stock": 1}
    assert texts(asyncio.run(conv.history()))[1::2] == ["ok"] * 4
    asyncio.run(conv.close())
    asyncio.run(store.close())
