import asyncio
import socket
import sys
from pathlib import Path

import duckdb
import pytest

from filrouge.apps.data import copies, sandbox, sandbox_worker
from filrouge.apps.data.reading import Job, ReadOptions, in_background
from filrouge.errors import InvalidInput

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"


@pytest.fixture
def tables(tmp_path, cache):
    (tmp_path / "a.csv").write_text("n,at\n1,2024-01-02 03:04:05\n2.50,\n")
    folder = cache / "data" / "ann" / "a"
    return {"a": copies.current_copy(folder, tmp_path / "a.csv", "a.csv", ReadOptions(), Job())}


@pytest.fixture
def locked(tables, tmp_path):
    views = {name: [copy.parquet, copy.select] for name, copy in tables.items()}
    request = {"tables": views, "memory_mb": 100, "spill": str(tmp_path / "spill")}
    with sandbox_worker.connect(request) as db:
        yield db


@pytest.fixture
def outside(tmp_path):
    """Statements that reach for a file and a server of this test's, which must stay untouched."""
    private = tmp_path / "private.csv"
    private.write_text("word\nhidden\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        yield [
            f"FROM '{private}'",
            f"SELECT (SELECT content FROM read_text('{private}'))",
            f"FROM query('FROM read_csv(''{private}'')')",
            f"SELECT (WITH \"{private}\" AS (SELECT 1) SELECT 1) FROM '{private}'",
            f"DESCRIBE FROM read_csv('{private}')",
            f"FROM glob('{tmp_path}/*')",
            f"FROM read_csv('{url}/a.csv')",
            f"COPY a TO '{private}'",
            f"ATTACH '{tmp_path}/new.db'",
            f"INSTALL httpfs FROM '{url}'",
            f"LOAD '{private}'",
            "SET enable_external_access = true",
        ]
        with pytest.raises(BlockingIOError):
            server.accept()
    assert private.read_text() == "word\nhidden\n" and not (tmp_path / "new.db").exists()


async def run(sql, tables):
    return await sandbox.run_sql(sql, tables, max_rows=100, max_characters=30_000)


def test_the_statement_check_holds_alone(locked, outside):
    others = ["DROP VIEW a", "SELECT 1; SELECT 2", "FROM duckdb_settings()", "FROM duckdb_views"]
    for sql in [*outside, *others, "SELECT current_setting('temp_directory')", ""]:
        with pytest.raises(sandbox_worker.Refused):
            sandbox_worker.check(locked, sql, {"a"})


def test_nothing_that_reads_the_catalogue_passes_the_check(locked):
    macros = locked.execute(
        "SELECT function_name FROM duckdb_functions() WHERE function_type = 'macro' "
        "AND regexp_matches(macro_definition, 'duckdb_|pragma_|current_setting|pg_get_')"
    ).fetchall()
    assert ("pg_get_viewdef",) in macros
    for sql in [
        *(f"SELECT {name}(1)" for (name,) in macros),
        "WITH views AS (SELECT 1) FROM information_schema.views",
        "WITH pg_settings AS (SELECT 1) FROM pg_catalog.pg_settings",
        "SUMMARIZE duckdb_views",
        "SHOW allowed_paths",
    ]:
        with pytest.raises(sandbox_worker.Refused):
            sandbox_worker.check(locked, sql, {"a"})


async def test_neither_a_view_nor_an_error_has_the_path_of_a_copy(tables, cache, monkeypatch):
    asked, ask = [], sandbox._ask
    monkeypatch.setattr(sandbox, "_ask", lambda *given: asked.append(given[0]) or ask(*given))
    Path(tables["a"].parquet).write_text("damaged")
    with pytest.raises(InvalidInput, match="parquet") as raised:
        await run("FROM a", tables)
    assert str(cache) not in f"{asked} {raised.value}"


def test_the_locked_engine_holds_alone(locked, outside):
    for sql in outside:
        with pytest.raises(duckdb.Error, match=r"(?i)permission|locked|extension"):
            locked.execute(sql)


def test_ordinary_analysis_passes_the_check(locked):
    for sql in [
        "WITH tables AS (FROM A) SELECT median(n) FROM tables, range(2) -- note",
        "SUMMARIZE a",
        "DESCRIBE a;",
        "SHOW a",
        "SHOW ALL TABLES",
        "FROM main.a",
        "PIVOT a ON n IN (1, 2) USING count(*)",
    ]:
        sandbox_worker.check(locked, sql, {"a"})
        assert locked.execute(sql).fetchall()


async def test_values_come_back_as_json(tables):
    sql = "SELECT *, n, 'nan'::DOUBLE, [n], \"at\"::TIMESTAMPTZ, repeat('x', 999) FROM a LIMIT 1"
    *cells, long = (await run(sql, tables))["rows"][0]
    assert cells == [1, "2024-01-02T03:04:05", 1, "nan", "[1]", "2024-01-02 03:04:05+00"]
    assert len(long) == 501


async def test_rows_and_characters_are_capped():
    many = await run("FROM range(1000000000000)", {})
    assert (len(many["rows"]), many["truncated"]) == (100, True)
    long = await run("SELECT repeat('x', 500) FROM range(100)", {})
    assert len(long["rows"]) < 60 and long["truncated"]


async def test_time_is_capped(monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 0.7)
    with pytest.raises(InvalidInput, match=r"limit of 0\.7 seconds"):
        await run(ENDLESS, {})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the process's limit")
async def test_memory_is_capped():
    with pytest.raises(InvalidInput, match="memory"):
        await run("SELECT md5(repeat('x', 1500000000))", {})


async def test_cancelling_stops_a_reading(tmp_path):
    started = asyncio.Event()

    def endless(job):
        with job.connected(tmp_path):
            job.step(0, 1)
            job.run(ENDLESS)

    task = asyncio.ensure_future(in_background(endless, lambda _: started.set()))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
