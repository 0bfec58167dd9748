"""What is cut can be recalled, and what a guard removes cannot."""

import re

import pytest
from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.apps.app import EventsCompactionConfig
from google.adk.apps.llm_event_summarizer import LlmEventSummarizer

from filrouge.testing import ScriptedModel, assert_not_leaked, assert_remembers, call
from tests.context.bounded import on, tokens, with_file
from tests.support.agents import talk

ANSWER = "An explanation of ordinary length. " * 12
# The first leaves events out of the request, and the second out of the window.
CUTS = pytest.mark.parametrize("cut", [{"context_tokens": 3000}, {"window_events": 4}])


def account(owner: str):
    return {"bank": "Crédit du Port", "iban": "FR7630006000011234567890189"}


def guard(callback_context, llm_request):
    for content in llm_request.contents:
        content.parts = [part for part in content.parts if not part.inline_data]
        for part in content.parts:
            if part.text:
                part.text = re.sub(r"password: \S+", "password: XXXX", part.text)
            if result := part.function_response:
                masked = result.response | {"iban": "XXXX"}
                part.function_response = result.model_copy(update={"response": masked})


async def chat(conv, turns=30):
    for number in range(turns):
        await conv.turn(f"Explain point {number}")


@CUTS
async def test_what_a_guard_removes_is_never_quoted(cut):
    model = ScriptedModel(call("account", owner="Ada"), respond=ANSWER)
    conv = talk(on(model, tools=[account], before_model_callback=guard), None, **cut)
    await conv.turn("Look it up")
    await conv.turn(with_file("The payroll", b"payroll SECRET\n" * 20_000, "text/csv"))
    await conv.turn("filler " * 80 + "password: hunter2 " + "x " * 45 + "router " + "filler " * 80)
    await chat(conv)
    for message, quoted in ("Which bank?", "Crédit du Port"), ("The router?", "router filler"):
        await conv.turn(message)
        assert_remembers(model, quoted)
    await conv.turn("The payroll again?")
    for secret in "FR76", "SECRET", "hunter2", "· · ·":
        assert_not_leaked(model, secret, since=0)


@CUTS
async def test_a_calls_arguments_are_recalled_with_their_author(cut):
    model = ScriptedModel(call("account", owner="Ada Lovelace"), respond=ANSWER)
    conv = talk(on(model, tools=[account]), None, **cut)
    await conv.turn("Look it up")
    await chat(conv)
    (quotation,) = [q for q in (await conv.turn("Which owner?")).recalled if "Ada" in q.text]
    asked = (await conv.history())[1]
    assert (quotation.author, quotation.timestamp) == ("agent", asked.timestamp)
    assert_remembers(model, "Ada Lovelace")


async def test_each_id_asked_about_has_its_passage():
    def export():
        return {"rows": [f"client{i} owes {7 * i}" for i in range(4000)]}

    model = ScriptedModel(call("export"), respond="ok")
    conv = talk(on(model, tools=[export]), None, context_tokens=8000)
    await conv.turn("Export it")
    await conv.turn("What do client1500 and client2500 owe?")
    assert_remembers(model, "client1500 owes 10500")
    assert_remembers(model, "client2500 owes 17500")


@pytest.mark.parametrize("cut", [{"context_tokens": 3000}, {"window_events": 14}])
async def test_a_repeated_form_recalls_nothing_but_hides_no_fact(cut):
    model = ScriptedModel(respond="Why it would matter: " + ANSWER)
    conv = talk(on(model), None, **cut)
    await conv.turn("My zebra is named Bob")
    for number in range(15):
        await conv.turn(f"What is my zebra doing{number}?")
        turn = await conv.turn(f"Why does topic{number} matter?")
    assert turn.left_out and not turn.recalled
    turn = await conv.turn("What is my zebra called?")
    assert [q.text for q in turn.recalled if q.author == "user"] == ["My zebra is named Bob"]


async def test_compaction_is_cut_too_and_what_its_summary_lost_is_recalled(store):
    summarizer, model = ScriptedModel(respond="They talked."), ScriptedModel(respond="ok")
    config = EventsCompactionConfig(
        summarizer=LlmEventSummarizer(summarizer), compaction_interval=2, overlap_size=0
    )
    app = App(name="app", root_agent=on(model), events_compaction_config=config)
    conv = talk(app, store, context_tokens=2000)
    await conv.turn("My locker is 7741")
    model.add("word " * 20_000)
    await chat(conv, 2)
    assert_not_leaked(model, "7741")
    await conv.turn("Which locker?")
    assert_remembers(model, "7741")
    assert 0 < max(map(tokens, summarizer.requests)) <= 2000


async def test_a_task_recalls_its_own_exchanges():
    model = ScriptedModel(respond=ANSWER)
    clerk = LlmAgent(name="clerk", model=model, mode="task")
    root = on(ScriptedModel(call("clerk", request="Fill in the form")), sub_agents=[clerk])
    conv = talk(root, None, context_tokens=3000)
    await conv.turn("Start")
    await conv.turn("My locker is 7741")
    await chat(conv)
    assert_not_leaked(model, "7741")
    await conv.turn("Which locker?")
    assert_remembers(model, "7741")
    assert_remembers(model, "Fill in the form")
