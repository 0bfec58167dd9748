"""The `filrouge` command. A subcommand is an application's, or the `command` of a module here."""

import logging
import os
import sys
import warnings
from importlib import import_module

import click

from filrouge import application
from filrouge.errors import ConfigurationError, FilrougeError

# The summaries are here so that `filrouge --help` imports no subcommand.
COMMANDS = {
    "chat": "Talk to any agent folder.",
    "model": "Show the model in force, and try a tool call.",
    "init": "Write a new agent folder.",
    "check": "Find state mistakes in an agent without running it.",
    "serve": "Serve agents over HTTP, with a web page.",
    "token": "Create, list and revoke access tokens.",
    "sessions": "List, show and search conversations.",
    "memory": "Search a user's memory, index it, and keep things out of it.",
    "state": "Show, trace and edit state.",
    "usage": "Show token usage by user and day.",
    "user": "Export or erase one user's data.",
    "prune": "Delete old conversations.",
    "backup": "Copy a live SQLite store.",
    "copy": "Copy a store to another database.",
    "import-adk": "Copy a database written by ADK into a store.",
    "export-adk": "Write a store back in ADK's format.",
}


def _summaries() -> dict[str, str]:
    """The installed applications' commands, then our own."""
    summaries = {}
    for each in filter(lambda each: each.command, application.installed()):
        with application.isolated(each.name, "gets no command"):
            if each.name in COMMANDS:
                raise ConfigurationError("filrouge has a command of that name")
            summaries[each.name] = each.summary
    return summaries | COMMANDS


class LazyGroup(click.Group):
    """A group that imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_summaries())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in COMMANDS:
            command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        elif (declared := application.find(cmd_name)) and declared.command:
            try:
                command = application.load(declared.command, click.Command)
            except Exception as error:
                fault = application.fault(cmd_name, "cannot load its command", error)
                raise ConfigurationError(fault) from error
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_summaries().items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits quietly
        except (FilrougeError, OSError) as error:
            if os.environ.get("FILROUGE_DEBUG"):
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="filrouge")
def cli() -> None:
    """Conversations that remember, for Google's Agent Development Kit."""


def main() -> None:
    if not os.environ.get("FILROUGE_DEBUG"):
        # ADK logs a traceback for each error that it also raises; one message is enough.
        logging.getLogger("google_adk").setLevel(logging.CRITICAL + 1)
        logging.getLogger("google_genai").setLevel(logging.ERROR)
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
    cli(prog_name="filrouge")
