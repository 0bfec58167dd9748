"""The tutor with no model."""

import asyncio
import json
from pathlib import Path

import pytest

from filrouge import Store
from filrouge.apps.tutor import bank, saving
from filrouge.apps.tutor.agent import CLIENT_TOOLS
from filrouge.apps.tutor.readers.aiken import read_aiken
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.trainer.attempts import first_attempts
from filrouge.sql import Schema
from tests.apps.tutor.learner import Learner, add_gift, days_pass, numbered


@pytest.fixture
async def memory():
    async with Store() as store:
        yield store


def prompts(played):
    return [each["prompt"] for each in played]


async def test_placement_then_streaks_are_remembered_by_the_next_conversation(store):
    async with Learner(store) as ada:
        played = await ada.play(0, 0, 0, 0, 1, 1)
    assert [each["change"] for each in played] == [None, None, None, "placed", None, "up"]
    async with Learner(store) as ada, Learner(store, "bo") as bo:
        progress = await ada.progress()
        assert (progress["level"], progress["right"], progress["wrong"]) == (2, 2, 4)
        assert set(progress["to_review"]) == {each["notion"] for each in played[:4]}
        assert (await ada.ask())["level"] == 2
        assert (await bo.call("show_progress"))["themes"] == {}


async def test_nothing_gives_the_answer_away_beforehand(memory):
    await add_gift(memory, "$CATEGORY: hush1\n\n::hush2::Word? {=hush3#hush4 ####hush5}")
    async with Learner(memory, theme="quiz") as ada:
        await ada.ask()
        await ada.call("answer_question", answer="")
        visible = [
            await ada.conv.history(),
            await memory.export_user(app_name="tutor", user_id="ada"),
        ]
        assert "Word?" in str(visible)
        assert "hush" not in str([visible, await ada.conv.state()])
        assert (await ada.answer(False))["expected"] == "hush3"
    assert "record_answer" not in CLIENT_TOOLS


async def test_one_question_counts_once(store):
    async with Learner(store) as ada:
        asked = await ada.ask()
        assert await ada.ask() == asked
        args = {"answer": await ada.crib()}
        turns = await asyncio.gather(*(ada.conv.call("answer_question", args) for _ in range(3)))
        assert sum("error" in turn.tool_calls[0].result for turn in turns) == 2
        await ada.ask()
        assert "error" in await ada.call("answer_question", ticket=asked["ticket"], **args)
        progress = await ada.progress()
        assert (progress["right"], progress["wrong"]) == (1, 0)


async def test_a_fork_cannot_answer_again_once_the_answer_is_shown(memory):
    async with Learner(memory) as ada:
        await ada.ask()
        right = await ada.crib()
        turn = await ada.conv.call("answer_question", {"answer": "no idea"})
        async with await ada.conv.fork(turn.id) as fork:
            assert "question" in await fork.state()
            again = await fork.call("answer_question", {"answer": right})
        assert "error" in again.tool_calls[0].result


async def test_a_slip_does_not_count_and_the_question_waits(memory):
    await add_gift(memory, "Pick {=this ~that}")
    async with Learner(memory, theme="quiz") as ada:
        await ada.ask()
        for slip in ("z", "", "a" * 2001):
            assert "error" in await ada.call("answer_question", answer=slip)
        assert (await ada.answer(True))["wrong"] == 0


async def test_no_question_repeats_while_unseen_ones_remain(store):
    await add_gift(store, numbered(5))
    async with Learner(store, theme="quiz") as ada:
        first = prompts(await ada.play(0, 1, 0))
    async with Learner(store, theme="quiz") as ada:
        second = prompts(await ada.play(0, 1, 1, 1))
    assert len(set(first + second[:2])) == 5
    assert second[2] in (first[0], first[2])  # one that was missed
    assert second[3] not in second[1:3]


async def test_after_three_days_what_is_due_comes_first(store, monkeypatch):
    async with Learner(store) as ada:
        _, missed, _ = await ada.play(1, 0, 1)
    days_pass(monkeypatch, 3)
    async with Learner(store) as ada:
        assert (await ada.progress())["due"] == 1
        review, after = await ada.play(1, 1)
    assert (review["stage"], review["notion"]) == ("review", missed["notion"])
    assert review["code"] != missed["code"]
    assert after["stage"] != "review"


