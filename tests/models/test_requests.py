"""What OpenAI's two protocols are sent."""

import itertools
import json
import os
import re

import pytest
from google.adk.agents import LlmAgent
from google.genai import types

from filrouge import ConversationRunner, Store
from filrouge.models import chat_completions, choose_model
from filrouge.models.history import with_paired_calls
from tests.models.asking import ask, chat, deltas, model_at, output, said, text_of, tool_call
from tests.models.wire import Call, Refusal

both = pytest.mark.parametrize("stream", [False, True])


def note(city: str) -> dict:
    """Note the user's city."""
    return {"content": "Noted", "city": city}


async def talk(model, db, message, stream=False, **more):
    agent = LlmAgent(name="guide", model=model, tools=[note], **more)
    async with Store(db) as store, ConversationRunner(agent, store=store, session_id="s") as conv:
        return [i async for i in conv.stream(message)][-1] if stream else await conv.turn(message)


async def test_only_what_the_agent_asks_for_is_sent(server):
    model = model_at(server, "vllm/small")
    await ask(model)
    await ask(model, max_output_tokens=50, temperature=0)
    plain = {"model": "small", "messages": [{"role": "user", "content": "Hi"}]}
    assert [r.body for r in server.requests] == [
        plain,
        plain | {"max_tokens": 50, "temperature": 0},
    ]


def test_openai_itself_is_spoken_to_in_responses():
    os.environ["OPENAI_API_KEY"] = "k"
    assert choose_model("gpt-4o").connection()[1].uses_responses


@both
async def test_responses_gets_its_reasoning_back_and_stores_nothing(server, sqlite_url, stream):
    reasoning = {"type": "reasoning", "id": "rs_1", "encrypted_content": "xyz", "summary": []}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_12345", "name": "note"}
    call["arguments"] = '{"city": "Orléans"}'
    answer = said("Noted.", id="msg_1", phase="final_answer")
    server.replies = [output(stream, reasoning, call), output(stream, answer)]
    for message in "One", "Two":
        turn = await talk(model_at(server, "openai/gpt-6-luna"), sqlite_url, message, stream)

    assert turn.response_text == "Noted."
    assert {request.path for request in server.requests} == {"/v1/responses"}
    body = server.requests[-1].body
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert body["tools"][0]["name"] == "note"
    assert not {"max_output_tokens", "previous_response_id"} & set(body)
    result = '{"content": "Noted", "city": "Orléans"}'
    assert body["input"][2:6] == [
        reasoning,
        call,
        {"type": "function_call_output", "call_id": "call_12345", "output": result},
        {"type": "message", "role": "assistant", "content": "Noted.", "phase": "final_answer"},
    ]

    for other, reply in ("openai/gpt-6-sol", output(False, answer)), ("gemini", "Hello."):
        server.replies = [reply]
        await talk(model_at(server, other), sqlite_url, "Three")
        assert not re.search("xyz|fc_1|partMetadata", str(server.requests[-1].body))


@pytest.mark.parametrize(
    ("spec", "refusal", "reply", "path"),
    [
        ("openai/gpt-6-luna", Refusal(404), "A", "/v1/chat/completions"),
        ("acme/x", Refusal(400, "Use /v1/responses."), output(False, said("A")), "/v1/responses"),
    ],
)
async def test_a_gateway_that_wants_the_other_protocol(server, spec, refusal, reply, path):
    server.replies = [refusal, reply]
    model = model_at(server, spec)
    assert [text_of(await ask(model)) for _ in range(2)] == ["A", "A"]
    assert [request.path for request in server.requests[1:]] == [path, path]


@both
async def test_openrouter_gets_its_reasoning_back_after_a_restart(server, sqlite_url, stream):
    text = {"type": "reasoning.text", "index": 0}
    secret = {"type": "reasoning.encrypted", "data": "xyz", "id": "call12345", "index": 0}
    details = [text | {"text": "Let me see", "signature": "s"}, secret]
    pieces = [{"text": "Let me", "signature": None}, {"text": " see"}, {"signature": "s"}]
    calls = [tool_call('{"city": "A"}')]
    streamed = deltas(
        *({"reasoning_details": [text | piece]} for piece in pieces),
        {"reasoning_details": [secret], "tool_calls": calls},
    )
    whole = chat(False, "tool_calls", tool_calls=calls, reasoning_details=details)
    server.replies = [streamed if stream else whole, "Noted."]
    for message in "One", "Two":
        await talk(model_at(server, "openrouter/a/b"), sqlite_url, message, stream)
    for request in server.requests[1:]:
        sent = {"role": "assistant", "tool_calls": calls, "reasoning_details": details}
        assert request.body["messages"][2] == sent


