"""Exchanges recorded from Ollama 0.24 and llama.cpp, both serving granite-4.0-350m."""

import pytest

from filrouge.context.refusals import overflow_in
from tests.models.recording import play, replaying


@pytest.mark.parametrize(
    ("name", "model", "source", "cached", "overflow"),
    [
        ("llama.cpp", "granite.gguf", "llama.cpp's n_ctx", 210, (4096, 4575)),
        ("ollama", "granite:latest", "Ollama's loaded model", None, None),
    ],
)
async def test_a_real_servers_replies_are_read(name, model, source, cached, overflow):
    with replaying(name) as url:
        seen = await play(url, refuses_overflow=bool(overflow))

    for reply in seen["call"], seen["streamed call"]:
        (part,) = reply.content.parts
        assert part.function_call.name == "get_weather"
        assert part.function_call.args == {"city": "Orléans"}
        assert (reply.finish_reason, reply.model_version) == ("STOP", model)
    *pieces, answer = seen["answer"]
    assert "".join(p.content.parts[0].text for p in pieces) == answer.content.parts[0].text
    assert "17" in answer.content.parts[0].text
    assert answer.usage_metadata.candidates_token_count == 15
    assert answer.usage_metadata.cached_content_token_count == cached
    assert seen["cut"].finish_reason == "MAX_TOKENS"
    assert seen["size"] == (4096, source, False)
    if overflow:
        assert overflow_in(seen["overflow"]) == overflow
