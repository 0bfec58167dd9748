"""`filrouge user`: export or erase one user's data."""

import json
from pathlib import Path
from typing import Any

import click

from filrouge import application
from filrouge.cli.operating import app_filter, confirm, counted, existing_store, exit_if_unfinished
from filrouge.errors import InvalidInput
from filrouge.kit.options import blocking, db_option, json_option, print_json, yes_option
from filrouge.kit.terminal.printing import say

user_argument = click.argument("user_id", required=False)
user_alias = click.option("--user", metavar="ID", help="The same as USER_ID.")


@click.group("user")
def command() -> None:
    """Export or erase one user's data."""


def _named_user(*names: str | None) -> str:
    """Never guessed, not even in a store with one user."""
    given = {name for name in names if name is not None}
    if len(given) != 1:
        raise click.UsageError("Name one user.")
    return given.pop()


def _nothing_stored(user: str, app: str | None) -> str:
    return f"Nothing is stored about user {user!r}{f' in {app!r}' if app else ''}."


@command.command()
@user_argument
@user_alias
@app_filter
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A new, private file.")
@db_option
@json_option
@blocking
async def export(
    user_id: str | None,
    user: str | None,
    app: str | None,
    output: Path | None,
    db: str,
    as_json: bool,
) -> None:
    """Print, as JSON, all that the store holds about a user."""
    user = _named_user(user_id, user)
    from filrouge.store.admin import new_file

    async with existing_store(db) as admin:
        apps = [name for name in await admin.apps_of(user) if app in (None, name)]
        exports = [await admin.store.export_user(app_name=name, user_id=user) for name in apps]
    data = {"user_id": user, "apps": exports}
    if not apps:
        raise InvalidInput(_nothing_stored(user, app))
    if output is None:
        print_json(data)
        return
    with new_file(output) as draft:
        draft.write_text(
            json.dumps(data, ensure_ascii=False, indent=2), "utf-8", "backslashreplace"
        )
    if as_json:
        print_json({"path": str(output), "apps": apps})
    else:
        say(f"Wrote {output}.")


def _erase_files(app_name: str | None, user: str, failed: set[str]) -> int:
    """What applications keep on this machine under `app_name`, or else under their own name."""
    count = 0
    failed |= application.left_out()
    for each in filter(lambda each: each.on_erase, application.installed()):
        with application.isolated(each.name, "could not erase its files", failed):
            on_erase = application.load(each.on_erase)
            count += on_erase(app_name=app_name or each.name, user_id=user) or 0
    return count


def _tell(report: dict[str, Any]) -> None:
    counts = {
        "conversation": report["conversations"],
        "user: key": report["user_keys"],
        "local file": report["files"],
        **{f"{table} row": count for table, count in report["deleted_rows"].items()},
    }
    erased = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    say(f"{report['app_name']}: erased {erased or 'their traces'}.")
    for table, count in report["anonymised_rows"].items():
        say(f"  Anonymised {counted(count, f'{table} row')}.")
    for key in report["app_keys_kept"]:
        say(f"  {key} is shared, and may still hold what this user wrote.", "yellow")


@command.command()
@user_argument
@user_alias
@app_filter
@yes_option
@db_option
@json_option
@blocking
async def erase(
    user_id: str | None, user: str | None, app: str | None, yes: bool, db: str, as_json: bool
) -> None:
    """Erase a user for good: conversations, keys, history, files and access tokens."""
    user = _named_user(user_id, user)
    from filrouge.server.tokens import TOKENS_APP

    async with existing_store(db) as admin:
        apps = await admin.apps_of(user)
        # A token opens every app, so it stays while the user has another.
        if app and set(apps) - {TOKENS_APP} != {app}:
            apps = [app] if app in apps else []
        if apps:
            confirm(f"Erase user {user!r} from {', '.join(apps)}, for good?", yes)
        reports = []
        failed: set[str] = set()
        for name in sorted(apps, key=lambda name: name != TOKENS_APP):  # lock them out first
            files = _erase_files(name, user, failed)
            reports.append(await admin.delete_user(name, user) | {"files": files})
        _erase_files(app, user, failed)  # they may have outlived their rows
        await admin.scrub()  # also with nothing left to delete: it finishes an earlier run
    exit_if_unfinished("The user is erased from the database", failed)
    if as_json:
        print_json({"user_id": user, "apps": reports})
        return
    for report in reports:
        _tell(report)
    if not reports:
        say(_nothing_stored(user, app))
    elif admin.dialect == "postgres":
        say("PostgreSQL still has the bytes, in its tables, statistics, WAL and backups.", "dim")
        say("To remove them, see docs/operations.md.", "dim")
