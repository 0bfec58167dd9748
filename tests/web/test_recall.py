"""What a reply recalled, the way back to where it was said, and keeping a conversation out."""

from playwright.async_api import expect

from tests.memory.helpers import said
from tests.web.sites import MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop

FACT = f"My cat is called Tigrou {MARKUP}"


async def test_a_reply_links_to_what_it_recalled_unless_that_is_kept_out(visit, model):
    me = await visit("diary", scripted=True)
    owner = {"app_name": "diary", "user_id": me.user}
    # The fact is further back than the page's first reading goes.
    await said(me.server.store, "old #1?", FACT, *["Hm"] * 130, **owner)
    recalled, box = me.thread.locator(".recalled"), me.page.get_by_label("Keep this conversation")
    model.add("Tigrou.", "You are welcome.", "Noted.", "No idea.")

    async def in_a_new_conversation():
        await me.page.goto(f"{me.server.url}/#/diary?new")
        await expect(me.thread.locator(".message")).to_have_count(0)

    await me.enter("Message", "What is my cat called?")
    await expect(recalled).to_contain_text("Recalled 3 passages")
    await me.enter("Message", "Thanks")
    await expect(me.thread).to_contain_text("You are welcome.")
    await me.page.reload()
    await recalled.locator("summary").click()
    await expect(recalled.locator("blockquote").first).to_have_text(FACT)
    await me.sees_no_markup()
    asking = me.page.url
    await recalled.get_by_role("link", name="in another conversation").first.click()
    await expect(me.thread.locator(".quoted")).to_contain_text(FACT)
    await expect(me.thread.locator(".quoted")).to_be_in_viewport()

    await box.check()
    await me.wait_for_the_turn()
    await in_a_new_conversation()
    await box.check()  # before its first message
    await me.enter("Message", "My dog is called Rex")
    await expect(me.thread).to_contain_text("Noted.")
    await me.page.reload()
    await expect(box).to_be_checked()
    await in_a_new_conversation()
    await me.enter("Message", "What is my dog called?")
    await expect(me.thread).to_contain_text("No idea.")
    assert "Rex" not in model.prompt() and MARKUP[:9] not in model.prompt()

    await me.server.store.delete_session(**owner, session_id="old #1?")
    await me.page.goto(asking)
    await expect(me.thread).to_contain_text("You are welcome.")
    await recalled.locator("summary").click()
    await expect(recalled).to_contain_text("3 passages have since been deleted.")
