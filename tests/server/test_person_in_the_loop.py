"""Stopping, following, answering and redoing a turn over HTTP; naming and finding conversations."""

import asyncio
import json

from filrouge import ModelUnavailable
from filrouge.testing import call
from tests.server.serving import frames, refusal, until
from tests.web import sites

STREAM = {"Accept": "text/event-stream"}


async def talking(serve, app="notes", **options):
    model = sites.PausingModel(usage=(1, 1))
    apps = [each for each in sites.own_agents(model) if each.name == app]
    site = await serve(*apps, **options)
    return model, await (await site.client("alice")).start(app), apps


def texts(events):
    parts = (part for event in events for part in event.get("content", {}).get("parts", ()))
    return [part["text"] for part in parts if "text" in part]


async def said(talk):
    return texts((await talk.get("/events")).json()["events"])


async def test_a_turn_is_followed_and_stopped_from_another_server(serve, db_url, monkeypatch):
    model, talk, apps = await talking(serve, db=db_url)
    other = talk.through(await (await serve(*apps, db=db_url)).client("alice"))
    assert (await other.post("/stop")).json() == {"stopped": False}
    monkeypatch.setattr(sites, "GO", asyncio.Event())
    model.add("Half of it")
    sending = asyncio.create_task(talk.stream("Go", "k", streaming=True))
    await until(lambda: model.requests)
    seen = {talk: [], other: []}

    async def follow(through):
        async with through.client.stream("GET", f"{talk.path}/live") as answer:
            async for line in answer.aiter_lines():
                seen[through] += texts([json.loads(line[6:])] if line.startswith("data") else [])

    followers = asyncio.gather(*map(follow, seen))
    await until(lambda: "".join(seen[talk]) == "GoHalf of it" and seen[other] == ["Go"])
    now = (await other.get("/state", sent=["k", "never"])).json()
    assert (now["running"], now["unfinished"], now["received"]) == (True, None, ["k"])

    assert (await other.post("/stop")).json() == {"stopped": True}
    await followers
    assert "error" not in (await sending)[-1]
    assert seen[other] == await said(other) == ["Go", "Half of it"]
    now = (await other.get("/state")).json()
    assert (now["running"], now["unfinished"]["by"]) == (False, "user")


async def test_an_approval_is_edited_only_where_its_tool_allows(serve):
    model, talk, _ = await talking(serve)
    model.add(call("refund"), "Done.", call("refund"), "Done.", call("wipe"), "Kept.")

    async def waiting():
        await talk.send("Go")
        return (await talk.get("/approvals")).json()[0]["id"]

    route = f"/approvals/{await waiting()}"
    for verb, body, refused in [
        ("approve", {"payload": {"to": "Eve"}}, (403, "forbidden")),
        ("approve", {"payload": {"amount": "a lot"}}, (400, "invalid_input")),
        ("approve", {"amount": 100}, (422, "invalid_request")),
        ("respond", {"response": "yes"}, (400, "invalid_input")),
    ]:
        assert refusal(await talk.post(f"{route}/{verb}", body)) == refused
    assert "refunded" not in await talk.state()
    edited = await talk.post(f"{route}/approve", {"payload": {"amount": 100}}, headers=STREAM)
    assert texts(frames(edited))[-1] == "Done."
    assert (await talk.state())["refunded"] == 100

    def as_adk(request_id, **verdict):
        answer = {"id": request_id, "name": "adk_request_confirmation", "response": verdict}
        return talk.send([{"functionResponse": answer}])

    await as_adk(await waiting(), confirmed=True, payload={"amount": 5})
    assert (await talk.state())["refunded"] == 5
    request_id = await waiting()
    assert refusal(await as_adk(request_id, confirmed=True, payload={"x": 1})) == (403, "forbidden")
    await talk.post(f"/approvals/{request_id}/reject", {"reason": "I need them"})
    assert "I need them" in model.prompt()


