import datetime
from typing import Any

import pydantic
import pytest
from google.adk.tools import ToolContext

from filrouge import InvalidState, Key
from filrouge.testing import call
from tests.support.agents import agent, results, talk


class Visit(pydantic.BaseModel):
    day: datetime.date


VISITS = Key("user:visits", list[Visit], default=[])


async def test_a_typed_value_is_plain_json_in_state_and_instructions(store):
    def visit(tool_context: ToolContext):
        visits = VISITS.get(tool_context)
        visits.append(Visit(day=datetime.date(2026, 1, 1 + len(visits))))
        VISITS.set(tool_context, visits)
        return {"last": VISITS.get(tool_context)[-1].day.day}

    root = agent(call("visit"), call("visit"), tools=[visit], instruction="Seen: {user:visits?}")
    conv = talk(root, store)
    assert results(await conv.turn("go")) == [{"last": 1}, {"last": 2}]
    assert await conv.state() == {"user:visits": [{"day": "2026-01-01"}, {"day": "2026-01-02"}]}
    assert "2026-01-02" in root.model.requests[-1].config.system_instruction
    assert results(await talk(root, store, user_id="v").call("visit")) == [{"last": 1}]


@pytest.mark.parametrize(("kind", "value"), [(int, "x"), (Any, [float("nan")]), (Any, object())])
async def test_a_wrong_value_names_the_key(filrouge_store, kind, value):
    def write(tool_context: ToolContext):
        Key("count", kind, default=0).set(tool_context, value)

    with pytest.raises(InvalidState, match="count"):
        await talk(agent(tools=[write]), filrouge_store).call("write")


@pytest.mark.parametrize("where", ["tool", "callback"])
async def test_a_deleted_key_is_absent_and_none_is_a_value(store, where):
    gone, back = Key("gone", int, default=-1), Key("back", int, default=-1)

    def change(tool_context: ToolContext):
        gone.delete(tool_context)
        back.delete(tool_context)
        back.set(tool_context, 5)
        tool_context.state["none"] = None
        assert gone.get(tool_context) == -1
        assert "gone" not in tool_context.state

    if where == "tool":
        root = agent(call("change"), tools=[change])
    else:
        root = agent(before_agent_callback=change)
    conv = talk(root, store, state={"gone": 1, "back": 1})
    turn = await conv.turn("go")
    assert await conv.state() == {"back": 5, "none": None}
    (written,) = [event for event in turn.events if event.actions.state_delta]
    assert written.actions.state_delta == {"gone": None, "back": 5, "none": None}
    assert written.custom_metadata == {"filrouge": {"deleted": ["gone"]}}


class Strict(pydantic.BaseModel, strict=True, extra="forbid"):
    day: datetime.date
    first_name: str = pydantic.Field("", serialization_alias="firstName")

    @pydantic.computed_field
    def year(self) -> int:
        return self.day.year


async def test_what_is_set_reads_back_or_is_refused(filrouge_store):
    key, value = Key("k", Strict, default=None), Strict(day=datetime.date.max, first_name="Al")

    def put(tool_context: ToolContext):
        key.set(tool_context, value)
        spoilt = value.model_copy(update={"day": "never"})
        with pytest.raises(InvalidState, match="'k'"):
            key.set(tool_context, spoilt)
        with pytest.raises(InvalidState, match="secret"):
            Key("s", pydantic.SecretStr, default=None).set(tool_context, "abc")

    def get(tool_context: ToolContext):
        return {"same": key.get(tool_context) == value}

    conv = talk(agent(tools=[put, get]), filrouge_store)
    await conv.call("put")
    assert results(await conv.call("get")) == [{"same": True}]


@pytest.mark.parametrize("hook", ["before_agent", "after_model", "after_tool", "after_agent"])
async def test_a_callback_deletes_a_key(store, hook):
    def delete(**arguments):
        context = arguments.get("callback_context") or arguments["tool_context"]
        for name in "gone", "user:gone", "never_set":
            Key(name, int, default=0).delete(context)

    def look():
        return {}

    root = agent(call("look"), tools=[look], **{f"{hook}_callback": delete})
    conv = talk(root, store, state={"gone": 1, "user:gone": 2, "kept": 3})
    await conv.turn("Go")
    assert await conv.state() == {"kept": 3}
