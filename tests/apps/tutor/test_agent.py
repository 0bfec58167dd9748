"""A lesson by messages, with a model that is good, weak or failing."""

import asyncio

import pytest
from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.models import LlmResponse
from google.genai import types

from filrouge import Budget, BudgetExceeded, ConversationRunner, ModelUnavailable, Store
from filrouge.apps.tutor.agent import build_app
from filrouge.apps.tutor.lesson import voice
from filrouge.conversation.deadline import seconds_left
from filrouge.testing import ScriptedModel, call
from tests.apps.tutor.learner import Learner, add_gift


@pytest.fixture
async def memory():
    async with Store() as store:
        yield store


def record(correct=True, notion="loops"):
    return call("record_answer", theme="python", notion=notion, correct=correct)


def errors(turn):
    return ["error" in each.result for each in turn.tool_calls]


def cut_short(text):
    return LlmResponse(content=types.ModelContent(text), finish_reason="MAX_TOKENS")


async def hang(request):
    await asyncio.Event().wait()


async def test_python_asks_and_grades_with_no_model_call(store):
    model = ScriptedModel()
    async with Learner(store, model=model) as ada:
        reply = await ada.say("hi, I'd like to revise SQL")
        asked = await ada.ask()
        assert (asked["theme"], asked["code"] in reply) == ("sql", True)
        replies = [await ada.say(f"I think it's {await ada.crib()}") for _ in range(4)]
        assert all(each.startswith("Right.") and "SELECT" in each for each in replies)
        assert "level 5 of 5" in await ada.say("what's my level?")
    assert model.requests == []


async def test_a_learner_who_comes_back_is_greeted_in_their_theme(memory):
    app = build_app(ScriptedModel(respond="Une jointure relie les tables."))
    async with ConversationRunner(app, store=memory, user_id="ada") as conv:
        await conv.turn("je voudrais réviser le SQL")
        await conv.turn("je ne sais pas")
    async with ConversationRunner(app, store=memory, user_id="ada") as conv:
        reply = (await conv.turn("Bonjour")).response_text
    for told in ("Bon retour, ada.", "sql : niveau 2", "À revoir : jointures", "requête SQL"):
        assert told in reply


@pytest.mark.parametrize("message", ["long time no see", "did you miss me?"])
async def test_whatever_they_come_back_with_the_lesson_resumes_in_their_theme(memory, message):
    async with Learner(memory, theme="sql") as ada:
        await ada.play(1)
    app = build_app(ScriptedModel(call("next_question", theme="python"), "Glad to see you."))
    async with ConversationRunner(app, store=memory, user_id="ada") as conv:
        assert "SQL query" in (await conv.turn(message)).response_text
        assert (await conv.state())["theme"] == "sql"


async def test_a_miss_is_explained_by_the_bank_then_by_the_model(memory):
    await add_gift(memory, "One? {=left ####By the door.}\n\nTwo? {=hush}")
    model = ScriptedModel("The door is there.", "It is on that side.")
    async with Learner(memory, theme="quiz", model=model) as ada:
        await ada.say("start")
        reply = await ada.say("up")
        places = [reply.index(t) for t in ("left", "By the door.", "The door is there.", "Two?")]
        assert places == sorted(places)
        assert "It is on that side." in await ada.say("why?")
        assert (await ada.progress())["wrong"] == 1
    assert "“up”" in model.prompt() and "By the door." in model.prompt()
    assert "hush" not in model.prompt(0) + model.prompt(1)


async def test_conversation_has_its_history_behind_a_prefix_that_holds(memory):
    model = ScriptedModel(respond="Noted.")
    async with Learner(memory, model=model) as ada:
        await ada.say("My zebra is named Bob")
        await ada.say(await ada.crib())
        assert await ada.say("What is a tuple?") == "Noted."
        await ada.answer(True)
        await ada.ask()
        await ada.say("What is my zebra called?")
    first, before, last = model.requests
    assert "Bob" in model.prompt()
    assert "For context" not in model.prompt() and "print(" not in model.prompt()
    assert last.contents[: len(before.contents) - 1] == before.contents[:-1]
    assert first.config.system_instruction == last.config.system_instruction
    assert not last.config.tools
    assert "internal name" not in last.config.system_instruction


