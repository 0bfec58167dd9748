"""Embedders behind an API: Gemini's, and those of OpenAI-compatible servers.

Providers, addresses and keys are found as they are for the models that talk.
"""

import functools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import httpx
from google import genai
from google.genai import types

from filrouge.errors import InvalidInput, ModelUnavailable
from filrouge.provider_settings import Choice, choose, export_env_file, read_settings

TIMEOUT_SECONDS = 60
_GEMINI_DIMENSIONS = 768  # a quarter of its default, which every search would have to read
_certificates = functools.cache(httpx.create_ssl_context)


async def _openai_compatible(choice: Choice, texts: list[str], are_queries: bool) -> Any:
    headers = {"Authorization": f"Bearer {choice.api_key}"} if choice.api_key else {}
    request = {"model": choice.model, "input": texts, "encoding_format": "float"}
    async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS, verify=_certificates()) as client:
        try:
            answer = await client.post(
                f"{choice.base_url}/embeddings", json=request, headers=headers
            )
        except httpx.TransportError as error:
            raise ModelUnavailable(f"{choice.address}: {type(error).__name__}") from None
    if not answer.is_success:
        told = answer.text.replace(choice.api_key, "…") if choice.api_key else answer.text
        raise ModelUnavailable(f"{choice.address} answered {answer.status_code}: {told:.200}")
    items = sorted(answer.json()["data"], key=lambda item: item.get("index", 0))
    return [item["embedding"] for item in items]


async def _gemini(choice: Choice, texts: list[str], are_queries: bool) -> Any:
    if choice.vertex:
        export_env_file(Path(".env"))
    client = genai.Client(
        enterprise=choice.vertex,
        api_key=None if choice.vertex else choice.api_key,
        http_options=types.HttpOptions(base_url=choice.base_url, timeout=TIMEOUT_SECONDS * 1000),
    )
    config = types.EmbedContentConfig(
        task_type="RETRIEVAL_QUERY" if are_queries else "RETRIEVAL_DOCUMENT",
        output_dimensionality=_GEMINI_DIMENSIONS,
    )
    # As contents, since some models make one vector of a list of texts. Vertex AI takes one a call.
    contents: list[Any] = [types.UserContent(text) for text in texts]
    vectors = []
    async with client.aio as api:
        for some in [[each] for each in contents] if choice.vertex else [contents]:
            answer = await api.models.embed_content(
                model=choice.model, contents=some, config=config
            )
            vectors += [embedding.values for embedding in answer.embeddings or ()]
    return vectors


def hosted_embedder(spec: str) -> tuple[str, Callable[[list[str], bool], Awaitable[Any]]]:
    """Its name and its function. `spec` is PROVIDER/MODEL or URL#MODEL."""
    choice = choose(spec, read_settings() | {"ACTIVE_PROVIDER": ""})
    if choice is None or choice.provider == "litellm":
        raise InvalidInput(
            f"No provider is known for the embedder {spec!r:.80}. Name Gemini or an"
            " OpenAI-compatible server, or give a function."
        )
    embed = _gemini if choice.provider == "gemini" else _openai_compatible
    return f"{choice.provider}/{choice.model or choice.address}", functools.partial(embed, choice)
