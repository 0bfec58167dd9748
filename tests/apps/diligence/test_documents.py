import openpyxl
import pytest

from benchmarks.diligence_sanctions import HELD_OUT, labelled, matchers, measure
from filrouge import InvalidInput
from filrouge.apps.diligence.documents.balance_sheet import read_balance_sheet
from filrouge.apps.diligence.documents.checklist import read_checklist
from filrouge.apps.diligence.documents.sanctions import read_sanctions
from filrouge.apps.diligence.screening import Screen
from filrouge.kit.tables import TableOptions

NULLS = ",-0- " * 7
OFAC = (
    f'1,"OKV BANK PUBLIC JOINT STOCK COMPANY",-0- ,"A] [B"{NULLS},"Tax 1; a.k.a. \'TRELVO\'."\r\n'
    f'2,"MIRZOLDA TECHNOLOGIES CO., LTD.",-0- ,"A"{NULLS},-0- \r\n'
    f'3,"ALPHA","vessel","A"{NULLS},-0- \r\n\x1a'
)
ALIASES = '2,71,"aka","KHRYSTALYNA OOO",-0- \r\n\x1a'
EU = (
    "\ufefffileGenerationDate;Entity_LogicalId;Entity_EU_ReferenceNumber;Entity_SubjectType;"
    "Entity_Regulation_Programme;NameAlias_WholeName;Address_City\n"
    "05/08/2025;9;EU.9.1;E;TEST;Oskvarda Shipping;\n"
    "05/08/2025;9;EU.9.1;E;TEST;ООО Зорватек;\n"
    "05/08/2025;9;EU.9.1;E;TEST;;Nowhere\n"
)


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("Bank OKV", "OFAC 1"),
        ("O.K.V. Bank France S.A.S.", "OFAC 1"),
        ("Trelvo SARL", "OFAC 1"),
        ("Mirzolda", "OFAC 2"),
        ("Mirzloda Technology", "OFAC 2"),
        ("Mirzolda Tech", "OFAC 2"),
        ("NPO Tre Lvo", "OFAC 1"),
        ("Zor Va Tek", "EU.9.1"),
        ("Hristalina", "OFAC 2"),
        ("Zorvatek Négoce Maritime", "EU.9.1"),
        ("Osk Varda Shipping", "EU.9.1"),
        ("Bank of America", None),
        ("Public Joint Stock Company Alpha", None),
        ("Delta Technologies Co., Ltd.", None),
        ("Shipping SA", None),
    ],
)
def test_screening(write, name, entry):
    files = [write("prim.csv", OFAC), write("alt.csv", ALIASES), write("eu.csv", EU)]
    hits = Screen(read_sanctions(files)).search(name)
    assert [hit.listed.id for hit in hits] == [entry] * bool(entry)


def test_semicolons_in_every_remark_are_not_the_delimiter(write):
    rows = "".join(f'{n},"NAME {n}",-0- ,"A"{NULLS},"{"a; " * 20}"\n' for n in range(3))
    assert len(read_sanctions([write("sdn.csv", rows)])[0].entries) == 3


def test_aliases_under_a_title(write):
    (aliases,) = read_sanctions([write("alt.csv", "# Saved: today\n# From: OFAC\n" + ALIASES)])
    assert aliases.entries[0].names == ["KHRYSTALYNA OOO"]


