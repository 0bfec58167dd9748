"""Guarantees W1 to W4."""

import asyncio
import threading

import pytest
from google.adk.agents import Context, LlmAgent
from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.runners import InMemoryRunner, Runner
from google.adk.tools import FunctionTool, ToolContext
from google.genai import types

from filrouge import ConfigurationError, InvalidState, Key, StateGuard, atomic
from filrouge.testing import call
from tests.support.agents import IDS, Gate, agent, event, interrupt, queued, results, talk

N = Key("user:n", int, default=0)


def bump(tool_context: ToolContext) -> dict:
    """Add one."""
    N.set(tool_context, N.get(tool_context) + 1)
    return {"n": N.get(tool_context)}


async def write(store, **delta):
    await store.append_event(
        await store.create_session(app_name="app", user_id="u"),
        event(author="rival", delta={f"user:{k}": v for k, v in delta.items()}),
    )


READERS = {
    "get": lambda context: context.state.get("user:n"),
    "contains": lambda context: "user:n" in context.state,
    "to_dict": lambda context: context.state.to_dict(),
    "session": lambda context: dict(context.session.state.items()),
}


@pytest.mark.parametrize("reader", READERS)
async def test_w1_a_changed_read_voids_all_the_writes(store, reader):
    async def tool(tool_context: ToolContext):
        READERS[reader](tool_context)
        await write(store, n=7)
        tool_context.state["a"] = tool_context.state["user:b"] = tool_context.state["temp:c"] = 1
        tool_context.actions.skip_summarization = True
        return {"ok": True}

    root = agent(call("tool"), call("tool"), tools=[tool], instruction="{a?}{temp:c?}|")
    conv = talk(root, store, state={"user:n": 0})
    turn = await conv.turn("go")
    assert [(c.key, c.writer) for c in turn.conflicts] == [("user:n", "rival")]
    assert root.model.prompt(1).startswith("|")
    assert "retry" in root.model.prompt(1)
    assert results(turn)[1] == {"ok": True}
    assert [e.actions.state_delta for e in turn.events] == [{}, {}, {}, {"a": 1, "user:b": 1}]


async def test_w1_an_absent_key_is_read_and_an_unread_key_is_not(store):
    async def tool(name: str, tool_context: ToolContext):
        tool_context.state.get("user:absent")
        await write(store, **{name: 1})
        tool_context.state["done"] = name

    conv = talk(agent(tools=[tool]), store)
    assert (await conv.call("tool", {"name": "unread"})).conflicts == []
    assert (await conv.call("tool", {"name": "absent"})).conflicts[0].key == "user:absent"
    assert (await conv.state())["done"] == "unread"


async def test_w1_of_calls_that_read_the_same_value_one_is_stored_and_the_others_conflict(store):
    all_have_read = asyncio.Barrier(8)

    async def racing(tool_context: ToolContext):
        result = bump(tool_context)
        await all_have_read.wait()
        return result

    convs = [talk(agent(tools=[racing]), store, session_id=str(i)) for i in range(8)]
    for count in 1, 2:
        turns = await asyncio.gather(*(conv.call("racing") for conv in convs))
        assert sorted([c.key for c in turn.conflicts] for turn in turns) == [[], *[["user:n"]] * 7]
        assert [results(turn) for turn in turns if not turn.conflicts] == [[{"n": count}]]
        assert await convs[0].state() == {"user:n": count}


async def test_w2_no_increment_is_lost_or_refused(store):
    root = agent(tools=[atomic(N)(bump)])
    convs = [talk(root, store, session_id=str(i)) for i in range(8)]
    turns = await asyncio.gather(*(conv.call("bump") for conv in convs * 3))
    assert [turn.conflicts for turn in turns] == [[]] * 24
    assert sorted(results(turn)[0]["n"] for turn in turns) == list(range(1, 25))
    assert await convs[0].state() == {"user:n": 24}


async def test_w2_other_writers_wait(store):
    gate = Gate()

    @atomic(N)
    def slow(tool_context: ToolContext):
        gate.block()
        return bump(tool_context)

    def overwrite(tool_context: ToolContext):
        N.set(tool_context, 50)

    root = agent(tools=[slow, overwrite])
    holder = asyncio.ensure_future(talk(root, store).call("slow"))
    await gate.reached()
    tool = asyncio.ensure_future(talk(root, store, session_id="other").call("overwrite"))
    await queued(store, 4)
    plain = asyncio.ensure_future(write(store, n=99))
    await queued(store, 5)
    gate.open()
    assert results(await holder) == [{"n": 1}]
    assert (await tool).conflicts == []
    await plain
    assert await store.get_user_state(app_name="app", user_id="u") == {"n": 99}


