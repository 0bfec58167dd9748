from pathlib import Path

import pytest
from playwright.async_api import expect

from filrouge.apps.tutor import bank, saving
from filrouge.apps.tutor.questions import Answer, Question, true_or_false
from filrouge.apps.tutor.trainer import importing
from filrouge.apps.tutor.trainer import routes as trainer
from filrouge.kit.tables import TableOptions
from filrouge.server import tokens
from tests.apps.tutor.files import GIF, moodle, question
from tests.apps.tutor.files import answer as answer_of
from tests.apps.tutor.learner import Learner, days_pass
from tests.web.sites import MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop

WRONG = Answer(text="no", credit=0)
ANSWERS = {
    "choice": (Answer(text=MARKUP), WRONG),
    "truefalse": true_or_false(True),
    "multiple": (Answer(text="two", credit=0.5), WRONG, Answer(text="three", credit=0.5)),
    "matching": (Answer(text="cat", match="chat"), Answer(text="dog", match="chien")),
    "number": (Answer(text="3.14", low="3.1", high="3.2"),),
    "short": (Answer(text="thread"),),
}


async def answer(card, kind):
    """Rightly, but for true or false."""
    if kind in ("choice", "truefalse"):
        return await card.get_by_role(
            "button", name="bold" if kind == "choice" else "False"
        ).click()
    if kind == "multiple":
        for text in ("two", "three"):
            await card.get_by_label(text).check()
    elif kind == "matching":
        for item in ANSWERS[kind]:
            await card.get_by_label(item.text).select_option(label=item.match)
    else:
        await card.get_by_label("Your answer").fill("3,15" if kind == "number" else "thraed")
    await card.get_by_role("button", name="Check").click()


async def test_every_kind_of_question_is_answered_and_charted(visit, servers):
    questions = [
        Question(kind=kind, prompt=f"{kind} {MARKUP}", answers=answers, notion=kind, level=3)
        for kind, answers in ANSWERS.items()
    ]
    await saving.add_file(servers[0].store, Path("kinds.gift"), questions)
    me, seen = await visit("tutor"), []
    await expect(me.page.get_by_label("Message")).to_have_count(0)
    for number in range(len(ANSWERS)):
        await me.button("Next question" if number else "kinds").click()
        card = me.thread.locator(".question").nth(number)
        seen.append(kind := await card.get_attribute("data-kind"))
        await expect(card.get_by_role("heading")).to_have_text(f"{kind} {MARKUP}")
        if number == 1:
            await me.page.reload()
        await answer(card, kind)
        told = {"truefalse": "Not quite", "short": "It is spelt"}.get(kind, "Right")
        await expect(card.locator(".verdict")).to_contain_text(told)
    assert sorted(seen) == sorted(ANSWERS)
    await expect(me.thread).to_contain_text("cat → chat; dog → chien")

    progress = me.region("Progress")
    await expect(progress.locator("circle.right")).to_have_count(5)
    await expect(progress.locator("circle.wrong")).to_have_count(1)
    await expect(progress.locator("summary")).to_have_text(["truefalse"])
    level = int((await progress.locator("dd").first.inner_text())[0])
    await me.button("Ask me easier questions").click()
    await expect(progress.locator("dd")).to_have_text([f"{level - 1}/5", "5", "1"])
    await progress.get_by_label("Theme").select_option("sql")
    await expect(progress.locator("dd, circle, summary")).to_have_count(0)
    await me.sees_no_markup()


async def test_a_lesson_by_keyboard_alone(visit):
    me = await visit()
    keyboard = me.page.keyboard
    for target in (me.button("Skip to"), me.page.get_by_role("main").get_by_role("link").first):
        await me.tab_to(target)
        await keyboard.press("Enter")
    await me.tab_to(me.button("Vocabulary"))
    await keyboard.press("Enter")
    await expect(me.page.get_by_label("Your answer")).to_be_focused()
    await keyboard.type("xyz\n")
    await expect(me.spoken).to_contain_text("Not quite. The answer:")
    await expect(me.button("Next question")).to_be_focused()
    await keyboard.press("Enter")
    await expect(me.page.get_by_label("Your answer")).to_be_focused()
    await me.tab_to(me.key("user:progress").locator("summary"))
    await keyboard.press("Enter")
    await expect(me.key("user:progress")).to_contain_text("answer_question")


