"""The page inside another application, which names the user by its own cookie."""

from fastapi import FastAPI
from playwright.async_api import expect

from filrouge.server import asgi_app
from tests.server.agents_in_code import Counter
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
        await context.add_cookies([{"name": "user", "value": "alice", "url": url}])
        page = await context.new_page()
        page.on("pageerror", faults.append)
        page.on("response", lambda r: r.status < 400 or "/a/chat" in r.url or faults.append(r.url))
        await page.goto(f"{url}/a/chat")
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
