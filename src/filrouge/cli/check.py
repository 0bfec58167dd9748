"""`filrouge check`: find state mistakes in an agent without running it."""

from dataclasses import asdict
from pathlib import Path

import click

from filrouge.kit.options import json_option, print_json
from filrouge.kit.terminal import say


@click.command("check")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--state",
    multiple=True,
    metavar="KEY",
    help="A key that is set before the first turn. May be repeated.",
)
@json_option
def command(path: Path, state: tuple[str, ...], as_json: bool) -> None:
    """Walk the agent or workflow of the folder PATH, and exit 1 if it has a problem.

    The folder is imported. No model is called and no tool runs.
    """
    from filrouge.agent_folder import load_app
    from filrouge.check import check_agent

    report = check_agent(load_app(path), state=state)
    if as_json:
        print_json(asdict(report))
    else:
        for problem in report.problems:
            say(problem, "red")
        count = len(report.problems)
        summary = f"{count or 'No'} problem{'s' * (count != 1)} found."
        say(summary, "bold" if count else "bold green")
        if report.advice:
            say("Advice:", "yellow")
        for advice in report.advice:
            say(f"  - {advice}", "yellow")
        say("Not seen:", "dim")
        for line in report.unseen:
            say(f"  - {line}", "dim")
    if report.problems:
        raise click.exceptions.Exit(1)
