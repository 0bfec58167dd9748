"""What a request reaches: the server, one user's data in it, and one of their conversations."""

import asyncio
import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from google.adk.agents import RunConfig
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event, EventActions

from filrouge.application import isolated, report_unserved
from filrouge.conversation import Budget, ConversationRunner
from filrouge.events.values import check_name
from filrouge.kit.server import Uploads
from filrouge.models import model_failures
from filrouge.server.artifacts import Artifacts
from filrouge.server.config import Config
from filrouge.server.files import Files
from filrouge.server.queueing import TurnQueue
from filrouge.server.refusals import Refusal, forbidden, not_found, refusal_for
from filrouge.server.schema import SERVER
from filrouge.server.served import ServedApp
from filrouge.server.tokens import Identity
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
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self.store)
            async with SERVER.transaction(self.store, read_only=True):
                pass  # migrates
            for served in self.apps.values():
                # The last conversation to close on an agent closes its toolsets.
                stack.push_async_callback(ConversationRunner(served.app, store=self.store).close)
            sweeper = asyncio.create_task(self._sweep_regularly())
            try:
                yield
            finally:
                sweeper.cancel()
                await asyncio.wait([sweeper])
                await self.queue.drain()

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

    async def state(self, session_id: str) -> dict[str, Any]:
        return dict((await self.conversation(session_id).load()).session.state)

    def conversation(self, session_id: str) -> "Conversation":
        address = address_of(self.served.name, self.user_id, session_id)
        return Conversation(self.server, self.who, self.served, address)


@dataclass(frozen=True)
class Conversation:
    """One conversation, as one request reaches it."""

    server: Server
    who: Identity
    served: ServedApp
    address: Address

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

    async def message_id(self, key: str | None, request: object) -> str | None:
        """The id under which an `Idempotency-Key` files a request. Checks that we exist."""
        log = await self.load()
        if key is None:
            return None
        prefix = _hexadecimal(key)
        message_id, stored = prefix + _hexadecimal(request), f"message:{prefix}"
        earlier = await log.message_id_between(*(stored + end * len(prefix) for end in "0f"))
        if earlier not in (None, f"message:{message_id}"):
            detail = "This Idempotency-Key was used for a different request."
            raise Refusal(422, "idempotency_key_reused", detail)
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
            **self.names,
        )
        try:
            yield runner
        finally:
            await runner.close()

    def start(
        self, work: Callable[[ConversationRunner], Awaitable[T]], config: RunConfig | None = None
    ) -> "asyncio.Task[T]":
        """Queue a turn, which runs to its end whatever becomes of the request."""

        async def run() -> T:
            async with self.runner(config) as runner:
                if uploads := self.server.uploads.get(self.served.name):
                    await uploads.before_turn(runner)
                with model_failures():
                    return await work(runner)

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


def _hexadecimal(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=repr)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
