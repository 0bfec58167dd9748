"""What a message does: with no model, and with a scripted one that reads it wrongly."""

import pytest

from filrouge import ConversationRunner, Store
from filrouge.apps.shop import pages, staff
from filrouge.apps.shop.agent import build_app
from filrouge.apps.shop.assistant.addresses import split_address
from filrouge.apps.shop.assistant.vetting import may_show
from filrouge.apps.shop.rules import Item
from filrouge.apps.shop.schema import SHOP
from filrouge.models import default_model
from filrouge.testing import ScriptedModel
from filrouge.testing import call as model_call
from tests.apps.shop.helpers import all_orders, all_tickets, approve, buy, call, shopper, stock_shop

HEADSET, MOUSE, CABLE = "CASQ-01", "SOUR-01", "CABL-01"
HELD = {HEADSET: 2}


async def test_a_plain_request_changes_the_cart_and_a_doubtful_one_does_not():
    expected = {
        "add two USB-C cables and a mouse": HELD | {CABLE: 2, MOUSE: 1},
        "add the USB-C cable, 2 m": HELD | {CABLE: 1},
        "Actually, make that just one": {HEADSET: 1},
        "3 instead of 2": {HEADSET: 3},
        "j'en veux 4": {HEADSET: 4},
        "un de moins": {HEADSET: 1},
        "je ne veux plus du casque": {},
        "replace the headset with a mouse": {MOUSE: 1},
        **dict.fromkeys(("don't add the mouse", "add a mouse, no wait", "add a table"), HELD),
        **dict.fromkeys(("add a red mouse", "add 1.5 cables", "should I add a cable?"), HELD),
        **dict.fromkeys(("one of my headsets is for my son", "merci encore"), HELD),
    }
    carts, app = {}, build_app()
    async with Store() as store:
        for message in expected:
            async with ConversationRunner(app, store=store, state={"cart": HELD}) as conv:
                await conv.turn(message)
                carts[message] = (await conv.state())["cart"]
    assert carts == expected


async def test_a_french_order_from_a_choice_to_its_cancellation():
    async with Store() as store, shopper(store, state={"lang": "en"}) as conv:
        await stock_shop(store, Item("V", "Thé vert", 850, 9), Item("N", "Thé noir", 750, 9))
        assert "- Thé noir" in (await conv.turn("Je voudrais deux thés")).response_text
        assert "Total : 17,00 EUR" in (await conv.turn("le vert")).response_text
        assert "quelle adresse" in (await conv.turn("je commande")).response_text
        (first,) = (await conv.turn("21 rue des Lilas, Lyon")).pending
        (second,) = (await conv.turn("pardon, c'est au 12 rue des Lilas, Lyon")).pending
        assert (await approve(conv, first))["code"] == "approval_void"
        assert "est enregistrée" in (await conv.approve(second.id)).response_text
        for message in (
            "n'annulez pas ma commande",
            "ma commande a été annulée",
            "puis-je annuler ?",
        ):
            await conv.turn(message)
            (order,) = await all_orders(store)
            assert (order.status, order.summary.address) == ("pending", "12 rue des Lilas, Lyon")
        assert "est annulée" in (await conv.turn("oui")).response_text


@pytest.mark.parametrize(
    ("message", "address"),
    [
        (
            "Deliver to 10 Downing Street, London SW1A 2AA. Thanks!",
            "10 Downing Street, London SW1A 2AA",
        ),
        ("my address is 5 Main St., Salem, OR 97301", "5 Main St., Salem, OR 97301"),
        ("Order 2 cables to 44 Elm Road, York and confirm", "44 Elm Road, York"),
        ("livre-le au 8 bd Voltaire, 75011 Paris svp", "8 bd Voltaire, 75011 Paris"),
        ("change it to 3", ""),
    ],
)
def test_an_address_is_kept_as_typed(message, address):
    assert split_address(message)[0] == address


