"""The time that recall adds to a turn, for a user with 100,000 messages among 1,000,000.

python -m benchmarks.memory.speed [--scale 0.1] [--only sqlite] LOCOMO_FILE...

Each question opens a new conversation twice, with recall and without, and the difference counts.
The others are timed on one search, with that user alone in their store.
"""

import argparse
import asyncio
import functools
import itertools
import logging
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from google.adk.agents import LlmAgent
from google.adk.memory import SqliteMemoryService
from google.adk.sessions import Session

from benchmarks.memory import crowd
from benchmarks.memory.dialogues import locomo
from filrouge import ConversationRunner, Recall, Store
from filrouge.events.words import text_of
from filrouge.memory import local_model
from filrouge.testing import ScriptedModel
from tests.support.postgres import Postgres

OWNER = {"app_name": crowd.APP, "user_id": "user"}
MESSAGES, OTHER_USERS = 100_000, 900
QUESTIONS, RIVALS_QUESTIONS, RIVALS_RESULTS = 60, 10, 60
TOKENS = 2000


async def _milliseconds(work) -> float:
    start = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - start)


def _report(name: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=10, method="inclusive")[-1]
    print(f"| {name} | {statistics.median(times):,.0f} | {slow:,.0f} |", flush=True)


async def _turn(store: Store, question: str, recall: Recall, user_id: str) -> float:
    agent = LlmAgent(name="agent", model=ScriptedModel(respond="ok"))
    ids = OWNER | {"user_id": user_id}
    async with ConversationRunner(agent, store=store, recall=recall, **ids) as conv:
        start = time.perf_counter()
        turn = await conv.turn(question)
        elapsed = 1000 * (time.perf_counter() - start)
    assert not turn.recall_warning
    return elapsed


async def fill(url: str, said, scale: float) -> None:
    """The user, and a tenth of the others."""
    async with Store(url) as store:
        await crowd.add_user(store, crowd.MODEL_USER, said, crowd.OTHERS_MESSAGES)
        await crowd.index(store, crowd.MODEL_USER, "local")
        await crowd.add_user(store, OWNER["user_id"], said, int(MESSAGES * scale))
        start = time.process_time()
        await crowd.index(store, OWNER["user_id"], None)
        print(f"The first index of words took {time.process_time() - start:.0f} s of CPU.")
        await crowd.index(store, OWNER["user_id"], "local")
        await crowd.add_others(store, range(1, int(OTHER_USERS * scale) // 10))


async def add_the_rest(url: str, scale: float) -> None:
    most = int(OTHER_USERS * scale)
    async with Store(url) as store:
        await crowd.add_others(store, range(most // 10, most))


async def ours(name: str, few: str, many: str, questions: list[str]) -> None:
    """The stores take turns. Each turn's messages stay, so the next one pays to index them."""
    user = OWNER["user_id"]
    async with Store(few) as small, Store(many) as large:
        stores = {"a tenth of the other users": small, "all the users": large}
        for label, embedder in ("words", None), ("meaning", "local"):
            recall, times = Recall("user", TOKENS, embedder), {size: [] for size in stores}
            for store in stores.values():
                await crowd.index(store, user, embedder)
                await _turn(store, "What did I say about my first day?", recall, user)
            for question, (size, store) in itertools.product(questions, stores.items()):
                # Queries' vectors are remembered, so the two stores are not asked the same text.
                text = question + " " * (store is large)
                without = await _turn(store, text, Recall(tokens=0), "bystander")
                times[size].append(await _turn(store, text, recall, user) - without)
            for size in stores:
                _report(f"{name}, {label}, {size}", times[size])


async def adk(folder: str, said, questions: list[str], scale: float) -> None:
    service = SqliteMemoryService(f"{folder}/adk.db", max_results=RIVALS_RESULTS)
    for number, events in enumerate(crowd.conversations(said, int(MESSAGES * scale))):
        await service.add_session_to_memory(Session(id=str(number), events=events, **OWNER))
    times = [await _milliseconds(service.search_memory(**OWNER, query=q)) for q in questions]
    _report("ADK's SqliteMemoryService", times)
    await service.close()


async def langgraph(folder: str, said, questions: list[str], scale: float) -> None:
    from langgraph.store.base import PutOp
    from langgraph.store.memory import InMemoryStore

    def embed(texts):
        return [crowd.vector_of(text).tolist() for text in texts]

    index = {"dims": len(local_model.embed(["a"])[0]), "embed": embed, "fields": ["text"]}
    # Its SQLite store needs a Python that loads SQLite's extensions, which many builds do not.
    store = InMemoryStore(index=index)
    for events in crowd.conversations(said, int(MESSAGES * scale)):
        texts = {text_of(event.content): event.id for event in events}  # it refuses repeats
        store.batch([PutOp(("user",), id, {"text": text}) for text, id in texts.items()])
    search = functools.partial(asyncio.to_thread, store.search, ("user",), limit=RIVALS_RESULTS)
    times = [await _milliseconds(search(query=question)) for question in questions]
    _report("LangGraph's InMemoryStore, meaning", times)


async def main() -> None:
    parts = ["sqlite", "postgres", "adk", "langgraph"]
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="+", type=Path, help="LoCoMo's dialogues, one a file")
    parser.add_argument("--scale", type=float, default=1, help="A share of the sizes, from 0.1")
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    dialogues, parts = list(map(locomo, options.files)), options.only or parts
    said = [event for each in dialogues for events in each.conversations for event in events]
    asked = [question for each in dialogues for question, _ in each.questions]
    questions = random.Random(0).sample(asked, QUESTIONS)
    print("| | Median, ms | Ninth decile |")
    with tempfile.TemporaryDirectory() as folder:
        if "sqlite" in parts:
            await fill(few := f"{folder}/few.db", said, options.scale)
            await add_the_rest(many := shutil.copy(few, f"{folder}/many.db"), options.scale)
            await ours("SQLite", few, many, questions)
        if "postgres" in parts:
            with Postgres(fsync=True) as server:
                await fill(few := server.new_database(), said, options.scale)
                address, _, name = few.rpartition("/")
                server.sql(f"CREATE DATABASE many TEMPLATE {name}")
                await add_the_rest(many := f"{address}/many", options.scale)
                await ours("PostgreSQL", few, many, questions)
        for rival in adk, langgraph:
            if rival.__name__ in parts:
                await rival(folder, said, questions[:RIVALS_QUESTIONS], options.scale)


if __name__ == "__main__":
    asyncio.run(main())
