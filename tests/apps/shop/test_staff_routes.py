from filrouge.apps.shop import orders
from filrouge.apps.shop.records import Customer, Order, Summary
from filrouge.apps.shop.rules import Line
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.staff_routes import router
from filrouge.server import tokens
from tests.apps.shop.helpers import call, shopper, stock_of
from tests.server.serving import Client, installed_app, site

STAFF = "/apps/shop/staff"


async def test_the_back_office_is_for_admins_alone(tmp_path):
    async with site(f"sqlite:///{tmp_path / 'shop.db'}", installed_app("shop")) as server:
        store = server.store
        summary = Summary((Line("T", "Thé", 1, 500),), "EUR", "=1+1")
        placed = [Order(f"#{n:02}", Customer("shop", "ada"), summary, 500) for n in range(11)]
        async with SHOP.transaction(store) as tx:
            await orders.add_existing(tx, placed)
        async with shopper(store, "ada") as conv:
            ticket = (await call(conv, "escalate_to_human", reason="Late"))["ticket_id"]
        keys = [await tokens.create(store, "ada"), await tokens.create(store, "sam", admin=True)]
        async with Client(server.url, "ada", keys[0][1]) as ada:
            for route in router.routes:
                url = "/apps/shop" + route.path.format(ticket_id=ticket)
                assert (await ada.request(min(route.methods), url)).status_code == 403
            upload = "/apps/shop/users/ada/sessions/visit/uploads?name=a.csv&kind=catalogue"
            assert (await ada.post(upload, content="name,price\na,0")).status_code == 403
            older = await ada.get("/apps/shop/users/ada/orders?offset=10")
            assert [order["order_id"] for order in older.json()["orders"]] == ["#10"]

        async with Client(server.url, "sam", keys[1][1]) as sam:
            change = {"order_id": "#03", "status": "shipped", "tracking": "6A1"}
            assert (await sam.patch(f"{STAFF}/orders", json=change)).json()["status"] == "shipped"
            assert (await sam.get(f"{STAFF}/orders?search=THE 6a1")).json()["total"] == 1
            export = await sam.get(f"{STAFF}/orders.csv?status=shipped")
            assert export.text.splitlines()[1:] == [
                "#03,ada,,shipped,6A1,T,Thé,1,5.00,5.00,EUR,'=1+1"
            ]

            assert await stock_of(store) == 12
            stale = await sam.patch(
                f"{STAFF}/items", json={"sku": "CASQ-01", "stock": 3, "seen": 13}
            )
            assert stale.status_code == 400 and "just changed, to 12" in stale.text
            await sam.patch(f"{STAFF}/items", json={"sku": "CASQ-01", "stock": 3, "seen": 12})
            assert await stock_of(store) == 3

            await store.delete_session(app_name="shop", user_id="ada", session_id="visit")
            gone = await sam.post(f"{STAFF}/tickets/{ticket}/reply", json={"text": "Hello"})
            assert gone.status_code == 400 and "has deleted" in gone.text
            await sam.post(f"{STAFF}/tickets/{ticket}/close")
            assert (await sam.get(f"{STAFF}/tickets")).json() == {"tickets": [], "total": 0}
