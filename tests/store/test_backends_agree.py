"""The same generated changes and searches go to SQLite and PostgreSQL, which must answer alike."""

import itertools
import json
import random
import uuid
from collections import Counter
from typing import get_args

import pytest

from filrouge import ConversationRunner, InvalidInput, Store
from filrouge.store.admin import Admin
from filrouge.store.database import (
    Address,
    Change,
    Claim,
    NewEvent,
    Scope,
    Spend,
    Status,
    TurnRow,
    Write,
)
from filrouge.store.large_values import add_large_values
from filrouge.store.lazy_state import StoredKey
from filrouge.store.queries.usage import USAGE_COUNTS
from filrouge.store.service import engine_of
from tests.support.agents import IDS, agent, event, talk

# Names that a language's rules and their bytes put in different orders.
USERS = ["alice", "Bob", "_zoé"]
SESSIONS = ["a", "B", "é"]
KEYS = [prefix + name for prefix in ("", "user:", "app:") for name in ("cart", "Total", "_été")]
WORDS = ["thé", "Tea", "teapot", "poids", "42", "4", "l'œuf", "東京都", "or", "NEAR", "a:b", "чай"]
VALUES = [None, 0, 1.5, "é\\\"'", "\0", [1, {"a": None}], 2**70]
VALUES += [[f"é {n}" for n in range(size)] for size in (300, 310, 320)]  # stored as patches
TABLES = ["sessions", "events", "keys", "key_log", "leases", "receipts", "turns", "usage"]
TABLES += ["values"]


@pytest.fixture
async def stores(postgres):
    """This PostgreSQL sorts text by a language's rules, as most do."""
    name = f"db_{uuid.uuid4().hex}"
    icu = "LOCALE_PROVIDER icu ICU_LOCALE 'en'"
    recent = int(postgres.sql("SHOW server_version_num")) >= 150_000
    postgres.sql(f"CREATE DATABASE {name} TEMPLATE template0 {icu if recent else ''}")
    async with Store() as one, Store(f"postgresql://test@127.0.0.1:{postgres.port}/{name}") as two:
        yield one, two


async def table(store, name):
    """Its rows, without what the clock and the spreading of an app's usage decide."""
    query = f"SELECT * FROM filrouge_{name}"
    if name == "usage":
        sums = ", ".join(f"CAST(sum({c}) AS BIGINT) AS {c}" for c in USAGE_COUNTS)
        query = f"SELECT app_name, user_id, day, {sums} FROM filrouge_usage GROUP BY 1, 2, 3"
    if name == "leases":  # only the order of tickets matters
        place = "rank() OVER (PARTITION BY user_id, session_id, name ORDER BY ticket)"
        query = f"SELECT user_id, session_id, name, holder, {place} AS place FROM filrouge_leases"
    rows = await engine_of(store).db.fetch(query)
    return sorted(str(row | {"written": 0}) for row in rows)


