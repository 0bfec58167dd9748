"""`MemoryService`, under ADK's own tools."""

import pytest
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import InMemorySessionService
from google.adk.tools import ToolContext, load_memory, preload_memory
from google.genai import types

from filrouge import InvalidInput, MemoryService, Store
from filrouge.testing import call
from tests.memory.helpers import OWNER, ask, found, rows, said, topics
from tests.support.agents import agent, event, talk


@pytest.fixture
async def store(db_url):
    async with Store(db_url) as store:
        yield store


def note(text, **fields):
    return MemoryEntry(content=types.UserContent(text), **fields)


async def test_adks_tools_work_with_no_service_given(store):
    async def keep(text: str, tool_context: ToolContext):
        await tool_context.add_memory(memories=[note(text)])
        await tool_context.add_session_to_memory()

    async def drop(query: str, tool_context: ToolContext):
        best = (await tool_context.search_memory(query)).memories[0]
        await tool_context.delete_memory(best.id)

    await said(store, "old/1", "My cat is called Tigrou")
    root = agent(call("load_memory", query="cat"), tools=[load_memory])
    turn, _ = await ask(store, "And what is my cat called?", None, root)
    (memory,) = turn.tool_calls[0].result["result"]["memories"]
    assert (memory["author"], memory["timestamp"]) == ("user", "2024-03-05T00:00:00+00:00")
    turn, prompt = await ask(store, "My cat?", None, agent(tools=[preload_memory]))
    assert "Tigrou" in prompt and [each.session_id for each in turn.recalled] == ["old/1"]
    assert "PAST" not in (await ask(store, "My dog?", None, agent(tools=[preload_memory])))[1]

    await ask(store, "Go", None, agent(call("keep", text="Prefers oolong"), tools=[keep]))
    assert "oolong" in (await ask(store, "Do I like oolong or sencha?"))[0].recalled[0].text
    for query in "oolong", "cat":
        await ask(store, "Go", None, agent(call("drop", query=query), tools=[drop]))
        assert await found(store, query) == []


async def test_a_tool_that_searches_another_users_memory_shows_none_of_it_in_the_turn():
    async def count():
        return len(await found(store, "cat", user_id="bob"))

    async with Store() as store:
        await said(store, "old", "My cat is called Tigrou", user_id="bob")
        turn, _ = await ask(store, "Go", None, agent(call("count"), tools=[count]))
    assert (turn.tool_calls[0].result, turn.recalled) == ({"result": 1}, [])


async def test_notes_are_replaced_exported_and_deleted_by_their_owner_alone(store):
    service = MemoryService(store, embedder=topics)
    for text in "Drives a Renault", "Drives a Peugeot":
        entry = note(text, id="car", timestamp="2020-02-03", custom_metadata={"sure": True})
        await service.add_memory(**OWNER, memories=[entry], custom_metadata={"by": "form"})
        (memory,) = (await service.search_memory(**OWNER, query="my car")).memories
        assert (memory.id, memory.content.parts[0].text) == ("car", text)
    assert memory.custom_metadata == {"sure": True, "by": "form"}
    exported = (await store.export_user(**OWNER))["memory"]
    assert "Peugeot" in repr(exported["notes"]) and exported["vectors"][0]["note_id"] == "car"
    await service.delete_memory(app_name="app", user_id="other", memory_id="car")
    assert await found(store, "peugeot") and not await found(store, "peugeot", user_id="other")
    await service.delete_memory(**OWNER, memory_id="car")
    assert not any([await rows(store, table) for table in ("notes", "postings", "vectors")])


@pytest.mark.parametrize("cut", [{"window_events": 0}, {"context_tokens": 700}])
async def test_a_deleted_message_is_recalled_neither_by_its_conversation_nor_a_fork(store, cut):
    service, conv = MemoryService(store), talk(agent(respond="word " * 200), store, **cut)
    for message in "My locker is 7741", "One", "Two", "Three":
        turn = await conv.turn(message)
    forks = [await conv.fork(turn.id)]
    best = (await service.search_memory(**OWNER, query="locker")).memories[0]
    await service.delete_memory(**OWNER, memory_id=best.id)
    forks.append(await conv.fork(turn.id))
    assert "7741" not in repr(await found(store, "locker"))
    for each in conv, *forks:
        turn = await each.turn("Which locker?")
        assert turn.left_out and "7741" not in repr(turn.recalled)


async def test_what_another_service_holds_can_be_added_and_ours_is_not_doubled(store):
    service, theirs = MemoryService(store), InMemorySessionService()
    session = await theirs.create_session(**OWNER)
    for text in "My cat is Tigrou", "My cat is old":
        await theirs.append_event(session, event(text, delta={"user:x": 1}))
        await service.add_session_to_memory(session)
    await service.add_events_to_memory(**OWNER, events=[*session.events, event("A cat flap")])
    assert len(await found(store, "cat")) == 3 and len(await rows(store, "notes")) == 1
    assert await store.get_user_state(**OWNER) == {}

    ours = await store.get_session(**OWNER, session_id=session.id)
    await store.delete_session(**OWNER, session_id=session.id)
    with pytest.raises(InvalidInput, match="not in this memory's store"):
        await service.add_session_to_memory(ours)


async def test_bad_memories_are_refused_whole():
    async with Store() as store:
        service = MemoryService(store)
        for bad, cause in [
            (note(" "), "characters of text"),
            (note("x", timestamp="Monday"), "ISO 8601"),
            (note("x", custom_metadata={"a": object()}), "JSON"),
            (note("x", id="a\0"), "memory id"),
        ]:
            with pytest.raises(InvalidInput, match=cause):
                await service.add_memory(**OWNER, memories=[note("fine"), bad])
        with pytest.raises(InvalidInput, match="needs the id"):
            await service.delete_memory(**OWNER)
        assert not await rows(store, "notes")
