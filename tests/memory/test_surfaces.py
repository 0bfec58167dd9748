"""Memory through the command, an agent folder, the server and ADK's own commands."""

from pathlib import Path

import pytest
from google.adk.cli.utils import service_factory

from benchmarks.memory import dialogues, quality
from filrouge import InvalidInput, Store
from filrouge.agent_folder import declared_recall, load_app
from filrouge.memory.query import query_for
from filrouge.memory.terms import weighted_terms
from filrouge.server.loading import from_folders
from filrouge.store.memory.sources import MEMORY_TABLES
from tests.admin.commands import Commands
from tests.memory.helpers import OWNER, found, rows, said
from tests.memory.test_meaning import Counting
from tests.server.serving import refusal, site

FACT = "My cat is called Tigrou"
AGENT = """
from google.adk.agents import LlmAgent
from filrouge import Recall
from filrouge.testing import ScriptedModel

def respond(request):
    return "Known" if "Tigrou" in repr(request.contents[:-1]) else "Unknown"

root_agent = LlmAgent(name="agent", model=ScriptedModel(respond=respond))
RECALL = Recall(scope="user")
"""


def folder(code=AGENT):
    Path("my-app").mkdir()
    Path("my-app/agent.py").write_text(code)
    return "my-app"


async def test_chat_and_the_memory_commands(sqlite_url):
    filrouge, path = Commands(sqlite_url), folder()

    async def chat(line, user="ada"):
        return (await filrouge.run("chat", path, "--new", "--user", user, input=line)).stdout

    await filrouge.run("chat", path, "--session", "first", "--user", "ada", input=FACT)
    assert "Known" in await chat("What is my cat called?")
    assert "Unknown" in await chat("What is my cat called?", user="bob")
    search = "memory", "search", "tigrou", "--user", "ada"
    best = (await filrouge.json(*search))["memories"][0]
    assert (best["text"], best["session_id"], best["author"]) == (FACT, "first", "user")
    await filrouge.run("memory", "keep-out", "first")
    assert "Nothing would be recalled" in (await filrouge.run(*search)).stdout
    await filrouge.run("memory", "keep-out", "first", "--undo")
    assert "Tigrou" in (await filrouge.run(*search)).stdout
    assert await filrouge.json("memory", "index") == {"users": 2, "embedded": 0}
    assert "nothing of the user 'eve'" in await filrouge.error(*search[:-1], "eve")
    assert "No provider" in await filrouge.error("memory", "index", "--embedder", "none/x")


def test_a_folders_recall_is_checked():
    path = folder(AGENT + "RECALL = 'user'")
    load_app(path)
    with pytest.raises(InvalidInput, match=r"RECALL in .*agent\.py is a Recall"):
        declared_recall(path)


async def test_a_copy_and_a_backup_keep_the_index_and_the_vectors(sqlite_url, postgres_url):
    embedder = Counting()
    async with Store(sqlite_url) as store:
        await said(store, "old", FACT)
        await found(store, "pet", embedder)
        tables = [table.removeprefix("filrouge_") for table in MEMORY_TABLES]
        counts = [len(await rows(store, table)) for table in tables]
    await Commands(sqlite_url).run("backup", "backup.db")
    await Commands(sqlite_url).run("copy", postgres_url)
    for url in "backup.db", postgres_url:
        async with Store(url) as store:
            assert [len(await rows(store, table)) for table in tables] == counts
            assert await found(store, "pet", embedder) == [FACT]
    assert embedder.texts.count(FACT) == 1


async def test_the_server_shows_what_was_recalled_until_its_source_goes(db_url):
    async with site(db_url, *from_folders(folder())) as running:
        ada, bob = await running.client("ada"), await running.client("bob")
        first, second = await ada.start("my-app"), await ada.start("my-app")
        told = (await first.send(FACT)).json()
        reply = (await second.send("What is my cat called?")).json()[-1]
        memory = (await second.get("/memory")).json()
        (turn,) = memory["turns"]
        assert (memory["crosses"], memory["keptOut"], turn["eventId"]) == (True, False, reply["id"])
        asked, answered = (await second.get("/memory/recalled", position=turn["position"])).json()
        assert (asked["text"], asked["sessionId"]) == (FACT, first.id)
        assert answered["eventId"] == told[-1]["id"]

        choice = {"url": first.path + "/memory", "json": {"keptOut": True}}
        assert refusal(await bob.put(**choice))[0] == 403
        assert (await second.through(bob).get("/memory/recalled", position=1)).status_code == 403
        assert (await ada.put(**choice)).json() == {"keptOut": True}
        assert "Unknown" in (await (await ada.start("my-app")).send("And my cat?")).text

        await ada.delete(first.path)
        assert (await second.get("/memory/recalled", position=turn["position"])).json() == []
        assert "Tigrou" not in repr(await rows(running.store, "turns"))


async def test_adks_commands_search_the_store_of_their_sessions(monkeypatch, sqlite_url, tmp_path):
    for name in "create_local_session_service", "_get_agent_engine_uri":
        monkeypatch.setattr(service_factory, name, getattr(service_factory, name))  # to be restored
    from filrouge.adk_services import AdkMemory, AdkStore

    memory = service_factory.create_memory_service_from_options(base_dir=tmp_path)
    async with AdkStore(sqlite_url) as store:
        await said(store, "old", FACT)
        assert FACT in repr(await memory.search_memory(**OWNER, query="cat"))
    with pytest.raises(InvalidInput, match="session_service_uri"):
        AdkMemory("filrouge:///other.db")


async def test_words_serve_each_french_question_that_shares_a_stem_with_its_evidence():
    french = dialogues.french()
    french.questions = [
        (question, evidence)
        for question, evidence in french.questions
        if all(query_for(question).terms & weighted_terms(text).keys() for text in evidence)
    ]
    served, needless, _ = await quality.measure(quality.ours, [french], 250)
    assert len(french.questions) == 10 and (served, needless) == (1, 0)
