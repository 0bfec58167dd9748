"""`ContextBuilder`: gives each model call of a turn a request that fits, with what it recalls."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin

from filrouge.adk import requests as adk
from filrouge.adk.internals import invocation_of
from filrouge.context import limits
from filrouge.context.attempts import Attempts
from filrouge.context.layout import lay_out
from filrouge.context.limits import Limit, TellsContextSize
from filrouge.context.recall import Recaller, quoted
from filrouge.context.refusals import is_for_safety
from filrouge.context.shortening import shorten_events
from filrouge.context.tokens import contents_tokens
from filrouge.context.window import MOST_EVENTS, Window
from filrouge.errors import ModelUnavailable
from filrouge.events.words import text_of
from filrouge.memory.quoting import Passage, Quotation, oldest_first
from filrouge.memory.recall import Recall
from filrouge.store import ConversationLog


class ContextBuilder(adk.ModelWrappingPlugin):
    """One turn's plugin, which says afterwards what its last request lacked and regained.

    It cuts and recalls after every callback has run. So what they add is counted, and what they
    mask is never quoted.
    """

    def __init__(
        self,
        log: ConversationLog,
        window: Window,
        context_tokens: int | None,
        recall: Recall | None,
        *,
        has_guards: bool,
    ) -> None:
        """`has_guards` says that some plugin of the application's looks at requests."""
        super().__init__(name="filrouge_context")
        self._session, self._window = log.session, window
        self._context_tokens, self._has_guards = context_tokens, has_guards
        self._recaller = Recaller(log, window, recall)
        self._older, self._recall_tokens = self._recaller.older, recall.tokens if recall else None
        self._first_of_turn = len(window.events)
        self._passages: dict[object, list[Passage]] = {}
        self.left_out, self.shortened = window.left_out, 0
        self._quoted: list[Quotation] = []

    @property
    def recalled(self) -> list[Quotation]:
        return self._recaller.with_what_tools_found(self._quoted)

    @property
    def recall_warning(self) -> str | None:
        return self._recaller.warning

    def wrap(self, model: BaseLlm, invocation: InvocationContext) -> BaseLlm:
        return _FittingModel(model=model.model, inner=model, builder=self, invocation=invocation)

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        invocation = invocation_of(callback_context)
        if self._is_guarded(invocation):
            await self._older.show_to_callbacks(llm_request, invocation)

    def _is_guarded(self, invocation: InvocationContext) -> bool:
        return self._has_guards or bool(getattr(invocation.agent, "before_model_callback", None))

    async def _known_limit(self, model: object, answer_tokens: int | None = None) -> Limit:
        size = await model.context_size() if isinstance(model, TellsContextSize) else None
        cap = limits.DEFAULT_CAP if self._window.is_default else limits.UNLIMITED
        return limits.known_limit(size, self._context_tokens, cap, answer_tokens)

    async def fit_events(self, events: list[Event], model: object) -> list[Event]:
        """For compaction, which calls its model by itself."""
        return shorten_events(events, (await self._known_limit(model)).usual * 3 // 4)

    def _message(self, invocation: InvocationContext) -> tuple[str, bool]:
        """What the agent answers, and whether the user typed it: it may be a node's output."""
        first = self._session.events[self._first_of_turn :][:1]
        typed = text_of(first[0].content) if first and first[0].author == "user" else ""
        if typed and invocation.isolation_scope == first[0].isolation_scope is not None:
            return typed, True  # to a task in progress, whose `user_content` is the task
        given = text_of(invocation.user_content)
        return given, given == typed

    async def generate(
        self, model: BaseLlm, invocation: InvocationContext, request: LlmRequest, stream: bool
    ) -> AsyncGenerator[LlmResponse, None]:
        """Send the request, and after each refusal that a smaller one may avoid, send that."""
        if self._is_guarded(invocation):
            older = await self._older.take_back(request, invocation)
        else:
            older = await self._older.find(invocation)
        answer_tokens = request.config.max_output_tokens
        message, is_typed = self._message(invocation)
        attempts = Attempts(
            lay_out(
                request, adk.leading_contents(request, invocation), message if is_typed else ""
            ),
            await self._known_limit(model, answer_tokens),
            limits.learnt_limit(model.model, invocation.session.events[-MOST_EVENTS:]),
            answer_tokens,
            self._recall_tokens,
        )
        while True:
            fitted = attempts.fitted
            # The same quotations until the next cut, so that a turn's requests extend each other.
            cut = id(invocation.agent), invocation.branch, len(fitted.hidden), fitted.recall_room
            if cut not in self._passages:
                self._passages[cut] = await self._recaller.passages(
                    message, fitted, older, invocation
                )
            passages = self._passages[cut] if attempts.may_recall else []
            recalled = [quoted(passages)] if passages else []
            if invocation.session is self._session:  # an `AgentTool` has a session of its own
                self.left_out = self._window.left_out + fitted.left_out
                self.shortened = len(fitted.hidden) - fitted.left_out
                self._quoted = [each.quotation for each in oldest_first(passages)] or self._quoted

            request.contents = fitted.contents(recalled)
            attempt = request.model_copy(update={"contents": list(request.contents)})
            if self._window.left_out or fitted.left_out:  # until then it is ADK's, to the letter
                adk.explain_instruction_once(attempt)
            sent, answered = fitted.tokens + contents_tokens(recalled), False
            try:
                async with aclosing(model.generate_content_async(attempt, stream)) as responses:
                    async for response in responses:
                        failure = None if answered else _failure_in(response)
                        if failure and attempts.retry_after(failure, sent):
                            break
                        answered = True
                        yield attempts.with_note(response, model.model, sent)
                    else:
                        return
                continue
            except Exception as error:
                if answered or not attempts.retry_after(error, sent):
                    raise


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


def _failure_in(response: LlmResponse) -> Exception | None:
    """Some of ADK's models return a failure, and do not raise it."""
    if not response.error_code or response.content:
        return None
    told = f"{response.error_code}: {response.error_message}"
    return ModelUnavailable(told, reason="refused" if is_for_safety(told) else "outage")
