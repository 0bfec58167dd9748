"""What the page says when the model fails, hangs or is cut short, and when the network does."""

import asyncio

from google.adk.models import LlmResponse
from google.genai import types
from playwright.async_api import expect

from filrouge import ModelUnavailable
from filrouge.testing import call
from tests.server.serving import until
from tests.web.sites import GO, MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop

CUT_SHORT = LlmResponse(content=types.ModelContent("It is half"), finish_reason="MAX_TOKENS")
EMPTY = LlmResponse(finish_reason="STOP")


async def hang(request):
    await asyncio.Event().wait()


def halfway(text):
    def reply(request):
        GO.clear()
        return text

    return reply


async def cut_the_network(me, pattern, *, after_it_arrives=False):
    """A proxy that asks for a long wait, so that the page gives up at once."""

    async def fail(route):
        if after_it_arrives and route.request.method == "POST":
            await route.fetch()
        await route.fulfill(status=502, headers={"Retry-After": "60"})

    await me.page.route(pattern, fail)


async def test_an_approved_call_shows_while_the_model_hangs_or_fails(visit, model):
    me = await visit("notes", scripted=True)
    model.add(call("wipe"), hang, ModelUnavailable("HTTP 500"), "It is on its way.")
    await me.enter("Message", "Wipe my notes")
    await me.button("Approve").click()

    async def shows_the_result():
        await expect(me.thread).to_contain_text('"wiped": true')
        await expect(me.key("notes")).to_be_visible()
        await expect(me.region("Your approval is needed")).to_have_count(0)

    await shows_the_result()
    await me.button("Stop").click()
    await me.button("Try again").click()
    await expect(me.thread.locator(".ending")).to_contain_text(["The model failed. What was done"])
    await shows_the_result()
    await me.page.reload()
    await expect(me.thread.locator("li").last).to_contain_text("HTTP 500")
    await shows_the_result()
    await me.button("Try again").click()
    await expect(me.thread).to_contain_text("It is on its way.")
    await expect(me.thread.locator(".ending")).to_have_count(0)
    await expect(me.alert).to_be_empty()


async def test_each_way_of_not_answering_is_named_also_after_a_reload(visit, model, hurry):
    me = await visit("notes", scripted=True)
    causes = {
        "The model gave an empty answer.": EMPTY,
        "This answer is cut short": CUT_SHORT,
        "The agent failed.": call("crash"),
        "The model did not answer in time.": ModelUnavailable("Too slow.", reason="timeout"),
    }
    endings = me.thread.locator(".ending")
    for cause, reply in causes.items():
        model.add(reply)
        await me.enter("Message", "Go")
        await expect(endings.last).to_contain_text(cause)
    model.add(hang)
    with hurry():
        await me.enter("Message", "Go")
        await expect(endings.last).to_contain_text("No answer came in time.")
    await me.page.reload()
    await expect(endings).to_contain_text([*causes, "No answer came in time."])
    await expect(endings).to_have_count(5)
    await expect(me.thread.locator(".badge")).to_have_text(["Incomplete", "failed"])
    await expect(me.thread).not_to_contain_text("hunter2")
    await expect(me.thread).not_to_contain_text("borted")
    await expect(me.button("Try again")).to_have_count(1)


async def test_a_reply_is_found_again_halfway_and_stopped(visit, model):
    me = await visit("notes", scripted=True)
    reply = me.thread.locator(".message:not(.own)")
    model.add(halfway("The start of it"))
    await me.enter("Message", "Go")
    await expect(reply).to_contain_text("The start of it")
    await me.page.evaluate("sessionStorage.clear()")  # as on another device
    await me.page.reload()
    await expect(reply.locator(".prose")).to_have_text("The start of it")
    await me.button("Stop").click()
    await expect(reply.locator(".badge")).to_have_text("Stopped")
    await expect(reply.locator(".prose")).to_have_text("The start of it")
    await expect(me.button("Stop")).to_be_hidden()


async def test_a_french_phone_stops_the_analyst_and_keeps_its_menu(visit, model):
    me = await visit("data", scripted=True, phone=True)
    await me.button("Message").tap()
    asked = len(model.requests)
    model.add(CUT_SHORT, EMPTY, hang)
    await me.enter("Message", "Un")
    await expect(me.thread).to_contain_text("Cette réponse est tronquée")
    await me.enter("Message", "Deux")
    await expect(me.thread).to_contain_text("Le modèle a donné une réponse vide.")
    await me.enter("Message", "Trois")
    await until(lambda: len(model.requests) == asked + 3)
    await me.button("Arrêter").tap()
    await expect(me.thread).to_contain_text("Vous avez arrêté")
    await me.fits_the_screen()

    await cut_the_network(me, "**/tools/query")
    await me.button("SQL").tap()
    await me.button("Exécuter").tap()
    await expect(me.alert).to_contain_text("Le serveur est injoignable.")
    toast = await me.alert.bounding_box()
    assert (await me.button("Menu").bounding_box())["y"] >= toast["y"] + toast["height"]
    await me.button("Menu").tap()
    assert (await me.page.get_by_role("navigation").bounding_box())["y"] >= toast["height"]


