import asyncio
import json

from google.adk.tools.base_toolset import BaseToolset

from filrouge import ModelUnavailable, StoreUnavailable
from filrouge.server.tokens import TOKENS_APP
from filrouge.testing import ScriptedModel
from tests.server.agents_in_code import Counter
from tests.server.serving import frames, installed_app, refusal, site, until


async def counting(serve, **options):
    counter = Counter()
    server = await serve(counter.served, **options)
    return counter, await (await server.client("alice")).start("counter")


async def test_turns_sent_at_once_to_two_servers_all_count(serve, db_url):
    _, talk = await counting(serve, db=db_url)
    other = talk.through(await (await serve(Counter().served, db=db_url)).client("alice"))
    answers = await asyncio.gather(*(each.send("go") for each in [talk, other] * 8))
    assert [answer.status_code for answer in answers] == [200] * 16
    assert (await talk.state())["count"] == 16


async def test_a_retry_acts_once_and_gets_the_same_events(serve, db_url):
    _, talk = await counting(serve, db=db_url)
    first, second = await asyncio.gather(talk.send("go", "k"), talk.send("go", "k"))
    assert first.json() == second.json() == await talk.stream("go", "k")
    assert refusal(await talk.send("other", "k")) == (422, "idempotency_key_reused")
    for _ in range(2):
        called = await talk.post("/tools/count", headers={"Idempotency-Key": "k2"})
        assert called.json()["toolCalls"][0]["result"] == {"count": 2}
    assert (await talk.state())["count"] == 2


async def test_a_client_that_leaves_mid_stream_loses_nothing(serve):
    counter, talk = await counting(serve)
    counter.go.clear()
    options = {"json": talk.body("go"), "headers": {"Idempotency-Key": "k"}}
    async with talk.client.stream("POST", "/run_sse", **options):
        await until(lambda: counter.waiting)
    await talk.get()  # the server has seen the connection close
    counter.go.set()
    events = await talk.stream("go", "k")
    assert events[-1]["content"]["parts"] == [{"text": "One more."}]
    assert (len(counter.model.requests), (await talk.state())["count"]) == (2, 1)


async def test_a_patch_waits_for_the_running_turn(serve):
    counter, talk = await counting(serve)
    counter.go.clear()
    turn = asyncio.create_task(talk.send("go"))
    await until(lambda: counter.waiting)
    patch = asyncio.create_task(talk.patch({"mood": "calm"}))
    assert not (await asyncio.wait([patch], timeout=0.2))[0]
    counter.go.set()
    assert (await turn).status_code == 200
    assert (await patch).json()["state"] == {"count": 1, "mood": "calm"}


async def test_a_queued_turn_does_not_bring_back_an_erased_user(serve, db_url):
    counter = Counter()
    server = await serve(counter.served, db=db_url)
    talk = await (await server.client("alice")).start("counter")
    counter.go.clear()
    running = asyncio.create_task(talk.send("running"))
    await until(lambda: counter.waiting)
    async with talk.client.stream("POST", "/run_sse", json=talk.body("queued")) as queued:
        await server.store.erase_user(app_name="counter", user_id="alice")
        counter.go.set()
        await queued.aread()
    assert [frame["code"] for frame in frames(queued)] == ["not_found"]
    assert refusal(await running) == refusal(await talk.get()) == (404, "not_found")
    assert await server.server.admin.apps_of("alice") == [TOKENS_APP]


async def test_a_rejected_call_does_not_run_and_two_approvals_pay_once(serve):
    _, talk = await counting(serve)
    for verdict, paid in [("reject", None), ("approve", 1)]:
        (asked,) = (await talk.post("/tools/pay")).json()["pending"]
        route = f"/approvals/{asked['id']}/{verdict}"
        first, second = await asyncio.gather(talk.post(route), talk.post(route))
        assert first.json() == second.json()
        assert (await talk.state()).get("paid") == paid
    assert refusal(await talk.post("/approvals/unknown/approve")) == (404, "not_found")


