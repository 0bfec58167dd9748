"""Runs ADK's runner for one turn, on a session that is already loaded."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents import BaseAgent
from google.adk.agents.run_config import StreamingMode
from google.adk.events import Event
from google.adk.sessions import Session
from google.adk.telemetry import TelemetryConfig
from google.adk.workflow import BaseNode
from google.genai import types

from filrouge.adk.history_copies import quick_history_copies
from filrouge.adk.internals import (
    Route,
    SteeredRunner,
    let_our_errors_through,
    sync_functions_run_by,
)
from filrouge.context.builder import ContextBuilder
from filrouge.conversation.budget import Meter, MeteredSummarizer
from filrouge.conversation.calling import Caller
from filrouge.conversation.confirming import Confirmations
from filrouge.conversation.endings import Endings
from filrouge.conversation.hand_over import Silence, holder_of
from filrouge.conversation.routing import agent_with_floor
from filrouge.conversation.settings import Settings
from filrouge.state import StateGuard
from filrouge.state.threads import in_thread
from filrouge.store import ConversationLog


@dataclass
class Start:
    """The node that a turn runs, and what it is given."""

    root: BaseNode
    message: types.Content | None = None
    state_delta: Mapping[str, Any] | None = None
    speaker: BaseAgent | None = None
    approved_args: dict[str, Any] = field(default_factory=dict)
    speakers: Sequence[str] | None = None  # the names that `speaker` stands for
    reasons: dict[str, str] = field(default_factory=dict)  # for rejections, by the call's id
    invocation_id: str | None = None  # of the invocation that goes on


async def run_agent(
    settings: Settings,
    log: ConversationLog,
    start: Start,
    meter: Meter,
    context: ContextBuilder,
    endings: Endings,
    emit: Callable[[Event], None] | None,
) -> None:
    """The turn's own plugins come after `StateGuard`, and before the application's."""
    app, config, root = settings.app, settings.run_config, start.root
    is_quiet = isinstance(root, Caller) or holder_of(log)
    compaction = None if is_quiet else app.events_compaction_config
    if compaction:
        summarizer = MeteredSummarizer(compaction.summarizer, root, meter, context)
        compaction = compaction.model_copy(update={"summarizer": summarizer})
    guard, *theirs = app.plugins
    silence = [Silence()] if holder_of(log) else []
    changes = {
        "root_agent": root,
        "plugins": [
            guard,
            *silence,
            meter,
            endings,
            Confirmations(start.reasons),
            context,
            *theirs,
        ],
        "events_compaction_config": compaction,
    }
    runner = SteeredRunner(
        app=app.model_copy(update=changes),
        app_name=settings.address.app_name,
        session_service=settings.store,
        artifact_service=settings.artifact_service,
        memory_service=settings.memory_service,
    )

    def steer(session: Session, route: Route) -> BaseAgent:
        assert isinstance(root, BaseAgent)
        speakers = log.outline.speakers
        parts = (start.message and start.message.parts) or ()
        answering = any(part.function_response for part in parts)
        return start.speaker or agent_with_floor(
            root, speakers, session, route, answering=answering
        )

    runner.session, runner.steer, runner.on_answered = log.session, steer, endings.note_answered
    let_our_errors_through(runner.plugin_manager)
    if emit and "streaming_mode" not in config.model_fields_set:
        config = config.model_copy(update={"streaming_mode": StreamingMode.SSE})
    if config.telemetry is None:  # or ADK reads the environment for a new one at each step
        config = config.model_copy(update={"telemetry": TelemetryConfig()})
    events = runner.run_async(
        user_id=settings.address.user_id,
        session_id=settings.address.session_id,
        invocation_id=start.invocation_id,
        new_message=start.message,
        state_delta=dict(start.state_delta) if start.state_delta else None,
        run_config=config,
    )
    own_pool = config.tool_thread_pool_config is not None
    threads = in_thread if isinstance(guard, StateGuard) and guard.tool_threads else None
    with (
        quick_history_copies(),
        contextlib.nullcontext() if own_pool else sync_functions_run_by(threads),
    ):
        async with contextlib.aclosing(events):
            async for event in events:
                endings.streamed.add(event)
                if emit:
                    emit(event)
