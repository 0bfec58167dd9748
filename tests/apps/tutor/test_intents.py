"""What Python makes of a learner's message."""

import pytest

from filrouge.apps.tutor import bundled, grading
from filrouge.apps.tutor.lesson import vetting
from filrouge.apps.tutor.lesson.answers import Waiting
from filrouge.apps.tutor.lesson.intents import read
from filrouge.apps.tutor.questions import Answer, Question, true_or_false

THEMES = ["python", "sql", "vocabulary", "fire safety"]


def waiting(kind, right, *wrong):
    answers = (
        *(Answer(text=t) for t in right.split("|")),
        *(Answer(text=t, credit=0) for t in wrong),
    )
    return Waiting(Question(kind=kind, prompt="?", answers=answers), "ticket", "quiz")


NUMBER = waiting("short", "20")
CHOICE = waiting("choice", "Ana", "Bo", "Cy")
WORD = waiting("word", "dog")
SEVERAL = waiting("multiple", "red|blue", "cat")
SENTENCE = waiting("short", "It makes a query easier to read")
TRUTH = Waiting(Question(kind="truefalse", prompt="?", answers=true_or_false(True)), "t", "quiz")


@pytest.mark.parametrize(
    ("question", "message", "answer"),
    [
        *((NUMBER, m, "7") for m in ("7", "7?", "hmm, I think it's 7.", "is it 7?", "seven")),
        *((NUMBER, m, "7") for m in ("ça affiche 7", "je dirais 7, non ?", "7 I guess", "7 rows")),
        *((NUMBER, m, "7") for m in ("7 because it loops twice", "3 plus 4 makes it odd, so 7")),
        *((NUMBER, m, "7") for m in ("I don't know, maybe 7?", "not sure but 7", "I got 7")),
        *((NUMBER, m, "7") for m in ("I think the answer would be 7", "the sum is 7")),
        *((NUMBER, m, "7") for m in ("je pense que le total fait 7", "oh that's easy, it's 7!")),
        *((NUMBER, m, "7") for m in ("it's 7, can you explain?", "7! next")),
        (waiting("short", "break"), "pass", "pass"),
        (CHOICE, "42?", "42"),
        (NUMBER, "TypeError", "TypeError"),
        (NUMBER, "[1, 2]", "[1, 2]"),
        *(
            (CHOICE, m, "B")
            for m in ("I think it's B", "Je pense que c’est la B", "B?", "option B")
        ),
        *((CHOICE, m, "B") for m in ("the second one", "réponse B", "B, because he earns less")),
        *((CHOICE, m, "B") for m in ("I'm going to say B", "my money is on B", "je mets B")),
        (CHOICE, "a", "a"),
        (CHOICE, "maybe Cy", "Cy"),
        (CHOICE, "Z", "Z"),
        (WORD, "it means cat", "cat"),
        (WORD, "to go out", "to go out"),
        (WORD, "cat?", "cat"),
        (waiting("word", "why"), "why?", "why"),
        (waiting("word", "next"), "next", "next"),
        (waiting("short", "SQL"), "sql", "sql"),
        (SEVERAL, "I'd say A and C", "A and C"),
        (TRUTH, "non", "non"),
        *((NUMBER, m, "7") for m in ("3, no 7", "20... no wait 7", "3+4=7", "**7**", "7 :)")),
        *((CHOICE, m, "C") for m in ("I think A, no C", "the last one", "3rd", "C stp")),
        (NUMBER, "3, 20", "3, 20"),
        (NUMBER, "it's None", "None"),
        (NUMBER, "answer: banana", "banana"),
        (WORD, "Réponse : trop bien", "trop bien"),
        (WORD, "hot dog", "hot dog"),
        (WORD, "dog lol", "dog"),
        (SEVERAL, "A, B because both are colours", "A, B"),
        (waiting("short", "False"), "faux", "False"),
        (waiting("short", "HAVING"), "WHERE", "WHERE"),
        (waiting("word", "good night"), "night", "night"),
        (TRUTH, "I think that's false", "false"),
        (SENTENCE, "It makes the code easier to test", "It makes the code easier to test"),
    ],
)
def test_an_answer_is_found(question, message, answer):
    intent = read(message, question, THEMES)
    assert (intent.kind, intent.text) == ("answer", answer)