def rendered(contents):
    body = {"messages": []}
    chat_completions.add_history(body, with_paired_calls(contents))
    return body["messages"]


def assert_strict_servers_accept(messages):
    roles = "".join("c" if "tool_calls" in m else m["role"][0] for m in messages)
    assert re.fullmatch(r"(u(ct+)*a)*u(ct+)*", roles.removeprefix("s")), roles
    calls = [call["id"] for m in messages for call in m.get("tool_calls", [])]
    assert calls == [m["tool_call_id"] for m in messages if m["role"] == "tool"]
    assert len(set(calls)) == len(calls)
    assert all(re.fullmatch("[a-zA-Z0-9]{9}", id) for id in calls)


def test_any_history_takes_turns_and_starts_like_the_one_before():
    kinds = [
        types.UserContent("question"),
        types.ModelContent("answer"),
        types.ModelContent(types.Part.from_function_call(name="note", args={})),
        types.UserContent(types.Part.from_function_response(name="note", response={"a": 1})),
    ]
    for history in itertools.product(kinds, repeat=4):
        before = rendered([*history, kinds[0]])
        assert_strict_servers_accept(rendered(list(history)))
        assert_strict_servers_accept(before)
        assert rendered([*history, *kinds])[: len(before)] == before
        # A second message of the user's only makes the first longer.
        assert json.dumps(rendered([*history, kinds[0], kinds[0]])).startswith(
            json.dumps(before)[:-3]
        )


def test_results_find_their_calls_in_any_order():
    calls = [types.FunctionCall(id=id, name="note", args={"n": id}) for id in "ab"]
    results = [types.FunctionResponse(id=id, name="note", response={"n": id}) for id in "ba"]
    _, _, *sent = rendered(
        [
            types.ModelContent([types.Part(function_call=call) for call in calls]),
            *(types.UserContent(types.Part(function_response=result)) for result in results),
        ]
    )
    assert [message["content"] for message in sent] == ['{"n": "a"}', '{"n": "b"}']


async def test_a_changing_instruction_does_not_end_the_turn(server, sqlite_url):
    server.replies = [[Call("note", {"city": "A"})], "Noted."]
    model = model_at(server, "vllm/small")
    await talk(model, sqlite_url, "Hi", static_instruction="Be kind.", instruction="It is noon.")
    first, second = (request.body["messages"] for request in server.requests)
    assert [m["role"] for m in first] == ["system", "user"]
    assert [m["role"] for m in second] == ["system", "user", "assistant", "tool"]
    assert "It is noon." in first[-1]["content"]
    assert "It is noon." in json.loads(second[-1]["content"])["system_instruction"]


def test_each_file_goes_in_the_form_that_the_protocol_has_for_it():
    kinds = ["image/png", "application/pdf", "text/csv", "application/zip"]
    files = [types.Part.from_bytes(data=b"a,b", mime_type=kind) for kind in kinds]
    picture, pdf, table, other = rendered([types.UserContent(files)])[0]["content"]
    assert picture["image_url"] == {"url": "data:image/png;base64,YSxi"}
    assert pdf["file"]["file_data"] == "data:application/pdf;base64,YSxi"
    assert table["text"] == "a,b"
    assert "cannot be shown" in other["text"]


async def test_a_call_whose_reasoning_was_cut_from_the_request_loses_its_item_id(server):
    reasoning = {"type": "reasoning", "id": "rs_1", "encrypted_content": "xyz"}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_12345", "name": "note"}
    server.replies = [output(False, reasoning, said("I will note it."), call)]
    model = model_at(server, "openai/gpt-6-luna")
    reply = (await ask(model)).content
    await ask(model, reply)
    await ask(model, types.ModelContent(reply.parts[1:]))
    assert ["fc_1" in str(request.body) for request in server.requests[1:]] == [True, False]
