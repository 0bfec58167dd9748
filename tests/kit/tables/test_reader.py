import zipfile
from datetime import date, datetime
from decimal import Decimal

import click
import openpyxl
import pytest
from click.testing import CliRunner

from filrouge.errors import InvalidInput
from filrouge.kit.table_options import table_options
from filrouge.kit.tables import BadCell, TableOptions, expansion, read_table, text

COLUMNS = {"sku": ["référence"], "name": ["nom"], "price": ["prix"]}
CLEAN = 'Référence,Nom,Prix\n007,"Café, moulu",1234.50\n008,Thé,0.99\n'
SEMICOLONS = "Référence;Nom;Prix\n007;Café, moulu;1 234,50 €\n008;Thé;0,99 €\n"
PRODUCTS = [("007", "Café, moulu", Decimal("1234.50")), ("008", "Thé", Decimal("0.99"))]


@pytest.fixture
def read(tmp_path):
    def read(content, options=None, **arguments):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, options, **arguments)

    return read


def products(table):
    return [(row["sku"], row["name"], table.number(row, "price")) for row in table.rows]


def save(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-be", "mac_roman", "cp850")),
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
        SEMICOLONS.replace("1 234", "1.234"),
        SEMICOLONS.replace("1 234", "1\u202f234"),
        "sep=;\n" + SEMICOLONS,
        "Catalogue, hiver\n\nExporté le;2024-01-01\n" + SEMICOLONS,
        "".join(f";{line};;\n;;;;;\n" for line in SEMICOLONS.splitlines()),
        CLEAN.replace("\n", "\r") + "\x1a",
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("Référence,Nom,Prix", " REFERENCE , nom ,Prix (€)\n---,---,---"),
        CLEAN.replace("1234.50", '"$1,234.50"'),
        CLEAN.replace("008", "Référence,Nom,Prix\n008"),
        CLEAN.encode().replace("Thé".encode(), b"Th\xe9"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert products(read(content, columns=COLUMNS, required=COLUMNS)) == PRODUCTS


@pytest.mark.parametrize(
    ("content", "header", "rows"),
    [
        ("Sales\n\nregion,total\nNorth,1\nSouth,2\n", ("region", "total"), 2),
        ("Author:,Ann\n\nregion,total\nNorth,1\nSouth,2\n", ("region", "total"), 2),
        (
            "Sales, 2024\nregion,day,total\nN,2024-01-02,1\nS,2024-01-03,2\n",
            ("region", "day", "total"),
            2,
        ),
        ("Year,2024\nBy,Ann\n\nregion,total\nNorth,1\nSouth,2\n", ("region", "total"), 2),
        ("region,total\nEast,unknown\nNorth,1\nSouth,2\nWest,3\n", ("region", "total"), 4),
        ("Words\nen,fr\ncat,chat\ndog,chien\n", ("en", "fr"), 2),
        ("country,2022,2023\nFR,1.5,2\nDE,3,4\n", ("country", "2022", "2023"), 2),
        (",value\n0,1.5\n1,2.5\n", ("", "value"), 2),
        ("prix\n1,5\n2,25\n3\n", ("prix",), 3),
        ("name\nAcme\nBolt, Inc\nCogs\n", ("name",), 3),
        ("a;b\n1,5;2,5\n3,5;4,5\n", ("a", "b"), 2),
        ("Export\nx,y\n1,2\n3,4\n", ("x", "y"), 2),
        ('12,"ACME",-0- \n13,"BOLT",-0- \n', ("", "", ""), 2),
        ("a,b\n", ("a", "b"), 0),
    ],
)
def test_the_header_is_found_without_knowing_its_names(read, content, header, rows):
    table = read(content)
    assert (table.header, len(table.rows)) == (header, rows)


@pytest.mark.parametrize(("delimiter", "other"), [";,", ",;", ",\t", "\t,", ";|"])
@pytest.mark.parametrize("above", ["", "Report\n\n"])
@pytest.mark.parametrize("cell", ["a_ b", "a_ b_ c", "a_ b\nc_ d\ne_ f\ng_ h"])
def test_what_quoted_cells_hold_is_not_the_delimiter(read, delimiter, other, above, cell):
    cell = cell.replace("_", other)
    lines = [f'name{delimiter}"Price{other} net"', *[f'x{delimiter}"{cell}"'] * 3]
    table = read(above + "\n".join(lines))
    assert table.read_as.delimiter == delimiter
    assert [row.cells for row in table.rows] == [("x", cell)] * 3


def test_rows_know_their_line(read):
    table = read('Title\n\na,b\n1,"two\nlines"\n\n2,x\n')
    assert table.header_line == 3
    assert [(row.line, row[1]) for row in table.rows] == [(4, "two\nlines"), (7, "x")]


def test_a_faulty_row_is_refused_or_reported_and_spoils_no_other(read):
    content = 'sku,name\n1,"open\n2,a,b\n3,"Hi" there\n4\n'
    with pytest.raises(BadCell, match="line 2: a quote"):
        read(content, columns=COLUMNS)
    table = read(content, columns=COLUMNS, skip_faulty=True)
    assert [fault.line for fault in table.faults] == [2, 3]
    assert [row.cells for row in table.rows] == [("3", '"Hi" there'), ("4", "")]


def test_the_column_settles_a_number_or_the_message_names_the_option(read):
    settled = read("a;b\nx;1,234\ny;2,5\n")
    assert settled.number(settled.rows[0], 1) == Decimal("1.234")
    unsure = read("a;b\nx;1,234\n")
    with pytest.raises(InvalidInput, match=r"line 2.*--decimal") as raised:
        unsure.number(unsure.rows[0], 1)
    assert not isinstance(raised.value, BadCell)
    told = read("a;b\nx;1,234\n", TableOptions(decimal="."))
    assert told.number(told.rows[0], 1) == 1234
    with pytest.raises(BadCell, match="'x' in column 'a' is not a number"):
        told.number(told.rows[0], 0)


def test_the_column_settles_a_date_or_the_message_names_the_option(read):
    settled = read("day\n01/02/2024\n01/31/2024\n3 févr. 2024\n")
    days = [settled.date(row, 0) for row in settled.rows]
    assert days == [date(2024, 1, 2), date(2024, 1, 31), date(2024, 2, 3)]
    unsure = read("day\n01/02/2024\n")
    with pytest.raises(InvalidInput, match="--date-order"):
        unsure.date(unsure.rows[0], 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xd0\xcf\x11\xe0junk", "damaged or password-protected"),
        (b"PK\x03\x04junk", "damaged"),
        (bytes(range(256)), "not a text file"),
        ("sku,name\n1,a\n", "no column for price.*--column price="),
        ("sku,name,prix,Prix\n1,a,2,3\n", "--column price=3"),
    ],
)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content, columns=COLUMNS, required=COLUMNS)


