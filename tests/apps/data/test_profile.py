import json
from datetime import datetime

import duckdb
import openpyxl
import pytest
from click.testing import CliRunner

from filrouge.apps.data.reading import convert, grids, passes
from filrouge.cli import cli

CLEAN = "shop,day,amount\nÉvry,2024-01-02,1234.50\nLyon,2024-01-31,0.10\nNice,2024-02-01,0.20\n"
FRENCH = (
    "shop;day;amount\nÉvry;02/01/2024;1 234,50 €\nLyon;31/01/2024;0,10 €\nNice;01/02/2024;0,20 €\n"
)


def run(*arguments):
    return CliRunner().invoke(cli, ["data", "profile", *map(str, arguments), "--lang", "en"])


@pytest.fixture
def profile(tmp_path):
    def profile(content, *flags, name="file.csv"):
        if isinstance(content, str | bytes):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            content = tmp_path / name
        result = run(content, "--json", *flags)
        assert result.exit_code == 0, result.output
        figures = json.loads(result.stdout)
        return figures | {"by": {column["name"]: column for column in figures["columns"]}}

    return profile


@pytest.fixture(params=["tolerant", "direct"])
def parser(request, monkeypatch):
    if request.param == "direct":
        monkeypatch.setattr(grids, "DIRECT_FROM_BYTES", 0)


def column_of(*values, name="v"):
    return f"n;{name}\n" + "".join(f"{n};{value}\n" for n, value in enumerate(values))


def skipped(figures):
    return {each["reason"]: each["rows"] for each in figures["read_as"]["skipped_rows"]}


@pytest.mark.parametrize(
    ("content", "left_out"),
    [
        (CLEAN, {}),
        (FRENCH.encode("cp1252"), {}),
        (FRENCH.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"), {}),
        (("Sales, 2024\n\n" + CLEAN + ",,\n,,\n").encode("utf-8-sig"), {"title": 1, "empty": 2}),
        (CLEAN + "Total,,1234.80\n,,\nSource: the till,,\n", {"total": 1, "note": 1, "empty": 1}),
        (CLEAN.replace("Lyon", "shop,day,amount\nLyon"), {"header": 1}),
        (CLEAN.replace("Évry", ",,(€)\nÉvry"), {"units": 1}),
        (CLEAN.replace("Lyon", "Metz,2024-01-03,1,5\nLyon"), {"malformed": 1}),
        (CLEAN.replace(",", " , ").replace("\n", " ,\n"), {}),
        (CLEAN.replace("0\n", "0\t\n").replace("2024-01-31", '"2024-01-31\n"'), {}),
        (CLEAN.replace("Lyon", "----,---,------\nLyon"), {"empty": 1}),
    ],
)
def test_a_messy_file_has_the_clean_one_s_figures(profile, parser, content, left_out):
    figures = profile(content)
    assert (figures["rows"], list(figures["by"])) == (3, ["shop", "day", "amount"])
    assert (figures["by"]["day"]["min"], figures["by"]["day"]["max"]) == (
        "2024-01-02",
        "2024-02-01",
    )
    amount = figures["by"]["amount"]
    assert (amount["min"], amount["sum"], amount["mean"]) == (0.1, 1234.8, 411.6)
    assert skipped(figures) == left_out
    assert len(figures["notices"]) == len(left_out)


def test_a_malformed_row_is_reported_with_its_line_or_kept(profile, parser):
    content = "a,b\n1,x\n2,y,z\n3,x\n"
    assert "malformed rows: 1 (line 3)" in profile(content)["notices"][0]
    assert profile(content, "--keep-rows")["by"]["a"]["sum"] == 6


def test_a_company_called_total_is_a_row(profile):
    figures = profile("company,staff\nDanone,90\nAxa,110\nTotal,100\n")
    assert (figures["rows"], figures["by"]["staff"]["sum"], skipped(figures)) == (3, 300, {})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("v", ["75001", "01000"]),
        ("Code postal", ["75001", "69002"]),
        ("zipCode", ["94110", "10001"]),
        ("SIRET", ["552 032 534 00646", "44306184100047"]),
        ("v", ["552032534", "443061841", "542051180"]),
        ("v", ["+33612345678", "+33698765432"]),
        ("v", ["12345678901234567890", "12345678901234567891"]),
    ],
)
def test_identifiers_stay_text(profile, name, values):
    column = profile(column_of(*values, name=name))["by"][name]
    assert (column["type"], column["mean"], column["distinct"]) == ("text", None, len(values))


def test_digits_are_dates_under_a_header_that_says_so(profile):
    by = profile("order date,day,amount\n45293,20240102,45293\n")["by"]
    assert [column["min"] for column in by.values()] == ["2024-01-02", "2024-01-02", 45293]


