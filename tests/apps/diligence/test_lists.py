import json
from datetime import date

import httpx
import openpyxl
import pytest

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.sanctions import read_list, read_sanctions
from filrouge.apps.diligence.publishers import PUBLISHERS
from filrouge.apps.diligence.researchers.compliance import compliance
from filrouge.apps.diligence.screening import Screen
from tests.apps.diligence.services import ALPHA

# Each lists the person Fictif Testov, a company with the alias Alpha Outillage, and a ship.
FRENCH = [
    {
        "IdRegistre": name,
        "Nature": nature,
        "Nom": name,
        "RegistreDetail": [{"TypeChamp": key.upper(), "Valeur": [{key: value}]}],
    }
    for nature, name, key, value in [
        ("Personne physique", "TESTOV", "Prenom", "Fictif"),
        ("Personne morale", "OSKVARDA", "Alias", "Alpha Outillage"),
        ("Navire", "ZORVATEK", "Motifs", "None."),
    ]
]
OFFICIAL = {
    "fr": json.dumps(
        {"Publications": {"DatePublication": "2025-02-01T10:00:00", "PublicationDetail": FRENCH}}
    ),
    "un": """<?xml version="1.0"?><CONSOLIDATED_LIST dateGenerated="2025-02-01T08:00:00Z">
<INDIVIDUALS><INDIVIDUAL><DATAID>1</DATAID><FIRST_NAME>FICTIF</FIRST_NAME>
<SECOND_NAME>TESTOV</SECOND_NAME></INDIVIDUAL></INDIVIDUALS><ENTITIES><ENTITY><DATAID>2</DATAID>
<FIRST_NAME>OSKVARDA</FIRST_NAME><ENTITY_ALIAS><ALIAS_NAME>Alpha Outillage</ALIAS_NAME>
</ENTITY_ALIAS></ENTITY></ENTITIES></CONSOLIDATED_LIST>""",
    "uk": """<Designations><DateGenerated>01/02/2025</DateGenerated><Designation>
<UniqueID>1</UniqueID><Names><Name><Name1>Fictif</Name1><Name6>TESTOV</Name6></Name></Names>
</Designation><Designation><UniqueID>2</UniqueID><Names><Name><Name6>OSKVARDA</Name6></Name>
<Name><Name6>Alpha Outillage</Name6></Name></Names></Designation></Designations>""",
    "eu": "fileGenerationDate;Entity_LogicalId;NameAlias_LastName;NameAlias_FirstName;"
    "NameAlias_WholeName;NameAlias_Function\n01/02/2025;1;Testov;Fictif;;Minister\n"
    "01/02/2025;2;;;Oskvarda;\n01/02/2025;2;;;Alpha Outillage;\n",
    "us": "_id,source,type,name,federal_register_notice,standard_order,vessel_owner,alt_names\n"
    'a,SDN,Individual,"TESTOV, Fictif",,Yes,,\nb,EL,,Oskvarda,1 FR 2,,,OKV; Alpha Outillage\n'
    "c,SDN,Vessel,ZORVATEK,,,Somebody,\n",
}
OTHERS = {
    "uk.csv": "Report Date: 01-Feb-2025\nUnique ID,Name 6,Name 1,Name type,Regime Name,"
    "Designation Type\nA,TESTOV,Fictif,Primary Name,R,Individual\nB,OSKVARDA,,Primary Name,R,"
    "Entity\nB,Alpha Outillage,,Alias,R,Entity\nC,ZORVATEK,,Primary Name,R,Ship\n",
    "sdn.xml": '<sdnList xmlns="x"><publshInformation><Publish_Date>02/01/2025</Publish_Date>'
    "</publshInformation><sdnEntry><uid>1</uid><firstName>Fictif</firstName><lastName>TESTOV"
    "</lastName></sdnEntry><sdnEntry><uid>2</uid><lastName>OSKVARDA</lastName><akaList><aka>"
    "<lastName>Alpha Outillage</lastName></aka></akaList></sdnEntry></sdnList>",
    "eu.xml": '<export generationDate="2025-02-01"><sanctionEntity logicalId="1"><nameAlias '
    'wholeName="Fictif Testov"/></sanctionEntity><sanctionEntity logicalId="2"><nameAlias '
    'wholeName="Alpha Outillage"/></sanctionEntity></export>',
    "us.json": json.dumps(
        {
            "sources_used": [],
            "search_performed_at": "2025-02-01T00:00:00",
            "results": [
                {"id": "a", "name": "TESTOV, Fictif"},
                {"id": "b", "name": "Oskvarda", "alt_names": ["Alpha Outillage"]},
            ],
        }
    ),
    "own.csv": "Liste au 2025-02-01\nId;Nature;Nom;Prénom;Alias 1;Ancien nom;Pays\n"
    "1;Personne physique;Testov;Fictif;;;FR\n2;;Oskvarda;;OKV;OKV Group, Alpha Outillage;FR\n",
}