def test_a_workbook_reads_like_the_csv(tmp_path):
    path = tmp_path / "book.xlsx"
    rows = [["Tarif"], [], [None, "Référence", "Nom", "Prix", "Le"]]
    rows += [[None, 7, "Café, moulu", 1234.5, datetime(2024, 1, 2)], [None, "008", "Thé", 0.99]]
    book = save(path, Notes=[["Read me"]], Tarif=rows)
    book["Tarif"]["B4"].number_format = "000"
    book.save(path)
    table = read_table(path, columns=COLUMNS)
    assert products(table) == PRODUCTS
    assert (table.read_as.sheet, table.rows[0].line, table.rows[0][3]) == ("Tarif", 4, "2024-01-02")


def test_two_sheets_that_fit_need_the_option(tmp_path):
    path = tmp_path / "book.xlsx"
    save(path, Jan=[["nom", "prix"], ["a", 1]], Feb=[["nom", "prix"], ["b", 1.234]])
    with pytest.raises(InvalidInput, match=r"'Jan', 'Feb'\. See --sheet"):
        read_table(path, columns=COLUMNS)
    table = read_table(path, TableOptions(sheet="feb"), columns=COLUMNS)
    assert products(table) == [("", "b", Decimal("1.234"))]


def test_a_formula_without_its_result_is_not_read_as_empty(tmp_path):
    save(tmp_path / "book.xlsx", S=[["a", "b"], [1, "=A2*2"]])
    with pytest.raises(InvalidInput, match="never computed"):
        read_table(tmp_path / "book.xlsx")


def test_limits(read, tmp_path, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * (10**6 + 1))
    with pytest.raises(InvalidInput, match="expands to over the limit of 1 MB"):
        read_table(tmp_path / "big.xlsx")
    monkeypatch.setattr(expansion, "MAX_ROWS", 2)
    with pytest.raises(InvalidInput, match="limit of 2 rows"):
        read(CLEAN)
    monkeypatch.setattr(text, "MAX_BYTES", 10)
    with pytest.raises(InvalidInput, match="over the limit"):
        read(CLEAN)


def test_the_flags_become_one_argument():
    @click.command()
    @table_options
    def command(table_options):
        return table_options

    flags = "--delimiter tab --decimal comma --header-row 0 --column price=3"
    given = CliRunner().invoke(command, flags, standalone_mode=False).return_value
    assert given == TableOptions(delimiter="\t", decimal=",", header_row=0, columns={"price": "3"})
    assert CliRunner().invoke(command, "--delimiter ab").exit_code == 2


@pytest.mark.parametrize(
    ("name", "shape", "header_line"),
    [
        ("data/penguins_raw.csv", (344, 17), 1),
        ("data/insee_mayotte.csv", (17, 10), 1),
        ("shop/woocommerce_sample_products.csv", (25, 51), 1),
        ("diligence/ofac_cons_prim_entities.csv", (238, 12), None),
    ],
)
def test_real_files(samples, name, shape, header_line):
    table = read_table(samples / name)
    assert ((len(table.rows), len(table.header)), table.header_line) == (shape, header_line)