async def test_two_terminals_lose_no_answer(store):
    async with Learner(store) as one, Learner(store) as two:
        played = await asyncio.gather(one.play(1, 0, 1, 1), two.play(0, 1, 1, 0))
        progress = await one.progress()
    assert (progress["right"], progress["wrong"]) == (5, 3)
    assert len({each["code"] for each in played[0] + played[1]}) == 8


async def test_importing_again_updates_and_keeps_progress(store, monkeypatch):
    await add_gift(store, "::a::Capitol? {=Paris}\n\nTwo? {=3}\n\nPick {=x1 ~y1}")
    async with Learner(store, theme="quiz") as ada:
        await ada.play(0, 1)
        before = await ada.progress()
        await add_gift(store, "Pick {=x1 ~z1}\n\nTwo? {=2}\n\n::a::Capital? {=Paris}\n\nNew? {T}")
        await add_gift(store, "Two? {=2}\n\n::a::Pick {=other ~more}", file="second.gift")
        assert await ada.progress() == before
        assert {t["theme"]: t["questions"] for t in await bank.themes(store)}["quiz"] == 5
        days_pass(monkeypatch, 3)
        assert prompts(await ada.play(1, 1, 1, 1)) == ["Capital?", "Pick", "New?", "Pick"]


async def test_two_imports_at_once_do_not_duplicate(store):
    await asyncio.gather(*(add_gift(store, numbered(3)) for _ in range(3)))
    assert {t["theme"]: t["questions"] for t in await bank.themes(store)}["quiz"] == 3


@pytest.mark.parametrize("junk", [None, 2.5, ["a"], {"a": 1}, "\0"])
async def test_a_clients_junk_is_an_error_or_a_wrong_answer(memory, junk):
    async with Learner(memory) as ada:
        await ada.ask()
        assert "error" in await ada.call("set_level", theme=junk, level=1)
        assert "error" in await ada.call("set_level", theme="python", level=junk)
        assert not (await ada.call("answer_question", answer=junk)).get("correct")


async def test_replacing_withdraws_open_questions_and_their_reviews(memory, monkeypatch):
    await add_gift(memory, numbered(2))
    async with Learner(memory, theme="quiz") as ada:
        await ada.play(0)
        await ada.ask()
        await add_gift(memory, "Only? {T}", replace=True)
        assert "withdrawn" in (await ada.call("answer_question", answer="1"))["error"]
        days_pass(monkeypatch, 3)
        assert (await ada.ask())["prompt"] == "Only?"
        assert (await ada.progress())["to_review"] == []


async def test_questions_without_a_level_get_one_from_answers(store):
    text = "Easy? {T}\n\nHard? {T}\n\n// [tag:level-3]\nStated? {T}"
    await add_gift(store, text)
    for user in "abc":
        async with Learner(store, user, "quiz") as learner:
            for _ in range(3):
                await learner.answer((await learner.ask())["prompt"] == "Easy?")
    await add_gift(store, text.replace("{T}", "{T####Because.}"))
    [by_level] = [t["by_level"] for t in await bank.themes(store) if t["theme"] == "quiz"]
    assert (sum(by_level[:2]), by_level[2], sum(by_level[3:])) == (1, 1, 1)


async def test_five_successes_retire_a_word_for_that_learner(store):
    await bank.themes(store)
    await add_gift(store, "chien {=dog, hound}", "vocabulary")
    async with Learner(store, theme="vocabulary") as ada:
        await ada.play(0, 1, 1, 1, 1)
        assert (await ada.conv.state())["user:missed_words"] == ["chien"]
        await ada.ask()
        assert (await ada.call("answer_question", answer="a Hound"))["retired"]
        assert (await ada.ask())["finished"]
        assert (await ada.conv.state())["user:missed_words"] == []
        assert (await ada.progress())["to_review"] == []
    async with Learner(store, "bo", "vocabulary") as bo:
        assert (await bo.ask())["prompt"] == "chien"


