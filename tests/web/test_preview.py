from playwright.async_api import expect

from tests.web.sites import MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop


def files(**contents):
    return [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        for name, text in contents.items()
    ]


async def test_each_file_is_corrected_alone_before_it_is_stored(visit):
    me = await visit("data")
    dialog, accept = me.page.get_by_role("dialog"), me.button("Import", exact=True)
    await me.page.locator("[type=file]").set_input_files(
        files(
            empty="",
            big="x" * 200_000,
            first=f"item;weight;lot\n{MARKUP[:10]};1.234;7\nb;2.500;8\n",
            second="item,weight\na,1.234\n",
        )
    )
    await expect(dialog.get_by_role("alert")).to_have_text("empty.csv is empty.")
    await expect(accept).to_be_disabled()
    await me.button("Do not import").click()

    await expect(dialog).to_contain_text("1.234 is ambiguous. To change this, see below: Decimal")
    await dialog.get_by_label("Decimal mark").select_option(label="Comma")
    await expect(dialog.get_by_role("cell").nth(1)).to_have_text("1234")
    await dialog.get_by_label("lot").select_option(label="text")
    await dialog.get_by_label("Lines to leave out").fill("3")
    await me.page.keyboard.press("Tab")
    await expect(dialog.get_by_role("cell")).to_have_text([MARKUP[:10], "1234", "7"])
    assert (
        await me.server.store._engine.db.fetch(
            "SELECT 1 FROM server_files WHERE name = 'first.csv'"
        )
        == []
    )
    await accept.click()

    await expect(dialog.get_by_role("cell")).to_have_text(["a", "1.234"])
    await accept.click()
    first, second = me.region("Profile of first.csv"), me.region("Profile of second.csv")
    await expect(first.get_by_role("row", name="weight").first).to_contain_text("1234")
    await expect(first.get_by_role("row", name="lot")).to_contain_text("text")
    await expect(second.get_by_role("row", name="weight").first).to_contain_text("1.234")
    await expect(me.page.get_by_text("empty.csv was not imported.")).to_be_visible()
    await expect(me.page.get_by_text("That is too large: 200")).to_be_visible()


async def test_a_refusal_is_in_french_and_its_advice_works_on_a_phone(visit):
    me = await visit("data", phone=True)
    dialog = me.page.get_by_role("dialog")
    await me.upload("tailles.csv", "taille;poids\nA;170;65\nB;182;80\n")
    alert = dialog.get_by_role("alert")
    await expect(alert).to_contain_text("3 cellules sous 2 en-têtes")
    await expect(alert).not_to_contain_text("--")
    await me.fits_the_screen()
    await dialog.get_by_label("Première colonne sans en-tête").select_option(label="Oui")
    await expect(dialog.get_by_role("cell")).to_have_text(["A", "170", "65", "B", "182", "80"])
    await me.button("Importer ce fichier").click()
    await expect(me.thread.get_by_role("row", name="taille").first).to_contain_text("352")
