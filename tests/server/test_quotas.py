"""What one user may store, and what their requests may cost the others."""

import asyncio
import base64
import json
import re
import resource
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from filrouge import Store
from filrouge.kit.server import Uploads
from filrouge.server import tokens
from filrouge.store import Scales, Size, weight_of
from tests.server.agents_in_code import Counter
from tests.server.processes import AGENTS, filrouge_server
from tests.server.serving import Client, refusal, until

FULL, EXCEEDED = (413, "conversation_full"), (413, "quota_exceeded")


async def test_weighing_what_has_grown_agrees_with_weighing_all(serve, db_url):
    site = await serve(Counter().served, db=db_url)
    alice, scales = await site.client("alice"), Scales(site.store, "counter", "alice")
    value = ["é, 😀", {}, [[]]]
    talk = await alice.start("counter", {"k": value}, "s")
    sizes = await scales.all({})
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
    assert sizes["s"].total == await scales.state("s") >= weight_of(text) + 201
    for step in (talk.patch({"k": "x" * 50_000}), talk.send("go"), talk.patch({"k": None})):
        await step
        before, sizes = sizes, await scales.all(sizes)
        assert sizes == await scales.all({}) and sizes["s"].total > before["s"].total
    assert await scales.state("s") < 1000 < 50_000 < sizes["s"].total
    await alice.delete(talk.path)
    assert await scales.some({"s": Size()}) == {}
    await alice.start("counter", None, "s")
    assert (await scales.some(sizes))["s"].total == 0


async def test_a_full_conversation_is_read_and_retried_but_takes_nothing_more(serve, db_url):
    site = await serve(Counter().served, db=db_url, limits={"conversation_bytes": 20_000})
    talk = await (await site.client("alice")).start("counter")
    assert refusal(await talk.patch({"dense": [{}] * 400})) == FULL
    assert refusal(await talk.patch({"dense": [{}] * 80_000})) == (413, "too_large")
    assert (await talk.send("x" * 19_000, key="last")).status_code == 200
    stored = (await talk.get()).json()
    for refused in (
        talk.send("go"),
        talk.send("go", key="new", route="/run_sse"),
        talk.patch({"a": 1}),
        talk.post("/tools/count"),
        talk.upload("a", b"x"),
    ):
        assert refusal(await refused) == FULL
    assert (await talk.send("x" * 19_000, key="last")).status_code == 200
    assert (await talk.get()).json() == stored and (await talk.get("/uploads")).json() == []
    assert (await (await talk.client.start("counter")).send("go")).status_code == 200


async def test_state_and_its_history_are_bounded(serve, db_url):
    site = await serve(Counter().served, db=db_url, limits={"state_bytes": 10_000})
    talk = await (await site.client("alice")).start("counter")
    for digit in "123":
        assert (await talk.patch({"a": digit * 6000})).status_code == 200
    assert refusal(await talk.get("/key-history", key="a")) == (413, "too_large")
    assert (await talk.get("/key-history", key="a", limit=1)).json()[0]["value"] == "3" * 6000
    assert (await talk.patch({"b": "x" * 6000})).status_code == 200
    assert refusal(await talk.patch({"c": 1})) == FULL


@pytest.mark.parametrize("limit", [{"conversations": 2}, {"history_bytes": 25_000}])
async def test_a_user_gets_room_back_by_deleting_on_any_server(serve, limit):
    one, other = [await serve(Counter().served, limits=limit) for _ in range(2)]
    alice, elsewhere, state = await one.client("a"), await other.client("a"), {"k": "x" * 10_000}
    first, _ = [await alice.start("counter", state) for _ in range(2)]
    for client in (alice, elsewhere):
        assert refusal(await client.post(first.path + "3", json=state)) == EXCEEDED
    assert (await alice.get(first.path + "3")).status_code == 404
    await (await one.client("bob")).start("counter", state)
    await elsewhere.delete(first.path)
    await alice.start("counter", state)


async def test_heavy_turns_do_not_run_together(serve):
    counter = Counter()
    limits = {"conversation_bytes": 50_000, "state_bytes": 10_000}
    site = await serve(counter.served, limits=limits)
    alice, bob = await site.client("alice"), await site.client("bob")
    first, second, bobs = [await client.start("counter") for client in (alice, alice, bob)]
    counter.go.clear()
    running = asyncio.create_task(first.send("x" * 10_000))
    await until(lambda: counter.waiting)
    assert refusal(await second.send("x" * 10_000)) == (429, "queue_full")
    assert (await second.get()).json()["events"] == []
    assert await second.call("count") == {"count": 1}
    assert (await bobs.patch({"k": "x" * 9000})).status_code == 200
    counter.go.set()
    await running
    assert (await second.send("x" * 10_000)).status_code == 200


