"""`asgi_app` inside a team's own FastAPI."""

import asyncio
import mimetypes

import pytest
from fastapi import APIRouter, FastAPI, HTTPException
from fastapi.testclient import TestClient

from filrouge import ConfigurationError, Store
from filrouge.kit.server import TheAdmin
from filrouge.server import Identity, Limits, OpenID, ServedAgent, asgi_app
from filrouge.server.served import ServedApp
from tests.server.agents_in_code import Counter, count
from tests.server.processes import AGENTS
from tests.server.serving import Client, listening, refusal, until


def by_cookie(request):
    user = request.cookies.get("user")
    if user == "banned":
        raise HTTPException(403, "Your account is closed.")
    return Identity(user, admin=True) if user == "root" else user


def signed_in(url, user):
    client = Client(url, user)
    client.cookies.set("user", user)
    return client


@pytest.mark.parametrize("prefix", ["", "/static", "/team/{team}/é chat"])
async def test_it_works_under_any_prefix_with_the_hosts_users(sqlite_url, prefix):
    host, agent = FastAPI(), ServedAgent(Counter().served.app, client_tools=[count])
    limits = Limits(body_bytes=1000)
    host.mount(prefix, asgi_app(agent, AGENTS, db=sqlite_url, identify=by_cookie, limits=limits))
    async with listening(host) as url:
        url += prefix.format(team="red")
        async with signed_in(url, "alice") as alice, Client(url) as other:
            assert (await alice.get("/list-apps")).json() == ["counter", "notes"]
            talk = await alice.start("counter")
            assert (await talk.stream("go"))[-1]["content"]["parts"] == [{"text": "One more."}]
            assert await talk.call("count") == {"count": 2}
            assert (await talk.upload("a", b"x" * 2000)).status_code == 200
            assert refusal(await talk.patch({"count": 9})) == (403, "forbidden")
            assert (await alice.put(talk.path)).headers["allow"] == "DELETE, GET, PATCH, POST"
            foreign = {"Origin": "https://elsewhere.invalid"}
            assert refusal(await talk.post("/tools/count", headers=foreign)) == (403, "forbidden")
            for public in ("/", "/static/js/main.js", "/health"):
                assert (await other.get(public)).status_code == 200
            assert refusal(await other.get(talk.path)) == (401, "signed_out")
            for user, status in [("bob", 403), ("banned", 403), ("a/b", 401), ("root", 200)]:
                other.cookies.set("user", user)
                assert (await other.get(talk.path)).status_code == status


def test_it_works_behind_a_stripped_prefix_and_across_event_loops(sqlite_url):
    async def identify(request):
        return request.app.title

    host = FastAPI(title="alice")
    host.mount("/chat", asgi_app("shop", db=sqlite_url, identify=identify, model="none"))
    client = TestClient(host, root_path="/api")  # with a new event loop for each request
    path = "/chat/apps/shop/users/alice/sessions/s"
    assert client.get("/chat/").status_code == client.post(path).status_code == 200
    assert client.post(path + "/tools/view_cart").json()["status"] == "completed"


async def test_its_lifespan_lets_a_turn_finish_after_its_client_has_left(sqlite_url):
    counter = Counter()
    chat = asgi_app(counter.served.app, db=sqlite_url, identify=by_cookie)
    host = FastAPI(lifespan=chat.lifespan)
    host.mount("/chat", chat)
    async with listening(host) as url, signed_in(f"{url}/chat", "alice") as alice:
        talk = await alice.start("counter", session_id="s")
        counter.go.clear()
        async with alice.stream("POST", "/run_sse", json=talk.body("go")):
            await until(lambda: counter.waiting)
        asyncio.get_running_loop().call_later(0.5, counter.go.set)
    async with Store(sqlite_url) as store:
        session = await store.get_session(app_name="counter", user_id="alice", session_id="s")
    assert session.events[-1].content.parts[0].text == "One more."


def test_wrong_settings_are_named(sqlite_url):
    app, issuer = Counter().served.app, OpenID("https://issuer.invalid", "us")
    for apps, options, cause in [
        ([], {}, "at least one"),
        ([app, app], {}, "Two applications"),
        ([print], {}, "cannot serve"),
        ([app], {"identify": by_cookie, "openid": issuer}, "not both"),
    ]:
        with pytest.raises(ConfigurationError, match=cause):
            asgi_app(*apps, db=sqlite_url, **options)


async def test_a_route_can_be_for_admins(serve):
    router = APIRouter()

    @router.get("/all")
    async def everything(admin: TheAdmin):
        return admin.user_id

    site = await serve(ServedApp("counter", Counter().served.app, routes=router))
    assert (await (await site.client("bob")).get("/apps/counter/all")).status_code == 403
    assert (await (await site.client("root", True)).get("/apps/counter/all")).json() == "root"


async def test_the_pages_types_do_not_depend_on_the_system(serve, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    client = await (await serve(only=("shop",), model="none")).client()
    for path, kind in [
        ("/", "text/html"),
        ("/static/js/main.js", "text/javascript"),
        ("/static/js/apps/shop/view.js", "text/javascript"),
        ("/static/css/base.css", "text/css"),
        ("/static/icon.svg", "image/svg+xml"),
    ]:
        assert (await client.get(path)).headers["content-type"].split(";")[0] == kind
