"""A result that no event can hold ends neither its turn nor its conversation."""

import json

import pytest
from google.adk.events import Event
from google.adk.tools import ToolContext
from google.genai import types
from pydantic import BaseModel

from filrouge import Store
from filrouge.events import results as mending
from filrouge.events import values
from filrouge.state import receipts
from filrouge.store import ConversationLog, Write, address_of
from filrouge.testing import call
from tests.support.agents import IDS, agent, results, talk


class Review(BaseModel):
    title: object
    stars: int = 5


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


HALF, LOST = "Great \ud83d", "result_not_stored"
RESULTS = [
    ({"title": HALF, "caf\udce9": 1}, {"title": "Great \ufffd", "caf\ufffd": 1}),
    ({HALF: 1}, {"Great \ufffd": 1}),
    ({"review": Review(title=HALF)}, {"review": {"title": "Great \ufffd", "stars": 5}}),
    ({"tree": nested(150)}, {"tree": nested(150)}),
    ({"tree": nested(198)}, LOST),
    ({"tree": nested(220)}, LOST),
    ({"tree": nested(300)}, LOST),
    ({"text": "x" * 30_000}, LOST),
]


@pytest.fixture(autouse=True)
def small_events(monkeypatch):
    monkeypatch.setattr(values, "MAX_EVENT_BYTES", 20_000)
    monkeypatch.setattr(mending, "MAX_MENDED_BYTES", 9_000)
    monkeypatch.setattr(receipts, "MAX_SHOWN_BYTES", 10_000)


def told(result):
    return result.get("code", result)


async def test_the_turn_goes_on_and_the_model_is_told(db_url):
    def look_up(number: int, tool_context: ToolContext):
        tool_context.state["n"] = number
        return RESULTS[number][0]

    root = agent(tools=[look_up])
    async with Store(db_url) as store:
        conv = talk(root, store)
        for number, (_, expected) in enumerate(RESULTS):
            root.model.add(call("look_up", number=number))
            turn = await conv.turn("look")
            assert (told(results(turn)[0]), turn.state_delta) == (expected, {"n": number})
            sent = root.model.requests[-1].contents[-1].parts[0].function_response
            assert told(sent.response) == expected


@pytest.mark.parametrize(
    ("result", "expected"), [({(1, 2): 3}, {"1,2": 3}), ({"tree": nested(700)}, LOST)]
)
async def test_a_result_that_adk_itself_refuses_fails_only_its_turn(store, result, expected):
    def look_up(tool_context: ToolContext):
        tool_context.state["n"] = 1
        return result

    conv = talk(agent(call("look_up"), tools=[look_up]), store)
    with pytest.raises((ValueError, RecursionError)):
        await conv.turn("look")
    assert (await conv.turn("there?")).response_text == "ok"
    (answer,) = [r for event in await conv.history() for r in event.get_function_responses()]
    assert told(answer.response) == expected
    assert await conv.state() == {"n": 1}


async def test_writes_that_are_too_large_for_one_event(store):
    def fill(tool_context: ToolContext):
        tool_context.state.update({key: key * 8_000 for key in "abc"})

    conv = talk(agent(call("fill"), tools=[fill]), store)
    turn = await conv.turn("fill")
    assert (list(turn.state_delta), sorted(await conv.state())) == (["a"], ["a", "b", "c"])
    await conv.rewind(turn.id)
    assert await conv.state() == {}


@pytest.mark.parametrize("way_out", ["turn", "rewind"])
async def test_a_conversation_that_the_last_release_left_stuck_recovers(db_url, way_out):
    """It has an open call, and a receipt whose result no event can hold."""
    async with Store(db_url) as store:
        conv = talk(agent(), store)
        first = await conv.turn("hello")
        log = await ConversationLog.open(store, address_of(*IDS.values()))
        for name, result in {"a": {"t": HALF}, "b": nested(220), "c": "x" * 30_000}.items():
            part = types.Part(function_call=types.FunctionCall(id=name, name="look_up"))
            await log.append(
                Event(author="agent", invocation_id="e", message=types.ModelContent(part))
            )
            body = {"writes": {name: "1"}, "name": "look_up", "call_id": name, "result": result}
            receipt = name, json.dumps(body | {"inside": None})
            await log.commit_call(receipt, [Write(name, "1")], {}, None, lambda: None)
        await (conv.turn("there?") if way_out == "turn" else conv.rewind(first.id))
        events = await conv.history(include_rewound=True)
        answers = [told(r.response) for e in events for r in e.get_function_responses()]
        assert answers == [{"t": "Great \ufffd"}, LOST, LOST]
        assert await conv.state() == ({"a": 1, "b": 1, "c": 1} if way_out == "turn" else {})
