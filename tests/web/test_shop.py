from contextlib import AsyncExitStack

from playwright.async_api import expect

from filrouge.server import tokens
from tests.server.serving import installed_app, site
from tests.web.sites import MARKUP
from tests.web.visitor import Visitor, in_shared_loop

pytestmark = in_shared_loop


async def test_from_a_search_to_an_order_and_its_cancellation(visit):
    me = await visit("shop")
    cart, approval = me.region("Cart"), me.region("Your approval is needed")
    await expect(me.thread.locator(".product").first).to_contain_text("Nova")
    await me.enter("Search the catalogue", "webcam")
    await expect(me.spoken).to_have_text("1 result for “webcam”")
    await expect(me.thread.locator(".product:visible")).to_contain_text("Sold out")
    await me.enter("Search the catalogue", "headset")
    await expect(me.spoken).to_have_text("1 result for “headset”")
    await me.button("Add Nova").click()
    await me.enter("Delivery address", MARKUP)
    await expect(approval).to_contain_text("€89.90")

    await me.button("One more Nova").click()
    await expect(approval).to_contain_text("The cart has changed")
    await expect(me.button("One more Nova")).to_be_focused()
    await expect(me.button("Approve")).to_have_count(0)
    await me.button("Review the order").click()
    await expect(me.button("Approve")).to_be_visible()
    await me.page.get_by_label("Delivery address").fill("Elsewhere")
    await expect(approval).to_contain_text("The address has changed")
    await expect(me.button("Approve")).to_have_count(0)
    await me.page.reload()
    cells = ["Nova wireless headset CASQ-01", "2", "€89.90", "€179.80"]
    await expect(approval.get_by_role("cell")).to_have_text(cells)
    await expect(approval).to_contain_text(f"Deliver to: {MARKUP}")
    await expect(approval).to_contain_text("No payment is taken here.")

    await me.button("Approve").dblclick()
    await expect(me.thread).to_contain_text("is placed, for 179.80 EUR. No payment was taken.")
    await expect(cart).to_contain_text("Your cart is empty.")
    await expect(cart.locator(".orders .badge")).to_have_text(["pending"])
    await me.button("Cancel the order").click()
    await me.page.get_by_role("dialog").get_by_role("button", name="Cancel the order").click()
    await expect(cart.locator(".orders .badge")).to_have_text(["cancelled"])

    await me.button("Ask a person").click()
    await me.enter("What do you need help with?", "A refund")
    await expect(me.thread).to_contain_text("A person will take over")
    await me.sees_no_markup()


async def test_a_french_phone_is_told_of_a_refusal_and_may_decline(visit):
    me = await visit("shop", phone=True)
    await me.enter("Rechercher dans le catalogue", "clavier")
    await expect(me.spoken).to_contain_text("1 résultat")
    await me.button("Ajouter Atlas").tap()
    await me.button("Panier 1").tap()
    for count in "234":
        await me.button("Un de plus").tap()
        await expect(me.page.locator(".stepper b")).to_have_text(count)
    await me.button("Un de plus").tap()
    await expect(me.alert).to_contain_text("Stock insuffisant pour Atlas")
    await me.button("Vérifier la commande").tap()
    await expect(me.region("Votre accord est nécessaire")).to_contain_text("476,00 €")
    await expect(me.region("Votre accord est nécessaire")).to_contain_text("pas d’adresse")
    await me.fits_the_screen()
    await me.button("Refuser").tap()
    await expect(me.thread).to_contain_text("rien n'a été commandé")
    await expect(me.button("Panier 4")).to_be_visible()


async def test_a_customer_orders_by_talking_and_a_models_figure_is_not_shown(visit, model):
    me = await visit("shop", scripted=True)
    model.add("The cable is 1.00 today.")
    await me.enter("Message", "Is the cable braided?")
    await expect(me.thread.locator(".product:visible")).to_have_count(1)
    await me.enter("Message", "Add it and ship to 1 Main Street, Ely! Card 4111111111111111")
    await expect(me.thread).to_contain_text("Payment details were removed")
    await expect(me.page.get_by_label("Delivery address")).to_have_value("1 Main Street, Ely")
    await me.button("Approve").click()
    await expect(me.region("Cart").locator(".orders")).to_contain_text("1 × USB-C cable")
    await expect(me.thread).not_to_contain_text("1.00")


async def test_staff_answer_from_another_server_and_change_the_catalogue(tabs, tmp_path):
    db = f"sqlite:///{tmp_path / 'shop.db'}"
    async with AsyncExitStack() as stack:
        people = []
        for tab, user in zip(tabs, ("ada", "sam"), strict=True):
            server = await stack.enter_async_context(site(db, installed_app("shop")))
            _, token = await tokens.create(server.store, user, admin=user == "sam")
            people.append(await stack.enter_async_context(Visitor(tab, server, user, token)))
            await tab.goto(f"{server.url}/#token={token}")
            await tab.locator(".tiles").wait_for()
            await tab.goto(f"{server.url}/#/shop?admin")
        ada, sam = people

        async def imports(price):
            await sam.button("Catalogue", exact=True).tap()
            await sam.upload(
                "a.csv", "nom;prix\n" + "".join(f"Mug {n};{price}\n" for n in range(12))
            )
            await sam.page.get_by_role("dialog").get_by_role("button", name="Importer ce").tap()
            await expect(sam.page.locator(".office-row").first).to_contain_text(f"{price},00")

        await imports(20)
        await ada.enter("Search the catalogue", "mug")
        await expect(ada.spoken).to_have_text("12 results for “mug”")
        await ada.button("Show more").click()
        await ada.button("Add Mug 11").click()
        await ada.enter("Delivery address", "1 Main Street")
        await ada.button("Approve").wait_for()
        await imports(30)
        await ada.comes_back_to_the_window()
        await expect(ada.thread).to_contain_text("Mug 11 now costs €30.00, and not €20.00")
        await expect(ada.thread.locator(".product:visible").last).to_contain_text("€30.00")

        await ada.button("Ask a person").click()
        await ada.enter("What do you need help with?", MARKUP)
        await sam.button("Tickets").tap()
        await sam.button("Ouvrir TKT").tap()
        await sam.page.get_by_label("Votre réponse").fill(f"Here I am {MARKUP}")
        await sam.button("Envoyer").tap()
        await expect(ada.thread.locator(".message").last).to_contain_text("sam StaffHere I am <img")
        await ada.enter("Message", "Add Mug 3")
        await expect(sam.page.get_by_role("log")).to_contain_text("Add Mug 3")
        await expect(sam.page.locator(".office-ticket tbody tr")).to_have_count(1)
        await sam.fits_the_screen()
        await sam.button("Rendre à l’assistant").tap()
        await expect(ada.thread).to_contain_text("sam has handed the conversation back")
        for each in people:
            await each.sees_no_markup()
        assert await sam.conversations("shop") == []
