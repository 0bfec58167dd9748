"""`filrouge shop import`, `search` and `settings`."""

import re
from decimal import Decimal
from pathlib import Path

import click

from filrouge.apps.shop.cli.back_office import back_office
from filrouge.apps.shop.money import decimal_text, to_cents
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import TableOptions, parse_number
from filrouge.kit.tables.printing import print_account
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import choose_language

_NOTES_SHOWN = 20


def _currency(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch("[A-Za-z]{3}", value):
        raise click.BadParameter("give a three-letter code, such as EUR.")
    return value and value.upper()


def _cents(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    if (amount := parse_number(value)) is None:
        raise click.BadParameter("give an amount, such as 1500 or 249.90.")
    try:
        return to_cents(amount)
    except ValueError as error:
        raise click.BadParameter(f"the amount {error}.") from None


currency_option = click.option("--currency", callback=_currency, help="Such as EUR or USD.")


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Also withdraw the items that FILE does not list.")
@currency_option
@dry_run_option
@table_options
@db_option
@json_option
@blocking
async def import_catalogue(
    file: Path,
    replace: bool,
    currency: str | None,
    dry_run: bool,
    table_options: TableOptions,
    db: str,
    as_json: bool,
) -> None:
    """Add or update products from FILE, all or nothing.

    FILE is Shopify's or WooCommerce's product CSV, tau-bench's product JSON, or a table (CSV or
    xlsx) with a name and a price, in English or French, such as PrestaShop's.
    """
    from filrouge import Store
    from filrouge.apps.shop import stocking
    from filrouge.apps.shop.importing import import_catalogue
    from filrouge.apps.shop.readers import read_catalogue
    from filrouge.apps.shop.schema import SHOP

    found, lang = read_catalogue(file, table_options), choose_language()
    if replace:
        stocking.check_replacement(found)
    async with Store(db) as store:
        async with SHOP.transaction(store, read_only=True) as tx:
            unit = await stocking.currency_after(tx, found, currency)
        if not dry_run:
            unit = await import_catalogue(store, found, replace=replace, currency=currency)
    notes = [*found.notes * as_json, *(f"Skipped {reason}." for reason in found.skipped)]
    for note in notes[:_NOTES_SHOWN]:
        say(note, "yellow", stderr=True)
    if len(notes) > _NOTES_SHOWN:
        say(f"… and {len(notes) - _NOTES_SHOWN} more.", "yellow", stderr=True)
    counts = stocking.counts(found)
    if as_json:
        print_json({**counts, "account": found.account.as_json(lang)})
        return
    print_account(found.account, lang, dry_run=dry_run)
    if not dry_run:
        say(", ".join(f"{name}: {n}" for name, n in counts.items()) + f"; prices in {unit}")


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, show_default=True)
@db_option
@json_option
@blocking
async def search(text: tuple[str, ...], limit: int, db: str, as_json: bool) -> None:
    """Find items, whatever the case and accents, and despite a typo."""
    from filrouge import Store
    from filrouge.apps.shop.importing import browsing
    from filrouge.apps.shop.search import search

    async with Store(db) as store, browsing(store) as tx:
        items = await search(tx, " ".join(text), limit=limit, with_hidden=True)
    if as_json:
        print_json([item.listing() for item in items])
    elif items:
        rows = [(i.sku, i.name, Decimal(decimal_text(i.cents)), i.stock) for i in items]
        print_table(["SKU", "Name", "Price", "Stock"], rows)
    else:
        say("Nothing found.")


@click.command()
@currency_option
@click.option("--max-quantity", type=click.IntRange(1, 10_000), help="Units on one line of a cart.")
@click.option("--ceiling", callback=_cents, metavar="AMOUNT", help="Above it, a person takes over.")
@db_option
@json_option
@blocking
async def settings(
    currency: str | None, max_quantity: int | None, ceiling: int | None, db: str, as_json: bool
) -> None:
    """Show the shop's currency and limits, or change them."""
    from filrouge.apps.shop import catalogue

    async with back_office(db) as tx:
        await catalogue.change_settings(
            tx, currency=currency, max_quantity=max_quantity, ceiling_cents=ceiling
        )
        stored = await catalogue.settings(tx)
    shown = {
        "currency": stored.currency,
        "max_quantity": stored.max_quantity,
        "ceiling": decimal_text(stored.ceiling_cents),
    }
    if as_json:
        print_json(shown)
    else:
        print_table(["Setting", "Value"], list(shown.items()))
