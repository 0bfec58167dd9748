"""The same turn on LangGraph and on the OpenAI Agents SDK, with tracing off."""

import os
import uuid
from typing import Any

import agents
import aiosqlite
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openai.types import responses

from benchmarks.speed.prompt_cache import sent
from benchmarks.speed.script import ANSWER, CALL, EVENTS_PER_TURN, RESULT, message

os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"
agents.set_tracing_disabled(True)


async def add(item: str) -> dict[str, int]:
    """Add an item to the list."""
    return {"count": 1}


def _graph_call() -> AIMessage:
    call = {"name": "add", "args": {"item": "tea"}, "id": str(uuid.uuid4())}
    return AIMessage("", tool_calls=[call])


class _GraphModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "instant"

    def _generate(self, messages: list[Any], *_: Any, **__: Any) -> ChatResult:
        sent(RESULT if each.type == "tool" else each.content or CALL for each in messages)
        reply = AIMessage(ANSWER) if messages[-1].type == "tool" else _graph_call()
        return ChatResult(generations=[ChatGeneration(message=reply)])

    async def _agenerate(self, messages: list[Any], *_: Any, **__: Any) -> ChatResult:
        return self._generate(messages)


class LangGraph:
    """Its window is what the model is sent: the checkpoint keeps every message, as ours does."""

    def __init__(self, location: str, window: int | None = None) -> None:
        model = _GraphModel()

        async def think(state: MessagesState) -> dict[str, Any]:
            return {"messages": [await model.ainvoke(state["messages"][-(window or 0) :])]}

        graph = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([add]))
        graph.add_edge(START, "think").add_edge("tools", "think")
        graph.add_conditional_edges("think", tools_condition)
        self.location, self.connection = location, aiosqlite.connect(location)
        self.graph = graph.compile(checkpointer=AsyncSqliteSaver(self.connection))

    async def start(self, events: int = 0) -> str:
        name, past = str(uuid.uuid4()), []
        for _ in range(events // EVENTS_PER_TURN):
            call = _graph_call()
            result = ToolMessage('{"count": 1}', tool_call_id=call.tool_calls[0]["id"])
            past += [HumanMessage(message()), call, result, AIMessage(ANSWER)]
        if past:
            config = {"configurable": {"thread_id": name}}
            await self.graph.aupdate_state(config, {"messages": past}, as_node="think")
        return name

    async def turn(self, name: str) -> None:
        config = {"configurable": {"thread_id": name}}
        state = await self.graph.ainvoke({"messages": [HumanMessage(message())]}, config)
        assert state["messages"][-1].content == ANSWER

    async def close(self) -> None:
        await self.connection.close()


def _sdk_reply(*, answer: bool) -> Any:
    if not answer:
        return responses.ResponseFunctionToolCall(
            type="function_call", call_id=str(uuid.uuid4()), name="add", arguments='{"item":"tea"}'
        )
    text = responses.ResponseOutputText(type="output_text", text=ANSWER, annotations=[])
    return responses.ResponseOutputMessage(
        id=str(uuid.uuid4()), type="message", role="assistant", status="completed", content=[text]
    )


def _sdk_text(item: dict[str, Any]) -> str:
    kinds = {"function_call": CALL, "function_call_output": RESULT, "message": ANSWER}
    return item["content"] if item.get("role") == "user" else kinds[item["type"]]


class _SdkModel(agents.Model):
    async def get_response(self, system_instructions: Any, input: Any, *_: Any, **__: Any) -> Any:
        sent(map(_sdk_text, input))
        reply = _sdk_reply(answer=input[-1].get("type") == "function_call_output")
        return agents.ModelResponse(output=[reply], usage=agents.Usage(), response_id=None)

    def stream_response(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError


class AgentsSdk:
    def __init__(self, location: str, window: int | None = None) -> None:
        self.location, self.settings = location, agents.SessionSettings(limit=window)
        self.agent = agents.Agent("agent", model=_SdkModel(), tools=[agents.function_tool(add)])
        self.sessions: dict[str, agents.SQLiteSession] = {}

    async def start(self, events: int = 0) -> str:
        name, past = str(uuid.uuid4()), []
        for _ in range(events // EVENTS_PER_TURN):
            call = _sdk_reply(answer=False).model_dump(exclude_unset=True)
            result = {"type": "function_call_output", "call_id": call["call_id"], "output": "1"}
            answer = _sdk_reply(answer=True).model_dump(exclude_unset=True)
            past += [{"role": "user", "content": message()}, call, result, answer]
        session = agents.SQLiteSession(name, self.location, session_settings=self.settings)
        await self.sessions.setdefault(name, session).add_items(past)
        return name

    async def turn(self, name: str) -> None:
        result = await agents.Runner.run(self.agent, message(), session=self.sessions[name])
        assert result.final_output == ANSWER

    async def close(self) -> None:
        for session in self.sessions.values():
            session.close()