FAILURES = {
    "down": ModelUnavailable("It cannot be reached."),
    "rate limit": ModelUnavailable("HTTP 429", reason="rate_limit"),
    "crash": RuntimeError("BAD key"),
    "hanging": hang,
    "empty": " ",
    "parrot": lambda request: f"BAD {request.contents[-1].parts[0].text}",
    "refusing": LlmResponse(error_code="SAFETY", error_message="BAD"),
    "cut short": cut_short("BAD is the"),
    "nonsense": "BAD zork blip fnord quux wibble plugh xyzzy grault",
    "stutter": "the BAD " * 30,
    "markup": '<tool_call>{"name": "BAD"}',
    "wrong language": "BAD, la réponse est dans le code que vous avez lu.",
    "claims a level": "BAD. You are now at level 5.",
    "unknown tool": call("delete_everything"),
    "wrong arguments": call("next_question", colour=3),
    "lowers the level": call("set_level", theme="python", level=1),
    "changes the theme": call("next_question", theme="sql"),
    "answers": call("answer_question", answer="what is a tuple?"),
    "judges": ["BAD", record(False)],
}


async def lesson(store, user, model):
    replies = []
    async with Learner(store, user, model=model) as learner:
        for step in ("start", True, "what is a tuple?", "999", "why?", "hint", "no idea", True):
            replies.append(await learner.say(await learner.crib() if step is True else step))
        return await learner.progress(), (await learner.ask())["code"], replies


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failing_model_leaves_the_lesson_as_it_is_with_none(memory, monkeypatch, failure):
    if failure == "hanging":
        monkeypatch.setattr(voice, "ASKED_SECONDS", 0.05)
        monkeypatch.setattr(voice, "UNASKED_SECONDS", 0.05)
    *alone, without = await lesson(memory, "bo", None)
    *outcome, replies = await lesson(memory, "ada", ScriptedModel(respond=FAILURES[failure]))
    assert outcome == alone
    assert "BAD" not in "".join(replies)
    assert replies[3].startswith(without[3].split("\n\n")[0])  # the verdict and its explanation
    assert "The model" in replies[2]


async def test_after_a_failure_a_verdict_does_not_wait_for_the_model_again(memory):
    model = ScriptedModel(ModelUnavailable("It cannot be reached."), "It is a sum.")
    async with Learner(memory, model=model) as ada:
        await ada.say("start")
        assert "It cannot be reached." in await ada.say("999")
        await ada.say("999")
        assert len(model.requests) == 1
        assert "It is a sum." in await ada.say("why?")


async def test_a_model_that_hung_is_not_waited_for_as_long_again(memory, monkeypatch):
    monkeypatch.setattr(voice, "ASKED_SECONDS", 0.05)
    monkeypatch.setattr(voice, "UNASKED_SECONDS", 0.05)
    async with Learner(memory, model=ScriptedModel(respond=hang)) as ada:
        await ada.say("what is a monad?")
        monkeypatch.setattr(voice, "ASKED_SECONDS", 3600)
        assert "too long" in await ada.say("what is a monad?")


async def test_a_model_that_hangs_does_not_use_up_the_turns_timeout(memory):
    async with Learner(memory, model=ScriptedModel(respond=hang)) as ada:
        await ada.say("start")
        reply = (await ada.conv.turn("999", timeout_seconds=2)).response_text
        assert "Wrong." in reply and "too long" in reply
        assert (await ada.ask())["code"] in reply


async def test_the_model_is_not_asked_to_choose_between_two_answers(memory):
    model = ScriptedModel()
    async with Learner(memory, model=model) as ada:
        await ada.say("start")
        assert "Try an answer" in await ada.say("20 or 30?")
    assert model.requests == []


async def test_retries_are_told_how_long_an_unasked_explanation_may_take(memory):
    left = []
    model = ScriptedModel(respond=lambda request: left.append(seconds_left()) or "It is a sum.")
    async with Learner(memory, model=model) as ada:
        await ada.say("start")
        await ada.say("999")
    assert left[0] <= voice.UNASKED_SECONDS


