"""What the commands that operate on a store share."""

import re
import sys
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from filrouge.store.admin import Admin

_UNITS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}

app_filter = click.option("--app", metavar="NAME", help="Only this app.")
user_filter = click.option("--user", metavar="ID", help="Only this user.")


def seconds_in(duration: str) -> float | None:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([a-z]+)", duration.strip().lower())
    return float(found[1]) * _UNITS[found[2]] if found and found[2] in _UNITS else None


def existing_store(db: str) -> AbstractAsyncContextManager["Admin"]:
    from filrouge.store.admin import Admin  # late, so that --help does not import ADK

    return Admin.open(db)


def confirm(question: str, yes: bool) -> None:
    """Asks on standard error, so that `--json` prints nothing else."""
    from filrouge.kit.terminal import clean

    if yes:
        return
    click.echo(f"{clean(question)} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not answer.endswith("\n") or not sys.stdin.isatty():
        click.echo(err=True)
    if answer.strip().lower() not in ("y", "yes"):
        raise click.ClickException("Nothing was changed." + ("" if answer else " Pass --yes."))


def exit_if_unfinished(done: str, failed: set[str]) -> None:
    if failed:
        raise click.ClickException(f"{done}, but {', '.join(sorted(failed))} could not clean up.")


def when(timestamp: float) -> str:
    try:
        return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError, OSError):
        return "?"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
