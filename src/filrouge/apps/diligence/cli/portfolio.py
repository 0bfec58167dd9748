"""`filrouge diligence portfolio`: the suppliers that you follow."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from filrouge.apps.diligence.cli.settings import (
    BATCH_PATIENCE_SECONDS,
    FILE,
    Settings,
    output_options,
    run_options,
    source_options,
)
from filrouge.apps.diligence.identifiers import parse_supplier
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.errors import InvalidInput
from filrouge.kit.options import (
    blocking,
    db_option,
    json_option,
    lang_option,
    print_json,
    together,
    user_option,
)
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import TableOptions

if TYPE_CHECKING:
    from filrouge.apps.diligence.portfolio import Holding
    from filrouge.apps.diligence.supplier_list import Entry

EXIT_WORSE, EXIT_UNCHECKED = 3, 4
_usual = together(json_option, lang_option, db_option, user_option)


@click.group()
def portfolio() -> None:
    """Follow your suppliers: import them, vet them all again, see what changed."""


@portfolio.command()
@click.argument("file", type=FILE)
@_usual
@dry_run_option
@table_options
@blocking
async def add(file: Path, table_options: TableOptions, **options: Any) -> None:
    """Add the suppliers of a list, without vetting them."""
    from filrouge.apps.diligence.cli.printing import accounts_as_json, print_accounts
    from filrouge.apps.diligence.portfolio import Portfolio
    from filrouge.kit.terminal import say

    settings = Settings(**options, out=None, model="none")
    entries = _read(file, table_options, settings)
    print_accounts(settings)
    if settings.dry_run:
        return
    async with settings.dossiers() as dossiers:
        added = await Portfolio(dossiers.archive).add(entries)
    if settings.as_json:
        print_json({"added": added} | accounts_as_json(settings))
    else:
        say(LABELS(settings.language, "suppliers_added", count=added))


@portfolio.command()
@click.argument("file", type=FILE, required=False)
@source_options
@run_options
@output_options
@dry_run_option
@table_options
@blocking
async def vet(file: Path | None, table_options: TableOptions, **options: Any) -> None:
    """Vet them all again, after adding those of FILE. No model unless --model is given.

    The exit status is 3 if a supplier has got worse. Otherwise it is 4 if one could not be vetted,
    or was checked less than last time.
    """
    from filrouge.apps.diligence.cli.printing import check_destination, print_accounts, save_ranking
    from filrouge.apps.diligence.cli.running import run_with_progress
    from filrouge.apps.diligence.portfolio import Portfolio

    settings = Settings(**options, patience_seconds=BATCH_PATIENCE_SECONDS)
    settings = replace(settings, model=settings.model or "none")
    check_destination(settings.out, (".csv",))
    listed = _read(file, table_options, settings) if file else []
    print_accounts(settings)
    if settings.dry_run:
        return
    async with settings.dossiers() as dossiers:
        mine = Portfolio(dossiers.archive)
        if listed:
            await mine.add(listed)
        if not (entries := await mine.entries()):
            raise InvalidInput(label(settings.language, "empty_portfolio"))
        ranked = await run_with_progress(dossiers, entries, settings)
        holdings = await mine.holdings(settings.language)
    _print(holdings, settings)
    save_ranking(ranked, settings)
    directions = {e.report.changes.direction for e in ranked if e.report and e.report.changes}
    if "worse" in directions:
        raise SystemExit(EXIT_WORSE)
    down = any(gap.is_transient for e in ranked if e.report for gap in e.report.gaps)
    if down or "less_checked" in directions or not all(entry.report for entry in ranked):
        raise SystemExit(EXIT_UNCHECKED)


@portfolio.command()
@_usual
@blocking
async def show(**options: Any) -> None:
    """Print them as last vetted: what changed first, then by risk."""
    from filrouge.apps.diligence.portfolio import Portfolio

    settings = Settings(**options, out=None, model="none")
    async with settings.dossiers() as dossiers:
        _print(await Portfolio(dossiers.archive).holdings(settings.language), settings)


@portfolio.command()
@click.argument("supplier", nargs=-1, required=True, metavar="SIREN|SIRET|NAME")
@db_option
@user_option
@blocking
async def remove(supplier: tuple[str, ...], **options: Any) -> None:
    """Stop following a supplier. Its reports and documents stay."""
    from filrouge.apps.diligence.portfolio import Portfolio

    text = " ".join(supplier)
    wanted = {text.casefold()}
    with suppress(InvalidInput):  # a line that could not be used is removed by its own words
        wanted.add(parse_supplier(text).key)
    async with Settings(**options, as_json=False, out=None, model="none").dossiers() as dossiers:
        mine = Portfolio(dossiers.archive)
        found = [h for h in await mine.holdings() if wanted & {h.key, h.siren, h.name.casefold()}]
        if not found:
            raise InvalidInput(f"{text} is not in your portfolio.")
        for holding in found:
            await mine.remove(holding.key)


def _read(file: Path, options: TableOptions, settings: Settings) -> list["Entry"]:
    from filrouge.apps.diligence.supplier_list import read_supplier_list

    entries, account = read_supplier_list(file, options, settings.language)
    settings.accounts.append(account)
    return entries


def _print(holdings: list["Holding"], settings: Settings) -> None:
    from filrouge.apps.diligence.cli.printing import accounts_as_json
    from filrouge.kit.terminal import print_table, say

    lang = settings.language
    if settings.as_json:
        print_json({"suppliers": [h.model_dump() for h in holdings]} | accounts_as_json(settings))
        return
    if not holdings:
        say(label(lang, "empty_portfolio"))
        return
    if changed := [each for each in holdings if each.direction not in (None, "same")]:
        say(label(lang, "what_changed"), "bold")
        for each in changed:
            say(LABELS(lang, "pair", name=each.name, value=label(lang, each.direction or "")))
            for line in each.changes:
                say(f"  {line}")
        say()
    rows = [
        [
            *(each.rank, each.name, each.siren, each.score),
            label(lang, each.band or ("not_assessed" if each.problem else "never_vetted")),
            *(each.date, "".join(each.flags[:1]), " ".join([each.problem, *each.gaps]).strip()),
        ]
        for each in sorted(holdings, key=lambda each: each.rank or len(holdings) + 1)
    ]
    titles = ("rank", "supplier", "SIREN", "score", "band", "date", "main_finding", "gaps_title")
    print_table([label(lang, title) for title in titles], rows)
