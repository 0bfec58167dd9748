"""Files are in the database: every server has them, and they go when their owner does."""

import asyncio
import base64

from filrouge.server.files import CHUNK_BYTES
from tests.server.agents_in_code import Counter


async def rows(site):
    tables = ("server_files", "server_chunks")
    return [
        len(await site.server.store._engine.db.fetch(f"SELECT 1 FROM {table}")) for table in tables
    ]


async def test_an_agent_reads_an_upload_as_an_artifact(serve, db_url):
    site = await serve(Counter().served, db=db_url)
    talk = await (await site.client("alice")).start("counter")
    text = "é" * CHUNK_BYTES + "end"
    await asyncio.gather(*(talk.upload("a.txt", b"%d" % number) for number in range(3)))
    assert (await talk.upload("a.txt", text.encode())).json()["version"] == 3
    assert await talk.call("read", name="a.txt") == {"text": text}
    stranger = await (await site.client("bob")).start("counter", session_id=talk.id)
    assert (await stranger.get("/artifacts/a.txt")).status_code == 404
    await talk.client.delete(talk.path)
    assert await rows(site) == [0, 0]


async def test_an_upload_with_no_useful_type_gets_its_names(serve):
    talk = await (await (await serve(Counter().served)).client("alice")).start("counter")
    for name, declared, kept in [
        ("a.pdf", "application/x-www-form-urlencoded", "application/pdf"),
        ("b.pdf", "text/plain", "text/plain"),
        ("c.pdf.gz", "", "application/octet-stream"),
    ]:
        headers = {"Content-Type": declared}
        await talk.post(f"/uploads?name={name}", content=b"x", headers=headers)
        assert (await talk.get(f"/artifacts/{name}")).json()["inlineData"]["mimeType"] == kept


async def test_a_users_export_has_their_files_and_no_one_elses(serve):
    site = await serve(Counter().served)
    content = b"x" * CHUNK_BYTES + b"end"
    for user, sent in [("alice", content), ("bob", b"other")]:
        await (await (await site.client(user)).start("counter")).upload("a.txt", sent)
    tables = (await site.store.export_user(app_name="counter", user_id="alice"))["tables"]
    chunks = sorted(tables["server_chunks"], key=lambda chunk: chunk["position"])
    assert [file["name"] for file in tables["server_files"]] == ["a.txt"]
    assert base64.b64decode("".join(chunk["base64"] for chunk in chunks)) == content


async def test_the_files_of_a_conversation_deleted_from_elsewhere_are_swept(serve):
    site = await serve(Counter().served)
    alice = await site.client("alice")
    gone, kept = await alice.start("counter"), await alice.start("counter")
    for talk in (gone, kept):
        await talk.upload("a.txt", b"x")
    await gone.post("/artifacts", {"filename": "user:b.txt", "artifact": {"text": "x"}})
    await site.store.delete_session(app_name="counter", user_id="alice", session_id=gone.id)
    await site.server.sweep()
    assert await rows(site) == [2, 2]
    assert (await kept.get("/artifacts")).json() == ["a.txt", "user:b.txt"]


async def test_a_dataset_follows_its_user_to_another_machine_until_they_are_erased(
    serve, postgres_url, tmp_path, monkeypatch
):
    first = await serve(db=postgres_url, only=("data",))
    talk = await (await first.client("alice")).start("data")
    assert (await talk.upload("sales.csv", b"amount\n10\n32\n")).status_code == 200

    (tmp_path / "cache").rename(tmp_path / "out of reach")
    monkeypatch.setenv("FILROUGE_CACHE", str(cache := tmp_path / "another disk"))
    second = await serve(db=postgres_url, only=("data",))
    talk = talk.through(await second.client("alice"))
    result = await talk.call("query", sql="SELECT sum(amount) FROM sales")
    assert (result["rows"], result["notices"]) == ([[42]], [])

    await second.server.sweep()
    assert list(cache.rglob("*.csv"))
    await first.store.erase_user(app_name="data", user_id="alice")
    await second.server.sweep()
    assert await rows(second) == [0, 0]
    assert [path for path in cache.rglob("*") if path.is_file()] == []
