import pytest
from google.adk.runners import Runner
from google.adk.tools import FunctionTool, ToolContext

from filrouge import ConversationRunner, InvalidInput, Key
from filrouge.testing import assert_not_leaked, assert_remembers, call
from tests.support.agents import agent, results, talk, texts

INITIAL = {"level": 1, "none": None, "doomed": 1}


def change(tool_context: ToolContext):
    tool_context.state.update({"level": 2, "none": 2, "new": 2, "user:n": 2})
    Key("doomed", int, default=0).delete(tool_context)


async def three_turns(store, **options):
    root = agent("a", call("change"), "b", "c", tools=[change])
    conv = talk(root, store, state=INITIAL, **options)
    said = "the door is RED", "the locker is ZEBRA", "bye"
    return root, conv, [await conv.turn(text) for text in said]


@pytest.mark.parametrize("size", [None, 0, 3])
async def test_rewind(store, size):
    root, conv, turns = await three_turns(store, window_events=size)
    usage = await conv.usage()
    await conv.rewind(turns[1].id)
    assert (await conv.state(), await conv.usage()) == (INITIAL | {"user:n": 2}, usage)
    assert texts(await conv.history()) == ["the door is RED", "a"]
    assert len(await conv.history(include_rewound=True)) == 9
    await conv.turn("door and locker?")
    assert_remembers(root.model, "RED")
    assert_not_leaked(root.model, "ZEBRA")
    for turn_id in turns[2].id, "unknown":
        with pytest.raises(InvalidInput, match="no turn"):
            await conv.rewind(turn_id)
    await conv.rewind(turns[0].events[0].invocation_id)
    assert (await conv.history(), await conv.state()) == ([], INITIAL | {"user:n": 2})


async def test_adks_own_rewind_is_not_recalled_either(store):
    root, conv, turns = await three_turns(store, window_events=0)
    await Runner(agent=root, app_name="app", session_service=store).rewind_async(
        user_id="u", session_id="s", rewind_before_invocation_id=turns[1].events[0].invocation_id
    )
    await conv.turn("locker?")
    assert_not_leaked(root.model, "ZEBRA")


async def test_rewind_gives_the_floor_back(store):
    root = agent("a", call("transfer_to_agent", agent_name="b"), sub_agents=[agent(name="b")])
    conv = talk(root, store)
    await conv.turn("one")
    await conv.rewind((await conv.turn("two")).id)
    assert (await conv.turn("three")).final_agent == "agent"


async def test_fork(store):
    root, conv, turns = await three_turns(store, window_events=0)
    before = await conv.history(), await conv.state()
    early, late = await conv.fork(turns[1].id), await conv.fork(turns[2].id)
    assert await early.state() == INITIAL | {"user:n": 2}
    assert await late.state() == before[1]
    await early.turn("door and locker?")
    assert_remembers(root.model, "RED")
    assert_not_leaked(root.model, "ZEBRA")
    await late.rewind(turns[1].id)
    assert await late.state() == INITIAL | {"user:n": 2}
    await early.forget()
    assert (await conv.history(), await conv.state()) == before


async def test_a_fork_outlives_the_conversation_that_made_the_store():
    async with ConversationRunner(agent(tools=[change])) as conv:
        await conv.call("change")
        branch = await conv.fork((await conv.turn("hi")).id)
    async with branch:
        assert (await branch.state())["user:n"] == 2


async def test_an_approval_cannot_be_given_twice_by_going_back(store):
    conv = talk(agent(tools=[FunctionTool(change, require_confirmation=True)]), store)
    (pending,) = (await conv.call("change")).pending
    between = await conv.turn("wait")
    assert await (await conv.fork(between.id)).pending() == []
    assert results(await conv.approve(pending.id)) == [{"result": None}]
    await conv.rewind(between.id)
    assert await conv.pending() == []
