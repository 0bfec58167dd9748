"""What is exported must keep working, so a change here is a decision."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import filrouge
from filrouge.cli import COMMANDS, cli

ERRORS = (
    "BudgetExceeded ConfigurationError ConversationBusy FilrougeError InvalidInput InvalidState"
    " MissingExtra ModelUnavailable StateConflict StoreUnavailable TurnTimeout"
)
OTHERS = "Application Budget ConversationRunner Key StateGuard Store Turn atomic run_agent_turn"


def test_exports():
    assert filrouge.__all__ == sorted(f"{ERRORS} {OTHERS}".split())
    assert all(getattr(filrouge, name).__doc__ for name in filrouge.__all__)
    assert all(issubclass(getattr(filrouge, n), filrouge.FilrougeError) for n in ERRORS.split())


def test_help_does_not_import_adk():
    command = [sys.executable, "-X", "importtime", "-m", "filrouge", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "tutor" in done.stdout
    assert "google" not in done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(name):
    assert CliRunner().invoke(cli, [name, "--help"]).exit_code == 0


def test_apps_use_only_the_public_surface():
    for path in (Path(filrouge.__file__).parent / "apps").rglob("*.py"):
        used = set(
            re.findall(r"^\s*(?:from|import) filrouge\.(\w+)", path.read_text("utf-8"), re.M)
        )
        assert used <= {"apps", "kit", "errors", "models", "sql", "adk_services"}, path
