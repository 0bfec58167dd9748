"""Who answers: the speakers that the caller named, else the agent that has the floor."""

import contextlib
from collections.abc import AsyncGenerator, Sequence
from typing import Any

from google.adk.agents import BaseAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.sessions import Session
from google.adk.workflow import BaseNode

from filrouge.adk.internals import ABORTED, Route
from filrouge.errors import InvalidInput
from filrouge.events.deltas import OUR_NAME


class _Panel(BaseAgent):
    """Has the speakers answer one after another."""

    # Not `sub_agents`, which would take the speakers from their parent.
    speakers: Any

    async def _run_async_impl(self, ctx: InvocationContext) -> AsyncGenerator[Event, None]:
        for speaker in self.speakers:
            paused = False
            async with contextlib.aclosing(speaker.run_async(ctx)) as events:
                async for event in events:
                    paused |= bool(event.long_running_tool_ids)
                    yield event
            if paused:
                return


def _tree(agent: BaseAgent) -> list[BaseAgent]:
    return [agent, *(below for child in agent.sub_agents for below in _tree(child))]


def agent_for_speakers(root: BaseNode, names: Sequence[str]) -> BaseAgent:
    if not isinstance(root, BaseAgent):
        raise InvalidInput(
            f"{root.name} is a workflow: its edges, not `speakers`, say who answers."
        )
    known = {agent.name: agent for agent in _tree(root)}
    if isinstance(names, str) or not names:
        raise InvalidInput(f"`speakers` is a list of names, among: {', '.join(known)}.")
    for name in names:
        if name not in known:
            raise InvalidInput(f"No agent is named {name!r}. The agents are: {', '.join(known)}.")
    speakers = [known[name] for name in names]
    return speakers[0] if len(speakers) == 1 else _Panel(name=OUR_NAME, speakers=speakers)


def agent_with_floor(
    root: BaseAgent, speakers: Sequence[str], session: Session, route: Route, *, answering: bool
) -> BaseAgent:
    """ADK's own rule, applied to the last speakers even if the window no longer shows them."""
    if not root.sub_agents:
        return root
    events = [Event(author=name) for name in speakers if root.find_agent(name)]
    if answering:  # an answer goes back to the agent that asked
        events += [e for e in session.events if e.author != OUR_NAME and e.error_code != ABORTED]
    return route(Session(id=session.id, app_name="", user_id="", events=events))
