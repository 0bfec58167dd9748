"""A connection drops and hides whether a commit landed. Nothing may be stored twice."""

import asyncio

import pytest
from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.tools import ToolContext

from benchmarks.stress.services import results_in
from filrouge import ConversationRunner, Store, StoreUnavailable, atomic
from filrouge.sql import Schema
from filrouge.store.backends import postgres as backend
from filrouge.store.service import engine_of
from filrouge.testing import ScriptedModel, call
from tests.stress.proxy import Proxy

LEDGER = Schema("ledger", [["CREATE TABLE ledger_lines (amount BIGINT)"]])
either_half = pytest.mark.parametrize("lose", ["answer", "request"])


@pytest.fixture(scope="module")
def shared_url(postgres):
    return postgres.new_database()


@pytest.fixture
async def proxy(shared_url):
    async with Proxy(shared_url) as proxy:
        yield proxy


@pytest.fixture
async def store(proxy):
    async with Store(proxy.url) as store:
        yield store


@pytest.fixture
def alice(request):
    return {"app_name": request.node.name, "user_id": "alice", "session_id": "s"}


class Clerk:
    def __init__(self, *replies, decorated=True):
        self.runs = 0

        async def pay(tool_context: ToolContext) -> dict:
            self.runs += 1
            tool_context.state["user:paid"] = tool_context.state.get("user:paid", 0) + 1
            return {"paid": tool_context.state["user:paid"]}

        self.model = ScriptedModel(*replies, usage=(7, 3))
        tool = atomic("user:paid")(pay) if decorated else pay
        self.agent = LlmAgent(name="clerk", model=self.model, tools=[tool])


@either_half
async def test_a_session_is_created_once(store, proxy, alice, lose):
    proxy.cut('"create"', lose=lose)
    session = await store.create_session(**alice, state={"cart": ["A"], "user:n": 1})
    await store.append_event(session, Event(author="user"))
    loaded = await store.get_session(**alice)
    assert proxy.cuts == 1
    assert session.state == loaded.state == {"cart": ["A"], "user:n": 1}
    assert len(loaded.events) == 1


@either_half
async def test_an_event_is_stored_once(store, proxy, alice, lose):
    session = await store.create_session(**alice)
    proxy.cut('"events"', lose=lose)
    for n in (1, 2):
        await store.append_event(session, Event(author="user", state={"n": n}))
    loaded = await store.get_session(**alice)
    assert proxy.cuts == 1
    assert session.state == loaded.state == {"n": 2}
    assert session.events == loaded.events
    assert [event.actions.state_delta for event in loaded.events] == [{"n": 1}, {"n": 2}]


COMMITS_OF_A_TURN = {
    "turn lease": ('"claim"', "temp:turn"),
    "message": ('"events"', '"turn"'),
    "usage": ('"events"', '"usage"'),
    "key lease": ('"claim"', "user:paid"),
    "tool": ('"receipt"',),
    "tool result": ('"settled"',),
    "summary": ('"turn"', '"release"'),
}


@either_half
@pytest.mark.parametrize("commit", COMMITS_OF_A_TURN)
async def test_a_turn_counts_once_whichever_commit_is_cut(store, proxy, alice, commit, lose):
    clerk = Clerk(call("pay"), "Paid.")
    async with ConversationRunner(clerk.agent, store=store, **alice) as conversation:
        proxy.cut(*COMMITS_OF_A_TURN[commit], lose=lose)
        turn = await conversation.turn("Pay", message_id="m")
        assert proxy.cuts == 1
        assert (turn.tool_calls[0].result, turn.conflicts, clerk.runs) == ({"paid": 1}, [], 1)
        assert (await conversation.turn("Pay", message_id="m")).id == turn.id
        assert await conversation.state() == {"user:paid": 1}
        assert len(await conversation.history()) == 4
        assert (await conversation.usage()).total_tokens == 20
    for table in ("leases", "receipts"):
        query = f"SELECT * FROM filrouge_{table} WHERE app_name = ?"
        assert await engine_of(store).db.fetch(query, alice["app_name"]) == []


