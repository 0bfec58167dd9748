"""Guarantee W5."""

import asyncio

import pytest
from google.adk.agents import Context, SequentialAgent
from google.adk.tools import FunctionTool, ToolContext
from google.adk.workflow import FunctionNode, Workflow

from filrouge import InvalidInput, Store, atomic
from filrouge.testing import call
from tests.support.agents import Gate, agent, interrupt, results, talk


def pay(amount: int, tool_context: ToolContext):
    tool_context.state.get("cart")
    tool_context.state["user:paid"] = tool_context.state.get("user:paid", 0) + amount
    return {"paid": amount}


def put(key: str, tool_context: ToolContext):
    tool_context.state[key] = "changed"


def shop(*replies, tool=pay, **options):
    return agent(*replies, tools=[FunctionTool(tool, require_confirmation=True), put], **options)


async def ask(conv, how):
    return await (conv.turn("pay") if how == "model" else conv.call("pay", {"amount": 5}))


@pytest.mark.parametrize("how", ["model", "call"])
async def test_approval_after_a_restart_pays_once(db_url, how):
    async with Store(db_url) as store:
        asked = await ask(talk(shop(call("pay", amount=5), output_key="said"), store), how)
    (pending,) = asked.pending
    assert (asked.status, pending.name, pending.args) == ("pending", "pay", {"amount": 5})

    root = shop("thanks", output_key="said")
    async with Store(db_url) as one, Store(db_url) as other:
        conv = talk(root, one)
        assert await conv.pending() == [pending]
        first, second = await asyncio.gather(
            conv.approve(pending.id), talk(root, other).approve(pending.id)
        )
        assert first == second == await conv.reject(pending.id)
        assert first.id != asked.id
        assert (first.tool_calls[0].args, results(first)) == ({"amount": 5}, [{"paid": 5}])
        assert (await conv.state())["user:paid"] == 5
        assert await conv.pending() == []
        assert len(root.model.requests) == (how == "model")


@pytest.mark.parametrize("how", ["model", "call"])
async def test_rejection_and_unknown_ids(store, how):
    conv = talk(shop(call("pay", amount=5)), store)
    (pending,) = (await ask(conv, how)).pending
    assert "rejected" in results(await conv.reject(pending.id))[0]["error"]
    assert "rejected" in results(await conv.approve(pending.id))[0]["error"]
    assert await conv.state() == {}
    with pytest.raises(InvalidInput, match="nope"):
        await conv.approve("nope")


@pytest.mark.parametrize("how", ["model", "call"])
@pytest.mark.parametrize(
    ("keys", "changed", "void"),
    [
        (None, "cart", True),
        (None, "app:other", False),
        (("app:price", "user:paid"), "app:price", True),
        (("app:price", "user:paid"), "cart", False),
    ],
)
async def test_a_change_to_a_covered_key_voids_it(store, how, keys, changed, void):
    conv = talk(shop(call("pay", amount=5), tool=atomic(*keys)(pay) if keys else pay), store)
    (pending,) = (await ask(conv, how)).pending
    await conv.call("put", {"key": changed})
    assert [item.void for item in await conv.pending()] == [void]
    turn = await conv.approve(pending.id)
    assert [conflict.key for conflict in turn.conflicts] == ([changed] if void else [])
    assert ("void" in str(results(turn))) == void
    assert ("user:paid" not in await conv.state()) == void


async def test_a_later_call_of_the_same_reply_voids_it(store):
    conv = talk(shop([call("pay", amount=5), call("put", key="cart")]), store)
    turn = await conv.approve((await conv.turn("pay")).pending[0].id)
    assert "void" in results(turn)[0]["error"]


async def test_a_tool_can_ask_with_its_own_summary(store):
    @atomic("cart")
    def order(tool_context: ToolContext):
        if not tool_context.tool_confirmation:
            tool_context.state["cart"] = "prepared"
            tool_context.request_confirmation(hint="Sure?", payload={"total": 3})
            return {"status": "asked"}
        return {"ordered": tool_context.tool_confirmation.payload}

    conv = talk(agent(tools=[order]), store)
    (pending,) = (await conv.call("order")).pending
    assert (pending.hint, pending.payload) == ("Sure?", {"total": 3})
    assert results(await conv.approve(pending.id)) == [{"ordered": {"total": 3}}]


