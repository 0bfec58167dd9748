"""Retries, edits and other answers: nothing is stored or done twice."""

import asyncio

import pytest
from google.adk.agents import SequentialAgent
from google.adk.apps import App, ResumabilityConfig
from google.adk.apps.app import EventsCompactionConfig
from google.adk.apps.llm_event_summarizer import LlmEventSummarizer
from google.adk.events import Event
from google.adk.workflow import Workflow

from filrouge import Budget, BudgetExceeded, InvalidInput
from filrouge.conversation.idempotency import KeyedId, KeyReused
from filrouge.testing import ScriptedModel, call
from tests.support.agents import Gate, agent, interrupt, talk, texts


def add(item: str, tool_context):
    tool_context.state["cart"] = [*tool_context.state.get("cart", []), item]
    tool_context.state["user:added"] = tool_context.state.get("user:added", 0) + 1
    return {"added": item}


async def test_a_retry_stores_its_message_and_its_delta_once(store):
    root = agent(OSError(), call("add", item="mug"), OSError(), tools=[add])
    conv, request = talk(root, store), {"message_id": "m", "state_delta": {"cart": ["tea"]}}
    for _ in range(2):
        with pytest.raises(OSError):
            await conv.turn("A mug", **request)
    turn = await conv.turn("A mug", **request)
    assert (await conv.turn("A mug", **request)).events == turn.events
    assert [each.name for each in turn.tool_calls] == ["add"]
    assert texts(await conv.history()) == ["A mug", "ok"]
    assert await conv.state() == {"cart": ["tea", "mug"], "user:added": 1}


async def test_a_late_retry_is_answered_as_the_latest_message():
    root = agent(KeyError())
    conv = talk(root, None)
    with pytest.raises(KeyError):
        await conv.turn("First", message_id="m", state_delta={"n": 1})
    await conv.turn("Second", state_delta={"n": 2})
    await conv.turn("First", message_id="m", state_delta={"n": 1})
    assert root.model.prompt().endswith("\nSecond\nok\nFirst")
    assert root.model.prompt().count("First") == texts(await conv.history()).count("First") == 1
    assert await conv.state() == {"n": 2}


async def test_a_message_that_a_budget_refuses_is_not_stored(store):
    conv = talk(agent(), store)
    turn = await conv.turn("Hello")
    spent = talk(agent(), store, budget=Budget(conversation=1))
    for refused in (
        spent.turn("More", state_delta={"n": 1}),
        spent.edit(turn.id, "Other"),
        spent.regenerate(),
    ):
        with pytest.raises(BudgetExceeded):
            await refused
    assert (texts(await conv.history()), await conv.state()) == (["Hello", "ok"], {})


@pytest.mark.parametrize("kind", ["sequence", "workflow"])
async def test_a_resumable_app_goes_on_from_the_step_that_failed(store, kind):
    steps = [agent(name="a"), agent(KeyError(), name="b"), agent("Done.", name="c")]
    if kind == "sequence":
        root = SequentialAgent(name="steps", sub_agents=steps)
    else:
        root = Workflow(name="steps", edges=[("START", *steps)])
    resumable = ResumabilityConfig(is_resumable=True)
    conv = talk(App(name="app", root_agent=root, resumability_config=resumable), store)
    with pytest.raises(KeyError):
        await conv.turn("Go", message_id="m")
    assert (await conv.turn("Go", message_id="m")).response_text == "Done."
    assert [len(step.model.requests) for step in steps] == [1, 2, 1]


async def test_a_workflow_repeats_only_the_step_that_was_cut():
    ran, gate = [], Gate()

    def count(ctx):
        ctx.state["count"] = ctx.state.get("count", 0) + 1

    async def report():
        ran.append("report")
        yield Event(message="Working.")
        await gate.pass_through()
        yield Event(output="Done.")

    conv = talk(Workflow(name="flow", edges=[("START", count, report)]), None)
    await interrupt(conv.turn("Go"), gate)
    gate.open()
    assert (await conv.resume()).response_text == "Done."
    assert (await conv.state(), len(ran)) == ({"count": 1}, 2)
    with pytest.raises(InvalidInput, match="would repeat"):
        await conv.regenerate()


async def test_a_slow_summary_does_not_undo_an_answered_turn():
    summarizer = LlmEventSummarizer(llm=ScriptedModel(respond="Summary.", delay_seconds=60))
    config = EventsCompactionConfig(compaction_interval=2, overlap_size=0, summarizer=summarizer)
    root = agent()
    conv = talk(App(name="app", root_agent=root, events_compaction_config=config), None)
    await conv.turn("One")
    for _ in range(2):
        assert (await conv.turn("Two", message_id="m", timeout_seconds=1)).status == "completed"
    assert (len(root.model.requests), await conv.unfinished()) == (2, None)


async def test_one_key_serves_one_of_two_requests_that_overlap(store):
    root = agent(tools=[add])
    calls = (
        talk(root, store).call("add", {"item": item}, message_id=KeyedId.of("key", item))
        for item in ("tea", "mug")
    )
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert sum(isinstance(outcome, KeyReused) for outcome in outcomes) == 1
    assert len((await talk(root, store).state())["cart"]) == 1


async def test_an_edit_replaces_a_message_and_all_that_followed(store):
    root = agent("1", call("add", item="tea"), "2", "3", KeyError(), tools=[add])
    conv = talk(root, store)
    _, second, _ = [await conv.turn(text) for text in ("One", "Two", "Three")]
    with pytest.raises(InvalidInput, match="empty"):
        await conv.edit(second.id, " ")
    with pytest.raises(KeyError):
        await conv.edit(second.id, "Deux", message_id="m")
    for _ in range(2):
        await conv.edit(second.id, "Deux", message_id="m")
    assert texts(await conv.history()) == ["One", "1", "Deux", "ok"]
    assert await conv.state() == {"user:added": 1}


async def test_another_answer_keeps_the_calls_and_does_not_make_them_again(store):
    root = agent(call("add", item="tea"), "1", "2", "3", tools=[add], output_key="said")
    conv = talk(root, store)
    with pytest.raises(InvalidInput, match="no message"):
        await conv.regenerate()
    await conv.turn("Tea", state_delta={"lang": "fr"})
    assert (await conv.regenerate()).response_text == "2"
    turn = await conv.regenerate()
    assert root.model.prompt() == root.model.prompt(1)
    assert texts(await conv.history()) == ["Tea", "3"]
    assert await conv.state() == {"lang": "fr", "cart": ["tea"], "user:added": 1, "said": "3"}
    await conv.rewind(turn.id)
    assert await conv.state() == {"user:added": 1}


async def test_renaming_and_searching_stay_within_one_user(store):
    conv, newer = talk(agent(), store), talk(agent(), store, session_id="newer")
    await conv.turn("Où est ma théière ?")
    wrong = await newer.turn("Invoices")
    await newer.edit(wrong.id, "Receipts")
    await talk(agent(), store, user_id="other").turn("Ma théière")
    before = await conv.conversations()
    await conv.rename("  Kitchen\nthings ")
    after = await conv.conversations()
    assert [each.title for each in after] == ["Receipts", "Kitchen things"]
    assert [each.updated for each in after] == [each.updated for each in before]
    for search, found in [
        ("THEIERE", ["s"]),
        ("kitch", ["s"]),
        ("%", []),
        ("invoices", []),
        ("receipts", ["newer"]),
    ]:
        assert [each.session_id for each in await conv.conversations(search)] == found
    with pytest.raises(InvalidInput, match="1 to 80"):
        await conv.rename(" ")
