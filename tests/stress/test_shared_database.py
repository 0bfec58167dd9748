"""One database for many workers, for ADK's own tables, and behind PgBouncer."""

import asyncio

import asyncpg
import pytest
from google.adk.agents import LlmAgent
from google.adk.events import Event
from google.adk.sessions import DatabaseSessionService

from benchmarks.stress.processes import together
from filrouge import Budget, ConversationRunner, Store, StoreUnavailable
from filrouge.testing import ScriptedModel
from tests.stress import workers
from tests.stress.workers import ALICE, STOCK


async def race_to_migrate_and_buy(url):
    sold = together(workers.start_and_buy, [(url, 10)] * 6)
    async with Store(url) as store:
        assert len((await store.list_sessions(**ALICE)).sessions) == 6
        async with STOCK.transaction(store, read_only=True) as tx:
            assert await tx.fetch("SELECT units FROM stock_items") == [{"units": 0}]
    assert sum(sold) == 30


async def test_workers_migrate_an_empty_database_at_once(any_url):
    await race_to_migrate_and_buy(any_url)


async def test_workers_migrate_an_empty_file_at_once(tmp_path):
    (tmp_path / "empty.db").touch()
    await race_to_migrate_and_buy(tmp_path / "empty.db")


async def test_a_stricter_default_isolation_changes_nothing(postgres, postgres_url):
    name = postgres_url.rpartition("/")[2]
    postgres.sql(f"ALTER DATABASE {name} SET default_transaction_isolation = serializable")
    await race_to_migrate_and_buy(postgres_url)


async def test_adk_and_filrouge_share_a_database_and_its_url(postgres_url):
    url = postgres_url.replace("://", "+asyncpg://") + "?ssl=disable"
    async with DatabaseSessionService(url) as adk, Store(url) as store:
        services = {"adk": adk, "filrouge": store}
        for name, service in services.items():
            session = await service.create_session(**ALICE, session_id="s")
            await service.append_event(session, Event(author=name, state={"user:by": name}))
        for name, service in services.items():
            session = await service.get_session(**ALICE, session_id="s")
            assert (session.state, len(session.events)) == ({"user:by": name}, 1)
        await store.delete_session(**ALICE, session_id="s")
        assert await adk.get_session(**ALICE, session_id="s")


async def test_recall_budgets_and_bulk_sql_pass_through_pgbouncer(pooled_url):
    async def converse(name):
        agent = LlmAgent(name="clerk", model=ScriptedModel(respond="Noted.", usage=(2, 1)))
        async with ConversationRunner(
            agent, store=store, user_id=name, window_events=2, budget=Budget(app_per_day=1000)
        ) as conversation:
            for message in (f"My parrot is {name}", "Lovely weather", "Who is my parrot?"):
                turn = await conversation.turn(message)
            assert f"My parrot is {name}" in [quotation.text for quotation in turn.recalled]
            assert (await conversation.usage()).total_tokens == 9
        async with STOCK.transaction(store) as tx:
            await tx.execute_many("INSERT INTO stock_items VALUES (?)", [(1,), (2,)])

    async with Store(pooled_url) as store:
        await asyncio.gather(*(converse(f"bird{i}") for i in range(6)))
        async with STOCK.transaction(store, read_only=True) as tx:
            assert await tx.fetch("SELECT count(*) AS n FROM stock_items") == [{"n": 13}]


async def test_a_mistake_in_sql_is_not_blamed_on_the_database(postgres_url):
    async with Store(postgres_url) as store:
        with pytest.raises(asyncpg.InterfaceError, match="expects 1 argument"):
            async with STOCK.transaction(store) as tx:
                await tx.execute("UPDATE stock_items SET units = ?", 1, 2)


async def test_only_a_question_mark_outside_quotes_and_comments_is_a_placeholder(db_url):
    sql = """SELECT '?' AS "what?", -- isn't it?\n units /* ? */ FROM stock_items WHERE units > ?"""
    async with Store(db_url) as store, STOCK.transaction(store) as tx:
        assert await tx.fetch(sql, 0) == [{"what?": "?", "units": 30}]


async def test_a_table_in_the_way_is_a_clear_error(postgres, postgres_url):
    postgres.sql("CREATE TABLE filrouge_keys (mine TEXT)", postgres_url.rpartition("/")[2])
    async with Store(postgres_url) as store:
        with pytest.raises(StoreUnavailable, match='"filrouge_keys" already exists'):
            await store.list_sessions(**ALICE)


async def test_a_read_only_database_is_a_clear_error(postgres, postgres_url):
    async with Store(postgres_url) as store:
        await store.create_session(**ALICE)
    name = postgres_url.rpartition("/")[2]
    postgres.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    async with Store(postgres_url) as store:
        assert len((await store.list_sessions(**ALICE)).sessions) == 1
        with pytest.raises(StoreUnavailable, match="read-only"):
            await store.create_session(**ALICE)
