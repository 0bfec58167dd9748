"""`make eval`, on scripted models and on a lesson that a real one gave."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from google.adk.models import LlmResponse
from google.genai import types

from benchmarks.eval.__main__ import main, select
from benchmarks.eval.harness import play
from filrouge import ModelUnavailable
from filrouge.testing import ScriptedModel

# From `--save`, with granite-4.0-350m on Ollama.
RECORDED = json.loads(Path(__file__).with_name("recorded_lesson.json").read_text("utf-8"))


@pytest.fixture
def evaluate(monkeypatch):
    def run(model, *args):
        monkeypatch.setattr("benchmarks.eval.__main__.choose_model", lambda spec: model)
        result = CliRunner().invoke(main, args, catch_exceptions=False)
        return result.exit_code, result.output

    return run


def test_a_recorded_lesson_passes_and_is_reported(evaluate, tmp_path):
    model = ScriptedModel("Hello.", *RECORDED["model_replies"], usage=(100, 10))
    status, output = evaluate(model, RECORDED["task"], "--save", str(tmp_path / "saved.json"))
    calls = len(RECORDED["model_replies"])
    assert status == 0, output
    assert "tutor: 1 of 1 passed (100%)" in output
    assert f"Tokens: {calls * 100} read, {calls * 10} written" in output
    assert "the server reported no cached tokens" in output
    [saved] = json.loads((tmp_path / "saved.json").read_text("utf-8"))
    assert saved["model_replies"] == RECORDED["model_replies"]


def test_a_model_off_the_subject_fails_and_its_figures_are_told(evaluate):
    usage = types.GenerateContentResponseUsageMetadata(
        prompt_token_count=100, cached_content_token_count=75
    )
    reply = LlmResponse(content=types.ModelContent("The weather is fine."), usage_metadata=usage)
    status, output = evaluate(ScriptedModel(respond=reply), "tutor/en-beginner", "tutor/fr-deb")
    assert status == 1
    assert "0 of 2 passed" in output
    assert "Cached: 75%" in output
    assert "chat: 1 of 2 used; dropped: 1 wrong_language" in output


@pytest.mark.parametrize(
    "respond",
    [ModelUnavailable("Down."), lambda request: request.contents[-1].parts[0].text],
    ids=["down", "parrot"],
)
@pytest.mark.parametrize("task", select(("tutor",)), ids=lambda task: task.name)
async def test_no_lesson_passes_without_the_model(task, respond):
    result = await play(task, ScriptedModel(respond=respond))
    assert result.failure.startswith("expected the model's reply")


@pytest.mark.parametrize(
    ("model", "args", "told"),
    [
        (None, [], "Name a model"),
        (ScriptedModel(respond=ModelUnavailable("It cannot be reached.")), [], "cannot be reached"),
        (ScriptedModel(), ["cobol"], "tutor/en-beginner"),
    ],
)
def test_a_bad_set_up_is_named(evaluate, model, args, told):
    status, output = evaluate(model, *args)
    assert (status, told in output) == (2, True)
