"""`filrouge backup`: copy a live SQLite store."""

import click

from filrouge.cli.operating import existing_store
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.terminal.printing import say


@click.command("backup")
@click.argument("target")
@db_option
@json_option
@blocking
async def command(target: str, db: str, as_json: bool) -> None:
    """Copy a live SQLite store, as of one moment, to the new file TARGET."""
    async with existing_store(db) as admin:
        path = await admin.back_up(target)
    size = path.stat().st_size
    if as_json:
        print_json({"path": str(path), "bytes": size})
    else:
        say(f"Wrote {path} ({size:,} bytes).")
