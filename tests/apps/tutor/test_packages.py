"""Anki's packages and Moodle's XML."""

import io
import zipfile

import pytest
import zstandard

from filrouge.apps.tutor.grading import expected, grade
from filrouge.apps.tutor.readers import read_questions
from filrouge.errors import InvalidInput
from filrouge.kit.tables import TableOptions
from tests.apps.tutor.files import GIF, answer, apkg, moodle, question

NOTES = [
    (1, ["le chien", "dog[sound:dog.mp3]"], 2),
    (1, ['<img src="a%20b.gif">', "exit"], 1),
    (1, ["Draw an exit", '<img src="a b.gif">'], 1),
    (2, ["{{c1::Oslo}} is in {{c2::Norway}}", "North"], 2),
    (3, ["17", "neko", "cat", "猫", ""], 1),
    (1, ['<img src="lost.gif">', "x"], 1),
    (1, ['<img src="huge.gif">', "x"], 1),
    (1, ["[sound:a.mp3]", "x"], 1),
]
MEDIA = {"a b.gif": GIF, "huge.gif": GIF + bytes(2_000_000)}


@pytest.fixture
def read(tmp_path):
    def read(data, name="bank.txt", **options):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_questions(tmp_path / name, options=TableOptions(**options))

    return read


def pairs(parsed):
    return [(each.prompt, expected(each, "en")) for each in parsed.questions]


@pytest.mark.parametrize("current", [False, True])
def test_an_anki_package_is_read_as_its_templates_show_it(read, current):
    package = apkg(NOTES, MEDIA, current=current)
    parsed = read(package, "deck.zip")
    assert pairs(parsed) == [
        *(
            ("le chien", "dog"),
            ("dog", "le chien"),
            ("[image]", "exit"),
            ("Draw an exit", "[image]"),
        ),
        *(("_____ is in Norway", "Oslo"), ("Oslo is in _____", "Norway"), ("猫", "cat")),
    ]
    shown, drawn, oslo = parsed.questions[2:5]
    assert shown.pictures == drawn.answer_pictures == tuple(parsed.pictures.urls)
    assert (drawn.is_card, oslo.explanation, oslo.notion) == (True, "North", "signs")
    causes = ("not in the file", "over 2 MB", "sound")
    assert all(cause in each["reason"] for cause, each in zip(causes, parsed.skipped, strict=True))
    assert pairs(read(package, columns={"answer": "reading"}))[-1] == ("猫", "neko")


def test_a_damaged_or_swollen_package_is_refused(read):
    whole = apkg(NOTES[:1])
    for data in (whole[:-40], b"hello", whole.replace(b"\x28\xb5\x2f\xfd", b"ABCD")):
        with pytest.raises(InvalidInput, match="not an Anki package, or is damaged"):
            read(data, "deck.apkg")
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("collection.anki21b", zstandard.compress(bytes(20_000_000)))
    with pytest.raises(InvalidInput, match="over the limit"):
        read(output.getvalue(), "deck.apkg")


def test_moodles_types(read):
    unit = "<units><unit><multiplier>1</multiplier><unit_name>km/h</unit_name></unit></units>"
    pair = "<subquestion><text>{}</text><answer><text>{}</text></answer></subquestion>".format
    option = "<selectoption><text>{}</text><group>1</group></selectoption>".format
    parsed = read(
        moodle(
            '<question type="category"><category>'
            "<text>$course$/top/Fire</text></category></question>",
            question("multichoice", "<p>Sign?</p>", answer("exit") + answer("lift", 0), GIF),
            question(
                "multichoice",
                "Even?",
                "<single>false</single>" + answer(2, 50) + answer(3, -100) + answer(4, 50),
            ),
            question("truefalse", "Flat?", answer("true", 0) + answer("false")),
            question("shortanswer", "Cobalt?", "<usecase>1</usecase>" + answer("*Co*")),
            question("numerical", "Limit?", answer(50, 100, "<tolerance>2</tolerance>") + unit),
            question("matching", "Pair", pair("fr", "Paris") + pair("it", "Rome")),
            question("cloze", "a<sup>2</sup> is {1:NM:=4:0}, in {1:MC:Oslo~=Rome#Yes}"),
            question("gapselect", "It is [[2]].", option("red") + option("green")),
            question("essay", "Discuss."),
            question("truefalse", '<img src="https://example.invalid/a.png">', answer("true")),
        )
    )
    assert pairs(parsed) == [
        *(("Sign?", "exit"), ("Even?", "2; 4"), ("Flat?", "False"), ("Cobalt?", "Co")),
        *(("Limit?", "50 ± 2 km/h"), ("Pair", "fr → Paris; it → Rome")),
        *(("a² is _____, in […]", "4"), ("a² is […], in _____", "Rome"), ("It is _____.", "green")),
    ]
    sign, _, _, cobalt, limit = parsed.questions[:5]
    assert (sign.notion, sign.pictures) == ("Fire", tuple(parsed.pictures.urls))
    assert [grade(cobalt, typed, "t").correct for typed in ("Co", "CO")] == [True, False]
    assert [grade(limit, typed, "t").correct for typed in ("51 km/h", "51 mph")] == [True, False]
    assert [each["line"] for each in parsed.skipped] == [12, 13]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<quiz>\n<question>", "line 2"),
        ('<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "Entities"),
        ("<quiz>" + "<a>" * 20_000, "elements"),
        ('<?xml version="1.0"?><other/>', "an XML document"),
    ],
    ids=range(4),
)
def test_other_xml_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text, "bank.xml")