async def test_an_undecorated_tool_does_not_conflict_with_its_own_commit(store, proxy, alice):
    clerk = Clerk(call("pay"), "Paid.", decorated=False)
    async with ConversationRunner(clerk.agent, store=store, **alice) as conversation:
        proxy.cut('"receipt"')
        turn = await conversation.turn("Pay")
        assert (turn.tool_calls[0].result, turn.conflicts, proxy.cuts) == ({"paid": 1}, [], 1)


async def test_a_commit_that_arrives_after_its_retry_writes_nothing(store, proxy, alice):
    def choose(colour: str, tool_context: ToolContext) -> dict:
        tool_context.state["colour"] = colour  # reads nothing, so no version protects it
        return {}

    async def answer_after_the_straggler(request):
        await proxy.deliver_late()
        return "Blue."

    calls = call("choose", colour="red"), call("choose", colour="blue")
    agent = LlmAgent(
        name="clerk", model=ScriptedModel(*calls, answer_after_the_straggler), tools=[choose]
    )
    async with ConversationRunner(agent, store=store, **alice) as conversation:
        proxy.cut('"receipt"', lose="time")
        await conversation.turn("Red. No, blue.")
        assert await conversation.state() == {"colour": "blue"}


async def test_a_commit_that_outlives_the_retries_is_still_known(store, proxy, alice, monkeypatch):
    """The database comes back just as the failed turn tidies up."""
    monkeypatch.setattr(backend, "RETRY_SECONDS", 0.05)
    db = engine_of(store).db
    commit = db.commit

    async def commit_then_come_back(change):
        try:
            return await commit(change)
        finally:
            proxy.down = False

    monkeypatch.setattr(db, "commit", commit_then_come_back)
    clerk = Clerk()
    async with ConversationRunner(clerk.agent, store=store, **alice) as conversation:
        proxy.cut('"receipt"', then_down=True)
        with pytest.raises(StoreUnavailable):
            await conversation.call("pay", message_id="m")
        turn = await conversation.call("pay", message_id="m")
        assert (turn.tool_calls[0].result, clerk.runs) == ({"paid": 1}, 1)
        history = await conversation.history()
        assert results_in(event.content for event in history) == [{"paid": 1}]


async def test_a_sql_transaction_whose_commit_is_unanswered_says_so(store, proxy):
    with pytest.raises(StoreUnavailable, match="may or may not have been committed"):
        async with LEDGER.transaction(store) as tx:
            await tx.execute("INSERT INTO ledger_lines VALUES (?)", 5)
            proxy.cut("COMMIT")
    async with LEDGER.transaction(store) as tx:
        assert await tx.fetch("DELETE FROM ledger_lines RETURNING amount") == [{"amount": 5}]


async def test_a_sql_transaction_that_is_cut_midway_is_not_run_again(store, proxy):
    with pytest.raises(StoreUnavailable):
        async with LEDGER.transaction(store) as tx:
            await tx.execute("INSERT INTO ledger_lines VALUES (?)", 5)
            proxy.cut("UPDATE", lose="request")
            await tx.execute("UPDATE ledger_lines SET amount = 6")
    async with LEDGER.transaction(store, read_only=True) as tx:
        assert await tx.fetch("SELECT * FROM ledger_lines") == []


async def test_an_outage_is_an_error_and_the_same_store_works_after(
    store, proxy, alice, monkeypatch
):
    monkeypatch.setattr(backend, "RETRY_SECONDS", 0.05)
    session, event = await store.create_session(**alice), Event(author="user")
    proxy.down = True
    with pytest.raises(StoreUnavailable, match=r"postgresql://127\.0\.0\.1"):
        await store.append_event(session, event)
    proxy.down = False
    await store.append_event(session, event)
    assert len((await store.get_session(**alice)).events) == 1


async def test_a_full_pool_of_dead_connections_goes_unnoticed(shared_url, alice, postgres):
    async with Store(shared_url) as store:
        await store.create_session(**alice)
        await asyncio.gather(*(store.get_session(**alice) for _ in range(20)))
        # This blocks the loop, so the pool has not seen its connections close.
        postgres.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            f" WHERE datname = '{shared_url.rpartition('/')[2]}'"
        )
        assert await store.get_session(**alice)