async def test_a_french_phone_in_the_dark(visit):
    me = await visit("tutor", phone=True)
    body = me.page.locator("body")
    await expect(me.page.locator("html")).to_have_attribute("lang", "fr")
    await expect(body).to_have_css("background-color", "rgb(24, 21, 20)")
    await me.button("Python").tap()
    await expect(me.thread).to_contain_text("Qu'affiche ce code Python")
    await me.fits_the_screen()
    await me.enter("Votre réponse", "aucune idée")
    await expect(me.thread).to_contain_text("Pas tout à fait")
    await me.button("Question suivante").tap()
    await expect(me.thread.locator(".question")).to_have_count(2)

    await expect(me.region("Progrès")).to_be_hidden()
    await me.button("Progrès").tap()
    await expect(me.region("Progrès")).to_contain_text("compréhensions")
    await me.fits_the_screen()
    await me.page.keyboard.press("Escape")
    await expect(me.button("Progrès")).to_be_focused()

    await me.button("Menu").tap()
    await me.button("Passer du clair au sombre").tap()
    await me.button("English").tap()
    await expect(me.thread.locator(".question").last).to_contain_text("What does this Python")
    await me.page.reload()
    await expect(me.thread.locator(".question")).to_have_count(2)
    await expect(me.button("Progress")).to_be_visible()
    await expect(body).to_have_css("background-color", "rgb(250, 247, 242)")


async def test_a_lesson_by_messages_gets_the_same_cards(visit, model):
    me = await visit("tutor", scripted=True)
    model.add("A word of theirs.", "Here is the reason.")
    await me.enter("Message", "Quiz me on vocabulary")
    await me.enter("Your answer", "xyz")
    await expect(me.thread.locator(".verdict")).to_contain_text("Not quite")
    await me.enter("Message", "why?")
    await expect(me.thread.get_by_text("A word of theirs.")).to_have_count(1)
    await me.enter("Message", "let's do SQL")
    await expect(me.thread.locator(".question")).to_have_count(2)
    await me.enter("Message", "I think it's 999")
    await expect(me.thread.locator(".verdict").last).to_contain_text("999")
    await expect(me.thread.get_by_text("Here is the reason.")).to_have_count(1)
    await expect(me.thread.locator(".verdict")).to_have_count(2)
    await me.page.reload()
    await expect(me.thread.get_by_text("What does this SQL query return?")).to_have_count(2)
    await expect(me.page.get_by_role("link", name="Vocabulary · Lesson 1")).to_be_visible()
    await me.enter("Message", "en français")
    await expect(me.page.locator("html")).to_have_attribute("lang", "fr")
    await expect(me.button("Passer", exact=True)).to_be_visible()


