"""A task, the trial in which it is played, and what the trial measured."""

import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from google.adk.apps import App
from google.adk.models import BaseLlm
from google.adk.plugins import BasePlugin

from filrouge import ConversationRunner, FilrougeError, Store, Turn


class Failed(Exception):
    """The application did not do what the task expects."""


def expect(holds: object, what: str) -> None:
    if not holds:
        raise Failed(f"expected {what}")


@dataclass(frozen=True)
class Task:
    name: str
    play: Callable[["Trial"], Awaitable[None]]


@dataclass
class Result:
    """`texts` counts the model's texts by purpose, then by "used" or the reason for dropping."""

    task: str
    failure: str = ""
    seconds: float = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated_tokens: int = 0
    cached_tokens: int = 0
    texts: dict[str, Counter] = field(default_factory=dict)
    transcript: list[dict[str, str]] = field(default_factory=list)
    model_replies: list[str] = field(default_factory=list)


class _Recorder(BasePlugin):
    """Keeps what the model wrote, before the application judges it."""

    def __init__(self, replies: list[str]) -> None:
        super().__init__(name="eval_recorder")
        self._replies = replies

    async def after_model_callback(self, *, callback_context, llm_response) -> None:
        if not llm_response.partial:
            parts = (llm_response.content and llm_response.content.parts) or ()
            self._replies.append("".join(part.text or "" for part in parts if not part.thought))


@dataclass
class Trial:
    """One playing of a task, on a database of its own."""

    model: BaseLlm
    folder: Path
    result: Result
    context_tokens: int | None = None

    @asynccontextmanager
    async def sitting(self, app: App, **options) -> AsyncIterator[ConversationRunner]:
        """A new conversation on a store opened anew, as after a restart."""
        app.plugins.append(_Recorder(self.result.model_replies))
        options = {"user_id": "learner", "context_tokens": self.context_tokens, **options}
        async with (
            Store(str(self.folder / "eval.db")) as store,
            ConversationRunner(app, store=store, **options) as conv,
        ):
            yield conv

    async def say(self, conv: ConversationRunner, message: str, **options) -> Turn:
        turn, result = await conv.turn(message, **options), self.result
        result.transcript.append({"user": message, "reply": turn.response_text})
        result.calls += len(turn.model_calls)
        result.prompt_tokens += turn.usage.prompt_tokens
        result.completion_tokens += turn.usage.completion_tokens
        result.estimated_tokens += turn.usage.estimated_tokens
        result.cached_tokens += turn.usage.cached_tokens
        return turn

    def count_text(self, purpose: str, fault: str = "") -> None:
        self.result.texts.setdefault(purpose, Counter())[fault or "used"] += 1


async def play(task: Task, model: BaseLlm, context_tokens: int | None = None) -> Result:
    result, start = Result(task.name), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        try:
            await task.play(Trial(model, Path(folder), result, context_tokens))
        except (Failed, FilrougeError) as error:
            result.failure = str(error) or type(error).__name__
    result.seconds = round(time.monotonic() - start, 1)
    return result
