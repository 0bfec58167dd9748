"""One Chromium and two servers in this process, for all the tests. Each test is a new user."""

import contextlib
import os
import shutil
import uuid

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from filrouge.server import tokens
from filrouge.server.resources import Conversation
from tests.conftest import skip_or_fail
from tests.server.serving import site
from tests.web import sites
from tests.web.visitor import Visitor

expect.set_options(timeout=30_000)

shared = pytest_asyncio.fixture(scope="session", loop_scope="session")


@shared
async def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (program := os.environ.get("FILROUGE_CHROMIUM") or next(filter(None, found), None)):
        skip_or_fail("no Chromium: install it, or name it in FILROUGE_CHROMIUM")
    async with async_playwright() as playwright:
        # Playwright itself turns off Chromium's background networking.
        flags = ["--disable-gpu", "--disable-quic"]
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        await browser.close()


@shared
async def servers(browser, tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("web"), sites.PausingModel(usage=(1, 1))
    db = f"sqlite:///{folder / 'store.db'}"
    proxy = {"identity_header": "X-User", "trusted_proxies": ("127.0.0.1",)}
    async with contextlib.AsyncExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FILROUGE_CACHE", str(folder / "cache"))
            register = await stack.enter_async_context(sites.register())
            patch.setenv("FILROUGE_REGISTRY_URL", register)
            patch.setenv("FILROUGE_BODACC_URL", register)
            plain = site(db, *sites.without_model(), limits={"upload_bytes": 100_000})
            scripted = site(db, *sites.with_model(model), **proxy)
            started = [await stack.enter_async_context(each) for each in (plain, scripted)]
        yield *started, model


@pytest.fixture
def model(servers):
    yield servers[2]
    sites.GO.set()
    servers[2].forget_the_script()


@pytest.fixture
def hurry(monkeypatch):
    """`with hurry():` a turn that begins has a second and a half."""

    @contextlib.contextmanager
    def hurried():
        with monkeypatch.context() as patch:
            patch.setattr(Conversation, "timeout", 1.5)
            yield

    return hurried


@shared
async def tabs(browser):
    """An English desktop and a French phone. A new tab for each test would double the cost."""
    desktop = {"viewport": {"width": 1280, "height": 800}, "locale": "en-GB"}
    phone = {"viewport": {"width": 360, "height": 700}, "locale": "fr-FR", "color_scheme": "dark"}
    phone |= {"has_touch": True, "is_mobile": True}
    return [await browser.new_page(reduced_motion="reduce", **each) for each in (desktop, phone)]


@pytest_asyncio.fixture(loop_scope="session")
async def visit(tabs, servers, monkeypatch, tmp_path):
    """`await visit("shop")` signs a new user in by a link, and opens that application."""
    monkeypatch.setenv("FILROUGE_CACHE", str(tmp_path / "cache"))
    async with contextlib.AsyncExitStack() as stack:

        async def start(app=None, *, scripted=False, phone=False, signed_in=True):
            server, user = servers[scripted], f"é {uuid.uuid4().hex[:8]}#?"
            _, token = await tokens.create(server.store, user)
            me = await stack.enter_async_context(Visitor(tabs[phone], server, user, token))
            await me.page.goto(f"{server.url}/#token={token}" if signed_in else server.url)
            if app:
                await me.page.locator(f'main a[href="#/{app}"]').click()
                await me.thread.wait_for()
            return me

        yield start