def test_counts_are_numbers_and_keys_have_no_mean(profile):
    by = profile("customer_id,phone_calls\n1,3\n2,4\n")["by"]
    assert (by["customer_id"]["max"], by["customer_id"]["mean"]) == (2, None)
    assert by["phone_calls"]["mean"] == 3.5


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("1", "2.1255", {"type": "number", "sum": 302.1255}),
        ("1", "007", {"type": "text", "distinct": 2}),
        ("1", "soon", {"type": "text", "missing": 0}),
        ("1", "1e3", {"type": "number", "max": 1000}),
        ("", "5", {"type": "integer", "missing": 300}),
        ("1,250", "2,5", {"sum": 377.5}),
        ("1,250", "1,000,000", {"sum": 1375000}),
        ("5 €", "$5", {"type": "text"}),
        ("01/02/2024", "01/13/2024", {"min": "2024-01-02"}),
        ("01/02/2024", "13/01/2024", {"max": "2024-02-01"}),
        ("13/01/2024", "01/13/2024", {"type": "text"}),
        ("2024-01-02", "2024-02-30", {"type": "text"}),
        ("2024-01-02", "2024-01-03T00:30:00+02:00", {"max": "2024-01-02T22:30:00"}),
    ],
)
def test_the_whole_column_decides(profile, monkeypatch, first, last, expected):
    monkeypatch.setattr(convert, "SAMPLE_CELLS", 10)
    column = profile(column_of(*[first] * 300, last))["by"]["v"]
    assert {key: column[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("value", "choice", "flags", "low"),
    [
        ("01/02/2024", "date_order", ["--date-order", "mdy"], "2024-01-02"),
        ("1,250", "decimal", ["--decimal", "comma"], 1.25),
    ],
)
def test_what_is_ambiguous_is_reported_and_an_option_settles_it(profile, value, choice, flags, low):
    figures = profile(column_of(value, value))
    assert figures["read_as"]["columns"]["v"][choice] == "ambiguous"
    assert figures["by"]["v"]["min"] is None
    assert flags[0] in figures["notices"][0]
    assert profile(column_of(value, value), *flags)["by"]["v"]["min"] == low


def test_types_and_missing_markers_can_be_chosen(profile):
    content = column_of("007", "2", "3", "soon", "-999")
    forced = profile(content, "--type", "V=number", "--missing", "-999")
    assert (forced["by"]["v"]["sum"], forced["by"]["v"]["missing"]) == (12, 2)
    assert forced["read_as"]["columns"]["v"]["unreadable"] == 1
    countries = column_of("FR", "NA", "DE")
    assert "may be a code" in profile(countries)["notices"][0]
    assert profile(countries, "--missing", "")["by"]["v"]["distinct"] == 3


def test_duplicates_and_useless_columns(profile):
    figures = profile("a,A,,c,d\n1,x,,,k\n1,x,,NA,k\n1,x,,,k\n2,x,,,k\n2,y,,,k\n")
    assert list(figures["by"]) == ["a", "A_2", "c", "d"]
    assert (figures["duplicate_rows"], figures["empty_columns"]) == (2, ["c"])
    assert (figures["constant_columns"], figures["read_as"]["skipped_columns"]) == (["d"], [3])


def test_histograms_of_even_values_are_flat(profile):
    assert profile(column_of(*range(1, 13)))["by"]["v"]["histogram"] == [1] * 12
    assert profile(column_of(*range(100)))["by"]["v"]["histogram"] == [10] * 10


def test_a_repeated_key_is_not_a_duplicate_row(profile):
    assert profile(column_of(*"x" * 100) + "1;x\n2;y\n")["duplicate_rows"] == 1


def test_with_no_header_empty_columns_keep_their_place(profile):
    figures = profile("12,,ACME,-0-,\n13,,BOLT,-0-,\n")
    assert (len(figures["by"]), figures["empty_columns"]) == (4, ["column_2", "column_4"])


def test_a_wide_file(profile):
    rows = [[f"c{n}" for n in range(110)], range(110), range(110), ["NA"] * 110]
    figures = profile("".join(",".join(map(str, row)) + "\n" for row in rows))
    assert [column["sum"] for column in figures["columns"]] == list(range(0, 220, 2))
    assert (figures["rows"], figures["duplicate_rows"]) == (3, 1)


def test_long_texts_are_compared_whole(profile):
    long = "x" * 20_000
    figures = profile(f"n,text\n1,{long}a\n1,{long}a\n1,{long}b\n")
    assert (figures["duplicate_rows"], figures["by"]["text"]["distinct"]) == (1, 2)
    assert figures["by"]["text"]["top"] == [{"value": long[:100], "count": 2}]


def test_running_out_of_memory_is_tried_again_in_smaller_pieces(profile, monkeypatch):
    write_copy = passes.write_copy

    def in_little_memory(job, *arguments):
        if job.group_rows > 2048:
            raise duckdb.OutOfMemoryException("full")
        write_copy(job, *arguments)

    monkeypatch.setattr(passes, "write_copy", in_little_memory)
    assert profile(CLEAN)["by"]["amount"]["sum"] == 1234.8


def test_a_late_accent_sets_the_encoding(profile):
    content = "city,note\n" + ("Lyon," + "x" * 1000 + "\n") * 4500 + "Évry,x\n" * 2
    figures = profile(content.encode("cp1252"))
    assert figures["by"]["city"]["top"][1] == {"value": "Évry", "count": 2}


def test_every_format_gives_the_same_figures(profile, tmp_path):
    expected = profile(CLEAN)["columns"]
    rows = [line.split(",") for line in CLEAN.splitlines()]
    book = openpyxl.Workbook()
    for row in [["Sales"], [], rows[0]]:
        book.active.append(row)
    for shop, day, amount in rows[1:]:
        book.active.append([shop, datetime.fromisoformat(day), float(amount)])
    book.save(tmp_path / "a.xlsx")
    table = f"FROM read_csv('{tmp_path}/file.csv', types = {{amount: 'DECIMAL(9, 2)'}})"
    with duckdb.connect() as db:
        for name in ("a[1]*.parquet", "a.jsonl"):
            db.execute(f"COPY ({table}) TO '{tmp_path / name}'")
    for name in ("a.xlsx", "a[1]*.parquet", "a.jsonl"):
        assert profile(tmp_path / name)["columns"] == expected, name


def test_json_lines_with_late_keys_nesting_and_a_broken_line(profile):
    content = '{"a": 0.1}\n{"a": oops\n\n{"b": {"c": true, "d": [1, "x"]}, "a": 0.2}\n{}\n'
    figures = profile(content, name="log")
    assert (figures["rows"], list(figures["by"])) == (3, ["a", "b.c", "b.d"])
    assert (figures["by"]["a"]["sum"], figures["by"]["b.c"]["type"]) == (0.3, "boolean")
    assert figures["read_as"]["skipped_rows"] == [{"reason": "malformed", "rows": 1, "lines": [2]}]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"", [], "is empty"),
        (b"PAR1\x15junk", [], "as parquet"),
        (bytes(range(256)), [], "not a text file"),
        (b"a,b\nx,1,2\ny,3,4\n", [], "3 cells under 2 headers"),
        (b"a\n1\n", ["--type", "b=text"], "no such column"),
        (b"a\n1\n", ["--header-row", "9"], "no header on that line"),
        (b"a," * 2001, [], "2,000 columns"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, content, flags, message):
    (tmp_path / "bad").write_bytes(content)
    result = run(tmp_path / "bad", *flags)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_text_stays_text_in_the_terminal_and_the_page(tmp_path):
    (tmp_path / "a.csv").write_text("<b>[red]\x1b[2J,n\nx,1\nx,9\n")
    shown = run(tmp_path / "a.csv").stdout
    assert "<b>[red]\\x1b[2J" in shown and "█" in shown
    assert run(tmp_path / "a.csv", "--html", tmp_path / "a.html").exit_code == 0
    page = (tmp_path / "a.html").read_text()
    assert "&lt;b&gt;[red]" in page and "<svg" in page
    assert run(tmp_path / "a.csv", "--html", tmp_path / "a.csv").exit_code == 2


def test_a_real_file_with_missing_values(profile, samples):
    figures = profile(samples / "data/penguins_raw.csv")
    mass = figures["by"]["Body Mass (g)"]
    assert (figures["rows"], len(figures["by"]), figures["by"]["Sex"]["missing"]) == (344, 17, 11)
    assert (mass["missing"], mass["min"], mass["max"]) == (2, 2700, 6300)
    assert round(mass["mean"], 3) == 4201.754
    assert [each["count"] for each in figures["by"]["Species"]["top"]] == [152, 124, 68]


def test_a_real_file_with_no_header(profile, samples):
    figures = profile(samples / "diligence/ofac_cons_prim_entities.csv")
    assert (figures["rows"], len(figures["by"])) == (238, 12)


def test_a_real_french_file_keeps_its_codes_as_text(profile, samples):
    figures = profile(samples / "data/insee_mayotte.csv")
    assert (figures["rows"], len(figures["by"]), len(figures["empty_columns"])) == (17, 10, 4)
    assert figures["by"]["CODREG"]["top"] == [{"value": "06", "count": 17}]
    assert figures["by"]["PMUN"]["sum"] == 256518