async def test_heavy_pages_of_events_are_shorter_and_miss_nothing(serve, monkeypatch):
    monkeypatch.setattr("filrouge.server.large_answers.PAGE_BYTES", 3000)
    monkeypatch.setattr("filrouge.server.large_answers.BATCH_EVENTS", 2)
    talk = await (await (await serve(Counter().served)).client("alice")).start("counter")
    for number in range(5):
        whole = (await talk.patch({"k": str(number) * 1000})).json()
    pages = [(await talk.get("/events")).json()]
    while before := pages[0]["next"]:
        pages.insert(0, (await talk.get("/events", before=before)).json())
    assert [len(page["events"]) for page in pages] == [2, 3]
    assert [event for page in pages for event in page["events"]] == whole["events"]


async def test_a_client_that_does_not_read_holds_up_only_itself(serve, monkeypatch):
    site = await serve(Counter().served, limits={"answers_at_once": 1, "requests_at_once": 2})
    alice, bob = await site.client("alice"), await site.client("bob")
    talk, content = await alice.start("counter"), bytes(range(256)) * 80_001
    await talk.upload("big", content)
    part = (await talk.get("/artifacts/big")).json()["inlineData"]
    assert base64.urlsafe_b64decode(part["data"]) == content
    monkeypatch.setattr("filrouge.server.request_guard.SILENCE_SECONDS", 1.5)
    async with alice.stream("GET", talk.path + "/artifacts/big"):
        waiting = [asyncio.create_task(alice.get("/me")) for _ in range(2)]
        assert refusal(await next(asyncio.as_completed(waiting))) == (429, "queue_full")
        assert (await bob.get("/me")).status_code == 200
        answers = await asyncio.gather(*waiting)  # once the server has given the first one up
    assert sorted(answer.status_code for answer in answers) == [200, 429]


async def test_a_failed_or_refused_file_leaves_nothing(serve, tmp_path, monkeypatch):
    class Crashing(Uploads):
        async def receive(self, upload):
            await upload.keep()
            raise OSError("No space left on device")

    (spool := tmp_path / "spool").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(spool))
    site = await serve(replace(Counter().served, uploads=Crashing))
    talk = await (await site.client("alice")).start("counter")
    assert refusal(await talk.upload("a", b"x")) == (500, "internal")
    notes = {"filename": "b", "artifact": {"text": "x"}, "customMetadata": {"k": "x" * 10_000}}
    assert refusal(await talk.post("/artifacts", notes)) == (413, "too_large")
    assert (await talk.get("/artifacts")).json() == [] == list(spool.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="it caps another process")
async def test_a_greedy_user_fits_under_a_cap_on_memory_and_processor_time(sqlite_url):
    async with Store(sqlite_url) as store:
        secrets = {name: (await tokens.create(store, name))[1] for name in ("greedy", "bob")}
    options = ["--only", "notes", "--max-conversation-mb", 10, "--max-state-mb", 3]
    with filrouge_server(sqlite_url, AGENTS, *options, "--max-history-mb", 15) as server:
        await server.ready()
        pid = server.process.pid
        used = int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        resource.prlimit(pid, resource.RLIMIT_DATA, (used * 1024 + 400_000_000,) * 2)
        resource.prlimit(pid, resource.RLIMIT_CPU, (60, 60))
        greedy, bob = (Client(server.url, *each) for each in secrets.items())
        async with greedy, bob:
            talk, bobs = await greedy.start("notes"), await bob.start("notes")
            await talk.upload("big", b"x" * 12_000_000)
            dense = json.dumps({"stateDelta": {"theme": [{}] * 15_000}})
            typed = {"Content-Type": "application/json"}
            answers = await asyncio.gather(
                *(talk.get("/artifacts/big") for _ in range(12)),
                *(greedy.patch(talk.path, content=dense, headers=typed) for _ in range(60)),
                *(greedy.post(f"{talk.path}{n}", json={"theme": "x" * 900_000}) for n in range(30)),
                bobs.patch({"theme": "dark"}),
            )
            assert {answer.status_code for answer in answers} == {200, 413, 429}, server.output
            assert answers[-1].json()["state"] == {"theme": "dark"}
    async with Store(sqlite_url) as store:
        sizes = await Scales(store, "notes", "greedy").all({})
    assert sum(size.total for size in sizes.values()) < 20_000_000
