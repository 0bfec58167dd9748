"""Builds a random agent from a seed. Every choice is made up front, so two builds act alike."""

import asyncio
import dataclasses
import datetime
import enum
import itertools
import random

from google.adk.agents import Context, LlmAgent, LoopAgent, ParallelAgent, SequentialAgent
from google.adk.tools.agent_tool import AgentTool
from google.adk.workflow import FunctionNode, Workflow
from pydantic import BaseModel

from filrouge.testing import ScriptedModel, call

SCOPES = "", "user:", "app:", "temp:"
CALLBACKS = (
    "before_agent",
    "after_agent",
    "before_model",
    "after_model",
    "before_tool",
    "after_tool",
)
TURNS = 3


class Status(enum.Enum):
    UNPAID = "unpaid"


class Line(BaseModel):
    quantity: int = 1
    tags: list[str] = []


class Invoice(BaseModel):
    number: int
    status: Status = Status.UNPAID
    lines: list[Line] = [Line()]


@dataclasses.dataclass
class Point:
    x: int
    y: int = 0


def value(rng):
    """A function that makes a new value each time."""
    n = rng.randrange(100)
    return rng.choice(
        [
            lambda: n,
            lambda: f"é{n}",
            lambda: [n, {"none": None, "empty": {}}],
            lambda: Invoice(number=n),
            lambda: [Invoice(number=n), (n, 0.5)],
            lambda: {"due": datetime.date(2020, 1, 1 + n % 28), "at": {n: Point(n)}},
        ]
    )


def step(rng, prefix):
    """One use of the state. It returns what it saw."""
    name, n, make = rng.choice(SCOPES) + prefix, rng.randrange(100), value(rng)

    def count(state):
        state[f"{name}n"] = state.get(f"{name}n", 0) + 1

    def assign(state):
        state[f"{name}value"] = make()

    def append(state):
        state.setdefault(f"{name}list", []).append(n)

    def append_and_assign(state):
        items = state.get(f"{name}list", [])
        items.append(n)
        state[f"{name}list"] = items

    def replace(state):
        state[f"{name}list"] = [*state.get(f"{name}list", [])[-2:], n]

    def nest(state):
        state.setdefault(f"{name}dict", {}).setdefault(f"k{n % 2}", []).append(n)

    def look(state):
        return [repr(state.get(f"{name}{kind}")) for kind in ("n", "list", "dict")]

    def look_at_value(state):
        return repr(state.get(f"{name}value"))

    uses = [count, append, append, append_and_assign, replace, nest, look, look]
    return rng.choice(uses + [assign, look_at_value] * rng.with_objects)


def steps(rng, prefix):
    chosen = [step(rng, prefix) for _ in range(rng.randint(1, 3))]
    return lambda context: [use(context.state) for use in chosen]


def tool(rng, name, prefix):
    act, make = steps(rng, prefix), value(rng)

    def synchronous(tool_context: Context):
        return {"saw": act(tool_context), "value": make()}

    async def asynchronous(tool_context: Context):
        return synchronous(tool_context)

    def without_context():
        return make()

    function = rng.choice([synchronous, asynchronous] + [without_context] * rng.with_objects)
    function.__name__ = name
    return function


def callback(rng, prefix):
    act = steps(rng, prefix)

    def run(**arguments):
        act(arguments.get("callback_context") or arguments["tool_context"])

    return run


def llm_agent(rng, prefix="", depth=0, may_transfer=False, simple=False):
    name = f"agent{next(rng.numbers)}"
    tools = [tool(rng, f"{name}_tool{i}", prefix) for i in range(rng.randint(1, 3))]
    most = 1 if rng.with_objects or simple else 3
    moves = [
        [call(each.__name__) for each in rng.choices(tools, k=rng.randint(1, most))]
        for _ in range(3)
    ]
    options = {f"{k}_callback": callback(rng, prefix) for k in CALLBACKS if rng.random() < 0.4}
    if depth < 2 and not simple and rng.random() < 0.4:
        inner = llm_agent(rng, prefix, depth + 1)
        tools.append(AgentTool(inner))
        moves.append([*moves[0][: most - 1], call(inner.name, request="help")])
    if may_transfer and rng.random() < 0.6:
        options["sub_agents"] = [other := llm_agent(rng, prefix, depth + 1, depth == 0)]
        moves.append(call("transfer_to_agent", agent_name=other.name))
    script = [reply for _ in range(TURNS) for reply in (*rng.choices(moves, k=2), f"{name} spoke")]
    shown = (f"{{{scope}{prefix}{kind}?}}" for scope in SCOPES for kind in ("list", "value", "n"))
    rng.models.append(model := ScriptedModel(*script, respond="nothing more"))
    return LlmAgent(
        name=name,
        model=model,
        instruction=" ".join(shown),
        tools=tools,
        output_key=rng.choice([None, f"{prefix}said", f"user:{prefix}said"]),
        **options,
    )


def node(rng):
    before, after = steps(rng, ""), steps(rng, "")
    # ADK copies a value when it merges calls or leaves an AgentTool, and loses the held one.
    child, key = llm_agent(rng, simple=True), rng.choice(SCOPES[:3]) + "list"

    def plain(ctx: Context):
        return repr(before(ctx))

    async def yielding(ctx: Context):
        before(ctx)
        yield
        await asyncio.sleep(0)
        yield repr(after(ctx))

    async def parent(ctx: Context):
        held = ctx.state[key]
        await ctx.run_node(child, "go")
        held.append(-1)
        return repr(ctx.state[key])

    function = rng.choice([plain, yielding, parent, None])
    name = f"node{next(rng.numbers)}"
    return FunctionNode(func=function, name=name, rerun_on_resume=True) if function else child


def build(seed):
    """The root, its models, and the state that the conversation starts with."""
    rng = random.Random(seed)
    # ADK turns models into dicts when it merges the calls of one reply, so an agent has either.
    rng.numbers, rng.models, rng.with_objects = itertools.count(), [], rng.random() < 0.5
    kinds = [
        lambda: llm_agent(rng, may_transfer=True),
        lambda: SequentialAgent(name="root", sub_agents=[llm_agent(rng), llm_agent(rng)]),
        lambda: LoopAgent(name="root", sub_agents=[llm_agent(rng)], max_iterations=2),
        lambda: ParallelAgent(name="root", sub_agents=[llm_agent(rng, "a"), llm_agent(rng, "b")]),
        lambda: Workflow(name="root", edges=[("START", node(rng), node(rng), node(rng))]),
        lambda: llm_agent(rng),
    ]
    state = {f"{scope}list": [0] for scope in SCOPES[:3]}
    return kinds[seed % len(kinds)](), rng.models, state
