"""DuckDB's reading of a cell and the table reader's must agree."""

import random
from datetime import datetime

import duckdb
import pytest

from filrouge.apps.data.reading.casts import forced_cast
from filrouge.apps.data.reading.kinds import Kind
from filrouge.kit.tables import parse_number
from filrouge.kit.tables.dates import date_readings


def cast(values, kind):
    with duckdb.connect() as db:
        sql = f"SELECT x, {forced_cast('x', kind)} FROM (SELECT unnest(?) AS x)"
        return dict(db.execute(sql, [values]).fetchall())


@pytest.mark.parametrize("mark", [".", ","])
def test_numbers(mark):
    pieces = [
        "1",
        "0",
        "25",
        "000",
        "345",
        ".",
        ",",
        " ",
        "\u202f",
        "-",
        "−",
        "(",
        ")",
        "€",
        "+",
        "７",
    ]
    chance = random.Random(0)
    texts = {"".join(chance.choices(pieces, k=chance.randint(1, 5))).strip() for _ in range(6000)}
    kind = Kind("number", decimal=mark, digits=20, scale=15, units=("€",))
    found = cast(sorted(texts), kind)
    assert found == {text: parse_number(text, mark) for text in texts}
    assert sum(value is not None for value in found.values()) > 500


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_dates(order):
    texts = [
        "2024-02-29",
        "2023-02-29",
        "2024/3/1",
        "1/2/24",
        "13.01.1999",
        "01-13-69",
        "00/01/2024",
    ]
    texts += ["1er Février 2024", "3-Mar-24", "Sept. 9th, 2024", "3 foo 2024", "0000-01-01"]
    expected = {text: date_readings(text).get(order) for text in texts}
    assert cast(texts, Kind("date", date_order=order)) == expected


def test_times():
    expected = {
        "2024-01-02T03:04:05.25Z": datetime(2024, 1, 2, 3, 4, 5, 250000),
        "02/01/2024 12:30 AM": datetime(2024, 1, 2, 0, 30),
        "2 Jan 2024, 1:05:09 pm": datetime(2024, 1, 2, 13, 5, 9),
        "2024-01-02 00:00 -0530": datetime(2024, 1, 2, 5, 30),
        "2024-01-02": datetime(2024, 1, 2),
        "2024-01-02 25:00": None,
    }
    assert cast(list(expected), Kind("datetime", date_order="dmy", zoned=True)) == expected
