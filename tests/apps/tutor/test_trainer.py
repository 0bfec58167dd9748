"""Correcting and withdrawing questions, and finding those that may be wrong."""

import pytest

from filrouge import InvalidInput, Store
from filrouge.apps.tutor import bank, bundled
from filrouge.apps.tutor.trainer import editing, report
from tests.apps.tutor.learner import Learner, add_gift

QUIZ = "// [tag:level-3]\nCapital? {=Sydney ~Canberra}\n\n// [tag:level-5]\nÉté? {=summer}"


async def listed(store, theme="quiz", lang="en", **options):
    return (await editing.browse(store, "tutor", theme, lang, **options))["questions"]


async def correct(store, question, lang="en", **changes):
    await editing.correct(store, question["id"], editing.Correction(**question | changes), lang)


async def test_a_question_that_everyone_misses_is_flagged_until_it_is_corrected(store):
    await add_gift(store, QUIZ)
    for user in "abc":
        assert await listed(store, only="suspect") == []
        async with Learner(store, user, "quiz") as learner:
            await learner.play(0, 1, 1)  # the third repeats what the bank said of the first
    [line] = (await report.gather(store, "tutor", None, "en"))["suspect"]
    assert list(line.values()) == ["quiz", "Capital?", "Sydney", 3, 3, "Canberra"]

    [flagged] = await listed(store, only="suspect")
    answers = [{"text": "Sydney", "credit": 0}, {"text": "Canberra"}]
    for _ in range(2):
        await correct(store, flagged, answers=answers)
    with pytest.raises(InvalidInput, match="has changed"):
        await correct(store, flagged, prompt="Other?")
    assert await listed(store, only="suspect") == []

    await add_gift(store, QUIZ)
    assert [each["expected"] for each in await listed(store)] == ["Canberra", "summer"]
    await add_gift(store, QUIZ.replace("=Sydney ~Canberra", "=Bern ~Oslo"))
    assert [each["expected"] for each in await listed(store)] == ["Bern", "summer"]


async def test_a_withdrawn_question_is_not_asked_even_after_an_import(store):
    await add_gift(store, QUIZ)
    [capital] = await listed(store, search="CANBERRA capi")
    async with Learner(store, theme="quiz") as ada:
        await ada.ask()
        await editing.withdraw(store, capital["id"], True, "en")
        assert "withdrawn" in (await ada.call("answer_question", answer="A"))["error"]
        await add_gift(store, QUIZ)
        assert {each["prompt"] for each in await ada.play(1, 1)} == {"Été?"}
    assert [each["id"] for each in await listed(store, only="withdrawn")] == [capital["id"]]
    await editing.withdraw(store, capital["id"], False, "en")
    assert len(await listed(store)) == 2 and len(await listed(store, search="ete")) == 1


async def test_corrections_of_each_kind_are_checked():
    async with Store() as store:
        await add_gift(store, "Pi? {#3:0.1}\n\nEven? {~%50%2 ~%50%4 ~6}\n\nFlat? {T}")
        pi, even, flat = await listed(store)
        await correct(store, pi, answers=[{"text": "3,14 ± 0.01"}])
        await correct(store, even, answers=[*even["answers"][:2], {"text": "6"}])
        pi, even, _ = await listed(store)
        assert (pi["answers"][0]["high"], even["expected"]) == ("3.15", "2; 4; 6")
        for question, changes, cause in [
            (pi, {"answers": [{"text": "soon"}]}, "pas un nombre"),
            (even, {"answers": [{"text": "2", "credit": 0}, {"text": "3", "credit": 0}]}, "juste"),
            (flat, {"answers": [{"text": "true"}, {"text": "false"}]}, "soit vrai"),
            (flat, {"level": 9}, "niveau"),
        ]:
            with pytest.raises(InvalidInput, match=cause):
                await correct(store, question, "fr", **changes)


async def test_what_is_done_to_bundled_questions_outlives_a_new_release(monkeypatch):
    async with Store() as store:
        first, second, *_ = await listed(store, "python", "fr")
        await correct(store, first, "fr", prompt="Alors ?")
        await editing.withdraw(store, second["id"], True, "fr")
        monkeypatch.setattr(bundled, "digest", lambda theme: "new")
        await bank.open_theme(store, "python")
        prompts = [(await bank.load(store, first["id"], lang)).prompt for lang in ("en", "fr")]
        assert prompts == ["What does this Python code print?", "Alors ?"]
        assert await bank.load(store, second["id"], "en") is None
