from filrouge import Store
from filrouge.apps.shop.rules import MAX_CART_LINES, Item
from filrouge.testing import ScriptedModel
from tests.apps.shop.helpers import call, shopper, stock_shop


async def test_a_cart_from_search_to_removal(store):
    async with shopper(store) as conv:
        found = await call(conv, "search_products", query="headst")
        assert [(p["sku"], p["price"], p["stock"]) for p in found["products"]] == [
            ("CASQ-01", "89.90", 12)
        ]
        await call(conv, "add_to_cart", sku="casq-01", quantity=2)
        await call(conv, "add_to_cart", sku=" Casq-01 ")
        assert (await call(conv, "add_to_cart", sku="CABL-01", quantity=3))["total"] == "299.67"
        await call(conv, "remove_from_cart", sku="casq-01", quantity=1)
        await call(conv, "remove_from_cart", sku="cabl-01")
        assert (await conv.state())["cart"] == {"CASQ-01": 2}
        assert (await call(conv, "view_cart"))["total"] == "179.80"


async def test_an_unknown_product_is_an_error_never_a_stock_of_0():
    async with shopper(None) as conv:
        for tool in ("check_stock", "add_to_cart", "remove_from_cart"):
            result = await call(conv, tool, sku="NOPE")
            assert result["code"] == "unknown_product" and "stock" not in result
        sold_out = await call(conv, "check_stock", sku="webc-01")
        assert (sold_out["stock"], sold_out["in_stock"]) == (0, False)
        assert (await call(conv, "remove_from_cart", sku="CASQ-01"))["code"] == "not_in_cart"


async def test_the_cart_survives_a_restart(db_url):
    async with Store(db_url) as store, shopper(store) as conv:
        await call(conv, "add_to_cart", sku="CASQ-01", quantity=2)
    async with Store(db_url) as store, shopper(store) as conv:
        assert "2 × Nova" in (await conv.turn("What is in my cart?")).response_text


async def test_changes_in_one_message_all_count(store):
    async with shopper(store) as conv:
        await conv.turn("Add a headset, a cable and two Orion, then remove the cable")
        assert (await conv.state())["cart"] == {"CASQ-01": 1, "SOUR-01": 2}


async def test_a_cart_says_what_changed_in_the_catalogue_and_can_be_mended():
    async with Store() as store, shopper(store) as conv:
        await stock_shop(store, Item("A", "a", 100, 5), Item("B", "b", 100, 5))
        await call(conv, "add_to_cart", sku="A", quantity=3)
        await call(conv, "add_to_cart", sku="B")
        await stock_shop(store, Item("A", "a", 150, 2), replace=True)
        cart = await call(conv, "view_cart")
        assert cart["total"] == "4.50"
        assert cart["notices"] == ["Not enough stock for a: 2 left.", "b is no longer on sale."]
        await call(conv, "remove_from_cart", sku="b")
        assert (await call(conv, "remove_from_cart", sku="a", quantity=1))["notices"] == []


async def test_a_cart_has_a_limit_of_lines():
    full = {f"S{n}": 1 for n in range(MAX_CART_LINES)}
    async with shopper(None, state={"cart": full}) as conv:
        assert (await call(conv, "add_to_cart", sku="CASQ-01"))["code"] == "cart_full"


async def test_fixed_texts_follow_the_conversations_language():
    async with shopper(None, state={"lang": "fr"}) as conv:
        assert (await call(conv, "prepare_order"))["error"] == "Le panier est vide."
        assert (await conv.turn("Bonjour")).response_text.startswith("Aucun modèle")


async def test_a_request_starts_with_the_one_before_though_the_cart_has_changed(store):
    model = ScriptedModel(respond="Yes.")
    async with shopper(store, model=model) as conv:
        await conv.turn("Hello")
        await call(conv, "add_to_cart", sku="CASQ-01", quantity=2)
        await conv.turn("Thanks")
    before, after = model.requests
    assert before.config.system_instruction == after.config.system_instruction
    assert after.contents[: len(before.contents)] == before.contents
