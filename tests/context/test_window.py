"""Guarantee T3."""

import re

import pytest
from google.adk.apps import App
from google.adk.apps.app import EventsCompactionConfig
from google.adk.apps.llm_event_summarizer import LlmEventSummarizer

from filrouge.testing import ScriptedModel, assert_not_leaked, assert_remembers, call
from tests.support.agents import IDS, agent, event, talk


def look():
    return {"seen": True}


async def seed(store, turns, first):
    session = await store.create_session(**IDS)
    events = []
    for i in range(turns):
        said = f"Chat number {i} about the weather" if i else first
        events += [
            event(said, invocation_id=f"i{i}"),
            event("Fine", "agent", invocation_id=f"i{i}"),
        ]
    await store.append_events(session, events)


@pytest.mark.parametrize("size", [0, 3, 4, 7, 9, None])
async def test_the_cut_is_between_whole_turns(filrouge_store, size):
    root = agent(*[call("look"), "ok"] * 5, tools=[look])
    conv = talk(root, filrouge_store, window_events=size)
    for word in "alpha", "bravo", "charlie", "delta", "echo":
        turn = await conv.turn(word)
    kept = 16 if size is None else size // 4 * 4
    assert (len(root.model.requests[-2].contents), turn.left_out) == (kept + 1, 16 - kept)
    assert len(await conv.history()) == 20


async def test_a_fact_of_turn_1_reaches_turn_2500_and_little_is_read(store):
    await seed(store, 2499, first="Le code de l'ÉTAGÈRE est 7391")
    store._engine.cache.clear()
    root = agent()
    turn = await talk(root, store).turn("Quel est le code de mon etagere, and the weather?")
    assert re.search(r"\[\d{4}-\d\d-\d\d\]\nuser: .*7391", root.model.prompt())
    assert (turn.left_out, turn.recalled[0].author) == (4800, "user")
    assert len(turn.recalled) <= 5
    assert sum(map(len, store._engine.cache._sessions.values())) < 230


async def test_recall_stays_in_its_conversation_and_is_small(store):
    await seed(store, 5, first="padding " * 5000 + "the locker is ZEBRA " + "padding " * 5000)
    root = agent()
    other = talk(root, store, session_id="other", window_events=0)
    await other.turn("hello")
    await other.turn("locker?")
    assert_not_leaked(root.model, "ZEBRA")
    await talk(root, store, window_events=2).turn("lockers?")
    assert_remembers(root.model, "ZEBRA")
    assert len(root.model.prompt()) < 1000


async def test_no_text_breaks_the_search(store):
    await seed(store, 3, first="私のロッカーの番号 is near the door")
    conv = talk(agent(), store, window_events=0)
    for text in [
        "\" OR 1=1; -- ' \\ :* & | ! ( NEAR(a b) ^col: {x} AND NOT",
        "\0 %_ \u202e 😀 ½ ǅ ﷺ \u0301",
        "x" * 100_000,
        " ".join(f"w{i}" for i in range(30_000)),
        "?",
    ]:
        assert (await conv.turn(text)).response_text == "ok"
    assert "door" in (await conv.turn("ロッカーは?")).recalled[0].text


async def test_summaries_outlive_the_window(store):
    summarizer = ScriptedModel(*(f"SUMMARY-{i}" for i in range(9)), usage=(5, 1))
    config = EventsCompactionConfig(
        summarizer=LlmEventSummarizer(summarizer), compaction_interval=2, overlap_size=0
    )
    root = agent(usage=(1, 1))
    app = App(name="app", root_agent=root, events_compaction_config=config)
    conv = talk(app, store, window_events=6)
    for i in range(9):
        await conv.turn(f"word{i} " * 200)
    for i in range(4):
        assert_remembers(root.model, f"SUMMARY-{i}")
    assert (await conv.usage()).total_tokens == 9 * 2 + 4 * 6
