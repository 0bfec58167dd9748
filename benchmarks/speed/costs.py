"""How cost grows with what a conversation holds, at one and at ten times the size."""

import functools
import random
import statistics
from pathlib import Path
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.tools import FunctionTool, ToolContext

from benchmarks.speed.on_adk import Filrouge, InstantModel, ids
from benchmarks.speed.workloads import Bench, Samples, interleave
from filrouge import ConversationRunner, Store, atomic
from filrouge.store.service import engine_of

BACKENDS = "SQLite", "PostgreSQL"
TURNS = 20, 200

Table = dict[str, tuple[float, float]]  # a figure at each of the two sizes


def _one_key(prefix: str, size: int) -> dict[str, Any]:
    return {f"{prefix}list": [{"id": n, "name": "product name"} for n in range(15_000 * size)]}


def _many_keys(prefix: str, size: int) -> dict[str, Any]:
    return {f"{prefix}k{n}": n for n in range(2_000 * size)}


async def untouched_state(bench: Bench) -> Table:
    """A turn beside state that it does not touch, against a turn with none"""
    kinds = {
        "one `app:` key of 0.5 or 5 MB": functools.partial(_one_key, "app:"),
        "2,000 or 20,000 `app:` keys": functools.partial(_many_keys, "app:"),
        "2,000 or 20,000 session keys": functools.partial(_many_keys, ""),
    }
    states = {(kind, size): make(size) for kind, make in kinds.items() for size in (1, 10)}
    table = {}
    for backend in BACKENDS:
        contenders, steps = [], {}
        for case, state in {"none": {}, **states}.items():
            contenders.append(contender := Filrouge(bench.location(backend), "auto"))
            await contender.service.create_session(**ids("one"), state=state)
            await contender.turn("one")
            steps[case] = functools.partial(contender.turn, "one")
        samples: Samples = await interleave(steps, bench.times(8), run=4)
        median = {case: statistics.median(times) for case, times in samples.items()}
        for kind in kinds:
            small, large = (median[kind, size] / median["none"] for size in (1, 10))
            table[f"{kind}, {backend}"] = small, large
        for contender in contenders:
            await contender.close()
    return table


@atomic("user:notes")
def add_note(tool_context: ToolContext) -> dict[str, bool]:
    """Add a note of 1 kB, which no compression can shorten much."""
    notes = tool_context.state.get("user:notes", [])
    tool_context.state["user:notes"] = [*notes, random.Random(len(notes)).randbytes(500).hex()]
    return {"saved": True}


def delete_all() -> dict[str, bool]:
    """Needs an approval."""
    return {"deleted": True}


AGENT = LlmAgent(
    name="agent",
    model=InstantModel(),
    tools=[add_note, FunctionTool(delete_all, require_confirmation=True)],
)


async def _size(bench: Bench, location: str, calls: int) -> int:
    """After these calls. PostgreSQL keeps old rows until a vacuum, so it gets one."""
    async with Store(location) as store:
        conversation = ConversationRunner(AGENT, store=store, **ids("one"))
        await conversation.state()
        for _ in range(calls):
            await conversation.call("add_note")
    if not location.startswith("postgresql"):
        return Path(location).stat().st_size
    name = location.rpartition("/")[2]
    bench.postgres.sql("VACUUM FULL", name)
    query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    return int(bench.postgres.sql(query, name))


async def growing_list(bench: Bench) -> Table:
    """Growth of the store over 20 and 200 turns that each add 1 kB to a list, in kB"""
    table = {}
    for backend in BACKENDS:
        empty, small, large = [await _size(bench, bench.location(backend), n) for n in (0, *TURNS)]
        table[backend] = (small - empty) / 1000, (large - empty) / 1000
    return table


async def unanswered_approvals(bench: Bench) -> Table:
    """What each event rewrites with 50 and 500 unanswered approvals, in kB"""
    table = {}
    for backend in BACKENDS:
        async with Store(bench.location(backend)) as store:
            conversation, sizes = ConversationRunner(AGENT, store=store, window_events=0), []
            for calls in 50, 450:
                for _ in range(calls):
                    await conversation.call("delete_all")
                (row,) = await engine_of(store).db.fetch("SELECT marks FROM filrouge_sessions")
                sizes.append(len(row["marks"]) / 1000)
            assert len(await conversation.pending()) == 500
        table[backend] = sizes[0], sizes[1]
    return table
