"""What all the turns of one `ConversationRunner` share."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from google.adk.agents import RunConfig
from google.adk.apps import App
from google.adk.artifacts import BaseArtifactService
from google.adk.memory import BaseMemoryService
from google.adk.workflow import BaseNode

from filrouge.context.window import WindowSize
from filrouge.conversation.budget import Budget
from filrouge.errors import ConfigurationError
from filrouge.memory.recall import Recall
from filrouge.state import StateGuard
from filrouge.store import Address, AnyLoopLock, ConversationLog, Store


@dataclass
class Settings:
    """A runner's arguments, and the turns that it has under way."""

    app: App
    store: Store
    address: Address
    seed: dict[str, Any] | None  # the state of a new conversation; None if it must exist
    budget: Budget | None
    context_tokens: int | None
    window_events: WindowSize
    on_busy: Literal["queue", "refuse"]
    run_config: RunConfig
    artifact_service: BaseArtifactService | None
    memory_service: BaseMemoryService | None
    recall: Recall | None = None
    may_answer: Collection[str] | None = None
    arrival_order: AnyLoopLock = field(default_factory=AnyLoopLock)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)

    async def open(self) -> ConversationLog:
        return await ConversationLog.open(self.store, self.address, self.seed)

    async def hold(self, timeout_seconds: float | None = None) -> ConversationLog:
        """Open it between turns, in the order in which this runner was asked."""
        wait = self.on_busy == "queue"
        return await ConversationLog.hold(
            self.store,
            self.address,
            self.seed,
            wait=wait,
            timeout_seconds=timeout_seconds,
            order=self.arrival_order,
        )

    async def turns_ended(self) -> None:
        """Polled: a turn may run in another thread, or ignore its cancellation and be given up."""
        while any(not task.get_loop().is_closed() for task in self.tasks.copy()):
            await asyncio.sleep(0.005)

    @property
    def root(self) -> BaseNode:
        assert self.app.root_agent
        return self.app.root_agent


def guarded_app(agent: BaseNode | App) -> App:
    """An `App` with `StateGuard` first. The caller's own is left as it is."""
    if isinstance(agent, BaseNode):
        # An agent with a `plugins` field brings them along: some guards only work as plugins.
        plugins = list(getattr(agent, "plugins", ()))
        agent = App.model_construct(name=agent.name, root_agent=agent, plugins=plugins)
    elif not isinstance(agent, App):
        raise ConfigurationError(f"Expected an ADK agent, Workflow or App, not {agent!r:.80}.")
    if any(isinstance(plugin, StateGuard) for plugin in agent.plugins[1:]):
        raise ConfigurationError("StateGuard must be the first plugin.")
    if agent.plugins and isinstance(agent.plugins[0], StateGuard):
        return agent
    return agent.model_copy(update={"plugins": [StateGuard(), *agent.plugins]})
