import gzip
import json
import subprocess
import sys
import zipfile
from datetime import date

import pytest

from filrouge.kit.tables import TableOptions, Unreadable, read_table, read_text
from tests.kit.tables.workbooks import ods, ods_cell, ods_row, ods_table, xls, xlsx, zipped

HEADER = ("zip", "town", "price", "day", "open")
ROW = ("06000", "Nice  été", "1.234", "2024-01-02", "TRUE")
CSV = "\n".join(map(",".join, [HEADER, ROW, ROW])).encode()
XLS_ROW = [None, (6000, "00000"), ROW[1], 1.234, (date(2024, 1, 2), "DD/MM/YYYY"), True]
ODS_ROW = [
    ods_cell(times=2),
    ods_cell("06000", "float", 6000),
    ods_cell("Nice <text:s/><text:span>été</text:span>").replace(
        "<text:p>", "<office:annotation><text:p>A comment</text:p></office:annotation><text:p>"
    ),
    ods_cell("1,23 €", "currency", 1.234),
    ods_cell("02/01/24", "date", "2024-01-02"),
    ods_cell("VRAI", "boolean", "true"),
    ods_cell(times=16_000),
]
ODS = ods(
    ods_table(ods_row(ods_cell("Old", times=9), times=9), name="Notes", style="hidden")
    + ods_table(
        ods_row(ods_cell(times=1024), times=2),
        ods_row(ods_cell(times=2), *map(ods_cell, HEADER)),
        ods_row(*ODS_ROW, times=2),
        ods_row(ods_cell(times=1024), times=1_048_000),
    ),
    '<style:style style:name="hidden">'
    '<style:table-properties table:display="false"/></style:style>',
)
XLS = xls(Notes=[["Read me"]], S=[[], [], [None, *HEADER], XLS_ROW, XLS_ROW])


@pytest.fixture
def saved(tmp_path):
    def saved(data):
        (tmp_path / "file").write_bytes(data)
        return tmp_path / "file"

    return saved


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind", ["csv", "xls", "ods"])
def test_every_format_gives_the_same_rows(saved, kind, packed):
    data = {"csv": CSV, "xls": XLS, "ods": ODS}[kind]
    table = read_table(saved(gzip.compress(data) if packed else data))
    assert (table.header, [row.cells for row in table.rows]) == (HEADER, [ROW, ROW])
    assert str(table.number(table.rows[0], 2)) == "1.234"
    account = table.account
    assert (account.format, account.compression) == (kind, "gzip" if packed else None)
    if kind != "csv":
        assert (account.sheet, account.other_sheets, table.rows[1].line) == ("S", ["Notes"], 5)
        assert read_table(saved(data), TableOptions(sheet="Notes")).account.sheet == "Notes"


def test_text_may_be_gzipped(saved):
    assert read_text(saved(gzip.compress("été\r\n".encode("cp1252")))) == "été\n"


REFUSED = {
    "a PDF": b"%PDF-1.7\n",
    "a web page": b"<html><table><tr><td>1,5</td></tr></table>",
    "an OFX statement": b"OFXHEADER:100\nDATA:OFXSGML\n",
    "an XML document": '<?xml version="1.0"?><quiz/>'.encode("utf-16"),
    "JSON": b'[{"a": 1}]',
    "a Word document": zipped({"word/document.xml": ""}),
    "a zip archive of 'a.csv': unpack": zipped({"a.csv": "a,b"}),
    "gzip file that is damaged": gzip.compress(CSV)[:-9],
    "damaged or password-protected": XLS[:1000],
    "unusual compression": zipped({"xl/workbook.xml": ""}, zipfile.ZIP_BZIP2),
    "XML entities": ods("&a;", prologue='<!DOCTYPE d [<!ENTITY a "b">]>'),
}


@pytest.mark.parametrize("named", REFUSED)
def test_a_refusal_names_the_format(saved, named):
    with pytest.raises(Unreadable, match=named) as raised:
        read_table(saved(REFUSED[named]))
    assert raised.value.message.told("fr").startswith("file est")


UNDER_A_CAP = """
import json, resource, sys
from filrouge.kit.tables import Unreadable, read_table
import odfdo, openpyxl, xlrd

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        print(json.dumps([path, f"{len(read_table(path).rows)} rows"]))
    except Unreadable as error:
        print(json.dumps([path, str(error)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_small_file_that_expands_is_refused_within_200_mb(tmp_path):
    long, shared = "😀" + "x" * 32_000 + " ", '<row><c t="s"><v>0</v></c></row>'
    spaces = '<text:s text:c="2000000000"/>'
    bombs = {
        "shared.xlsx": xlsx(shared * 10_000, f'<si><t xml:space="preserve">{long}</t></si>'),
        "one-row.xlsx": xlsx(f"<row>{'<c/>' * 2_000_000}</row>"),
        "far-cells.xlsx": xlsx('<row><c r="XFD1" s="0"/></row>' * 5_000),
        "styles.xlsx": xlsx("", styles=f"<cellXfs>{'<xf/>' * 1_000_000}</cellXfs>"),
        "shared.xls": xls(S=[[long]] * 3_000),
        "repeated.ods": ods(ods_table(ods_row(ods_cell("x", times=2_000), times=1_000_000))),
        "wide.ods": ods(ods_table(ods_row(ods_cell("x", times=10**9)))),
        "spaces.ods": ods(ods_table(ods_row(ods_cell(spaces)))),
        "lines.gz": gzip.compress(b"x" * 10**7) * 30,
    }
    for name, data in bombs.items():
        (tmp_path / name).write_bytes(data)
    command = [sys.executable, "-c", UNDER_A_CAP, *bombs]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    answers = dict(map(json.loads, done.stdout.splitlines()))
    assert list(answers) == list(bombs), done.stderr
    assert {name: text for name, text in answers.items() if "over the limit" not in text} == {}
