"""Asks a model's server how many tokens its context holds."""

import asyncio
import functools
import importlib
import re
import ssl
from contextlib import suppress
from typing import Any

import httpx
from google.adk.models import BaseLlm

from filrouge.context.limits import ContextSize
from filrouge.provider_settings import Choice, read_settings

SECONDS_TO_TELL = 3
# The smallest default of Ollama and LM Studio, which both may cut a request without a word.
SAFE_TOKENS = 4096
# In a list of models: vLLM and SGLang; OpenRouter and Together; Groq; Mistral.
_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")


@functools.cache
def certificates() -> ssl.SSLContext:
    """Loading them takes tens of milliseconds, so the clients share them."""
    return httpx.create_ssl_context()


async def ask_context_size(choice: Choice, model: BaseLlm) -> ContextSize | None:
    """Never raises: a server that is down or answers nonsense tells nothing."""
    told = None
    with suppress(Exception):
        if choice.provider == "litellm":
            told = await _in_litellm_table(choice.model)
        elif choice.provider == "gemini":
            told = None if choice.vertex else await _ask_gemini(model)
        elif not choice.is_openai:
            headers = {"Authorization": f"Bearer {choice.api_key}"} if choice.api_key else {}
            async with httpx.AsyncClient(headers=headers, verify=certificates()) as http:
                told = await _ask_server(http, choice, model)
    if told is None and re.match(r"ollama|litellm ollama", f"{choice.provider} {choice.model}"):
        return _ollama_default()
    if told is None and choice.provider == "lmstudio":
        return _assumed("LM Studio")
    return told


async def _in_litellm_table(name: str) -> ContextSize | None:
    # Not `get_model_info`, which calls other hosts for some providers.
    table = (await asyncio.to_thread(importlib.import_module, "litellm")).model_cost
    provider, _, bare = name.partition("/")
    if provider.startswith("ollama"):  # The table has the length that it was trained for.
        return None
    entry = table.get(name) or table.get(bare) or {}
    if name in table or entry.get("litellm_provider", "").startswith(provider):
        return _size(entry.get("max_input_tokens"), "LiteLLM's table")
    return None


async def _ask_gemini(model: Any) -> ContextSize | None:
    async with asyncio.timeout(SECONDS_TO_TELL):
        found = await model.api_client.aio.models.get(model=model.model)
    return _size(found.input_token_limit, "Gemini's inputTokenLimit")


async def _ask_server(
    http: httpx.AsyncClient, choice: Choice, model: BaseLlm
) -> ContextSize | None:
    base = choice.base_url or ""
    root = base.removesuffix("/v1")
    listed = _entries(await _json(http, f"{base}/models"), "data")
    if not model.model and len(listed) == 1:
        model.model = str(listed[0]["id"])
    name = model.model
    # OpenRouter lists no variant such as ":nitro".
    entry = _named(listed, "id", name) or _named(listed, "id", name.partition(":")[0])
    for field in _FIELDS:
        if size := _size(entry.get(field), f"the server's {field}"):
            return size
    if choice.provider == "openrouter":
        return None
    paths = ("/api/ps", "/props", "/api/v0/models")
    running, props, studio = await asyncio.gather(*(_json(http, root + path) for path in paths))
    settings = props.get("default_generation_settings") or {}
    for told in settings, entry.get("meta") or {}:
        if size := _size(told.get("n_ctx"), "llama.cpp's n_ctx"):
            return size
    if isinstance(running.get("models"), list) or entry.get("owned_by") == "library":
        loaded = _named(_entries(running, "models"), "name", name)
        size = _size(loaded.get("context_length"), "Ollama's loaded model")
        if size or not running:
            return size or _ollama_default()
        return _before_ollama_loads(await _json(http, f"{root}/api/show", {"model": name}))
    if "state" in (entry := _named(_entries(studio, "data"), "id", name)):
        size = _size(entry.get("loaded_context_length"), "LM Studio's loaded model")
        return size or _assumed("LM Studio")
    return None


def _before_ollama_loads(shown: dict[str, Any]) -> ContextSize:
    found = re.search(r"(?m)^num_ctx\s+(\d+)", str(shown.get("parameters")))
    size = _size(found and int(found[1]), "Ollama's num_ctx") or _ollama_default()
    # The trained length is no context size, but Ollama never goes past it.
    info = shown.get("model_info") or {}
    trained = info.get(f"{info.get('general.architecture')}.context_length") or size.tokens
    return size._replace(tokens=min(size.tokens, trained))


def _ollama_default() -> ContextSize:
    with suppress(OSError, ValueError):
        tokens = int(read_settings().get("OLLAMA_CONTEXT_LENGTH", ""))
        if size := _size(tokens, "OLLAMA_CONTEXT_LENGTH"):
            return size
    return _assumed("Ollama")


def _assumed(server: str) -> ContextSize:
    return ContextSize(SAFE_TOKENS, f"{server}'s default, assumed", assumed=True)


def _size(tokens: object, source: str) -> ContextSize | None:
    return ContextSize(tokens, source) if type(tokens) is int and tokens > 0 else None


async def _json(http: httpx.AsyncClient, url: str, body: object = None) -> dict[str, Any]:
    with suppress(httpx.HTTPError, TimeoutError, ValueError):
        async with asyncio.timeout(SECONDS_TO_TELL):
            response = await http.request("POST" if body else "GET", url, json=body)
        found = response.raise_for_status().json()
        return found if isinstance(found, dict) else {"data": found}
    return {}


def _entries(found: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = found.get(key)
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def _named(entries: list[dict[str, Any]], key: str, name: str) -> dict[str, Any]:
    names = (name.lower(), f"{name.lower()}:latest")
    return next((entry for entry in entries if str(entry.get(key)).lower() in names), {})