async def test_the_last_twenty_missed_words(memory):
    async with Learner(memory, theme="vocabulary") as ada:
        missed = prompts(await ada.play(*[0] * 22))
        assert (await ada.conv.state())["user:missed_words"] == missed[2:]


async def test_the_language_is_the_conversations(memory):
    async with Learner(memory, lang="fr") as ada:
        [played] = await ada.play(0)
        assert (played["prompt"], played["notion"]) == (
            "Qu'affiche ce code Python ?",
            "compréhensions",
        )
        assert "Aucun modèle" in (await ada.conv.turn("Bonjour")).response_text


async def test_an_unknown_theme_names_the_nearest(memory):
    async with Learner(memory) as ada:
        assert "'python'" in (await ada.call("next_question", theme="pyton"))["error"]
        assert "printable" in (await ada.call("next_question", theme="a\0"))["error"]
        assert (await ada.call("next_question", theme=" SQL "))["theme"] == "sql"


async def test_erasing_a_learner_leaves_nothing_of_them(store):
    async with Learner(store) as ada:
        [first] = await ada.play(0)
    assert "tutor_seen" in json.dumps(await store.export_user(app_name="tutor", user_id="ada"))
    await store.erase_user(app_name="tutor", user_id="ada")
    async with Learner(store) as ada:
        assert (await ada.ask())["code"] == first["code"]


async def test_another_word_of_the_list_is_wrong_and_a_typo_is_not(store):
    await add_gift(store, "// [tag:level-3]\nsouris {=mouse}\n\nmaison {=a house}", words=True)
    for user, typed, verdict in [("a", "house", (False, False)), ("b", "mouze", (True, True))]:
        async with Learner(store, user, "quiz") as learner:
            await learner.ask()
            result = await learner.call("answer_question", answer=typed)
            assert (result["correct"], result["misspelt"]) == verdict


async def test_code_or_words_is_the_themes_setting(memory):
    await add_gift(memory, "Save? {=git commit -m}", "guessed")
    await add_gift(memory, "Save? {=commit}", "code", answers="code")
    await add_gift(memory, "Save? {=commit}", "code")
    await add_gift(memory, "In Python code? {=lambda}", "words")
    for theme, typed in {"guessed": "git comit -m", "code": "comit", "words": "lamda"}.items():
        async with Learner(memory, theme=theme) as ada:
            await ada.ask()
            result = await ada.call("answer_question", answer=typed)
            assert result["correct"] == (theme == "words")


async def test_an_answer_is_to_the_choices_as_they_were_shown(memory):
    async def offer(*lines):
        await saving.add_file(memory, Path("quiz.txt"), read_aiken("\n".join(lines)).questions)

    await offer("Capital?", "A. Canberra", "B. Sydney", "ANSWER: A")
    async with Learner(memory, theme="quiz") as ada:
        shown = await ada.ask()
        await offer("Capital?", "A. Sydney", "B. Perth", "C. Canberra", "ANSWER: C")
        assert await ada.ask() == shown
        assert (await ada.call("answer_question", answer="A"))["correct"]
        await ada.ask()
        await offer("Capital?", "A. Bern", "B. Oslo", "ANSWER: B")
        assert "changed" in (await ada.call("answer_question", answer="C"))["error"]
        assert (await ada.progress())["wrong"] == 0

    await add_gift(memory, "Pair {=fr -> Paris =it -> Rome}", "pairs")
    async with Learner(memory, theme="pairs") as ada:
        await ada.ask()
        right = await ada.crib()
        await add_gift(memory, "Pair {=it -> Rome =fr -> Paris}", "pairs")
        assert (await ada.call("answer_question", answer=right))["correct"]


async def test_an_answer_shown_in_one_conversation_closes_the_question_in_the_other(memory):
    await add_gift(memory, "Only? {=hush}")
    async with Learner(memory, theme="quiz") as one, Learner(memory, theme="quiz") as two:
        for ask in (two.ask, lambda: two.say("start")):
            await one.ask()
            await ask()
            assert (await one.call("show_answer"))["expected"] == "hush"
            if ask == two.ask:
                assert "another" in (await two.call("answer_question", answer="hush"))["error"]
        assert "another conversation" in await two.say("hush")
        assert (await two.progress())["right"] == 0


