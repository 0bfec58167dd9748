"""Guarantee T6: between two cuts, a request starts with the one before it."""

import pytest

from filrouge import Store
from filrouge.testing import ScriptedModel, call
from tests.context.bounded import on, shared_prefix
from tests.support.agents import IDS, event, talk

ANSWER = "A reply of ordinary length. " * 8


async def seed(store, turns):
    events = []
    for i in range(turns):
        said = event(f"{i}: a question about delivery", invocation_id=f"i{i}")
        events += [said, event(ANSWER, "agent", invocation_id=f"i{i}")]
    await store.append_events(await store.create_session(**IDS), events)


@pytest.mark.parametrize("context_tokens", [None, 8000])
async def test_turns_100_to_300_share_95_percent_of_their_requests(context_tokens):
    model = ScriptedModel(respond=ANSWER)
    async with Store() as store:
        await seed(store, 99)
        conv = talk(on(model), store, context_tokens=context_tokens)
        for number in range(99, 300):
            turn = await conv.turn(f"{number}: a question about delivery")
    assert turn.left_out > 300
    assert shared_prefix(model, range(1, 201)) >= 0.95


async def test_a_restart_cuts_at_the_same_place(db_url):
    model = ScriptedModel(respond=ANSWER)
    for number in range(24):
        async with Store(db_url) as store:
            if not number:
                await seed(store, 140)  # the window of events moves too, at the eleventh turn
            await talk(on(model), store, context_tokens=2000).turn(f"x{number}")
    cuts = [i for i in range(1, 24) if not model.prompt(i).startswith(model.prompt(i - 1))]
    assert 1 <= len(cuts) <= 3


async def test_one_long_turn_is_cut_in_steps_too():
    def check():
        return {"note": f"fine {len(model.requests)} " * 10}

    model = ScriptedModel(*[call("check")] * 80, "Done")
    await talk(on(model, tools=[check]), None, context_tokens=4000).turn("Audit")
    cuts = [i for i in range(1, 81) if not model.prompt(i).startswith(model.prompt(i - 1))]
    assert 2 <= len(cuts) <= 4


async def test_state_that_swings_in_size_does_not_move_the_cuts():
    model = ScriptedModel(respond=ANSWER)
    root = on(model, static_instruction="Help.", instruction="The cart holds {cart}")
    conv = talk(root, None, context_tokens=8000)
    for number in range(100):
        await conv.turn(f"x{number}", state_delta={"cart": "1234 " * (number % 5 * 60)})
    pairs = zip(model.requests, model.requests[1:], strict=False)
    kept = [new.contents[: len(old.contents) - 2] == old.contents[:-2] for old, new in pairs]
    assert 1 <= kept.count(False) <= 3
    # After a cut, ADK's preface of the instruction is sent once, where it is cached.
    assert model.prompt().count("your own system instruction") == 1
    assert "your own system instruction" in model.requests[-1].config.system_instruction
