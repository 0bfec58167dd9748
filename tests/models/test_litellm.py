"""LiteLLM against the local server. CI installs it for a run of this folder."""

import socket
from importlib.util import find_spec
from pathlib import Path

import pytest
from google.genai import types

from filrouge import ModelUnavailable, run_agent_turn
from filrouge.context.refusals import overflow_in
from filrouge.models import choose_model
from tests.models.asking import ask, chat, text_of
from tests.models.test_wire import KEY, agent
from tests.models.wire import Call, Raw, Refusal

pytestmark = [
    pytest.mark.skipif(not find_spec("litellm"), reason="the litellm extra is not installed"),
    pytest.mark.filterwarnings("ignore"),  # LiteLLM leaves its clients and coroutines open
]


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    look_up, others = socket.getaddrinfo, []

    def guarded(host, *args, **kwargs):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            others.append(host)
            raise socket.gaierror(host)
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert others == []


@pytest.fixture
def model(server):
    Path(".env").write_text(f"HOSTED_VLLM_API_BASE={server.url}/v1\nHOSTED_VLLM_API_KEY={KEY}")
    return choose_model("hosted_vllm/small")


async def test_litellm_reads_the_env_file(server, model):
    server.replies = [[Call("note", {"city": "Lyon"})], "Noted.", Refusal(401, f"Bad key {KEY}")]
    assert (await run_agent_turn(agent(model), "Hi")).state_delta == {"city": "Lyon"}
    with pytest.raises(ModelUnavailable, match="refused the key") as caught:
        await run_agent_turn(agent(model), "Hi")
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_wait_then_a_reply_that_is_cut_short(server, model, pauses, stream):
    usage = {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 14}
    usage["completion_tokens_details"] = {"reasoning_tokens": 3}
    limited = Raw({"error": {"message": "Slow down."}}, 429, {"Retry-After": "7"})
    server.replies = [limited, chat(stream, "length", usage, content="A")]
    response = await ask(model, types.UserContent("One"), types.UserContent("Two"), stream=stream)
    assert (pauses, text_of(response), response.finish_reason) == ([7], "A", "MAX_TOKENS")
    assert response.usage_metadata.candidates_token_count == 2
    assert len(server.requests[-1].body["messages"]) == 1


async def test_context_sizes(server, model):
    assert await model.context_size() is None
    server.replies = [Refusal(400, "This model's maximum context length is 8192 tokens.")]
    with pytest.raises(ModelUnavailable) as caught:
        await ask(model)
    assert overflow_in(caught.value) == (8192, None)
    assert (await choose_model("litellm/openai/gpt-4o").context_size()).tokens == 128_000
    assert (await choose_model("litellm/ollama/llama3").context_size()).assumed
