import asyncio

import pytest

from filrouge.apps.shop import importing
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.importing import browsing, import_catalogue
from filrouge.apps.shop.rules import Item
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.search import search
from tests.apps.shop.helpers import call, shopper, stock_of, stock_shop

ITEMS = [
    Item("HOOD-2", "Hoodie with a zip", 4500),
    Item("HOOD-1", "Hoodie", 4000),
    Item("BAG-1", "Bag", 900, description="Goes well with a hoodie."),
    Item("CAF-01", "Cafetière à piston", 2490),
    Item("OEU-01", "Œufs en chocolat", 1200),
    Item("TEE-1", "T-shirt, blue", 1500),
    Item("MOU-1", "Wireless mouse", 3000),
    Item("DOL-1", "Doll house", 8000),
    Item("4006381333931", "Highlighter", 150),
    Item("TEA-1", "緑茶のセット", 800),
    Item("SECRET", "Hoodie for staff", 100, hidden=True),
]


async def skus(store, query, **options):
    async with browsing(store) as tx:
        return [item.sku for item in await search(tx, query, limit=10, **options)]


async def index_of(store):
    async with SHOP.transaction(store, read_only=True) as tx:
        return {row["word"] for row in await tx.fetch("SELECT word FROM shop_words")}


async def test_search(store):
    await stock_shop(store, *ITEMS)
    expected = {
        "hoodie": ["HOOD-1", "HOOD-2", "BAG-1"],
        "HOODIES with zip": ["HOOD-2"],
        "hodie": ["HOOD-1", "HOOD-2", "BAG-1"],
        "CAFETIERE": ["CAF-01"],
        "cafeteire": ["CAF-01"],
        "cafe\u0301tie": ["CAF-01"],
        "je cherche des oeufs": ["OEU-01"],
        "tshirt bleu": ["TEE-1"],
        "wireless house": ["MOU-1"],
        "vireless": ["MOU-1"],
        "caf01": ["CAF-01"],
        "4006381333931": ["4006381333931"],
        "4006381333932": [],
        "緑茶": ["TEA-1"],
        "xylophone": [],
        "": [],
        '% _ " ? *': [],
    }
    assert {query: await skus(store, query) for query in expected} == expected


async def test_a_hidden_item_is_found_by_its_sku_or_by_the_merchant(store):
    await stock_shop(store, *ITEMS)
    assert await skus(store, "staff") == []
    assert await skus(store, "secret") == await skus(store, "staff", with_hidden=True) == ["SECRET"]


async def test_a_search_without_words_lists_the_first_visible_items(store):
    await stock_shop(store, ITEMS[-1], *ITEMS[:-1], Item("Z", "Zither", 1))
    async with shopper(store) as conv:
        found = await call(conv, "search_products", query=" ")
    assert [product["sku"] for product in found["products"]] == [item.sku for item in ITEMS[:10]]


async def test_the_bundled_catalogue_lasts_until_an_import(store):
    assert await asyncio.gather(*(stock_of(store) for _ in range(3))) == [12] * 3
    assert await skus(store, "casque sans fil") == ["CASQ-01"]
    await stock_shop(store, Item("Z", "Zither", 1))
    assert await index_of(store) == {"z", "zither"}
    assert await skus(store, "CASQ-01") == []


async def test_an_import_updates_and_adds_and_can_be_repeated(store):
    await stock_shop(store, Item("A", "Apple", 1, 5), Item("B", "Banana", 1))
    for _ in range(2):
        await stock_shop(store, Item("a", "Apricot", 2, 7), Item("C", "Cherry", 1))
        assert await index_of(store) == {"a", "apricot", "b", "banana", "c", "cherry"}
        assert (await skus(store, "apricot"), await stock_of(store, "A")) == (["a"], 7)


async def test_items_leave_when_withdrawn_or_replaced(store):
    await stock_shop(store, *(Item(sku, "Fruit", 1) for sku in "XYZ"))
    await import_catalogue(store, Catalogue("test", withdrawn={"x"}))
    assert await skus(store, "fruit") == ["Y", "Z"]
    await stock_shop(store, Item("Z", "Fruit", 1), replace=True)
    assert await skus(store, "fruit") == ["Z"]


async def test_an_import_that_fails_halfway_changes_nothing(store, monkeypatch):
    write = importing._write

    async def fail_at_the_end(tx, changes):
        await write(tx, changes)
        raise OSError("disk full")

    await stock_shop(store, Item("A", "Apple", 1, 5))
    monkeypatch.setattr(importing, "_write", fail_at_the_end)
    with pytest.raises(OSError, match="disk full"):
        await stock_shop(store, Item("A", "Avocado", 1, 9), Item("B", "Banana", 1))
    assert (await index_of(store), await stock_of(store, "A")) == ({"a", "apple"}, 5)


async def test_imports_at_the_same_time_all_land(store):
    await asyncio.gather(*(stock_shop(store, Item(sku, "Fruit", 1)) for sku in "WXYZ"))
    assert sorted(await skus(store, "fruit")) == list("WXYZ")


async def test_only_a_first_file_chooses_the_currency(store):
    assert await import_catalogue(store, Catalogue("test", currency="USD")) == "USD"
    assert await import_catalogue(store, Catalogue("test", currency="GBP")) == "USD"
    assert await import_catalogue(store, Catalogue("test"), currency="CAD") == "CAD"
