import asyncio
import subprocess
import sys
from collections import Counter

import pytest

from filrouge import Store
from filrouge.apps.shop.rules import Item
from tests.apps.shop.helpers import all_orders, approve, call, shopper, stock_of, stock_shop


@pytest.fixture
def buyers(db_url, pytestconfig):
    def run(*args):
        command = [sys.executable, "-m", "tests.apps.shop.buyers", db_url, *args]
        return subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)

    return lambda *args: asyncio.to_thread(run, *args)


async def test_100_buyers_in_4_processes_for_30_units_buy_30(db_url, buyers):
    async with Store(db_url) as store:
        await stock_shop(store, Item("HOT", "Hot item", 100, 30))
        run = await buyers("4", "25")
        assert Counter(run.stdout.split()) == {"ordered": 30, "out_of_stock": 70}, run.stderr
        assert (len(await all_orders(store)), await stock_of(store, "HOT")) == (30, 0)


async def test_a_crash_halfway_gives_one_order(db_url, buyers):
    async with Store(db_url) as store:
        await stock_shop(store, Item("HOT", "Hot item", 100, 30))
        run = await buyers("1", "1", "crash")
        assert run.returncode == 9, run.stderr
        async with shopper(store, "buyer-0-0") as conv:
            assert (await conv.state())["cart"] == {"HOT": 1}
            retries = [await approve(conv, request) for request in await conv.pending()]
            retries.append(await call(conv, "prepare_order"))
            assert (await conv.state())["cart"] == {}
        (order,) = await all_orders(store)
        assert (retries[0]["order_id"], await stock_of(store, "HOT")) == (order.id, 29)
