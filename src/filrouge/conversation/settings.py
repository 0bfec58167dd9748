"""What all the turns of one `ConversationRunner` share."""

import asyncio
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
from filrouge.state import StateGuard
from filrouge.store import Store
from filrouge.store.database import Address
from filrouge.store.engine import Engine
from filrouge.store.service import engine_of


@dataclass
class Settings:
    app: App
    store: Store
    address: Address
    initial_state: dict[str, Any]
    budget: Budget | None
    context_tokens: int | None
    window_events: WindowSize
    on_busy: Literal["queue", "refuse"]
    run_config: RunConfig
    artifact_service: BaseArtifactService | None
    memory_service: BaseMemoryService | None
    door: asyncio.Lock = field(default_factory=asyncio.Lock)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    creates: bool = True  # else a conversation that is missing is an error

    @property
    def engine(self) -> Engine:
        return engine_of(self.store)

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
