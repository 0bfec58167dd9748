import pytest

from filrouge import ModelUnavailable
from filrouge.conversation.deadline import set_deadline
from tests.models.asking import ask, model_at, text_of
from tests.models.wire import Raw


def limited(headers=None, status=429, **error):
    return Raw({"error": {"code": 429, "message": "Slow down.", **error}}, status, headers or {})


def retry_info(delay, *more):
    info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    return limited(details=[*more, info])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("spec", "refusal", "seconds"),
    [
        ("openai", limited({"Retry-After": "70"}), 70),
        ("openai", limited({"Retry-After": "2", "Retry-After-Ms": "1500"}), 1.5),
        ("openai", limited({"Retry-After": "soon"}, message="Try again in 1m2.5s."), 62.5),
        ("openrouter", limited(status=200, message="Retry after 3 seconds"), 3),
        ("gemini", retry_info("38s"), 38),
    ],
)
async def test_a_stated_wait_is_kept(server, pauses, spec, refusal, seconds, stream):
    server.replies = [refusal, "Here."]
    assert text_of(await ask(model_at(server, spec), stream=stream)) == "Here."
    assert pauses == [seconds]


@pytest.mark.parametrize(
    ("timeout", "refusal", "message"),
    [
        (30, retry_info("38s"), "wait 38 s"),
        (None, retry_info("600s"), "wait 600 s"),
        (None, limited({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), r"wait [\d,]+ s"),
        (None, retry_info("5s", {"violations": [{"quotaId": "RequestsPerDay"}]}), "daily quota"),
    ],
)
async def test_a_wait_that_is_too_long_fails_at_once(server, pauses, timeout, refusal, message):
    server.replies = [refusal]
    set_deadline(timeout)
    with pytest.raises(ModelUnavailable, match=message) as caught:
        await ask(model_at(server, "gemini"))
    assert (caught.value.reason, pauses, len(server.requests)) == ("rate_limit", [], 1)


@pytest.mark.parametrize(
    ("refusal", "requests"),
    [
        (Raw({}, 503), 3),
        (Raw({}, 400), 1),
        (limited({"Retry-After": "50"}), 3),
        (limited({"Retry-After": "1"}), 8),
        (Raw({"error": {"message": "Context size has been exceeded."}}, 500), 1),
    ],
)
async def test_retries_end(server, pauses, refusal, requests):
    server.replies = [refusal]
    with pytest.raises(ModelUnavailable):
        await ask(model_at(server, "vllm/small"))
    assert len(server.requests) == requests
