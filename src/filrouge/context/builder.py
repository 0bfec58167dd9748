"""`ContextBuilder`: gives each model call of a turn a request that fits, with what it recalls."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin
from google.genai import types

from filrouge.adk import requests as adk
from filrouge.adk.internals import invocation_of
from filrouge.context import limits
from filrouge.context.fitting import Fitted, fit
from filrouge.context.limits import Limit, TellsContextSize
from filrouge.context.recall import Quotation, Recaller, is_recalled, quoted
from filrouge.context.refusals import Overflow, overflow_in
from filrouge.context.tokens import contents_tokens, fixed_tokens, is_media
from filrouge.context.window import MOST_EVENTS, Window
from filrouge.errors import InvalidInput
from filrouge.events.deltas import add_notes
from filrouge.store import ConversationLog

_SMALLEST_LIMIT = 64


class ContextBuilder(adk.ModelWrappingPlugin):
    """One turn's plugin. `left_out` and `recalled` say what its requests lacked and regained.

    It cuts after every callback has run, so that what they add is counted.
    """

    def __init__(
        self, log: ConversationLog, window: Window, context_tokens: int | None, *, has_guards: bool
    ) -> None:
        """`has_guards` says that some plugin of the application's looks at requests."""
        super().__init__(name="filrouge_context")
        self._session, self._window = log.session, window
        self._context_tokens, self._has_guards = context_tokens, has_guards
        self._recaller = Recaller(log, window)
        self.left_out = window.left_out
        self.recalled: list[Quotation] = []

    def wrap(self, model: BaseLlm, invocation: InvocationContext) -> BaseLlm:
        return _FittingModel(model=model.model, inner=model, builder=self, invocation=invocation)

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        """Recall now if callbacks follow: one that masks a request must see the quotations too."""
        invocation = invocation_of(callback_context)
        model = getattr(invocation.agent, "canonical_model", None)
        if model is None or not self._is_guarded(invocation):
            return
        limit = await self._limit(model, invocation, llm_request)
        # Those callbacks may yet make the message fit, or answer it themselves.
        fitted = self._fit(llm_request, invocation, limit._replace(most=limits.UNLIMITED))
        if recalled := await self._recall(fitted, invocation):
            contents = llm_request.contents
            contents.insert(max(len(contents) - fitted.current_length, 0), recalled[0])

    def _is_guarded(self, invocation: InvocationContext) -> bool:
        return self._has_guards or bool(getattr(invocation.agent, "before_model_callback", None))

    async def _limit(
        self, model: BaseLlm, invocation: InvocationContext, request: LlmRequest
    ) -> Limit:
        size = await model.context_size() if isinstance(model, TellsContextSize) else None
        cap = limits.DEFAULT_CAP if self._window.is_default else limits.UNLIMITED
        known = limits.known_limit(
            size, self._context_tokens, cap, request.config.max_output_tokens
        )
        events = invocation.session.events[-MOST_EVENTS:]
        return known.within(limits.learnt_limit(model.model, events))

    def _fit(self, request: LlmRequest, invocation: InvocationContext, limit: Limit) -> Fitted:
        return fit(
            request.contents,
            limit,
            fixed_tokens(request),
            adk.leading_contents(request, invocation),
            lambda content: adk.is_transient(content, request),
            is_recalled,
        )

    async def _recall(self, fitted: Fitted, invocation: InvocationContext) -> list[types.Content]:
        sees_history = getattr(invocation.agent, "include_contents", None) == "default"
        if not sees_history or invocation.isolation_scope or not self._is_ours(invocation):
            return []
        if found := await self._recaller.recall(fitted, invocation):
            self.recalled = found
        return [quoted(found)] if found else []

    def _is_ours(self, invocation: InvocationContext) -> bool:
        """An `AgentTool` runs on a session of its own."""
        return invocation.session is self._session

    async def _contents(
        self, request: LlmRequest, invocation: InvocationContext, limit: Limit
    ) -> tuple[list[types.Content], int]:
        fitted = self._fit(request, invocation, limit)
        if self._is_ours(invocation):
            self.left_out = self._window.left_out + fitted.left_out
        if not self._is_guarded(invocation):
            fitted.recalled = await self._recall(fitted, invocation)
        return fitted.contents(), fitted.tokens + contents_tokens(fitted.recalled)

    async def generate(
        self, model: BaseLlm, invocation: InvocationContext, request: LlmRequest, stream: bool
    ) -> AsyncGenerator[LlmResponse, None]:
        """Send the request, and after each refusal for its size, send a smaller one."""
        whole = request.model_copy()
        limit = first_limit = await self._limit(model, invocation, request)
        refused = limits.UNLIMITED
        while True:
            request.contents, sent = await self._contents(whole, invocation, limit)
            if sent >= refused:
                if limit.usual < _SMALLEST_LIMIT:
                    raise InvalidInput(
                        "This message is too long for the model's context, with the agent's"
                        f" instruction and tools: it refused {refused:,} tokens or so. Send a"
                        " shorter one, or give the model a larger context."
                    )
                limit = limit._replace(usual=limit.usual // 2)
                continue
            overflow, answered = None, False
            try:
                attempt = request.model_copy(update={"contents": list(request.contents)})
                async with aclosing(model.generate_content_async(attempt, stream)) as responses:
                    async for response in responses:
                        if not answered and (overflow := _overflow_told_by(response)):
                            break
                        answered = True
                        yield _with_lesson(response, model.model, first_limit, limit, sent)
            except Exception as error:
                if answered or (overflow := overflow_in(error)) is None:
                    raise
            if overflow is None:
                return
            limit, refused = _after_refusal(limit, overflow, request, sent, refused)


def looks_at_requests(plugin: BasePlugin) -> bool:
    return type(plugin).before_model_callback is not BasePlugin.before_model_callback


class _FittingModel(BaseLlm):
    """The agent's model, as one call of one invocation reaches it."""

    inner: Any
    builder: Any
    invocation: Any

    def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        builder: ContextBuilder = self.builder
        return builder.generate(self.inner, self.invocation, llm_request, stream)


def _overflow_told_by(response: LlmResponse) -> Overflow | None:
    """Some of ADK's models return a failure, and do not raise it."""
    if not response.error_code or response.content:
        return None
    return overflow_in(ValueError(f"{response.error_code}: {response.error_message}"))


def _after_refusal(
    limit: Limit, overflow: Overflow, request: LlmRequest, sent: int, refused: int
) -> tuple[Limit, int]:
    """The next limit to try, and the size that a request must stay under."""
    stated = limits.stated_limit(overflow, sent, request.config.max_output_tokens)
    if stated.usual < sent:
        return limit.within(stated), sent
    parts = (part for content in request.contents for part in content.parts or ())
    if not limit.media_as_text and any(map(is_media, parts)):
        sent = fixed_tokens(request) + contents_tokens(request.contents, media_as_text=True)
        return limit.within(stated).within(Limit(sent * 2 // 3, media_as_text=True)), sent
    # The first refusal usually comes just past the limit.
    usual = sent * 2 // 3 if refused == limits.UNLIMITED else sent // 2
    return limit.within(stated).within(Limit(usual)), sent


def _with_lesson(
    response: LlmResponse, model: str, first_limit: Limit, limit: Limit, sent: int
) -> LlmResponse:
    """The response, with a note of the limit if this call has shown it to be lower."""
    if response.partial:
        return response
    if limit != first_limit:  # a long message may have pushed it below what the model just took
        limit = limit._replace(usual=min(max(limit.usual, sent), first_limit.usual))
    usage = response.usage_metadata
    limit = limits.corrected(limit, sent, usage.prompt_token_count if usage else None)
    if limit != first_limit:
        response = response.model_copy()
        add_notes(response, limit=limits.note_of(model, limit))
    return response
