import openpyxl
import pytest

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.balance_sheet import read_accounts, read_balance_sheet

# One company, as each layout writes it.
TRUE = {"total_assets": 500, "current_assets": 300, "equity": -120, "total_liabilities": 620}
TRUE |= {"revenue": 900, "net_income": -80}
LAYOUTS = {
    "2050": """Bilan actif;;Brut;;Amortissements;Net;Net N-1
TOTAL (III);CJ;310;CK;10;300;1
TOTAL GÉNÉRAL (I à VI);CO;800;1A;300;500;1
Bilan passif;;Exercice N;Exercice N-1
TOTAL (I);DL;-120;1
TOTAL (III);DR;20;1
TOTAL (IV);EC;600;1
TOTAL GÉNÉRAL (I à V);EE;500;1
;;Exercice N;;;;;Exercice N-1
;;France;;Exportations;;Total;
Chiffres d'affaires nets;FJ;300;FK;600;FL;900;1200
BÉNÉFICE OU PERTE;;;;;HN;-80;-70
""",
    "codes alone": "Code;Montant\nCJ;300\nCO;800\n1A;300\nDL;-120\nEE;500\nFJ;1\nFL;900\nHN;-80\n",
    "first code only": """Case;Libellé;Brut;Amort.;Net
CJ;Total III;300;;300
CO;Total général;800;300;500
DL;Total I;;;-120
FL;Chiffres d'affaires nets;;;900
HN;Bénéfice ou perte;;;-80
""",
    "2033": """ACTIF;;Brut;;Amortissements;Net
Total II;96;300;98;;300
Total général (I + II);110;800;112;300;500
PASSIF;;Exercice N
Capital;120;142
Total I;142;-120
Total III;176;620
Total général (I + II + III);180;500
Ventes de marchandises;209;;210;214
Production vendue de services;217;50;218;686
BÉNÉFICES OU PERTES;;;310;-80
""",
    "sections": """;Exercice 2025;;;Exercice 2024
ACTIF;Brut;Amortissements;Net;Net
ACTIF IMMOBILISÉ;;;;
Total I;500;300;200;1
ACTIF CIRCULANT;;;;
Stocks :;;;;
Total II;310;10;300;1
TOTAL GÉNÉRAL (I + II);810;310;500;1
PASSIF;2025;2024
CAPITAUX PROPRES;;
Résultat de l'exercice;-80;-70
TOTAL (I);-120;1
DETTES (1);;
Total III;620;1
TOTAL GÉNÉRAL;500;1
COMPTE DE RÉSULTAT;2025;;;2024
;France;Export;Total;Total
Chiffre d'affaires net;300;600;900;1200
TOTAL GÉNÉRAL;990;;990;1
""",
    "sections in a column": """;;2025
Actif circulant;Stocks;100
;Total II;300
;Total général;500
Capitaux propres;Capital;50
;Résultat de l'exercice;-80
;Total I;-120
;Chiffre d'affaires;900
Note : caution de 20 k€ accordée en mars, plusieurs millions en jeu;;
""",
    "english": """Item,FY2025,FY2024,Change %
Total assets,500,1,1
Current assets,300,1,1
Total debt,20,1,1
Shareholders' funds,-120,1,1
Revenue,900,1200,-25
Net income,-80,-70,1
""",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_amounts(write, name):
    sheet = read_balance_sheet(write("b.csv", LAYOUTS[name]))
    assert {item: sheet.items.get(item) for item in TRUE} == TRUE
    assert [problem.code for problem in sheet.problems() if not problem.warns] == []
    if "1200" in LAYOUTS[name]:
        assert sheet.year_before() == {"revenue": 1200, "net_income": -70}


def test_the_forms_on_a_sheet_each(tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {
        "2050": [["Exercice clos le 31/12/2025"], ["TOTAL", "CO", 800, "1A", 300, 500]],
        "2051": [["TOTAL (I)", "DL", -120], ["TOTAL", "EE", 500]],
        "2054": [["TOTAL GÉNÉRAL", "0G", 9, "0H", 7]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "b.xlsx")
    sheet, account = read_accounts(tmp_path / "b.xlsx")
    assert (sheet.year, sheet.items["total_assets"], sheet.items["equity"]) == (2025, 500, -120)
    assert account.as_json()["first_rows"]["rows"][1] == [
        "equity",
        "-€120",
        "line 1, in €, 2051, “DL”",
    ]


@pytest.mark.parametrize(
    ("text", "assets", "revenue"),
    [
        ("Bilan (en milliers d'euros);\nTotal actif;5\nCA;9\n", 5_000, 9_000),
        ("Total actif;5\nCA;9\nMontants exprimés en k€;\n", 5_000, 9_000),
        ("Total actif;5\nCA (k€);9\n", 5, 9_000),
        ("Poste;2025 (k€);2024 (€)\nTotal actif;5;1\nCA;9;1\n", 5_000, 9_000),
        ("SAS au capital de 20 k€;\nTotal actif;5\nCA;9\n", 5, 9),
        ("Total actif;5\nCA;9\nLa caution est suivie en k€;\n", 5, 9),
        ("Bilan en euros;\nTotal actif;5\nCompte de résultat (en k€);\nCA;9\n", 5, 9_000),
    ],
)
def test_a_unit_holds_only_where_it_is_stated(write, text, assets, revenue):
    items = read_balance_sheet(write("b.csv", text)).items
    assert (items["total_assets"], items["revenue"]) == (assets, revenue)


def test_corrections(write):
    path = write("b.csv", "Total actif;5\nAvoir des associés;-1\n")
    sheet, _ = read_accounts(path, None, {"unit": "thousands", "equity": "-1 000", "year": "2025"})
    assert sheet.items == {"total_assets": 5000, "equity": -1000, "total_liabilities": 6000}
    assert sheet.problems() == []
    assert sheet.corrected({"total_assets": "7000"}).items["total_liabilities"] == 8000
    for wrong in ({"equity": "1,234"}, {"total_assets": "0"}, {"goodwill": "1"}):
        with pytest.raises(InvalidInput):
            sheet.corrected(wrong)


ENTRIES = [
    ("0101", "101000", "", -50), ("0101", "119000", "", 90), ("0101", "215000", "", 500),
    ("0101", "164000", "", -540), ("0301", "411000", "A", 930), ("0301", "411000", "B", -30),
    ("0301", "706000", "", -900), ("0601", "607000", "", 680), ("0601", "512000", "", -680),
    ("0901", "512000", "", 630), ("0901", "411000", "A", -630), ("1231", "681100", "", 300),
    ("1231", "281500", "", -300),
]  # fmt: skip


def ledger(entries, sided=False):
    rows = ["EcritureDate|CompteNum|CompAuxNum|" + ("Montant|Sens" if sided else "Debit|Credit")]
    for day, account, party, value in entries:
        pair = (abs(value), "DC"[value < 0]) if sided else (max(value, 0), f"{max(-value, 0)},00")
        rows.append(f"2025{day}|{account}|{party}|{pair[0]:010},00|{pair[1]}")
    return "\r\n".join(rows)


@pytest.mark.parametrize("sided", [False, True])
def test_a_ledger(write, sided):
    sheet = read_balance_sheet(write("000000109FEC20251231.txt", ledger(ENTRIES, sided)))
    # The overdraft and the customer in credit are debts, and do not reduce the assets.
    more = {"current_liabilities": 80, "working_capital": 220, "retained_earnings": -90}
    assert sheet.items == TRUE | more | {"ebit": -80}
    assert (sheet.year, sheet.siren, sheet.problems()) == (2025, "000000109", [])


@pytest.mark.parametrize(
    ("rows", "code"), [(ENTRIES[4:7], "no_opening"), (ENTRIES[:-1], "unbalanced")]
)
def test_a_ledger_with_parts_missing_is_not_trusted(write, rows, code):
    sheet = read_balance_sheet(write("fec.txt", ledger(rows)))
    assert code in [problem.code for problem in sheet.problems()]
