import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from filrouge.apps.diligence.facts import Fact, Findings, fact
from filrouge.apps.diligence.history import compare
from filrouge.apps.diligence.render import to_html, to_markdown
from filrouge.apps.diligence.report import Identity, Report, Summary
from filrouge.apps.diligence.review import misadvice, objections, omissions
from filrouge.apps.diligence.scoring import WEIGHTS, assess
from filrouge.apps.diligence.wording import worded

SUPPLIER = Identity(name="3M ALPHA", siren="000000109", siret=None)
REVENUE = fact("revenue", "register", "2025-05-17", year=2024, amount=27_376_000_000)
DROP = fact("revenue_drop", "register", "2025-05-17", earlier=2023, amount=4e10, share=-0.316)
DOWN = fact("source_down", "bodacc", "2025-06-01", service="bodacc", reason="timeout")


def report(*facts, gaps=(), lang="en", summary="Text.", supplier=SUPPLIER):
    findings = Findings(
        facts=[worded(f, lang) for f in facts], gaps=[worded(g, lang) for g in gaps]
    )
    return Report(
        **dict(assess({"finances": findings})),
        date="2025-06-01",
        supplier=supplier,
        lang=lang,
        fictional=False,
        summary=Summary(text=summary, origin="template"),
        changes=None,
        session_id="s",
    )


def test_every_point_belongs_to_a_fact_and_the_score_is_capped():
    missing = [fact("item_missing", "c.csv", "", item=str(n)) for n in range(6)]
    made = report(fact("closed", "register", "", day="?"), fact("struck_off", "", ""), *missing)
    assert [f.points for f in made.checks["finances"].facts] == [60, 50, 5, 5, 5, 5, 0, 0]
    assert (made.risk.score, made.risk.points, made.risk.band) == (100, 130, "critical")


@pytest.mark.parametrize("check", ["registry", "reputation"])
def test_without_a_main_source_the_band_is_not_low(check):
    assert assess({check: Findings(gaps=[DOWN, DOWN])}).risk.band == "medium"


def test_the_documented_weights_are_the_real_ones():
    page = (Path(__file__).parents[3] / "docs" / "diligence.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| (\d+) \|", page)
    assert {code: int(points) for code, points in rows} == WEIGHTS


@pytest.mark.parametrize("render", [to_markdown, to_html])
def test_a_report_leads_with_what_was_not_checked(render):
    text = render(report(REVENUE, DROP, gaps=[DOWN]))
    assert text.index("BODACC gave no usable answer") < text.index("Risk: 20/100")
    assert "€27,376,000,000" in text
    assert "2025-05-17" in text
    assert "27\xa0376\xa0000\xa0000\xa0€" in render(report(REVENUE, lang="fr"))


@pytest.mark.parametrize(
    "text", ["<script>x</script> | ![a](http://x) **b** \x1b[2J &#27;", "# a\n\n- b\n\n1. c\n\n---"]
)
def test_outside_text_stays_text(text):
    link = Fact(text=text, source=text, date=text, url="javascript:alert(1)")
    made = report(link, summary=text, supplier=Identity(name=text, siren=None, siret=None))
    markdown = MarkdownIt().enable("table").render(to_markdown(made))
    for page in (markdown, to_html(made)):
        assert not re.search("<script|<img|<a |<li|<hr|\x1b|<strong>b", page)
    assert markdown.count("<h1") == 1


@pytest.mark.parametrize(
    ("lang", "draft", "wrong"),
    [
        ("en", "3M Alpha scores 10/100, low risk. 2024 revenue: €27,376,000,000.", None),
        ("en", "10 out of 100. Revenue of **EUR 27.4 billion** fell 32% (17 May 2025).", None),
        ("fr", "Note : 10/100. 27,4 milliards d’euros, en baisse de 31,6 % le 17/05/2025.", None),
        ("fr", "10 sur 100 ; SIREN 000000109 ; 27 376 000 000 €.", None),
        ("en", "A fine supplier.", "State the score"),
        ("en", "It scores 0/100.", "not 0"),
        ("en", "10/100, though its real score is 0.", "not 0"),
        ("en", "10/100: high risk.", "not high"),
        ("fr", "10/100 : risque élevé.", "non élevé"),
        ("en", "10/100. Revenue: €27.4 million.", "27.4 million"),
        ("en", "10/100. Revenue: $27,376,000,000.", "$27"),
        ("en", "10/100. Revenue fell 10%.", "10%"),
        ("en", "10/100. Revenue for 2022.", "2022"),
        ("en", "10/100, on May 18, 2025.", "2025-05-18"),
    ],
)
def test_figures_are_checked(lang, draft, wrong):
    found = objections(draft, SUPPLIER, report(REVENUE, DROP, lang=lang), lang)
    assert wrong in " ".join(found) if wrong else found == []


def test_changes_ignore_language_and_outages():
    before = report(REVENUE, DROP, lang="fr")
    assert compare(before, report(REVENUE, DROP), "en").added == []
    assert "fell" in compare(before, report(REVENUE), "en").removed[0].text
    blind = compare(before, report(gaps=[DOWN]), "en")
    assert (blind.removed, blind.statuses["finances"].after) == ([], "not_checked")


def test_a_need_that_nothing_accounts_for_is_a_gap():
    findings = Findings(needs=["policy", "claims"], optional=["broker"])
    findings.read("policy", "Our files", "2025-01-01", [Fact(text="Insured.")])
    check = assess({"insurance": findings}).checks["insurance"]
    assert (check.status, check.points) == ("not_checked", 10)
    assert [need.state for need in check.needs] == ["read", "not_read", "not_given"]
    findings.read("claims", "Our files")
    assert assess({"insurance": findings}).checks["insurance"].status == "clear"


@pytest.mark.parametrize(
    ("draft", "wrong"),
    [
        ("It is in receivership, and BODACC was not read to the end.", None),
        ("It is in receivership. No sanction is known, and finances were not checked.", None),
        ("It is in receivership.", "was not checked"),
        ("A sound supplier, though BODACC was not read.", "Mention this"),
        ("It is in receivership and under sanctions. BODACC was not read.", "sanction"),
    ],
)
def test_a_draft_leaves_out_nothing_grave(draft, wrong):
    found = omissions(draft, report(fact("receivership", "", "", nature="J"), gaps=[DOWN]), "en")
    assert wrong in " ".join(found) if wrong else found == []


@pytest.mark.parametrize(
    ("draft", "wrong"),
    [
        ("It shows a sign of distress. Do not sign. {}", None),
        ("Proceed only with care. {}", None),
        ("It is in receivership.", "End with this advice"),
        ("A reliable supplier. {}", "reliable"),
        ("{} You can sign today.", "sign"),
        ("The supplier advises this. {}", "not the supplier's"),
    ],
)
def test_a_draft_gives_the_reports_advice_and_no_other(draft, wrong):
    advice = "Do not commit without guarantees and a second source of supply."
    found = misadvice(draft.format(advice), report(fact("receivership", "", "", nature="J")), "en")
    assert wrong in " ".join(found) if wrong else found == []


def test_an_earlier_versions_unapproved_draft_becomes_an_annex():
    stored = report(REVENUE).model_dump()
    stored["summary"] = {"text": "N/100 0 0", "origin": "model", "approved": False}
    text = to_markdown(Report.model_validate(stored))
    assert text.index("scores 0/100") < text.index("## Annex") < text.index("N/100")
