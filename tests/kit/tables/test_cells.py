from decimal import Decimal

import pytest

from filrouge.errors import InvalidInput
from filrouge.kit.tables import csv_text, parse_number, read_table, read_text, write_csv


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 234,50 €", "1234.50"),
        ("-$1,234.50", "-1234.50"),
        ("(1.234.567)", "-1234567"),
        ("CHF 1'234.5", "1234.5"),
        ("12,5-", "-12.5"),
        ("−0,125", "-0.125"),
        (".5", "0.5"),
        ("１２", "12"),
        ("1,5E3", "1500"),
        ("12 %", "12"),
    ],
)
def test_numbers_are_exact(text, value):
    assert parse_number(text) == Decimal(value)


@pytest.mark.parametrize(
    "text", ["1,234", "1,2,3", "12 34", "2²", "NaN", "inf", "1e9999", "€", "(-1)"]
)
def test_what_is_no_number_or_two_numbers_is_none(text):
    assert parse_number(text) is None


def test_other_alphabets_are_detected_and_a_wrong_encoding_is_refused(tmp_path):
    text = "вопрос;ответ\nСтолица России находится на реке;Москва\nСамое глубокое озеро;Байкал\n"
    (tmp_path / "ru.txt").write_bytes(text.encode("cp1251"))
    assert read_text(tmp_path / "ru.txt") == text
    for encoding in ("utf-8", "zlib", "nope"):
        with pytest.raises(InvalidInput, match="--encoding"):
            read_text(tmp_path / "ru.txt", encoding)


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    row = ["=1+1", " @x", "a;=b", "\x1b[31m", -2, Decimal("1.50"), None]
    assert csv_text([row]) == "'=1+1,' @x,a;'=b,[31m,-2,1.50,\n"


def test_a_written_file_reads_back(tmp_path):
    write_csv(tmp_path / "out.csv", [["nom", "prix"], ["Thé; vert", Decimal("1.5")]], delimiter=";")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_table(tmp_path / "out.csv").rows[0].cells == ("Thé; vert", "1,5")
