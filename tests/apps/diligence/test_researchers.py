import json
from datetime import date, timedelta

import pytest

from filrouge.apps.diligence.documents.balance_sheet import BalanceSheet, read_balance_sheet
from filrouge.apps.diligence.documents.checklist import read_checklist
from filrouge.apps.diligence.documents.notes import read_notes
from filrouge.apps.diligence.documents.sanctions import read_sanctions
from filrouge.apps.diligence.researchers import RESEARCHERS
from filrouge.apps.diligence.wording import worded
from tests.apps.diligence.services import ALPHA, BETA, YEAR, company, judgment, notice, people

registry, finances, reputation, compliance = RESEARCHERS
RECENTLY = date.today() - timedelta(days=30)
OPENING = "Jugement d'ouverture d'une procédure de redressement judiciaire"


@pytest.mark.parametrize(
    ("fields", "code", "points"),
    [
        ({}, "active", 0),
        ({"etat_administratif": "C", "date_fermeture": "2022-10-22"}, "closed", 60),
        ({"date_creation": str(RECENTLY)}, "young", 10),
        ({"nombre_etablissements_ouverts": 0}, "no_establishment", 15),
        ({"etat_administratif": None}, "state_unknown", 25),
        ({"siren": BETA}, "not_found", 50),
    ],
)
async def test_registry(services, research, fields, code, points):
    services.companies = [company(**fields)]
    check, facts = await research(registry)
    assert check.points == facts[code].points == points


async def test_a_closed_establishment_of_an_active_company(services, research):
    place = {"siret": ALPHA + "00025", "etat_administratif": "F"}
    services.companies = [company(matching_etablissements=[place])]
    assert "establishment_closed" in (await research(registry, place["siret"]))[1]


@pytest.mark.parametrize(
    ("years", "status", "codes"),
    [
        ([(900, 0)], "clear", {"revenue", "result_unknown"}),
        ([(0, 0)], "not_checked", {"no_accounts"}),
        ([(0, 50), (900, 40)], "clear", {"revenue_unknown", "profit"}),
        ([(905, 9), (900_000, 9)], "not_checked", {"revenue", "profit", "unit_slip"}),
        ([(900_000, 9), (905, 9)], "not_checked", {"revenue", "profit", "unit_slip"}),
        ([(905, 40_000)], "clear", {"revenue", "profit", "unit_slip_result"}),
        ([(600, -5), (900, -1)], "flagged", {"revenue", "loss", "repeated_loss", "revenue_drop"}),
        ([(0, 0)] * 4 + [(9, 1)], "not_checked", {"revenue", "profit", "stale_accounts"}),
    ],
)
async def test_the_registers_figures(services, research, years, status, codes):
    figures = {YEAR - n: {"ca": ca, "resultat_net": net} for n, (ca, net) in enumerate(years)}
    services.companies = [company(finances=figures)]
    check, facts = await research(finances)
    assert (check.status, set(facts) - {"no_trend", "no_sheet"}) == (status, codes)
    assert ("no_trend" in facts) == (len(years) != 2 and "no_accounts" not in codes)


async def test_ratios_and_altman(services, research):
    services.companies = [company(finances={})]
    items = {"total_assets": 1000, "working_capital": 200, "retained_earnings": 100, "ebit": 50}
    items |= {"equity": 400, "total_liabilities": 600, "revenue": 1500}
    sheet = BalanceSheet(name="b.csv", date="2025-01-01", year=YEAR, items=items)
    _, facts = await research(finances, balance_sheet=sheet)
    # 0.1434 + 0.0847 + 0.15535 + 0.28 + 1.497
    assert facts["z_grey"].values["ratio"] == 2.16
    assert facts["equity_ratio"].values["share"] == 0.4
    del sheet.items["ebit"]
    missing = (await research(finances, balance_sheet=sheet))[1]["z_missing"]
    assert missing.values["items"] == "ebit"
    assert worded(missing, "fr").text.endswith("faute de : résultat d’exploitation.")


@pytest.mark.parametrize(
    ("later", "code"),
    [
        ("Dépôt de l'état des créances", "receivership"),
        ("Jugement de conversion en liquidation judiciaire", "liquidation"),
        ("Jugement de clôture pour insuffisance d'actif", "liquidation"),
        ("Jugement arrêtant le plan de redressement", "recovery_plan"),
        ("Jugement prononçant la résolution du plan et la liquidation judiciaire", "liquidation"),
        ("Jugement de clôture pour extinction du passif", "past_insolvency"),
    ],
)
async def test_the_latest_judgment_decides(services, research, later, code):
    services.notices = [judgment(later, RECENTLY), judgment(OPENING)]
    check, facts = await research(reputation)
    assert check.status == "flagged"
    assert check.points == facts[code].points


