"""What servers tell of their context, when asked and when they refuse."""

import os

import pytest
from google.adk.integrations.openai import OpenAILlm
from google.adk.models import Gemini
from openai import AsyncOpenAI

from filrouge import ModelUnavailable
from filrouge.context.refusals import overflow_in
from filrouge.models import choose_model, default_model
from filrouge.models.failures import explain
from tests.models.asking import ask, model_at
from tests.models.wire import Raw, Refusal

NOT_LOADED = {"/api/ps": {"models": []}}
LOADED = {"/api/ps": {"models": [{"name": "m:latest", "context_length": 8192}]}}
TRAINED = {"model_info": {"general.architecture": "x", "x.context_length": 32768}}
STUDIO = {"id": "m", "state": "not-loaded", "max_context_length": 32768}
PATHS = ("/v1/models", "/api/ps", "/props", "/api/v0/models")


def listing(path="/v1/models", **entry):
    return {path: {"data": [{"id": "other", "max_model_len": 1}, {"id": "m", **entry}]}}


@pytest.mark.parametrize(
    ("pages", "tokens", "assumed"),
    [
        (listing(max_model_len=8192), 8192, False),
        (listing(max_model_len=None, context_length=131072), 131072, False),
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 2048, False),
        (listing("/api/v0/models", **STUDIO, loaded_context_length=8192), 8192, False),
        (listing("/api/v0/models", **STUDIO), 4096, True),
        (LOADED, 8192, False),
        (NOT_LOADED | {"/api/show": TRAINED}, 4096, True),
        (NOT_LOADED | {"/api/show": TRAINED | {"parameters": "num_ctx   16384"}}, 16384, False),
        (NOT_LOADED | {"/api/show": TRAINED | {"parameters": "num_ctx 65536"}}, 32768, False),
    ],
)
async def test_a_bare_url_tells_its_size_once(server, pages, tokens, assumed):
    server.pages = pages
    model = choose_model(f"{server.url}#m")
    size = await model.context_size()
    assert (size.tokens, size.assumed) == (tokens, assumed)
    server.asked.clear()
    assert await model.context_size() == size
    assert server.asked == server.requests == []


@pytest.mark.parametrize(
    "junk", [None, "<html>", [1], {"data": 3, "models": 3, "default_generation_settings": 3}]
)
async def test_a_server_that_tells_nothing(server, junk):
    server.pages = dict.fromkeys(PATHS, junk)
    assert await choose_model(server.url).context_size() is None
    assert (await model_at(server, "ollama/m").context_size())[::2] == (4096, True)
    os.environ["OLLAMA_CONTEXT_LENGTH"] = "16384"
    assert (await model_at(server, "ollama/m").context_size())[::2] == (16384, False)
    assert server.requests == []


async def test_ollama_is_asked_again_once_it_has_loaded_the_model(server):
    server.pages = NOT_LOADED | {"/api/show": TRAINED}
    model = model_at(server, "ollama/m")
    assert (await model.context_size()).assumed
    server.pages = LOADED
    await ask(model)
    assert (await model.context_size()).tokens == 8192


async def test_the_default_model_asks_gemini_before_its_first_request(server):
    model = default_model()
    assert await model.context_size() is None
    model_at(server, "gemini")
    server.pages = {"/v1beta/models/gemini-3.5-flash": {"inputTokenLimit": 1048576}}
    assert (await model.context_size()).tokens == 1048576


async def test_a_refusal_is_remembered(server):
    model = model_at(server, "ollama/m")
    server.replies = [Refusal(400, "This model's maximum context length is 8192 tokens.")]
    with pytest.raises(ModelUnavailable):
        await ask(model)
    assert await model.context_size() == (8192, "the server's refusal", False)