async def a_change(rng, db, step):
    """Mostly one that can land, given what `db` holds, and sometimes one that is out of date."""

    def some(items, most=2):
        return rng.sample(items, rng.randint(0, min(most, len(items))))

    def mostly(right):
        return right if rng.random() < 0.9 else right + 1

    address = Address("app", rng.choice(USERS[:2]), rng.choice(SESSIONS[:2]))
    query = "SELECT * FROM filrouge_sessions WHERE app_name = ? AND user_id = ? AND session_id = ?"
    row = next(iter(await db.fetch(query, *address)), {"token": step, "last_seq": 0})
    change = Change(address, mostly(row["token"]), seen=[rng.randrange(step + 1) for _ in Scope])
    values = [None, *map(json.dumps, VALUES)]
    writes = [
        Write(key, rng.choice(values), "agent", rng.choice([None, "t"])) for key in some(KEYS)
    ]
    leases = Counter(row["holder"] for row in await db.fetch("SELECT * FROM filrouge_leases"))
    kind = rng.choice(["create", "events", "events", "call", "call", "claim", "claim", "end"])
    if kind == "claim":
        # A holder always asks for the same names, and some leases have already run out.
        holder = f"{address.user_id} {address.session_id} {rng.randrange(3)}"
        names = tuple(random.Random(holder).sample(KEYS, 3))
        claim = Claim(holder, names, -1 if holder.endswith("0") else 600, "1" in holder)
        return Change(address, claim=claim, seen=change.seen, durable=False)
    if kind == "create":
        change.create, change.updated, change.writes = True, float(step), writes
        return change
    change.fences = {holder: mostly(leases[holder]) for holder in some(sorted(leases), 1)}
    change.release = list(change.fences)
    change.usage = some([Spend(f"2026-01-0{day}", 1, 2, 3, step, 4) for day in (1, 1, 2)])
    if kind == "events":
        ids = {rng.randrange(step + 1) if rng.random() < 0.2 else step, -step}
        change.events = [NewEvent(f"e{n}", "{}", rng.choice([None, "tea 42"])) for n in ids]
        change.after_seq, change.updated = mostly(row["last_seq"]), float(step)
        change.listed, change.title = rng.choice([(None, None), (float(step), f"title {step}")])
        change.marks, change.settled, change.writes = f'"{step}"', some(["r0", "r1"]), writes
    elif kind == "call":
        versions = {
            row["key"]: row["version"]
            for row in await db.fetch("SELECT * FROM filrouge_keys")
            if row["user_id"] in ("", address.user_id)
            and row["session_id"] in ("", address.session_id)
        }
        change.reads = {key: mostly(versions.get(key, 0)) for key in some(KEYS)}
        change.receipt, change.writes = (f"r{rng.randrange(40)}", "{}"), writes
    else:
        change.turn = TurnRow(rng.randrange(3), f"t{step}", rng.choice([None, "m"]), step, "{}")
    return change


async def outcome_of(store, change):
    outcome = await engine_of(store).db.commit(change)
    own = {write.key for write in change.writes if outcome.status == "ok"}
    keys = [(key, n, None if key in own else value, by) for key, n, value, by in outcome.keys]
    # Holders that wait for different names are in no order. The table shows each name's queue.
    detail = sorted(outcome.detail) if outcome.status == "queued" else outcome.detail
    return outcome.status, detail, outcome.status == "ok" and outcome.sid, sorted(keys)


@pytest.mark.parametrize("seed", range(2))
async def test_changes_have_the_same_outcomes_and_leave_the_same_rows(stores, seed):
    rng, (sqlite, postgres), statuses = random.Random(seed), stores, set()
    for step in range(500):
        change = await a_change(rng, engine_of(sqlite).db, step)
        add_large_values(change, dict.fromkeys(KEYS, StoredKey(1, json.dumps(VALUES[-3]))))
        for _ in range(rng.choice([1, 1, 1, 2])):  # as after a dropped connection
            outcome = await outcome_of(sqlite, change)
            assert await outcome_of(postgres, change) == outcome, (step, change)
            statuses.add(outcome[0])
        if rng.random() < 0.02:
            for store in stores:
                await store.delete_session(**change.address._asdict())
        for name in TABLES if step % 25 == 24 else ():
            assert await table(postgres, name) == await table(sqlite, name), (step, name)
    assert statuses == set(get_args(Status))


async def live(store, rng):
    """Users talk, rewind, fork and leave. Return the addresses that remain."""
    turns = {}
    for step in range(120):
        new = Address(rng.choice(["app", "Zapp"]), rng.choice(USERS), rng.choice(SESSIONS))
        address = rng.choice([new, *turns, *turns])
        ids, roll = address._asdict(), rng.random()
        if address not in turns:
            await store.create_session(**ids, state={rng.choice(KEYS): step})
            turns[address] = []
        elif roll < 0.75 or not turns[address]:
            delta = {key: rng.choice(VALUES) for key in rng.sample(KEYS, 3)}
            said = event(" ".join(rng.sample(WORDS, 4)), delta=delta, invocation_id=f"t{step}")
            await store.append_event(await store.get_session(**ids), said)
            turns[address].append(f"t{step}")
        elif roll < 0.96:
            place = rng.randrange(len(turns[address]))
            async with ConversationRunner(agent(), store=store, **ids) as conversation:
                if roll < 0.85:
                    await conversation.rewind(turns[address][place])
                    del turns[address][place:]
                else:
                    async with await conversation.fork(turns[address][place]) as fork:
                        turns[address._replace(session_id=fork.session_id)] = turns[address][:place]
        elif roll < 0.99:
            await store.delete_session(**ids)
            del turns[address]
        else:
            await store.erase_user(app_name=address.app_name, user_id=address.user_id)
            turns = {other: held for other, held in turns.items() if other[:2] != address[:2]}
    return list(turns)