async def test_an_unreadable_judgment_still_counts(services, research):
    services.notices = [notice("collective", RECENTLY, jugement="{cut")]
    assert "insolvency" in (await research(reputation))[1]


async def test_half_an_answer_can_flag_but_not_clear(services, research):
    for first, status in ((judgment(OPENING), "flagged"), (notice("dpc", RECENTLY), "not_checked")):
        services.faults["bodacc"] = [
            (200, {}, {"total_count": 2, "results": [first]}),
            (404, {}, ""),
        ]
        check, facts = await research(reputation)
        assert (check.status, "source_down" in facts, "no_insolvency" in facts) == (
            status,
            True,
            False,
        )


async def test_a_cancelled_notice_does_not(services, research):
    earlier = {"nomPublication": "BODACC A", "numeroParution": "20240090", "numeroAnnonce": "12"}
    services.notices = [
        judgment(OPENING, id="A2024009012"),
        judgment(OPENING, RECENTLY, typeavis="annulation", parutionavisprecedent=earlier),
    ]
    assert (await research(reputation))[0].status == "clear"


async def test_each_party_to_a_sale_keeps_its_own_role(services, research):
    both = {"registre": [ALPHA, BETA], "listeprecedentproprietaire": people(BETA)}
    services.notices = [notice("vente", RECENTLY, **both), judgment(OPENING, siren=BETA, **both)]
    buyer, facts = await research(reputation, ALPHA)
    assert (buyer.status, "business_bought" in facts) == ("clear", True)
    assert {"business_sold", "receivership"} <= set((await research(reputation, BETA))[1])


async def test_striking_off_unless_it_moved(services, research):
    services.notices = [notice("radiation", "2020-01-01")]
    assert "struck_off" in (await research(reputation))[1]
    services.notices.append(notice("immatriculation", "2020-01-02"))
    assert (await research(reputation))[0].status == "clear"


@pytest.mark.parametrize(
    ("published", "today", "points"),
    [
        ("2024-08-11", "2025-09-01", 0),
        ("2025-02-01", "2025-09-01", 5),
        ("2024-08-11", "2026-01-01", 10),
    ],
)
async def test_late_accounts(services, research, published, today, points):
    services.notices = [notice("dpc", published, depot={"dateCloture": "2023-12-31"})]
    assert (await research(reputation, today=date.fromisoformat(today)))[0].points == points


async def test_notes(research, write):
    calm = read_notes(write("a.txt", "Aucun litige. No known fraud. A fine process."))
    assert (await research(reputation, notes=[calm]))[0].status == "clear"
    grim = read_notes(write("b.txt", "Bon accueil. Condamnée pour\ntravail dissimulé.", "cp1252"))
    _, facts = await research(reputation, notes=[grim])
    assert facts["adverse_note"].values["quote"] == "Condamnée pour travail dissimulé."


@pytest.mark.parametrize("researcher", RESEARCHERS)
async def test_a_source_that_is_down_is_never_clear(services, research, write, researcher):
    services.break_down("registry")
    services.break_down("bodacc")
    lists = read_sanctions([write("l.csv", "name\nOskvarda\n")])
    check, _ = await research(researcher, lists=lists, notes=[read_notes(write("n", "Good."))])
    assert check.status == "not_checked"


async def test_compliance(services, research, write):
    lists = read_sanctions([write("l.csv", 'name,type\nOskvarda JSC,entity\n"TESTOV, Fictif",P\n')])
    ticked = read_checklist(write("c.md", "- [x] GDPR"))
    assert (await research(compliance, checklist=ticked))[0].status == "not_checked"
    assert (await research(compliance, lists=lists, checklist=ticked))[0].status == "clear"
    auditor = {"denomination": "OSKVARDA", "qualite": "Commissaire aux comptes titulaire"}
    officer = {"nom": "TESTOV", "prenoms": "Fictif Second Third", "qualite": "Gérant"}
    services.companies = [company(dirigeants=[auditor, officer])]
    assert (await research(compliance, lists=lists))[0].points == 50
    services.companies = [company(nom_complet="ALPHA OUTILLAGE (OSKVARDA FRANCE)")]
    assert "sanctions_hit" in (await research(compliance, lists=lists))[1]