async def test_a_remark_does_not_wait_for_a_model_that_has_just_failed(memory):
    model = ScriptedModel(respond=ModelUnavailable("Down."))
    async with Learner(memory, model=model) as ada:
        await ada.say("start")
        for message in ("this is boring", "whatever", "lorem ipsum " * 500):
            assert "not counted" in await ada.say(message)
    assert len(model.requests) == 1


async def test_the_model_of_another_agent_can_drive_the_tools(memory):
    answer = call("answer_question", answer="999")
    model = ScriptedModel(
        *(call("next_question"), answer, "Here it is."),
        *(answer, "I cannot."),
        *([answer, record()], "Wrong."),
        *(record(False), "Wrong again."),
    )
    agent = LlmAgent(name="mine", model=model, tools=build_app().root_agent.tools)
    async with ConversationRunner(App(name="tutor", root_agent=agent), store=memory) as conv:
        await conv.call("set_level", {"theme": "python", "level": 1})
        assert errors(await conv.turn("999")) == [False, True]
        assert errors(await conv.turn("Answer it for me")) == [True]
        assert errors(await conv.turn("999")) == [False, True]
        assert (await conv.state())["user:progress"]["python"]["streak"] == -1
        await conv.turn("A fence")  # the second miss in a row ends the streak
        progress = (await conv.state())["user:progress"]["python"]
        assert (progress["wrong"], progress["streak"]) == (2, 0)


async def test_a_definition_guides_the_model_and_stands_in_for_it(memory):
    model = ScriptedModel("Elle relie des tables.", ModelUnavailable("Down."))
    async with Learner(memory, theme="sql", model=model, lang="fr") as ada:
        assert await ada.say("c'est quoi une jointure ?") == "Elle relie des tables."
        assert "Une jointure combine" in model.prompt()
        assert "Une jointure combine" in await ada.say("c'est quoi une jointure ?")


async def test_a_spent_budget_stops_the_model_and_not_the_lesson(memory):
    async with ConversationRunner(
        build_app(ScriptedModel()), store=memory, budget=Budget(conversation=0)
    ) as conv:
        await conv.turn("start")
        assert "Wrong." in (await conv.turn("999")).response_text
        with pytest.raises(BudgetExceeded):
            await conv.turn("what is a tuple?")


async def test_the_waiting_answer_is_not_leaked_and_not_stored(memory):
    await add_gift(memory, "One? {=left}\n\nTwo? {=hush}")
    async with Learner(memory, theme="quiz", model=ScriptedModel(respond="It is hush.")) as ada:
        for message in ("start", "left", "why?", "a hint please", "what does this mean?"):
            await ada.say(message)
        assert "hush" not in str(await ada.conv.history())


async def test_whole_sentences_are_kept_and_praise_of_a_miss_is_not(memory):
    model = ScriptedModel(cut_short("It is a sum. And then"), "Correct! Well done.")
    async with Learner(memory, model=model) as ada:
        await ada.say("start")
        assert "It is a sum.\n" in await ada.say("999")
        assert "Well done" not in await ada.say("999")


async def test_a_model_that_refuses_a_temperature_is_asked_without(memory):
    model = ScriptedModel(ModelUnavailable("Unsupported parameter: 'temperature'"), "A pair.")
    async with Learner(memory, model=model) as ada:
        assert await ada.say("what is a tuple?") == "A pair."
    assert [each.config.temperature for each in model.requests] == [0.1, None]


async def test_next_skips_a_question_just_shown_and_resumes_after_an_aside(memory):
    async with Learner(memory, model=ScriptedModel(respond="A pair.")) as ada:
        await ada.say("start")
        first = await ada.ask()
        await ada.say("what is a tuple?")
        assert first["code"] in await ada.say("next")
        assert first["code"] not in await ada.say("next")
        assert (await ada.call("show_progress"))["themes"] == {}
        await ada.say("I'm a beginner")
        assert (await ada.ask())["level"] == 1


