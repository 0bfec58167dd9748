"""`filrouge diligence`: vet one supplier, a list of them, or the fictional ones."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from filrouge.apps.diligence.cli.documents import documents
from filrouge.apps.diligence.cli.lists import lists
from filrouge.apps.diligence.cli.portfolio import portfolio
from filrouge.apps.diligence.cli.settings import (
    BATCH_PATIENCE_SECONDS,
    FILE,
    Settings,
    output_options,
    run_options,
    source_options,
)
from filrouge.apps.diligence.identifiers import Supplier, parse_supplier
from filrouge.errors import InvalidInput
from filrouge.kit.options import blocking
from filrouge.kit.table_options import dry_run_option, pairs, table_options
from filrouge.kit.tables import TableOptions


@click.group()
def command() -> None:
    """Vet a French supplier: research, a computed score, a reviewed report."""


for _group in (portfolio, lists, documents):
    command.add_command(_group)


@command.command()
@click.argument("supplier", nargs=-1, required=True, metavar="SIREN|SIRET|NAME")
@source_options
@click.option("--balance-sheet", type=FILE, help="Accounts, the tax forms or an FEC ledger.")
@click.option(
    "--unit",
    type=click.Choice(["euros", "thousands", "millions"]),
    help="Of the balance sheet. Default: the one that it states, else euros.",
)
@click.option(
    "--year", type=click.IntRange(1901, 2199), metavar="YEAR", help="Of the balance sheet."
)
@click.option(
    "--amount",
    "amounts",
    multiple=True,
    metavar="ITEM=EUROS",
    callback=pairs,
    help="Corrects an amount of the balance sheet, such as equity=-120000. Repeatable.",
)
@click.option("--checklist", type=FILE, help="Contract items, each with yes, no or n/a.")
@click.option("--notes", type=FILE, multiple=True, help="Notes or press cuttings. Repeatable.")
@run_options
@output_options
@dry_run_option
@table_options
@blocking
async def run(
    supplier: tuple[str, ...],
    balance_sheet: Path | None,
    unit: str | None,
    year: int | None,
    amounts: dict[str, str],
    checklist: Path | None,
    notes: tuple[Path, ...],
    table_options: TableOptions,
    **options: Any,
) -> None:
    """Vet one supplier. An interrupted run resumes.

    Its balance sheet, checklist and notes are kept for its later reports. The table options are
    for the balance sheet or, without one, the checklist.
    """
    from filrouge.apps.diligence.documents import read_documents

    settings = Settings(**options)
    asked = parse_supplier(" ".join(supplier), settings.language)
    choices = {name: str(value) for name, value in {"unit": unit, "year": year}.items() if value}
    if (choices or amounts) and not balance_sheet:
        raise InvalidInput("--unit, --year and --amount go with --balance-sheet.")
    given = read_documents(
        balance_sheet=balance_sheet,
        checklist=checklist,
        notes=notes,
        options=table_options,
        choices=choices | amounts,
        accounts=settings.accounts,
    )
    from filrouge.apps.diligence.cli.running import vet_one

    await vet_one(settings, asked, given)


@command.command()
@click.argument("file", type=FILE)
@source_options
@run_options
@output_options
@dry_run_option
@table_options
@blocking
async def batch(file: Path, table_options: TableOptions, **options: Any) -> None:
    """Vet each supplier of a CSV or xlsx list, and rank them, riskiest first."""
    from filrouge.apps.diligence.cli.running import vet_many
    from filrouge.apps.diligence.supplier_list import read_supplier_list

    settings = Settings(**options, patience_seconds=BATCH_PATIENCE_SECONDS)
    entries, account = read_supplier_list(file, table_options, settings.language)
    settings.accounts.append(account)
    await vet_many(settings, entries)


@command.command()
@click.argument("supplier", nargs=-1, metavar="[SIREN|NAME]")
@run_options
@output_options
@blocking
async def demo(supplier: tuple[str, ...], **options: Any) -> None:
    """Vet fictional suppliers, offline: all four, or one. No model unless --model is given."""
    from filrouge.apps.diligence.cli.running import vet_many, vet_one
    from filrouge.apps.diligence.demo import SUPPLIERS
    from filrouge.apps.diligence.supplier_list import Entry

    settings = Settings(**options, demo=True)
    settings = replace(settings, model=settings.model or "none")
    if supplier:
        await vet_one(settings, parse_supplier(" ".join(supplier), settings.language))
    else:
        entries = [Entry(n, s.siren, Supplier(s.siren)) for n, s in enumerate(SUPPLIERS, 1)]
        await vet_many(settings, entries)


@command.command()
@click.argument("supplier", nargs=-1, required=True, metavar="SIREN|SIRET|NAME")
@output_options
@blocking
async def show(supplier: tuple[str, ...], **options: Any) -> None:
    """Print your latest report on a supplier, without new research."""
    from filrouge.apps.diligence.cli.printing import check_destination, print_report

    settings, asked = Settings(**options, model="none"), parse_supplier(" ".join(supplier))
    check_destination(settings.out, (".md", ".html"))
    async with settings.dossiers() as dossiers:
        report = await dossiers.latest(asked)
    if report is None:
        raise InvalidInput(f"No report on {' '.join(supplier)} yet: use `filrouge diligence run`.")
    print_report(report, settings)
