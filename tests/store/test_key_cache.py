"""A turn neither fetches nor decodes the keys that it leaves alone, and never sees an old value."""

import copy
import json

from google.adk.events import EventActions
from pydantic_core import to_jsonable_python

from filrouge import Store
from filrouge.store import LazyState, StoredKey
from filrouge.store.service import engine_of
from tests.support.agents import IDS, agent, event, talk

BIG = {f"{scope}k{n}": [n] for scope in ("", "user:", "app:") for n in range(100)}


def test_an_undecoded_value_is_never_seen():
    plain = {"a": {"x": [1]}}
    for read in (
        *(dict, copy.copy, copy.deepcopy, to_jsonable_python, json.dumps, repr),
        lambda state: {**state},
        lambda state: [*state.values(), *state.items()],
        lambda state: EventActions(state_delta=state).state_delta,
        lambda state: state.setdefault("a"),
        lambda state: state == plain,
    ):
        assert read(LazyState({"a": StoredKey(1, '{"x":[1]}')})) == read(plain)


async def test_only_changed_keys_are_fetched_and_no_change_is_missed(db_url, monkeypatch):
    async with Store(db_url) as store, Store(db_url) as other:
        session = await other.create_session(**IDS, state=BIG)
        conv, db, fetched = talk(agent(), store), engine_of(store).db, []
        assert await conv.state() == BIG

        async def fetch(*args, fetch=db.fetch):
            rows = await fetch(*args)
            fetched.extend(row["name"] for row in rows if row.get("kind") == "key")
            return rows

        monkeypatch.setattr(db, "fetch", fetch)
        delta = {"k1": 1, "user:k1": 1, "app:new": 1}
        await other.append_event(session, event(delta=delta | {"temp:filrouge:delete:k2": True}))
        for _ in range(2):
            assert await conv.state() == {k: v for k, v in (BIG | delta).items() if k != "k2"}
        assert sorted(fetched) == sorted([*delta, "k2"])

        await other.delete_session(**IDS)
        await other.create_session(**IDS, state={"k1": 2})
        assert [key for key in await conv.state() if ":" not in key] == ["k1"]
        await other.erase_user(app_name="app", user_id="u")
        await other.create_session(**IDS, state={"user:k1": 3})
        assert [key for key in await conv.state() if not key.startswith("app:")] == ["user:k1"]


async def test_listed_sessions_share_one_copy_of_the_shared_values(store):
    for _ in range(2):
        await store.create_session(app_name="app", user_id="u", state={"app:list": [1]})
    first, second = (await store.list_sessions(app_name="app")).sessions
    assert first.state == {"app:list": [1]}
    assert first.state["app:list"] is second.state["app:list"]