async def test_the_tutor_and_due_diligence_can_be_stopped_and_go_on(visit, model):
    me = await visit("diligence", scripted=True)
    GO.clear()
    await me.button("BRUMAVAL").click()
    await expect(me.thread).to_contain_text("insurance working")
    await me.page.reload()
    await expect(me.thread).to_contain_text("insurance working")
    await me.button("Stop").click()
    await expect(me.thread).to_contain_text("insurance interrupted")
    await expect(me.thread.locator(".ending")).to_contain_text("You stopped this.")
    GO.set()
    await me.button("Try again").click()
    await expect(me.region("Report")).to_be_visible()
    await expect(me.thread.locator(".ending")).to_have_count(0)

    await me.page.get_by_role("link", name="Tutor").click()
    model.add(hang, ModelUnavailable("HTTP 500"))
    asked = len(model.requests)
    await me.enter("Message", "What is a generator in Python?")
    await until(lambda: len(model.requests) > asked)
    await me.button("Stop").click()
    await expect(me.thread.locator(".ending")).to_contain_text("You stopped this.")
    await me.button("Try again").click()
    await expect(me.thread).to_contain_text("The model")
    await expect(me.thread.locator(".own")).to_have_count(1)


async def test_an_unsent_message_stays_until_it_is_sent_or_discarded(visit, model):
    me = await visit("notes", scripted=True)
    unsent = me.thread.locator(".unsent .said")
    await cut_the_network(me, "**/apps/**")  # even the conversation is not created
    await me.enter("Message", MARKUP)
    await expect(me.thread).to_contain_text("The server cannot be reached.")
    await me.enter("Message", "second")
    await expect(unsent).to_have_text([MARKUP, "second"])
    await me.page.unroute_all()
    model.add("To the third.", "To the first.")
    await me.enter("Message", "third")
    await expect(me.thread).to_contain_text("To the third.")
    await me.page.reload()
    await expect(unsent).to_have_text([MARKUP, "second"])
    await me.button("Discard").last.click()
    await expect(unsent).to_have_text([MARKUP])
    await me.button("Send again").click()
    await expect(me.thread).to_contain_text("To the first.")
    await me.wait_for_the_turn()
    await expect(me.thread.locator(".own .said")).to_have_text(["third", MARKUP])
    await me.sees_no_markup()


async def test_an_answer_that_is_lost_and_given_again_gets_its_verdict(visit):
    me = await visit("tutor")
    await me.button("Vocabulary").click()
    await me.page.get_by_label("Your answer").wait_for()
    await me.wait_for_the_turn()
    await cut_the_network(me, "**/sessions/**", after_it_arrives=True)
    await me.enter("Your answer", "xyz")
    await expect(me.alert).to_contain_text("The server cannot be reached.")
    await me.page.unroute_all()
    await me.enter("Your answer", "xyz")
    await expect(me.thread.locator(".verdict")).to_contain_text("Not quite")
    await expect(me.alert).to_be_empty()
    await expect(me.region("Progress").locator(".wrongLabel dd")).to_have_text("1")


async def test_a_conversation_that_is_gone_or_another_users_leaves_a_way_on(visit, model):
    me = await visit(scripted=True, signed_in=False)
    await me.page.set_extra_http_headers({"X-User": "ada"})
    await me.page.goto(f"{me.server.url}/?#/notes?new")
    model.add("One.", "Two.")
    await me.enter("Message", "first")
    await expect(me.thread).to_contain_text("One.")
    await me.wait_for_the_turn()
    session_id = me.page.url.rpartition("/")[2]
    await me.server.store.delete_session(app_name="notes", user_id="ada", session_id=session_id)
    await me.enter("Message", "second")
    await expect(me.page.get_by_role("main")).to_contain_text("no longer exists")
    await expect(me.page.locator("body")).not_to_contain_text(session_id)
    await me.page.get_by_role("link", name="Start a new one").click()
    await me.button("Send again").click()
    await expect(me.thread).to_contain_text("Two.")

    await me.page.set_extra_http_headers({"X-User": "zoe"})
    await me.comes_back_to_the_window()
    await expect(me.alert).to_contain_text("You are now signed in as zoe.")
    await expect(me.page.get_by_role("main")).to_contain_text("Hello, zoe")
    assert "notes" not in me.page.url
