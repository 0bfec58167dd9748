"""Conversations to remember, and a question that a new one asks of them."""

import itertools
import uuid
from datetime import UTC, datetime

from filrouge import MemoryService, Recall
from filrouge.store.service import engine_of
from tests.support.agents import agent, event, talk

USER = Recall(scope="user")
OWNER = {"app_name": "app", "user_id": "u"}


async def said(store, session_id, *texts, on="2024-03-05", **owner):
    """The user and the agent speak in turn. Again with the same id, it goes on."""
    ids = OWNER | owner | {"session_id": session_id}
    session = await store.get_session(**ids) or await store.create_session(**ids)
    start = datetime.fromisoformat(on).replace(tzinfo=UTC).timestamp()
    authors = itertools.cycle(["user", "agent"])
    events = [
        event(text, next(authors), timestamp=start + n, invocation_id=f"{start}-{n // 2}")
        for n, text in enumerate(texts)
    ]
    await store.append_events(session, events)
    return events


async def ask(store, message, recall=USER, root=None, **options):
    """The turn and the prompt of a new conversation, which is then deleted."""
    root, ids = root or agent(), OWNER | {"session_id": uuid.uuid4().hex}
    conv = talk(root, store, recall=recall, **ids | options)
    turn = await conv.turn(message)
    await store.delete_session(**{name: getattr(conv, name) for name in ids})
    return turn, root.model.prompt()


async def found(store, query, embedder=None, **owner):
    service = MemoryService(store, embedder=embedder)
    answer = await service.search_memory(**OWNER | owner, query=query)
    return [memory.content.parts[0].text for memory in answer.memories]


async def rows(store, table):
    return await engine_of(store).db.fetch(f"SELECT * FROM filrouge_{table}")


def topics(texts):
    """An embedder that knows three subjects."""
    subjects = [("cat", "pet", "kitten"), ("car", "drive", "peugeot"), ("town", "lyon", "paris")]
    return [
        [*(sum(word in text.lower() for word in words) for words in subjects), 0.1]
        for text in texts
    ]
