"""The application in examples/books, installed as anyone's would be."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.server.processes import filrouge_server
from tests.web.visitor import Visitor, in_shared_loop

EXAMPLE = Path(__file__).parents[2] / "examples/books"


@pytest.fixture
def site_packages(tmp_path):
    flags = "--quiet --no-index --no-deps --no-build-isolation --disable-pip-version-check"
    pip = [sys.executable, "-m", "pip", "install", *flags.split()]
    subprocess.run([*pip, "--target", tmp_path / "site", EXAMPLE], check=True)
    return tmp_path / "site"


@in_shared_loop
async def test_it_has_a_command_a_view_and_rows_that_are_exported_and_erased(site_packages, tabs):
    env = {"PYTHONPATH": str(site_packages), "FILROUGE_DB": "books.db"}

    def filrouge(*arguments):
        command = [sys.executable, "-m", "filrouge", *arguments]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "Keep a reading list." in filrouge("--help")
    assert filrouge("books", "--user", "ada", "Emma") == "Emma\n"
    token = filrouge("token", "create", "ada").strip()

    with filrouge_server("books.db", "--only", "books", "--only", "shop", env=env) as server:
        async with Visitor(tabs[0], await server.ready(), "ada", token) as me:
            await me.page.goto(f"{server.url}/#token={token}")
            await expect(me.page.locator(".tiles h2")).to_have_text(["Shop", "Reading list"])
            await me.page.get_by_role("main").get_by_role("link", name="Reading list").click()
            books = me.region("Your books").get_by_role("listitem")
            await expect(books).to_have_text(["Emma"])
            await expect(books).to_have_css("font-style", "italic")
            await me.enter("Title", "Germinal")
            await expect(books).to_have_text(["Emma", "Germinal"])
            await me.upload("livres.csv", "Auteur;Ouvrage\nVoltaire;Candide\n")
            preview = me.page.get_by_role("dialog")
            await expect(preview.get_by_role("alert")).to_contain_text("'Auteur', 'Ouvrage'")
            await preview.get_by_label("Auteur").select_option(label="Title")
            await expect(preview.get_by_role("cell")).to_have_text(["Voltaire"])
            await preview.get_by_label("Ouvrage").select_option(label="Title")
            await expect(preview).to_contain_text("Columns not used: Auteur.")
            await preview.get_by_role("button", name="Import", exact=True).click()
            await expect(books).to_have_text(["Candide", "Emma", "Germinal"])
            async with me.client() as client:
                assert (await client.get("/apps/books/users/bob/titles")).status_code == 403

            # A view that cannot load costs its own application the view, and nothing else.
            (site_packages / "filrouge_books/web/index.js").write_text("export default {")
            await me.page.reload()
            await expect(me.alert).to_contain_text("could not be loaded")
            await expect(me.page.locator("nav .apps a")).to_have_text(["Shop", "books"])

    (export,) = json.loads(filrouge("user", "export", "ada", "--app", "books"))["apps"]
    titles = sorted(row["title"] for row in export["tables"]["books_titles"])
    assert titles == ["Candide", "Emma", "Germinal"]
    assert [file["name"] for file in export["tables"]["server_files"]] == ["livres.csv"]
    assert json.loads(filrouge("copy", "copy.db", "--json"))["rows"]["books_titles"] == 3
    assert "3 books_titles rows" in filrouge("user", "erase", "ada", "--yes")
    assert b"Germinal" not in Path("books.db").read_bytes()