async def test_no_call_of_a_model_stores_what_was_not_asked_for():
    async with Store() as store:
        async with shopper(store) as conv:
            order_id = (await buy(conv))["order_id"]
        for wrong in (
            model_call("add_product", product="mouse", quantity=3),
            model_call("add_to_cart", sku=MOUSE),
            model_call("remove_product", product="headset"),
            model_call("check_out", address="12 rue des Lilas, Lyon"),
            model_call("cancel_order", order_id=order_id),
            model_call("escalate_to_human", reason="The headset arrived broken"),
            model_call("adk_request_confirmation", confirmed=True),
            model_call("add_product", product={"a": 1}, quantity="many"),
        ):
            model, state = ScriptedModel(wrong), {"cart": HELD}
            async with shopper(store, model=model, session_id=None, state=state) as conv:
                assert (await conv.turn("lovely weather")).response_text
                assert (await conv.state(), len(model.requests)) == (state, 1)
        assert [order.status for order in await all_orders(store)] == ["pending"]
        assert await all_tickets(store) == []


async def test_the_model_reads_what_python_cannot_and_the_customer_confirms():
    model = ScriptedModel(model_call("add_product", product="headset", quantity=2))
    async with shopper(None, model=model) as conv:
        turn = await conv.turn("Ich möchte zwei Kopfhörer")
        assert turn.response_text == "Shall I add 2 × Nova wireless headset to your cart?"
        await conv.turn("yes")
        assert (await conv.state())["cart"] == HELD
    (request,) = model.requests
    offered = [each.name for each in request.config.tools[0].function_declarations]
    assert offered == ["find_product", "add_product", "read_shop_rules", "call_staff"]
    assert "You are an agent" not in request.config.system_instruction


def test_a_models_words_give_no_figure_deed_or_rule_of_their_own():
    facts = "Nova headset, 89.90 EUR. Bluetooth."
    assert may_show("Yes, it has Bluetooth.", "en", facts=facts, question="Has it bluetooth?")
    for text in ("It is 79.90.", "I added it.", "Shipping is quick.", "Il est bien pour vous."):
        assert not may_show(text, "en", facts=facts)
    assert not may_show("It is waterproof.", "en", facts=facts, question="Is it waterproof?")


async def test_an_agent_whose_model_was_never_configured_answers():
    async with shopper(None, model=default_model()) as conv:
        assert "No model is configured" in (await conv.turn("Hello")).response_text
        assert "89.90" in (await conv.turn("Do you have a headset?")).response_text


async def test_the_pages_are_quoted_and_a_person_is_offered_when_they_say_nothing(store):
    async with SHOP.transaction(store) as tx:
        text = (
            "# Shipping\r\nTwo days, to France.\r\n\r\n# Refunds\r\nWithin 30 days.\r\n\r\nNo food."
        )
        await pages.save(tx, "faq", text)
    async with shopper(store) as conv:
        returns = (await conv.turn("Puis-je renvoyer un article ?")).response_text
        assert returns == "La page « Refunds » indique :\nWithin 30 days.\n\nNo food."
        japan = (await conv.turn("Do you deliver to Japan?")).response_text
        assert "Two days, to France." in japan and "ask a person?" in japan
        assert "say nothing" in (await conv.turn("When are you open?")).response_text
        assert await all_tickets(store) == []
        await conv.turn("yes please")
    assert [ticket["reason"] for ticket in await all_tickets(store)] == ["When are you open?"]


async def test_staff_take_over_and_closing_gives_the_conversation_back(store):
    model = ScriptedModel("They said 50 euros.")
    async with shopper(store, model=model) as conv:
        assert (await call(conv, "escalate_to_human", reason=" \n"))["code"] == "blank_reason"
        ticket_id = (await call(conv, "escalate_to_human", reason="Late"))["ticket_id"]
        await staff.reply(store, ticket_id, "Sam", "You get 5 euros back.")
        assert (await conv.turn("add a mouse")).response_text == ""
        closed = await staff.close(store, ticket_id)
        assert closed["transcript"][-2:] == [
            {"speaker": "staff", "name": "Sam", "text": "You get 5 euros back."},
            {"speaker": "customer", "text": "add a mouse"},
        ]
        turn = await conv.turn("What did Sam say?")
        assert turn.response_text == "Sam wrote: “You get 5 euros back.”"
        assert "cart" not in await conv.state()
    assert "You get 5 euros back." in model.prompt()


async def test_every_result_and_every_order_can_be_reached():
    async with Store() as store, shopper(store) as conv:
        await stock_shop(store, *(Item(f"M{n}", f"Mug {n}", 100) for n in range(12)))
        assert "12 products match" in (await conv.turn("show me mugs")).response_text
        rest = (await conv.turn("more")).tool_calls[0].result
        assert [each["sku"] for each in rest["products"]] == ["M10", "M11"]
        assert "next_offset" not in rest