MEANINGS = {
    "give_up": ["I don't know", "no idea, sorry", "je sais pas", "Aucune idée !", "no idea, next"],
    "why": ["why?", "Pourquoi ?", "I don't understand", "why is it 4?", "why was that wrong?"],
    "next": ["next", "ok, next question please", "suivante", "merci, la suite"],
    "skip": ["skip this one", "je passe", "une autre question"],
    "resume": [
        "ok",
        "hi, where were we",
        "on en était où ?",
        "Let's start.",
        "Commençons.",
        "cool, thanks",
        "I'm not a beginner",
    ],
    "greeting": ["hi", "c'est encore moi", "Bonjour !", "good morning"],
    "goodbye": ["thanks, bye", "à demain"],
    "progress": ["what's my level?", "quel est mon niveau ?", "what should I review?"],
    "level": ["je suis débutant", "I've never done SQL", "put me on level 2"],
    "easier": ["too hard", "can I have an easier one?", "c'est trop dur"],
    "harder": ["too easy!", "I'm an expert"],
    "hint": ["give me a hint", "un indice ?", "?", "what's the answer?"],
    "themes": ["what topics do you have?", "I'd like to revise Java"],
    "language": ["en français svp", "can we speak English?"],
    "open_question": ["ask me an open question", "une question ouverte sur les jointures"],
    "question": [
        *("c'est quoi une jointure ?", "what is a join in SQL", "Is Python easier than C?"),
        *("what does % 2 mean?", "explain range(5)", "I don't know what a tuple is", "joins?"),
        *("how do I review a pull request?", "what is a level 2 cache?", "que fait LIMIT 1"),
    ],
    "remark": [
        "I have 5 minutes",
        "my name is Ada",
        "I am 25",
        "this is hard",
        "my cat is 3",
        "good job",
    ],
}


@pytest.mark.parametrize("question", [NUMBER, CHOICE, None])
@pytest.mark.parametrize("kind", MEANINGS)
def test_talk_is_not_an_answer(question, kind):
    assert {m: read(m, question, THEMES).kind for m in MEANINGS[kind]} == dict.fromkeys(
        MEANINGS[kind], kind
    )


@pytest.mark.parametrize("question", [NUMBER, CHOICE, WORD, SENTENCE, TRUTH])
def test_careless_talk_neither_counts_nor_lowers_the_level(question):
    talk = (
        *("thnaks", "mercii", "dac", "skpi", "pk ?", "seriously", "...", "👍", "oh no"),
        *("trop bien", "une seconde", "come on", "phew"),
        *("oops I meant 20", "I said B", "c'était 4", "je voulais dire 20"),
        *("2 secondes", "gimme a sec", "let me think", "mark it right", "ça sert à quoi HAVING"),
        *("B or C", "not A", "A, B or C?", "20 or 21", "I don't want level 1", "I was a beginner"),
    )
    assert [m for m in talk if read(m, question, THEMES).kind in ("answer", "level")] == []


@pytest.mark.parametrize("question", [NUMBER, CHOICE])
@pytest.mark.parametrize("message", ["whatever", "that's unfair", "c'est faux", "c'est chaud"])
def test_a_word_is_no_miss_where_a_number_or_a_choice_is_wanted(question, message):
    assert read(message, question, THEMES).kind == "remark"


@pytest.mark.parametrize(
    ("message", "theme"),
    [
        ("hi, I'd like to revise SQL", "sql"),
        ("on peut faire du vocabulaire ?", "vocabulary"),
        ("let's do SQL instead of Python", "sql"),
        ("Fire safety please", "fire safety"),
        ("je suis débutante en SQL", "sql"),
        ("what is SQL?", ""),
    ],
)
def test_a_theme_is_found(message, theme):
    assert read(message, NUMBER, THEMES).theme == theme


@pytest.mark.parametrize("frame", ["{}", "I think it's {}", "je dirais {}.", "{} ?"])
def test_every_bundled_question_can_be_answered_in_a_sentence(frame):
    for theme in bundled.THEMES:
        for question in bundled.questions(theme, "en").values():
            message = frame.format(grading.example_answer(question, "t", True))
            intent = read(message, Waiting(question, "t", theme), THEMES)
            assert intent.kind == "answer", message
            assert grading.grade(question, intent.text, "t", theme).correct, message


@pytest.mark.parametrize(
    ("question", "text", "leaks"),
    [
        (NUMBER, "It prints 20.", True),
        (NUMBER, "It prints twenty.", True),
        (NUMBER, "Take 200, or 20.5.", False),
        (CHOICE, "The answer is A.", True),
        (CHOICE, "C'est la A !", True),
        (CHOICE, "Think of ana.", True),
        (CHOICE, "The result is a table.", False),
        (TRUTH, "C'est vrai.", True),
    ],
)
def test_a_text_that_holds_the_waiting_answer_is_noticed(question, text, leaks):
    assert vetting.gives_away(text, question) == leaks


@pytest.mark.parametrize(
    ("text", "contradicts"),
    [
        ("The answer is 77.", True),
        ("La bonne réponse est 2.", True),
        ("The answer is 20, and the answer 7 is wrong.", False),
    ],
)
def test_an_explanation_that_names_another_answer_is_noticed(text, contradicts):
    assert vetting.contradicts(text, "20") == contradicts


def test_an_explanation_may_use_what_the_last_question_showed():
    assert not vetting.gives_away("It adds 20 and 1.", NUMBER, "print(20 + 1)", "21")
    assert vetting.gives_away("The answer is 20.", NUMBER, "print(20 + 1)", "21")
    assert not vetting.gives_away("The answer is 20.", NUMBER, "print(20)", "20")
    assert vetting.gives_away("The next one is 20 too.", NUMBER, "print(20)", "20")