@pytest.mark.parametrize("name", [*OFFICIAL, *OTHERS])
def test_every_layout_gives_its_people_its_aliases_and_its_date(write, name):
    (source,) = read_sanctions([write(name, (OFFICIAL | OTHERS)[name])])
    screen = Screen([source])
    assert screen.search("FICTIF TESTOV", person=True) and screen.search("ALPHA OUTILLAGE")
    assert (screen.search("ZORVATEK"), source.unread) == ([], [])
    assert source.date == ("" if name == "us" else "2025-02-01")


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        ("name,filiales\nOskvarda,Alpha Outillage\n", "unused_column"),
        ("name,\nOskvarda,Alpha Outillage\n", "unused_column"),
        ("name,type\nTestov,person\n", "surnames_alone"),
        ("name\nOskvarda\n阿尔法\n", "other_script"),
        ("id,name,country\n1,Oskvarda,FR\n2,,FR\n", "nameless_entries"),
    ],
)
async def test_a_list_that_is_partly_understood_clears_nobody(research, write, text, gap):
    check, facts = await research(compliance, lists=read_sanctions([write("l.csv", text)]))
    assert (check.status, gap in facts) == ("not_checked", True)


def test_every_sheet_is_read_or_reported(tmp_path):
    book = openpyxl.Workbook()
    for title, header in (("People", "name"), ("Companies", "company"), ("More", "who")):
        sheet = book.create_sheet(title)
        sheet.append([header])
        sheet.append([f"Oskvarda {title}"])
    book.save(tmp_path / "l.xlsx")
    source, _ = read_list(tmp_path / "l.xlsx")
    assert (len(source.entries), [gap.values["at"] for gap in source.unread]) == (2, ["More"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [(OFFICIAL["un"][:-30], "cut short"), ('{"a": 1}', "not laid out"), ("a,b\n1,2\n", "'a', 'b'")],
)
def test_a_refusal_names_its_cause(write, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_list(write("list", text))


def test_lists_are_kept_for_every_dossier(diligence, services, write):
    def compliance_of(user):
        report = json.loads(diligence("run", ALPHA, "--json", "--user", user).stdout)
        check = report["checks"]["compliance"]
        return check["status"], {(f["code"], f["date"]) for f in check["facts"] if f["warns"]}

    def serve(key, text, **headers):
        services.files[httpx.URL(PUBLISHERS[key].url).path] = (200, headers, text)

    own = write("own.csv", "name,filiales\nOskvarda,Zorvatek\n")
    assert "may hold names" in diligence("lists", "add", own).stdout
    assert compliance_of("ada") == ("not_checked", {("list_undated", "")})
    diligence("lists", "add", own, "--ignore-column", "filiales", "--date", date.today())
    assert compliance_of("bob") == ("clear", set())

    for key, text in OFFICIAL.items():
        serve(key, text, **{"Last-Modified": "Sat, 01 Feb 2025 00:00:00 GMT"})
    diligence("lists", "update")
    assert compliance_of("ada") == ("flagged", {("list_old", "2025-02-01")})
    kept = diligence("lists", "show", "--json").stdout
    assert [each["date"] for each in json.loads(kept)["lists"]].count("2025-02-01") == 5
    services.files.clear()
    serve("fr", "<html><body>Maintenance</body></html>")
    serve("us", "name\nSomebody\n")
    failed = diligence("lists", "update", exit_code=1).stderr
    assert all(cause in failed for cause in ("web page", "HTTP 404", "not in that list's layout"))
    assert diligence("lists", "show", "--json").stdout == kept
    diligence("lists", "remove", "fr")
    assert "Trésor" not in diligence("lists", "show").stdout
