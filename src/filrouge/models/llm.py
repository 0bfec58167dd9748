"""The ADK model that stands for a choice of provider."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.adk.models import BaseLlm, LlmCapabilities
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai.types import BlockedReason, FinishReason
from pydantic import PrivateAttr

from filrouge.context.limits import ContextSize
from filrouge.context.refusals import overflow_in
from filrouge.errors import FilrougeError, ModelUnavailable
from filrouge.models.context_size import ask_context_size
from filrouge.models.failures import explain
from filrouge.models.history import taking_turns, without_foreign_reasoning
from filrouge.models.providers import connect
from filrouge.models.retries import retrying
from filrouge.provider_settings import NO_MODEL, Choice, choose, read_settings

_SECONDS_BETWEEN_ASKS = 300
_SECONDS_AFTER_NO_ANSWER = 30  # It may be Ollama, still starting.
# Why Gemini blocks a prompt. ADK reports it with no finish reason.
_BLOCKED = {reason.value for reason in BlockedReason}


def choose_model(spec: str | None = None) -> BaseLlm | None:
    """The model that `spec`, the environment or `.env` names; None if they name none.

    `spec` is `PROVIDER/MODEL`, a provider, a model, a URL, or `none`. Nothing is sent yet.
    Raises `ModelUnavailable` if its key is missing, `InvalidInput` if it makes no sense.
    """
    choice = choose(spec, read_settings())
    if choice is None:
        return None
    model = ChosenModel(model=choice.model)
    model.settle(choice)
    return model


def default_model() -> BaseLlm:
    """The model of the environment as of its first request, so that importing needs no key.

    That request raises `ModelUnavailable` if there is none.
    """
    return ChosenModel(model="default")


class ChosenModel(BaseLlm):
    """A provider's model, with retries and failures explained. No field or repr has the key."""

    _settled: tuple[Choice, BaseLlm] | None = PrivateAttr(default=None)
    _size: ContextSize | None = PrivateAttr(default=None)
    _size_expires: float = PrivateAttr(default=0)
    _refused_size: ContextSize | None = PrivateAttr(default=None)
    _refusal_expires: float = PrivateAttr(default=0)
    _has_answered: bool = PrivateAttr(default=False)

    def settle(self, choice: Choice | None) -> tuple[Choice, BaseLlm]:
        if choice is None:
            raise ModelUnavailable(NO_MODEL)
        self._settled = (choice, connect(choice))
        self.model = choice.model or choice.provider
        return self._settled

    def connection(self) -> tuple[Choice, BaseLlm]:
        """The choice in force, and the model that speaks to its provider."""
        return self._settled or self.settle(choose(None, read_settings()))

    @property
    def capabilities(self) -> LlmCapabilities:
        return self._settled[1].capabilities if self._settled else LlmCapabilities()

    async def context_size(self) -> ContextSize | None:
        """What the server tells or a refusal stated, else a safe guess or None. Never raises."""
        if time.monotonic() >= self._size_expires:
            try:
                size = await ask_context_size(*self.connection())
            except (FilrougeError, OSError):
                return None  # The request will say what is wrong with the settings.
            # A server that is down, or has unloaded the model, does not unsay what it told.
            if _is_told(size) or not _is_told(self._size):
                self._size = size
            kept_for = _SECONDS_BETWEEN_ASKS if _is_told(self._size) else _SECONDS_AFTER_NO_ANSWER
            self._size_expires = time.monotonic() + kept_for
        refused = self._refused_size if time.monotonic() < self._refusal_expires else None
        told = [size for size in (self._size, refused) if size and not size.assumed]
        return min(told, default=self._size)

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        choice, model = self.connection()
        llm_request.model = model.model
        finished = False
        held: list[LlmResponse] = []  # ADK would store these, so they wait for the stream's end.
        try:
            async for attempt in retrying():
                with attempt:  # Only until the first response: what was shown cannot be unsaid.
                    responses = model.generate_content_async(_for(choice, llm_request), stream)
                    first = response = await _next(responses)
            async with aclosing(responses):
                while response:
                    held.append(_completed(response, model.model))
                    if not stream or _is_last(response):
                        finished = True
                        self._note_answer()
                    if response.partial:
                        yield held.pop()
                    while finished and held:
                        yield held.pop(0)
                    response = await _next(responses)
            if finished:
                return
            # A web page, read as a stream, is a stream of nothing.
            problem = "broke off before its end." if first else "was empty. Check its address."
            failure = explain(ValueError(f"its answer {problem}"), choice)
        except FilrougeError:
            raise
        except Exception as error:
            if (overflow := overflow_in(error)) and overflow.context_tokens:
                self._refused_size = ContextSize(overflow.context_tokens, "the server's refusal")
                self._refusal_expires = time.monotonic() + _SECONDS_BETWEEN_ASKS
            failure = explain(error, choice)
        # Outside the handler, so that not even `__context__` carries the key to a log.
        raise failure

    def _note_answer(self) -> None:
        """Ollama and LM Studio tell the true size only once a request has loaded the model."""
        size = self._size
        if size and not self._has_answered and (size.assumed or "ollama" in size.source.lower()):
            self._size_expires = 0
        self._has_answered = True


def _is_told(size: ContextSize | None) -> bool:
    return size is not None and not size.assumed


def _for(choice: Choice, request: LlmRequest) -> LlmRequest:
    """A copy for one attempt, since ADK's models change the request that they are given."""
    contents = without_foreign_reasoning(request.contents, choice.origin)
    if choice.provider == "litellm":
        contents = taking_turns(contents)
    return request.model_copy(update={"contents": contents, "config": request.config.model_copy()})


async def _next(responses: AsyncGenerator[LlmResponse, None]) -> LlmResponse | None:
    async for response in responses:
        parts = response.content.parts if response.content else None
        if parts or response.finish_reason or response.error_code or response.usage_metadata:
            return response
    return None


def _is_last(response: LlmResponse) -> bool:
    return not response.partial and bool(response.finish_reason or response.error_code)


def _completed(response: LlmResponse, model: str) -> LlmResponse:
    """Name the model, and count reasoning apart from the answer as Gemini does."""
    response.model_version = response.model_version or model
    if response.error_code and not response.finish_reason and response.error_code in _BLOCKED:
        response.finish_reason = FinishReason.SAFETY
    if (usage := response.usage_metadata) and (thoughts := usage.thoughts_token_count):
        output = usage.candidates_token_count or 0
        if (usage.prompt_token_count or 0) + output == usage.total_token_count:
            usage.candidates_token_count = max(output - thoughts, 0)
            usage.thoughts_token_count = min(thoughts, output)
    return response
