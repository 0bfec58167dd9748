"""The model of OpenAI, and of any server that speaks one of its two protocols."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.adk.integrations.openai import OpenAILlm, OpenAIResponsesLlm
from google.adk.models import BaseLlm, LlmCapabilities
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from openai import APIStatusError, AsyncOpenAI, AsyncStream, DefaultAsyncHttpxClient
from pydantic import Field

from filrouge.adk.drafting import Drafter, draft
from filrouge.errors import ModelUnavailable
from filrouge.models import chat_completions, replies, responses
from filrouge.models.context_size import certificates
from filrouge.models.history import KEPT, kept, with_paired_calls
from filrouge.provider_settings import Choice

# These take tools only through Responses.
_RESPONSES_ONLY = re.compile(r"gpt-(5\.([5-9]|\d\d)|[6-9]|[12]\d)|(gpt-|o\d).*-(pro|codex)")


class OpenAICompatible(BaseLlm):
    """ADK writes a request's tools and options. The history and the reply are handled here,
    because ADK's classes lose reasoning, refusals and errors, and run malformed calls."""

    choice: Choice = Field(exclude=True, repr=False)
    uses_responses: bool = False

    def model_post_init(self, _: object) -> None:
        self.uses_responses = self.choice.is_openai or (
            self.choice.provider == "openai" and bool(_RESPONSES_ONLY.match(self.model))
        )

    @property
    def capabilities(self) -> LlmCapabilities:
        return LlmCapabilities()

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        # A client for each request: it works in any event loop, and leaves nothing to close.
        async with DefaultAsyncHttpxClient(verify=certificates()) as http:
            client = AsyncOpenAI(
                base_url=self.choice.base_url,
                # Left unset, the client would send OPENAI_API_KEY to another provider's server.
                api_key=self.choice.api_key or "none",
                http_client=http,
                max_retries=0,
            )
            self.model = self.model or await self._only_model(client)
            drafter = Drafter(api_key="none", http_client=http)
            used_responses = self.uses_responses
            try:
                reply = await self._post(client, drafter, llm_request, stream, used_responses)
            except APIStatusError as error:
                if not self._wants_other_protocol(error, used_responses):
                    raise
                used_responses = not used_responses
                reply = await self._post(client, drafter, llm_request, stream, used_responses)
                self.uses_responses = used_responses
            protocol = responses if used_responses else chat_completions
            if stream and "json" not in reply.response.headers.get("content-type", ""):
                async with reply, aclosing(protocol.read_stream(reply)) as pieces:
                    async for piece in pieces:
                        yield self._signed(piece, llm_request)
                return
            if stream:  # An error inside a 200, or a server that does not stream.
                await reply.response.aread()
                reply = reply.response.json()
            yield self._signed(protocol.read(replies.checked(reply)), llm_request)

    async def _post(
        self,
        client: AsyncOpenAI,
        drafter: Drafter,
        request: LlmRequest,
        stream: bool,
        use_responses: bool,
    ) -> Any:
        protocol = responses if use_responses else chat_completions
        kind = OpenAIResponsesLlm if use_responses else OpenAILlm
        body = await draft(kind(model=self.model, client=drafter), request, stream)
        protocol.add_history(body, with_paired_calls(request.contents))
        return await client.post(
            protocol.PATH, body=body, cast_to=object, stream=stream, stream_cls=AsyncStream[object]
        )

    def _wants_other_protocol(self, error: APIStatusError, used_responses: bool) -> bool:
        """A gateway may lack Responses, or serve a model that needs it under another name."""
        if used_responses:
            return error.status_code in (404, 405, 501) and not self.choice.is_openai
        return error.status_code in (400, 404) and "v1/responses" in error.message

    def _signed(self, response: LlmResponse, request: LlmRequest) -> LlmResponse:
        """Note on each call, and on each part with reasoning, which model it came from."""
        parts = response.content.parts or [] if response.content else []
        if not response.partial:
            replies.with_own_ids(parts, request.contents)
        for part in parts:
            if part.function_call or kept(part):
                part.part_metadata = {KEPT: kept(part) | {"origin": self.choice.origin}}
        return response

    async def _only_model(self, client: AsyncOpenAI) -> str:
        names = [model.id for model in (await client.models.list()).data or []]
        if len(names) == 1:
            return names[0]
        how = "#MODEL after its URL" if self.choice.provider == "custom" else None
        raise ModelUnavailable(
            f"The server has {len(names)} models ({', '.join(names[:10]) or 'none'}). "
            f"Name one with {how or self.choice.prefix + '_MODEL'}."
        )
