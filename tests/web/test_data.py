from playwright.async_api import expect

from tests.apps.data.workbooks import workbook
from tests.web.sites import MARKUP
from tests.web.visitor import in_shared_loop

pytestmark = in_shared_loop

SALES = (
    f"region;<b>bold</b>;day\nnorth;10,5;01/02/2024\n{MARKUP};32;03/04/2024\nnorth;5;05/06/2024\n"
)


async def test_a_file_is_profiled_queried_and_plotted(visit):
    me = await visit("data")
    await me.upload("Ventes été.csv", SALES)
    await me.page.get_by_label("Date order").select_option(label="Day first")
    await me.button("Import", exact=True).click()
    profile = me.region("Profile of Ventes été.csv").last
    await expect(profile.get_by_role("definition")).to_have_text(["3", "3", "9", "0"])
    await expect(profile.get_by_role("row", name="bold").first).to_contain_text("47.5")
    await expect(profile.get_by_role("row", name="day")).to_contain_text("2024-06-05")

    await me.button("SQL").click()
    sql = me.page.get_by_label("SQL query")
    await sql.fill("SELECT nothing_here FROM ventes_ete")
    await me.button("Run").click()
    await expect(me.thread.locator(".query .notice")).to_contain_text("nothing_here")
    await sql.fill("SELECT min(region), 9007199254740993, NULL FROM ventes_ete")
    await sql.press("Control+Enter")
    cells = me.thread.locator(".query").get_by_role("cell")
    await expect(cells).to_have_text([MARKUP, "9007199254740993", "NULL"])

    await me.button("Plot").click()
    await me.button("Draw").click()
    image = me.page.get_by_role("img", name="Bars: rows by region")
    await expect(image).to_have_js_property("naturalWidth", 990)
    await me.page.set_viewport_size({"width": 360, "height": 700})
    await me.page.reload()
    await expect(image).to_have_js_property("naturalWidth", 990)
    await me.fits_the_screen()
    await me.sees_no_markup()
    assert (await me.download("Save the image"))[1].startswith(b"\x89PNG")


async def test_two_sheets_are_joined_saved_and_removed(visit):
    me = await visit("data")
    sales = [["year", "amount", "units"], [2022, 2395061.68, 1], [2023, 2395061.69, 1]]
    book = workbook(Sales=[*sales, [2023, None, 2]], Rates=[["year", "rate"], [2022, 2]])
    file = {"name": "book.xlsx", "mimeType": "application/zip", "buffer": book}
    await me.page.locator("[type=file]").set_input_files(file)
    await me.button("Import", exact=True).click()
    profile = me.region("Profile of book.xlsx")
    year, amount, units = (profile.get_by_role("row", name=name).first for name in sales[0])
    await expect(year).to_contain_text("20222023")
    await expect(amount).to_contain_text("2,395,061.685")
    await expect(units).to_contain_text("≈1.333333")
    await expect(profile.get_by_role("row", name="year ~ units")).to_contain_text("0.5")

    await me.button("Open the sheet Rates").click()
    await expect(me.region("Profile of book.xlsx [Rates]")).to_be_visible()
    await me.button("SQL").click()
    sql = me.page.get_by_label("SQL query")
    await sql.fill("SELECT amount * rate AS due FROM book JOIN book_rates USING (year), range(101)")
    await sql.press("Control+Enter")
    name, content = await me.download("Save the whole result as CSV")
    assert (name, content.decode("utf-8-sig")) == ("result.csv", "due\n" + "4790123.36\n" * 101)

    await me.button("Remove book.xlsx [Rates]").click()
    await me.button("Remove", exact=True).click()
    await expect(me.region("Datasets").get_by_role("listitem")).to_have_count(1)
