"""A user's own agent: streaming, approvals, memory, retries and the list of conversations."""

from playwright.async_api import expect

from filrouge import ModelUnavailable
from filrouge.testing import call
from tests.web.sites import GO, MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop


async def test_a_reply_streams_and_survives_a_reload_halfway(visit, model):
    me = await visit("notes", scripted=True)

    def reply_slowly(request):
        GO.clear()
        return f"**Noted**, like 2**3**2.\n\n- {MARKUP}\n- ![x](http://elsewhere.invalid/x.png)"

    model.add(call("note", text=MARKUP), reply_slowly)
    await me.enter("Message", MARKUP)
    reply = me.thread.locator(".message:not(.own)")
    await expect(reply).to_have_attribute("aria-busy", "true")
    await expect(reply).to_contain_text("Noted, like 2**3**2.")
    await expect(me.key("notes")).to_contain_text("<img")  # before the turn has ended

    await me.page.reload()
    await expect(me.thread.get_by_text("Working…")).to_be_attached()
    GO.set()
    await me.wait_for_the_turn()
    await expect(reply.locator("strong")).to_have_text("Noted")
    await expect(reply.get_by_role("listitem").first).to_have_text(MARKUP)
    await expect(me.thread.locator(".own .said")).to_have_text([MARKUP])
    await expect(me.spoken).to_contain_text("Noted")
    await expect(me.page.get_by_role("navigation")).to_contain_text(MARKUP)

    for scope, key in [("session", "notes"), ("user", "user:last"), ("app", "app:latest")]:
        await expect(me.page.locator(f"[data-scope={scope}] summary code")).to_have_text([key])
    await me.key("notes").click()
    await expect(me.key("notes").get_by_role("listitem")).to_contain_text(["note agent notes"])
    await me.sees_no_markup()


async def test_a_call_runs_only_once_approved(visit, model):
    me = await visit("notes", scripted=True)
    await me.button("Tool").click()
    await me.enter("Arguments, as JSON", '{"text": "milk"}')
    await expect(me.key("notes")).to_contain_text('["milk"]')
    await me.button("Message").click()
    for answer, reply, left in [("Reject", "Kept.", '["milk"]'), ("Approve", "Wiped.", "[]")]:
        model.add(call("wipe"), reply)
        await me.page.get_by_role("textbox", name="Message").fill("Wipe them")
        await me.button("Send").click()
        await expect(me.region("Your approval is needed")).to_contain_text("Run wipe?")
        await me.button(answer).click()
        await expect(me.thread).to_contain_text(reply)
        await expect(me.key("notes")).to_contain_text(left)
    await expect(me.region("Your approval is needed")).to_have_count(0)

    await me.button("Files").click()
    await me.upload("é #1.txt", "ÿÿÿ>>>???")
    assert await me.download("Download é #1.txt") == ("é #1.txt", "ÿÿÿ>>>???".encode())


async def test_a_request_whose_answer_is_lost_acts_once(visit, model):
    me, keys = await visit("notes", scripted=True), []

    async def lose_every_other_answer(route):
        keys.append(route.request.headers["idempotency-key"])
        answer = await route.fetch()
        await (route.abort() if len(keys) % 2 else route.fulfill(response=answer))

    for pattern in ("**/run_sse", "**/tools/note"):
        await me.page.route(pattern, lose_every_other_answer)
    model.add(call("note", text="one"), "Done.")
    await me.enter("Message", "Note one")
    await expect(me.thread).to_contain_text("Done.")
    await me.button("Tool").click()
    await me.enter("Arguments, as JSON", '{"text": "two"}')
    await expect(me.key("notes")).to_contain_text('["one","two"]')
    assert keys == [keys[0], keys[0], keys[2], keys[2]] and keys[0] != keys[2]

    await me.button("Message").click()
    await me.page.unroute_all()
    model.add(ModelUnavailable("The model is asleep."), "Awake.")
    await me.enter("Message", "Hello?")
    await expect(me.thread).to_contain_text("The model is asleep.")
    await me.button("Try again").click()
    await expect(me.thread).to_contain_text("Awake.")
    await expect(me.alert).to_be_empty()


async def test_conversations_are_paged_resumed_and_deleted(visit):
    me = await visit(scripted=True)
    async with me.client() as client:
        talks = [await client.start("flow", session_id=f"s{number}") for number in range(21)]
        await client.post("/run", json=talks[0].body("first") | {"userId": me.user})
    listed = me.page.locator(".conversations li a")
    await me.page.get_by_role("main").get_by_role("link", name="flow").click()
    await expect(me.thread).to_contain_text("FIRST")  # the latest, whose answer is an output
    await expect(listed).to_have_count(20)
    await me.button("Show older ones").click()
    await expect(listed).to_have_count(21)

    await me.page.get_by_role("link", name="New conversation").click()
    await expect(me.thread).not_to_contain_text("FIRST")
    await me.page.get_by_role("textbox", name="Message").fill("second")
    await me.page.reload()
    await me.button("Send").click()  # the draft was kept
    await expect(me.thread).to_contain_text("SECOND")
    await expect(listed.first).to_contain_text("second")
    address = me.page.url

    await me.button("Delete “second”").click()
    await me.button("Keep it").click()
    await me.button("Delete “second”").click()
    await me.button("Delete", exact=True).click()
    await expect(me.thread).to_contain_text("FIRST")
    await me.page.goto(address)
    await expect(me.page.get_by_role("main")).to_contain_text("no longer exists")


async def test_a_long_conversation_opens_on_its_end(visit):
    me = await visit(scripted=True)
    async with me.client() as client:
        talk = await client.start("notes")
        for number in range(3):
            await talk.call("note", text=f"note {number}")
    await me.page.route("**/events*", lambda route: route.continue_(url=_short(route.request.url)))
    await me.page.get_by_role("main").get_by_role("link", name="notes").click()
    await expect(me.thread.locator(".call")).to_contain_text(["note 1", "note 2"])
    await me.button("Show what came before").click()
    await expect(me.thread.locator(".call")).to_contain_text(["note 0", "note 1", "note 2"])
    await expect(me.button("Show what came before")).to_have_count(0)


def _short(url):
    """Pages of four events, in place of two hundred."""
    return f"{url}{'&' if '?' in url else '?'}limit=4"