MAXIMUM = "This model's maximum context length is 4096 tokens"
BOTH, LIMIT, NEITHER = (4096, 5000), (4096, None), (None, None)
REFUSALS = {
    # OpenAI
    f"{MAXIMUM}. However, your messages resulted in 5000 tokens.": BOTH,
    "Your input exceeds the context window of this model. Please adjust your input.": NEITHER,
    "Input tokens exceed the configured limit of 4,096 tokens. Your messages resulted in "
    "5,000 tokens.": BOTH,
    # vLLM
    f"{MAXIMUM}. However, you requested 5100 tokens (5000 in the messages, 100 in the "
    "completion).": BOTH,
    f"'max_tokens' is too large: 100. {MAXIMUM} and your request has 5000 input tokens": BOTH,
    f"{MAXIMUM}. However, you requested 0 output tokens and your prompt contains at least 4097 "
    "input tokens": LIMIT,
    "You passed 5000 input tokens and requested 0 output tokens. However, the model's context "
    "length is only 4096 tokens": BOTH,
    "The decoder prompt (length 5000) is longer than the maximum model length of 4096.": BOTH,
    "Input prompt (5000 tokens) is too long and exceeds limit of 4096": BOTH,
    # llama.cpp
    "request (5000 tokens) exceeds the available context size (4096 tokens)": BOTH,
    "the request exceeds the available context size, try increasing it": NEITHER,
    # LM Studio
    "Trying to keep the first 5000 tokens when context the overflows. However, the model is "
    "loaded with context length of only 4096 tokens": BOTH,
    "Cannot truncate prompt with n_keep (5000) >= n_ctx (4096)": BOTH,
    # OpenRouter
    f"{MAXIMUM}. However, you requested about 5100 tokens (4000 of text input, 1000 of tool "
    "input, 100 in the output).": BOTH,
    # Gemini
    "The input token count (5000) exceeds the maximum number of tokens allowed (4096).": BOTH,
    "The input token count exceeds the maximum number of tokens allowed 4096.": LIMIT,
    # Anthropic
    "prompt is too long: 5000 tokens > 4096 maximum": BOTH,
    "input length and `max_tokens` exceed context limit: 5000 + 100 > 4096": BOTH,
    # Mistral
    "Prompt contains 5000 tokens and 0 draft tokens, too large for model with 4096 maximum "
    "context length": BOTH,
    # LiteLLM
    "litellm.ContextWindowExceededError: Max Input Tokens=4096, Got=5000": BOTH,
    "context length exceeded": NEITHER,
    "context_length_exceeded": NEITHER,
    "Request too large for gpt-4o on tokens per min (TPM): Limit 4096, Requested 5000.": None,
    "max_tokens is too large: 9000. This model supports at most 4096 completion tokens.": None,
    "context deadline exceeded": None,
    "Unknown parameter: context_length.": None,
}


@pytest.mark.parametrize("message", REFUSALS, ids=lambda message: message[-40:])
def test_a_refusal_is_read_even_when_its_text_is_cut(message):
    error = ValueError("An upstream error. " * 30 + message)
    assert overflow_in(error) == overflow_in(explain(error)) == REFUSALS[message]


@pytest.mark.parametrize(
    ("refusal", "expected"),
    [
        (Refusal(400, "prompt is too long: 5000 tokens > 4096 maximum"), BOTH),
        (Raw({"error": {"type": "exceed_context_size_error", "n_ctx": 4096}}, 400), LIMIT),
        (Refusal(413), NEITHER),
        (Refusal(413, "Request too large on tokens per minute (TPM): Limit 6000"), None),
        (Refusal(429, "Request too large for the context window"), None),
    ],
)
async def test_adks_models_and_ours_refuse_alike(server, pauses, refusal, expected):
    server.replies = [refusal]
    async with AsyncOpenAI(base_url=server.url, api_key="k", max_retries=0) as client:
        for model in model_at(server, "gemini"), model_at(server, "vllm/m"):
            with pytest.raises(ModelUnavailable) as caught:
                await ask(model)
            assert overflow_in(caught.value) == expected
        gemini = Gemini(base_url=server.url, client_kwargs={"api_key": "k", "enterprise": False})
        for model in gemini, OpenAILlm(client=client):
            with pytest.raises(Exception, match=str(refusal.status)) as caught:
                await ask(model)
            assert overflow_in(caught.value) == expected
