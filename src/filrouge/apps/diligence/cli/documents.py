"""`filrouge diligence documents`: the files that are kept for a supplier."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import click

from filrouge.apps.diligence.identifiers import parse_siren
from filrouge.apps.diligence.labels import label
from filrouge.kit.options import (
    blocking,
    db_option,
    json_option,
    lang_option,
    print_json,
    together,
    user_option,
)
from filrouge.kit.texts import choose_language

if TYPE_CHECKING:
    from filrouge.apps.diligence.filing import Folder

_of_a_supplier = together(click.argument("siren"), db_option, user_option)


@click.group()
def documents() -> None:
    """List, remove or refile a supplier's documents."""


@documents.command()
@_of_a_supplier
@json_option
@lang_option
@blocking
async def show(siren: str, db: str, user: str, as_json: bool, lang: str | None) -> None:
    """List those that its next report will use."""
    from filrouge.kit.terminal import print_table, say

    lang = choose_language(lang)
    async with _folder(siren, db, user) as folder:
        papers = [each.described(lang) for each in await folder.documents()]
    if as_json:
        print_json({"documents": [paper.model_dump() for paper in papers]})
        return
    if not papers:
        say(label(lang, "no_document"))
    for paper in papers:
        say(f"{paper.name} ({label(lang, paper.kind)})", "bold")
        if paper.accounts:
            titles = [label(lang, title) for title in ("item", "amount", "source")]
            print_table(titles, [row.cells for row in paper.accounts.amounts])
        for problem in paper.problems:
            say(problem, "yellow")


@documents.command()
@_of_a_supplier
@click.argument("name")
@blocking
async def remove(siren: str, db: str, user: str, name: str) -> None:
    """Remove the document NAME."""
    async with _folder(siren, db, user) as folder:
        await folder.remove((await folder.find(name)).name)


@documents.command()
@_of_a_supplier
@click.argument("name")
@click.argument("other_siren")
@blocking
async def move(siren: str, db: str, user: str, name: str, other_siren: str) -> None:
    """File the document NAME under another supplier."""
    from filrouge.apps.diligence.archive import filed_under

    async with _folder(siren, db, user) as folder:
        await folder.move(await folder.find(name), filed_under(parse_siren(other_siren), False))


@asynccontextmanager
async def _folder(siren: str, db: str, user: str) -> AsyncIterator["Folder"]:
    from filrouge import Store
    from filrouge.apps.diligence.archive import Archive, filed_under
    from filrouge.apps.diligence.filing import Folder

    owner = filed_under(parse_siren(siren), False)
    async with Store(db) as store:
        yield Folder(Archive(store, "diligence", user), owner)
