import pytest
from google.adk.agents import LlmAgent
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.tools import FunctionTool

from filrouge import ConversationRunner, HandOver, InvalidInput, Store
from filrouge.testing import ScriptedModel, call

NAMES = {"app_name": "desk", "user_id": "ada", "session_id": "s"}


def pay() -> dict:
    return {"paid": True}


def desk(store, model):
    tools = [FunctionTool(pay, require_confirmation=True)]
    return ConversationRunner(LlmAgent(name="desk", model=model, tools=tools), store=store, **NAMES)


async def test_the_agent_is_quiet_across_restarts_and_then_knows_what_was_said(db_url):
    model = ScriptedModel("Hello.", "So they said.")
    async with Store(db_url) as store, desk(store, model) as conv:
        await conv.turn("Help")
    async with Store(db_url) as store:
        for _ in range(2):
            await HandOver(store, **NAMES).say("Sam", "We refund it on Monday.", message_id="1")
    async with Store(db_url) as store, desk(store, model) as conv:
        turn = await conv.turn("To my card?")
        assert (turn.status, turn.response_text, len(model.requests)) == ("completed", "", 1)
        assert await HandOver(store, **NAMES).holder() == "Sam"
        await HandOver(store, **NAMES).hand_back()
        assert (await conv.turn("And now?")).response_text == "So they said."
        assert HandOver.KEY not in await conv.state()
    assert model.prompt().count("We refund it on Monday.") == 1
    assert "Sam" in model.prompt() and "To my card?" in model.prompt()


async def test_an_approval_runs_its_call_but_no_model():
    model = ScriptedModel(call("pay"))
    async with Store() as store, desk(store, model) as conv:
        (request,) = (await conv.turn("Pay")).pending
        await HandOver(store, **NAMES).take("Sam")
        turn = await conv.approve(request.id)
    assert (turn.tool_calls[-1].result, len(model.requests)) == ({"paid": True}, 1)


async def test_the_user_cannot_go_back_over_a_person_and_a_fork_has_none():
    async with Store() as store, desk(store, ScriptedModel(respond="Yes.")) as conv:
        person, first = HandOver(store, **NAMES), await conv.turn("Help")
        await person.say("Sam", "No refund.")
        meanwhile = await conv.turn("Please?")
        async with await conv.fork(meanwhile.id) as copy:
            assert (await copy.turn("Hello?")).response_text == "Yes."
        for _ in ("held", "handed back"):
            for redo in (conv.regenerate, lambda: conv.edit(first.id, "x")):
                with pytest.raises(InvalidInput, match="A person has taken part"):
                    await redo()
            await person.hand_back()
        await conv.rewind((await conv.turn("Later")).id)
        assert await person.holder() is None


async def test_bad_input_stores_nothing():
    async with Store() as store:
        person = HandOver(store, **NAMES)
        with pytest.raises(SessionNotFoundError):
            await person.take("Sam")
        async with desk(store, ScriptedModel()) as conv:
            for name, text in [(" ", "Hi"), ("Sam", " "), ("S\x1b", "Hi"), ("Sam", "x" * 10_001)]:
                with pytest.raises(InvalidInput):
                    await person.say(name, text)
            assert await conv.history() == []