async def test_a_workflows_request_for_input_is_answered_either_way(serve):
    _, talk, _ = await talking(serve, "hotel")
    asked = (await talk.send("A room")).json()[-1]["content"]["parts"][0]["functionCall"]
    answer = {"id": asked["id"], "name": asked["name"], "response": {"result": "Ada"}}
    await talk.send([{"functionResponse": answer}])
    (waiting,) = (await talk.get("/state")).json()["pending"]
    assert (waiting["kind"], waiting["hint"]) == ("input", "A room for 'Ada'?")
    booking = {"day": "2027-03-01", "guests": 9, "room": "attic", "breakfast": True}
    route = f"/approvals/{waiting['id']}/respond"
    assert "guests" in (await talk.post(route, {"response": booking})).json()["detail"]
    turn = (await talk.post(route, {"response": booking | {"guests": 2}})).json()
    assert '"guests":2' in turn["responseText"]


async def test_a_turn_is_resumed_answered_again_and_edited(serve):
    model, talk, _ = await talking(serve)
    model.add(call("note", text="milk"), ModelUnavailable("Asleep."), "One.", "Two.", "Three.")
    assert refusal(await talk.send("Milk")) == (503, "model_unavailable")
    assert (await talk.get("/state")).json()["unfinished"]["reason"] == "outage"
    assert (await talk.post("/resume")).json()["responseText"] == "One."
    assert refusal(await talk.post("/resume")) == (400, "invalid_input")
    for _ in range(2):
        await talk.post("/regenerate", headers={"Idempotency-Key": "again"})
    assert (await said(talk), (await talk.state())["notes"]) == (["Milk", "Two."], ["milk"])

    first = (await talk.get("/events")).json()["events"][0]
    edit = {"invocationId": first["invocationId"], "newMessage": {"parts": [{"text": "Tea"}]}}
    forged = edit | {"stateDelta": {"user:last": "x"}}
    assert refusal(await talk.post("/edit", forged)) == (403, "forbidden")
    for _ in range(2):
        edited = await talk.post("/edit", edit, headers={"Idempotency-Key": "edit"})
        assert edited.json()["responseText"] == "Three."
    assert await said(talk) == ["Tea", "Three."] and "notes" not in await talk.state()


async def test_two_requests_at_once_cannot_share_a_key(serve, db_url):
    _, talk, _ = await talking(serve, db=db_url)
    key = {"Idempotency-Key": "k"}
    both = await asyncio.gather(*(talk.post("/tools/note", {"text": t}, headers=key) for t in "ab"))
    assert sorted(answer.status_code for answer in both) == [200, 422]
    assert len((await talk.state())["notes"]) == 1


async def test_conversations_are_named_and_found_by_their_own_user(serve, db_url):
    model, talk, apps = await talking(serve, db=db_url)
    model.add("Près de la rivière.")
    await talk.send("Where?")
    by_tool, renamed = await talk.client.start("notes"), await talk.client.start("notes")
    await by_tool.call("note", text="")
    await by_tool.call("note", text="Riviera  2027")

    async def listed(client=talk.client, **params):
        answer = await client.get(f"/apps/notes/users/{client.user}/conversations", params=params)
        return answer.json()["conversations"]

    before = await listed()
    assert [each["subject"] for each in before if each["id"] == by_tool.id] == ["Riviera 2027"]
    title = f"{renamed.path}/title"
    assert refusal(await talk.client.put(title, json={"title": " "})) == (400, "invalid_input")
    await talk.client.put(title, json={"title": "Rivière 100%"})
    assert [each["lastUpdateTime"] for each in await listed()] == [
        each["lastUpdateTime"] for each in before
    ]
    found = {each["id"]: each["excerpt"] for each in await listed(search="RIVIERE")}
    assert found == {talk.id: "Près de la rivière.", renamed.id: None}
    assert [each["id"] for each in await listed(search="riviera")] == [by_tool.id]
    assert await listed(search="%") == []

    bob = await (await serve(*apps, db=db_url)).client("bob")
    assert await listed(bob, search="riviere") == []
    for method, route in [("PUT", "title"), ("POST", "stop"), ("GET", "live"), ("POST", "resume")]:
        answer = await bob.request(method, f"{talk.path}/{route}", json={"title": "Mine"})
        assert refusal(answer) == (403, "forbidden")