def test_what_the_lists_say(write):
    files = [write("alt.csv", ALIASES), write("prim.csv", OFAC), write("eu.csv", EU)]
    aliases, ofac, eu = read_sanctions(files)
    assert aliases.entries[0].names == ["MIRZOLDA TECHNOLOGIES CO., LTD.", "KHRYSTALYNA OOO"]
    assert [entry.programme for entry in ofac.entries] == ["A, B", "A"]
    assert (eu.date, len(eu.entries)) == ("2025-08-05", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name\n", "lists nobody"),
        ("<html>Access denied</html>", "a web page"),
        (OFAC.replace("\x1a", ALIASES), "line 4"),
    ],
)
def test_a_bad_list_clears_nobody(write, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_sanctions([write("list.csv", text)])


def test_the_real_list(samples):
    (source,) = read_sanctions([samples / "diligence" / "ofac_cons_prim_entities.csv"])
    ours, plain = matchers(source).values()
    assert len(source.entries) == 238
    assert ours("VTB Bank")[0] == "VTB BANK PUBLIC JOINT STOCK COMPANY"
    assert ours("Huawei Technologies France")[0] == "HUAWEI TECHNOLOGIES CO., LTD."
    assert ours("Danone") == ours("Bank of America") == []
    assert plain("Bank of America")
    precision, recall, _ = measure(ours, labelled(HELD_OUT))
    assert precision >= 0.8
    assert recall >= 0.8


@pytest.mark.parametrize(
    "text",
    [
        "item,amount\ntotal_assets,12000\nequity,-3000\n",
        "Assets,2024,2023\nTotal assets,12000,1\nLiabilities,2024,2023\nEquity,-3000,1\n",
        "2024,2023,Item\n12000,1,Total assets\n-3000,1,Equity\n12000,1,Total liabilities\n",
        "Total assets,12000\nEquity,(3000)\n",
        "Bilan\n\n;2023;31/12/2024\nTotal de l’actif;9;12 000,00 €\nCapitaux propres;1;-3 000\n",
        "En k€;N;N-1\nTotal actif (I);12;9\nCapitaux propres;;\nTotal capitaux propres;-3;1\n",
        "Actif;Brut;Amort.;Net;Passif;Net\nTotal actif;13000;1000;12000;Capitaux propres;-3000\n",
        "Poste;Code;Montant\nTotal actif;CO;12000\nTotal dettes;EC;15000\nTotal passif;EE;12000\n",
        "year,total assets,equity,liabilities\n2024,12000,-3000,15000\n2023,1,1,0\n",
        "an,total assets,equity,liabilities\n2024.0,12000,-3000,15000\n2023.0,1,1,0\nTotal,2,2,2",
        "Poste;2024;2023\nDû;7;8\nStocks;2015;\nTotal actif;12000;1\nCapitaux propres;-3000;1\n",
    ],
)
def test_balance_sheet_layouts(write, text):
    items = read_balance_sheet(write("bilan.csv", text)).items
    assert items == {"total_assets": 12000, "equity": -3000, "total_liabilities": 15000}


def test_french_accounts_whose_sections_have_different_columns(write):
    text = """ACTIF;Brut;Amort.;Net 31/12/2024;Net 31/12/2023
TOTAL ACTIF CIRCULANT II;450;50;400;300
TOTAL GÉNÉRAL (I + II);1 300;300;1 000;880
PASSIF;31/12/2024;31/12/2023
Réserve légale;10;10
Réserves statutaires ou contractuelles;20;20
Report à nouveau;-5;0
TOTAL CAPITAUX PROPRES (I);350;275
TOTAL GÉNÉRAL (I à V);1 000;880
Dettes et produits constatés d'avance à moins d'un an;300;280
COMPTE DE RÉSULTAT;2024;2023
Montant net du chiffre d'affaires;2 000;1 800
1 - RÉSULTAT D'EXPLOITATION (I - II);110;70
"""
    sheet = read_balance_sheet(write("bilan.csv", text))
    assert sheet.year == 2024
    assert sheet.items == {
        "total_assets": 1000, "current_assets": 400, "current_liabilities": 300, "equity": 350,
        "total_liabilities": 650, "retained_earnings": 25, "working_capital": 100,
        "revenue": 2000, "ebit": 110,
    }  # fmt: skip


def test_a_workbooks_sheets_are_read_together(tmp_path):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for title, year, item, amount in [
        ("Actif en k€", 2024, "Total actif", 12),
        ("Résultat", 2024, "Chiffre d'affaires", 30),
        ("Archive", 2023, "Total actif", 9),
    ]:
        sheet = book.create_sheet(title)
        sheet.append([title, year])
        sheet.append([item, amount])
    book.save(path := tmp_path / "b.xlsx")
    assert read_balance_sheet(path).items == {"total_assets": 12_000, "revenue": 30_000}
    assert read_balance_sheet(path, TableOptions(sheet="Archive")).items == {"total_assets": 9}
    book["Archive"]["B1"] = 2024
    book.save(path)
    with pytest.raises(InvalidInput, match=r"Archive, line 2.*twice.*--sheet"):
        read_balance_sheet(path)


def test_balance_sheet_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["", 2024, 2023],
        ["Total actif", 2024, 5],
        ["Réserves", 1.5],
        ["Report à nouveau", 2],
    ]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    sheet = read_balance_sheet(tmp_path / "b.xlsx")
    assert (sheet.year, sheet.items) == (2024, {"total_assets": 2024, "retained_earnings": 3.5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item;a;b\nTotal actif;10;20\n", "--column amount"),
        ("item;amount\nTotal actif;0\n", "no positive amount"),
        ("item;amount\nTotal actif;1O0\n", "line 2.*not a number"),
        ("item;amount\nTotal actif;1\nTotal assets;2\n", "twice"),
        ("item;2024;2023\nTotal actif;soon;5\n", "not a number"),
        ("item;amount\nTotal actif;1\nEquity;#REF!\n", "line 3: #REF!"),
        ("item;amount\nTotal actif;1,234\n", "--decimal"),
    ],
)
def test_an_unclear_balance_sheet_is_refused(write, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_balance_sheet(write("bilan.csv", text))


def test_naming_the_column_settles_it(write):
    path = write("bilan.csv", "item;a;b\nTotal actif;10;20\n")
    assert (
        read_balance_sheet(path, TableOptions(columns={"amount": "b"})).items["total_assets"] == 20
    )


def test_checklists(write):
    table = write("c.csv", "Clause;Statut\nRGPD;Oui\nAudit;NON\nSLA;\nExport;n/a\n")
    answers = [item.answer for item in read_checklist(table).items]
    assert answers == ["met", "missing", "unanswered", "not_applicable"]
    boxes = read_checklist(write("c.md", "# Contract\n- [X] GDPR\n- [ ] Audit\n"))
    assert [(i.text, i.answer) for i in boxes.items] == [("GDPR", "met"), ("Audit", "missing")]
    with pytest.raises(InvalidInput, match=r"line 2.*'maybe'"):
        read_checklist(write("c.csv", "item,status\nGDPR,maybe\n"))
    lines = read_checklist(write("c.txt", "- RGPD, art. 28 : oui\n\nAudit: No\n"))
    assert [(i.text, i.answer) for i in lines.items] == [
        ("RGPD, art. 28", "met"), ("Audit", "missing"),
    ]  # fmt: skip
    with pytest.raises(InvalidInput, match="not a checklist"):
        read_checklist(write("c.txt", "GDPR: yes\nAudit\n"))
