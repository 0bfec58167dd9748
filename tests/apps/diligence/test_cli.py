import csv
import json

import pytest

from filrouge.apps.diligence.supplier_list import read_suppliers
from tests.apps.diligence.services import ALPHA, BETA, GAMMA, YEAR, Services, company, judgment


def statuses(result):
    return {name: check["status"] for name, check in json.loads(result.stdout)["checks"].items()}


def test_run_with_every_file(diligence, write, tmp_path):
    result = diligence(
        *("run", "000", "000", "109", "--json", "--out", tmp_path / "reports"),
        *("--sanctions", write("l.csv", "name\nOskvarda\n")),
        *("--balance-sheet", write("b.csv", "Total actif;900000\nCapitaux propres;-5\n")),
        *("--checklist", write("c.md", "- [x] GDPR")),
        *("--notes", write("n.txt", "Sued for unpaid invoices.")),
    )
    assert json.loads(result.stdout)["risk"].items() >= {"score": 35, "band": "medium"}.items()
    assert list(statuses(result).values()) == ["clear", "flagged", "flagged", "clear"]
    assert "<svg" in (tmp_path / "reports" / f"{ALPHA}.html").read_text("utf-8")
    assert diligence("show", ALPHA).stdout == (tmp_path / "reports" / f"{ALPHA}.md").read_text(
        "utf-8"
    )


def test_sources_that_are_down_exit_0(diligence, services):
    down = Services()
    down.break_down("registry")
    down.break_down("bodacc")
    try:
        for supplier in (ALPHA, "Alpha"):
            urls = ("--registry-url", down.url, "--bodacc-url", down.url)
            assert set(statuses(diligence("run", supplier, "--json", *urls)).values()) == {
                "not_checked"
            }
    finally:
        down.close()
    assert services.requests == {"registry": [], "bodacc": []}


def test_a_bad_checksum_sends_nothing(diligence, services):
    assert "checksum" in diligence("run", "000 000 108", exit_code=1).stderr
    assert "clé de contrôle" in diligence("run", "000000108", "--lang", "fr", exit_code=1).stderr
    assert services.requests == {"registry": [], "bodacc": []}


def test_names_are_never_guessed(diligence, services):
    services.companies.append(company(BETA, "ALPHA"))
    result = diligence("run", "Alpha", "--json", exit_code=1)
    assert [each["siren"] for each in json.loads(result.stdout)["candidates"]] == [BETA, ALPHA]
    assert f"{ALPHA} ALPHA OUTILLAGE, 1 RUE A" in result.stderr
    assert "no company named" in diligence("run", "Omega", exit_code=1).stderr
    services.companies.pop()
    assert ALPHA in diligence("run", "1 rue A", exit_code=1).stderr  # only its address matches
    assert services.requests["bodacc"] == []


def test_progress_trace_and_changes(diligence, services):
    assert "Registry: clear" in diligence("run", ALPHA).stderr
    services.companies = [company(etat_administratif="C", date_fermeture="2025-01-02")]
    result = diligence("run", ALPHA, "--trace", "--lang", "fr")
    trace = [line.split() for line in result.stderr.splitlines()]
    assert [
        "author=registry",
        "branch=registry@1",
        "keys=data_registry,",
        "notes_registry",
    ] in trace
    assert "Note : 10 → 70" in result.stdout
    assert "Nouveau : L’entreprise a cessé son activité le 2025-01-02." in result.stdout


def test_batch(diligence, services, write, tmp_path):
    services.companies += [company(BETA, "=BETA"), company(GAMMA, "GAMMA")]
    services.notices = [judgment("Jugement d'ouverture de liquidation judiciaire", siren=BETA)]
    write("gamma.md", "- [ ] GDPR")
    rows = f"Nom;N° SIREN;Checklist\nA;{ALPHA};\nB;{BETA};\nGamma;;gamma.md\nX;123;\nA;{ALPHA};\n"
    path = write("list.csv", "Fournisseurs 2025\n\n" + rows, "cp1252")
    assert "4/4" in diligence("batch", path, "--out", tmp_path / "out").stderr
    ranked = list(
        csv.DictReader((tmp_path / "out" / "ranking.csv").read_text("utf-8-sig").splitlines())
    )
    assert [(row["Supplier"], row["Score"]) for row in ranked] == [
        ("'=BETA", "90"), ("GAMMA", "15"), ("ALPHA OUTILLAGE", "10"), ("123", ""),
    ]  # fmt: skip
    assert ranked[3]["Main finding"].startswith("Line 7: 123 has 3 digits")
    services.notices = []
    again = json.loads(diligence("batch", path, "--json").stdout)["suppliers"]
    assert [each["changes"]["previous_score"] for each in again[:3]] == [15, 10, 90]


@pytest.mark.parametrize(
    "text",
    [
        "552032534\n005720164\n",
        "Numéro\n552 032 534\n5720164\n",
        "Danone,552032534.0\nOther,005720164\n",
        "Nom;SIREN fournisseur;SIREN client\nDanone;552032534;000000109\nOther;005720164;\n",
        "Identifiant;Nom;N° TVA intracom\nF1;Danone;FR27552032534\nF2;005720164;\n",
        "Nom;Immatriculation\nDanone;552032534\nOther;005720164\n",
        "Nom;SIRET;SIREN\nDanone;5,52033E+13;552032534\nOther;à venir;005720164\n",
        "tva,name\nFR27552032534,Danone\nDE1,005720164\n",
        "Fournisseur;SIREN;Achats\nDanone;552032534;1\nOther;005720164;2\nTotal;;3\n",
    ],
)
def test_lists_as_people_save_them(write, text):
    entries = read_suppliers(write("list.csv", text))
    assert [entry.supplier.number for entry in entries] == ["552032534", "005720164"]


