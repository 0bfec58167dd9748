"""A user at the page, who finds things by their role and name, as a screen reader does."""

from urllib.parse import quote

import pytest
from playwright.async_api import expect

from tests.server.serving import Client

in_shared_loop = pytest.mark.asyncio(loop_scope="session")


class Visitor:
    """`faults` fails any test in which a script fails, or the page asks for another origin."""

    def __init__(self, page, server, user, token):
        self.page, self.server, self.user, self.token = page, server, user, token
        self.faults = []
        self.thread = page.locator(".thread")
        self.alert = page.locator("#problem")
        self.spoken = page.get_by_role("status")
        self._viewport = page.viewport_size
        self._listeners = {
            "pageerror": lambda error: self.faults.append(error.stack),
            "request": self._check_origin,
            "console": self._check_policy,
        }

    async def __aenter__(self):
        for event, listener in self._listeners.items():
            self.page.on(event, listener)
        return self

    async def __aexit__(self, *exc_info):
        """Leave the tab as it was found."""
        await self.page.unroute_all()
        await self.page.set_extra_http_headers({})
        await self.page.set_viewport_size(self._viewport)
        await self.page.goto(f"{self.server.url}/static/icon.svg")
        await self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        assert self.faults == []

    def _check_origin(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.server.url}/", "data:")):
            self.faults.append(request.url)

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def key(self, name):
        named = self.page.locator("summary code").get_by_text(name, exact=True)
        return self.page.locator(".key", has=named)

    async def wait_for_the_turn(self):
        # A turn that has just begun is drawn at the next frame.
        await self.page.evaluate("new Promise(drawn => requestAnimationFrame(drawn))")
        await expect(self.thread.locator(".working")).to_have_count(0)

    async def enter(self, label, text):
        await self.wait_for_the_turn()
        field = self.page.get_by_label(label, exact=True)
        await field.fill(text)
        await field.press("Enter")

    async def comes_back_to_the_window(self):
        await self.wait_for_the_turn()
        await self.page.evaluate("dispatchEvent(new Event('focus'))")

    async def conversations(self, app):
        async with self.client() as client:
            listed = await client.get(f"/apps/{app}/users/{client.user}/conversations")
        return listed.json()["conversations"]

    async def upload(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        await self.page.locator("[type=file]").set_input_files(file)

    async def download(self, button):
        async with self.page.expect_download() as started:
            await self.button(button).click()
        file = await started.value
        return file.suggested_filename, (await file.path()).read_bytes()

    async def tab_to(self, target):
        await expect(target).to_be_visible()
        for _ in range(60):
            if await target.evaluate("node => node === document.activeElement"):
                return
            await self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    async def sees_no_markup(self):
        await expect(self.page.locator("img[src=x], b:text-is('bold')")).to_have_count(0)

    async def fits_the_screen(self):
        wider = """() => [...document.querySelectorAll('html, .scroller, .dock, .card, .open')]
            .filter(node => node.scrollWidth > node.clientWidth + 1).map(node => node.className)"""
        assert await self.page.evaluate(wider) == []

    def client(self):
        return Client(self.server.url, quote(self.user, safe=""), self.token)
