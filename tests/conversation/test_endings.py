"""How a reply or a turn ended, and what the provider said that it cost."""

import asyncio

import pytest
from google.adk.agents import SequentialAgent
from google.adk.apps import App
from google.adk.models import LlmResponse
from google.adk.plugins import ReflectAndRetryModelPlugin
from google.genai import types

from filrouge import ModelUnavailable, TurnTimeout
from filrouge.conversation.deadline import seconds_left
from filrouge.testing import call
from tests.support.agents import agent, talk

MALFORMED = "MALFORMED_FUNCTION_CALL"


def reply(text, finish, **fields):
    content = types.ModelContent(text) if text else None
    return LlmResponse(content=content, finish_reason=finish, **fields)


async def send(conv, streamed, **options):
    if streamed:
        return [item async for item in conv.stream("Hello", **options)][-1]
    return await conv.turn("Hello", **options)


@pytest.mark.parametrize(
    ("finish", "told"), [("STOP", "complete"), ("MAX_TOKENS", "cut_short"), ("SAFETY", "refused")]
)
async def test_a_turn_says_whether_its_answer_is_whole(finish, told):
    conv = talk(agent(reply("Half of", finish)), None)
    for _ in range(2):  # the second is the stored one
        turn = await conv.turn("Hello", message_id="1")
        assert (turn.response_text, turn.finish_reason) == ("Half of", told)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (reply(None, "STOP"), "empty"),
        (reply(" \n", "STOP"), "empty"),
        (reply(types.Part(text="Let me think", thought=True), "MAX_TOKENS"), "cut_short"),
        (reply(None, "SAFETY"), "refused"),
        (reply(None, None, error_code="PROHIBITED_CONTENT"), "refused"),
        (reply(None, None, error_code="UNAVAILABLE"), "outage"),
        (reply(None, MALFORMED), "malformed"),
        (reply(None, None, error_code="UNEXPECTED_TOOL_CALL"), "malformed"),
    ],
)
async def test_a_reply_with_no_answer_names_its_reason(response, reason, streamed):
    conv = talk(agent(response.model_copy()), None)
    with pytest.raises(ModelUnavailable, match="gave no answer") as raised:
        await send(conv, streamed)
    assert raised.value.reason == reason
    assert (await send(conv, streamed)).response_text == "ok"


async def test_adks_plugin_has_the_model_mend_a_malformed_call():
    root = agent(reply(None, MALFORMED, error_code=MALFORMED), "Mended")
    app = App(name="app", root_agent=root, plugins=[ReflectAndRetryModelPlugin()])
    turn = await talk(app, None).turn("Hello")
    assert (turn.response_text, turn.finish_reason) == ("Mended", "complete")


async def test_a_callback_may_answer_in_place_of_an_empty_reply():
    def mend(callback_context, llm_response):
        return LlmResponse(content=types.ModelContent("Sorry"))

    turn = await talk(agent(reply(None, "STOP"), after_model_callback=mend), None).turn("Hello")
    assert (turn.response_text, turn.finish_reason) == ("Sorry", "complete")


@pytest.mark.parametrize("in_tool", [False, True])
async def test_a_timeout_is_recorded_as_a_timeout(store, in_tool):
    async def hang(request=None):
        left.append(seconds_left())
        await asyncio.sleep(60)

    left = []
    conv = talk(agent("ok", call("hang") if in_tool else hang, tools=[hang]), store)
    await conv.turn("Warm up")
    with pytest.raises(TurnTimeout):
        await conv.turn("Hello", timeout_seconds=1)
    await conv.turn("Again")
    errors = [event.error_message for event in await conv.history() if event.error_code]
    assert errors == ["The turn ran out of its 1 seconds."]
    assert 0 <= left[0] <= 1 and seconds_left() is None


async def test_usage_has_the_cached_tokens_and_the_models_name(store):
    usage = types.GenerateContentResponseUsageMetadata(
        prompt_token_count=100, cached_content_token_count=80, candidates_token_count=5
    )
    root = agent(respond=reply("ok", "STOP", usage_metadata=usage, model_version="small-2"))
    conv = talk(root, store)
    for name in "aab":
        turn = await conv.turn("Hello", message_id=name)
        assert (turn.usage.cached_tokens, turn.model_calls[0].model) == (80, "small-2")
    assert (await conv.usage()).cached_tokens == 160
    fork = await conv.fork(turn.id)
    await fork.turn("Hello")
    assert ((await fork.usage()).prompt_tokens, (await fork.usage()).cached_tokens) == (100, 80)


async def test_a_step_that_is_cut_short_is_told_when_another_follows():
    steps = [agent(reply("The total is 12", "MAX_TOKENS"), name="first"), agent(name="second")]
    turn = await talk(SequentialAgent(name="steps", sub_agents=steps), None).turn("Hello")
    assert (turn.response_text, turn.finish_reason) == ("ok", "cut_short")
