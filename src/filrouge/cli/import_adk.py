"""`filrouge import-adk`: copy ADK's database into a store."""

import click

from filrouge.cli.operating import counted
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal.printing import complain, say


@click.command("import-adk")
@click.argument("source")
@db_option
@json_option
@blocking
async def command(source: str, db: str, as_json: bool) -> None:
    """Copy a database of ADK's SqliteSessionService or DatabaseSessionService into a store.

    SOURCE is a path or a postgresql:// URL, and is only read. Another run adds what is new.
    """
    from filrouge import Store
    from filrouge.store.admin import Admin

    async with Store(db) as store:
        with progress_bar("Importing conversations") as progress:
            report = await Admin(store).import_adk(source, progress)
    if as_json:
        print_json(vars(report))
    else:
        say(
            f"Imported {counted(report.conversations, 'conversation')}, "
            f"{counted(report.events, 'event')} and {counted(report.keys, 'key')}."
            + (f" Already there: {report.already_there:,}." if report.already_there else "")
        )
        for note in report.notes:
            say(f"Note: {note}.", "yellow")
    if report.left_behind:
        complain("\n".join(["Not imported:", *report.left_behind]))
        raise click.exceptions.Exit(1)