async def test_a_phone_shows_pictures_cards_and_a_true_progress(visit, servers, tmp_path):
    me = await visit("tutor", phone=True)
    long, meaning = "Que faire en cas de feu ? " * 6 + "Dites tout.", "une issue toujours dégagée"
    pair = "<subquestion><text>{}</text><answer><text>{}</text></answer></subquestion>".format
    (file := tmp_path / "feu.xml").write_text(
        moodle(
            question("matching", "Reliez", pair("sortie", meaning) + pair("alarme", "un signal")),
            question(
                "shortanswer", long, answer_of("Donner l’alerte et sortir par les escaliers"), GIF
            ),
        ),
        "utf-8",
    )
    await importing.read(file, importing.Wishes(), TableOptions()).store(servers[0].store)
    await me.comes_back_to_the_window()
    await me.button("feu").tap()
    card = me.thread.locator(".question").last
    await card.get_by_label("sortie").select_option(label=meaning)
    assert (await card.get_by_label("sortie").bounding_box())["width"] > 250
    await me.fits_the_screen()
    await card.get_by_role("button", name="Passer").tap()
    await expect(card.get_by_role("img", name="image")).to_have_js_property("naturalWidth", 1)
    await me.button("Voir la réponse").tap()
    await me.page.reload()
    await expect(card).to_contain_text("par les escaliers")
    await me.button("Je ne la savais pas").tap()
    await expect(card).to_contain_text("Gardée à revoir")

    with pytest.MonkeyPatch.context() as patch:
        days_pass(patch, 2)
        await me.comes_back_to_the_window()
        await me.button("Progrès").tap()
        progress = me.region("Progrès")
        await expect(progress.locator("summary")).to_have_text(f"{long}à faire")
    await progress.locator("summary").tap()
    await expect(progress).to_contain_text("Prochaine révision")
    await me.fits_the_screen()
    await progress.get_by_label("Thème").select_option("python")
    await me.button("Étudier").tap()
    await expect(card).to_contain_text("Niveau 3")
    await me.button("Progrès").tap()
    await me.button("Je débute").tap()
    await expect(card).to_contain_text("Niveau 1")


async def test_the_trainers_screen_is_for_admins_alone(visit, servers):
    me, server = await visit("tutor"), servers[0]
    await expect(me.page.get_by_role("link", name="Trainer")).to_have_count(0)
    async with me.client() as client:
        talk = await client.start("tutor")
        refused = [await talk.upload("q.gift", b"Q {T}")]
        for route in trainer.router.routes:
            url = "/apps/tutor" + route.path.format(question_id="x")
            refused.append(await client.request(min(route.methods), url))
    assert {each.status_code for each in refused} == {403} and len(refused) == 9

    _, token = await tokens.create(server.store, me.user, admin=True)
    await me.page.goto(f"{server.url}/#token={token}")
    await me.page.get_by_role("link", name="Trainer").click()
    await me.button("Import", exact=True).click()
    await me.upload("cities.csv", f"Question,One,Two,Answer\nCapital {MARKUP},Sydney,Canberra,A\n")
    dialog = me.page.get_by_role("dialog")
    await expect(dialog.get_by_role("alert")).to_contain_text("seem to name choices")
    await dialog.get_by_role("combobox", name="One", exact=True).select_option(label="choice 1")
    await expect(dialog.get_by_role("alert")).to_contain_text("from 2 to 26 choices")
    await dialog.get_by_role("combobox", name="Two", exact=True).select_option(label="choice 2")
    await expect(dialog).to_contain_text("the letter of a choice.")
    assert "cities" not in await bank.theme_names(server.store)
    await dialog.locator("button.primary").click()
    await expect(me.page.get_by_text("1 question in cities")).to_be_visible()

    for user in ("ann", "bob", "=cy"):
        async with Learner(server.store, user, "cities") as learner:
            await learner.play(0)
    await me.page.set_viewport_size({"width": 360, "height": 700})
    await me.button("Learners").click()
    await me.page.get_by_label("Theme").select_option("cities")
    await expect(me.region("Levels").get_by_role("row")).to_have_count(4)
    assert b"'=cy" in (await me.download("Report (CSV)"))[1]
    await me.fits_the_screen()
    await me.button("Check them").click()
    await expect(me.page.get_by_text("Most often given: Canberra")).to_be_visible()
    await me.button("Correct", exact=True).click()
    await me.page.get_by_label("Answer 2 is right").check()
    await me.fits_the_screen()
    await me.button("Save").click()
    await expect(me.page.get_by_text("No question fits")).to_be_visible()
    await me.page.get_by_label("Show").select_option("all")
    await expect(me.page.locator(".trainer-answers li").last).to_have_text("Right:Canberra")
    await me.sees_no_markup()
    await me.button("Withdraw").click()
    await expect(me.page.get_by_text("No question fits")).to_be_visible()
    assert "cities" not in [each["theme"] for each in await bank.themes(server.store)]
