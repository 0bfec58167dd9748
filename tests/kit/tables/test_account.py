import pickle
from decimal import Decimal

import click
import pytest
from click.testing import CliRunner

from filrouge.kit.options import lang_option
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import BadCell, TableOptions, Unreadable, read_table
from filrouge.kit.tables.printing import print_account
from filrouge.kit.tables.totals import Rows, find_totals

COLUMNS = {"name": ["nom"], "price": ["prix"], "stock": []}
LABELS = {"price": ("price", "prix")}
CATALOGUE = (
    "Tarif\n\nNom;Couleur;Prix\nThé;vert;4,50\nNom;Couleur;Prix\nCafé;noir;3,20\nTotal;;7,70\n"
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "tarif.csv").write_bytes(CATALOGUE.encode("cp1252"))
    return tmp_path / "tarif.csv"


@click.command()
@click.argument("file")
@lang_option
@dry_run_option
@table_options
def importing(file, lang, dry_run, table_options):
    table = read_table(file, table_options, columns=COLUMNS, required=["price"], labels=LABELS)
    table.leave_out_totals("price")
    print_account(table.account, lang, dry_run=dry_run)


def test_the_account_says_what_was_used_and_what_was_not(path):
    table = read_table(path, columns=COLUMNS, labels=LABELS)
    table.leave_out_totals("price")
    told = table.account.as_json("fr")
    settings = [told[key] for key in ("encoding", "accented", "delimiter", "header_row", "decimal")]
    assert settings == ["cp1252", "Thé", ";", 3, ","]
    assert [column["label"] for column in told["columns"]] == ["name", None, "prix"]
    assert (told["unused_columns"], told["rows"]) == (["Couleur"], 2)
    skipped = {each["reason"]: each["lines"] for each in told["skipped_rows"]}
    assert skipped == {"title": [1], "header": [5], "total": [7]}
    assert told["first_rows"] == {
        "header": ["name", "prix"],
        "rows": [["Thé", "4,50"], ["Café", "3,20"]],
    }


def test_a_command_prints_it(path):
    lines = CliRunner().invoke(importing, [str(path), "--dry-run", "--skip-row", "4"]).stdout
    assert "'Nom' → name, 'Prix' → price.\nColumns not used: 'Couleur'.\nRows used: 2." in lines
    assert "Left out, at your request: 1 (line 4)." in lines
    assert "Line 7 says 'Total', but is not the sum" in lines
    assert lines.endswith("Dry run: nothing was stored.\n")


def test_a_row_of_units_is_not_data(tmp_path):
    (tmp_path / "a.csv").write_text("nom,prix\n,€\nThé,1\nCafé,5\n", encoding="utf-8")
    table = read_table(tmp_path / "a.csv", columns=COLUMNS)
    assert (len(table.rows), table.account.skipped.lines) == (2, {"units": [2]})


def test_a_column_can_be_taken_away_or_given_by_position(tmp_path):
    (tmp_path / "a.csv").write_text("nom,prix,2\nThé,1,5\n")
    options = TableOptions(header_row=1, columns={"price": "", "stock": "#2"})
    table = read_table(tmp_path / "a.csv", options, columns=COLUMNS)
    assert table.columns == {"name": 0, "stock": 1}


def test_a_refusal_lists_the_headers_in_the_user_s_language(path):
    refused = CliRunner().invoke(importing, [str(path), "--column", "price=", "--lang", "fr"])
    assert str(refused.exception).startswith(
        "tarif.csv n’a pas de colonne pour : prix. Ses en-têtes : 'Nom', 'Couleur', 'Prix'. "
        "Voir --column price="
    )


def test_a_refusal_keeps_its_account_and_survives_a_child_process(path):
    with pytest.raises(Unreadable) as raised:
        read_table(path, columns=COLUMNS, required=["stock"])
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.message, copy.account.header) == (raised.value.message, ("Nom", "Couleur", "Prix"))
    assert copy.message.as_json("en")["options"] == ["column", "header_row"]
    assert pickle.loads(pickle.dumps(BadCell("a", 2, "bad", "mauvais"))).french == "mauvais"


@pytest.mark.parametrize(
    ("rows", "totals", "doubts"),
    [
        ("100 200 300 Total:600", [3], []),
        ("100 200 Total:300 40 60 Total:100 Total:400", [2, 5, 6], []),
        ("5 7 Total:12 9 Total:9 Total:21", [2, 4, 5], []),
        ("Total:30 10 20 Total:7 3 4", [0, 3], []),
        ("333.3 333.3 333.3 Total:1000", [3], []),
        ("10 20 45 Total:75 Average:25", [3, 4], []),
        ("10 20 45 Median:20", [], [3]),
        ("1 2 :3", [2], []),
        ("120 340 75 535", [3], []),
        ("120 340 460 75 80 155", [2, 5], []),
        ("535 120 340 75", [], [0]),
        ("1234 1300 2534", [], [2]),
        ("1 2 3 6", [], [3]),
        ("100 200 300", [], []),
        ("19.99 19.99 39.98 5 12", [], []),
        ("1 1 2 3 5 8 13", [], []),
        ("90 110 Total:100", [], [2]),
        ("100 Total:100", [], [1]),
    ],
)
def test_totals_are_told_by_arithmetic(rows, totals, doubts):
    parts = [row.rpartition(":") for row in rows.split()]
    found = find_totals(
        [Rows(n, [Decimal(p[2])], p[0] if p[1] else None) for n, p in enumerate(parts)]
    )
    assert (found.found, [row.place for row in found.doubts]) == (totals, doubts)
