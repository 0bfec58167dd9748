"""Results and tables as files, sheets side by side, and removal."""

import csv
import io
from datetime import date
from decimal import Decimal

import duckdb
import openpyxl
import pytest
from click.testing import CliRunner

from filrouge import InvalidInput
from filrouge.apps.data import writers
from filrouge.cli import cli
from filrouge.kit.tables.writer import csv_text
from tests.apps.data.workbooks import workbook

TEXTS = ["=1+1", " @SUM(A1)", "-2", "a;+b\t=c", 'é, "q"\nline', "#N/A", "01000", "x\x01\r", "＝1"]
VALUES = (
    "SELECT 12345678901234567891::HUGEINT AS big, -0.10 AS \"=price\", DATE '2024-01-02' AS day, "
    "DATE '1850-01-01' AS old, NULL AS nothing, true AS yes, [1] AS list, 'inf'::DOUBLE AS far"
)


def written(tmp_path, sql, file_format):
    path = tmp_path / f"out.{file_format}"
    with duckdb.connect() as db:
        db.execute("CREATE TABLE texts AS SELECT unnest(?) AS t", [TEXTS])
        return writers.write(db, db.sql(sql), file_format, path), path


def parsed(text):
    return list(csv.reader(io.StringIO(text)))


def test_a_csv_runs_no_formula_and_loses_no_row(tmp_path):
    rows, path = written(tmp_path, "FROM texts UNION ALL SELECT NULL", "csv")
    expected = csv_text([[text] for text in ["t", *TEXTS, None]])
    assert (rows, parsed(path.read_text("utf-8-sig"))) == (len(TEXTS) + 1, parsed(expected))
    header, row = parsed(written(tmp_path, VALUES, "csv")[1].read_text("utf-8-sig"))
    assert (header[1], row[:3]) == ("'=price", ["12345678901234567891", "-0.10", "2024-01-02"])


def test_a_sheet_keeps_text_and_what_it_would_round_as_text(tmp_path):
    cells = openpyxl.load_workbook(written(tmp_path, "FROM texts", "xlsx")[1]).active["A"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [openpyxl.utils.escape.unescape(cell.value) for cell in cells] == TEXTS
    header, row = openpyxl.load_workbook(written(tmp_path, VALUES, "xlsx")[1]).active.rows
    big, price, day, *others = (cell.value for cell in row)
    assert (header[1].data_type, big, price) == ("s", "12345678901234567891", -0.1)
    assert (day.date(), others) == (date(2024, 1, 2), ["1850-01-01", None, True, "[1]", "inf"])


@pytest.mark.parametrize("sql", ["FROM range(1048576)", "SELECT repeat('x', 32768)"])
def test_what_a_sheet_cannot_hold_is_refused_and_not_cut(tmp_path, sql):
    with pytest.raises(InvalidInput, match="save as CSV or Parquet"):
        written(tmp_path, sql, "xlsx")


def test_parquet_keeps_every_digit(tmp_path):
    rows, path = written(tmp_path, f"SELECT *, 1 AS big FROM ({VALUES})", "parquet")
    saved = duckdb.read_parquet(str(path)).fetchall()
    assert (rows, saved[0][:2], saved[0][-1]) == (1, (12345678901234567891, Decimal("-0.1")), 1)


def test_the_terminal_joins_two_sheets_saves_and_removes(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    sales = [["shop", "amount"], *([f"s{n % 2}", n] for n in range(150))]
    shops = [["shop", "zip"], ["s0", "01000"], ["s1", "75001"]]
    (tmp_path / "book.xlsx").write_bytes(workbook(Sales=sales, Shops=shops))
    (tmp_path / "empty.csv").touch()
    typed = [
        "/open book.xlsx --sheet Shops",
        "/save shops.parquet",
        "/sql SELECT amount, zip AS é FROM book JOIN book_shops USING (shop) ORDER BY 1; -- all",
        "/save 'all rows.csv'",
        "/save book.xlsx",
        "/save bad.csv SELECT nothing",
        "/remove book",
    ]
    arguments = ["data", "empty.csv", "book.xlsx", "--db", "a.db", "--lang", "en"]
    done = CliRunner().invoke(cli, arguments, input="\n".join(typed))
    assert done.exit_code != 0 and "Not opened: empty.csv" in done.output
    for told in ("empty.csv is empty", "(rows: 150)", "exists already", "book.xlsx is removed"):
        assert told in done.output
    joined = parsed((tmp_path / "all rows.csv").read_text("utf-8-sig"))
    assert (len(joined), joined[1], joined[-1]) == (151, ["0", "01000"], ["149", "75001"])
    assert duckdb.read_parquet("shops.parquet").fetchall() == list(map(tuple, shops[1:]))
    assert openpyxl.load_workbook("book.xlsx").sheetnames == ["Sales", "Shops"]
    assert not (tmp_path / "bad.csv").exists() and len(list(cache.rglob("*.parquet"))) == 1
