from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filrouge.apps.tutor.readers import read_questions
from filrouge.apps.tutor.readers.aiken import read_aiken
from filrouge.apps.tutor.readers.anki import read_anki
from filrouge.apps.tutor.readers.gift import read_gift
from filrouge.errors import InvalidInput
from filrouge.kit.tables import TableOptions

GIFT = "$CATEGORY: $course$/top/Géo\n\n::Q1:: Où est Orléans ? {=En France ~Au Pérou}\n"
AIKEN = "Où est Orléans ?\nA. En France\nB) Au Pérou\nANSWER: A\n"
ANKI = "#separator:tab\n#html:false\nOù est Orléans ?\tEn France\n"
CSV = "question,answer\nOù est Orléans ?,En France\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="bank.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_questions(tmp_path / name, options=TableOptions(**options))

    return read


def answers(question):
    return {answer.text: answer.credit for answer in question.answers}


def skipped(parsed):
    return {each["line"]: each["reason"] for each in parsed.skipped}


def test_moodles_examples(samples):
    parsed = read_questions(samples / "tutor/moodle_examples.gift")
    kinds = Counter(question.kind for question in parsed.questions)
    assert kinds == {"choice": 4, "short": 2, "number": 2, "truefalse": 1, "matching": 1}
    assert parsed.skipped == []


def test_a_real_anki_export(samples):
    parsed = read_questions(samples / "tutor/anki_export_literature.txt")
    assert (len(parsed.questions), parsed.skipped) == (20, [])
    assert answers(parsed.questions[1]) == {"Jan Neruda": 1}


@pytest.mark.parametrize("text", [GIFT, AIKEN, ANKI, CSV])
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")],
)
def test_the_format_is_detected_however_the_file_was_saved(read, text, encoding, newline):
    [question] = read(text.replace("\n", newline), "bank.txt", encoding).questions
    assert (question.prompt, answers(question)["En France"]) == ("Où est Orléans ?", 1)


def test_gift_syntax():
    first, second, third = read_gift(
        r"""$CATEGORY: $course$/top/Python/In//out
// [id:q7] [tag:level-4]
::A\: title::Is \{1\: 2\} a dict?\nSay\\n {=a \= b \#1#Good ~c\~ ####See the docs.}
::B::[html]<p>The <b>sky</b> is {~red =blue} if a &lt; b.</p>

$CATEGORY: $course$/top/Default for Course

Code:
    x = 1
{#1..2}"""
    ).questions
    assert first.prompt == "Is {1: 2} a dict?\nSay\\n"
    assert (answers(first), first.answers[0].feedback) == ({"a = b #1": 1, "c~": 0}, "Good")
    assert (first.notion, first.level, first.name) == ("In/out", 4, "q7")
    assert first.explanation == "See the docs."
    assert (second.prompt, second.level) == ("The sky is _____ if a < b.", None)
    assert (third.prompt, third.notion, third.answers[0].high) == ("Code:\n    x = 1", "", "2")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("Open {=a ~b", "closing }"),
        ("No answers", "description"),
        ("Essay {}", "essay"),
        ("None right {~a ~b}", "fully right"),
        ("Two {T}\nat once {F}", "too many braces"),
        ("Year {#soon}", "'soon' is not a number"),
        ("Pairs {=a -> b =c}", "not a pair"),
        ("Weight {=a ~%150%b}", "weight"),
        ("{=a ~b}", "no text"),
        ("Empty {=a ~}", "empty"),
        ("[html]See <img src='x.png'> {T}", "picture"),
        ("First {T}", "line 1"),
        pytest.param("x" * 20_001 + "{T}", "longer", id="long"),
    ],
)
def test_a_faulty_gift_question_is_reported_and_the_rest_read(source, reason):
    parsed = read_gift(f"First {{T}}\n\n// comment\n{source}\n\nLast {{F}}")
    assert [question.prompt for question in parsed.questions] == ["First", "Last"]
    assert reason in skipped(parsed)[4]