async def test_recorded_answers(services, research, samples):
    def load(name):
        return json.loads((samples / "diligence" / name).read_text("utf-8"))

    services.companies = [load(f"registry_{n}.json")["results"][0] for n in ("danone", "ganymede")]
    services.notices = [record["fields"] for record in load("bodacc_ganymede_v1.json")["records"]]
    lists = read_sanctions([samples / "diligence" / "ofac_cons_prim_entities.csv"])

    async def facts_on(siren):
        found = [await research(r, siren, lists=lists, today=date(2026, 6, 1)) for r in RESEARCHERS]
        return [c.status for c, _ in found], {k: v for _, facts in found for k, v in facts.items()}

    statuses, danone = await facts_on("552032534")
    assert statuses == ["clear"] * 4
    assert danone["revenue"].values == {"year": 2024, "amount": 27376000000}
    assert danone["created"].values["day"] == "1955-01-01"
    assert "result_unknown" in danone
    statuses, ganymede = await facts_on("880878145")
    assert statuses == ["flagged", "not_checked", "flagged", "clear"]
    assert ganymede["closed"].values["day"] == "2022-10-22"
    assert ganymede["struck_off"].date == "2022-11-23"
    assert ganymede["confidential"].values["count"] == 2
    assert {"no_insolvency", "accounts_filed"} <= set(ganymede)


SOUND = "Total actif;900000;\nCapitaux propres;300000;\n"


@pytest.mark.parametrize(
    ("rows", "status", "codes"),
    [
        (SOUND, "clear", {"equity_ratio", "no_trend"}),
        ("Total actif;900000;\nAvoir des associés;-1;\n", "not_checked", {"no_equity"}),
        ("Total actif;900000;\nTotal dettes;5;\n", "not_checked", {"equity_derived"}),
        (SOUND + "Total dettes;100000;\n", "not_checked", {"unbalanced"}),
        (SOUND + "Total passif;950000;\n", "not_checked", {"unbalanced"}),
        (SOUND + "Total dettes;500000;\nTotal provisions;100000;\n", "clear", {"gearing"}),
        (SOUND + "Chiffre d'affaires;2500;\n", "not_checked", {"unit_slip_sheet"}),
        ("Total actif;900;\nCapitaux propres;300;\n", "not_checked", {"other_size_assets"}),
        (
            SOUND + "Chiffre d'affaires;2500000;4000000\nRésultat net;-5;-9\n",
            "flagged",
            {"revenue_drop", "loss", "repeated_loss"},
        ),
    ],
)
async def test_accounts_clear_only_when_they_are_understood(research, write, rows, status, codes):
    sheet = read_balance_sheet(write("b.csv", f"Poste;{YEAR};{YEAR - 1}\n{rows}"))
    check, facts = await research(finances, balance_sheet=sheet)
    assert (check.status, codes - set(facts)) == (status, set())
    assert status != "not_checked" or "equity_ratio" not in facts


async def test_another_companys_accounts_are_not_used(research, write):
    text = f"SIREN {BETA};\nPoste;{YEAR}\nTotal actif;900000\nCapitaux propres;-1\n"
    check, facts = await research(finances, balance_sheet=read_balance_sheet(write("b.csv", text)))
    assert (check.status, facts["other_company"].values) == ("not_checked", {"number": BETA})


LIQUIDATION = "Jugement de conversion en liquidation judiciaire"
APPEAL = "Arrêt de la cour d'appel infirmant une décision soumise à publicité"


@pytest.mark.parametrize(
    ("natures", "points", "warning"),
    [
        ([LIQUIDATION, APPEAL], 30, "appeal"),
        ([LIQUIDATION, "Rétractation de jugement sur tierce opposition"], 30, "appeal"),
        ([OPENING, LIQUIDATION, APPEAL], 60, "appeal"),
        ([LIQUIDATION, "Jugement de faillite personnelle", APPEAL], 80, "appeal_unclear"),
        ([LIQUIDATION, APPEAL, LIQUIDATION], 80, None),
        ([OPENING, "Autre jugement et ordonnance"], 60, "other_judgment"),
    ],
)
async def test_appeals(services, research, natures, points, warning):
    services.notices = [judgment(n, f"2024-0{month}-01") for month, n in enumerate(natures, 1)]
    check, _ = await research(reputation)
    assert check.points == points
    assert [fact.code for fact in check.facts if fact.warns] == [warning] * bool(warning)


MASK = "[NON-DIFFUSIBLE]"


@pytest.mark.parametrize(
    ("fields", "gap"),
    [
        (
            {"nom_complet": MASK, "nom_raison_sociale": MASK, "statut_diffusion": "P"},
            "name_withheld",
        ),
        ({"dirigeants": [{"nom": MASK, "prenoms": MASK}]}, "officers_unnamed"),
        ({"dirigeants": [{"nom": "TESTOV"}]}, "officers_unnamed"),
    ],
)
async def test_a_withheld_name_is_not_cleared(services, research, write, fields, gap):
    services.companies = [company(**fields)]
    lists = read_sanctions([write("l.csv", "name\nOskvarda\n")])
    check, facts = await research(compliance, lists=lists)
    assert (check.status, gap in facts, MASK in str(facts)) == ("not_checked", True, False)