async def test_it_outlives_the_window_and_a_change_of_speaker(store):
    clerk = shop(call("pay", amount=5), name="clerk")
    root = agent(name="root", sub_agents=[clerk])
    conv = talk(root, store, window_events=4)
    (pending,) = (await conv.turn("pay", speakers=["clerk"])).pending
    for _ in range(30):
        await conv.turn("chat", speakers=["root"])
    assert results(await conv.approve(pending.id)) == [{"paid": 5}]
    await conv.turn("did it work?")
    assert "{'paid': 5}" in clerk.model.prompt()


async def test_an_interrupted_approval_is_never_run_again(store):
    gate, runs = Gate(), []

    async def pay(amount: int):
        runs.append(amount)
        await gate.pass_through()

    conv = talk(shop(call("pay", amount=5), tool=pay), store)
    (pending,) = (await conv.turn("pay")).pending
    await interrupt(conv.approve(pending.id), gate)
    again = await conv.approve(pending.id)
    assert (again.status, runs) == ("interrupted", [5])
    assert "may have run" in results(again)[0]["error"]


def pay_node(ctx: Context):
    return pay(5, ctx)


PIPELINES = {
    "sequential": lambda: SequentialAgent(name="root", sub_agents=[shop(call("pay", amount=5))]),
    "agent node": lambda: Workflow(name="flow", edges=[("START", shop(call("pay", amount=5)))]),
    "tool node": lambda: Workflow(
        name="flow",
        edges=[("START", FunctionTool(atomic("user:paid")(pay), require_confirmation=True))],
    ),
    "function node": lambda: Workflow(
        name="flow",
        edges=[
            ("START", FunctionNode(func=pay_node, require_confirmation=True, rerun_on_resume=True))
        ],
    ),
}


@pytest.mark.parametrize("kind", PIPELINES)
@pytest.mark.parametrize("changed", [False, True])
async def test_in_pipelines(store, kind, changed):
    conv = talk(PIPELINES[kind](), store)
    (pending,) = (await conv.turn('{"amount": 5}')).pending
    assert await conv.pending() == [pending]
    if changed:
        await store.create_session(app_name="app", user_id="u", state={"user:paid": 100})
    turn = await conv.approve(pending.id)
    assert turn == await conv.approve(pending.id)
    assert (await conv.state(), len(turn.conflicts)) == (
        {"user:paid": 100 if changed else 5},
        changed,
    )


async def test_a_workflows_old_approval_does_not_answer_its_next_request(store):
    conv = talk(PIPELINES["tool node"](), store)
    (small,) = (await conv.turn('{"amount": 10}')).pending
    first = await conv.approve(small.id)
    (large,) = (await conv.turn('{"amount": 5000}')).pending
    assert await conv.approve(small.id) == first
    assert (await conv.state(), await conv.pending()) == ({"user:paid": 10}, [large])


async def test_a_void_approval_stays_void_when_the_provider_reuses_its_id(store):
    same = call("pay", amount=5)
    same.function_call.id = "call_0"
    conv = talk(shop(same, same), store)
    (old,) = (await conv.turn("pay")).pending
    await conv.call("put", {"key": "cart"})
    await conv.turn("pay")
    assert results(await conv.approve(old.id))[0]["code"] == "approval_void"


async def test_an_approval_runs_the_tool_of_the_agent_that_asked(store):
    def refund_by(name):
        def refund():
            return {"by": name}

        return [FunctionTool(refund, require_confirmation=True)]

    other = agent(name="other", tools=refund_by("other"))
    conv = talk(agent(tools=refund_by("root"), sub_agents=[other]), store)
    (pending,) = (await conv.call("refund")).pending
    await conv.turn("hello", speakers=["other"])
    assert results(await conv.approve(pending.id)) == [{"by": "root"}]
