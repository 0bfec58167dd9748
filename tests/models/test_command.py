"""`filrouge model`."""

import json
import os

import pytest
from click.testing import CliRunner

from filrouge.cli import cli
from tests.models.wire import Call, Refusal

KEY = "top-secret-0123456789"


def run(*arguments):
    return CliRunner().invoke(cli, ["model", *arguments])


@pytest.fixture
def vllm(server):
    url = server.url.replace("//", f"//me:{KEY}@")
    os.environ.update(VLLM_BASE_URL=url, VLLM_API_KEY=KEY)
    server.pages = {"/v1/models": {"data": [{"id": "small", "max_model_len": 100_000}]}}
    server.replies = [[Call("get_weather", {"city": "Lyon"})]]
    return server


def test_a_set_up_that_works(vllm):
    result = run()
    assert result.exit_code == 0
    assert result.stdout.splitlines()[:4] == [
        "Provider   vllm",
        "Model      small",
        f"Address    {vllm.url}/v1",
        "Context    64,000 tokens (the default cap; the server's max_model_len: 100,000)",
    ]
    assert len(vllm.requests) == 1


@pytest.mark.parametrize(("asked", "tokens"), [("80000", 80_000), ("200000", 100_000)])
def test_the_context_is_never_more_than_the_server_tells(vllm, asked, tokens):
    report = json.loads(run("--json", "--context-tokens", asked).stdout)
    assert (report["ok"], report["context_tokens"]) == (True, tokens)


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize(
    ("reply", "advice"),
    [("It is sunny.", "did not call the tool"), (Refusal(401, f"Bad {KEY}"), "Check VLLM_API_KEY")],
)
def test_a_set_up_that_does_not_work(vllm, reply, advice, options):
    vllm.replies = [reply]
    result = run(*options)
    assert result.exit_code == 1
    assert advice in result.stderr
    assert "small" in result.stdout
    assert KEY not in result.output


def test_no_model():
    result = run("--json")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (1, False)
    assert "No model is configured" in result.stderr
