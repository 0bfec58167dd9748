"""What `adk_internals` assumes of ADK. When an upgrade breaks filrouge, look here first."""

import asyncio

import pytest
from google.adk.agents import Context
from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.runners import InMemoryRunner
from google.adk.sessions import InMemorySessionService
from google.adk.tools import FunctionTool, ToolContext
from google.adk.tools.agent_tool import AgentTool
from google.adk.workflow import FunctionNode, Workflow
from google.genai import types

from filrouge import InvalidInput
from filrouge.adk import internals as adk
from filrouge.testing import call
from tests.support.agents import IDS, Gate, agent, interrupt


async def run(runner, **options):
    message = types.UserContent("go")
    events = runner.run_async(user_id="u", session_id="s", new_message=message, **options)
    return [event async for event in events]


async def plain_runner(root, **state):
    runner = InMemoryRunner(app=App(name="app", root_agent=root))
    await runner.session_service.create_session(**IDS, state=state)
    return runner


async def test_the_calls_of_a_reply_start_in_order_each_in_its_own_task():
    started = []

    async def tool(n: int, tool_context: ToolContext):
        assert adk.invocation_of(tool_context).agent.name == "agent"
        started.append((n, asyncio.current_task()))

    await run(await plain_runner(agent([call("tool", n=n) for n in range(5)], tools=[tool])))
    assert [n for n, _ in started] == list(range(5))
    assert len({task for _, task in started}) == 5


async def test_a_cancelled_call_is_answered_as_aborted():
    gate = Gate()
    runner = await plain_runner(agent(call("pass_through"), tools=[gate.pass_through]))
    await interrupt(run(runner), gate)
    last = (await runner.session_service.get_session(**IDS)).events[-1]
    assert (last.error_code, len(last.get_function_responses())) == (adk.ABORTED, 1)


async def test_sync_nodes_go_through_our_runner_and_can_be_rebound():
    def node(ctx: Context, n: int):
        ctx.state["n"] = "2"
        return adk.rebind_node_arguments(ctx, {"n": n})["n"]

    async def runner(function, arguments):
        return [function(**arguments)]

    with adk.sync_functions_run_by(runner):
        events = await run(await plain_runner(Workflow(name="f", edges=[("START", node)]), n=1))
    assert events[-1].output == [2]


async def test_a_nodes_confirmation_is_recognised():
    node = FunctionNode(func=lambda: 1, name="n", require_confirmation=True, rerun_on_resume=True)
    flow = Workflow(name="f", edges=[("START", node)])
    event = (await run(await plain_runner(flow)))[-1]
    assert adk.is_node_confirmation(event.get_function_calls()[0].id, event.node_info.path)
    assert "n" in [found.name for found in adk.nodes_in(flow)]


def test_kinds_of_tool():
    def typed(ctx: Context): ...
    def named(tool_context): ...
    def plain(ctx: int): ...
    def generator():
        yield

    tools = list(map(FunctionTool, [typed, named, plain, generator]))
    assert list(map(adk.takes_context, tools)) == [True, True, False, False]
    assert list(map(adk.runs_other_nodes, [*tools[2:], AgentTool(agent())])) == [False, True, True]


async def test_our_errors_leave_a_plugin_unwrapped():
    class Refusing(BasePlugin):
        async def before_run_callback(self, *, invocation_context):
            raise InvalidInput("no")

    plugins = adk.let_our_errors_through(PluginManager([Refusing("refusing")]))
    with pytest.raises(InvalidInput):
        await plugins.run_before_run_callback(invocation_context=None)


async def test_a_steered_runner_takes_our_session_and_our_agent():
    root = agent(sub_agents=[agent(name="other")])
    runner = adk.SteeredRunner(agent=root, app_name="app", session_service=InMemorySessionService())
    runner.session = await runner.session_service.create_session(**IDS)
    runner.steer = lambda session, route: route(session).sub_agents[0]
    await run(runner)
    assert [event.author for event in runner.session.events] == ["user", "other"]
