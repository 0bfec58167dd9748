"""Which rows are data, which row is the header, and what each column holds."""

import gzip
import json

import pytest
from click.testing import CliRunner

from filrouge.apps.data.reading import Job, ReadOptions, grids, profile_file, totals
from filrouge.apps.data.reading.kinds import infer
from filrouge.apps.data.reading.names import is_key
from filrouge.cli import cli
from filrouge.kit.tables import TableOptions, Unreadable, expansion
from tests.kit.tables.workbooks import xls


@pytest.fixture
def read(tmp_path):
    def read(content, table=None, **options):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        profile = profile_file(path, "file", ReadOptions(table or TableOptions(), **options), Job())
        sums = {column["name"]: column["sum"] for column in profile.figures["columns"]}
        return sums, profile.account.as_json()

    return read


def skipped(account):
    return {each["reason"]: each["lines"] for each in account["skipped_rows"]}


@pytest.mark.parametrize(
    ("content", "sums", "rows", "left_out"),
    [
        (
            "Pays;Prix\nA;1,5\nB;2,5\nSous-total Nord;4\nC;3\nD;4\nTotal Sud;7\nTOTAL HT;11\n",
            {"Pays": None, "Prix": 11},
            4,
            {"total": [4, 7, 8]},
        ),
        (
            "day,sold,rate\n2024-01-02,10,0.5\n2024-01-03,25,0.7\nTotal,35,0.6\n",
            {"day": None, "sold": 35, "rate": 1.2},
            2,
            {"total": [4]},
        ),
        (
            "zone,item,n\nN,a,110\nN,b,20\nN,,130\nS,a,15\nS,b,225\nS,,240\n",
            {"zone": None, "item": None, "n": 370},
            4,
            {"total": [4, 7]},
        ),
        ("Sales, May\nitem,n\na,1\nb,5\n", {"item": None, "n": 6}, 2, {"title": [1]}),
        ("land,n\nA,120\nB,340\nC,75\nWorld,535\n", {"land": None, "n": 535}, 3, {"total": [5]}),
        (
            "02.01.2025;RENT;-1,50;;\n13.01.2025;FOOD;-2,25;;\n14.01.2025;BUS;-3,00;;\n"
            "The end, p 1\n",
            {"column_1": None, "column_2": None, "column_3": -6.75},
            3,
            {"note": [4]},
        ),
        (
            '"h" "w"\n"x" 170 65\n"y" 182 80\n'.replace(" ", "\t"),
            {"column_1": None, "h": 352, "w": 145},
            2,
            {},
        ),
        (
            "Run 2, taken in May, twice\ntime,speed\n1,5\n2,7\n4,8\n",
            {"time": 7, "speed": 20},
            3,
            {"title": [1]},
        ),
        ("2025-01-14,Paper,20.50\n", {"column_1": None, "column_2": None, "column_3": 20.5}, 1, {}),
        (
            "Series;Output\nCode;001234567\nUpdated;05/03/2025\nPeriod;\n"
            + "".join(f"2024-0{n};{n}0.5\n" for n in (6, 5, 4, 3, 2)),
            {"Series": None, "Output": 202.5},
            5,
            {"description": [2, 3, 4]},
        ),
        (
            ",Sales,,Costs,\nTown,2023,2024,2023,2024\nA,1,2,3,4\nB,5,6,7,9\n",
            {"Town": None, "Sales 2023": 6, "Sales 2024": 8, "Costs 2023": 10, "Costs 2024": 13},
            2,
            {},
        ),
        (
            "Town,Trips,,Sum\n,Rail,Taxi,\nA,60,10,70\nB,45,12,57\n",
            {"Town": None, "Trips Rail": 105, "Trips Taxi": 22, "Sum": 127},
            2,
            {},
        ),
        (
            "land,2024-01,2024-02\nA,1,2\nB,4,9\n",
            {"land": None, "2024-01": 5, "2024-02": 11},
            2,
            {},
        ),
    ],
)
def test_rows_that_are_not_data_are_left_out_and_told(read, content, sums, rows, left_out):
    found, account = read(content)
    assert (found, account["rows"], skipped(account)) == (sums, rows, left_out)


def test_subtotals_are_found_in_a_long_file_that_duckdb_parses(read, monkeypatch):
    monkeypatch.setattr(grids, "DIRECT_FROM_BYTES", 0)
    monkeypatch.setattr(totals, "EVERY_ROW_UP_TO", 10)
    groups = "".join(f"a,{n}\nb,7\nTotal {n},{n + 7}\n" for n in range(1, 601))
    sums, account = read(f"name,amount\n{groups}Total,184500")
    assert (sums["amount"], account["rows"], skipped(account)["total"][:2]) == (
        184500,
        1200,
        [4, 7],
    )


