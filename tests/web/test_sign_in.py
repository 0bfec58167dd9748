"""Signing in and out."""

from playwright.async_api import expect

from filrouge.server import tokens
from tests.web.visitor import in_shared_loop


@in_shared_loop
async def test_a_link_signs_in_until_the_token_is_revoked(visit):
    me = await visit()
    await expect(me.page.get_by_role("navigation")).to_contain_text(me.user)
    assert me.token not in me.page.url
    await me.page.reload()
    await expect(me.page.get_by_role("main")).to_contain_text("This server has no model.")

    await tokens.revoke(me.server.store, me.token)
    await me.page.get_by_role("main").get_by_role("link", name="Shop").click()
    await expect(me.page.get_by_text("Your access has ended.")).to_be_visible()
    assert me.token not in await me.page.evaluate("JSON.stringify(localStorage)")


@in_shared_loop
async def test_a_pasted_token_signs_in_and_signing_out_forgets_it(visit):
    me = await visit(signed_in=False)
    for wrong in ("nonsense", "jeton collé…"):
        await me.enter("Access token", wrong)
        await expect(me.page.get_by_label("Access token")).to_have_value("")
        await expect(me.page.get_by_text("This token is unknown")).to_be_visible()
    await me.enter("Access token", f" {me.server.url}/#token={me.token} ")
    await me.button("Sign out").click()
    await me.page.reload()
    await expect(me.page.get_by_label("Access token")).to_be_focused()


@in_shared_loop
async def test_a_proxys_user_needs_no_token(visit):
    me = await visit(scripted=True, signed_in=False)
    await me.page.set_extra_http_headers({"X-User": "zoe"})
    await me.page.reload()
    await expect(me.page.get_by_role("navigation")).to_contain_text("zoe")
    await expect(me.button("Sign out")).to_have_count(0)
