"""How a reply ends, what it costs, and the errors that it may hide."""

import pytest
from google.genai import types

from filrouge import ModelUnavailable
from tests.models.asking import ask, chat, deltas, model_at, output, said, text_of, tool_call
from tests.models.wire import Raw

CHAT, RESPONSES, GEMINI = "openrouter/a/b", "openai/gpt-6-luna", "gemini"
both = pytest.mark.parametrize("stream", [False, True])


def incomplete(stream, reason):
    return output(stream, said("A"), status="incomplete", incomplete_details={"reason": reason})


def gemini(stream, **reply):
    return Raw([reply] if stream else reply)


REFUSAL = {"type": "message", "content": [{"type": "refusal", "refusal": "I cannot."}]}


@both
@pytest.mark.parametrize(
    ("spec", "reply", "finish", "text"),
    [
        (CHAT, lambda s: chat(s, content="A", tool_calls=None, refusal=None), "STOP", "A"),
        (CHAT, lambda s: chat(s, "eos", content=[{"type": "text", "text": "A"}]), "STOP", "A"),
        (CHAT, lambda s: chat(s, content="\n"), "STOP", None),
        (CHAT, lambda s: chat(s, "length", content="A"), "MAX_TOKENS", "A"),
        (CHAT, lambda s: chat(s, "length", tool_calls=[tool_call("")]), "MAX_TOKENS", None),
        (CHAT, lambda s: chat(s, "content_filter", content=None), "SAFETY", None),
        (CHAT, lambda s: chat(s, content=None, refusal="I cannot."), "SAFETY", None),
        (RESPONSES, lambda s: output(s, said("A")), "STOP", "A"),
        (RESPONSES, lambda s: output(s, REFUSAL), "SAFETY", None),
        (RESPONSES, lambda s: incomplete(s, "max_output_tokens"), "MAX_TOKENS", "A"),
        (RESPONSES, lambda s: incomplete(s, "content_filter"), "SAFETY", "A"),
        (GEMINI, lambda s: gemini(s, promptFeedback={"blockReason": "BLOCKLIST"}), "SAFETY", None),
        (GEMINI, lambda s: gemini(s, candidates=[{"finishReason": "SAFETY"}]), "SAFETY", None),
    ],
)
async def test_how_a_reply_ends(server, stream, spec, reply, finish, text):
    server.replies = [reply(stream)]
    response = await ask(model_at(server, spec), stream=stream)
    assert (response.finish_reason, text_of(response)) == (finish, text)


@pytest.mark.parametrize(
    ("spec", "chunk"),
    [
        (CHAT, {"choices": [{"delta": {"content": "Your total is 1"}}]}),
        (RESPONSES, {"type": "response.output_text.delta", "delta": "Your total is 1"}),
        (GEMINI, {"candidates": [{"content": {"parts": [{"text": "Your total is 1"}]}}]}),
    ],
)
@pytest.mark.parametrize("error", [[], [{"error": {"code": 502, "message": "It broke off."}}]])
async def test_a_stream_that_breaks_off_is_no_answer_and_is_not_repeated(
    server, spec, chunk, error
):
    server.replies = [Raw([chunk, *error])]
    with pytest.raises(ModelUnavailable, match="broke off"):
        await ask(model_at(server, spec), stream=True)
    assert len(server.requests) == 1


@both
@pytest.mark.parametrize(
    ("spec", "reply", "reason"),
    [
        (CHAT, lambda s: Raw({"error": {"code": 402, "message": "The cause"}}), "outage"),
        (CHAT, lambda s: Raw({"error": "The cause"}), "outage"),
        (CHAT, lambda s: Raw({"error": {"metadata": {"raw": "The cause"}}}, 400), "outage"),
        (CHAT, lambda s: Raw({"error": {"message": "The cause was flagged"}}, 403), "refused"),
        (CHAT, lambda s: Raw({"error": {"message": "The cause"}}, 504), "timeout"),
        (
            RESPONSES,
            lambda s: output(
                s, status="failed", error={"code": "insufficient_quota", "message": "The cause"}
            ),
            "rate_limit",
        ),
    ],
)
async def test_an_error_keeps_its_cause(server, stream, spec, reply, reason, pauses):
    server.replies = [reply(stream)]
    with pytest.raises(ModelUnavailable, match="The cause") as caught:
        await ask(model_at(server, spec), stream=stream)
    assert caught.value.reason == reason


