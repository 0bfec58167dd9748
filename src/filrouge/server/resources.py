"""What a request reaches: the server, one user's data in it, and one of their conversations."""

import asyncio
import contextlib
import contextvars
import hashlib
import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from google.adk.agents import RunConfig
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event, EventActions

from filrouge.application import isolated, report_unserved
from filrouge.conversation import Budget, ConversationRunner
from filrouge.conversation.idempotency import MESSAGE, KeyedId
from filrouge.events.values import check_name
from filrouge.kit.server import Uploads
from filrouge.models import model_failures
from filrouge.server.artifacts import Artifacts
from filrouge.server.config import Config
from filrouge.server.drafts import Drafts
from filrouge.server.files import Files
from filrouge.server.identity import Identity
from filrouge.server.queueing import TurnQueue
from filrouge.server.quotas import Quotas
from filrouge.server.refusals import Refusal, forbidden, not_found, refusal_for
from filrouge.server.schema import SERVER
from filrouge.server.served import ServedApp
from filrouge.server.shares import body_weight, step_aside
from filrouge.store import Address, ConversationLog, Store, StoredSession, address_of
from filrouge.store.admin import Admin

T = TypeVar("T")

SWEEP_SECONDS = 300


class Server:
    """What the routes of one process share: the store, the applications, files and the queue."""

    def __init__(self, config: Config, apps: Mapping[str, ServedApp]) -> None:
        self.config, self.apps = config, dict(apps)
        self.store = Store(config.db)
        self.admin = Admin(self.store)
        self.budget = Budget(**config.budget) if config.budget else None
        location = config.db if "://" in config.db else os.path.abspath(config.db)
        store_id = hashlib.sha256(os.fsencode(location)).hexdigest()[:16]
        self.files = Files(self.store, store_id, config.limits.stored_bytes)
        self.artifacts = Artifacts(self.files)
        self.uploads: dict[str, Uploads] = {}
        self.queue = TurnQueue(config.limits)
        self.drafts = Drafts()
        self.quotas = Quotas(self.store, config.limits)
        self._lifespans = 0
        self._keeper: asyncio.Task[None] | None = None
        for name, served in apps.items():
            if served.uploads:
                self._take_uploads(name, served.uploads)

    def _take_uploads(self, name: str, uploads: type[Uploads]) -> None:
        try:
            self.uploads[name] = uploads(self.files)
        except Exception as error:
            report_unserved(name, error, required=bool(self.config.only))
            del self.apps[name]

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._open():
            async with SERVER.transaction(self.store, read_only=True):
                pass  # migrates
            yield

    def start_unless_running(self) -> None:
        """A mounted application gets no lifespan: it stays open until its event loop ends."""

        async def keep_open() -> None:
            async with self._open():
                await asyncio.Event().wait()

        if not self._lifespans and (self._keeper is None or self._keeper.done()):
            self._keeper = asyncio.create_task(keep_open(), context=contextvars.Context())

    @contextlib.asynccontextmanager
    async def _open(self) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self.store)
            for served in self.apps.values():
                # The last conversation to close on an agent closes its toolsets.
                stack.push_async_callback(ConversationRunner(served.app, store=self.store).close)
            sweeper = asyncio.create_task(self._sweep_regularly())
            self._lifespans += 1
            try:
                yield
            finally:
                sweeper.cancel()
                await asyncio.wait([sweeper])
                await self.queue.drain()
                self._lifespans -= 1

    async def sweep(self) -> None:
        """Drop the files of conversations and users that were deleted from elsewhere."""
        await self.files.delete_orphans()
        for name, uploads in self.uploads.items():
            with isolated(name, "could not sweep its files"):
                await uploads.sweep()

    async def _sweep_regularly(self) -> None:
        while True:
            try:
                await self.sweep()
            except Exception as error:
                refusal_for(error)  # logs it
            await asyncio.sleep(SWEEP_SECONDS)

    def served(self, app_name: str) -> ServedApp:
        if app_name not in self.apps:
            raise not_found(f"No application is named {app_name!r:.80}.")
        return self.apps[app_name]

    def user(self, who: Identity, app_name: str, user_id: str) -> "User":
        """The one place that decides whose data a request reaches."""
        if user_id != who.user and not who.admin:
            raise forbidden("You may reach only your own conversations.")
        return User(self, who, self.served(app_name), check_name("user id", user_id))


