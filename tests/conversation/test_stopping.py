"""Stopping a turn, and what the history says of one that did not finish."""

import asyncio
import functools

import pytest
from google.adk.agents import LlmAgent, ParallelAgent

from filrouge import ModelUnavailable, Store, TurnTimeout
from filrouge.conversation.unfinished import ending_of
from filrouge.store import ConversationLog, address_of, stopping
from filrouge.testing import call
from tests.support.agents import IDS, Gate, Hanging, agent, event, halfway, queued, talk, texts


def hanging(*replies, name="agent", **options):
    return LlmAgent(name=name, model=Hanging(*replies, respond="ok"), **options)


async def test_a_stop_from_another_process_keeps_the_text_that_was_shown(db_url, monkeypatch):
    deliver, root = stopping._deliver, hanging("First, unplug…")
    async with Store(db_url) as here, Store(db_url) as there:
        conv, other = talk(root, here), talk(root, there)
        assert not await other.stop()
        running = await halfway(functools.partial(conv.turn, "Help"), message_id="m")
        assert (await other.is_running(), await other.unfinished()) == (True, None)
        stopper = asyncio.current_task()  # it must not take the short cut within one process
        monkeypatch.setattr(
            stopping, "_deliver", lambda name: asyncio.current_task() is stopper or deliver(name)
        )
        assert await other.stop()
        for turn in (await running, await other.turn("Help", message_id="m")):
            assert (turn.status, turn.finish_reason) == ("stopped", "stopped")
            assert turn.response_text == "First, unplug…"
        assert texts(e for e in await other.history() if e.interrupted) == ["First, unplug…"]
        assert ((await other.unfinished()).by, await other.is_running()) == ("user", False)
        assert (await other.turn("And then?")).status == "completed"
        assert root.model.prompt().endswith("Help\nFirst, unplug…\nAnd then?")
        assert await other.unfinished() is None


async def test_a_stop_reaches_only_the_running_turn(store):
    conv = talk(hanging("One…"), store)
    first = await halfway(functools.partial(conv.turn, "1"))
    second = asyncio.ensure_future(conv.turn("2"))
    await queued(store, 2)
    assert await conv.stop()
    assert [(await turn).status for turn in (first, second)] == ["stopped", "completed"]


async def test_a_stopped_tool_writes_nothing_and_an_earlier_one_stays():
    gate = Gate()

    async def write(key: str, tool_context):
        tool_context.state[key] = 1
        if key == "late":
            await gate.pass_through()

    conv = talk(agent(call("write", key="early"), call("write", key="late"), tools=[write]), None)
    running = asyncio.ensure_future(conv.turn("Go"))
    await gate.reached()
    await conv.stop()
    assert (await running).tool_calls[1].result["interrupted"]
    assert await conv.state() == {"early": 1}


async def test_each_parallel_speaker_keeps_its_own_text():
    speakers = [hanging("A says this…", name="a"), hanging("B says that…", name="b")]
    conv, seen = talk(ParallelAgent(name="both", sub_agents=speakers), None), []

    def stop_when_both_hang(shown):
        seen.extend(text for text in texts([shown]) if text.endswith("…"))
        if len(seen) == 2:
            seen.append(asyncio.ensure_future(conv.stop()))

    turn = await conv.turn("Go", on_event=stop_when_both_hang)
    assert await seen[2]
    assert sorted(texts(turn.events)) == ["A says this…", "B says that…"]


@pytest.mark.parametrize(
    ("reply", "error", "kept", "cause"),
    [
        ("Half…", TurnTimeout, ["Half…"], ("timeout", "The turn ran out of its 1 seconds.", None)),
        ("Half!!", ConnectionError, ["Half!!"], ("error", "The model failed.", "outage")),
        (
            ModelUnavailable("Slow down.", reason="rate_limit"),
            ModelUnavailable,
            [],
            ("error", "Slow down.", "rate_limit"),
        ),
    ],
)
async def test_the_cause_is_stored_and_resuming_replaces_the_cut_text(reply, error, kept, cause):
    root = hanging("Warm.", reply)
    conv = talk(root, None)
    await conv.turn("Hello")
    with pytest.raises(error):
        await conv.turn("Help", timeout_seconds=1 if error is TurnTimeout else 60, on_event=id)
    history, ending = await conv.history(), await conv.unfinished()
    assert texts(e for e in history if e.interrupted) == kept
    assert (ending.by, ending.message, ending.reason) == cause
    assert ending_of(history[-1]) == ending
    assert texts((await conv.resume()).events) == ["ok"]
    assert root.model.prompt().endswith("Hello\nWarm.\nHelp")


async def test_a_turn_whose_process_died_can_be_told_and_resumed(store):
    log = await ConversationLog.hold(store, address_of(**IDS), {})
    log.begin_turn("t", None)
    await log.append(event("Help", invocation_id="i"))
    await log.aclose()
    conv = talk(agent(), store)
    assert (await conv.unfinished()).by == "crash"
    assert (await conv.resume()).id == "t"
    assert texts(await conv.history()) == ["Help", "ok"]