async def test_failures_have_codes_and_tell_no_secret(serve, caplog, monkeypatch):
    counter, talk = await counting(serve)
    counter.model.add(ModelUnavailable("No quota."), ModelUnavailable("No quota."))
    assert refusal(await talk.send("go")) == (503, "model_unavailable")
    last = (await talk.stream("go"))[-1]
    assert (last["error"], last["code"]) == ("No quota.", "model_unavailable")
    crashed = await talk.post("/tools/crash")
    assert refusal(crashed) == (500, "internal")
    assert "hunter2" in caplog.text and "hunter2" not in crashed.text
    assert (await talk.send("go")).status_code == 200

    async def down(*_):
        raise StoreUnavailable("db.internal refused the connection")

    monkeypatch.setattr("filrouge.server.tokens.identify", down)
    answer = await talk.get()
    assert refusal(answer) == (503, "store_unavailable") and "internal" not in answer.text


async def test_conversations_and_events_come_in_pages(serve):
    _, talk = await counting(serve)
    for text in ("first", "second"):
        await (await talk.client.start("counter")).send(text)
    await talk.send("third")
    undone = (await talk.send("undone")).json()[0]["invocationId"]
    await talk.post("/rewind", {"rewindBeforeInvocationId": undone})

    route = "/apps/counter/users/alice/conversations"
    page = (await talk.client.get(route, params={"limit": 2})).json()
    rest = (await talk.client.get(route, params={"cursor": page["next"]})).json()
    titles = [each["title"] for each in page["conversations"] + rest["conversations"]]
    assert (titles, rest["next"]) == (["third", "second", "first"], None)

    latest = (await talk.get("/events", limit=3)).json()
    earlier = (await talk.get("/events", before=latest["next"])).json()
    assert earlier["next"] is None
    assert earlier["events"] + latest["events"] == (await talk.get()).json()["events"][:4]


async def test_a_bundled_application_answers_a_streamed_message(serve):
    shop = installed_app("shop", ScriptedModel("Hello there."))
    talk = await (await (await serve(shop)).client("alice")).start("shop")
    events = await talk.stream("My card is 4111 1111 1111 1111", streaming=True)
    assert events[-1]["content"]["parts"][0]["text"].endswith("Hello there.")
    assert "4111 1111" not in (await talk.get()).text
    picture = {"inlineData": {"mimeType": "text/plain", "data": "NDExMQ=="}}
    assert refusal(await talk.send([picture])) == (403, "forbidden")


async def test_toolsets_stay_open_until_the_server_stops(sqlite_url):
    class Connection(BaseToolset):
        closed = 0

        async def get_tools(self, readonly_context=None):
            return []

        async def close(self):
            self.closed += 1

    connection = Connection()
    async with site(sqlite_url, Counter([connection]).served) as server:
        await (await (await server.client("alice")).start("counter")).send("go")
        assert connection.closed == 0
    assert connection.closed == 1


async def test_a_slow_stream_is_kept_alive_and_out_of_caches(serve, monkeypatch):
    monkeypatch.setattr("filrouge.server.streaming.KEEP_ALIVE_SECONDS", 0.01)
    counter, talk = await counting(serve)
    counter.go.clear()
    async with talk.client.stream("POST", "/run_sse", json=talk.body("go")) as stream:
        lines = []
        async for line in stream.aiter_lines():
            lines.append(line)
            if line.startswith(":"):
                counter.go.set()
    assert '"text":"One more."' in [line for line in lines if line.startswith("data: {")][-1]
    assert stream.headers["Content-Type"] == "text/event-stream; charset=utf-8"
    assert stream.headers["Cache-Control"] == "no-store"
    assert stream.headers["X-Accel-Buffering"] == "no"


async def test_no_text_breaks_the_line_of_a_streamed_event(serve):
    counter, talk = await counting(serve)
    text = "a\u2028b\u2029c\x85d"
    counter.served.app.root_agent.model = ScriptedModel(respond=lambda _: text)
    lines = (await talk.send("go", route="/run_sse")).text.splitlines()
    event = json.loads([line for line in lines if line][-1].removeprefix("data: "))
    assert event["content"]["parts"] == [{"text": text}]
