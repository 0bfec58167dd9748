"""One client's calls get the same answers from `filrouge serve` and from `adk api_server`."""

import json
import re

from tests.server.processes import AGENTS, adk_server
from tests.server.serving import Client, Talk, frames

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
VARYING = {"timestamp", "lastUpdateTime", "createTime", "canonicalUri"}


def comparable(value):
    """Without times and random ids, nor the notes that the library keeps in events."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if not isinstance(value, dict):
        return UUID.sub("uuid", value) if isinstance(value, str) else value
    if "author" in value and set(value.get("customMetadata", ())) == {"filrouge"}:
        value = {key: item for key, item in value.items() if key != "customMetadata"}
    return {
        comparable(key): type(item) if key in VARYING else comparable(item)
        for key, item in value.items()
    }


async def visit(client):
    """Each step's status, and its body unless it failed."""
    seen = {}

    def record(step, response):
        streamed = response.headers["content-type"].startswith("text/event-stream")
        body = frames(response) if streamed else response.json()
        seen[step] = response.status_code, comparable(body) if response.is_success else None
        return body

    sessions = "/apps/notes/users/alice/sessions"
    talk, ghost = Talk(client, "notes", "alice", "s1"), Talk(client, "notes", "alice", "ghost")
    for route in ("/health", "/version", "/list-apps", "/list-apps?detailed=true", sessions):
        record(route, await client.get(route))
    record("create with id", await client.post(talk.path, json={"mood": "calm", "n": None}))
    record("create again", await client.post(talk.path))
    record("create bare", await client.post(sessions))
    record("create", await client.post(sessions, json={"session_id": "s2", "state": {"a": [1]}}))

    record("run", await talk.send("milk", stateDelta={"mood": "glad"}))
    snake = {"app_name": "notes", "user_id": "alice", "session_id": "s1", "streaming": True}
    snake["new_message"] = {"parts": [{"text": "eggs", "inline_data": None}]}
    record("run in snake case", await client.post("/run", json=snake))
    record("stream", await talk.send("tea", route="/run_sse"))
    record("stream partials", await talk.send("jam", route="/run_sse", streaming=True))
    record("patch", await talk.patch({"mood": "tired"}))
    record("get", await talk.get())

    asked = record("ask", await talk.send("wipe"))
    calls = [part.get("functionCall", {}) for e in asked for part in e["content"]["parts"]]
    (request,) = [call for call in calls if call.get("name") == "adk_request_confirmation"]
    answer = {"id": request["id"], "name": request["name"]}
    answer["response"] = {"response": json.dumps({"confirmed": True})}
    record("confirm", await talk.send([{"functionResponse": answer}]))
    back = await talk.post("/rewind", {"rewindBeforeInvocationId": asked[0]["invocationId"]})
    seen["rewind"] = back.status_code, back.json()["state"]
    record("rewind nowhere", await talk.post("/rewind", {"rewindBeforeInvocationId": "x"}))

    image = {"inlineData": {"mimeType": "image/png", "data": "iVBO_w=="}}
    for number, part in enumerate([{"text": "é"}, image]):
        saved = {"filename": "a.txt", "artifact": part, "customMetadata": {"n": number}}
        record(f"save {number}", await talk.post("/artifacts", saved))
    for route in ("", "/a.txt", "/a.txt/versions", "/a.txt/versions/0", "/a.txt/versions/7"):
        record(f"artifacts{route}", await talk.get(f"/artifacts{route}"))
    record("metadata", await talk.get("/artifacts/a.txt/versions/latest/metadata"))
    record("delete artifact", await client.delete(talk.path + "/artifacts/a.txt"))
    record("deleted artifact", await talk.get("/artifacts/a.txt"))

    record("list", await client.get(sessions))
    record("get missing", await ghost.get())
    record("patch missing", await ghost.patch({"a": 1}))
    record("run missing", await ghost.send("x"))
    record("stream missing", await ghost.send("x", route="/run_sse"))
    record("run malformed", await client.post("/run", json={"appName": "notes"}))
    seen["stream failing"] = {"error", "error_details"} <= set((await talk.stream("fail"))[-1])
    record("delete", await client.delete(talk.path))
    record("delete again", await client.delete(talk.path))
    record("get deleted", await talk.get())
    return seen


async def test_the_answers_are_those_of_adk_api_server(serve):
    with adk_server(AGENTS) as adk:
        site = await serve(folders=(str(AGENTS),), only=("notes",))
        ours = await visit(await site.client("alice"))
        async with Client((await adk.ready()).url) as client:
            theirs = await visit(client)
    assert len(theirs["run"][1]) == 3 and theirs["stream failing"]
    assert {step: ours[step] for step in ours if ours[step] != theirs[step]} == {
        step: theirs[step] for step in ours if ours[step] != theirs[step]
    }