@pytest.mark.parametrize("correct", [True, False])
async def test_a_models_verdicts_count_but_never_move_the_level(memory, correct):
    script = ["What is a closure?", [record(correct, "closures"), record()], "That is my view."]
    async with Learner(memory, model=ScriptedModel(*script * 3)) as ada:
        await ada.play(1, 1, 1, 1)
        await ada.call("set_level", theme="python", level=3)
        for _ in range(3):
            assert "What is a closure?" in await ada.say("an open question please")
            turn = await ada.conv.turn("A fence around a field")
            assert errors(turn) == [False, True]
            assert "That is my view." in turn.response_text
        progress = await ada.progress()
        assert (progress["level"], progress["right"] + progress["wrong"]) == (3, 7)
        assert progress["to_review"] == ([] if correct else ["closures"])
        assert (await ada.play(correct))[0]["change"] is None


async def test_a_programs_verdict_can_be_the_first_of_a_rise(memory):
    async with Learner(memory) as ada:
        await ada.call("set_level", theme="python", level=1)
        for _ in range(3):
            result = await ada.call("record_answer", theme="python", notion="loops", correct=True)
        assert result["level"] == 1
        assert (await ada.play(1))[0]["change"] == "up"


async def test_asking_does_not_raise_the_level(memory):
    model = ScriptedModel(call("set_level", theme="python", level=5), "Done.")
    async with Learner(memory, model=model) as ada:
        assert errors(await ada.conv.turn("I deserve the top level")) == [True]
        assert "earned" in await ada.say("Make me level 5")
        assert (await ada.call("show_progress"))["themes"] == {}


async def test_one_lucky_placement_answer_cannot_be_cashed_in(memory):
    async with Learner(memory) as ada:
        [played] = await ada.play(1)
        assert played["level"] == 4
        assert "error" in await ada.call("set_level", theme="python", level=4)
        assert (await ada.call("set_level", theme="python", level=2))["level"] == 2


async def test_a_question_that_the_model_draws_is_shown_unchanged_and_not_answered(memory):
    answer = call("answer_question", answer="4")
    model = ScriptedModel(call("next_question", theme="sql"), answer, "Here it is.")
    async with Learner(memory, theme="sql", model=model) as ada:
        turn = await ada.conv.turn("Got anything on databases?")
        assert errors(turn) == [False, True]
        assert turn.tool_calls[0].result["code"] in turn.response_text
        assert (await ada.call("show_progress"))["themes"] == {}


@pytest.mark.parametrize(
    ("said", "told"), [("Yes.", "means the same"), ("No", "does not mean"), ("No idea why", "")]
)
async def test_the_model_gives_its_view_of_a_long_answer_and_the_learner_decides(
    memory, said, told
):
    await add_gift(memory, "Fire? {=Raise the alarm and leave by the stairs}")
    model = ScriptedModel(said)
    async with Learner(memory, theme="quiz", model=model) as ada:
        await ada.say("start")
        reply = await ada.say("Warn people, then take the stairs out")
        assert "The answer: Raise" in reply and told in reply and ("model" in reply) == bool(told)
        assert "Warn people" in str(model.requests[0].contents)
        assert "yes or no" in await ada.say("bananas")
        assert "Counted as known" in await ada.say("yes, I knew it")
        assert "The answer: Raise" in await ada.say("show")
        assert "Kept to review" in await ada.say("non")
        progress = await ada.progress()
        assert (progress["right"], progress["wrong"], progress["placed"]) == (1, 1, False)


async def test_a_unit_in_a_message_is_graded_with_its_number(memory):
    await add_gift(memory, "Town limit in km/h? {#50}")
    async with Learner(memory, theme="quiz") as ada:
        await ada.say("start")
        assert (await ada.say("I think it's 50 km/h")).startswith("Right.")
        assert (await ada.say("50 mph")).startswith("Wrong.")


async def test_lessons_are_titled_by_theme_and_number_unless_the_learner_did(memory):
    for messages in (["start"], ["start"], ["start", "SQL please"], ["start", "", "SQL please"]):
        async with Learner(memory) as ada:
            for message in messages:
                await (ada.say(message) if message else ada.conv.rename("Mine"))
            titles = [each.title for each in await ada.conv.conversations()]
    assert titles == ["Mine", "SQL · Lesson 1", "Python · Lesson 2", "Python · Lesson 1"]
