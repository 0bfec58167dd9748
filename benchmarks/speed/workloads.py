"""Each workload returns samples by contender. Contenders take turns, so they share the noise."""

import asyncio
import contextlib
import functools
import gc
import random
import resource
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.speed.on_adk import Adk, AtomicFilrouge, Filrouge, ids, past_events
from benchmarks.speed.prompt_cache import PromptCache, watching
from benchmarks.speed.rivals import AgentsSdk, LangGraph
from benchmarks.speed.script import EVENTS_PER_TURN
from tests.support.postgres import Postgres

Samples = dict[str, list[float]]
Step = Callable[[], Awaitable[object]]
WINDOW = 200
RUN = 20

SQLITE = {
    "filrouge, SQLite": Filrouge,
    "ADK, SQLite": Adk,
    "LangGraph, SQLite": LangGraph,
    "Agents SDK, SQLite": AgentsSdk,
}
POSTGRES = {"filrouge, PostgreSQL": Filrouge, "ADK, PostgreSQL": Adk}
ATOMIC = {f"filrouge with @atomic, {db}": AtomicFilrouge for db in ("SQLite", "PostgreSQL")}
ALL = SQLITE | POSTGRES | {"ADK, no storage": Adk}
ON_ADK = {name: kind for name, kind in (SQLITE | POSTGRES).items() if issubclass(kind, Adk)}


@dataclass
class Bench:
    folder: Path
    postgres: Postgres
    scale: float

    def times(self, count: int) -> int:
        return max(round(count * self.scale), 2)

    def location(self, name: str) -> str | None:
        if name.endswith("PostgreSQL"):
            return self.postgres.new_database()
        return str(self.folder / f"{uuid.uuid4()}.db") if name.endswith("SQLite") else None

    @contextlib.asynccontextmanager
    async def contenders(
        self, kinds: dict[str, Any], window: int | str | None = "default"
    ) -> AsyncIterator[dict[str, Any]]:
        async with contextlib.AsyncExitStack() as stack:
            found = {}
            for name, kind in kinds.items():
                default = "auto" if issubclass(kind, Filrouge) else None
                found[name] = kind(self.location(name), default if window == "default" else window)
                stack.push_async_callback(found[name].close)
                await found[name].turn(await found[name].start())  # imports, tables, connections
            yield found


async def interleave(
    steps: dict[str, Step], rounds: int, into: Samples | None = None, *, run: int = 1
) -> Samples:
    """In each round, in a new order, every contender takes `run` steps in a row."""
    samples = {} if into is None else into
    # One contender must not pay for sweeping what the others hold in memory.
    gc.collect()
    gc.freeze()
    for _ in range(rounds):
        for name in random.sample(list(steps), len(steps)):
            for _ in range(run):
                start = time.perf_counter()
                await steps[name]()
                samples.setdefault(name, []).append((time.perf_counter() - start) * 1000)
    gc.unfreeze()
    return {name: samples[name] for name in steps}


async def _turns(contenders: dict[str, Any], events: int) -> dict[str, Step]:
    return {
        name: functools.partial(contender.turn, await contender.start(events))
        for name, contender in contenders.items()
    }


async def short_turns(bench: Bench) -> Samples:
    """A turn with 0 to 100 prior events, in ms"""
    samples: Samples = {}
    async with bench.contenders(ALL | ATOMIC) as contenders:
        for _ in range(bench.times(12)):
            samples = await interleave(await _turns(contenders, 0), 1, samples, run=26)
    return samples


async def concurrent(bench: Bench) -> Samples:
    """64 conversations at once, 10 turns each, in turns per second"""

    async def converse(contender: Any, name: str) -> None:
        for _ in range(10):
            await contender.turn(name)

    async def crowd(contender: Any, names: list[str]) -> None:
        await asyncio.gather(*(converse(contender, name) for name in names))

    samples: Samples = {}
    async with bench.contenders(ALL) as contenders:
        for _ in range(bench.times(3)):
            steps = {
                name: functools.partial(crowd, each, [await each.start() for _ in range(64)])
                for name, each in contenders.items()
            }
            samples = await interleave(steps, 1, samples)
    return {name: [640_000 / ms for ms in times] for name, times in samples.items()}


