"""The contenders that run on ADK: its own services, filrouge, and no storage at all."""

import uuid
from collections.abc import AsyncGenerator
from typing import Any

from google.adk.agents import LlmAgent, RunConfig
from google.adk.events import Event
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.runners import Runner
from google.adk.sessions import BaseSessionService, DatabaseSessionService, Session
from google.adk.sessions.base_session_service import GetSessionConfig
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.tools import ToolContext
from google.genai import types

from benchmarks.speed.prompt_cache import sent
from benchmarks.speed.script import ANSWER, CALL, EVENTS_PER_TURN, RESULT, message
from filrouge import ConversationRunner, Store, atomic


def _as_text(part: types.Part) -> str:
    return part.text or (CALL if part.function_call else RESULT)


class InstantModel(BaseLlm):
    """A script, not a model. `ScriptedModel` keeps its requests, which would fill memory."""

    model: str = "instant"

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        sent(_as_text(part) for content in llm_request.contents for part in content.parts)
        part = types.Part(text=ANSWER)
        if not llm_request.contents[-1].parts[0].function_response:
            part = types.Part.from_function_call(name="add", args={"item": "tea"})
        usage = types.GenerateContentResponseUsageMetadata(
            prompt_token_count=90, candidates_token_count=10, total_token_count=100
        )
        yield LlmResponse(content=types.ModelContent(part), usage_metadata=usage)


async def add(item: str, tool_context: ToolContext) -> dict[str, int]:
    """Add an item to the list."""
    tool_context.state["count"] = tool_context.state.get("count", 0) + 1
    return {"count": tool_context.state["count"]}


AGENT = LlmAgent(name="agent", model=InstantModel(), tools=[add])
ATOMIC_AGENT = LlmAgent(name="agent", model=InstantModel(), tools=[atomic("count")(add)])


def ids(name: str) -> dict[str, str]:
    return {"app_name": "bench", "user_id": f"user-{name[:8]}", "session_id": name}


def past_events(count: int) -> list[Event]:
    events = []
    for _ in range(count // EVENTS_PER_TURN):
        call = {"id": f"adk-{uuid.uuid4()}", "name": "add"}
        contents = [
            types.UserContent(message()),
            types.ModelContent(types.Part(function_call=call | {"args": {"item": "tea"}})),
            types.UserContent(types.Part(function_response=call | {"response": {"count": 1}})),
            types.ModelContent(ANSWER),
        ]
        invocation = f"e-{uuid.uuid4()}"
        events += [
            Event(invocation_id=invocation, author="agent" if i else "user", content=content)
            for i, content in enumerate(contents)
        ]
    return events


class NoStorage(BaseSessionService):
    """Hands the same session object back: what is left is the cost of ADK's runner."""

    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}

    async def create_session(self, *, session_id: str, **names: Any) -> Session:
        return self.sessions.setdefault(session_id, Session(id=session_id, **names))

    async def get_session(self, *, session_id: str, config: Any = None, **_: Any) -> Session:
        session = self.sessions[session_id]
        if config and config.num_recent_events:
            del session.events[: -config.num_recent_events]
        return session

    async def list_sessions(self, **_: Any) -> Any:
        raise NotImplementedError

    async def delete_session(self, **_: Any) -> None:
        raise NotImplementedError


class Adk:
    def __init__(self, location: str | None, window: int | None = None) -> None:
        self.location, self.window = location, window
        self.service = self.connect()

    def connect(self) -> BaseSessionService:
        if self.location is None:
            return NoStorage()
        if self.location.startswith("postgresql://"):
            return DatabaseSessionService(self.location.replace("://", "+asyncpg://"))
        return SqliteSessionService(self.location)

    async def start(self, events: int = 0) -> str:
        name = str(uuid.uuid4())
        session, past = await self.service.create_session(**ids(name)), past_events(events)
        for start in range(0, len(past), 500):
            await self.service.append_events(session, past[start : start + 500])
        return name

    async def turn(self, name: str) -> None:
        runner = Runner(agent=AGENT, app_name="bench", session_service=self.service)
        config = RunConfig(get_session_config=GetSessionConfig(num_recent_events=self.window))
        async for event in runner.run_async(
            user_id=ids(name)["user_id"],
            session_id=name,
            new_message=types.UserContent(message()),
            run_config=config,
        ):
            last = event
        assert last.content.parts[0].text == ANSWER

    async def close(self) -> None:
        if hasattr(self.service, "close"):
            await self.service.close()


class Filrouge(Adk):
    agent = AGENT

    def connect(self) -> Store:
        return Store(self.location)

    async def turn(self, name: str) -> None:
        conversation = ConversationRunner(
            self.agent, store=self.service, window_events=self.window, **ids(name)
        )
        assert (await conversation.turn(message())).response_text == ANSWER

    async def restart(self) -> None:
        """A new store, with nothing cached; one empty conversation opens its connections."""
        await self.close()
        self.service = self.connect()
        await self.turn(await self.start())


class AtomicFilrouge(Filrouge):
    agent = ATOMIC_AGENT
