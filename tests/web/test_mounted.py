"""The page inside another application, and with tokens that are long or have expired."""

from fastapi import FastAPI
from playwright.async_api import expect

from filrouge.server import OpenID, asgi_app
from tests.server.agents_in_code import Counter
from tests.server.issuer import local_issuer
from tests.server.serving import listening
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop


async def test_the_page_works_under_a_prefix(browser, tmp_path):
    def identify(request):
        return request.cookies.get("user")

    host, faults = FastAPI(), []
    apps = Counter().served.app, "shop"
    host.mount("/a/chat", asgi_app(*apps, db=tmp_path / "db", identify=identify, model="none"))
    async with listening(host) as url, await browser.new_context(locale="en-GB") as context:
        page = await context.new_page()
        page.on("pageerror", faults.append)
        page.on("response", lambda r: r.status < 400 or "/a/chat" in r.url or faults.append(r.url))
        await page.goto(f"{url}/a/chat")
        await expect(page.get_by_text("Sign in to this site first.")).to_be_visible()
        await expect(page.get_by_label("Access token")).to_have_count(0)
        await context.add_cookies([{"name": "user", "value": "alice", "url": url}])
        await page.get_by_role("button", name="Try again").click()
        await page.locator('main a[href="#/counter"]').click()
        await page.get_by_label("Message", exact=True).fill("go")
        await page.keyboard.press("Enter")
        await expect(page.locator(".thread")).to_contain_text("One more.")
        await page.reload()
        await expect(page.locator(".thread")).to_contain_text("One more.")
        await page.goto(f"{url}/a/chat/#/shop")
        await expect(page.get_by_role("button", name="Add").first).to_be_visible()
        await expect(page.locator("#problem")).to_be_empty()
    assert faults == []


async def test_a_link_signs_in_with_a_jwt_until_it_expires(browser, tmp_path):
    async with local_issuer() as issuer:
        app = asgi_app(Counter().served.app, db=tmp_path / "db", openid=OpenID(issuer.url, "us"))
        async with listening(app) as url, await browser.new_context(locale="en-GB") as context:
            page = await context.new_page()
            await page.goto(f"{url}/#token={issuer.sign(exp=1)}")
            await expect(page.get_by_text("This token has expired.")).to_be_visible()
            await page.goto(f"{url}/#token={issuer.sign(groups=['sales'] * 300)}")
            await expect(page.get_by_text("alice").first).to_be_visible()
