"""Guarantee W8: a call that repeats one whose outcome was not saved has its idempotency key."""

import pytest
from google.adk.tools import FunctionTool, ToolContext
from google.adk.tools.agent_tool import AgentTool

from filrouge import Store
from filrouge.testing import call
from tests.support.agents import Gate, agent, event, interrupt, results, talk


def till(store, conflicts=1):
    """A payment whose first attempts lose a race, and the keys that its provider was sent."""
    keys = []

    async def pay(amount: float, tool_context: ToolContext):
        sales = tool_context.state.get("app:sales", 0)
        keys.append(tool_context.function_call_id)
        if len(keys) <= conflicts:
            rival = await store.create_session(app_name="app", user_id="rival")
            await store.append_event(rival, event(author="rival", delta={"app:sales": sales + 100}))
        tool_context.state["app:sales"] = sales + 1
        return {"paid": amount}

    return pay, keys


def pattern(keys):
    return [keys.index(key) for key in keys]


async def test_the_model_is_told_that_it_ran_and_only_the_repeat_has_the_key(store):
    pay, keys = till(store, conflicts=2)
    seen = []
    root = agent(
        *(call("pay", amount=amount) for amount in (5, 5.0, 7, 5, 5)),
        tools=[pay],
        before_tool_callback=lambda tool, args, tool_context: seen.append(
            tool_context.function_call_id
        ),
    )
    turn = await talk(root, store).turn("pay")
    assert results(turn)[0]["ran"] is True
    assert "pay ran" in root.model.prompt(1)
    assert pattern(keys) == [0, 0, 2, 0, 4]
    assert seen == [c.id for e in turn.events for c in e.get_function_calls()]
    assert seen == [r.id for e in turn.events for r in e.get_function_responses()]


async def test_twin_calls_keep_a_key_each(store):
    pay, keys = till(store, conflicts=2)
    twins = ([call("pay", amount=5), call("pay", amount=5)] for _ in range(2))
    await talk(agent(*twins, tools=[pay]), store).turn("pay twice")
    assert pattern(keys) == [0, 1, 0, 1]


async def test_the_key_outlives_a_restart_a_rejection_and_a_new_approval(db_url):
    async with Store(db_url) as rival:
        pay, keys = till(rival)
        root = agent(tools=[FunctionTool(pay, require_confirmation=True)])
        for answer in "approve", "reject", "approve", "approve":
            async with Store(db_url) as store:
                conv = talk(root, store, window_events=0)
                (request,) = (await conv.call("pay", {"amount": 5})).pending
                await getattr(conv, answer)(request.id)
    assert pattern(keys) == [0, 0, 2]


@pytest.mark.parametrize("message_id", ["same", None])
async def test_a_call_that_was_interrupted(store, message_id):
    gate, keys = Gate(), []

    async def pay(tool_context: ToolContext):
        keys.append(tool_context.function_call_id)
        await gate.pass_through()

    conv = talk(agent(call("pay"), call("pay"), call("pay"), tools=[pay]), store)
    await interrupt(conv.turn("pay", message_id=message_id), gate)
    gate.open()
    await conv.turn("pay", message_id=message_id)
    assert pattern(keys) == [0, 0, 2]


async def test_inside_an_agent_tool(store):
    pay, keys = till(store)
    inner = agent(*(call("pay", amount=5) for _ in range(3)), name="inner", tools=[pay])
    await talk(agent(call("inner", request="pay"), tools=[AgentTool(inner)]), store).turn("go")
    assert pattern(keys) == [0, 0, 2]
