"""`ConversationRunner`: one conversation with one agent."""

import asyncio
import contextlib
import copy
import uuid
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from google.adk.agents import RunConfig
from google.adk.apps import App
from google.adk.artifacts import BaseArtifactService
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event
from google.adk.memory import BaseMemoryService
from google.adk.workflow import BaseNode

from filrouge.context.window import WindowSize
from filrouge.conversation import going_back, lifetime
from filrouge.conversation.answers import AnswerInput, Verdict
from filrouge.conversation.arguments import (
    Message,
    as_content,
    check_kinds,
    check_limits,
    check_timeout,
    check_type,
    checked_delta,
    namespaced,
)
from filrouge.conversation.budget import Budget
from filrouge.conversation.execution import Execution
from filrouge.conversation.idempotency import KeyedId
from filrouge.conversation.inputs import CallInput, MessageInput, TurnInput
from filrouge.conversation.pending import Pending, pending_now
from filrouge.conversation.redoing import EditInput, RegenerateInput, ResumeInput, last_ending
from filrouge.conversation.routing import agent_for_speakers
from filrouge.conversation.settings import Settings, guarded_app
from filrouge.conversation.turn import Turn, Usage
from filrouge.conversation.unfinished import Ending
from filrouge.errors import ConfigurationError, InvalidInput, TurnTimeout
from filrouge.events.values import check_name
from filrouge.memory.recall import Recall, as_recall
from filrouge.memory.service import memory_for
from filrouge.store import (
    AnyLoopLock,
    ConversationLog,
    ConversationSummary,
    Scope,
    Store,
    address_of,
    find_conversations,
    rename_conversation,
    scope_of,
    stop_turn,
    turn_holder,
)

OnEvent = Callable[[Event], None] | None


