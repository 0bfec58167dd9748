"""`filrouge serve` as an operator runs it."""

import asyncio
import re
import signal
import socket

import httpx
import pytest

from benchmarks.serve import FAULTS, Load, make_tokens
from filrouge import Store
from tests.server.processes import AGENTS, filrouge_server
from tests.server.serving import Client, until


def refuses_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) != 0


@pytest.mark.parametrize(
    ("workers", "stop", "exit_code"),
    [(1, signal.SIGTERM, 0), (2, signal.SIGTERM, 0), (2, signal.SIGKILL, -signal.SIGKILL)],
    ids=["SIGTERM", "SIGTERM with workers", "their supervisor is killed"],
)
async def test_stopping_frees_the_port_and_lets_turns_finish(
    sqlite_url, tmp_path, workers, stop, exit_code
):
    options = AGENTS, "--only", "notes", "--user", "alice", "--workers", workers
    with filrouge_server(sqlite_url, *options) as server:
        await server.ready()
        (token,) = re.findall(rf"Sign in as alice: {server.url}/#token=(\S+)", server.output)
        async with Client(server.url, "alice", token) as alice:
            waited, left = await alice.start("notes"), await alice.start("notes")
            async with alice.stream("POST", "/run_sse", json=waited.body("slowly")) as stream:
                async with alice.stream("POST", "/run_sse", json=left.body("slowly")):
                    pass
                server.process.send_signal(stop)
                await until(lambda: refuses_connections(server.url))
                (tmp_path / "go").touch()
                assert b"I noted slowly." in await stream.aread()
        await until(lambda: server.process.poll() is not None)
        assert server.process.returncode == exit_code, server.output
        names = {"app_name": "notes", "user_id": "alice", "session_id": left.id}
        async with Store(sqlite_url) as store, asyncio.timeout(30):
            while "reply" not in (state := (await store.get_session(**names)).state):
                assert stop == signal.SIGKILL  # else the server waited for it
                await asyncio.sleep(0.02)
        assert state["reply"] == "I noted slowly."
        assert "Traceback" not in server.output


async def test_killing_one_of_two_servers_loses_nothing_and_repeats_nothing(postgres_url):
    secrets = await make_tokens(postgres_url, [f"user{number}" for number in range(30)])
    options, env = (AGENTS, "--only", "notes"), {"NOTES_DELAY": "0.05"}
    with (
        filrouge_server(postgres_url, *options, env=env) as first,
        filrouge_server(postgres_url, *options, env=env) as second,
    ):
        servers = await asyncio.gather(first.ready(), second.ready())
        outcome = await Load(servers, secrets, turns=4, kill=True).run()
        assert first.process.returncode == -signal.SIGKILL
        assert "#token=" not in second.output
    assert outcome["retried"] > 0
    assert outcome["acknowledged"] == 120
    assert {fault: outcome[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
