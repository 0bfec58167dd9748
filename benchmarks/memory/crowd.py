"""A large store, built in bulk: one user with many messages, among many other users."""

import functools
import random
from collections.abc import Sequence
from unittest import mock

from google.adk.events import Event
from google.genai import types

from filrouge import Store
from filrouge.memory import local_model
from filrouge.memory.upkeep import catch_up
from filrouge.store import SEQ_BITS, UserMemory
from filrouge.store.service import engine_of

APP, MODEL_USER = "app", "other"
CONVERSATION_MESSAGES = 50
OTHERS_MESSAGES = 1_000
_START, _HOURS_APART = 1_640_995_200, 8  # 2022-01-01
_SIDS_A_USER = 100_000

# Each copies the rows of one user. {n} numbers the copy, and {shift} moves its sids.
_COPIES = {
    "sessions (sid, app_name, user_id, session_id, token, created, updated, listed, last_seq)": (
        "sid + {shift}, app_name, 'other{n}', session_id, token, created, updated, listed, last_seq"
    ),
    "events": f"id + (CAST({{shift}} AS BIGINT) << {SEQ_BITS}), app_name, 'other{{n}}', event_id,"
    " NULL, body",
    "segments": "segment + {n}, app_name, 'other{n}', events",
    "spans": "sid + {shift}, first_seq, last_seq, segment + {n}, app_name, 'other{n}'",
    "postings": "segment + {n}, term, postings",
    "vectors": "chunk + {n}, app_name, 'other{n}', embedder, sid + {shift}, first_seq, last_seq,"
    " positions, vectors",
}

_embed = local_model.embed


@functools.cache
def vector_of(text: str):
    """The same texts come many times, so each goes through the local model once."""
    return _embed([text])[0]


def conversations(said: Sequence[Event], messages: int):
    """Runs of the dialogues' messages, from random places, under new ids and dates."""
    rng = random.Random(0)
    for number in range(messages // CONVERSATION_MESSAGES):
        first = rng.randrange(len(said) - CONVERSATION_MESSAGES)
        yield [
            Event(
                author=event.author,
                invocation_id=f"{number}-{n // 2}",
                timestamp=_START + number * _HOURS_APART * 3600 + n,
                content=types.Content(role=event.content.role, parts=event.content.parts),
            )
            for n, event in enumerate(said[first : first + CONVERSATION_MESSAGES])
        ]


async def add_user(store: Store, user_id: str, said: Sequence[Event], messages: int) -> None:
    for events in conversations(said, messages):
        await store.append_events(await store.create_session(app_name=APP, user_id=user_id), events)


async def index(store: Store, user_id: str, embedder: str | None) -> None:
    with mock.patch.object(local_model, "embed", lambda texts: list(map(vector_of, texts))):
        await catch_up(UserMemory(store, APP, user_id), embedder, lambda done, total: None)


async def add_others(store: Store, numbers: range) -> None:
    """Copies of `MODEL_USER`, with their index and vectors. They are there for their bulk alone."""
    db = engine_of(store).db
    (own,) = await db.fetch(
        "SELECT min(sid) AS first, max(sid) + 1 AS stop FROM filrouge_sessions WHERE user_id = ?",
        MODEL_USER,
    )
    rows = {
        "events": f"id BETWEEN {own['first'] << SEQ_BITS} AND {own['stop'] << SEQ_BITS}",
        "postings": "segment IN (SELECT segment FROM filrouge_segments"
        f" WHERE app_name = '{APP}' AND user_id = '{MODEL_USER}')",
    }
    for name in "spans", "vectors":
        rows[name] = f"sid >= {own['first']} AND sid < {own['stop']}"
    for n in numbers:
        async with db.transaction() as tx:
            for table, columns in _COPIES.items():
                name = table.split()[0]
                where = rows.get(name, f"app_name = '{APP}' AND user_id = '{MODEL_USER}'")
                await tx.execute(
                    f"INSERT INTO filrouge_{table} SELECT"
                    f" {columns.format(n=n, shift=n * _SIDS_A_USER)}"
                    f" FROM filrouge_{name} WHERE {where}"
                )
    if db.dialect == "postgres":  # as autovacuum soon would
        await db.fetch("ANALYZE")
