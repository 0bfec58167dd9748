"""Forms for what waits, editing, another answer, and the list of conversations."""

from playwright.async_api import expect

from filrouge.testing import call
from tests.server.serving import Talk
from tests.web.sites import MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop


async def test_an_amount_is_edited_and_a_rejection_has_its_reason(visit, model):
    me = await visit("notes", scripted=True)
    card = me.region("Your approval is needed")
    model.add(call("refund"), "Sorry.", call("refund"), "Refunded.", call("wipe"), "Wiped.")
    await me.enter("Message", "Refund me")
    await card.get_by_text("Say why not").click()
    await me.enter("Reason", "Too much")
    await expect(me.thread).to_contain_text("You rejected. Too much")
    await expect(me.thread).to_contain_text("Sorry.")
    assert "Too much" in model.prompt()

    await me.enter("Message", "Refund me less")
    await expect(card.get_by_role("textbox")).to_have_value("900")  # and "to" is no field
    await me.enter("amount", "1,000")
    await expect(card.locator("input:invalid")).to_have_count(1)
    await me.enter("amount", "100.5")
    await expect(me.key("refunded")).to_contain_text("100.5")
    await expect(me.thread).to_contain_text("You approved. amount: 900 → 100.5")

    await me.enter("Message", "Wipe them")
    await expect(card).to_contain_text("Run wipe?")
    async with me.client() as client:
        talk = Talk(client, "notes", client.user, me.page.url.rpartition("/")[2])
        (waiting,) = (await talk.get("/approvals")).json()
        await talk.post(f"/approvals/{waiting['id']}/approve")
    await me.button("Reject").click()
    await expect(me.alert).to_contain_text("already been approved")


async def test_a_workflows_questions_and_a_calls_result_get_forms(visit, model):
    me = await visit("hotel", scripted=True, phone=True)
    card = me.region("Votre réponse est attendue")
    await me.enter("Message", "Une chambre")
    await expect(card).to_contain_text(MARKUP)
    await card.get_by_label("Réponse").fill("007")
    await me.button("Valider").tap()
    await expect(card).to_contain_text("A room for '007'?")
    await me.page.reload()
    await card.get_by_label("Day").fill("2027-03-01")
    await card.get_by_label("Guests").fill("2")
    await card.get_by_label("Room").select_option("attic")
    await card.get_by_label("Breakfast").select_option(label="Non")
    await expect(card.get_by_label("Wishes (facultatif)")).to_be_empty()
    await me.fits_the_screen()
    await me.button("Valider").tap()
    booked = '{"day":"2027-03-01","guests":2,"room":"attic","breakfast":false,"wishes":null}'
    await expect(me.thread).to_contain_text(f"Booked {booked}")
    await me.sees_no_markup()

    card = me.region("Un résultat est attendu")
    model.add(call("export"), call("export"), "Exported.")
    for app, told in [("notes", "ne peut pas être fourni ici"), ("jobs", "en JSON")]:
        await me.page.goto(f"{me.server.url}/#/{app}?new")
        await expect(me.thread).to_contain_text(app)
        await me.enter("Message", "Exporte")
        await expect(card).to_contain_text(told)
    await card.get_by_role("textbox").fill('{"rows": 12}')
    await me.button("Valider").tap()
    await expect(me.thread).to_contain_text("Exported.")
    assert "export -> {'rows': 12}" in model.prompt()


async def test_a_message_is_edited_and_answered_again(visit, model):
    me = await visit("notes", scripted=True)
    said = me.thread.locator(".message :is(.said, .prose)")
    start = "The same long start " * 5
    lists = "1. One\n   - in `one`\n2. Two\n- after\n\n7. Seven\n\n2*3*4, __init__ and *this*"
    model.add(call("note", text=f"{start}milk"), "Noted.", call("note", text=f"{start}tea"), "Too.")
    model.add(lists, "Nothing else.")
    await me.enter("Message", "Milk")
    await expect(said).to_have_count(2)
    await me.enter("Message", "Tea")
    await me.button("Another answer").click()
    await expect(me.thread.locator(".prose ol > li")).to_contain_text(["One", "Two", "Seven"])
    await expect(me.thread.locator(".prose ul > li")).to_have_text(["in one", "after"])
    await expect(me.thread.locator(".prose ol > li").last).to_have_js_property("value", 7)
    await expect(said.last).to_contain_text("2*3*4, __init__ and this")
    await me.wait_for_the_turn()
    await expect(said).to_have_count(4)
    await me.key("user:last").click()
    await expect(me.key("user:last").locator(".change").first).to_have_text(
        '… long start milk" → … long start tea"'
    )

    await me.button("Edit").last.click()
    await me.enter("Your edited message", "No tea")
    await expect(said).to_have_text(["Milk", "Noted.", "No tea", "Nothing else."])
    await me.page.reload()
    await expect(said).to_have_text(["Milk", "Noted.", "No tea", "Nothing else."])
    await me.key("notes").click()
    await expect(me.key("notes").locator("pre")).not_to_contain_text("tea")


async def test_looking_changes_nothing_and_titles_tell_conversations_apart(visit):
    me = await visit()
    async with me.client() as client:
        for theme in ("python", "vocabulary", "python"):
            await (await client.start("tutor", {"lang": "fr"})).call("next_question", theme=theme)
        await (await client.start("shop")).call("add_to_cart", sku="CABL-01")
    before = [await me.conversations(app) for app in ("tutor", "shop")]
    listed, fresh = me.page.locator(".conversations li a p"), me.page.get_by_title("New conv")

    await me.page.get_by_role("navigation").get_by_role("link", name="Shop").click()
    await me.region("Cart").get_by_text("Your orders").click()
    await expect(me.region("Cart")).to_contain_text("USB-C cable")
    await fresh.click()
    await expect(me.region("Cart")).to_contain_text("Your cart is empty.")
    await expect(me.thread).to_contain_text("Nova")
    await me.page.get_by_role("link", name="Tutor").click()
    await expect(listed).to_have_text(
        ["Python · Lesson (2)", "Vocabulary · Lesson", "Python · Lesson"]
    )
    await expect(me.thread).to_contain_text("What does this Python")  # it was drawn in French
    await fresh.click()
    await expect(me.thread.locator(".question")).to_have_count(0)
    await expect(me.button("Vocabulary", exact=False).last).to_be_visible()
    assert [await me.conversations(app) for app in ("tutor", "shop")] == before

    await me.button("Delete “Python · Lesson (2)”").click()
    await expect(me.page.get_by_role("dialog")).to_contain_text("Delete “Python · Lesson (2)”?")
    await me.button("Keep it").click()
    await me.button("Rename “Vocabulary").click()
    await me.enter("Title", f"Été {MARKUP}")
    await expect(listed.nth(1)).to_have_text(f"Été {MARKUP}")
    search = me.page.get_by_label("Search conversations")
    await search.fill("ete")
    await expect(listed).to_have_text([f"Été {MARKUP}"])
    await search.fill("pyth")
    await expect(listed).to_have_count(2)
    await me.sees_no_markup()
