"""`filrouge prune`: delete idle conversations."""

import time
from typing import TYPE_CHECKING

import click

from filrouge import application
from filrouge.cli.operating import (
    app_filter,
    confirm,
    counted,
    existing_store,
    exit_if_unfinished,
    seconds_in,
    user_filter,
    when,
)
from filrouge.cli.sessions import print_conversations
from filrouge.kit.options import blocking, db_option, json_option, print_json, yes_option
from filrouge.kit.terminal.printing import say

if TYPE_CHECKING:
    from filrouge.store import Store
    from filrouge.store.admin import Conversation

_LISTED = 50


def _cutoff(ctx: click.Context, param: click.Parameter, text: str) -> float:
    if (seconds := seconds_in(text)) is None:
        raise click.BadParameter("write a number and a unit (s, min, h, d, w or y), such as 90d.")
    return time.time() - seconds


async def _clean_up(store: "Store", deleted: list["Conversation"], failed: set[str]) -> None:
    """What applications keep beside them. Uploads are left to the server, which sweeps them."""
    failed |= application.left_out() & {each.app_name for each in deleted}
    for each in deleted:
        if (declared := application.find(each.app_name)) and declared.on_delete:
            with application.isolated(each.app_name, f"kept part of {each.session_id}", failed):
                await application.load(declared.on_delete)(store, **each.address._asdict())


@click.command("prune")
@click.option(
    "--older-than", "before", required=True, callback=_cutoff, metavar="AGE", help="Such as 90d."
)
@click.option("--dry-run", is_flag=True, help="List them, and delete nothing.")
@app_filter
@user_filter
@yes_option
@db_option
@json_option
@blocking
async def command(
    before: float,
    dry_run: bool,
    app: str | None,
    user: str | None,
    yes: bool,
    db: str,
    as_json: bool,
) -> None:
    """Delete the conversations that have had no event for AGE. user: and app: keys stay."""
    since = f"idle since before {when(before)} UTC"
    failed: set[str] = set()
    async with existing_store(db) as admin:
        idle = await admin.idle(before, app, user)
        if idle and not dry_run:
            confirm(f"Delete {counted(len(idle), 'conversation')} {since}?", yes)
            idle = await admin.prune(idle, before)
            await _clean_up(admin.store, idle, failed)
    exit_if_unfinished(f"Deleted {counted(len(idle), 'conversation')}", failed)
    if as_json:
        print_json({"dry_run": dry_run, "count": len(idle), "sessions": list(map(vars, idle))})
        return
    if dry_run and idle:
        print_conversations(idle[:_LISTED])
        if len(idle) > _LISTED:
            say(f"… and {len(idle) - _LISTED:,} more; --json lists them all.", "dim")
    say(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(idle), 'conversation')} {since}.")
