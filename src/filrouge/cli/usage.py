"""`filrouge usage`: token usage by user and day."""

import time
from datetime import UTC, date, datetime

import click

from filrouge.cli.operating import app_filter, existing_store, seconds_in, user_filter
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.terminal.printing import print_table, say


def _first_day(ctx: click.Context, param: click.Parameter, text: str | None) -> str:
    if text is None:
        return ""
    if (seconds := seconds_in(text)) is not None:
        return datetime.fromtimestamp(max(time.time() - seconds, 0), UTC).date().isoformat()
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise click.BadParameter("write a day such as 2026-03-01, or an age such as 30d.") from None


@click.command("usage")
@app_filter
@user_filter
@click.option("--since", callback=_first_day, help="A day (2026-03-01) or an age (30d).")
@db_option
@json_option
@blocking
async def command(app: str | None, user: str | None, since: str, db: str, as_json: bool) -> None:
    """Show token usage by user and day. Days are UTC."""
    from filrouge.store.admin import USAGE_COUNTS

    async with existing_store(db) as admin:
        rows = await admin.usage(app, user, since)
    total = {count: sum(row[count] for row in rows) for count in USAGE_COUNTS}
    if as_json:
        print_json({"usage": rows, "total": total})
    elif rows:
        lines = [
            (row["day"], row["app_name"], row["user_id"] or "(erased)", *map(row.get, USAGE_COUNTS))
            for row in rows
        ]
        print_table(
            ["Day", "App", "User", "Calls", "Prompt", "Completion", "Total", "Estimated"],
            [*lines, ("Total", "", "", *total.values())],
        )
    else:
        say("No model call has been counted.")
