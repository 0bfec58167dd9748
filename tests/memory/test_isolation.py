"""Guarantee R1: what recall may cross, and what it never finds."""

import time

import pytest
from google.adk.tools import load_memory

from filrouge import MemoryService, Recall, Store
from filrouge.store import Span, UserMemory
from filrouge.store.admin import Admin
from filrouge.store.memory.sources import MEMORY_TABLES
from filrouge.testing import call
from tests.memory.helpers import OWNER, USER, ask, found, rows, said, topics
from tests.support.agents import agent, talk

FACT, QUESTION = "My cat is called Tigrou", "What is my cat called?"
BOTH = Recall(scope="user", embedder=topics)


@pytest.fixture
async def store(db_url):
    async with Store(db_url) as store:
        yield store


async def is_remembered(store, **owner):
    """By words and by meaning, in a turn and by a memory tool. They must all agree."""
    answers = {
        "Tigrou" in (await ask(store, QUESTION, **owner))[1],
        "Tigrou" in (await ask(store, "Which pet do I have?", BOTH, **owner))[1],
        "Tigrou" in repr(await found(store, "cat", topics, **owner)),
    }
    (answer,) = answers
    return answer


async def test_it_crosses_conversations_only_when_asked_and_never_users_or_apps(store):
    await said(store, "old", FACT, "Noted")
    await said(store, "old", "My cat is called Milou", user_id="other")
    await said(store, "old", "My cat is called Pongo", app_name="other")
    assert await is_remembered(store)
    assert not await is_remembered(store, user_id="other")
    assert not await is_remembered(store, app_name="other")
    for recall in None, True, False, Recall(), Recall(embedder=topics):
        assert "Tigrou" not in (await ask(store, QUESTION, recall, window_events=0))[1]
    turn, prompt = await ask(store, QUESTION, BOTH)
    assert "Milou" not in prompt and "Pongo" not in prompt
    assert {quotation.session_id for quotation in turn.recalled} == {"old"}


@pytest.mark.parametrize("way", ["rewind", "forget", "prune", "erase"])
async def test_what_was_taken_back_is_never_recalled(store, db_url, way):
    await said(store, "kept", "My bicycle is green", on="2999-01-01")
    conv = talk(agent(), store)
    await conv.turn("The cat next door")
    turn = await conv.turn(FACT)
    assert await is_remembered(store)
    async with Store(db_url) as elsewhere:  # so that no cache of ours is told
        if way == "rewind":
            await talk(agent(), elsewhere).rewind(turn.id)
        elif way == "forget":
            await talk(agent(), elsewhere).forget()
        elif way == "prune":
            admin, now = Admin(elsewhere), time.time() + 1
            await admin.prune(await admin.idle(now, None, None), now)
        else:
            await MemoryService(store).add_events_to_memory(**OWNER, events=[turn.events[0]])
            await elsewhere.erase_user(**OWNER)
            assert not any([await rows(store, t.removeprefix("filrouge_")) for t in MEMORY_TABLES])
    if way != "rewind":
        assert "tigrou" not in repr(await rows(store, "postings"))
        assert len(await rows(store, "vectors")) == (way != "erase")
    assert not await is_remembered(store)
    assert await found(store, "bicycle") == ["My bicycle is green"] * (way != "erase")


async def test_a_copy_in_a_memory_tools_result_does_not_outlive_its_source(store):
    await said(store, "old", FACT)
    root = agent(call("load_memory", query="cat"), tools=[load_memory])
    turn = await talk(root, store).turn("Look for my cat")
    assert "Tigrou" in repr(turn.tool_calls[0].result)
    await store.delete_session(**OWNER, session_id="old")
    assert not await is_remembered(store)


async def test_a_conversation_that_is_kept_out_recalls_itself_and_so_do_its_forks(store):
    conv = talk(agent(), store, window_events=0, recall=USER)
    await conv.turn(FACT)
    memory = UserMemory(store, **OWNER)
    await memory.keep_out("s", True)
    turn = await conv.turn(QUESTION)
    assert FACT in [quotation.text for quotation in turn.recalled]
    fork = await conv.fork(turn.id)
    assert await memory.is_kept_out(fork.session_id)
    assert not await is_remembered(store)
    assert not await rows(store, "vectors"), "its text was not even sent to the embedder"
    await memory.keep_out("s", False)
    assert await is_remembered(store)


async def test_an_index_that_comes_after_a_deletion_or_another_writer_is_dropped(store):
    await said(store, "old", FACT, "Noted")
    memory = UserMemory(store, **OWNER)
    (gap,) = await memory.unindexed(None, await memory.extent(None))
    plan, part = await memory.plan_segment([gap]), await memory.plan_segment([Span(gap.sid, 2, 2)])
    assert await memory.write_segment(part, {})
    assert not await memory.write_segment(plan, {"tigrou": b""})
    assert await is_remembered(store)
    (chunk,) = (
        await memory.chunks([row["chunk"] for row in await rows(store, "vectors")])
    ).values()
    await store.delete_session(**OWNER, session_id="old")
    assert not await memory.write_segment(plan, {"tigrou": b""})
    await memory.write_chunks("late", [chunk])
    assert not await rows(store, "postings") + await rows(store, "vectors")


async def test_a_guard_masks_what_comes_from_another_conversation(store):
    def mask(callback_context, llm_request):
        for part in (part for content in llm_request.contents for part in content.parts):
            part.text = part.text.replace("Tigrou", "XXXX")

    await said(store, "old", FACT)
    _, prompt = await ask(store, QUESTION, root=agent(before_model_callback=mask))
    assert "called XXXX" in prompt and "Tigrou" not in prompt