async def test_w2_an_undeclared_key_conflicts_and_the_body_runs_once(store):
    runs = []

    @atomic("cart")
    async def tool(tool_context: ToolContext):
        runs.append(N.get(tool_context))
        await write(store, n=1)
        tool_context.state["cart"] = 1

    conv = talk(agent(tools=[tool]), store)
    assert (await conv.call("tool")).conflicts[0].key == "user:n"
    assert (runs, await conv.state()) == ([0], {"user:n": 1})


async def test_w2_keys_in_opposite_orders_do_not_deadlock(store):
    def mover(name, source, target):
        def move(tool_context: ToolContext):
            tool_context.state[source] -= 1
            tool_context.state[target] += 1

        move.__name__ = name
        return atomic(source, target)(move)

    root = agent(tools=[mover("there", "app:a", "user:b"), mover("back", "user:b", "app:a")])
    await talk(root, store, state={"app:a": 0, "user:b": 0}).state()
    convs = [talk(root, store, session_id=str(i)) for i in range(9)]
    await asyncio.gather(*(c.call("back" if i % 3 else "there") for i, c in enumerate(convs)))
    assert await convs[0].state() == {"app:a": 3, "user:b": -3}


@pytest.mark.parametrize("hook", ["before_agent", "before_model", "before_tool", "after_tool"])
async def test_w2_callbacks(store, hook):
    @atomic(N)
    def count(**arguments):
        bump(arguments.get("callback_context") or arguments["tool_context"])

    def idle():
        return {}

    def root():
        return agent(call("idle"), tools=[idle], **{f"{hook}_callback": count})

    convs = [talk(root(), store, session_id=str(i)) for i in range(6)]
    turns = await asyncio.gather(*(conv.turn("go") for conv in convs))
    expected = 12 if hook == "before_model" else 6
    assert await convs[0].state() == {"user:n": expected}
    shown = [e.actions.state_delta.get("user:n") for turn in turns for e in turn.events]
    assert sorted(filter(None, shown)) == list(range(1, expected + 1))


async def test_w3_calls_of_one_reply_run_in_order(store):
    async def remove(sku: str, tool_context: ToolContext):
        cart = dict(tool_context.state["cart"])
        await asyncio.sleep(0.02 if sku == "A" else 0)
        del cart[sku]
        tool_context.state["cart"] = cart
        return {"left": list(cart)}

    root = agent([call("remove", sku="A"), call("remove", sku="B")], tools=[remove])
    conv = talk(root, store, state={"cart": {"A": 1, "B": 1, "C": 1}})
    turn = await conv.turn("go")
    assert results(turn) == [{"left": ["B", "C"]}, {"left": ["C"]}]
    assert turn.state_delta == await conv.state() == {"cart": {"C": 1}}


async def test_w3_disjoint_atomic_calls_and_tools_without_a_context_overlap(store):
    meeting = threading.Barrier(3, timeout=30)

    @atomic("a")
    def first(tool_context: ToolContext):
        tool_context.state["a"] = meeting.wait() >= 0

    @atomic("b")
    async def second(tool_context: ToolContext):
        tool_context.state["b"] = await asyncio.to_thread(meeting.wait) >= 0

    def third():
        return {"met": meeting.wait() >= 0}

    root = agent([call("first"), call("second"), call("third")], tools=[first, second, third])
    assert (await talk(root, store).turn("go")).state_delta == {"a": True, "b": True}


async def test_a_change_in_place_is_a_write(store):
    def tool(tool_context: ToolContext):
        tool_context.state["items"].append((1, 2))  # ADK alone drops this: a tuple is not JSON

    conv = talk(agent(tools=[tool]), store, state={"items": []})
    assert (await conv.call("tool")).state_delta == await conv.state() == {"items": [[1, 2]]}


@pytest.mark.parametrize("handled", [False, True])
async def test_w4_a_failing_call_writes_nothing_and_undoes_nothing(store, handled):
    @atomic(N)
    def fail(tool_context: ToolContext):
        bump(tool_context)
        tool_context.state["items"].append(1)
        raise ValueError("boom")

    def on_error(tool, args, tool_context, error):
        tool_context.state["seen"] = [N.get(tool_context), tool_context.state["items"]]
        return {"error": str(error)}

    root = agent(
        [call("bump"), call("fail")],
        tools=[bump, fail],
        on_tool_error_callback=on_error if handled else None,
    )
    conv = talk(root, store, state={"items": []})
    if handled:
        await conv.turn("go")
    else:
        with pytest.raises(ValueError, match="boom"):
            await conv.turn("go")
    assert await conv.state() == {"items": [], "user:n": 1} | ({"seen": [1, []]} if handled else {})
    assert results(await conv.call("bump", timeout_seconds=8)) == [{"n": 2}]