def test_aiken():
    parsed = read_aiken(
        "No answer\nA. x\nB. y\nA. Turing wrote\nwhich paper?\n\nA. this\nB. that\nanswer: b\n\n"
        "Bad letter\nA. x\nB. y\nANSWER: C\nNo choices\nANSWER: A\nLast\na) x\nb) y\nRÉPONSE : A"
    )
    assert [answers(q) for q in parsed.questions] == [{"this": 0, "that": 1}, {"x": 1, "y": 0}]
    assert list(skipped(parsed)) == [1, 11, 15]


def test_anki_headers_html_and_cloze():
    parsed = read_anki(
        "#separator:Semicolon\n#html:true\n#guid column:1\n#tags column:4\n"
        'g1;"Two;\nlines";"<b>a</b>&nbsp;b[sound:x.mp3]<br>More";marked geo::big_cities level-2\n'
        "g2;No back;;\n"
        "g3;{{c1::Oslo::city}} is in {{c2::Norway}};;\n"
        'g4;"Never closed;x;\n'
        "g5;Is a<b in List<String>?;yes;\n"
    )
    card, oslo, norway, last = parsed.questions
    assert (card.prompt, answers(card), card.explanation) == ("Two;\nlines", {"a b": 1}, "More")
    assert (card.notion, card.level, card.name) == ("big cities", 2, "g1")
    assert (oslo.prompt, answers(oslo)) == ("_____ (city) is in Norway", {"Oslo": 1})
    assert (norway.prompt, last.prompt) == ("Oslo is in _____", "Is a<b in List<String>?")
    assert list(skipped(parsed)) == [7, 9]


def test_an_anki_export_that_went_through_a_spreadsheet(read):
    [card] = read("My deck;;\n#separator:tab;;\n#tags column:3;;\nFront;Back;verbs\n").questions
    assert (card.prompt, answers(card), card.notion) == ("Front", {"Back": 1}, "verbs")
    assert read("#separator:tab\n#tags column:3\nFront;Back;verbs\n").questions == [card]


def test_a_notion_has_one_spelling_and_a_level_may_be_missing(read):
    rows = "a,1,Loops,#N/A\nb,2,loops.,NaN\nc,3,C,-\nd,4,C++,2\n"
    questions = read("question,answer,notion,level\n" + rows).questions
    assert [each.notion for each in questions] == ["Loops", "Loops", "C", "C++"]
    assert [each.level for each in questions] == [None, None, None, 2]


@pytest.mark.parametrize("header", ["#separator:wavy", "#tags column:first"])
def test_a_bad_anki_header_is_named(header):
    with pytest.raises(InvalidInput, match=header.split(":")[0]):
        read_anki(f"{header}\na\tb")


def test_a_french_table_equals_an_english_one_and_a_workbook(read, tmp_path):
    english = read(
        "question,answer,choices,level,notion\nPi?,3.14,,2,maths\nCode?,06000,,,\n"
        "Capital?,Paris,Lyon|Paris,1,geo\nRound?,TRUE,,3,geo\n"
    )
    french = read(
        "Quiz de rentrée;;;;\n\nNOTION;Énoncé;Reponse;Choix;Niveau\nmaths;Pi?;3,14;;facile\n"
        ';Code?;06000;;\n;;;;\ngeo;Capital?;B;"Lyon;Paris";1\ngeo;Round?;VRAI;;3,0\n',
        encoding="cp1252",
    )
    book = openpyxl.Workbook()
    for row in [
        ["Question", "Correct answer", "Option A", "Option B", "Level", "Topic"],
        ["Pi?", 3.14, None, None, 2, "maths"],
        ["Code?", "06000"],
        ["Capital?", 2, "A) Lyon", "B) Paris", 1, "geo"],
        ["Round?", True, None, None, 3, "geo"],
    ]:
        book.active.append(row)
    book.save(tmp_path / "bank.xlsx")
    assert [q.kind for q in english.questions] == ["short", "short", "choice", "truefalse"]
    assert answers(english.questions[1]) == {"06000": 1}
    assert english.questions == french.questions == read_questions(tmp_path / "bank.xlsx").questions


