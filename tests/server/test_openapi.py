"""Schemathesis sends what the OpenAPI document allows, and what it forbids."""

import asyncio
import os
import sys
from dataclasses import replace

from filrouge.apps.diligence import demo
from filrouge.apps.diligence.agent import build_app
from filrouge.server.config import Config
from filrouge.server.loading import load_served
from tests.server.processes import AGENTS

# For every phase, which takes a minute: FILROUGE_SCHEMATHESIS="--max-examples 40"
EFFORT = os.environ.get("FILROUGE_SCHEMATHESIS", "--phases fuzzing --max-examples 8")
# Fixed names make most requests reach a real conversation, not stop at 404.
SETTINGS = """
[[operations]]
include-path-regex = "^/run|/tools/"
# An Idempotency-Key that is drawn twice.
checks.positive_data_acceptance.expected-statuses = ["2xx", "400", "403", "404", "409", "422"]

[[operations]]
include-path-regex = "^/apps/"
exclude-method = "DELETE"
parameters = { app_name = "notes", user_id = "alice", session_id = "s1", tool = "note" }

[[operations]]
include-path-regex = "^/run"
parameters = { "body.appName" = "notes", "body.userId" = "alice", "body.sessionId" = "s1" }

[checks]
# A request can fit the schema and still name a key, cursor or file that is not allowed.
positive_data_acceptance.expected-statuses = ["2xx", "400", "403", "404", "409"]
negative_data_rejection.expected-statuses = ["400", "403", "404", "405", "415", "422"]
"""


async def test_the_server_keeps_to_its_document(serve, tmp_path):
    apps = load_served(Config("", folders=(str(AGENTS),)))
    apps["diligence"] = replace(apps["diligence"], app=build_app(sources=demo.sources()))  # offline
    site = await serve(*apps.values(), limits={"requests_per_minute": 10**6})
    alice = await site.client("alice")
    await (await alice.start("notes", session_id="s1")).send("milk")
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    run = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"),
        *("--header", f"Authorization: {alice.headers['authorization']}"),
        *("--checks", "all", "--seed", "1", *EFFORT.split()),
        *("--generation-database", "none", "--suppress-health-check", "all", "--no-color"),
        *("--request-timeout", "60"),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = (await run.communicate())[0].decode()
    print(output)
    assert run.returncode == 0 and "passed" in output
