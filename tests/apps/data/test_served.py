"""The analyst on a server: what an upload may take, and what stays of it."""

import asyncio
import shutil
import sys

import duckdb
import pytest

from filrouge.apps.data import sandbox
from filrouge.apps.data.reading import Job, ReadOptions, confined
from filrouge.apps.data.reading.confined import Allowance, profile_confined
from filrouge.apps.data.storage import DATA
from filrouge.errors import InvalidInput
from tests.apps.data.workbooks import workbook
from tests.server.serving import installed_app, refusal, site, until

NUMBERS = "FROM range({})"


def parquet(tmp_path, select):
    path = tmp_path / "small.parquet"
    duckdb.execute(f"COPY ({select}) TO '{path}' (PARQUET_VERSION v2, COMPRESSION zstd)")
    assert path.stat().st_size < 50_000
    return path


async def leftovers(server, talk, cache):
    files = list(cache.glob("data/*/*"))
    rows = await DATA.fetch(server.store, "SELECT * FROM data_files")
    return files + rows + (await talk.get("/uploads")).json()


@pytest.mark.parametrize(
    ("select", "allowance", "cause"),
    [
        (NUMBERS.format(8_000_000), Allowance(60, 10**6), "limit of 1 MB"),
        (NUMBERS.format(10), Allowance(0.01, 10**9), "limit of 0.01 seconds"),
        pytest.param(
            "SELECT repeat('x', 60000000) AS text",
            Allowance(60, 10**9),
            "memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it"),
        ),
    ],
    ids=["disk", "time", "memory"],
)
def test_a_reading_is_killed_at_its_limits(tmp_path, monkeypatch, select, allowance, cause):
    if cause == "memory":
        monkeypatch.setattr(confined, "MEMORY_MB", 200)
    path = parquet(tmp_path, select)
    with pytest.raises(InvalidInput, match=cause):
        profile_confined(
            path, path.name, ReadOptions(), Job(), tmp_path / "copy", allowance=allowance
        )
    assert list(tmp_path.iterdir()) == [path]


async def test_typed_copies_keep_to_the_quota_together(sqlite_url, tmp_path, cache):
    content = parquet(tmp_path, NUMBERS.format(150_000)).read_bytes()
    async with site(sqlite_url, installed_app("data"), limits={"stored_bytes": 10**6}) as server:
        talk = await (await server.client("alice")).start("data")
        assert (await talk.upload("a.parquet", content)).status_code == 200
        refused = await talk.upload("b.parquet", content)
        assert refusal(refused) == (400, "invalid_input") and "limit of 1 MB" in refused.text
        whole = await talk.post("/export", {"format": "csv", "sql": "FROM range(1000000000)"})
        assert refusal(whole) == (400, "invalid_input") and "limit of 1 MB" in whole.text
        assert await talk.call("remove_dataset", name="a") == {"removed": "a.parquet"}
        assert await leftovers(server, talk, cache) == []


async def test_sheets_follow_their_workbook_and_its_upload_goes_with_the_last(db_url, cache):
    def book(rate):
        return workbook(
            Sales=[["shop", "n"], ["a", 2], ["a", 3]], Rates=[["shop", "r"], ["a", rate]]
        )

    async with site(db_url, installed_app("data")) as server:
        talk = await (await server.client("alice")).start("data")
        await talk.upload("book.xlsx", book(10))
        assert (await talk.call("open_sheet", sheet="2"))["name"] == "book.xlsx [Rates]"
        await talk.upload("book.xlsx", book(100))
        sql = "SELECT sum(n * r) AS total FROM book JOIN book_rates USING (shop)"
        assert (await talk.call("remove_dataset", name=""))["error"]

        shutil.rmtree(cache)  # as on another server
        wanted = {"format": "csv", "sql": sql}
        assert (await talk.post("/export", wanted)).content == b"\xef\xbb\xbftotal\n500\n"
        stranger = talk.through(await server.client("bob"))
        assert refusal(await stranger.post("/export", wanted)) == (403, "forbidden")

        await talk.call("remove_dataset", name="book.xlsx")
        assert (await talk.call("dataset_profile"))["columns"][1]["sum"] == 100
        await talk.call("remove_dataset", name="book_rates")
        assert await leftovers(server, talk, cache) == []


async def test_a_users_queries_leave_places_to_the_others(sqlite_url, monkeypatch):
    running, release = [], asyncio.Event()

    async def ask(request, scratch):
        running.append(request["sql"])
        if request["sql"] == "slow":
            await release.wait()
        return {}

    monkeypatch.setattr(sandbox, "_ask", ask)
    async with site(sqlite_url, installed_app("data")) as server:
        alice, bob = await server.client("alice"), await server.client("bob")
        talks = [await alice.start("data") for _ in range(sandbox.AT_ONCE + 1)]
        slow = asyncio.gather(*(talk.call("query", sql="slow") for talk in talks))
        try:
            await until(lambda: running)
            async with asyncio.timeout(30):
                for _ in range(3):
                    await (await bob.start("data")).call("query", sql="quick")
            assert running == ["slow", "quick", "quick", "quick"]
        finally:
            release.set()
            await slow
