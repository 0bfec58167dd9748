"""The manual's examples run, its links lead somewhere, and its reference is current."""

import ast
import inspect
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from filrouge.testing import ScriptedModel, assert_remembers
from tests.docs.cli_reference import reference
from tests.server.agents_in_code import Counter
from tests.server.serving import site

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


async def run_as_a_notebook(page):
    names = {"__name__": "notebook"}
    for cell in examples(page):
        result = eval(compile(cell, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            await result
    return names


def test_the_readme_example_remembers_from_one_run_to_the_next():
    (example,) = examples("README.md")
    for cart in ["tea"], ["tea", "tea"]:
        done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True)
        assert done.stdout == f"{ {'user:cart': cart} }\n", done.stderr


async def test_the_guide(monkeypatch, capsys, conversation):
    monkeypatch.setattr("filrouge.models.default_model", lambda: ScriptedModel(respond="Hello."))
    names = await run_as_a_notebook("docs/guide.md")
    assert_remembers(names["helper"].model, "called Pixel")
    assert "user_per_day 1 " in capsys.readouterr().out
    await names["test_it_remembers_in_one_conversation_only"](conversation)


async def test_the_api_reference():
    assert (await run_as_a_notebook("docs/api.md"))["NOTES"].name == "notes"


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text("utf-8") == reference(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


async def test_the_uploads_and_the_route_of_write_an_application(sqlite_url):
    names = await run_as_a_notebook("docs/write-an-application.md")
    served = replace(Counter().served, routes=names["router"], uploads=names["Reviews"])
    async with site(sqlite_url, served) as server:
        talk = await (await server.client("ada")).start("counter", {"favourite": "Emma"})
        assert (await talk.get("/favourite")).json() == "Emma"
        assert (await talk.post("/favourite")).headers["allow"] == "GET"
        assert (await talk.upload("a.txt", b"A fine book.")).json()["profile"] == {"words": 3}
        assert (await talk.upload("b.txt", b"word " * 5001)).status_code == 400
        assert (await talk.state())["reviews"] == {"a.txt": 3}
        assert (await talk.get("/artifacts")).json() == ["a.txt"]
