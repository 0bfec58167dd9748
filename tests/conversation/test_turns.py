"""The runner's surface, and guarantees M1, M2, T1 and T2."""

import asyncio
import dataclasses
import time

import pytest
from google.adk.apps import App
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.models import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools import ToolContext
from google.genai import types
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from filrouge import (
    ConfigurationError,
    ConversationBusy,
    ConversationRunner,
    InvalidInput,
    ModelUnavailable,
    Store,
    StoreUnavailable,
    Turn,
    TurnTimeout,
    atomic,
    run_agent_turn,
)
from filrouge.testing import assert_not_leaked, assert_remembers, call
from tests.support.agents import IDS, Gate, agent, interrupt, queued, results, talk, texts


@atomic("user:n")
def bump(tool_context: ToolContext):
    tool_context.state["user:n"] = tool_context.state.get("user:n", 0) + 1
    return {"n": tool_context.state["user:n"]}


async def test_m1_m2_history_survives_a_restart_and_stays_in_its_conversation(db_url):
    root = agent()
    async with Store(db_url) as store, talk(root, store, state={"k": 1}) as conv:
        await conv.turn("The code is ZEBRA")
    async with Store(db_url) as store, talk(root, store, state={"k": 2}) as conv:
        await conv.turn("Which code?")
        assert_remembers(root.model, "ZEBRA")
        with pytest.raises(AssertionError, match="leaked"):
            assert_not_leaked(root.model, "ZEBRA")
        assert await conv.state() == {"k": 1}
        await talk(root, store, session_id="other").turn("Which code?")
        assert_not_leaked(root.model, "ZEBRA")
        with pytest.raises(AssertionError, match="did not reach"):
            assert_remembers(root.model, "ZEBRA")