@dataclass(frozen=True)
class User:
    """One user's data in one application, which `who` may reach."""

    server: Server
    who: Identity
    served: ServedApp
    user_id: str

    @property
    def names(self) -> dict[str, Any]:
        return {"app_name": self.served.name, "user_id": self.user_id}

    @property
    def app_name(self) -> str:
        return self.served.name

    @property
    def store(self) -> Store:
        return self.server.store

    @property
    def files(self) -> Files:
        return self.server.files

    @property
    def seconds(self) -> float:
        return self.server.config.limits.turn_seconds

    async def state(self, session_id: str) -> dict[str, Any]:
        return dict((await self.conversation(session_id).load()).session.state)

    def conversation(self, session_id: str) -> "Conversation":
        address = address_of(self.served.name, self.user_id, session_id)
        return Conversation(self.server, self.who, self.served, address)


@dataclass
class _Admission:
    """The conversation's weight, once the request has passed the quotas."""

    weight: int | None = None


@dataclass(frozen=True)
class Conversation:
    """One conversation, as one request reaches it."""

    server: Server
    who: Identity
    served: ServedApp
    address: Address
    _admission: _Admission = field(default_factory=_Admission, init=False, compare=False)

    @property
    def names(self) -> dict[str, Any]:
        return self.address._asdict()

    @property
    def timeout(self) -> float:
        return self.server.config.limits.turn_seconds

    def missing(self) -> Refusal:
        return not_found(f"Session not found: {self.address.session_id}")

    async def load(self) -> ConversationLog:
        """With its state, and no events."""
        try:
            return await ConversationLog.open(self.server.store, self.address)
        except SessionNotFoundError:
            raise self.missing() from None

    async def check_room(self) -> int:
        """Refuse a request that has no room to be stored, and give the conversation's weight."""
        if self._admission.weight is None:
            weight = await self.server.quotas.check_write(self.address, body_weight())
            self._admission.weight = weight
        return self._admission.weight

    async def message_id(self, key: str | None, request: object) -> str | None:
        """The id under which an `Idempotency-Key` files a request. Checks that we exist."""
        log = await self.load()
        message_id = None if key is None else KeyedId.of(key, request)
        if message_id:  # before a stream begins; the turn checks again under its lease
            await message_id.check(log)
        try:
            await self.check_room()
        except Refusal:
            if not (message_id and await log.latest_attempt(MESSAGE + message_id)):
                raise
            # The retry of the very turn that filled the conversation must still get its answer.
            self._admission.weight = self.server.config.limits.conversation_bytes
        return message_id

    @contextlib.asynccontextmanager
    async def runner(self, config: RunConfig | None = None) -> AsyncIterator[ConversationRunner]:
        runner = ConversationRunner(
            self.served.app,
            store=self.server.store,
            budget=self.server.budget,
            context_tokens=self.server.config.context_tokens,
            run_config=config,
            artifact_service=self.server.artifacts,
            create=False,  # or a queued turn would bring back a deleted conversation
            may_answer=self.served.client_answers,
            recall=self.served.recall,
            **self.names,
        )
        try:
            yield runner
        finally:
            await runner.close()

    @contextlib.asynccontextmanager
    async def _in_memory(self) -> AsyncIterator[None]:
        weights = await self.check_room(), body_weight()
        with self.server.quotas.in_memory(
            self.address, *((0, 0) if self.who.back_end else weights)
        ):
            yield

    def start(
        self, work: Callable[[ConversationRunner], Awaitable[T]], config: RunConfig | None = None
    ) -> "asyncio.Task[T]":
        """Queue a turn, which runs to its end whatever becomes of the request."""

        async def run() -> T:
            async with self._in_memory(), self.runner(config) as runner:
                if uploads := self.server.uploads.get(self.served.name):
                    await uploads.before_turn(runner)
                with model_failures():
                    return await work(runner)

        step_aside()
        return self.server.queue.start(self.who, self.address, run)

    async def run(self, work: Callable[[ConversationRunner], Awaitable[T]]) -> T:
        return await asyncio.shield(self.start(work))

    async def write(self, compute: Callable[[StoredSession], Awaitable[dict[str, Any]]]) -> None:
        """Append a change of state between two turns."""
        log = await ConversationLog.hold(
            self.server.store, self.address, timeout_seconds=self.timeout
        )
        async with contextlib.aclosing(log):
            actions = EventActions(state_delta=await compute(log.session))
            await log.append(
                Event(invocation_id=f"p-{uuid.uuid4()}", author="user", actions=actions)
            )
