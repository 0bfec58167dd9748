"""ADK's tasks, long-running tools, artifacts and toolsets, beside the window and going back."""

import asyncio

import pytest
from google.adk.apps import App, ResumabilityConfig
from google.adk.artifacts import InMemoryArtifactService
from google.adk.models import LlmResponse
from google.adk.tools import FunctionTool, LongRunningFunctionTool, ToolContext
from google.adk.tools.base_toolset import BaseToolset
from google.genai import types

from filrouge import InvalidInput, ModelUnavailable
from filrouge.testing import call
from tests.support.agents import Gate, agent, results, talk, texts


def with_a_task():
    task = agent(name="form", mode="task", respond="And?")
    return agent(call("form", request="fill it in"), respond="Root.", sub_agents=[task])


async def test_a_task_keeps_the_floor_past_the_window(store):
    conv = talk(with_a_task(), store, window_events=6)
    assert [(await conv.turn(f"m{i}")).response_text for i in range(7)] == ["And?"] * 7


async def test_the_middle_of_a_task_is_forked_and_not_rewound(store):
    conv = talk(with_a_task(), store)
    first, _, third = [await conv.turn(text) for text in ("one", "two", "three")]
    with pytest.raises(InvalidInput, match="continues a task"):
        await conv.rewind(third.id)
    assert texts(await (await conv.fork(third.id)).history()) == ["one", "And?", "two", "And?"]
    await conv.rewind(first.id)
    assert await conv.history() == []


async def test_a_long_running_call_reports_again_after_the_window(store):
    def job():
        return {"status": "started"}

    def report(call_id, status):
        response = types.FunctionResponse(id=call_id, name="job", response={"status": status})
        return conv.turn(types.UserContent(types.Part(function_response=response)))

    root = agent(call("job"), tools=[LongRunningFunctionTool(job)])
    conv = talk(root, store, window_events=6)
    (started,) = (await conv.turn("go")).events[0].get_function_calls()
    await report(started.id, "half")
    for _ in range(5):
        await conv.turn("chat")
    await report(started.id, "done")
    assert "'done'" in root.model.prompt()
    with pytest.raises(InvalidInput, match="nope"):
        await report("nope", "done")


async def test_artifacts_go_back_with_the_conversation(store):
    async def save(text: str, tool_context: ToolContext):
        await tool_context.save_artifact("note", types.Part(text=text))

    async def load(tool_context: ToolContext):
        part = await tool_context.load_artifact("note")
        return {"text": part and part.text}

    conv = talk(agent(tools=[save, load]), store, artifact_service=InMemoryArtifactService())
    _, second = [await conv.call("save", {"text": text}) for text in ("one", "two")]
    assert results(await (await conv.fork(second.id)).call("load")) == [{"text": "one"}]
    await conv.rewind(second.id)
    assert results(await conv.call("load")) == [{"text": "one"}]
    await conv.forget()
    assert results(await conv.call("load")) == [{"text": None}]


async def test_a_models_error_is_raised_whatever_events_follow_it(filrouge_store):
    root = agent(
        LlmResponse(error_code="RESOURCE_EXHAUSTED"),
        after_agent_callback=lambda callback_context: callback_context.state.update({"seen": 1}),
    )
    app = App(name="a", root_agent=root, resumability_config=ResumabilityConfig(is_resumable=True))
    conv = talk(app, filrouge_store)
    with pytest.raises(ModelUnavailable, match="RESOURCE_EXHAUSTED"):
        await conv.turn("hi", message_id="m")
    assert (await conv.turn("hi", message_id="m")).response_text == "ok"


async def test_a_toolset_stays_open_while_a_closing_conversation_uses_it(filrouge_store):
    gate, closed = Gate(), []

    async def slow():
        await gate.pass_through()
        return {"closed": len(closed)}

    class Tools(BaseToolset):
        async def get_tools(self, readonly_context=None):
            return [FunctionTool(slow)]

        async def close(self):
            closed.append(True)

    root = agent(tools=[Tools()])
    busy, idle = talk(root, filrouge_store), talk(root, filrouge_store)
    turn = asyncio.ensure_future(busy.call("slow"))
    await gate.reached()
    closing = asyncio.ensure_future(busy.close())
    await asyncio.sleep(0)
    await idle.close()
    gate.open()
    await closing
    assert (results(await turn), closed) == ([{"closed": 0}], [])
    await filrouge_store.close()
    assert closed == [True]


@pytest.mark.parametrize(
    "name", ["budget", "state", "run_config", "timeout_seconds", "state_delta"]
)
async def test_an_argument_of_the_wrong_type_is_named(filrouge_store, name):
    of_turn, wrong = name in ("timeout_seconds", "state_delta"), {name: "5"}
    with pytest.raises(InvalidInput, match=name):
        conv = talk(agent(), filrouge_store, **({} if of_turn else wrong))
        await conv.turn("hi", **wrong)
