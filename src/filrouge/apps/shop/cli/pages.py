"""`filrouge shop pages`."""

from pathlib import Path

import click

from filrouge.apps.shop.cli.back_office import back_office
from filrouge.kit.options import ForwardingGroup, blocking, db_option, json_option, print_json
from filrouge.kit.terminal import print_table, say


@click.group(cls=ForwardingGroup, invoke_without_command=True)
@db_option
@json_option
@click.pass_context
def pages(ctx: click.Context, /, **options: object) -> None:
    """Keep the pages that the assistant quotes. With no subcommand, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_pages, **options)


@pages.command("list")
@db_option
@json_option
@blocking
async def list_pages(db: str, as_json: bool) -> None:
    """List the pages."""
    from filrouge.apps.shop.pages import listed

    async with back_office(db, read_only=True) as tx:
        found = await listed(tx)
    if as_json:
        print_json(found)
    elif found:
        print_table(["Page", "Characters"], [(page["name"], len(page["text"])) for page in found])
    else:
        say("No pages. Add one with `filrouge shop pages add FILE`.")


@pages.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--encoding", help="Such as utf-8 or cp1252. Default: detected.")
@db_option
@json_option
@blocking
async def add(files: tuple[Path, ...], encoding: str | None, db: str, as_json: bool) -> None:
    """Add or replace pages, from text or Markdown. Each is named after its file."""
    from filrouge.apps.shop.pages import save
    from filrouge.apps.shop.stocking import read_page

    texts = {file.stem: read_page(file, encoding) for file in files}
    if len({name.casefold() for name in texts}) < len(files):
        raise click.UsageError("Two of the files would give pages of the same name.")
    async with back_office(db) as tx:
        for name, text in texts.items():
            await save(tx, name, text)
    if as_json:
        print_json({"pages": list(texts)})
    else:
        say(f"Saved: {', '.join(texts)}.")


@pages.command()
@click.argument("name")
@db_option
@json_option
@blocking
async def remove(name: str, db: str, as_json: bool) -> None:
    """Remove a page."""
    from filrouge.apps.shop.pages import remove

    async with back_office(db) as tx:
        await remove(tx, name)
    if as_json:
        print_json({"removed": name})
    else:
        say(f"Removed: {name}.")
