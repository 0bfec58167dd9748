"""`filrouge diligence lists`: the sanctions lists that the database keeps for every dossier."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from filrouge.apps.diligence.cli.settings import FILE
from filrouge.apps.diligence.labels import label
from filrouge.kit.options import blocking, db_option, json_option, lang_option, print_json, together
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import TableOptions
from filrouge.kit.texts import choose_language

if TYPE_CHECKING:
    from filrouge.apps.diligence.lists import KeptList, KeptLists

_usual = together(json_option, lang_option, db_option)


@click.group()
def lists() -> None:
    """Keep sanctions lists in the database, for every dossier."""


@lists.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--date", metavar="YYYY-MM-DD", help="The list's own date, if it states none.")
@click.option(
    "--ignore-column",
    "ignored",
    multiple=True,
    metavar="HEADER",
    help="A column that holds no names. Repeatable.",
)
@_usual
@dry_run_option
@table_options
@blocking
async def add(
    files: tuple[Path, ...],
    date: str | None,
    ignored: tuple[str, ...],
    as_json: bool,
    lang: str | None,
    db: str,
    dry_run: bool,
    table_options: TableOptions,
) -> None:
    """Keep files as lists. Each replaces the list of its name."""
    from filrouge.apps.diligence.documents.sanctions import read_list
    from filrouge.kit.tables.printing import print_account

    lang = choose_language(lang)
    choices = {f"column {title}": "ignored" for title in ignored} | ({"date": date} if date else {})
    readings = [read_list(path, table_options, choices) for path in files]
    added = []
    if not dry_run:
        async with _kept(db) as kept:
            added = [await kept.keep(source) for source, _ in readings]
    if as_json:
        told = [account.as_json(lang) for _, account in readings]
        shown = [each.model_dump() for each in added]
        print_json({"lists": shown, "dry_run": dry_run, "account": told[0], "readings": told})
        return
    for _, account in readings:
        print_account(account, lang, dry_run=dry_run and account is readings[-1][1])
    if added:
        _print(added, lang)


@lists.command()
@click.argument("publishers", nargs=-1, type=click.Choice(["fr", "eu", "un", "uk", "us"]))
@click.option(
    "--lists-url",
    metavar="URL",
    help="A mirror that serves the publishers' paths. Default: FILROUGE_LISTS_URL.",
)
@_usual
@blocking
async def update(
    publishers: tuple[str, ...], lists_url: str | None, as_json: bool, lang: str | None, db: str
) -> None:
    """Fetch the official lists: all five, or those named.

    A list that cannot be fetched keeps its earlier copy, and the exit status is 1.
    """
    from filrouge.apps.diligence.publishers import update as fetch
    from filrouge.kit.terminal import complain

    lang = choose_language(lang)
    async with _kept(db) as kept:
        updates = await fetch(kept, publishers, lists_url, lang)
    if as_json:
        print_json({"updates": [each.model_dump() for each in updates]})
    elif held := [each.kept for each in updates if each.kept]:
        _print(held, lang)
    for each in updates:
        if each.error:
            complain(each.error)
    if any(each.error for each in updates):
        raise SystemExit(1)


@lists.command()
@_usual
@blocking
async def show(as_json: bool, lang: str | None, db: str) -> None:
    """List them, each with its own date."""
    async with _kept(db) as kept:
        held = await kept.all()
    if as_json:
        print_json({"lists": [each.model_dump() for each in held]})
    else:
        _print(held, choose_language(lang))


@lists.command()
@click.argument("name")
@db_option
@blocking
async def remove(name: str, db: str) -> None:
    """Stop using a list. NAME is its name, or fr, eu, un, uk or us."""
    async with _kept(db) as kept:
        await kept.remove(name)


@asynccontextmanager
async def _kept(db: str) -> AsyncIterator["KeptLists"]:
    from filrouge import Store
    from filrouge.apps.diligence.lists import KeptLists

    async with Store(db) as store:
        yield KeptLists(store)


def _print(held: Sequence["KeptList"], lang: str) -> None:
    from filrouge.kit.terminal import print_table, say

    if not held:
        say(label(lang, "no_kept_list"))
        return
    rows = []
    for each in held:
        doubts = {"no_date": not each.date, "old": each.is_old, "partly_read": each.unread}
        warnings = ", ".join(label(lang, doubt) for doubt, holds in doubts.items() if holds)
        rows.append([each.name, each.date, each.entries, each.names, each.kept_on, warnings])
    titles = ("list", "date", "entries", "names", "kept_on", "warnings")
    print_table([label(lang, title) for title in titles], rows)
