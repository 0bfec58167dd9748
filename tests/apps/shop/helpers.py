from pathlib import Path

from filrouge import ConversationRunner
from filrouge.apps.shop import catalogue, orders, tickets
from filrouge.apps.shop.agent import build_app
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.importing import browsing, import_catalogue
from filrouge.apps.shop.schema import SHOP

FILES = Path(__file__).parent / "files"


def shopper(store, user="alice", model=None, **options):
    options.setdefault("session_id", "visit")
    return ConversationRunner(build_app(model), store=store, user_id=user, **options)


async def call(conv, tool, **args):
    return (await conv.call(tool, args)).tool_calls[0].result


async def ask_to_order(conv, sku="CASQ-01", quantity=2, **args):
    """The request for approval of a cart with one line."""
    await call(conv, "add_to_cart", sku=sku, quantity=quantity)
    await call(conv, "prepare_order", **args)
    (request,) = (await conv.call("confirm_order")).pending
    return request


async def approve(conv, request):
    return (await conv.approve(request.id)).tool_calls[-1].result


async def buy(conv, *args, **kwargs):
    return await approve(conv, await ask_to_order(conv, *args, **kwargs))


async def stock_shop(store, *items, **options):
    found = Catalogue("test", items={item.key: item for item in items})
    await import_catalogue(store, found, **options)


async def stock_of(store, sku="CASQ-01"):
    async with browsing(store) as tx:
        (item,) = (await catalogue.find(tx, [sku])).values()
    return item.stock


async def all_orders(store):
    async with SHOP.transaction(store, read_only=True) as tx:
        return await orders.listed(tx, None, None)


async def all_tickets(store):
    async with SHOP.transaction(store, read_only=True) as tx:
        return await tickets.listed(tx, None)
