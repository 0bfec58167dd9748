from pathlib import Path

from playwright.async_api import expect

from filrouge.apps.tutor import bank
from filrouge.apps.tutor.questions import Answer, Question, true_or_false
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
    await bank.add_file(servers[0].store, Path("kinds.gift"), questions)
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
    await expect(progress.get_by_role("listitem")).to_have_text(["truefalse"])
    level = int((await progress.locator("dd").first.inner_text())[0])
    await me.button("Ask me easier questions").click()
    await expect(progress.locator("dd")).to_have_text([f"{level - 1}/5", "5", "1"])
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
