import csv
import json

import pytest
from click.testing import CliRunner

from filrouge.apps.diligence.supplier_list import read_suppliers
from filrouge.cli import cli
from tests.apps.diligence.services import ALPHA, BETA, GAMMA, Services, company, judgment


@pytest.fixture
def diligence(tmp_path):
    def run(*arguments, exit_code=0):
        line = ["diligence", *map(str, arguments), "--db", str(tmp_path / "d.db")]
        result = CliRunner().invoke(cli, line, env={"LC_ALL": "C"}, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


def statuses(result):
    return {name: check["status"] for name, check in json.loads(result.stdout)["checks"].items()}


def test_run_with_every_file(diligence, write, tmp_path):
    result = diligence(
        *("run", "000", "000", "109", "--json", "--out", tmp_path / "reports"),
        *("--sanctions", write("l.csv", "name\nOskvarda\n")),
        *("--balance-sheet", write("b.csv", "Total actif;100\nCapitaux propres;-5\n")),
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
    assert ["author=registry", "branch=registry@1", "keys=data_registry"] in trace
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
