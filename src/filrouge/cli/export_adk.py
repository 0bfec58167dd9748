"""`filrouge export-adk`: write a store in ADK's format."""

import click

from filrouge.cli.operating import counted, existing_store
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal.printing import say


@click.command("export-adk")
@click.argument("target")
@db_option
@json_option
@blocking
async def command(target: str, db: str, as_json: bool) -> None:
    """Write a store's conversations and state in ADK's format.

    A new file TARGET is for SqliteSessionService. A sqlite+aiosqlite:/// or postgresql:// URL is
    for DatabaseSessionService.
    """
    async with existing_store(db) as admin:
        with progress_bar("Exporting conversations") as progress:
            counts = await admin.export_adk(target, progress)
    if as_json:
        print_json(counts)
    else:
        conversations = counted(counts["conversations"], "conversation")
        say(f"Exported {conversations} and {counted(counts['events'], 'event')}.")
