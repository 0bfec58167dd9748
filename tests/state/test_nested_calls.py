"""Transactions beside callbacks, threads, child nodes and other conversations."""

import asyncio

import pytest
from google.adk.agents import Context
from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.tools import BaseTool, ToolContext
from google.adk.tools.agent_tool import AgentTool
from google.adk.workflow import JoinNode, Workflow, node

from filrouge import ConfigurationError, Key, atomic
from filrouge.testing import call
from tests.support.agents import Gate, agent, interrupt, results, talk


@atomic("user:n")
async def bump(tool_context: ToolContext):
    n = tool_context.state.get("user:n", 0)
    await asyncio.sleep(0.005)
    tool_context.state["user:n"] = n + 1


def calls_once(part, **options):
    def respond(request):
        return "ok" if request.contents[-1].parts[0].function_response else part

    return agent(respond=respond, **options)


@pytest.mark.parametrize(("after", "last"), [({"look"}, "ordered"), ({"look", "order"}, "idle")])
async def test_callbacks_and_calls_of_one_reply_write_in_order(store, after, last):
    def look(tool_context: ToolContext):
        return {}

    @atomic("status")
    def order(tool_context: ToolContext):
        tool_context.state["status"] = "ordered"

    def rest(tool, args, tool_context, tool_response):
        if tool.name in after:
            tool_context.state["status"] = "idle"

    root = agent([call("look"), call("order")], tools=[look, order], after_tool_callback=rest)
    conv = talk(root, store)
    assert (await conv.turn("go")).state_delta == await conv.state() == {"status": last}


async def test_an_executors_thread_is_part_of_the_call(store):
    gate = Gate()

    async def debit(amount: int, tool_context: ToolContext):
        def work():
            tool_context.state["user:balance"] -= amount
            if amount == 60:
                raise ValueError("declined")
            if amount == 1:
                gate.block()

        await asyncio.get_running_loop().run_in_executor(None, work)

    root = agent(
        call("debit", amount=60),
        call("debit", amount=10),
        tools=[debit],
        on_tool_error_callback=lambda **_: {"error": "declined"},
    )
    conv = talk(root, store, state={"user:balance": 100})
    assert (await conv.turn("pay")).state_delta == {"user:balance": 90}

    slow = asyncio.ensure_future(conv.call("debit", {"amount": 1}))
    await gate.reached()
    await talk(root, store, session_id="other").call("debit", {"amount": 5})
    gate.open()
    assert results(await slow)[0]["code"] == "state_conflict"
    assert await conv.state() == {"user:balance": 85}


async def test_conversations_inside_a_tool_have_their_own_transactions(store):
    inner = AgentTool(calls_once(call("bump"), name="inner", tools=[bump]))
    helper = calls_once(call("inner", request="go"), tools=[inner])

    async def delegate(tool_context: ToolContext):
        others = (talk(helper, store, user_id="bob", session_id=name) for name in "abcde")
        await asyncio.gather(*(other.turn("go") for other in others))

    await talk(agent(tools=[delegate]), store).call("delegate")
    assert await store.get_user_state(app_name="app", user_id="bob") == {"n": 5}


async def test_a_tool_does_not_conflict_with_the_node_that_it_runs(store):
    async def draft(tool_context: ToolContext):
        before = tool_context.state.get("draft")
        await tool_context.run_node(agent("new", name="writer", output_key="draft"), "go")
        tool_context.state["both"] = [before, tool_context.state["draft"]]

    conv = talk(agent(call("draft"), tools=[draft]), store, state={"draft": "old"})
    assert (await conv.turn("go")).conflicts == []
    assert await conv.state() == {"draft": "new", "both": ["old", "new"]}


async def test_a_node_of_another_branch_is_still_a_rival(store):
    read, written = asyncio.Event(), asyncio.Event()

    async def extend(tool_context: ToolContext):
        before = tool_context.state.get("draft")
        read.set()
        await written.wait()
        tool_context.state["draft"] = f"{before}+"

    async def rewrite(tool_context: ToolContext):
        await read.wait()
        await tool_context.run_node(agent("new", name="writer", output_key="draft"), "go")
        written.set()

    branches = [agent(call(t.__name__), name=t.__name__, tools=[t]) for t in (extend, rewrite)]
    flow = Workflow(name="both", edges=[("START", tuple(branches), JoinNode(name="join"))])
    conv = talk(flow, store, state={"draft": "old"})
    assert [conflict.key for conflict in (await conv.turn("go")).conflicts] == ["draft"]
    assert await conv.state() == {"draft": "new"}


async def test_a_child_node_that_needs_its_callers_key_is_an_error_and_no_hang(store):
    def child(ctx: Context):
        ctx.state["n"] = 1

    @atomic("n")
    async def parent(ctx: Context):
        await ctx.run_node(node(child))

    flow = Workflow(name="flow", edges=[("START", node(parent, rerun_on_resume=True))])
    with pytest.raises(ConfigurationError, match="child would wait for 'n'"):
        await talk(flow, store).turn("go")


async def test_a_retried_agent_tool_does_not_repeat_what_it_committed(store):
    gate = Gate()
    inner = agent(call("bump"), lambda _: gate.pass_through(), name="inner", tools=[bump])
    inner.model.add(call("bump"))
    conv = talk(agent(tools=[AgentTool(inner)]), store)
    await interrupt(conv.call("inner", {"request": "go"}, message_id="m"), gate)
    again = await conv.call("inner", {"request": "go"}, message_id="m")
    assert (again.status, await conv.state()) == ("interrupted", {"user:n": 1})


class Counter:
    @atomic("user:n")
    def __call__(self, tool_context: ToolContext):
        tool_context.state["user:n"] = tool_context.state.get("user:n", 0) + 1


class CounterTool(BaseTool):
    @atomic("user:n")
    async def run_async(self, *, args, tool_context):
        await bump.__wrapped__(tool_context)


@pytest.mark.parametrize("tool", [Counter(), CounterTool(name="Counter", description="")])
async def test_atomic_on_the_method_of_an_object(store, tool):
    root = agent(tools=[tool])
    await asyncio.gather(*(talk(root, store, session_id=s).call("Counter") for s in "abcde"))
    assert await store.get_user_state(app_name="app", user_id="u") == {"n": 5}


async def test_a_deletion_survives_a_plugin_that_replaces_the_metadata(store):
    class Stamp(BasePlugin):
        async def on_event_callback(self, *, invocation_context, event):
            event.custom_metadata = {"stamp": 1}

    def remove(tool_context: ToolContext):
        Key("k", int, default=0).delete(tool_context)

    app = App(name="app", root_agent=agent(tools=[remove]), plugins=[Stamp("stamp")])
    conv = talk(app, store, state={"k": 1})
    await conv.call("remove")
    assert await conv.state() == {}
