"""What the model is sent, and what Python adds to its words."""

import pytest
from google.adk.runners import InMemoryRunner
from google.genai import types

from benchmarks.eval.__main__ import select
from benchmarks.eval.harness import play
from filrouge import ConversationRunner, ModelUnavailable
from filrouge.apps.data import open_file
from filrouge.apps.data.agent import build_app
from filrouge.testing import ScriptedModel, call

SURVEY = call("dataset_profile", name="survey", rows=240, columns=12)
SHAPE = "▸ `survey` : 240 lignes × 12 colonnes = 2\xa0880 cellules"


async def test_the_tools_figures_stand_under_words_that_misuse_them():
    model = ScriptedModel(SURVEY, "Il a 2880 lignes.", "▸ 2 880 lignes.", "De rien.")
    async with ConversationRunner(build_app(model, lang="fr")) as conv:
        assert (await conv.turn("240 × 12")).response_text == f"Il a 2880 lignes.\n\n{SHAPE}"
        assert (await conv.turn("Sa taille ?")).response_text == f"- 2 880 lignes.\n\n{SHAPE}"
        assert (await conv.turn("Merci")).response_text == "De rien."
    assert "▸" not in model.prompt()


async def test_a_result_is_shown_as_text_and_a_failure_as_a_failure():
    sql = "SELECT '```[x](y)' AS label, 2022 AS year, 2395061.685 AS mean"
    model = ScriptedModel(call("query", sql=sql), "See.", call("plot", kind="pie", x=""), "Done!")
    async with ConversationRunner(build_app(model)) as conv:
        assert (await conv.turn("Mean?")).response_text.endswith(
            "```\nlabel      year  mean\n'''[x](y)  2022  2,395,061.685\n```"
        )
        assert "▸ The last step failed: `The kinds" in (await conv.turn("Pie!")).response_text


async def asked(tmp_path, question, model):
    path = tmp_path / "ventes.csv"
    path.write_text(
        "Région,Quantité,Montant HT,Note,Date (UTC)\nNord,1,10,Quantite,\nNord,2,20,,\nSud,4,5,,\n"
    )
    async with ConversationRunner(build_app(model)) as conv:
        await open_file(conv, path)
        return await conv.turn(question)


async def test_the_datasets_come_before_the_question_and_a_result_comes_last(tmp_path):
    model = ScriptedModel(call("query", sql="FROM ventes"), "Three.")
    await asked(tmp_path, "How many?", model)
    datasets, question, _, result = model.requests[1].contents
    assert "TABLE ventes" in datasets.parts[0].text and question.parts[0].text == "How many?"
    assert result.parts[0].function_response


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT sum(Montant HT), sum(quantite) FROM ventes", [[35, 7]]),
        ("SELECT max(montant_ht) FROM ventes WHERE Region = 'Sud'", [[5]]),
        ("SELECT count(*) FROM ventes WHERE note = 'Quantite'", [[1]]),
        ("SELECT year(DATE '2024-01-02') FROM ventes LIMIT 1", [[2024]]),
        ("SELECT 9 AS quantite FROM ventes WHERE quantite = 9", [[9]] * 3),
    ],
)
async def test_a_column_is_found_without_its_quotes_or_accents(tmp_path, sql, rows):
    turn = await asked(tmp_path, "Tell me.", ScriptedModel(call("query", sql=sql), "See."))
    assert turn.tool_calls[0].result["rows"] == rows


@pytest.mark.parametrize(
    ("question", "args", "points"),
    [
        ("Chart the quantité by région", {"x": "Région"}, {"Sud": 4, "Nord": 3}),
        (
            "Chart the rows",
            {"x": "Région", "sql": "SELECT Région, count(*) AS n FROM ventes GROUP BY 1"},
            {"Nord": 2, "Sud": 1},
        ),
        ("Chart the sales by région", {"x": "Région"}, {"Nord": 2, "Sud": 1}),
        (
            "Chart montant by région",
            {"sql": "SELECT Région, Montant HT FROM ventes"},
            {"Nord": 30, "Sud": 5},
        ),
    ],
)
async def test_bars_measure_what_the_question_names(tmp_path, question, args, points):
    turn = await asked(tmp_path, question, ScriptedModel(call("plot", kind="bar", **args), "See."))
    assert dict(turn.tool_calls[0].result["points"]) == points
    assert "⚠" not in turn.response_text


@pytest.mark.parametrize(
    ("sql", "unused"),
    [
        ("SELECT sum(Montant HT) FROM ventes", "`Région`"),
        ("SELECT Région, sum(Quantité) AS montant_ht FROM ventes GROUP BY 1", "`Montant HT`"),
        ("SELECT Région, sum(Montant HT) FROM ventes GROUP BY 1", ""),
        ("SELECT * FROM ventes", ""),
    ],
)
async def test_a_result_that_leaves_out_a_named_column_is_flagged(tmp_path, sql, unused):
    turn = await asked(
        tmp_path, "Le montant par région ?", ScriptedModel(call("query", sql=sql), "See.")
    )
    warning = turn.response_text.partition("⚠ ")[2]
    assert warning == (unused and f"Your question names {unused}, which this result does not use.")


@pytest.mark.parametrize(("function", "warns"), [("avg", True), ("median", False)])
async def test_a_mean_given_for_a_median_is_flagged(tmp_path, function, warns):
    model = ScriptedModel(
        call("query", sql=f"SELECT {function}(Quantité) AS median FROM ventes"), "See."
    )
    turn = await asked(tmp_path, "The median quantité?", model)
    assert ("names `median`" in turn.response_text) == warns


async def test_a_model_cannot_remove_a_dataset():
    model = ScriptedModel(SURVEY, call("remove_dataset", name="survey"), "No.")
    async with ConversationRunner(build_app(model)) as conv:
        assert "Only the user" in (await conv.turn("Hello")).tool_calls[1].result["error"]
        assert list((await conv.state())["datasets"]) == ["survey"]
    assert "remove_dataset" not in str(model.requests[0].config.tools)


async def test_with_no_model_adks_runner_gets_a_sentence_and_ours_the_error(monkeypatch):
    monkeypatch.setenv("MODEL", "none")
    runner = InMemoryRunner(build_app().root_agent, app_name="data")
    session = await runner.session_service.create_session(app_name="data", user_id="ann")
    message = types.UserContent("Hello")
    run = runner.run_async(user_id="ann", session_id=session.id, new_message=message)
    assert "No model is configured" in [event async for event in run][-1].content.parts[0].text
    async with ConversationRunner(build_app()) as conv:
        with pytest.raises(ModelUnavailable):
            await conv.turn("Hello")


@pytest.mark.parametrize(("said", "passes"), [("There are {}.", True), ("There are some.", False)])
async def test_an_evaluation_judges_the_models_own_words(said, passes):
    def count(request):
        results = [p.function_response for c in request.contents for p in c.parts]
        if result := next(filter(None, results), None):
            return said.format(result.response["rows"][0][0])
        return call("query", sql="SELECT count(*) FROM orders WHERE region = 'South'")

    [task] = select(("data/en-count",))
    assert (not (await play(task, ScriptedModel(respond=count))).failure) == passes
