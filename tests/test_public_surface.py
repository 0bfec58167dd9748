"""What is exported must keep working, so a change here is a decision."""

import ast
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from google.adk.cli.utils.agent_loader import AgentLoader

import filrouge
from filrouge.cli import cli

ROOT = Path(__file__).parents[1]
SOURCE = Path(filrouge.__file__).parent
ERRORS = (
    "BudgetExceeded ConfigurationError ConversationBusy FilrougeError InvalidInput InvalidState"
    " MissingExtra ModelUnavailable StateConflict StoreUnavailable TurnTimeout"
)
RESULTS = "Conflict KeyChange ModelCall Pending Quotation ToolCall Usage"
OTHERS = (
    "Application Budget ConversationRunner HandOver Key MemoryService Recall StateGuard Store Turn"
    " atomic editable run_agent_turn"
)


def test_exports():
    assert filrouge.__all__ == sorted(f"{ERRORS} {RESULTS} {OTHERS}".split())
    assert all(getattr(filrouge, name).__doc__ for name in filrouge.__all__)
    assert all(issubclass(getattr(filrouge, n), filrouge.FilrougeError) for n in ERRORS.split())


def test_help_does_not_import_adk():
    command = [sys.executable, "-X", "importtime", "-m", "filrouge", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "tutor" in done.stdout
    imported = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.split("\n")
    }
    assert "click" in imported
    assert not imported & {"google", "fastapi", "pydantic", "rich", "openpyxl", "duckdb"}


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_listed_command_exists(name):
    assert CliRunner().invoke(cli, [name, "--help"]).exit_code == 0


def imports_in(source):
    """Each filrouge name that is imported, or given as "module:name", with its module."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = f"filrouge.<relative>.{node.module}" if node.level else node.module
            found = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and re.fullmatch(r"[\w.]+:\w+", str(node.value)):
            found = [node.value.replace(":", ".")]
        else:
            continue
        yield from (name for name in found if name.startswith("filrouge."))


def out_of_bounds(source, application):
    """What one of the four imports beyond its own package, the kit and the public API."""
    packages = [f"apps.{application}", "kit", "errors", "models", "sql", *filrouge.__all__]
    allowed = tuple(f"filrouge.{package}." for package in packages)
    return [name for name in imports_in(source) if not f"{name}.".startswith(allowed)]


@pytest.mark.parametrize("name", ["tutor", "shop", "diligence", "data"])
def test_an_application_imports_no_other_and_no_internal_module(name):
    sources = [path.read_text("utf-8") for path in (SOURCE / "apps" / name).rglob("*.py")]
    assert sources and [found for text in sources for found in out_of_bounds(text, name)] == []


@pytest.mark.parametrize(
    "source",
    [
        "from filrouge.apps.tutor.bank import add_file",
        "from filrouge.apps import shop, tutor",
        "from ..tutor import bank",
        "def late():\n    import filrouge.store.engine",
        "from filrouge import server",
        "schema = 'filrouge.apps.tutor.schema:TUTOR'",
    ],
)
def test_such_an_import_would_be_seen(source):
    assert len(out_of_bounds(source, "shop")) == 1


def test_the_example_application_uses_only_names_of_the_api_page():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    listed = {
        f"{module}.{name}"
        for module, names in re.findall(r"^\| `(filrouge[\w.]+)` \|(.*)", page, re.M)
        for name in re.findall(r"`(\w+)", names)
    }
    assert all(pkgutil.resolve_name(name) is not None for name in listed if "NAME" not in name)
    for module in map(import_module, ("filrouge", "filrouge.sql", "filrouge.models")):
        listed |= {f"{module.__name__}.{name}" for name in module.__all__}
    paths = (ROOT / "examples/books").rglob("*.py")
    used = {name for path in paths for name in imports_in(path.read_text("utf-8"))}
    assert "filrouge.kit.server.Uploads" in used and used - listed == set()


def test_the_command_and_the_server_name_no_application():
    names = re.compile(
        r"\b(tutor|shop|diligence|analyst|sanctions)|(?<!Data\":{)['\"/]data['\"/]", re.I
    )
    found = [path for part in ("cli", "server") for path in (SOURCE / part).rglob("*")]
    files = [path for path in found if path.parent.name != "vendor"]
    texts = {p: p.read_text("utf-8") for p in files if p.suffix in (".py", ".js", ".css", ".html")}
    assert [path.name for path, text in texts.items() if names.search(text)] == []


def test_adk_lists_the_four_agents_and_nothing_else():
    listed = AgentLoader(str(SOURCE / "apps")).list_agents()
    assert listed == ["data", "diligence", "shop", "tutor"]
