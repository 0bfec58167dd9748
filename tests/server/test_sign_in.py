"""JWTs from a local OpenID Connect issuer, tokens that expire, and who is an admin."""

import asyncio
import time

import jwt
import pytest

from filrouge import ConfigurationError
from filrouge.server import OpenID, openid, tokens
from tests.server.agents_in_code import Counter
from tests.server.issuer import local_issuer
from tests.server.serving import refusal

REFUSED = 401, "unauthorized"


@pytest.fixture
async def issuer():
    async with local_issuer() as issuer:
        yield issuer


@pytest.fixture
def asking(serve, issuer):
    async def start(admins=(), **settings):
        settings = OpenID(issuer.url, "us", **settings)
        client = await (await serve(Counter().served, openid=settings, admins=admins)).client()
        return lambda token: client.get("/me", headers={"Authorization": f"Bearer {token}"})

    return start


async def test_only_a_live_token_of_the_issuer_for_this_audience_is_taken(asking, issuer):
    issuer.published.append("new")
    me = await asking()
    for good in (issuer.sign(), issuer.sign("new", aud=["them", "us"])):
        assert (await me(good)).json().items() >= {"user": "alice", "admin": False}.items()
    assert refusal(await me(issuer.sign(exp=time.time() - 60))) == (401, "token_expired")
    for bad in (
        issuer.sign(iss=issuer.url + "/other"),
        issuer.sign(aud="them"),
        issuer.sign(nbf=time.time() + 600),
        issuer.sign(sub="a/b"),
        *(issuer.sign(**{claim: None}) for claim in ("iss", "aud", "exp", "sub")),
        *(issuer.sign("stranger", kid) for kid in ("old", "new", "stranger")),
        issuer.sign("old", "new"),
        jwt.encode(issuer.claims(), None, "none", {"kid": "old"}),
        jwt.encode(issuer.claims(), "x" * 32, "HS256", {"kid": "old"}),
        "a.b.c",
        "..",
    ):
        assert refusal(await me(bad)) == REFUSED, bad
    assert issuer.fetches == 1


async def test_keys_rotate_and_outlast_a_short_outage(asking, issuer, monkeypatch):
    me, old, new = await asking(), issuer.sign(), issuer.sign("new")
    assert {each.status_code for each in await asyncio.gather(*map(me, [old] * 4))} == {200}
    assert issuer.fetches == 1
    monkeypatch.setattr(openid, "RETRY_SECONDS", 0)
    issuer.published = ["old", "new"]
    assert (await me(new)).status_code == (await me(old)).status_code == 200
    issuer.published = ["new"]
    monkeypatch.setattr(openid, "FRESH_SECONDS", 0)
    assert refusal(await me(old)) == REFUSED
    issuer.status = 500
    assert (await me(new)).status_code == 200
    monkeypatch.setattr(openid, "STALE_SECONDS", 0)
    assert refusal(await me(new)) == (503, "issuer_unavailable")


@pytest.mark.parametrize(
    ("rule", "admin", "user"),
    [
        ("groups=staff", {"groups": ["a", "staff"]}, {"groups": "staffer"}),
        ("realm.roles=staff", {"realm": {"roles": ["staff"]}}, {"realm": "staff"}),
        ("scope=all", {"scope": "read all"}, {"scope": "small"}),
        ("https://a.invalid/boss=true", {"https://a.invalid/boss": True}, {}),
    ],
)
async def test_a_claim_or_a_list_names_the_admins(asking, issuer, rule, admin, user):
    me = await asking(admins=("root",), admin_claim=rule)
    for claims, expected in [(admin, True), (user, False), ({"sub": "root"}, True)]:
        assert (await me(issuer.sign(**claims))).json()["admin"] is expected


async def test_an_email_names_a_user_unless_it_is_unverified(asking, issuer):
    me = await asking(user_claim="email")
    assert (await me(issuer.sign(email="a@b.invalid"))).json()["user"] == "a@b.invalid"
    assert refusal(await me(issuer.sign(email="a@b.invalid", email_verified=False))) == REFUSED
    with pytest.raises(ConfigurationError, match="https"):
        OpenID("http://issuer.invalid", "us")


async def test_only_the_trusted_proxy_names_an_admin(serve):
    proxy = {"identity_header": "X-User", "admin_header": "X-Groups=staff", "admins": ("root",)}
    site = await serve(Counter().served, trusted_proxies=("127.0.0.1",), **proxy)
    client = await site.client("alice")
    for headers, expected in [
        ([("X-User", "root")], True),
        ([("X-User", "bob"), ("X-Groups", "sales, staff")], True),
        ([("X-User", "bob"), ("X-Groups", "staffers")], False),
        ([("X-User", "bob"), ("X-Groups", "staff"), ("X-Groups", "sales")], False),
        ([("X-Groups", "staff")], False),
    ]:
        assert (await client.get("/me", headers=headers)).json()["admin"] is expected


async def test_a_token_expires(serve, db_url):
    site = await serve(Counter().served, db=db_url)
    client = await site.client()
    (live, good), (_, old) = [await tokens.create(site.store, "a", seconds=s) for s in (600, -1)]
    answers = [
        await client.get("/me", headers={"Authorization": f"Bearer {s}"}) for s in (good, old)
    ]
    assert answers[0].status_code == 200 and refusal(answers[1]) == (401, "token_expired")
    assert await tokens.active(site.store) == [live] and live.expires > live.created
