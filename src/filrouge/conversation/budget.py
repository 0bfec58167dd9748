"""Counts tokens, and stops a model call from starting once a cap is reached."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from google.adk.agents import Context, LlmAgent
from google.adk.apps.base_events_summarizer import BaseEventsSummarizer
from google.adk.apps.llm_event_summarizer import LlmEventSummarizer
from google.adk.events import Event
from google.adk.models import LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin
from google.genai import types

from filrouge.adk.requests import model_of_summarizer
from filrouge.context.builder import ContextBuilder
from filrouge.conversation.turn import ModelCall, Usage
from filrouge.errors import BudgetExceeded, InvalidInput
from filrouge.store import ConversationLog, Spend

CHARACTERS_PER_TOKEN = 4
TOKENS_PER_FILE = 258


@dataclass(frozen=True)
class Budget:
    """Caps on total tokens, counted in the store and so shared by all processes. Days are UTC."""

    conversation: int | None = None
    user_per_day: int | None = None
    app_per_day: int | None = None

    def __post_init__(self) -> None:
        for scope, cap in vars(self).items():
            if cap is not None and not (isinstance(cap, int | float) and cap >= 0):
                raise InvalidInput(f"The {scope} budget must be 0 or more tokens, not {cap!r}.")


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _characters(content: types.Content | None) -> int:
    size = 0
    for part in (content and content.parts) or ():
        size += len(part.text or "")
        if call := part.function_call:
            size += len(f"{call.name}{call.args}")
        if response := part.function_response:
            size += len(f"{response.name}{response.response}")
        if part.inline_data or part.file_data:
            size += TOKENS_PER_FILE * CHARACTERS_PER_TOKEN
    return size


def _prompt_characters(request: LlmRequest) -> int:
    tools = (tool for tool in request.config.tools or () if isinstance(tool, types.Tool))
    declarations = [tool.model_dump(exclude_none=True) for tool in tools]
    return (
        sum(map(_characters, request.contents))
        + len(str(request.config.system_instruction or ""))
        + len(json.dumps(declarations, default=str))
    )


def _estimate(prompt_characters: int, completion_characters: int) -> Usage:
    prompt, completion = (
        -(-n // CHARACTERS_PER_TOKEN) for n in (prompt_characters, completion_characters)
    )
    return Usage(prompt, completion, prompt + completion, prompt + completion)


def _reported(response: LlmResponse) -> Usage | None:
    if (counts := response.usage_metadata) is None:
        return None
    prompt = (counts.prompt_token_count or 0) + (counts.tool_use_prompt_token_count or 0)
    completion = (counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0)
    total = counts.total_token_count or prompt + completion
    cached = counts.cached_content_token_count or 0
    return Usage(prompt, completion, total, cached_tokens=cached) if total else None


@dataclass
class _Call:
    """A model call under way, and how many characters it has given."""

    agent: str
    request: LlmRequest
    index: int | None = None  # in `Meter.calls`, once counted
    streamed: int = 0
    completed: int = 0


class Meter(BasePlugin):
    """One turn's usage. It reaches the store with the commits that the turn makes anyway."""

    def __init__(self, log: ConversationLog, budget: Budget | None) -> None:
        super().__init__(name="filrouge_meter")
        self._log, self._budget = log, budget
        self._latest: dict[tuple[str | None, ...], _Call] = {}
        self.calls: list[ModelCall] = []

    async def check(self) -> None:
        if self._budget is None:
            return
        spent = await self._log.spent(_today())
        for scope, cap in vars(self._budget).items():
            if cap is not None and spent[scope] >= cap:
                raise BudgetExceeded(scope, cap, spent[scope])

    def count(self, call: ModelCall, index: int | None = None) -> int:
        """With `index`, this is a later and cumulative figure for a call already counted."""
        before = Usage() if index is None else self.calls[index].usage
        if index is None:
            index = len(self.calls)
            self.calls.append(call)
        self.calls[index] = call
        more = (getattr(call.usage, name) - getattr(before, name) for name in Spend._fields[1:])
        self._log.spend(Spend(_today(), *more))
        return index

    def count_cut_streams(self) -> None:
        for call in self._latest.values():
            self._count_if_cut(call)
        self._latest.clear()

    def _count_if_cut(self, call: _Call | None) -> None:
        if call and call.streamed and call.index is None:
            usage = _estimate(_prompt_characters(call.request), call.streamed)
            self.count(ModelCall(call.agent, usage, call.request.model or ""))

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        self._count_if_cut(self._latest.pop(_caller(callback_context), None))
        await self.check()
        self._latest[_caller(callback_context)] = _Call(callback_context.agent_name, llm_request)

    async def after_model_callback(
        self, *, callback_context: Context, llm_response: LlmResponse
    ) -> None:
        if (call := self._latest.get(_caller(callback_context))) is None:
            return
        if llm_response.partial:
            call.streamed += _characters(llm_response.content)
            return
        usage = _reported(llm_response)
        if usage is None:
            if call.index is not None and not self.calls[call.index].usage.estimated:
                return
            call.completed += _characters(llm_response.content)
            usage = _estimate(_prompt_characters(call.request), call.completed)
        model = llm_response.model_version or call.request.model or ""
        call.index = self.count(ModelCall(call.agent, usage, model), call.index)


def _caller(context: Context) -> tuple[str | None, ...]:
    return context.invocation_id, context.branch, context.node_path, context.agent_name


class MeteredSummarizer(BaseEventsSummarizer):
    """A summarizer whose calls are cut and counted, as compaction runs no plugin."""

    def __init__(
        self,
        inner: BaseEventsSummarizer | None,
        root: object,
        meter: Meter,
        context: ContextBuilder,
    ) -> None:
        self._inner, self._root, self._meter, self._context = inner, root, meter, context

    async def maybe_summarize_events(self, *, events: list[Event]) -> Event | None:
        try:
            await self._meter.check()
        except BudgetExceeded:
            return None
        inner = self._inner
        if inner is None:
            if not isinstance(self._root, LlmAgent):
                raise InvalidInput("Compaction needs a summarizer, or an LlmAgent as the root.")
            inner = LlmEventSummarizer(llm=self._root.canonical_model)
        if isinstance(inner, LlmEventSummarizer):
            events = await self._context.fit_events(events, model_of_summarizer(inner))
        summary = await inner.maybe_summarize_events(events=events)
        if summary and summary.actions.compaction:
            usage = _reported(summary)
            if usage is None and isinstance(inner, LlmEventSummarizer):
                usage = _estimate(
                    sum(_characters(event.content) for event in events),
                    _characters(summary.actions.compaction.compacted_content),
                )
            if usage:
                self._meter.count(ModelCall("compaction", usage, summary.model_version or ""))
        return summary
