"""What docs/adk.md says of AG-UI's adapter. It needs `pip install ag-ui-adk`, and skips without."""

import asyncio
import json
import uuid

import pytest
from google.adk.apps import App, ResumabilityConfig
from google.adk.tools import FunctionTool, ToolContext

from filrouge import StateGuard, Store, atomic
from filrouge.testing import call
from tests.support.agents import agent

ag_ui_adk = pytest.importorskip("ag_ui_adk")
core = pytest.importorskip("ag_ui.core")

pytestmark = pytest.mark.filterwarnings("ignore")


class Client:
    """One thread of a page, which sends all its messages with each run."""

    def __init__(self, store, root, thread="t"):
        resumable = ResumabilityConfig(is_resumable=True)
        app = App(
            name="app", root_agent=root, plugins=[StateGuard()], resumability_config=resumable
        )
        self.adapter = ag_ui_adk.ADKAgent.from_app(
            app,
            user_id="u",
            session_service=store,
            use_thread_id_as_session_id=True,
            delete_session_on_cleanup=False,
        )
        self.thread = thread

    async def send(self, message, state=None):
        if isinstance(message, str):
            message = core.UserMessage(id=str(uuid.uuid4()), content=message)
        run = core.RunAgentInput(
            thread_id=self.thread,
            run_id=str(uuid.uuid4()),
            messages=[message],
            state=state or {},
            tools=[],
            context=[],
            forwarded_props={},
        )
        return [event async for event in self.adapter.run(run)]


def told(events):
    return [json.loads(event.content) for event in events if event.type == "TOOL_CALL_RESULT"]


async def bump(tool_context: ToolContext):
    n = tool_context.state.get("user:n", 0)
    await asyncio.sleep(0.02)
    tool_context.state["user:n"] = n + 1
    return {"n": n + 1}


async def test_m1_history_outlives_a_restart(db_url):
    root = agent()
    for text in "My cat is Pixel.", "What is it called?":
        async with Store(db_url) as store:
            await Client(store, root).send(text)
    assert "Pixel" in root.model.prompt()


@pytest.mark.parametrize("tool", [bump, atomic("user:n")(bump)])
async def test_w1_w2_w3_no_update_is_lost(db_url, tool):
    async with Store(db_url) as store:
        roots = (agent([call("bump"), call("bump")], tools=[tool]) for _ in range(4))
        clients = [Client(store, root, f"t{i}") for i, root in enumerate(roots)]
        answers = [
            a for run in await asyncio.gather(*(c.send("go") for c in clients)) for a in told(run)
        ]
        counted = sorted(answer["n"] for answer in answers if "n" in answer)
        assert len(answers) == 8
        assert counted == list(range(1, (len(counted) if tool is bump else 8) + 1))
        assert await store.get_user_state(app_name="app", user_id="u") == {"n": len(counted)}


async def test_w4_a_call_that_raises_writes_nothing(db_url):
    async def fail(tool_context: ToolContext):
        await bump(tool_context)
        raise ValueError("declined")

    async with Store(db_url) as store:
        client = Client(store, agent(call("fail"), call("bump"), tools=[fail, bump]))
        assert "RUN_ERROR" in [event.type for event in await client.send("go")]
        assert {"n": 1} in told(await client.send("again"))


@pytest.mark.parametrize("cart", [["tea"], ["tea", "mug"]])
async def test_w5_a_changed_cart_voids_its_order(db_url, cart):
    def order(tool_context: ToolContext):
        tool_context.state["user:ordered"] = tool_context.state["cart"]

    async with Store(db_url) as store:
        root = agent(call("order"), tools=[FunctionTool(order, require_confirmation=True)])
        client = Client(store, root)
        events = await client.send("order", {"cart": ["tea"]})
        request = [event for event in events if event.type == "TOOL_CALL_START"][-1]
        answer = core.ToolMessage(
            id="a", tool_call_id=request.tool_call_id, content='{"confirmed": true}'
        )
        await client.send(answer, {"cart": cart})
        state = await store.get_user_state(app_name="app", user_id="u")
        assert state == ({"ordered": cart} if cart == ["tea"] else {})
        assert ("void" in root.model.prompt()) == (cart != ["tea"])


async def test_the_pages_state_overwrites_a_tools_session_key(db_url):
    def add(tool_context: ToolContext):
        tool_context.state["cart"] = ["tea"]

    async with Store(db_url) as store:
        client = Client(store, agent(call("add"), tools=[add]))
        await client.send("add")
        await client.send("hello", {"cart": []})
        session = await store.get_session(app_name="app", user_id="u", session_id="t")
        assert session.state["cart"] == []