def test_faulty_rows(read):
    parsed = read(
        "question,answer,choices,level\nQ1,,,\n,a,,\nQ3,c,x|y,\nQ4,a,,9\nQ5,a,,soon\n"
        "Q6,a,,1,extra\nQ7,3,1|2|5,\nQ8,x|z,x|y|z,\nQ9,a || b|c \\| d,,\n"
    )
    assert list(skipped(parsed)) == [2, 3, 4, 5, 6, 7, 8]
    assert list(map(answers, parsed.questions)) == [
        {"x": 0.5, "y": 0, "z": 0.5},
        {"a || b": 1, "c | d": 1},
    ]


def test_an_ambiguous_number_names_its_option(read):
    text = "question;answer\nHow many?;1,500\n"
    with pytest.raises(InvalidInput, match="--decimal"):
        read(text)
    assert answers(read(text, decimal=".").questions[0]) == {"1500": 1}


def test_a_word_list(read):
    [word] = read("Mot;Traduction;Niveau\nchien;dog;A2\n").questions
    assert (word.kind, word.prompt, word.level) == ("word", "chien", 2)
    for header in ("fr,en,note", "expression,meaning,reading"):
        [word] = read(f"{header}\nchien,dog,x\n").questions
        assert (word.kind, word.prompt, answers(word)) == ("word", "chien", {"dog": 1})
    with pytest.raises(InvalidInput, match=r"Its headers: 'Frage', 'Antwort', 'Autor'.*--column"):
        read("Frage,Antwort,Autor\nchien,dog,x\n")


def right_ones(parsed):
    return ["|".join(a.text for a in q.answers if a.credit > 0) for q in parsed.questions]


@pytest.mark.parametrize(
    "text",
    [
        "Question,Option A text,Option B text,Option C text,Correct answer\nExit?,red,green,blue,B",
        "Question,Antwort 1,Antwort 2,Antwort 3,Correct answer\nExit?,red,green,blue,green",
        "question,optionA,optionB,optionC,correctAnswer\nExit?,red,green,blue,Option B",
        "Question,Correct answer,Incorrect answer 1,Incorrect answer 2\nExit?,green,red,blue",
        "Énoncé;Bonne réponse;Mauvaise réponse 1;Mauvaise réponse 2\nExit?;green;red;blue",
        "Question (max 120),Answer 1 - max 60,Answer 2 - max 60,Answer 3 - max 60,Correct answer(s)"
        "\nExit?,red,green,blue,2",
    ],
)
def test_columns_of_choices_under_any_headers(read, text):
    [question] = read(text).questions
    assert answers(question) == {"red": 0, "green": 1, "blue": 0}


def test_columns_that_may_be_choices_are_not_dropped_in_silence(read):
    with pytest.raises(InvalidInput, match=r"'First', 'Second'.*--column choice1"):
        read("Question,First,Second,Answer\nExit?,red,green,B\n")
    hinted = read("Question,Hint 1,Hint 2,Answer\nExit?,grass,go,green\n")
    assert hinted.account.as_json()["unused_columns"] == ["Hint 1", "Hint 2"]


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ("Sides?,2,3,4,2\nLegs?,6,8,10,2\nExit?,red,green,blue,2", ["3", "8", "green"]),
        ("Sides?,2,3,4,3\nLegs?,6,8,10,8", ["3", "8"]),
        ("Sides?,2,3,4,1\nExit?,green,red,blue,0", ["3", "green"]),
        ("Vitamin?,C,A,D,A\nExit?,red,green,blue,B", ["C", "green"]),
        ("Vitamin?,C,A,D,A\nExit?,red,green,blue,green", ["A", "green"]),
        ('Even?,2,3,4,"1,3"\nExit?,red,green,blue,2', ["2|4", "green"]),
    ],
)
def test_text_or_position_is_decided_for_the_whole_column(read, rows, right):
    assert right_ones(read(f"Question,A,B,C,Answer\n{rows}\n")) == right


