"""Tells a whole answer from one that is cut short, refused or empty, and from a timeout."""

from typing import Literal

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models import LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin

from filrouge.adk.internals import ABORTED
from filrouge.adk.requests import has_meaningful_content
from filrouge.context.refusals import is_for_safety
from filrouge.conversation.unfinished import Ending, StreamedText
from filrouge.errors import FilrougeError, ModelFailure, ModelUnavailable
from filrouge.events.deltas import add_notes

FinishReason = Literal["complete", "cut_short", "refused", "stopped"]
Status = Literal["completed", "pending", "stopped", "failed", "interrupted"]

_STATUSES: dict[str, Status] = {"user": "stopped", "error": "failed"}
_NO_ANSWER: dict[ModelFailure, str] = {
    "empty": "The model gave no answer: its reply was empty.",
    "cut_short": "The model gave no answer: it ran out of tokens before its first word.",
    "refused": "The model gave no answer: it refused, for safety.",
    "malformed": "The model gave no answer: it wrote a tool call that cannot be run.",
}
_BAD_CALLS = {"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"}


def finish_reason_of(response: LlmResponse) -> FinishReason:
    finish = response.finish_reason.value if response.finish_reason else ""
    told = f"{finish} {response.error_code or ''}"
    if is_for_safety(told):
        return "refused"
    unfinished = "MAX_TOKENS" in told or finish not in ("", "STOP", "FINISH_REASON_UNSPECIFIED")
    return "cut_short" if unfinished else "complete"


def _failure_of(response: LlmResponse) -> ModelUnavailable:
    finish = finish_reason_of(response)
    reason: ModelFailure = "outage"
    if finish == "refused" or "MAX_TOKENS" in (response.finish_reason, response.error_code):
        reason = "refused" if finish == "refused" else "cut_short"
    elif _BAD_CALLS & {response.finish_reason, response.error_code}:
        reason = "malformed"
    elif response.finish_reason == "STOP":
        return ModelUnavailable(_NO_ANSWER["empty"], reason="empty")
    told = response.error_message or response.error_code or str(response.finish_reason)
    if reason == "outage":
        return ModelUnavailable(f"The model gave no answer: {told}")
    return ModelUnavailable(f"{_NO_ANSWER[reason]} ({told})", reason=reason)


class Endings(BasePlugin):
    """One turn's plugin. It notes a last reply that says nothing, and why the turn was stopped."""

    def __init__(self) -> None:
        super().__init__(name="filrouge_endings")
        self.ending: Ending | None = None
        self.error: Exception | None = None
        self.is_answered = False  # only compaction is left, and it cannot undo the turn
        self.streamed = StreamedText()
        self._model_error: Exception | None = None
        self._has_spoken = False
        self._silence: LlmResponse | None = None

    def raise_if_unanswered(self) -> None:
        """ADK's models report these failures as replies, and the turn would look complete."""
        if self._silence:
            raise _failure_of(self._silence)

    @property
    def status(self) -> Status:
        if self.is_answered:
            return "completed"
        return _STATUSES.get(self.ending.by if self.ending else "", "interrupted")

    def note_answered(self) -> None:
        self.is_answered = self._silence is None and self.ending is None

    def note_failure(self, error: Exception) -> None:
        """Only our own errors are worded for users."""
        reason = error.reason if isinstance(error, ModelUnavailable) else None
        message = str(error) if isinstance(error, FilrougeError) else "The agent failed."
        if error is self._model_error and reason is None:
            reason, message = "outage", "The model failed."
        self.error = error
        self.ending = self.ending or Ending("error", message, type(error).__name__, reason)

    async def on_model_error_callback(
        self, *, callback_context: Context, llm_request: LlmRequest, error: Exception
    ) -> None:
        self._model_error = error

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> None:
        self._has_spoken = False

    async def after_model_callback(
        self, *, callback_context: Context, llm_response: LlmResponse
    ) -> None:
        if llm_response.partial:
            return
        if has_meaningful_content(llm_response):
            self._has_spoken, self._silence = True, None
        # A stream may close with a response that only says why it ended.
        elif llm_response.error_code or (llm_response.finish_reason and not self._has_spoken):
            self._silence = llm_response

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        if event.error_code == ABORTED and self.ending:
            event.error_message = self.ending.message  # ADK says "aborted by client"
            add_notes(event, stopped_by=self.ending.by)
        elif not event.partial and (has_meaningful_content(event) or event.output is not None):
            self._silence = None  # a callback, or a later step, has answered
