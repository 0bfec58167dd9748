"""The real `adk run`, `adk web` and `adk api_server`, on a Store and with StateGuard."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

import filrouge.apps
from filrouge import Store
from filrouge.cli import cli
from tests.models.wire import Call

ADK = [sys.executable, "-m", "google.adk.cli"]
APPS = Path(filrouge.apps.__file__).parent
APPLICATIONS = ["data", "diligence", "shop", "tutor"]
MORE_TOOLS = Path(__file__).with_name("more_tools.py").read_text()


@pytest.fixture
def folder(server):
    """What `filrouge init` writes, with more tools, and a model that obeys."""
    assert CliRunner().invoke(cli, ["init", "helper"]).exit_code == 0
    with open("helper/agent.py", "a") as agent:
        agent.write(MORE_TOOLS)
    Path("helper/.env").write_text(f"MODEL={server.url}")
    server.replies = [obey]
    return "helper"


def obey(body):
    """Make the calls that the user lists in JSON."""
    last = body["messages"][-1]
    # The agent's changing instruction shares the message, and comes first.
    if last["role"] == "user" and (typed := last["content"].splitlines()[-1]).startswith("["):
        return [Call(name, args) for name, args in json.loads(typed)]
    return "Done."


@contextmanager
def serving(*arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [*ADK, *map(str, arguments), "--port", str(port), "--no-reload"]
    command += ["--artifact_service_uri", "memory://"]
    with (
        open("adk.log", "w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=120, headers={"Connection": "close"}
        ) as client,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/health")
                    break
                time.sleep(0.1)
            assert process.poll() is None, Path("adk.log").read_text()
            yield Api(client)
        finally:
            process.kill()


class Api:
    def __init__(self, client):
        self.client = client

    def start(self, session, user="ada", app="helper", **state):
        body = {"session_id": session, "state": state}
        self.client.post(f"/apps/{app}/users/{user}/sessions", json=body).raise_for_status()

    def send(self, session, part, user="ada", app="helper"):
        body = {"app_name": app, "user_id": user, "session_id": session}
        return self.client.post(
            "/run", json=body | {"new_message": {"role": "user", "parts": [part]}}
        )

    def call(self, session, *calls):
        return self.send(session, {"text": json.dumps(calls)})

    def approve(self, session, response):
        parts = [part for event in response.json() for part in event["content"]["parts"]]
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        answer = {"id": calls[-1]["id"], "name": calls[-1]["name"], "response": {"confirmed": True}}
        return self.send(session, {"functionResponse": answer})

    def state(self, session, user="ada"):
        return self.client.get(f"/apps/helper/users/{user}/sessions/{session}").json()["state"]


def results(response):
    events = response.raise_for_status().json()
    parts = [part for event in events for part in event.get("content", {}).get("parts", [])]
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def stored(db, app, user):
    async def read():
        async with Store(db) as store:
            return (await store.list_sessions(app_name=app, user_id=user)).sessions

    return asyncio.run(read())


def adk_run(path, lines):
    command = [*ADK, "run", str(path), "--artifact_service_uri", "memory://"]
    result = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=150)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_adk_run_uses_the_commands_database_with_no_option(folder):
    os.environ.pop("FILROUGE_DB", None)
    os.environ.update(HOME=os.getcwd(), XDG_DATA_HOME=os.getcwd())
    output = adk_run(folder, '[["remember", {"note": "Likes tea"}]]\nexit\n')
    assert "[assistant]: Done." in output
    chat = CliRunner().invoke(cli, ["chat", folder, "--user", "test_user"], input="/state")
    assert "Likes tea" in chat.stdout


def test_the_guarantees_under_adk_api_server_and_adk_web(folder, server):
    with serving("api_server", folder, "--session_service_uri", "sqlite:///adk.db") as api:
        sessions = [f"s{number}" for number in range(6)]
        for session in sessions:
            api.start(session)

        def together(tool, args):
            with ThreadPoolExecutor(len(sessions)) as pool:
                return list(pool.map(lambda s: results(api.call(s, [tool, args]))[0], sessions))

        # W1: a write is counted or refused, never lost.
        counted = [result for result in together("count", {}) if "error" not in result]
        assert api.state("s0")["user:count"] == len(counted) < len(sessions)

        # W2: atomic calls wait for each other.
        together("count_atomically", {})
        assert api.state("s0")["user:atomic"] == len(sessions)

        # W3: the calls of one reply run in order.
        api.start("cart", cart={"a": 1, "b": 1})
        results(api.call("cart", ["remove", {"sku": "a"}], ["remove", {"sku": "b"}]))
        assert api.state("cart")["cart"] == {}

        # W4: a call that raises writes nothing.
        assert results(api.call("cart", ["half", {}])) == [{"error": "handled"}]
        assert "half" not in api.state("cart")

        # W5: an approval is void once the keys have changed, and works otherwise.
        request = api.call("cart", ["order", {}])
        results(api.call("cart", ["add", {"sku": "c"}]))
        assert "error" in results(api.approve("cart", request))[0]
        request = api.call("cart", ["order", {}])
        assert results(api.approve("cart", request)) == [{"ordered": ["c"]}]
        api.approve("cart", request)
        assert api.state("cart")["orders"] == 1

        # Not T1: two turns at once on one conversation are not queued.
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda _: api.call("s1", ["count", {}]), range(2))
        assert sorted(answer.is_success for answer in answers) == [False, True]

        # M2: another user shares nothing.
        api.start("s0", user="bob")
        assert api.state("s0", user="bob") == {}

    # M1, M5: all of it is there after kill -9.
    with serving("web", folder, "--session_service_uri", "filrouge:///adk.db") as api:
        assert api.client.get("/dev-ui/").status_code == 200
        assert api.state("s0")["user:atomic"] == len(sessions)
        api.send("cart", {"text": "And now?"}).raise_for_status()
        assert "remove" in str(server.requests[-1].body["messages"])
        assert results(api.call("s0", ["remember", {"note": "Likes tea"}])) == [{"notes": 1}]


def test_adk_web_opens_the_four_applications(server):
    os.environ.update(MODEL=server.url, FILROUGE_DB="apps.db")
    with serving("web", APPS) as api:
        assert set(api.client.get("/list-apps").json()) >= set(APPLICATIONS)
        for app in APPLICATIONS:
            api.start("s", app=app)
            # For diligence, an identifier with a wrong checksum: no register is asked.
            assert api.send("s", {"text": "123456789"}, app=app).raise_for_status().json()
            assert stored("apps.db", app, "ada")


def test_adk_run_opens_an_application(server):
    os.environ.update(MODEL=server.url, FILROUGE_DB="apps.db")
    assert "Hello there." in adk_run(APPS / "shop", "Hello\nexit\n")
    assert stored("apps.db", "shop", "test_user")


def test_every_services_file_is_the_one_that_init_writes(folder):
    expected = Path(folder, "services.yaml").read_text()
    for name in ["", *APPLICATIONS]:
        assert (APPS / name / "services.yaml").read_text() == expected
