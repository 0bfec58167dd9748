from playwright.async_api import expect

from tests.web.sites import GO, MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop


async def test_a_fictional_supplier_from_live_research_to_the_report(visit, model):
    me = await visit("diligence", scripted=True)
    await expect(me.button("fictional")).to_have_count(4)
    GO.clear()
    await me.button("BRUMAVAL").click()
    researchers = me.page.get_by_role("list", name="Research")
    await expect(researchers).to_contain_text("Registry clear")
    await expect(researchers).to_contain_text("insurance working")
    GO.set()
    report = me.region("Report").last
    await expect(report).to_contain_text("Fictional: this is a demonstration.")
    await expect(report.get_by_role("img", name="Score: 0 out of 100")).to_be_visible()
    await expect(report).to_contain_text("no model was used")

    await me.page.get_by_label("Kind of document").select_option(label="Notes")
    await me.upload("call.txt", f"They were convicted of fraud {MARKUP}.")
    await me.button("Import", exact=True).click()
    await expect(me.region("Documents")).to_contain_text("call.txt")
    await me.button("Run it again").click()
    await expect(report).to_contain_text("when the score was 0")
    await me.page.reload()
    await expect(report.get_by_role("img", name="Score: 10 out of 100")).to_be_visible()
    await expect(report).to_contain_text(MARKUP)
    await expect(report.locator("a")).to_have_count(0)  # its one address is a script
    await me.sees_no_markup()
    name, page = await me.download("Printable report")
    assert name == "000000018.html" and b"FICTIONAL" in page


async def test_a_name_that_two_companies_bear_is_not_guessed(visit):
    me = await visit("diligence", phone=True)
    await me.enter("Fournisseur", "123456789")
    await expect(me.thread.locator(".notice")).to_contain_text("123456789")
    await me.enter("Fournisseur", "twin")
    await expect(me.button("000000067")).to_be_visible()
    await me.wait_for_the_turn()
    await me.button("000000067").tap()
    report = me.region("Rapport")
    await expect(report.get_by_role("heading")).to_have_text(f"TWIN {MARKUP}")
    await expect(report).to_contain_text("Ce rapport est incomplet")
    await expect(report).not_to_contain_text("Fictif")
    await me.fits_the_screen()
    await me.page.get_by_role("link", name="Évaluer un autre fournisseur").tap()
    await expect(me.page.get_by_label("Fournisseur", exact=True)).to_be_empty()


async def test_accounts_are_previewed_corrected_and_removed(visit):
    me = await visit("diligence")
    await me.upload("bilan.csv", "En k€;2025\nTotal actif;900\nAvoir des associés;-5\n")
    preview = me.page.get_by_role("dialog")
    await expect(preview).to_contain_text("€900,000line 2, in k€")
    await expect(preview).to_contain_text("No line of equity was recognised")
    await preview.get_by_label("Equity (€)").fill("-4000")
    await me.page.keyboard.press("Tab")
    await expect(preview).to_contain_text("-€4,000corrected by you")
    await me.button("Import", exact=True).click()
    await me.button("Correct bilan.csv").click()
    await me.page.get_by_label("Equity", exact=True).fill("-5000")
    await me.button("Save the corrections").click()
    await expect(me.page.get_by_role("dialog")).to_have_count(0)
    await me.enter("Supplier", "000000059")
    report = me.region("Report").last
    await expect(report).to_contain_text("Equity is negative: -€5,000")

    await me.page.get_by_role("link", name="Vet another supplier").click()
    await me.enter("Supplier", "000000059")
    await me.button("Remove bilan.csv").click()
    await me.button("Remove", exact=True).click()
    await expect(me.region("Documents")).not_to_contain_text("bilan.csv")
    await me.button("Run it again").click()
    await expect(report).to_contain_text("Flagged before, and not checked this time: Equity")


async def test_the_portfolio_is_imported_vetted_and_shows_what_changed_first(visit):
    me = await visit("diligence", phone=True)
    await me.button("Portefeuille").tap()
    portfolio = me.page.get_by_role("dialog", name="Portefeuille")
    rows = "Nom;SIREN fournisseur;checklist\nA;000000059;a.txt\nB;000000067;\ntwin;;\nC;12;\n"
    file = {"name": "liste.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    await portfolio.locator("[type=file]").set_input_files(file)
    await me.button("Importer ce fichier").tap()
    await expect(portfolio.get_by_role("listitem")).to_have_count(4)
    await me.button("Tous les évaluer").tap()
    await expect(portfolio).to_contain_text("3 sur 3 traités.")
    for told in ("rapport du", "Aucune liste de sanctions", "ne désigne pas", "2 chiffres"):
        await expect(portfolio).to_contain_text(told)

    async with me.client() as client:
        talk = await client.start("diligence")
        (await talk.upload("a.txt", b"Convicted of fraud.", kind="notes")).raise_for_status()
        refiled = await client.patch(
            f"{talk.path}/documents", params={"name": "a.txt"}, json={"supplier": "000000067"}
        )
        assert refiled.status_code == 200
        assert (await client.post("/apps/diligence/lists/fr/update")).status_code == 403
    await me.button("Tous les évaluer").tap()
    changed = me.region("Ce qui a changé")
    await expect(changed).to_contain_text("aggravé")
    await expect(changed).to_contain_text("000000067")
    await me.fits_the_screen()
    await me.sees_no_markup()
    await changed.get_by_role("link").tap()
    await expect(me.region("Rapport").last).to_contain_text("Convicted of fraud")