@both
@pytest.mark.parametrize("spec", [CHAT, RESPONSES])
async def test_reasoning_is_counted_once(server, stream, spec):
    read, written = ("prompt", "completion") if spec == CHAT else ("input", "output")
    usage = {
        f"{read}_tokens": 100,
        f"{written}_tokens": 30,
        "total_tokens": None,
        f"{read}_tokens_details": {"cached_tokens": 64},
        f"{written}_tokens_details": {"reasoning_tokens": 20},
    }
    as_chat = chat(stream, usage=usage, content="A")
    server.replies = [as_chat if spec == CHAT else output(stream, said("A"), usage=usage)]
    response = await ask(model_at(server, spec), stream=stream)
    assert response.model_version == "m-2026"
    assert response.usage_metadata == types.GenerateContentResponseUsageMetadata(
        prompt_token_count=100,
        cached_content_token_count=64,
        candidates_token_count=10,
        thoughts_token_count=20,
        total_token_count=130,
    )


@both
@pytest.mark.parametrize(
    ("written", "args"),
    [
        ("", {}),
        (None, {}),
        ({"a": 1}, {"a": 1}),
        ('"{\\"a\\": 1}"', {"a": 1}),
        ('{"a": "two\nlines"}', {"a": "two\nlines"}),
        ("{'a': True, 'b': (None,),}", {"a": True, "b": [None]}),
        ('{a: "x, b: y", été: {c: null}}', {"a": "x, b: y", "été": {"c": None}}),
        ("{a: 'it', b: False}", {"a": "it", "b": False}),
        ("{'a': {1}}", None),
        ("{a: Lyon}", None),
        ('{"a": 1}{"a": 2}', None),
        ('{"a": ', None),
        ("[1]", None),
        ('"Lyon"', None),
    ],
)
async def test_a_tool_never_runs_on_arguments_that_cannot_be_read(server, stream, written, args):
    server.replies = [chat(stream, "tool_calls", tool_calls=[tool_call(written)])]
    response = await ask(model_at(server, CHAT), stream=stream)
    if args is None:
        assert (response.error_code, response.content) == ("MALFORMED_FUNCTION_CALL", None)
    else:
        assert response.content.parts[0].function_call.args == args


@both
async def test_a_malformed_call_leaves_the_text_and_the_other_calls(server, stream):
    calls = [tool_call('{"a": 1}') | {"index": 0}, tool_call("[", "another-id") | {"index": 1}]
    server.replies = [chat(stream, "tool_calls", content="On it.", tool_calls=calls)]
    response = await ask(model_at(server, CHAT), stream=stream)
    text, kept = response.content.parts
    assert (text.text, kept.function_call.args) == ("On it.", {"a": 1})
    assert response.error_code == "MALFORMED_FUNCTION_CALL"


@both
@pytest.mark.parametrize("given", [None, "call_0", "the-same-long-id"])
async def test_every_call_gets_an_id_of_its_own(server, stream, given):
    calls = [tool_call(f'{{"a": {n}}}', given) | {"index": 0} for n in (1, 2)]
    server.replies = [chat(stream, "tool_calls", tool_calls=calls)]
    model, hello = model_at(server, CHAT), types.UserContent("Hi")
    first = await ask(model, hello, stream=stream)
    second = await ask(model, hello, first.content, hello, stream=stream)
    made = [part.function_call for part in first.content.parts + second.content.parts]
    assert [call.args["a"] for call in made] == [1, 2, 1, 2]
    assert len({call.id for call in made} - {None, ""}) == 4


@pytest.mark.parametrize("later", [{"id": None, "name": None}, {}])
async def test_the_pieces_of_a_streamed_call_are_joined(server, later):
    pieces = [tool_call('{"a"'), tool_call(": 1}", **later)]
    server.replies = [deltas(*({"tool_calls": [piece | {"index": 0}]} for piece in pieces))]
    (part,) = (await ask(model_at(server, CHAT), stream=True)).content.parts
    assert part.function_call == types.FunctionCall(id="call12345", name="note", args={"a": 1})