def test_the_demo_is_offline_and_labelled(diligence, services):
    reports = json.loads(diligence("demo", "--json").stdout)["suppliers"]
    assert [report["risk"]["band"] for report in reports] == ["critical"] * 2 + ["medium", "low"]
    assert all(report["fictional"] for report in reports)
    assert "FICTIF" in diligence("demo", "Zorvatek", "--lang", "fr").stdout
    assert services.requests == {"registry": [], "bodacc": []}
    assert "No report" in diligence("show", "000000018", exit_code=1).stderr


def test_an_internal_id_never_wins_over_the_name(write):
    rows = "Identifiant;Raison sociale;SIRET du fournisseur\n18;Alpha;\nF2;Beta;55203253400703\n"
    entries = read_suppliers(write("list.csv", rows))
    assert [entry.supplier.key for entry in entries] == ["alpha", "55203253400703"]
    (clash,) = read_suppliers(write("list.csv", f"SIRET;SIREN\n55203253400703;{ALPHA}\n"))
    assert "different companies" in clash.problem


def test_a_short_or_refused_name_is_no_outage(diligence, services):
    assert "give the SIREN" in diligence("run", "BP", exit_code=1).stderr
    assert services.requests["registry"] == []
    services.faults["registry"] = [(400, {}, "")]
    assert "refuses to search" in diligence("run", "B P", exit_code=1).stderr


def test_every_import_gives_its_account_and_a_dry_run_stores_nothing(
    diligence, services, write, tmp_path
):
    sheet = write("b.csv", "En k€;2025\nTotal actif;900\nCapitaux propres;-5\n")
    listed = write("l.csv", "name,city\nOskvarda,Nowhere\n")
    suppliers = write("s.csv", f"SIREN;Ville\n{ALPHA};Paris\n")
    for line, told in [
        (("run", ALPHA, "--balance-sheet", sheet), "line 3, in k€, “Capitaux propres”"),
        (("run", ALPHA, "--checklist", write("c.md", "# A\n- [x] GDPR")), "GDPR"),
        (("lists", "add", listed), "city"),
        (("batch", suppliers), "Ville"),
        (("portfolio", "add", suppliers), "Ville"),
    ]:
        printed = diligence(*line, "--dry-run").stdout
        assert told in printed and printed.strip().endswith("nothing was stored.")
        account = json.loads(diligence(*line, "--dry-run", "--json").stdout)["account"]
        assert told in json.dumps(account, ensure_ascii=False)
    assert not (tmp_path / "d.db").exists() and not services.requests["registry"]


def test_documents_stay_with_their_supplier(diligence, services, write):
    def vet(supplier=ALPHA, *more):
        report = json.loads(diligence("run", supplier, "--json", *more).stdout)
        return report["checks"]["finances"]["status"], report["changes"]

    services.companies.append(company(BETA, "BETA"))
    sheet = write("b.csv", f"Poste;{YEAR}\nTotal actif;900000\nCapitaux propres;-5\n")
    assert vet(ALPHA, "--balance-sheet", sheet)[0] == "flagged"
    status, changes = vet("Alpha Outillage")
    assert (status, changes["direction"]) == ("flagged", "same")
    assert vet(BETA)[0] == "clear"
    diligence("documents", "move", ALPHA, "b.csv", BETA)
    status, changes = vet()
    assert (status, changes["direction"], changes["removed"]) == ("not_checked", "less_checked", [])
    assert [flag["code"] for flag in changes["unchecked"]["finances"]] == ["negative_equity"]
    assert "no improvement" in diligence("show", ALPHA).stdout
    assert vet()[1]["direction"] == "same"
    assert vet(BETA)[1]["direction"] == "worse"
    assert "-€5" in diligence("documents", "show", BETA).stdout
    diligence("documents", "remove", BETA, "b.csv")
    assert "no document" in diligence("documents", "remove", BETA, "b.csv", exit_code=1).stderr


def test_the_portfolio_from_cron(diligence, services, write):
    def vet(exit_code, *more):
        done = diligence("portfolio", "vet", "--json", *more, exit_code=exit_code)
        return [
            (s["name"], s["rank"], s["direction"]) for s in json.loads(done.stdout)["suppliers"]
        ]

    assert "empty" in diligence("portfolio", "vet", exit_code=1).stderr
    services.companies.append(company(BETA, "BETA", etat_administratif="C"))
    suppliers = write("s.csv", f"Nom;SIREN\nAlpha Outillage;\nB;{BETA}\nOmega;\n")
    alpha = "ALPHA OUTILLAGE"
    assert vet(4, suppliers) == [("BETA", 1, None), (alpha, 2, None), ("Omega", None, None)]
    assert "no company named" in diligence("portfolio", "show").stdout
    diligence("portfolio", "remove", "Omega")
    assert vet(0) == [("BETA", 1, "same"), (alpha, 2, "same")]
    services.notices = [judgment("Jugement d'ouverture de liquidation judiciaire")]
    assert vet(3) == [(alpha, 1, "worse"), ("BETA", 2, "same")]
    assert diligence("portfolio", "show").stdout.startswith(f"What changed\n{alpha}: worse")
    # An outage neither lowers its rank, nor makes the liquidation news afterwards.
    for _ in range(2):
        services.break_down("bodacc")
        assert vet(4)[0] == (alpha, 1, "less_checked")
    services.faults["bodacc"] = []
    assert vet(0)[0] == (alpha, 1, "same")
