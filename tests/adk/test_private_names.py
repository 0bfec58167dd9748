"""What `filrouge.adk` assumes of ADK. When an upgrade breaks filrouge, look here first."""

import asyncio

import pytest
from google.adk.agents import Context, LlmAgent
from google.adk.apps import App
from google.adk.artifacts import InMemoryArtifactService
from google.adk.auth import AuthCredential
from google.adk.cli.utils import service_factory
from google.adk.events import Event, EventActions
from google.adk.integrations.openai import OpenAILlm, OpenAIResponsesLlm
from google.adk.models import LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.plugins.plugin_manager import PluginManager
from google.adk.runners import InMemoryRunner
from google.adk.sessions import InMemorySessionService, Session
from google.adk.tools import FunctionTool, ToolContext
from google.adk.tools.agent_tool import AgentTool
from google.adk.workflow import FunctionNode, Workflow
from google.adk.workflow import node as as_node
from google.genai import types

from filrouge import InvalidInput
from filrouge.adk import commands, contexts, nodes, redaction, requests
from filrouge.adk import internals as adk
from filrouge.adk.drafting import Drafter, draft
from filrouge.adk.model_errors import raised_by_model
from filrouge.testing import ScriptedModel, call
from tests.support.agents import IDS, Gate, agent, interrupt, texts
from tests.support.agents import event as said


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
    runner.on_answered = lambda: None
    await run(runner)
    assert [event.author for event in runner.session.events] == ["user", "other"]


async def test_a_contexts_state_is_a_view_of_values_that_can_be_replaced():
    def tool(tool_context: ToolContext):
        before, view = dict(contexts.behind_state(tool_context)), {"n": [2]}
        contexts.enter_view(tool_context, view)
        tool_context.state["n"].append(3)
        delta = dict(tool_context.actions.state_delta)
        contexts.leave_view(tool_context)
        return {"saw": [before, view, delta, tool_context.state["n"]]}

    events = await run(await plain_runner(agent(call("tool"), tools=[tool]), n=1))
    assert events[1].get_function_responses()[0].response["saw"] == [{"n": 1}, {"n": [2, 3]}, {}, 1]


async def test_a_rewind_saves_a_files_earlier_version_again():
    files, session = InMemoryArtifactService(), Session(id="s", app_name="app", user_id="u")
    for text in "old", "new":
        version = await files.save_artifact(**IDS, filename="f", artifact=types.Part(text=text))
        session.events.append(Event(actions=EventActions(artifact_delta={"f": version})))
    delta = await adk.compute_artifact_delta_for_rewind(session, 1, artifact_service=files)
    assert (delta, (await files.load_artifact(**IDS, filename="f")).text) == ({"f": 2}, "old")


async def test_an_agents_subclass_can_lead_the_turn_and_hand_it_to_the_model():
    class Leading(LlmAgent):
        async def _run_async_impl(self, ctx):
            yield said("first", author=self.name)
            async for event in LlmAgent._run_async_impl(self, ctx):
                yield event

    root = Leading(name="leading", model=ScriptedModel("then"))
    assert texts(await run(await plain_runner(root))) == ["first", "then"]


FILE = types.UserContent([types.Part.from_bytes(data=b"rules", mime_type="text/plain")])


@pytest.mark.parametrize(
    ("static", "expected"),
    [(FILE, [2, "", "", "relayed", ""]), ("Rules.", [0, "transient", "relayed", ""])],
)
async def test_a_plugin_wraps_the_model_and_can_tell_the_parts_of_a_request(static, expected):
    told = []

    class Wrapping(requests.ModelWrappingPlugin):
        def wrap(self, model, invocation):
            return ScriptedModel(respond="wrapped")

        async def before_model_callback(self, *, callback_context, llm_request):
            told.append(requests.leading_contents(llm_request, adk.invocation_of(callback_context)))
            for content in llm_request.contents:
                said = [requests.unfenced(p.text) for p in requests.relayed_parts(content) or ()]
                relayed = said and said[0].startswith("[other] said") and "<<<" not in said[0]
                transient = requests.is_transient(content, llm_request)
                told.append("transient" if transient else "relayed" if relayed else "")

    root = agent(static_instruction=static, instruction="It changes.")
    runner = InMemoryRunner(app=App(name="app", root_agent=root, plugins=[Wrapping("wrapping")]))
    session = await runner.session_service.create_session(**IDS)
    await runner.session_service.append_event(session, said("hello", author="other"))
    assert texts(await run(runner)) == ["wrapped"]
    assert told == expected


def test_a_reply_of_thoughts_or_spaces_has_no_meaningful_content():
    parts = [types.Part(text="a"), types.Part(text=" "), types.Part(text="a", thought=True)]
    replies = [LlmResponse(content=types.ModelContent([part])) for part in parts]
    assert list(map(requests.has_meaningful_content, replies)) == [True, False, False]


def test_a_node_tells_its_function_and_a_parallel_worker_its_node():
    def step(anything: Context): ...

    worker = nodes.worker_of(as_node(step, parallel_worker=True))
    assert (nodes.function_of(worker), nodes.worker_of(worker)) == (step, None)
    assert nodes.find_context_parameter(step) == "anything"


def test_credentials_and_internal_metadata_are_left_out():
    credential = AuthCredential(auth_type="apiKey", api_key="secret")
    data = {"state": credential.model_dump(mode="json", by_alias=True, exclude_none=True)}
    assert redaction.redacted(data) == {"state": {"authType": "apiKey"}}
    event = Event(custom_metadata={"__adk_internal_restored_event": True, "ours": 1})
    session = redaction.public_session(Session(id="s", app_name="a", user_id="u", events=[event]))
    assert session.events == [redaction.public_event(event)]
    assert session.events[0].custom_metadata == {"ours": 1}


def test_adks_commands_take_our_default_service(monkeypatch, tmp_path):
    name, ours = "create_local_session_service", InMemorySessionService()
    monkeypatch.setattr(service_factory, name, getattr(service_factory, name))  # to be restored
    commands.use_by_default(lambda: ours)
    assert service_factory.create_session_service_from_options(base_dir=tmp_path) is ours


@pytest.mark.parametrize("kind", [OpenAILlm, OpenAIResponsesLlm])
@pytest.mark.parametrize("stream", [False, True])
async def test_a_request_is_drafted_and_not_sent(kind, stream):
    request = LlmRequest(config=types.GenerateContentConfig(system_instruction="Be brief."))
    async with Drafter(api_key="none", base_url="unusable://") as client:
        body = await draft(kind(model="m", client=client), request, stream)
    assert (body["model"], body.get("stream", False)) == ("m", stream) and "Be brief." in str(body)


@pytest.mark.parametrize("kind", [OpenAILlm, OpenAIResponsesLlm])
async def test_a_models_failure_is_told_from_any_other(kind):
    async with Drafter(api_key="none", base_url="unusable://") as client:
        with pytest.raises(AttributeError) as failure:
            await anext(kind(model="m", client=client).generate_content_async(None))
    assert raised_by_model(ExceptionGroup("", [ValueError(), failure.value])) is failure.value
    with pytest.raises(ValueError) as other:
        agent(name="user")
    assert raised_by_model(other.value) is None