def test_a_doubt_names_the_option_that_settles_it(read):
    content = "land,n\nWorld,535\nA,120\nB,340\nC,75\n"
    sums, account = read(content)
    assert (sums["n"], account["notices"][0]["text"][-17:]) == (1070, "See --skip-row 2.")
    assert read(content, TableOptions(skip_rows=[2]))[0]["n"] == 535


def test_extra_cells_are_never_joined_into_a_value(read):
    content = "height;weight\nA;170;65\nB;182;80\n"
    with pytest.raises(Unreadable, match=r"'height', 'weight'\. See --row-names"):
        read(content)
    assert read(content, row_names=True)[0] == {"column_1": None, "height": 352, "weight": 145}
    sums, account = read(content, keep_rows=True)
    assert sums == {"height": None, "weight": 352, "column_3": 145}
    assert "more cells than headers" in account["notices"][0]["text"]


def test_values_are_read_as_their_type(read):
    sums, account = read(
        "month|mois|period|paid|debit|order_id|client\n"
        "2024-01|janv. 2024|202401|0000120,00|00012|1.0|Alpha\xa0Shop\n"
        "2024M12|Dec-24|202412|-000000,50|00000|2.0|Alpha Shop\n"
    )
    assert account["first_rows"]["rows"] == [
        ["2024-01", "2024-01", "2024-01", "120.00", "12", "1", "Alpha Shop"],
        ["2024-12", "2024-12", "2024-12", "-0.50", "0", "2", "Alpha Shop"],
    ]
    assert [column["taken_for"] for column in account["columns"]][:3] == ["month"] * 3
    assert (sums["paid"], sums["order_id"]) == (119.5, None)


def adds_up(name, *values):
    kind = infer(name, values, TableOptions(), None, None, points_are_decimal=True)
    return bool(kind.decimal) and not is_key(name)


@pytest.mark.parametrize(
    "name",
    [
        "CompteNum",
        "N° de compte",
        "Account",
        "account_number",
        "AcctNo",
        "PieceRef",
        "Réf.",
        "Invoice No",
        "Order #",
        "EcritureNum",
        "num_facture",
        "Numéro",
        "customerid",
    ],
)
def test_identifiers_have_no_sum(name):
    assert not adds_up(name, "411000", "706000")


@pytest.mark.parametrize(
    "name",
    [
        "number of orders",
        "num_orders",
        "Total number",
        "account balance",
        "Solde du compte",
        "Prix de référence",
        "# of calls",
        "Number",
        "NO2",
        "n",
        "paid",
    ],
)
def test_quantities_have_one(name):
    assert adds_up(name, "411000", "706000")


def test_what_only_looks_like_an_amount_or_a_month_stays_text():
    assert not adds_up("activity", "01.10", "47.11")
    assert not adds_up("account", "411,000", "706,000")
    assert not adds_up("buyer", "90000001900001")
    seasons = infer(
        "s", ["2010-11", "2011-12"], TableOptions(), None, None, points_are_decimal=True
    )
    assert seasons.type == "text"


def test_workbooks_and_gzip(read):
    assert read(xls(S=[["a", "n"], ["x", 10], ["y", 20.5]]))[0]["n"] == 30.5
    sums, account = read(gzip.compress(b'{"n": 10}\n{"n": 20}\n'))
    assert (sums["n"], account["format"], account["compression"]) == (30, "jsonl", "gzip")


def test_what_a_small_file_writes_to_disk_is_bounded(read, monkeypatch):
    monkeypatch.setattr(expansion, "ALWAYS_ALLOWED", 0)
    keys = json.dumps({f"k{n}": 1 for n in range(2000)})
    with pytest.raises(Unreadable, match="expands to over the limit"):
        read(gzip.compress(b"x\n" * 10**6))
    with pytest.raises(Unreadable, match="expands to over the limit"):
        read(gzip.compress((keys + "\n{}" * 2_000).encode()))


def test_a_dry_run_prints_the_account_and_stores_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("FILROUGE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.csv").write_text("mois;prix\n2024-01;4,5\n")
    flags = ["--dry-run", "--lang", "fr", "--db", str(tmp_path / "a.db")]
    shown = CliRunner().invoke(cli, ["data", str(tmp_path / "a.csv"), *flags]).stdout
    assert "'mois' → mois, 'prix' → nombre" in shown and "rien n’a été enregistré" in shown
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
