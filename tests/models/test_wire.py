"""The real clients, against a local server that speaks each provider's protocol."""

import asyncio
import json
import logging
import os
import socket
import traceback
from pathlib import Path

import pytest
from google.adk.agents import LlmAgent
from google.adk.tools import ToolContext

from filrouge import ConversationRunner, ModelUnavailable, Store, run_agent_turn
from filrouge.models import choose_model, default_model, model_failures
from tests.models.wire import Call, Refusal

KEY = "top-secret-0123456789"


def note(city: str, tool_context: ToolContext) -> dict:
    """Note the user's city."""
    tool_context.state["city"] = city
    return {"noted": city}


def agent(model, tools=(note,)):
    return LlmAgent(name="guide", model=model, instruction="City: {city?}", tools=list(tools))


def configure(provider, url):
    os.environ.update({f"{provider.upper()}_API_KEY": KEY, f"{provider.upper()}_BASE_URL": url})
    return choose_model(provider)


@pytest.fixture(params=["gemini", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def model(provider, server):
    return configure(provider, server.url)


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_tool_call_and_the_next_turn(model, provider, server, streamed):
    server.replies = [[Call("note", {"city": "Orléans"})], "Noted, thanks.", "Orléans."]
    async with ConversationRunner(agent(model)) as conv:
        if streamed:
            *events, turn = [item async for item in conv.stream("I live there")]
            parts = [part for event in events if event.partial for part in event.content.parts]
            assert [part.text for part in parts if part.text] == ["Noted, ", "thanks."]
        else:
            turn = await conv.turn("I live there")
        await conv.turn("Where?")

    assert turn.response_text == "Noted, thanks."
    assert [(c.name, c.result) for c in turn.tool_calls] == [("note", {"noted": "Orléans"})]
    assert turn.usage.total_tokens == 20
    last = server.requests[-1]
    sent = json.dumps(last.body, ensure_ascii=False)
    assert all(text in sent for text in ("City: Orléans", "I live there", "Noted, thanks."))
    if provider == "gemini":
        assert last.path == "/v1beta/models/gemini-3.5-flash:generateContent"
        assert last.headers["x-goog-api-key"] == KEY
        call, result = (content["parts"][0] for content in last.body["contents"][1:3])
        assert call["thoughtSignature"] == "c2lnbmVk"
        assert result["functionResponse"]["response"] == {"noted": "Orléans"}
    else:
        assert last.path == "/v1/chat/completions"
        assert last.headers["authorization"] == f"Bearer {KEY}"
        call, result = last.body["messages"][2:4]
        assert result["tool_call_id"] == call["tool_calls"][0]["id"] != ""


async def test_a_conversation_begun_on_gemini_goes_on_with_openai(server):
    server.replies = [[Call("note", {"city": "A"}), Call("note", {"city": "B"})], "Done."]
    async with Store() as store:
        for provider in ("gemini", "openai"):
            guide = agent(configure(provider, server.url))
            async with ConversationRunner(guide, store=store, session_id="s") as conv:
                await conv.turn("Hello")
    calls, *results = server.requests[-1].body["messages"][2:5]
    ids = [call["id"] for call in calls["tool_calls"]]
    assert len(set(ids) - {""}) == 2
    assert [result["tool_call_id"] for result in results] == ids


@pytest.mark.parametrize(
    ("status", "message"),
    [(401, r"refused the key \(HTTP 401\). Check \w+_API_KEY"), (429, "rate limit"), (404, "name")],
)
async def test_a_refusal_is_one_message_and_loses_nothing(
    model, server, status, message, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    async with (
        Store(str(tmp_path / "s.db")) as store,
        ConversationRunner(agent(model), store=store) as conv,
    ):
        await conv.turn("First")
        server.replies = [Refusal(status, f"Bad key {KEY}")]
        with pytest.raises(ModelUnavailable, match=message) as caught:
            await conv.turn("Second")
        server.replies = ["Back."]
        assert (await conv.turn("Third")).response_text == "Back."

    assert all(text in str(server.requests[-1].body) for text in ("First", "Second", "Third"))
    assert "\n" not in str(caught.value)
    shown = "".join(traceback.format_exception(caught.value)) + repr(model) + caplog.text
    assert KEY not in shown + model.model_dump_json()
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("s.db*"))


async def test_a_passing_overload_is_retried(model, server):
    server.replies = [Refusal(503), "Here."]
    assert (await run_agent_turn(agent(model), "Hi")).response_text == "Here."


@pytest.mark.parametrize("streamed", [False, True])
async def test_an_address_that_serves_a_web_page(model, server, streamed):
    server.replies = [b"<html>Sign in</html>"]
    async with ConversationRunner(agent(model)) as conv:
        with pytest.raises(ModelUnavailable, match="Check its address"):
            [item async for item in conv.stream("Hi")] if streamed else await conv.turn("Hi")


@pytest.mark.filterwarnings("ignore:GOOGLE_GENAI_USE_VERTEXAI is deprecated")
async def test_vertex_ai_with_a_key(server, monkeypatch):
    # With a key, neither of these ways to find Google credentials is used.
    monkeypatch.setattr("google.auth.default", None)
    monkeypatch.setattr("google.adk.utils._gcp_metadata.get_project_id_from_metadata", None)
    Path(".env").write_text(
        f"GOOGLE_GENAI_USE_VERTEXAI=true\nGOOGLE_API_KEY={KEY}\nGEMINI_BASE_URL={server.url}"
    )
    assert (await run_agent_turn(agent(choose_model()), "Hi")).response_text == "Hello there."
    assert "publishers/google/models/gemini-3.5-flash" in server.requests[0].path
    assert server.requests[0].headers["x-goog-api-key"] == KEY


async def test_a_dead_server(provider, pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ModelUnavailable, match=f"at {address} cannot be reached"):
            await run_agent_turn(agent(configure(provider, f"http://{address}")), "Hi")


async def test_a_url_gets_the_one_model_of_its_server_and_no_key(server):
    os.environ["OPENAI_API_KEY"] = KEY
    await run_agent_turn(agent(choose_model(server.url)), "Hi")
    assert server.requests[0].body["model"] == "only-model"
    assert KEY not in str(server.requests[0].headers)


async def test_a_server_with_several_models_lists_them(server):
    server.models = ["small", "large"]
    os.environ["OLLAMA_BASE_URL"] = server.url
    with pytest.raises(ModelUnavailable, match=r"small, large.*OLLAMA_MODEL"):
        await run_agent_turn(agent(choose_model()), "Hi")


async def test_the_default_model_is_chosen_at_its_first_request(server):
    guide = agent(default_model())
    with pytest.raises(ModelUnavailable, match="No model is configured"):
        await run_agent_turn(guide, "Hi")
    configure("gemini", server.url)
    assert (await run_agent_turn(guide, "Hi")).response_text == "Hello there."


def test_one_model_serves_one_event_loop_after_another(model):
    for _ in range(2):
        assert asyncio.run(run_agent_turn(agent(model), "Hi")).response_text == "Hello there."


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gemini-3.5-flash", "needs a key: set GOOGLE_API_KEY"),
        ("gpt-4o", "needs a key: set OPENAI_API_KEY"),
        ("nonesuch", "nonesuch not found"),
    ],
)
async def test_an_agents_own_model_fails_as_clearly(name, message):
    with pytest.raises(ModelUnavailable, match=message), model_failures():
        await run_agent_turn(agent(name), "Hi")


async def test_an_agents_own_model_does_not_show_its_key(server):
    configure("openai", f"{server.url}/v1")
    server.replies = [Refusal(401, f"Bad key {KEY}")]
    with pytest.raises(ModelUnavailable, match=r"Bad key \[key\]"), model_failures():
        await run_agent_turn(agent("gpt-4o"), "Hi")


async def test_a_tools_failure_is_not_blamed_on_the_model(model, server):
    def fetch() -> dict:
        """Fetch."""
        raise ConnectionError("the warehouse is down")

    server.replies = [[Call("fetch", {})]]
    with pytest.raises(ConnectionError), model_failures():
        await run_agent_turn(agent(model, [fetch]), "Hi")