async def test_a_turn_reports_what_happened():
    turn = await run_agent_turn(agent(["Let me see", call("bump")], "One", tools=[bump]), "go")
    assert (turn.status, turn.response_text, turn.final_agent) == ("completed", "One", "agent")
    assert [(c.name, c.args, c.result) for c in turn.tool_calls] == [("bump", {}, {"n": 1})]
    assert (turn.state_delta, len(turn.events)) == ({"user:n": 1}, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        turn.status = "failed"


async def test_strangers_share_no_user_keys(conversation):
    root = agent(tools=[bump])
    one = conversation(root)
    assert results(await one.call("bump")) == results(await conversation(root).call("bump"))
    assert results(await conversation(root, session_id=one.session_id).call("bump")) == [{"n": 2}]


async def test_stream_yields_partial_events_then_the_turn(store):
    conv = talk(agent("one two"), store)
    *events, turn = [item async for item in conv.stream("go")]
    assert [(texts([e]), bool(e.partial)) for e in events] == [
        (["one "], True),
        (["two"], True),
        (["one two"], False),
    ]
    assert isinstance(turn, Turn)
    assert texts(await conv.history()) == ["go", "one two"]


async def test_closing_a_stream_frees_the_conversation(store):
    conv = talk(agent(call("bump"), lambda _: Gate().pass_through(), tools=[bump]), store)
    stream = conv.stream("go")
    await anext(stream)
    await stream.aclose()
    assert (await conv.call("bump", timeout_seconds=8)).status == "completed"


async def test_call_runs_the_guards_and_no_model(store):
    class Redactor(BasePlugin):
        async def on_user_message_callback(self, *, invocation_context, user_message):
            if (asked := user_message.parts[0].function_call) and asked.args:
                asked.args["text"] = asked.args["text"].replace("4111", "****")

    def echo(text: str):
        return {"text": text}

    def guard(tool, args, tool_context):
        return {"error": "too long"} if len(args["text"]) > 9 else None

    root = agent(tools=[echo], before_tool_callback=guard)
    conv = talk(App(name="app", root_agent=root, plugins=[Redactor("redactor")]), store)
    assert results(await conv.call("echo", {"text": "card 4111"})) == [{"text": "card ****"}]
    assert results(await conv.call("echo", {"text": "x" * 10})) == [{"error": "too long"}]
    with pytest.raises(InvalidInput, match="The tools are: echo"):
        await conv.call("ehco")
    assert (len(await conv.history()), root.model.requests) == (4, [])
    await conv.turn("and?")
    assert_remembers(root.model, "card ****")
    assert_not_leaked(root.model, "4111")


async def test_forget_keeps_user_keys_only(store):
    root = agent(tools=[bump], output_key="said")
    conv = talk(root, store, state={"lang": "fr", "user:n": 10})
    await conv.turn("ZEBRA", message_id="m")
    await conv.call("bump")
    await conv.forget()
    assert (await conv.history(), await conv.state()) == ([], {"lang": "fr", "user:n": 11})
    await conv.turn("hello", message_id="m")
    assert_not_leaked(root.model, "ZEBRA")


async def test_close_leaves_what_others_use(store):
    class Closing(BasePlugin):
        closed = 0

        async def close(self):
            self.closed += 1

    app = App(name="app", root_agent=agent(), plugins=[plugin := Closing("closing")])
    one, other = talk(app, store), talk(app, store)
    await one.close()
    assert (plugin.closed, (await other.turn("hi")).response_text) == (0, "ok")
    await other.close()
    await other.close()
    assert plugin.closed == 0
    await store.close()
    assert (plugin.closed, len(app.plugins)) == (1, 1)
    with pytest.raises(ConfigurationError, match="closed"):
        await one.turn("hi")


async def test_bad_arguments_store_nothing(conversation):
    conv = conversation(agent())
    for message in "", "  ", None, types.Content():
        with pytest.raises(InvalidInput, match="message"):
            await conv.turn(message)
    with pytest.raises(InvalidInput, match="on_busy"):
        ConversationRunner(agent(), on_busy="wait")
    assert await conv.history() == []


async def test_a_model_that_answers_with_an_error(conversation):
    conv = conversation(agent(LlmResponse(error_code="SAFETY", error_message="Blocked")))
    with pytest.raises(ModelUnavailable, match="Blocked"):
        await conv.turn("hi")
    assert (await conv.turn("again")).response_text == "ok"


async def test_t1_turns_queue_in_order(store):
    conv = talk(agent(respond=lambda request: "re " + request.contents[-1].parts[0].text), store)
    await asyncio.gather(*(conv.turn(str(i)) for i in range(8)))
    assert texts(await conv.history()) == [text for i in range(8) for text in (str(i), f"re {i}")]


async def test_t1_refusal_and_a_timeout_in_the_queue_store_nothing(store):
    gate = Gate()

    async def slow(request):
        await gate.pass_through()
        return "done"

    root = agent(slow)
    first = asyncio.ensure_future(talk(root, store).turn("first"))
    await gate.reached()
    with pytest.raises(ConversationBusy):
        await talk(root, store, on_busy="refuse").turn("refused")
    with pytest.raises(TurnTimeout, match="waited"):
        await talk(root, store).turn("late", timeout_seconds=0.05)
    gate.open()
    await first
    conv = talk(root, store)
    await conv.turn("next", timeout_seconds=8)
    assert texts(await conv.history()) == ["first", "done", "next", "ok"]


async def test_t1_a_completed_message_id_returns_its_turn(store):
    root = agent(call("bump"), tools=[bump])
    conv = talk(root, store)
    first, second = await asyncio.gather(*(conv.turn("go", message_id="m") for _ in range(2)))
    pressed = await conv.call("bump", message_id="button")
    assert first == second == await talk(root, store).turn("go", message_id="m")
    assert pressed == await conv.call("bump", message_id="button")
    assert (await conv.state(), len(root.model.requests)) == ({"user:n": 2}, 2)


async def test_t2_the_model_hears_of_each_interrupted_call(store):
    gate = Gate()

    async def hang(tool_context: ToolContext):
        tool_context.state["half"] = 1
        await gate.pass_through()

    root = agent([call("bump"), call("hang")], tools=[bump, hang])
    conv = talk(root, store)
    await interrupt(conv.turn("go", message_id="m"), gate)
    assert (await conv.turn("go", message_id="m")).response_text == "ok"
    assert_remembers(root.model, "bump -> {'n': 1}")
    assert_remembers(root.model, "hang -> {'error': 'This call was interrupted. It may have run")
    assert await conv.state() == {"user:n": 1}
    assert [e.actions.state_delta for e in await conv.history() if e.actions.state_delta] == [
        {"user:n": 1}
    ]


def die_after_the_commit_of_a_call(store):
    commit, dead = store._engine.db.commit, []

    async def dying(change):
        if dead:
            raise StoreUnavailable("gone")
        outcome = await commit(change)
        dead.extend([True] if change.receipt else [])
        return outcome

    store._engine.db.commit = dying


@pytest.mark.parametrize("how", ["turn", "call"])
async def test_t2_a_crash_between_a_commit_and_its_event(db_url, how):
    root = agent(call("bump"), tools=[bump])

    def send(store):
        return getattr(talk(root, store), how)("bump", message_id="m")

    async with Store(db_url, lease_seconds=0.3) as store:
        die_after_the_commit_of_a_call(store)
        with pytest.raises(StoreUnavailable):
            await send(store)
    async with Store(db_url) as store:
        turn = await send(store)
        assert (turn.status, await talk(root, store).state()) == ("completed", {"user:n": 1})
    if how == "turn":
        assert_remembers(root.model, "bump -> {'n': 1}")
    else:
        assert (results(turn), turn.state_delta) == ([{"n": 1}], {"user:n": 1})


async def test_a_retried_call_keeps_its_idempotency_key(store):
    gate, ids = Gate(), []

    async def send(tool_context: ToolContext):
        ids.append(tool_context.function_call_id)
        await gate.pass_through()

    conv = talk(agent(tools=[send]), store)
    await interrupt(conv.call("send", message_id="m"), gate)
    gate.open()
    await conv.call("send", message_id="m")
    await conv.call("send")
    assert ids[0] == ids[1] != ids[2]


async def test_t2_a_timeout_fires_while_a_sync_tool_blocks(store):
    gate = Gate()

    @atomic("user:n")
    def block(tool_context: ToolContext):
        gate.block()
        return bump(tool_context)

    conv = talk(agent(tools=[block, bump]), store)
    with pytest.raises(TurnTimeout):
        await conv.call("block", timeout_seconds=0.3)
    assert results(await conv.call("bump")) == [{"n": 1}]
    gate.open()
    assert results(await conv.call("bump")) == [{"n": 2}]


async def test_t2_a_tool_that_ignores_cancellation_loses_the_conversation(store):
    gate = Gate()

    @atomic("user:n")
    async def deaf(tool_context: ToolContext):
        while True:
            try:
                await gate.pass_through()
                return bump(tool_context)
            except asyncio.CancelledError:
                continue

    async with talk(agent(tools=[deaf, bump]), store) as conv:
        await interrupt(conv.call("deaf"), gate)
        assert results(await conv.call("bump")) == [{"n": 1}]
    gate.open()
    await asyncio.sleep(0.05)
    assert await store.get_user_state(app_name="app", user_id="u") == {"n": 1}


async def test_a_lease_outlives_a_blocked_event_loop(db_url):
    async with Store(db_url, lease_seconds=0.4) as store:
        query = "SELECT min(expires) AS expires FROM filrouge_leases"

        async def hog():
            (before,) = await store._engine.db.fetch(query)
            time.sleep(1)
            (after,) = await store._engine.db.fetch(query)
            return {"renewed": after["expires"] > before["expires"]}

        assert results(await talk(agent(tools=[hog]), store).call("hog")) == [{"renewed": True}]


async def test_spans(filrouge_store, monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    for tracer in "filrouge.store.tracing._tracer", "google.adk.telemetry.tracing.tracer":
        monkeypatch.setattr(f"{tracer}._real_tracer", provider.get_tracer(tracer))
    gate = Gate()

    @atomic("user:n")
    async def hold():
        await gate.pass_through()

    root = agent(call("bump"), tools=[hold, bump])
    holder = asyncio.ensure_future(talk(root, filrouge_store, session_id="x").call("hold"))
    await gate.reached()
    waiter = asyncio.ensure_future(talk(root, filrouge_store).turn("SECRET"))
    await queued(filrouge_store, 4)
    gate.open()
    await asyncio.gather(holder, waiter)

    spans = {span.context.span_id: span for span in exporter.get_finished_spans()}
    links = {(spans[s.parent.span_id].name, s.name) for s in spans.values() if s.parent}
    assert ("execute_tool bump", "filrouge.lease_wait") in links
    assert ("execute_tool bump", "filrouge.commit") in links
    assert ("filrouge.turn", "invoke_workflow agent") in links
    ours = [dict(s.attributes) for s in spans.values() if s.name.startswith("filrouge")]
    assert "SECRET" not in str(ours)


async def test_without_create_a_missing_conversation_is_an_error(store):
    conv = talk(agent(), store, create=False)
    with pytest.raises(SessionNotFoundError):
        await conv.turn("Hello")
    assert await store.get_session(**IDS) is None
    await store.create_session(**IDS)
    assert (await conv.turn("Hello")).response_text == "ok"
    await conv.forget()
    assert await conv.history() == []
