"""Quartiles, deviations and correlations, against Python's exact arithmetic."""

import random
import statistics
from decimal import Decimal
from fractions import Fraction

import duckdb
import pytest

from filrouge.apps.data import report
from filrouge.apps.data.reading import Job, ReadOptions, profile, profile_file


def profile_of(tmp_path, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    (tmp_path / "a.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    figures = profile_file(tmp_path / "a.csv", "a.csv", ReadOptions(), Job()).figures
    return figures, {column["name"]: column for column in figures["columns"]}


@pytest.mark.parametrize("rows", [2, 7, 500, 5001])
def test_the_spread_is_exact(tmp_path, rows):
    draw = random.Random(rows)
    forms = {
        "few": lambda: draw.choice([-3, 1, 1, 1, 2, 40]),
        "cents": lambda: Decimal(round(draw.lognormvariate(8, 2)) - 500).scaleb(-2),
        "close": lambda: 9 * 10**17 + draw.randrange(1000),
        "close_cents": lambda: Decimal(-(10**16) - draw.randrange(1000)).scaleb(-2),
        "huge": lambda: draw.gauss(0, 1e300),
        "tiny": lambda: draw.gauss(0, 1e-200),
    }
    columns = {name: [form() for _ in range(rows)] for name, form in forms.items()}
    _, found = profile_of(tmp_path, **columns)
    for name, values in columns.items():
        exact = [Fraction(str(value)) for value in values]
        q1, median, q3 = statistics.quantiles(exact, method="inclusive")
        for key, value in {"q1": q1, "median": median, "q3": q3}.items():
            assert found[name][key] in (value, float(value)), (name, key)
        assert found[name]["std"] == pytest.approx(statistics.stdev(exact), rel=1e-12, abs=0), name
        reach = (q3 - q1) * 3 / 2
        assert found[name]["outliers"] == sum(not q1 - reach <= v <= q3 + reach for v in exact)


def test_a_value_on_the_fence_is_no_outlier_and_labels_have_no_spread(tmp_path):
    _, found = profile_of(
        tmp_path,
        on=[0.1, 0.1, 0.2, 0.3, 0.6],
        past=[0.1, 0.1, 0.2, 0.3, 0.61],
        lone=[4, "", "", "", ""],
        customer_id=[1, 2, 3, 4, 5],
    )
    assert (found["on"]["outliers"], found["past"]["outliers"]) == (0, 1)
    assert (found["lone"]["median"], found["lone"]["std"]) == (4, None)
    assert found["customer_id"]["median"] is None


def test_correlations_use_the_rows_that_have_both_values(tmp_path, monkeypatch):
    a, c = [1, 2, 3, 4, 5, 6], [3, 1, 4, 1, 5, 9]
    columns = {"id": a, "a": a, "b": [9, 7, "NA", 3, 1, -1], "c": c, "same": [2] * 6}
    figures, _ = profile_of(tmp_path, **columns, two=[1, 2, "", "", "", ""])
    first, *others = figures["correlations"]
    assert first == {"columns": ["a", "b"], "r": -1, "rows": 5}
    assert [pair["columns"] for pair in others] == [["b", "c"], ["a", "c"]]
    assert others[1]["r"] == pytest.approx(statistics.correlation(a, c), abs=1e-12)
    assert "a ~ b -1; b ~ c ≈-0.706" in report.page(figures, "en")

    for module in (profile, report):
        monkeypatch.setattr(module, "CORRELATED_COLUMNS", 2)
    figures, _ = profile_of(tmp_path, **columns)
    assert figures["correlations"] == [first]
    assert "only the first 2 columns" in report.notes(figures, "en")[0]


def test_parquet_s_extreme_types(tmp_path):
    duckdb.execute(
        "COPY (SELECT (999999999999999999 - i)::UBIGINT AS u, (127 * (i - 1))::TINYINT AS t, "
        "(i - 1)::VARCHAR::DECIMAL(38, 36) AS d, (i - 1) * 1.7e308 AS f, NULL::INT AS none "
        f"FROM range(3) AS r(i)) TO '{tmp_path}/a.parquet'"
    )
    found = profile_file(tmp_path / "a.parquet", "a", ReadOptions(), Job()).figures["columns"]
    assert [(column["median"], column["std"]) for column in found] == [
        (999999999999999998, 1),
        (0, 127),
        (0, 1),
        (0, 1.7e308),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("key", "value", "lang", "shown"),
    [
        ("mean", 2395061.685, "en", "2,395,061.685"),
        ("mean", 2395061.6851851852, "fr", "≈2\xa0395\xa0061,69"),
        ("mean", 1 / 3, "en", "≈0.3333333"),
        ("mean", 120000.0, "en", "120,000"),
        ("min", 2022, "en", "2022"),
        ("median", 2021.5, "fr", "2021,5"),
        ("min", 0.123456789, "en", "0.123456789"),
        ("sum", 10**20 + 1, "en", "100,000,000,000,000,000,001"),
        ("sum", 1234567890123456.78, "en", "≈1.23456789012346e+15"),
        ("missing", 2022, "en", "2,022"),
    ],
)
def test_a_figure_is_in_full_or_marked(key, value, lang, shown):
    figures = {"read_as": {"columns": {"a": {}}}}
    assert report.statistic(figures, {"name": "a", key: value}, key, lang) == shown