async def pages(read, *args, **where):
    items, cursor = [], ""
    while cursor is not None:
        page = await read(*args, limit=3, cursor=cursor, **where)
        items, cursor = [*items, page.items], page.next_cursor
    return items


async def answers(store, addresses):
    admin = Admin(store)
    for where in {}, {"app": "app"}, *({"user": user} for user in USERS):
        yield await pages(admin.conversations, **where)
        for text in *WORDS, "THE teas", "oeuf 42":
            yield await pages(admin.search, text, **where)
        yield await admin.usage(**where)
    for app in None, "app":
        with pytest.raises(InvalidInput) as ambiguous:
            await admin.locate(app, None, None, Scope.USER)
        yield str(ambiguous.value)
    for key in KEYS:
        yield await admin.trace(key, "app", None, None)
    yield await store.users_with_key(app_name="app", key="user:cart")
    for user in USERS:
        yield await store.export_user(app_name="app", user_id=user)
        yield dict(sorted((await store.get_user_state(app_name="app", user_id=user)).items()))
        listed = (await store.list_sessions(app_name="app", user_id=user)).sessions
        yield [(session.id, sorted(session.state.items())) for session in listed]
    absent = [Address("app", "nobody", str(n)) for n in range(250)]
    assert sorted(await admin.missing([*absent, *addresses])) == sorted(absent)
    for address in addresses:
        yield await admin.state(address)
        for step in await admin.timeline(address):  # a rewind's keys are in no order
            delta, deleted = sorted(step.state_delta.items()), sorted(step.deleted_keys)
            yield vars(step) | {"state_delta": delta, "deleted_keys": deleted}
        for key in KEYS[::3]:
            history = await store.key_history(**address._asdict(), key=key)
            assert await admin.latest_changes(address, key, 3) == history[-3:]
            yield history


def timeless(answer):
    """As JSON, so that the order of keys counts."""

    def without_times(pairs):
        return {k: v for k, v in pairs if k not in ("timestamp", "created", "updated")}

    text = json.dumps(answer, default=vars)
    return json.dumps(json.loads(text, object_pairs_hook=without_times))


async def test_searches_listings_and_histories_give_the_same_answers(stores, monkeypatch):
    told = []
    for store in stores:
        ids = (uuid.UUID(int=n) for n in itertools.count())
        monkeypatch.setattr(uuid, "uuid4", ids.__next__)
        addresses = await live(store, random.Random(0))
        told.append([timeless(answer) async for answer in answers(store, addresses)])
    assert any('"rewound": true' in answer for answer in told[0])
    assert any(address.session_id not in SESSIONS for address in addresses), "a fork remains"
    for on_sqlite, on_postgres in zip(*told, strict=True):
        assert on_postgres == on_sqlite


async def test_a_long_conversation_recalls_the_first_and_the_latest_value(store):
    texts = [*(f"My weight is {n} today" for n in range(1000, 1500)), *["Hello"] * 250]
    events = [event(text, invocation_id=str(n)) for n, text in enumerate(texts)]
    await store.append_events(await store.create_session(**IDS), events)
    turn = await talk(agent(), store, window_events=200).turn("What is my weight?")
    weights = [
        quotation.text.split()[3] for quotation in turn.recalled if "weight" in quotation.text
    ]
    assert (weights[0], weights[-1]) == ("1000", "1499")
