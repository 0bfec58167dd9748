"""`ConversationRunner`: one conversation with one agent."""

import asyncio
import contextlib
import copy
import uuid
import weakref
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from google.adk.agents import RunConfig
from google.adk.apps import App
from google.adk.artifacts import BaseArtifactService
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event
from google.adk.memory import BaseMemoryService
from google.adk.runners import Runner
from google.adk.workflow import BaseNode
from google.genai import types

from filrouge.context.window import WindowSize
from filrouge.conversation import going_back
from filrouge.conversation.budget import Budget
from filrouge.conversation.execution import Execution, check_timeout
from filrouge.conversation.inputs import AnswerInput, CallInput, MessageInput
from filrouge.conversation.routing import agent_for_speakers
from filrouge.conversation.settings import Settings, guarded_app
from filrouge.conversation.turn import Pending, Turn, Usage, pending_in, total_usage
from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.events.deltas import writes_in
from filrouge.events.values import check_name
from filrouge.state.approvals import void_requests
from filrouge.store import ConversationLog, Scope, Store, address_of, scope_of

Message = str | types.Content

# Conversations share agents and stores: the last one out closes them.
_open: "weakref.WeakSet[ConversationRunner]" = weakref.WeakSet()


class ConversationRunner:
    """One conversation with an ADK agent: its turns, one at a time, its history and its state.

    A known `session_id` resumes; `state` seeds a new conversation only. With no `user_id`, the
    conversation is its own user. With no `store`, it lives in memory. `context_tokens` is the most
    that a request may hold: by default, what the model takes, under a cap. Without `create`, a
    conversation that does not exist, or no longer does, raises `SessionNotFoundError`.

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
    ) -> None:
        if store is not None and not isinstance(store, Store):
            raise ConfigurationError(
                f"`store` must be a filrouge Store, not {type(store).__name__}."
            )
        if on_busy not in ("queue", "refuse"):
            raise InvalidInput(f'`on_busy` is "queue" or "refuse", not {on_busy!r}.')
        if window_events not in (None, "auto") and not _is_count(window_events, 0):
            raise InvalidInput(
                f'`window_events` is "auto", None, or 0 or more, not {window_events!r}.'
            )
        if context_tokens is not None and not _is_count(context_tokens, 1):
            raise InvalidInput(f"`context_tokens` is None or 1 or more, not {context_tokens!r}.")
        _check_type("state", state, Mapping)
        _check_type("budget", budget, Budget)
        _check_type("run_config", run_config, RunConfig)
        app = guarded_app(agent)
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
            memory_service,
        )
        self._closed = False
        _open.add(self)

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
        """Wait for running turns, then close the toolsets, the plugins and a store that it made."""
        if self._closed:
            return
        self._closed, settings = True, self._settings
        try:
            while settings.tasks:  # a turn that ignores its cancellation leaves the set unfinished
                await asyncio.wait(settings.tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            _open.discard(self)
        try:
            if not any(other._settings.root is settings.root for other in _open):
                await Runner(app=settings.app, session_service=settings.store).close()
        finally:
            forks = (other for other in _open if other._owns_store)
            if self._owns_store and not any(f.session_service is settings.store for f in forks):
                await settings.store.close()

    def _sending(
        self,
        message: Message,
        message_id: str | None,
        speakers: Sequence[str] | None,
        state_delta: Mapping[str, Any] | None,
    ) -> Execution:
        settings = self._live
        _check_delta(state_delta)
        send = MessageInput(
            message=_as_content(message),
            message_id=_namespaced(message_id),
            speaker=None if speakers is None else agent_for_speakers(settings.root, speakers),
            state_delta=state_delta,
        )
        return Execution(settings, send)

    async def turn(
        self,
        message: Message,
        *,
        timeout_seconds: float | None = 120,
        message_id: str | None = None,
        speakers: Sequence[str] | None = None,
        state_delta: Mapping[str, Any] | None = None,
    ) -> Turn:
        """Send a message. The timeout includes the wait for earlier turns.

        A `message_id` that has completed returns its turn, and runs nothing. `speakers` names the
        agents that answer, in order. `state_delta` is written with the message.
        """
        return await self._sending(message, message_id, speakers, state_delta).within(
            timeout_seconds
        )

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

        Closing the generator early cancels the turn.
        """
        execution = self._sending(message, message_id, speakers, state_delta)
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        execution.emit = events.put_nowait
        task = asyncio.ensure_future(execution.within(timeout_seconds))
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
    ) -> Turn:
        """Run one of the agent's tools with no model call, under the same guards."""
        if args is not None and not isinstance(args, Mapping):
            raise InvalidInput(f"A tool's arguments are a dict, not {type(args).__name__}.")
        _check_delta(state_delta)
        name = getattr(tool, "name", None) or getattr(tool, "__name__", tool)
        call = CallInput(
            name=check_name("tool name", name),
            args=dict(args or {}),
            message_id=_namespaced(message_id),
            state_delta=state_delta,
        )
        return await Execution(self._live, call).within(timeout_seconds)

    async def pending(self) -> list[Pending]:
        """The calls that wait for `approve` or `reject`, oldest first."""
        log = await self._live.open()
        outline = log.outline
        events = await log.events(sorted({request["seq"] for request in outline.requests.values()}))
        void = {request_id for event in events for request_id in void_requests(log, event)}
        call_ids = outline.call_ids()
        open_now = (item for item in pending_in(events) if item.id in call_ids)
        return [replace(item, void=call_ids[item.id] in void) for item in open_now]

    async def approve(self, id: str, *, timeout_seconds: float | None = 120) -> Turn:
        """Run a pending call, unless its keys have changed. A second answer returns the first."""
        return await self._answer(id, True, timeout_seconds)

    async def reject(self, id: str, *, timeout_seconds: float | None = 120) -> Turn:
        return await self._answer(id, False, timeout_seconds)

    async def _answer(self, id: str, confirmed: bool, timeout_seconds: float | None) -> Turn:
        answer = AnswerInput(check_name("confirmation id", id), confirmed)
        return await Execution(self._live, answer).within(timeout_seconds)

    async def history(self, *, include_rewound: bool = False) -> list[Event]:
        """All the events, in the order in which they were appended."""
        log = await self._live.open()
        return await log.events(None if include_rewound else log.outline.live_positions(log.length))

    async def state(self) -> dict[str, Any]:
        """The session, `user:` and `app:` keys together. It is a copy."""
        return (await self._live.open()).session.state

    async def usage(self) -> Usage:
        """The tokens that this conversation has used."""
        try:
            log = await replace(self._live, seed=None).open()
        except SessionNotFoundError:
            return Usage()
        return total_usage(await log.usage(), [turn.summary for turn in await log.turns()])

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
            settings, address=address, arrival_order=asyncio.Lock(), tasks=set()
        )
        _open.add(branch)
        return branch

    async def forget(self, *, timeout_seconds: float | None = 120) -> None:
        """Delete this conversation, and start an empty one under its id. `user:` keys stay."""
        async with await self._between_turns(timeout_seconds) as log:
            await going_back.delete_artifacts(self._settings)
            await log.store.delete_session(**log.address._asdict())
            seed = (self._settings.seed or {}).items()
            own = {key: value for key, value in seed if scope_of(key) == Scope.SESSION}
            await ConversationLog.open(log.store, log.address, own)


