"""Guarantee T5, where a provider refuses what a request holds, and not its tokens."""

import pytest
from google.adk.models import LlmResponse

from filrouge import ModelUnavailable
from filrouge.context.refusals import overflow_in
from filrouge.testing import ScriptedModel, assert_not_leaked, assert_remembers, call
from tests.context.bounded import on, with_file
from tests.support.agents import talk


class HttpError(Exception):
    def __init__(self, status_code, message):
        super().__init__(message)
        self.status_code = status_code


def files_in(request):
    return [p.inline_data.data for c in request.contents for p in c.parts if p.inline_data]


async def test_a_file_that_is_refused_fails_its_own_turn_only(store):
    model = ScriptedModel(respond=lambda r: HttpError(400, "bad format") if files_in(r) else "ok")
    await talk(on(model), store).turn("My zebra is named Bob")
    with pytest.raises(HttpError):
        await talk(on(model), store).turn(with_file("Read", b"%PDF", "application/pdf"))
    for _ in range(3):
        assert (await talk(on(model), store).turn("Hello")).response_text == "ok"
    assert_remembers(model, "named Bob")
    assert sum(bool(files_in(request)) for request in model.requests) == 2


@pytest.mark.parametrize("window_events", ["auto", 2])
@pytest.mark.parametrize("from_tool", [False, True])
async def test_text_that_is_refused_for_safety_fails_its_own_turn_only(from_tool, window_events):
    def page():
        return {"text": "FORBIDDEN recipe"}

    def respond(request):
        blocked = "FORBIDDEN" in model.prompt()
        return LlmResponse(error_code="PROHIBITED_CONTENT") if blocked else "ok"

    model = ScriptedModel(*[call("page")] * from_tool, respond=respond)
    conv = talk(on(model, tools=[page]), None, window_events=window_events)
    with pytest.raises(ModelUnavailable, match="for safety"):
        await conv.turn("Fetch it" if from_tool else "A FORBIDDEN recipe")
    for message in "Hello", "Hi", "Any recipe?":
        assert (await conv.turn(message)).response_text == "ok"


async def test_a_message_that_met_an_outage_is_sent_again():
    model = ScriptedModel(HttpError(503, "down"), respond="ok")
    conv = talk(on(model), None)
    with pytest.raises(HttpError):
        await conv.turn(with_file("Look", b"PNG", "image/png"))
    await conv.turn("Try again")
    assert files_in(model.requests[-1]) == [b"PNG"]


async def test_one_large_picture_does_not_keep_out_a_small_one():
    def respond(request):
        too_large = sum(map(len, files_in(request))) > 10**6
        return HttpError(413, "Request body exceeds the limit of 1 MB") if too_large else "ok"

    model = ScriptedModel(respond=respond)
    conv = talk(on(model), None)
    await conv.turn(with_file("Look", b"x" * 2 * 10**6, "image/png"))
    assert_remembers(model, "refused a request that had this file")
    await conv.turn(with_file("And this", b"y" * 10**5, "image/png"))
    assert files_in(model.requests[-1]) == [b"y" * 10**5]


@pytest.mark.parametrize("limit", ["1 MB", "1024 KB", "20971520 bytes"])
def test_a_limit_in_bytes_is_not_a_context_size(limit):
    assert overflow_in(HttpError(413, f"The body exceeds the limit of {limit}")) == (None, None)


async def test_a_large_document_is_sent_until_a_provider_refuses_it():
    model, data = ScriptedModel(respond="ok"), b"%PDF" * 4 * 10**6
    conv = talk(on(model), None)
    await conv.turn(with_file("Read", data, "application/pdf"))
    assert (await conv.turn("And page 2?")).shortened == 0
    assert [files_in(request) for request in model.requests] == [[data], [data]]


async def test_an_xml_file_is_text():
    model = ScriptedModel(respond="ok")
    message = with_file("Read", b"<a>b</a>" * 20_000, "application/xml")
    turn = await talk(on(model), None, context_tokens=2000).turn(message)
    assert (turn.shortened, files_in(model.requests[-1])) == (1, [])
    assert_not_leaked(model, "<a>b</a>" * 1000)