def test_an_answer_that_reads_two_ways_names_its_option(read, tmp_path):
    with pytest.raises(InvalidInput, match=r"either '2' or '3'.*--answer-is position"):
        read("Question,A,B,C,Answer\nSides?,2,3,4,2\n")
    assert right_ones(read_questions(tmp_path / "bank.csv", answer_is="position")) == ["3"]


def test_kahoots_template(tmp_path):
    book = openpyxl.Workbook()
    choices = [f"Answer {number} - max 75 characters" for number in range(1, 5)]
    time, key = "Time limit (sec) – 5, 10, 20", "Correct answer(s) - choose at least one"
    for row in [
        [None, "Quiz template"],
        [None, "Add questions, at least two answer alternatives, time limit and correct answers."],
        [],
        [None, "Question - max 120 characters", *choices, time, key],
        [1, "Sides?", 2, 3, 4, 5, 20, 2],
        [2, "Even?", 2, 3, 4, None, 20, 1.3],
        [3],
    ]:
        book.active.append(row)
    book.save(tmp_path / "kahoot.xlsx")
    parsed = read_questions(tmp_path / "kahoot.xlsx")
    assert (right_ones(parsed), parsed.skipped) == (["3", "2|4"], [])


@pytest.mark.parametrize(
    "text",
    [
        "chair\tchaise, siège\nword\tmot\n",
        'chair,"chaise, siège"\nword,mot\n',
        "chair - chaise, siège\n\nword - mot\n",
        "chair\tchaise, siège;word\tmot;",
    ],
)
def test_cards_with_no_header_as_quizlet_exports_them(read, text):
    parsed = read(text, "set.txt")
    assert [q.prompt for q in parsed.questions] == ["chair", "word"]
    assert right_ones(parsed) == ["chaise, siège", "mot"]
    assert "line 1 is a card" in parsed.account.notices[0].english


def test_a_back_that_a_comma_cuts_is_not_kept_in_part(read):
    parsed = read("a,one\nb,two, or more\nc,three\n", "set.txt")
    assert (right_ones(parsed), list(skipped(parsed))) == (["one", "three"], [2])


@pytest.mark.parametrize(
    "card",
    [
        'Exit?\t"Exit?\n\n<hr id=answer>\n\ngreen"',
        'Exit?\t"<style>b{}</style>Exit?<hr id=""answer"">green"',
        "Exit?\tExit?<br>green",
        "Exit?\tExit? green",
        "Exit?\tExit?\tgreen",
        "It is <span class=cloze>[...]</span>.\tIt is <span class=cloze>green</span>.<br>Why",
    ],
)
def test_an_anki_back_that_repeats_its_front(card):
    assert right_ones(read_anki(f"#separator:tab\n{card}\n")) == ["green"]


def test_anki_nested_clozes_lists_and_occlusions():
    parsed = read_anki(
        "#separator:tab\n{{c1::The Seine crosses {{c2::Paris}}}} slowly\t\n"
        "Colours?\t<ul><li>red</li><li>green</li></ul>\n"
        "{{c1::image-occlusion:rect:left=.1}}Heart\t<img src=h.jpg>\n"
    )
    assert [(q.prompt, q.answers[0].text, q.is_card) for q in parsed.questions] == [
        ("_____ slowly", "The Seine crosses Paris", False),
        ("The Seine crosses _____ slowly", "Paris", False),
        ("Colours?", "• red\n• green", True),
    ]
    assert "part of a picture" in skipped(parsed)[4]


@pytest.mark.parametrize("reader", [read_gift, read_aiken, read_anki])
@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *'{}=~#%:\\\n\t"<>&1a ',
                "::",
                "->",
                "..",
                "[html]",
                "A. ",
                "ANSWER: A",
                "{{c1::",
                "<!",
            ]
        ),
        max_size=25,
    ).map("".join)
)
def test_no_text_breaks_a_reader(reader, text):
    parsed = reader(text)
    assert all(question.prompt for question in parsed.questions)
    assert all(1 <= line <= text.count("\n") + 1 for line in skipped(parsed))