def _is_count(value: object, least: int) -> bool:
    return type(value) is int and value >= least


def _check_type(name: str, value: object, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise InvalidInput(f"`{name}` is a {kind.__name__}, not {type(value).__name__}.")


def _check_delta(state_delta: Mapping[str, Any] | None) -> None:
    _check_type("state_delta", state_delta, Mapping)
    writes_in(state_delta or {})


def _own_user(session_id: str) -> str:
    return f"conversation-{str(session_id).strip()}"


def _namespaced(message_id: str | None) -> str | None:
    """Approvals have ids of their own, which no caller's id may be mistaken for."""
    return None if message_id is None else f"message:{check_name('message id', message_id)}"


def _as_content(message: Message) -> types.Content:
    if isinstance(message, str):
        message = types.Content(parts=[types.Part(text=message)] if message.strip() else [])
    if not isinstance(message, types.Content):
        raise InvalidInput(f"A message is text or a Content, not {type(message).__name__}.")
    if not message.parts:
        raise InvalidInput("The message is empty.")
    # A copy, because guards redact in place.
    return types.Content(role="user", parts=[part.model_copy(deep=True) for part in message.parts])


async def run_agent_turn(
    agent: BaseNode | App, message: Message, *, timeout_seconds: float | None = 120
) -> Turn:
    """One turn in a fresh conversation, in memory, that shares nothing with any other."""
    async with ConversationRunner(agent) as conversation:
        return await conversation.turn(message, timeout_seconds=timeout_seconds)
