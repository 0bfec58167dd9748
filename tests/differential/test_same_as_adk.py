"""Guarantee W7: generated agents give the same events, requests and state under both runners.

`FILROUGE_SEEDS=500` tries more agents. docs/adk-differences.md lists what they keep clear of.
"""

import json
import os
import re

import pytest
from google.adk.runners import Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types

from filrouge import Store
from tests.differential.agents import TURNS, build
from tests.support.agents import IDS, talk

SEEDS = range(int(os.environ.get("FILROUGE_SEEDS", "12")))
GENERATED_ID = re.compile(r"(adk-|e-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def plain(model, **options):
    return json.loads(GENERATED_ID.sub("ID", model.model_dump_json(exclude_none=True, **options)))


def observed(events, models, state):
    """Parallel branches interleave freely, so each is compared by itself."""
    branches = {}
    for event in map(plain, events):
        del event["timestamp"]
        branches.setdefault(event.get("branch"), []).append(event)
    requests = [[plain(r, include={"contents", "config"}) for r in m.requests] for m in models]
    return {"state": state, "requests": requests, "events": branches}


async def under_adk(seed, path):
    root, models, state = build(seed)
    service = SqliteSessionService(str(path))
    await service.create_session(state=state, **IDS)
    async with Runner(node=root, app_name="app", session_service=service) as runner:
        for number in range(TURNS):
            message = types.UserContent(f"message {number}")
            async for _ in runner.run_async(user_id="u", session_id="s", new_message=message):
                pass
    session = await service.get_session(**IDS)
    return observed(session.events, models, session.state)


async def under_filrouge(seed, url):
    root, models, state = build(seed)
    async with Store(url) as store, talk(root, store, state=state) as conv:
        for number in range(TURNS):
            assert (await conv.turn(f"message {number}")).conflicts == []
    async with Store(url) as store:  # what was stored, and not what is cached
        session = await store.get_session(**IDS)
    return observed(session.events, models, session.state)


def differences(theirs, ours, place=""):
    if isinstance(theirs, list) and isinstance(ours, list):
        theirs, ours = dict(enumerate(theirs)), dict(enumerate(ours))
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs | ours:
            yield from differences(theirs.get(key, ...), ours.get(key, ...), f"{place}/{key}")
    elif theirs != ours:
        yield f"{place}: ADK {theirs!r}, filrouge {ours!r}"


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize("seed", SEEDS)
async def test_a_generated_agent(seed, request, tmp_path, quiet_adk_sqlite):
    url = request.getfixturevalue("postgres_url" if seed % 5 == 4 else "sqlite_url")
    theirs, ours = await under_adk(seed, tmp_path / "adk.db"), await under_filrouge(seed, url)
    assert theirs["events"]
    if found := list(differences(theirs, ours)):
        pytest.fail("\n".join(found[:5]))
