"""The share of questions whose evidence all reaches the model, from a new conversation.

python -m benchmarks.memory.quality [--words] [LOCOMO_FILE...]

filrouge runs a real turn, and all that it adds to the request counts, by its own estimate of
tokens. The others' best results are laid end to end at four characters a token, with no framing.
"""

import argparse
import asyncio
import functools
import json
import logging
import statistics
import tempfile
from pathlib import Path

from google.adk.agents import LlmAgent
from google.adk.memory import SqliteMemoryService
from google.adk.sessions import Session

from benchmarks.memory.dialogues import Dialogue, french, locomo
from filrouge import ConversationRunner, Recall, Store
from filrouge.events.words import text_of
from filrouge.memory.upkeep import catch_up
from filrouge.store import UserMemory
from filrouge.testing import ScriptedModel

OWNER = {"app_name": "app", "user_id": "user"}
MOST_RESULTS = 200


def _laid_out(texts, tokens: int) -> str:
    return "\n".join(texts)[: 4 * tokens]


def _messages(dialogue: Dialogue) -> list[str]:
    return [question for question, _ in dialogue.questions] + dialogue.idle


async def ours(dialogue: Dialogue, tokens: int, embedder=None) -> list[str]:
    """For each question and then each idle message, the text that was added to the request."""
    added = []
    async with Store() as store:
        for events in dialogue.conversations:
            await store.append_events(await store.create_session(**OWNER), events)
        await catch_up(UserMemory(store, **OWNER), embedder, lambda done, total: None)
        for message in _messages(dialogue):
            agent = LlmAgent(name="agent", model=ScriptedModel(respond="ok"))
            recall = Recall("user", tokens, embedder)
            async with ConversationRunner(agent, store=store, recall=recall, **OWNER) as conv:
                assert not (await conv.turn(message)).recall_warning
            await store.delete_session(**OWNER, session_id=conv.session_id)
            added.append("".join(map(text_of, agent.model.requests[0].contents[:-1])))
    return added


async def adk(dialogue: Dialogue, tokens: int) -> list[str]:
    added = []
    with tempfile.TemporaryDirectory() as folder:
        service = SqliteMemoryService(f"{folder}/memory.db", max_results=MOST_RESULTS)
        for number, events in enumerate(dialogue.conversations):
            await service.add_session_to_memory(Session(id=str(number), events=events, **OWNER))
        for message in _messages(dialogue):
            found = (await service.search_memory(**OWNER, query=message)).memories
            added.append(_laid_out((text_of(each.content) for each in found), tokens))
        await service.close()
    return added


async def langgraph(dialogue: Dialogue, tokens: int) -> list[str]:
    from langgraph.store.memory import InMemoryStore

    from filrouge.memory.local_model import embed

    store = InMemoryStore(index={"dims": 384, "embed": lambda ts: [v.tolist() for v in embed(ts)]})
    for event in (event for events in dialogue.conversations for event in events):
        store.put(("user",), event.id, {"text": text_of(event.content)}, index=["text"])
    results = (store.search(("user",), query=m, limit=MOST_RESULTS) for m in _messages(dialogue))
    return [_laid_out((item.value["text"] for item in found), tokens) for found in results]


def _has(added: str, text: str) -> bool:
    return text in added or json.dumps(text, ensure_ascii=False)[1:-1] in added


async def measure(contender, dialogues: list[Dialogue], tokens: int) -> tuple[float, float, float]:
    """The shares of questions served and of idle messages that recall, and the mean characters."""
    served, needless, sizes = [], [], []
    for dialogue in dialogues:
        added, count = await contender(dialogue, tokens), len(dialogue.questions)
        pairs = zip(dialogue.questions, added, strict=False)
        served += [all(_has(text, each) for each in evidence) for (_, evidence), text in pairs]
        needless += map(bool, added[count:])
        sizes += map(len, added[:count])
    return statistics.mean(served), statistics.mean(needless), statistics.mean(sizes)


async def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*", type=Path, help="LoCoMo's dialogues, one a file")
    parser.add_argument("--words", action="store_true", help="Leave out what needs an embedder")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    contenders = {"filrouge, words": ours, "ADK's SqliteMemoryService": adk}
    if not options.words:
        contenders["filrouge, local embedder"] = functools.partial(ours, embedder="local")
        contenders["LangGraph's store, local embedder"] = langgraph
    sets = {"French": ([french()], 250), "LoCoMo": (list(map(locomo, options.files)), 2000)}
    for title, (dialogues, tokens) in sets.items():
        if dialogues:
            count = sum(len(dialogue.questions) for dialogue in dialogues)
            print(f"\n{title}: {count} questions, in {tokens:,} tokens")
            print("| | Evidence reaches the model | Characters | Needless recalls |")
            for name, contender in contenders.items():
                served, needless, size = await measure(contender, dialogues, tokens)
                print(f"| {name} | {served:.1%} | {size:,.0f} | {needless:.0%} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
