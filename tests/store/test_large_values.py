"""A value that changes a little costs a little disk, and every past value still comes back."""

import json
import random

import pytest

from filrouge import ConversationRunner, Store, atomic
from filrouge.store import Scales
from filrouge.store.patches import diff, patched
from filrouge.store.service import engine_of
from tests.support.agents import IDS, agent, event, talk


def note(number):
    return {"id": number, "text": f"é {random.Random(number).randbytes(100).hex()}"}


def notes(count, first=0):
    return [note(number) for number in range(first, count)]


@pytest.mark.parametrize("seed", range(20))
def test_patches_give_back_any_series_of_texts(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("ab😀"[: rng.randint(1, 3)], k=rng.randrange(2000)))]
    for _ in range(12):
        text = texts[-1]
        for _ in range(rng.randrange(4)):
            a, b, c = sorted(rng.randint(0, len(text)) for _ in range(3))
            moved, added = text[b:c] + text[a:b], rng.randbytes(rng.randrange(90)).hex()
            text = text[:a] + rng.choice([moved, added, text[a:c] + added]) + text[c:]
        texts.append(text)
    patches = list(map(diff, texts, texts[1:]))
    assert [patched(texts[0], patches[:count]) for count in range(13)] == texts


@pytest.mark.parametrize(
    "shape",
    [
        notes,
        lambda n: notes(n)[::-1],
        lambda n: notes(n, first=n - 200),
        lambda n: {"count": n, "items": notes(n), "ids": list(range(n)), "at": str(n)},
        lambda n: sorted(notes(n), key=lambda item: item["text"]),
        lambda n: ["the same"] * 20 * n,
    ],
)
def test_a_patch_is_about_as_large_as_the_change(shape):
    old, new = (json.dumps(shape(count)) for count in (300, 301))
    assert patched(old, [diff(old, new)]) == new
    assert len(json.dumps(diff(old, new))) < 600


async def stored_characters(store):
    columns = {"events": "body", "key_log": "value", "values": "body", "keys": "value"}
    sums = (f"(SELECT sum(length({c})) FROM filrouge_{table})" for table, c in columns.items())
    return (await engine_of(store).db.fetch(f"SELECT {' + '.join(sums)} AS n"))[0]["n"]


@pytest.mark.parametrize("key", ["notes", "user:notes", "app:notes"])
async def test_a_growing_list_takes_linear_room_and_keeps_its_past(db_url, key):
    async with Store(db_url) as store:
        sizes, users = {}, ["u", "v" if key.startswith("app:") else "u"]
        sessions = [await store.create_session(app_name="app", user_id=user) for user in users]
        sessions = sessions if ":" in key else sessions[:1]
        for count in range(1, 61):
            session = sessions[count % len(sessions)]
            await store.append_event(session, event("Note this"))
            await store.append_event(session, event(delta={key: notes(count)}))
            sizes[count] = await stored_characters(store)
    assert sizes[60] < 15 * sizes[6]
    async with Store(db_url) as store:
        ids = {"app_name": "app", "user_id": "u", "session_id": sessions[0].id}
        history = await store.key_history(**ids, key=key)
        assert [change.value for change in history] == [notes(n) for n in range(1, 61)]
        assert (await store.get_session(**ids)).events == sessions[0].events
        export = await store.export_user(app_name="app", user_id="u")
        size = (await Scales(store, "app", "u").all({}))[sessions[0].id]
        assert size.events > sum(len(repr(e.actions.state_delta)) for e in sessions[0].events)
        assert export["conversations"][0]["events"][-1]["actions"]["state_delta"] == {
            key: notes(60)
        }


@atomic("notes", "user:notes", "app:notes")
async def add(number: int, tool_context) -> dict:
    """Add three notes in each scope."""
    for key in "notes", "user:notes", "app:notes":
        tool_context.state[key] = [*tool_context.state.get(key, []), *notes(number + 3, number)]
    return {}


async def test_rewind_and_fork_find_past_values_and_a_fork_outlives_its_origin(db_url):
    root = agent(tools=[add])
    async with Store(db_url) as store:
        conv = ConversationRunner(root, store=store, app_name="app")
        turns = [await conv.call("add", {"number": 3 * n}) for n in range(5)]
        fork = await conv.fork(turns[3].id)
        await conv.rewind(turns[2].id)
        assert (await conv.state())["notes"] == notes(6)
        await fork.call("add", {"number": 9})
        await store.erase_user(app_name="app", user_id=conv.user_id)
    async with Store(db_url) as store:
        fork = talk(root, store, user_id=fork.user_id, session_id=fork.session_id)
        deltas = [e.actions.state_delta for e in await fork.history() if e.actions.state_delta]
        assert [delta["notes"] for delta in deltas] == [notes(n) for n in (3, 6, 9, 12)]
        assert deltas[2]["app:notes"] == deltas[2]["user:notes"] == notes(9)


@pytest.mark.parametrize("writers", ["abab", "baab", "bbaa", "abba"])
async def test_an_erasure_takes_its_values_out_of_a_shared_chain(db_url, writers):
    values = [[*notes(20), f"only {who} {n} wrote this"] for n, who in enumerate(writers)]
    async with Store(db_url) as store:
        for user in "ab":
            await store.create_session(**IDS | {"user_id": user})
        for user, value in zip(writers, values, strict=True):
            session = await store.get_session(**IDS | {"user_id": user})
            await store.append_event(session, event(delta={"app:list": value}))
        report = await store.erase_user(app_name="app", user_id="a")
        assert report["app_keys_kept"] == ["app:list"]
    async with Store(db_url) as store:
        others = [value for value in values if "only b" in value[-1]]
        events = (await store.get_session(**IDS | {"user_id": "b"})).events
        assert [e.actions.state_delta["app:list"] for e in events] == others
        history = await store.key_history(app_name="app", user_id="b", key="app:list")
        assert [c.value for c in history] == [v for v in values if v in (*others, values[-1])]
        rows = await engine_of(store).db.fetch("SELECT kept_by FROM filrouge_values")
        assert sorted(row["kept_by"] for row in rows) == [""] * (writers[-1] == "a") + ["b", "b"]
