import asyncio

import pytest

from tests.server.agents_in_code import Counter
from tests.server.serving import refusal, until

JSON = {"Content-Type": "application/json"}


async def chunks(*pieces):
    for piece in pieces:
        yield piece


async def test_large_bodies_and_uploads_are_refused_with_or_without_a_length(serve):
    limits = {"body_bytes": 1000, "upload_bytes": 60_000, "stored_bytes": 115_000}
    talk = await (await (await serve(Counter().served, limits=limits)).client("a")).start("counter")
    too_large = (413, "too_large")
    assert refusal(await talk.send("x" * 1000)) == too_large
    endless = chunks(b" " * 600, b" " * 600)
    assert refusal(await talk.client.post("/run", content=endless, headers=JSON)) == too_large
    assert refusal(await talk.upload("a", b"x" * 60_001)) == too_large
    assert refusal(await talk.upload("a", chunks(b"x" * 60_000, b"x"))) == too_large
    assert (await talk.upload("a", b"x" * 60_000)).status_code == 200
    assert (await talk.upload("b", b"x")).status_code == 200
    assert refusal(await talk.upload("c", b"x")) == (413, "quota_exceeded")
    await talk.client.delete(talk.path)
    assert (await (await talk.client.start("counter")).upload("c", b"x")).status_code == 200


async def test_bodies_that_cannot_be_stored_are_refused(serve):
    talk = await (await (await serve(Counter().served)).client("a")).start("counter")
    nested = [b"[" * depth + b"]" * depth for depth in (150, 50_000)]
    for value in (b"NaN", b"1e999", rb'"\ud800"', b'"\xff"', b"{", b"9" * 5000, *nested):
        body = b'{"text": %s}' % value
        for path in (talk.path + "2", talk.path + "/tools/announce"):
            answer = await talk.client.post(path, content=body, headers=JSON)
            assert answer.status_code in (400, 422), (value[:20], answer.text)
    assert refusal(await talk.patch({"a\0": 1})) == (400, "invalid_input")
    assert refusal(await talk.send("  ")) == (400, "invalid_input")
    assert (await talk.client.post("/run", content=b"{}")).status_code == 415
    assert (await talk.get()).json()["events"] == []
    odd = {"text": "a\0b", "big": 2**70, "sum": 0.1 + 0.2}
    assert (await talk.patch(odd)).json()["state"] == odd


async def test_a_wrong_method_is_told_the_right_ones(serve):
    talk = await (await (await serve(Counter().served)).client("a")).start("counter")
    for route, allowed in [("", "DELETE, GET, PATCH, POST"), ("/artifacts/a/versions", "GET")]:
        answer = await talk.client.put(talk.path + route)
        assert (answer.status_code, answer.headers["allow"]) == (405, allowed)
    one_version = await talk.client.delete(talk.path + "/artifacts/a/versions/0")
    assert refusal(one_version) == (405, "method_not_allowed")


async def test_a_body_that_stops_arriving_is_given_up(serve, monkeypatch):
    monkeypatch.setattr("filrouge.server.request_guard.SILENCE_SECONDS", 0.05)
    alice = await (await serve(Counter().served)).client("alice")
    reader, writer = await asyncio.open_connection("127.0.0.1", alice.base_url.port)
    token = alice.headers["authorization"]
    head = f"POST /run HTTP/1.1\r\nHost: localhost\r\nAuthorization: {token}\r\nContent-Length: 9"
    writer.write(head.encode() + b"\r\n\r\n{")
    assert b" 408 " in await reader.readline()
    writer.close()
    await writer.wait_closed()


async def test_each_user_has_their_own_rate(serve):
    site = await serve(Counter().served, limits={"requests_per_minute": 2})
    alice, second_token = await site.client("alice"), await site.client("alice")
    assert [(await alice.get("/me")).status_code for _ in range(2)] == [200, 200]
    refused = await second_token.get("/me")
    assert refusal(refused) == (429, "rate_limited")
    assert 1 <= int(refused.headers["retry-after"]) <= 30
    assert (await (await site.client("bob")).get("/me")).status_code == 200


@pytest.mark.parametrize("queue", ["conversation_queue", "user_queue", "server_queue"])
async def test_a_full_queue_refuses_and_stores_nothing(serve, queue):
    counter = Counter()
    site = await serve(counter.served, limits={queue: 1})
    talk = await (await site.client("alice")).start("counter")
    sibling = await talk.client.start("counter")
    stranger = await (await site.client("bob")).start("counter")
    counter.go.clear()
    running = asyncio.create_task(talk.send("go"))
    await until(lambda: counter.waiting)
    assert refusal(await talk.send("refused", route="/run_sse")) == (429, "queue_full")
    statuses = [(await each.post("/tools/count")).status_code for each in (sibling, stranger)]
    expected = {"conversation_queue": [200, 200], "user_queue": [429, 200]}
    assert statuses == expected.get(queue, [429, 429])
    counter.go.set()
    await running
    assert "refused" not in (await talk.get()).text
    assert (await talk.send("go")).status_code == 200


async def test_a_turn_times_out(serve):
    counter = Counter()
    site = await serve(counter.served, limits={"turn_seconds": 0.2})
    talk = await (await site.client("alice")).start("counter")
    counter.go.clear()
    assert refusal(await talk.send("go")) == (504, "turn_timeout")


async def test_a_spent_budget_stops_the_model_but_not_the_tools(serve):
    site = await serve(Counter().served, budget={"user_per_day": 30})
    talk = await (await site.client("alice")).start("counter")
    assert (await talk.send("go")).status_code == 200
    assert refusal(await talk.send("go")) == (429, "budget_exceeded")
    assert await talk.call("count") == {"count": 2}