async def test_a_skipped_question_counts_nothing_and_makes_way(memory, monkeypatch):
    await add_gift(memory, numbered(3))
    async with Learner(memory, theme="quiz") as ada:
        await ada.play(0, 1, 1)
        days_pass(monkeypatch, 3)
        seen = [await ada.ask(), *[await ada.call("skip_question") for _ in range(3)]]
        assert len(set(prompts(seen[:3]))) == 3 and seen[3]["prompt"] != seen[2]["prompt"]
        assert await ada.call("skip_question", ticket=seen[0]["ticket"]) == seen[3]
        progress = await ada.progress()
        assert (progress["right"], progress["wrong"], progress["due"]) == (2, 1, 1)


async def test_a_card_is_self_graded_is_reviewed_and_moves_no_level(memory, monkeypatch):
    await add_gift(memory, "Fire? {=Raise the alarm and leave by the stairs}")
    async with Learner(memory, theme="quiz") as ada:
        await ada.call("set_level", theme="quiz", level=1)
        asked = await ada.ask()
        assert asked["self_graded"] and "alarm" not in str(asked)
        turned = await ada.call("answer_question", answer="Get out")
        assert (turned["correct"], turned["wrong"], "alarm" in turned["expected"]) == (
            None,
            0,
            True,
        )
        assert "error" in await ada.call("answer_question", answer=turned["expected"])
        assert not (await ada.call("answer_question", answer="no"))["correct"]
        days_pass(monkeypatch, 2)
        assert (await ada.progress())["due"] == 1
        for _ in range(3):
            await ada.ask()
            await ada.call("show_answer")
            assert (await ada.call("answer_question", answer="yes"))["self_graded"]
        progress = await ada.progress()
        assert (progress["level"], progress["right"], progress["due"]) == (1, 3, 0)


async def test_a_beginner_is_not_left_with_the_harder_question(memory):
    async with Learner(memory) as ada:
        assert (await ada.ask())["level"] == 3
        await ada.call("set_level", theme="python", level=1)
        assert (await ada.ask())["level"] == 1


async def test_a_word_that_is_learnt_leaves_the_lists_under_its_old_spelling_too(memory):
    await add_gift(memory, "::a::chein {=dog}", "vocabulary")
    async with Learner(memory, theme="vocabulary") as ada:
        await ada.play(0)
        await add_gift(memory, "::a::chien {=dog}", "vocabulary")
        await ada.play(1, 1, 1, 1, 1)
        shown = await ada.call("show_progress")
        assert (shown["themes"]["vocabulary"]["to_review"], shown["missed_words"]) == ([], [])


async def test_no_digest_shows_in_the_name_of_a_long_question(memory):
    await add_gift(memory, "word " * 40 + "{T}")
    async with Learner(memory, theme="quiz") as ada:
        [played] = await ada.play(0)
        assert played["notion"].endswith("wo…")
        assert (await ada.progress())["to_review"] == [played["notion"]]


async def test_a_bank_from_the_first_schema_opens(store):
    old = Schema("tutor", migrations=TUTOR.migrations[:1], tables=TUTOR.tables[:3])
    async with old.transaction(store) as tx:
        for theme, answers in {"quiz": ["mouse", "house"], "git": ["git commit -m"]}.items():
            await tx.execute("INSERT INTO tutor_themes VALUES (?, '')", theme)
            for at, text in enumerate(answers):
                body = json.dumps(
                    {"kind": "short", "prompt": f"Q{at}", "answers": [{"text": text}]}
                )
                await tx.execute(
                    "INSERT INTO tutor_questions VALUES (?, ?, 'f', ?, 'n', 3, 3, 0, ?, NULL)",
                    *(text, theme, at, body),
                )
        await tx.execute(
            "INSERT INTO tutor_seen VALUES ('tutor', 'bo', 'mouse', 'quiz', 1, 't', 0, 1, 0)"
        )
    for theme, typed in {"quiz": "house", "git": "git comit -m"}.items():
        async with Learner(store, theme=theme) as ada:
            await ada.ask()
            assert (await ada.call("answer_question", answer=typed))["correct"] is False
    assert (await first_attempts(store, "tutor", ["mouse"]))["mouse"]["missed"] == 2
