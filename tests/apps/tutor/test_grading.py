import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filrouge.apps.tutor.grading import Unreadable, example_answer, expected, grade
from filrouge.apps.tutor.readers.gift import read_gift
from filrouge.apps.tutor.spelling import compare

MULTIPLE = "Primes? {~%50%two ~%50%three ~four ~%-100%six}"
MATCHING = "Pair {=fr -> Paris =it -> Rome =es -> Madrid = -> Oslo}"
NUMBER = "Born? {#=1822:0#Yes =%50%1822:2#Close ~#Far}"
SHORT = "From? {=Nazareth =%75%Nazereth#Misspelt =%25%Bethlehem =%0%*#No}"


def gift(source):
    [question] = read_gift(source).questions
    return question


def labels(question, *texts):
    label = {text: label for label, text in question.choices("t").items()}
    return [label[text] for text in texts]


@pytest.mark.parametrize(
    ("typed", "answer", "likeness"),
    [
        ("  jan   NERUDA ", "Jan Neruda", "same"),
        ("eleve", "élève", "misspelt"),
        ("e\u0301le\u0300ve", "élève", "same"),
        ("coeur", "cœur", "misspelt"),
        ("aujourd’hui", "aujourd'hui", "same"),
        ("recieve", "receive", "misspelt"),
        ("noone", "no one", "misspelt"),
        ("pare feu", "pare-feu", "misspelt"),
        ("short text", "Short text. (in papers)", "misspelt"),
        ("rcv", "receive", "different"),
        ("car", "cat", "different"),
        ("sik", "sık", "different"),
        ("Austria", "Australia", "different"),
        ("Louis XVII", "Louis XVIII", "different"),
        ("Apolo 11", "Apollo 11", "misspelt"),
        ("Apollo 12", "Apollo 11", "different"),
        ("5 degrees", "-5 degrees", "different"),
        ("50", "50%", "different"),
        ("123457", "123456", "different"),
        ("3,14", "3.14", "same"),
        ("1 500", "1500", "same"),
        ("314", "3.14", "different"),
        ("6000", "06000", "different"),
        ("[1,2]", "[1, 2]", "same"),
        ("[12]", "[1, 2]", "different"),
        ("len( x )", "len(x)", "same"),
        ("lenn(x)", "len(x)", "different"),
        ("Len(x)", "len(x)", "different"),
        ("__int__", "__init__", "different"),
        ("os.paht", "os.path", "different"),
        ("x = = 1", "x == 1", "different"),
        ("x==1", "x == 1", "same"),
        ("x=-1", "x = -1", "same"),
        ('d["k"]', "d['k']", "same"),
        ("git comit -m", "git commit -m", "different"),
        ("ValueEror", "ValueError", "different"),
        ("select count(*) from t;", "SELECT COUNT(*) FROM t", "same"),
        ("C", "C++", "different"),
        ("△", "△", "same"),
        ("かき", "かぎ", "different"),
    ],
)
def test_words_are_forgiven_and_code_and_numbers_are_not(typed, answer, likeness):
    assert compare(typed, answer) == likeness


@pytest.mark.parametrize(
    ("typed", "answer", "likeness"),
    [
        ("lamda", "lambda", "different"),
        ("apend", "append", "different"),
        ("3", "3.0", "different"),
        ("group by", "GROUP BY", "same"),
        ("distinkt", "DISTINCT", "different"),
        ("indentaton", "indentation", "misspelt"),
    ],
)
def test_a_keyword_is_code_in_a_question_about_code(typed, answer, likeness):
    assert compare(typed, answer, "In Python or SQL, what…") == likeness


def test_a_choice_by_label_or_text():
    question = gift("Capital? {=Paris#Yes ~Lyon#No ~%50%Versailles}")
    right, wrong = labels(question, "Paris", "Lyon")
    for typed in (right, right.lower(), f"{right})", "paris", f"{right}) Paris"):
        assert grade(question, typed, "t").feedback == "Yes"
    assert (grade(question, wrong, "t").correct, grade(question, "?", "t").correct) == (False,) * 2
    assert grade(question, "Versailles", "t").credit == 0.5
    for slip in ("z", "9", " "):
        with pytest.raises(Unreadable):
            grade(question, slip, "t")


def test_choices_that_are_letters_get_numbers_as_labels():
    assert list(gift("Language? {=C ~B ~R}").choices("t")) == ["1", "2", "3"]


def test_the_order_of_choices_tells_nothing_unless_it_matters():
    question = gift("Q {=right ~one ~two}")
    assert {question.choices(str(ticket))["A"] for ticket in range(30)} == {"right", "one", "two"}
    ordered = gift("Q {~one ~two =All of the above}")
    assert {ordered.choices(str(ticket))["C"] for ticket in range(30)} == {"All of the above"}


def test_several_choices():
    question = gift(MULTIPLE)
    a, b, c = labels(question, "two", "three", "four")
    tries = {f"{a} {b}": 1, f"{b}{a}": 1, "two, three": 1, a: 0.5, f"{a} {a}": 0.5, a + b + c: 0.5}
    assert {typed: grade(question, typed, "t").credit for typed in tries} == tries


def test_matching():
    question = gift(MATCHING)
    a, b, c, d = labels(question, "Paris", "Rome", "Madrid", "Oslo")
    right = [a + b + c, f"{a}, {b}, {c}", f"2{b} 1-{a} 3={c}", "Paris, Rome, Madrid"]
    for typed in [*right, "it -> Rome, fr -> Paris, es -> Madrid"]:
        assert grade(question, typed, "t").credit == 1, typed
    assert grade(question, f"{a} {b} {d}", "t").credit == 0.67
    assert expected(question, "en") == "fr → Paris; it → Rome; es → Madrid"
    with pytest.raises(Unreadable):
        grade(question, f"{a} {b}", "t")


@pytest.mark.parametrize(
    ("source", "typed", "credit", "feedback"),
    [
        (NUMBER, "1822", 1, "Yes"),
        (NUMBER, "1 824", 0.5, "Close"),
        (NUMBER, "1825", 0, "Far"),
        ("Pi? {#3.14:0.01}", "3,15", 1, ""),
        ("Pi? {#3..4}", "nan", 0, ""),
        (SHORT, "nazareth", 1, ""),
        (SHORT, "Nazereth", 0.75, "Misspelt"),
        (SHORT, "Rome", 0, "No"),
        ("Flat? {F#It is round#Good}", "faux", 1, "Good"),
        ("Flat? {F#It is round#Good}", "a", 0, "It is round"),
    ],
)
def test_credit_and_feedback(source, typed, credit, feedback):
    result = grade(gift(source), typed, "t")
    assert (result.credit, result.feedback) == (credit, feedback)


@pytest.mark.parametrize("source", [MULTIPLE, MATCHING, NUMBER, SHORT, "Q {T}", "Q {=1 ~2}"])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(typed=st.text("ABab12 ,;->.e'\"ßé\0²", max_size=12))
def test_anything_typed_is_graded_or_unreadable(source, typed):
    question = gift(source)
    assert grade(question, example_answer(question, "t", True), "t").correct
    assert not grade(question, example_answer(question, "t", False), "t").correct
    try:
        assert 0 <= grade(question, typed, "t").credit <= 1
    except Unreadable:
        assert question.choices("t") or not typed.strip()
