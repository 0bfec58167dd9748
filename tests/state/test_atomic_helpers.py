"""An @atomic call inside another call holds its keys, or is refused."""

import asyncio

import pytest
from google.adk.tools import ToolContext

from filrouge import ConfigurationError, atomic
from filrouge.store import leases
from tests.support.agents import agent, event, results, talk


def add(context, key):
    context.state[key] = context.state.get(key, 0) + 1


@atomic("user:a")
async def add_a(context: ToolContext):
    add(context, "user:a")
    await asyncio.sleep(0.002)


@atomic("user:b")
async def add_b(context: ToolContext):
    add(context, "user:b")
    await asyncio.sleep(0.002)


@atomic("user:b")
def add_b_now(context: ToolContext):
    add(context, "user:b")


async def successive(tool_context: ToolContext):
    await add_a(tool_context)
    await add_b(tool_context)


@atomic("user:a")
async def nested(tool_context: ToolContext):
    add(tool_context, "user:a")
    await add_b(tool_context)


async def gathered(tool_context: ToolContext):
    await asyncio.gather(add_a(tool_context), add_b(tool_context))


def in_a_thread(tool_context: ToolContext):
    asyncio.run(add_a(tool_context))
    add_b_now(tool_context)


async def on_the_loop(tool_context: ToolContext):
    add_b_now(tool_context)
    await add_a(tool_context)


async def test_helpers_hold_their_keys(store, monkeypatch):
    monkeypatch.setattr(leases, "NESTED_WAIT_SECONDS", 60)
    tools = [successive, nested, gathered, in_a_thread, on_the_loop]
    root = agent(tools=[*tools, add_b])
    convs = [talk(root, store, session_id=str(i)) for i in range(4)]
    for number, tool in enumerate(tools, 1):
        turns = await asyncio.gather(
            *(c.call(t) for c, t in zip(convs, [tool, add_b] * 2, strict=True))
        )
        assert [turn.conflicts for turn in turns] == [[]] * 4, tool
        assert await convs[0].state() == {"user:a": 2 * number, "user:b": 4 * number}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(leases, "NESTED_WAIT_SECONDS", 0.05)


async def test_opposite_orders_are_refused_and_do_not_hang(store, impatient):
    both_hold = asyncio.Barrier(2)

    async def cross(reverse: bool, tool_context: ToolContext):
        first, second = (add_b, add_a) if reverse else (add_a, add_b)
        await first(tool_context)
        await both_hold.wait()
        await second(tool_context)
        return {"code": "done"}

    convs = [talk(agent(tools=[cross]), store, session_id=name) for name in "xy"]
    turns = await asyncio.gather(*(c.call("cross", {"reverse": c is convs[0]}) for c in convs))
    codes = [results(turn)[0]["code"] for turn in turns]
    assert set(codes) - {"done"} == {"state_conflict"}
    assert sum((await convs[0].state()).values()) == 2 * codes.count("done")


async def test_a_helper_does_not_run_on_a_value_that_its_caller_read_too_early(store):
    ran = []

    @atomic("user:a")
    async def charge(context: ToolContext):
        ran.append(context.state.get("user:a"))

    async def late(tool_context: ToolContext):
        tool_context.state.get("user:a")
        await talk(agent(tools=[add_a]), store, session_id="rival").call("add_a")
        await charge(tool_context)

    turn = await talk(agent(tools=[late]), store).call("late")
    assert (ran, results(turn)[0]["code"]) == ([], "state_conflict")


@pytest.mark.parametrize("how", ["atomic call", "state_delta", "event"])
async def test_a_second_conversation_does_not_wait_for_its_own_caller(store, impatient, how):
    @atomic("user:a")
    async def delegate(tool_context: ToolContext):
        other = talk(agent(tools=[add_a]), store, session_id="other")
        await talk(agent(tools=[add_a]), store, user_id="bob").call("add_a")  # another user's key
        if how == "event":
            session = await store.create_session(app_name="app", user_id="u")
            await store.append_event(session, event(delta={"user:a": 5}))
        await (
            other.call("add_a")
            if how == "atomic call"
            else other.turn("hi", state_delta={"user:a": 5})
        )

    conv = talk(agent(tools=[delegate]), store)
    with pytest.raises(ConfigurationError, match="would wait for 'user:a'"):
        await conv.call("delegate")
    assert await conv.state() == {}


async def test_a_synchronous_helper_that_cannot_wait_is_refused(filrouge_store):
    async def hidden(tool_context: ToolContext):
        [add_b_now][0](tool_context)

    with pytest.raises(ConfigurationError, match=r"add_b_now is synchronous.*'user:b'"):
        await talk(agent(tools=[hidden]), filrouge_store).call("hidden")


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize("hook", ["before_model_callback", "after_agent_callback"])
async def test_a_helper_that_a_plain_callback_drops_is_an_error(filrouge_store, hook):
    def callback(callback_context, **_):
        add_b_now(callback_context)

    with pytest.raises(ConfigurationError, match="add_b_now is @atomic, and did not run"):
        await talk(agent(**{hook: callback}), filrouge_store).turn("go")
