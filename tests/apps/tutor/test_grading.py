import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filrouge.apps.tutor.grading import Unreadable, example_answer, expected, grade
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.readers.gift import read_gift
from filrouge.apps.tutor.spelling import compare, compare_code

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
        ("C", "C++", "different"),
        ("△", "△", "same"),
        ("かき", "かぎ", "different"),
        ("indentaton", "indentation", "misspelt"),
        ("ph", "pH", "misspelt"),
        ("kwh", "kWh", "misspelt"),
        ("iphone", "iPhone", "misspelt"),
        *((typed, "a<sup>2</sup>", "same") for typed in ("a²", "a^2", "a**2")),
        ("a²", "a^2", "same"),
        ("a2", "a²", "different"),
        ("102", "10²", "different"),
        ("m2", "m²", "same"),
        ("H2O", "H<sub>2</sub>O", "same"),
        ("Ca2+", "Ca²⁺", "same"),
        ("XIXe siècle", "XIX<sup>e</sup> siècle", "same"),
        ("a^2+b^2", "a² + b²", "misspelt"),
        ("a-b", "a+b", "different"),
        ("ab", "a-b", "different"),
        ("a+b*c", "(a+b)*c", "different"),
        ("[1, 2]", "(1, 2)", "different"),
        ("x>1", "x<1", "different"),
        ("tshirt", "T-shirt", "misspelt"),
        ("1914 1918", "1914-1918", "misspelt"),
        ("covid 19", "Covid-19", "misspelt"),
        ("Joint Photographic Expert Group", "Joint Photographic Experts Group", "misspelt"),
    ],
)
def test_words_are_forgiven_and_numbers_are_not(typed, answer, likeness):
    assert compare(typed, answer) == likeness


@pytest.mark.parametrize(
    ("answer", "allowed", "refused"),
    [
        ("ami(e)", "ami|amie|un ami", "amies|e"),
        ("un(e) étudiant(e)(s)", "une étudiante|un étudiant|étudiantes", "étude"),
        ("acteur(trice)", "acteur|actrice", "trice"),
        ("heureux/se", "heureux|heureuse", "se"),
        ("blanc(he)", "blanc|blanche", "he"),
        ("city(ies)", "city|cities", "ies"),
        ("A minor", "", "minor"),
        ("employé·e", "employé|employée", "e"),
        ("colo(u)r", "color|colour", "col"),
        ("(se) laver", "laver|se laver", "se"),
        ("to run", "run", "to|the run"),
        ("le chien", "chien|un chien", "la chien|le"),
        ("l'école", "école|une école", "les école"),
        ("cheval", "le cheval|un cheval", "le"),
        ("der Hund", "Hund|ein Hund", "die Hund"),
        ("Los Angeles", "", "Angeles"),
        ("small/little", "small|little", "big"),
        ("to leave / to go out", "leave|go out|to leave", "go"),
        ("he/she is", "he is|she is", "he"),
        ("bank (river)", "bank", "river"),
        ("TCP/IP", "", "TCP|IP"),
        ("km/h", "", "km|h"),
        ("mg/dl", "", "mg|dl"),
        ("1/2", "", "1|2"),
        ("sin(x)", "", "sin"),
    ],
)
def test_the_forms_that_an_answer_allows(answer, allowed, refused):
    verdicts = dict.fromkeys(filter(None, allowed.split("|")), "variant")
    verdicts |= dict.fromkeys(refused.split("|"), "different")
    assert {typed: compare(typed, answer) for typed in verdicts} == verdicts


@pytest.mark.parametrize(
    ("typed", "answer", "other"),
    [
        ("house", "mouse", "a house"),
        ("le poison", "le poisson", "poison"),
        ("ecrire", "écrite", "écrire"),
        ("ou", "où", "ou"),
        ("MW", "mW", "MW"),
    ],
)
def test_another_answer_of_the_bank_is_no_typo(typed, answer, other):
    assert compare(typed, answer) == "misspelt"
    assert compare(typed, answer, others=[other]) == "different"


@pytest.mark.parametrize(
    ("typed", "answer", "is_same"),
    [
        ("[1,2]", "[1, 2]", True),
        ("[12]", "[1, 2]", False),
        ("len( x )", "len(x)", True),
        ("lenn(x)", "len(x)", False),
        ("Len(x)", "len(x)", False),
        ("len", "len(s)", False),
        ("__int__", "__init__", False),
        ("os.paht", "os.path", False),
        ("x = = 1", "x == 1", False),
        ("x==1", "x == 1", True),
        ("x=-1", "x = -1", True),
        ('d["k"]', "d['k']", True),
        ("git comit -m", "git commit -m", False),
        ("ValueEror", "ValueError", False),
        ("select count(*) from t;", "SELECT COUNT(*) FROM t", True),
        ("lamda", "lambda", False),
        ("3", "3.0", False),
        ("group by", "GROUP BY", True),
        ("distinkt", "DISTINCT", False),
    ],
)
def test_code_is_not_forgiven(typed, answer, is_same):
    assert compare_code(typed, answer) == ("same" if is_same else "different")


@pytest.mark.parametrize(
    ("prompt", "answer", "right", "wrong"),
    [
        ("Town limit, in km/h?", "50", "50 km/h|50km/h|50 kph", "50 mph|60 km/h|50 or 60|50 km"),
        ("Vitesse (km/h) ?", "50", "50 kilomètres par heure", "50 m/s"),
        ("Convert 5 km to m.", "5000", "5 000 m|5000 metres", "5000 km"),
        ("How many legs has a spider?", "8", "8 legs", "8 million|8 eyes"),
        ("Water boils at, in °C?", "100", "100°C|100 degrees", "100 °F"),
        ("Price in euros?", "2.5", "2,50 €|€2.5", "$2.5"),
        ("Degrees in a triangle?", "180", "180°", "180 apples"),
        ("Limit in km/h?", "50 km/h", "50|50 kph", "50 mph|5 km/h"),
        ("Town limit?", "50 km/h", "50km/h", "50"),
        ("Power in watts?", "5 W", "5 watts", "5 kW"),
    ],
)
def test_a_number_may_have_the_unit_that_is_asked_for(prompt, answer, right, wrong):
    questions = [Question(kind="short", prompt=prompt, answers=(Answer(text=answer),))]
    if answer[-1].isdigit():
        questions.append(gift(f"{prompt} {{#{answer}}}"))
    verdicts = dict.fromkeys(right.split("|"), True) | dict.fromkeys(wrong.split("|"), False)
    for question in questions:
        assert {typed: grade(question, typed, "t").correct for typed in verdicts} == verdicts


def test_what_is_long_or_cannot_be_typed_is_a_card():
    cards = ["Raise the alarm and leave the building", "△", "2πr", r"\(x\)", "red\ngreen"]
    typed = ["Jan Neruda", "猫", "a²", "x ≤ 3", "20 °C", "λόγος", "bank (the side of a long river)"]
    for text in cards + typed:
        question = Question(kind="short", prompt="?", answers=(Answer(text=text),))
        assert question.is_card == (text in cards), text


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
        ("petit {=small/little}", "little, small", 1, ""),
        ("petit {=small/little}", "small or big", 0, ""),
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