async def test_w4_an_unstorable_write_fails_the_whole_call(store):
    def tool(tool_context: ToolContext):
        tool_context.state.update({"good": 1, "bad": float("nan")})

    conv = talk(agent(call("tool"), tools=[tool]), store)
    with pytest.raises(InvalidState, match="bad"):
        await conv.turn("go")
    assert await conv.state() == {}
    assert (await conv.turn("again")).response_text == "ok"


async def test_w4_a_call_that_swallows_its_cancellation_writes_nothing(store):
    gate = Gate()

    @atomic(N)
    async def stubborn(tool_context: ToolContext):
        try:
            await gate.pass_through()
        except asyncio.CancelledError:
            return bump(tool_context)

    conv = talk(agent(call("stubborn"), tools=[stubborn, bump]), store)
    await interrupt(conv.turn("go"), gate)
    assert results(await conv.call("bump")) == [{"n": 1}]


async def test_a_callback_that_raises_releases_the_keys(store):
    def refuse(tool, args, tool_context):
        raise ValueError("no")

    tools = [atomic(N)(bump)]
    with pytest.raises(ValueError, match="no"):
        await talk(agent(tools=tools, before_tool_callback=refuse), store).call("bump")
    assert results(await talk(agent(tools=tools), store).call("bump")) == [{"n": 1}]


async def test_a_call_builds_on_what_a_callback_wrote_just_before(store):
    def times_ten(tool, args, tool_context, tool_response):
        if tool_response["n"] == 1:
            N.set(tool_context, 10)

    conv = talk(
        agent([call("bump"), call("bump")], tools=[bump], after_tool_callback=times_ten), store
    )
    assert (await conv.turn("go")).state_delta == await conv.state() == {"user:n": 11}


async def test_temp_keys_last_for_one_turn(store):
    def count(tool_context: ToolContext):
        tool_context.state["temp:n"] = tool_context.state.get("temp:n", 0) + 1
        return {"n": tool_context.state["temp:n"]}

    conv = talk(agent(call("count"), call("count"), tools=[count]), store)
    assert results(await conv.turn("go")) == [{"n": 1}, {"n": 2}]
    assert results(await conv.call("count")) == [{"n": 1}]
    assert results(await conv.call("count", state_delta={"temp:n": 5})) == [{"n": 6}]
    assert "temp:" not in str([e.model_dump() for e in await conv.history()])


async def test_an_atomic_helper_joins_its_caller(store):
    @atomic(N)
    async def helper(context: Context):
        return bump(context)

    async def tool(tool_context: ToolContext):
        await helper(tool_context)
        return atomic(N)(bump)(tool_context)

    convs = [talk(agent(tools=[tool]), store, session_id=str(i)) for i in range(4)]
    await asyncio.gather(*(conv.call("tool") for conv in convs))
    assert await convs[0].state() == {"user:n": 8}


def test_the_model_sees_the_same_declaration():
    async def tool(sku: str, ctx: Context, quantity: int = 1) -> dict:
        """Add a product."""

    for function in tool, bump:
        plain, decorated = FunctionTool(function), FunctionTool(atomic(N)(function))
        assert decorated._get_declaration() == plain._get_declaration()


async def run_plain(runner):
    await runner.session_service.create_session(**IDS)
    message = types.UserContent("go")
    return [e async for e in runner.run_async(user_id="u", session_id="s", new_message=message)]


async def test_the_guard_works_on_a_plain_runner(store):
    root = agent([call("bump"), call("bump")], tools=[atomic(N)(bump)])
    app = App(name="app", root_agent=root, plugins=[StateGuard()])
    events = await run_plain(Runner(app=app, session_service=store))
    assert events[1].actions.state_delta == (await store.get_session(**IDS)).state == {"user:n": 2}


async def test_misuse_is_named(filrouge_store):
    root = agent(call("bump"), tools=[atomic(N)(bump)])
    with pytest.raises(ConfigurationError, match="StateGuard"):
        await run_plain(InMemoryRunner(root, app_name="app"))
    with pytest.raises(RuntimeError, match="needs a filrouge Store"):
        await run_plain(
            InMemoryRunner(app=App(name="app", root_agent=root, plugins=[StateGuard()]))
        )
    late = App(name="app", root_agent=LlmAgent(name="a"), plugins=[BasePlugin("p"), StateGuard()])
    with pytest.raises(RuntimeError, match="first plugin"):
        await run_plain(Runner(app=late, session_service=filrouge_store))
    with pytest.raises(ConfigurationError, match="first plugin"):
        talk(late, filrouge_store)
    with pytest.raises(ConfigurationError, match="takes keys"):
        atomic(bump)