async def appends(bench: Bench) -> Samples:
    """`append_event`, in ms"""
    rounds = bench.times(50)

    async def appender(contender: Any) -> Step:
        session = await contender.service.get_session(**ids(await contender.start()))
        events = past_events(rounds * RUN)
        for count, result in enumerate(events[2::EVENTS_PER_TURN]):
            result.actions.state_delta["count"] = count
        pending = iter(events)
        return lambda: contender.service.append_event(session, next(pending))

    async with bench.contenders(ON_ADK) as contenders:
        steps = {name: await appender(each) for name, each in contenders.items()}
        return await interleave(steps, rounds, run=RUN)


async def reads(bench: Bench) -> Samples:
    """Repeated `get_session` of 1,000 events, in ms"""
    async with bench.contenders(ON_ADK) as contenders:
        steps = {
            name: functools.partial(each.service.get_session, **ids(await each.start(1000)))
            for name, each in contenders.items()
        }
        await interleave(steps, 1)
        return await interleave(steps, bench.times(8), run=RUN)


async def flatness(bench: Bench) -> Samples:
    """filrouge's turn by prior events, default window, in ms"""
    samples: Samples = {}
    async with bench.contenders({n: k for n, k in ON_ADK.items() if k is Filrouge}) as contenders:
        long = {name: await each.start(10_000) for name, each in contenders.items()}
        for _ in range(bench.times(60)):
            for name, each in contenders.items():
                for state in "warm", "after a restart":
                    # A new one each time: with exactly 200 events, nothing is left out to recall.
                    short = await each.start(WINDOW - EVENTS_PER_TURN)
                    await each.turn(short)
                    if state != "warm":
                        await each.restart()
                    steps = {
                        f"{name}, {state}, 200": functools.partial(each.turn, short),
                        f"{name}, {state}, 10,000": functools.partial(each.turn, long[name]),
                    }
                    await interleave(steps, 1, samples)
    return dict(sorted(samples.items(), key=lambda item: item[0].replace("10,", "9")))


async def by_length(bench: Bench, events: int, window: int | None) -> Samples:
    async with bench.contenders(ALL, window) as contenders:
        steps = await _turns(contenders, events)
        await interleave(steps, 1)
        return await interleave(steps, bench.times(20 if events < 10_000 else 7))


async def fresh_tokens(
    bench: Bench, window: int | str, *, counts_recalled: bool
) -> dict[str, tuple[float, float]]:
    """Over turns 100 to 300, the mean tokens that a turn sends, and those that no cache holds."""
    means = {}
    kinds = {"filrouge, SQLite": Filrouge} if window == "auto" else SQLITE
    async with bench.contenders(kinds, window) as contenders:
        for name, contender in contenders.items():
            conversation = await contender.start(98 * EVENTS_PER_TURN)
            token = watching.set(cache := PromptCache(counts_recalled=counts_recalled))
            await contender.turn(conversation)
            cache.tokens = cache.fresh_tokens = 0
            for _ in range(turns := bench.times(200)):
                await contender.turn(conversation)
            watching.reset(token)
            means[name] = cache.tokens / turns, cache.fresh_tokens / turns
    return means


async def disk(bench: Bench) -> Samples:
    """Growth of the SQLite file over 20 conversations of 25 turns, in KB per turn"""
    async with bench.contenders(SQLITE) as empty, bench.contenders(SQLITE) as full:
        for contender in full.values():
            for _ in range(20):
                name = await contender.start()
                for _ in range(25):
                    await contender.turn(name)

    def size(contender: Any) -> int:
        return sum(f.stat().st_size for f in bench.folder.glob(f"{Path(contender.location).name}*"))

    return {name: [(size(full[name]) - size(empty[name])) / 500 / 1000] for name in SQLITE}


async def memory(bench: Bench) -> Samples:
    """Peak memory of the process, in MB, by conversations of one turn"""
    samples, step = {}, bench.times(40)
    async with bench.contenders({"filrouge, SQLite": Filrouge}) as contenders:
        (contender,) = contenders.values()
        for batch in range(5 * step + 1):
            if batch % step == 0:
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                samples[f"{batch * 50:,} conversations"] = [peak * 1024 / 1e6]
            await asyncio.gather(*(contender.turn(str(uuid.uuid4())) for _ in range(50)))
    return samples
