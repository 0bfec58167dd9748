"""The request that one of ADK's OpenAI models would send, taken before it leaves."""

from typing import Any

from google.adk.models import BaseLlm, LlmRequest
from openai import AsyncOpenAI


class _Drafted(Exception):
    """Carries the body of a request that was not sent."""


class Drafter(AsyncOpenAI):
    """A client that sends nothing: ADK has no public way to build a request alone."""

    async def post(self, *_: Any, body: Any = None, **__: Any) -> Any:
        raise _Drafted(body)


async def draft(model: BaseLlm, request: LlmRequest, stream: bool) -> dict[str, Any]:
    """The body that ADK's `model` would send with no history, less its nulls and its token cap."""
    bare = LlmRequest(model=model.model, config=request.config)
    body: dict[str, Any] = {}
    try:
        await anext(model.generate_content_async(bare, stream))
    except _Drafted as drafted:
        (body,) = drafted.args
    capped = request.config.max_output_tokens is not None
    unwanted = () if capped else ("max_tokens", "max_completion_tokens")
    return {name: v for name, v in body.items() if v is not None and name not in unwanted}