class ConversationRunner:
    """One conversation with an ADK agent: its turns, one at a time, its history and its state.

    A known `session_id` resumes; `state` seeds a new conversation only. With no `user_id`, the
    conversation is its own user. With no `store`, it lives in memory. `context_tokens` is the most
    that a request may hold: by default, what the model takes, under a cap. Without `create`, a
    conversation that does not exist, or no longer does, raises `SessionNotFoundError`.
    `may_answer` limits the kinds of `Pending` that this runner answers. `recall` says what a turn
    may quote of earlier messages. Without a `memory_service`, memory tools search the store.

    If a turn times out, fails or is cancelled, the calls that had committed stay, the others write
    nothing, and the next turn tells the model which were which.
    """

    def __init__(
        self,
        agent: BaseNode | App,
        *,
        store: Store | None = None,
        app_name: str | None = None,
        user_id: str | None = None,
        session_id: str | None = None,
        state: Mapping[str, Any] | None = None,
        budget: Budget | None = None,
        context_tokens: int | None = None,
        window_events: WindowSize = "auto",
        on_busy: Literal["queue", "refuse"] = "queue",
        run_config: RunConfig | None = None,
        artifact_service: BaseArtifactService | None = None,
        memory_service: BaseMemoryService | None = None,
        create: bool = True,
        may_answer: Collection[str] | None = None,
        recall: Recall | bool | None = None,
    ) -> None:
        if store is not None and not isinstance(store, Store):
            raise ConfigurationError(
                f"`store` must be a filrouge Store, not {type(store).__name__}."
            )
        check_limits(on_busy, window_events, context_tokens)
        check_type("state", state, Mapping)
        check_type("budget", budget, Budget)
        check_type("run_config", run_config, RunConfig)
        check_kinds("`may_answer`", may_answer)
        app, recall = guarded_app(agent), as_recall(recall)
        name = str(uuid.uuid4()) if session_id is None else session_id
        address = address_of(
            app_name or app.name, _own_user(name) if user_id is None else user_id, name
        )
        self.app_name, self.user_id, self.session_id = address
        self.session_service = store or Store()
        self._owns_store = store is None
        self._settings = Settings(
            app,
            self.session_service,
            address,
            dict(state or {}) if create else None,
            budget,
            context_tokens,
            window_events,
            on_busy,
            run_config or RunConfig(),
            artifact_service,
            memory_service or memory_for(self.session_service, recall),
            recall,
            may_answer=may_answer,
        )
        self._closed = False
        lifetime.note_open(self, app)

    async def __aenter__(self) -> Self:
        await self._live.open()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    @property
    def _live(self) -> Settings:
        if self._closed:
            raise ConfigurationError(
                "This conversation is closed. Open it again by its session_id."
            )
        return self._settings

    async def close(self) -> None:
        """Wait for running turns, then close the store if it is this runner's own.

        The agent's toolsets and plugins stay open until the store closes.
        """
        if self._closed:
            return
        self._closed, store = True, self.session_service
        try:
            await self._settings.turns_ended()
        finally:
            await lifetime.hand_over(self)
        if self._owns_store and not any(each._owns_store for each in lifetime.open_on(store)):
            await store.close()

    def _message(
        self,
        message: Message,
        message_id: str | None,
        speakers: Sequence[str] | None,
        state_delta: Mapping[str, Any] | None,
    ) -> MessageInput:
        if speakers is not None:
            agent_for_speakers(self._live.root, speakers)
        delta = checked_delta(state_delta)
        return MessageInput(as_content(message), namespaced(message_id), speakers, delta)

    async def _run(
        self, input: TurnInput, timeout: float | None, emit: OnEvent, message_id: str | None = None
    ) -> Turn:
        key = message_id if isinstance(message_id, KeyedId) else None
        return await Execution(self._live, input, emit, key).within(timeout)

    async def turn(
        self,
        message: Message,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        speakers: Sequence[str] | None = None,
        state_delta: Mapping[str, Any] | None = None,
        on_event: OnEvent = None,
    ) -> Turn:
        """Send a message. The timeout includes the wait for earlier turns.

        A `message_id` that has completed returns its turn, and runs nothing; one that failed goes
        on from where it was. `speakers` names the agents that answer, in order. `state_delta` is
        written with the message. `on_event` is given each event, partial ones too.
        """
        send = self._message(message, message_id, speakers, state_delta)
        return await self._run(send, timeout_seconds, on_event, message_id)

    async def stream(
        self,
        message: Message,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        speakers: Sequence[str] | None = None,
        state_delta: Mapping[str, Any] | None = None,
    ) -> AsyncIterator[Event | Turn]:
        """Like `turn`, but yield ADK's events, partial ones too, and then the `Turn`.

        Closing the generator early cancels the turn, and keeps the text that it has streamed.
        """
        send = self._message(message, message_id, speakers, state_delta)
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        task = asyncio.ensure_future(
            self._run(send, timeout_seconds, events.put_nowait, message_id)
        )
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            yield task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def call(
        self,
        tool: str,
        args: Mapping[str, Any] | None = None,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        state_delta: Mapping[str, Any] | None = None,
        on_event: OnEvent = None,
    ) -> Turn:
        """Run one of the agent's tools with no model call, under the same guards."""
        if args is not None and not isinstance(args, Mapping):
            raise InvalidInput(f"A tool's arguments are a dict, not {type(args).__name__}.")
        name = check_name(
            "tool name", getattr(tool, "name", None) or getattr(tool, "__name__", tool)
        )
        call = CallInput(name, dict(args or {}), namespaced(message_id), checked_delta(state_delta))
        return await self._run(call, timeout_seconds, on_event, message_id)

    async def stop(self, *, timeout_seconds: float | None = 30) -> bool:
        """Stop the running turn, in any process, and wait for its end. False if none was running.

        That turn returns as "stopped", with the text that it had streamed. Queued turns go on.
        """
        check_timeout(timeout_seconds)
        try:
            async with asyncio.timeout(timeout_seconds):
                return await stop_turn(self.session_service, self._live.address)
        except TimeoutError:
            raise TurnTimeout(f"The turn still runs after {timeout_seconds:g} seconds.") from None

    async def is_running(self) -> bool:
        """Whether a turn holds the conversation, in any process."""
        return await turn_holder(self.session_service, self._live.address) is not None

    async def unfinished(self) -> Ending | None:
        """Why the last turn did not finish. None if it did, or if it still runs."""
        return await last_ending(await self._live.open())

    async def resume(
        self, *, timeout_seconds: float | None = 120, on_event: OnEvent = None
    ) -> Turn:
        """Go on with the last turn, which failed, timed out or was stopped. What it did stays."""
        return await self._run(ResumeInput(), timeout_seconds, on_event)

    async def edit(
        self,
        turn_id: str,
        message: Message,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        state_delta: Mapping[str, Any] | None = None,
        on_event: OnEvent = None,
    ) -> Turn:
        """`rewind` to before a turn and send this message, with no other turn in between."""
        delta = checked_delta(state_delta)
        edit = EditInput(as_content(message), namespaced(message_id), None, delta)
        edit.replaces = check_name("turn id", turn_id)
        return await self._run(edit, timeout_seconds, on_event, message_id)

    async def regenerate(
        self,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        on_event: OnEvent = None,
    ) -> Turn:
        """Replace the answer to the last message. The model's calls are kept, not run again."""
        again = RegenerateInput(namespaced(message_id))
        return await self._run(again, timeout_seconds, on_event, message_id)

    async def pending(self) -> list[Pending]:
        """All that waits for `approve`, `reject` or `respond`, oldest first."""
        return await pending_now(await self._live.open())

    async def approve(
        self,
        id: str,
        payload: Any = None,
        *,
        timeout_seconds: float | None = 120,
        on_event: OnEvent = None,
    ) -> Turn:
        """Run a pending call, unless its keys have changed. A second answer returns the first.

        `payload` changes the fields that the tool has declared `@editable`, and no other.
        """
        return await self._run(self._answer(id, Verdict(True, payload)), timeout_seconds, on_event)

    async def reject(
        self,
        id: str,
        reason: str | None = None,
        *,
        timeout_seconds: float | None = 120,
        on_event: OnEvent = None,
    ) -> Turn:
        """Refuse a pending call. The model is told the `reason`."""
        answer = self._answer(id, Verdict(False, reason=reason))
        return await self._run(answer, timeout_seconds, on_event)

    async def respond(
        self,
        id: str,
        response: Any,
        *,
        timeout_seconds: float | None = 120,
        on_event: OnEvent = None,
    ) -> Turn:
        """Give the input, result or credential that a call waits for. It must fit its `schema`."""
        return await self._run(self._answer(id, response), timeout_seconds, on_event)

    def _answer(self, id: str, answer: Any) -> AnswerInput:
        return AnswerInput(check_name("pending id", id), answer, self._live.may_answer)

    async def rename(self, title: str) -> None:
        """Give the conversation a title, in place of the start of its first message."""
        log = await self._live.open()
        await rename_conversation(log.store, log.address, title)

    async def conversations(
        self, search: str | None = None, *, limit: int = 50
    ) -> list[ConversationSummary]:
        """This user's conversations in this app, latest first; or those that have these words."""
        app_name, user_id, _ = self._live.address
        return await find_conversations(self.session_service, app_name, user_id, search, limit)

    async def history(self, *, include_rewound: bool = False) -> list[Event]:
        """All the events, in the order in which they were appended."""
        log = await self._live.open()
        return await log.events(None if include_rewound else log.outline.live_positions(log.length))

    async def state(self) -> dict[str, Any]:
        """The session, `user:` and `app:` keys together. It is a copy."""
        return (await self._live.open()).session.state.copy()

    async def usage(self) -> Usage:
        """The tokens that this conversation has used."""
        try:
            log = await replace(self._live, seed=None).open()
        except SessionNotFoundError:
            return Usage()
        return Usage(**await log.usage())

    async def _between_turns(
        self, timeout_seconds: float | None
    ) -> contextlib.AbstractAsyncContextManager[ConversationLog]:
        check_timeout(timeout_seconds)
        return contextlib.aclosing(await self._live.hold(timeout_seconds))

    async def rewind(self, turn_id: str, *, timeout_seconds: float | None = 120) -> None:
        """Go back to before a turn. `user:` and `app:` keys, usage and outside effects stay."""
        async with await self._between_turns(timeout_seconds) as log:
            await going_back.rewind(self._settings, log, check_name("turn id", turn_id))

    async def fork(self, turn_id: str) -> "ConversationRunner":
        """A new conversation, as this one was before a turn. This one is left untouched."""
        settings, name = self._live, str(uuid.uuid4())
        user = _own_user(name) if self.user_id == _own_user(self.session_id) else self.user_id
        address = address_of(self.app_name, user, name)
        log = await settings.open()
        await going_back.fork(settings, log, check_name("turn id", turn_id), address)
        branch = copy.copy(self)
        branch.user_id, branch.session_id, branch._closed = user, name, False
        branch._settings = replace(
            settings, address=address, arrival_order=AnyLoopLock(), tasks=set()
        )
        lifetime.note_open(branch, settings.app)
        return branch

    async def forget(self, *, timeout_seconds: float | None = 120) -> None:
        """Delete this conversation, and start an empty one under its id. `user:` keys stay."""
        async with await self._between_turns(timeout_seconds) as log:
            await going_back.delete_artifacts(self._settings)
            await log.store.delete_session(**log.address._asdict())
            seed = (self._settings.seed or {}).items()
            own = {key: value for key, value in seed if scope_of(key) == Scope.SESSION}
            await ConversationLog.open(log.store, log.address, own)


def _own_user(session_id: str) -> str:
    return f"conversation-{str(session_id).strip()}"


async def run_agent_turn(
    agent: BaseNode | App, message: Message, *, timeout_seconds: float | None = 120
) -> Turn:
    """One turn in a fresh conversation, in memory, that shares nothing with any other."""
    async with ConversationRunner(agent) as conversation:
        return await conversation.turn(message, timeout_seconds=timeout_seconds)
