"""The manual's examples run, its links lead somewhere, and its reference is current."""

import ast
import asyncio
import inspect
import re
import socket
import subprocess
import sys
import textwrap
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
    found = re.findall(
        r"^( *)```py(?:thon)?\n(.*?)^\1```", (ROOT / page).read_text("utf-8"), re.M | re.S
    )
    return [textwrap.dedent(code) for _, code in found]


async def run_as_a_notebook(page):
    """The names that a page's examples leave. A scripted model takes the place of the user's."""
    return await asyncio.to_thread(run_cells, page)


def run_cells(page):
    names = {"__name__": "notebook", "scripted": lambda: ScriptedModel(respond="Hello.")}
    # A loop of its own, which stands still while an example calls `asyncio.run`.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as loop:
        for example in examples(page):
            cell = example.replace("default_model()", "scripted()")
            result = eval(compile(cell, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            if inspect.iscoroutine(result):
                loop.run(result)
    return names


@pytest.fixture(autouse=True)
def no_outside_service(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in "FILROUGE_REGISTRY_URL", "FILROUGE_BODACC_URL":
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
async def test_the_examples_run(page):
    await run_as_a_notebook(page)


def test_the_readme_example_remembers_from_one_run_to_the_next():
    (example,) = examples("README.md")
    for cart in ["tea"], ["tea", "tea"]:
        done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True)
        assert done.stdout == f"{ {'user:cart': cart} }\n", done.stderr


def test_the_guide_starts_with_no_key():
    script = "async def main():\n" + textwrap.indent(examples("docs/guide.md")[0], "    ")
    script += "import asyncio\nasyncio.run(main())"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{'notes': ['My cat is called Pixel.']}\n", "")


async def test_the_guide(capsys, conversation):
    names = await run_as_a_notebook("docs/guide.md")
    assert_remembers(names["helper"].model, "called Pixel")
    assert "user_per_day 1 " in capsys.readouterr().out
    await names["test_it_remembers_in_one_conversation_only"](conversation)


async def test_the_api_reference():
    assert (await run_as_a_notebook("docs/api.md"))["NOTES"].name == "notes"


async def test_the_analyst_example_draws_a_histogram(monkeypatch, tmp_path):
    monkeypatch.setenv("FILROUGE_CACHE", str(tmp_path / "cache"))
    Path("sizes.csv").write_text("size\n1\n2\n2\n5\n")
    names = await run_as_a_notebook("docs/data.md")
    assert (await names["histogram"]("sizes.csv", "size")).startswith(b"\x89PNG")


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
