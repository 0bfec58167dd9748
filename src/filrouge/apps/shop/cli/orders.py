"""`filrouge shop orders`."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from filrouge.apps.shop.cli.back_office import back_office
from filrouge.apps.shop.money import decimal_text
from filrouge.apps.shop.rules import STATUSES
from filrouge.kit.options import ForwardingGroup, blocking, db_option, json_option, print_json
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import TableOptions, csv_text, write_csv
from filrouge.kit.tables.printing import print_account
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import choose_language

if TYPE_CHECKING:
    from filrouge.apps.shop.records import Order

status_option = click.option("--status", type=click.Choice(STATUSES, case_sensitive=False))
customer_option = click.option("--user", help="Only this customer's orders.")


@click.group(cls=ForwardingGroup, invoke_without_command=True)
@status_option
@customer_option
@db_option
@json_option
@click.pass_context
def orders(ctx: click.Context, /, **options: object) -> None:
    """List, export, import and update orders. With no subcommand, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_orders, **options)


@orders.command("list")
@status_option
@customer_option
@db_option
@json_option
@blocking
async def list_orders(status: str | None, user: str | None, db: str, as_json: bool) -> None:
    """List orders, oldest first."""
    found = await _listed(db, status, user)
    if as_json:
        print_json([order.shown_to_staff() for order in found])
    elif found:
        rows = [
            (
                *(order.id, order.placed_at[:10], order.customer.user_id, order.status),
                *(Decimal(decimal_text(order.total_cents)), order.summary.currency, order.tracking),
            )
            for order in found
        ]
        print_table(["Order", "Date", "Customer", "Status", "Total", "", "Tracking"], rows)
    else:
        say("No orders.")


@orders.command()
@click.argument("order_id")
@db_option
@json_option
@blocking
async def show(order_id: str, db: str, as_json: bool) -> None:
    """Show one order, with its lines and address."""
    from filrouge.apps.shop.orders import get

    async with back_office(db, read_only=True) as tx:
        order = await get(tx, order_id, None)
    _print_order(order, as_json)


@orders.command("set")
@click.argument("order_id")
@status_option
@click.option("--tracking", help="The tracking number.")
@db_option
@json_option
@blocking
async def set_delivery(
    order_id: str, status: str | None, tracking: str | None, db: str, as_json: bool
) -> None:
    """Set an order's delivery status or tracking number.

    Cancelling is final. It puts the stock back, unless the order has been shipped.
    """
    from filrouge.apps.shop.orders import update

    if status is None and tracking is None:
        raise click.UsageError("Give --status, --tracking or both.")
    async with back_office(db) as tx:
        order = await update(tx, order_id, status=status, tracking=tracking)
    _print_order(order, as_json)


@orders.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@status_option
@customer_option
@click.option("--semicolons", is_flag=True, help="With decimal commas, for a French spreadsheet.")
@db_option
@json_option
@blocking
async def export(
    file: str, status: str | None, user: str | None, semicolons: bool, db: str, as_json: bool
) -> None:
    """Write orders as CSV, a row for each of their lines, to FILE or standard output."""
    from filrouge.apps.shop.readers import export_rows

    if file != "-" and Path(file).suffix.lower() not in ("", ".csv", ".txt"):
        raise click.UsageError(
            "FILE is a CSV: name it .csv. For JSON, leave it out and add --json."
        )
    found, delimiter = await _listed(db, status, user), ";" if semicolons else ","
    if file != "-":
        write_csv(file, export_rows(found), delimiter=delimiter)
        _print_counts({"orders": len(found)}, as_json)
    elif as_json:
        print_json([order.shown_to_staff() for order in found])
    else:
        click.echo(csv_text(export_rows(found), delimiter=delimiter), nl=False)


@orders.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@dry_run_option
@table_options
@db_option
@json_option
@blocking
async def import_orders(
    file: Path, dry_run: bool, table_options: TableOptions, db: str, as_json: bool
) -> None:
    """Record existing orders, all or nothing. Known orders and the stock are left alone.

    FILE is Shopify's order CSV, tau-bench's order JSON, or a table like the one `export` writes.
    """
    from filrouge.apps.shop.orders import add_existing
    from filrouge.apps.shop.readers.orders import read_orders_accounted

    (found, account), lang = read_orders_accounted(file, table_options), choose_language()
    async with back_office(db, read_only=dry_run) as tx:
        added = await add_existing(tx, found, dry_run=dry_run)
    counts = {"orders": added, "skipped": len(found) - added}
    if as_json:
        print_json({**counts, "account": account.as_json(lang)})
        return
    print_account(account, lang, dry_run=dry_run)
    if not dry_run:
        _print_counts(counts, as_json)


async def _listed(db: str, status: str | None, user: str | None) -> list["Order"]:
    from filrouge.apps.shop.orders import listed

    async with back_office(db, read_only=True) as tx:
        return await listed(tx, status, user)


def _print_order(order: "Order", as_json: bool) -> None:
    from filrouge.apps.shop.texts import describe

    if as_json:
        print_json(order.shown_to_staff())
        return
    facts = (order.id, order.customer.user_id, order.placed_at[:10], order.status, order.tracking)
    say(" · ".join(filter(None, facts)), "bold")
    say("\n".join(describe("en", order.shown())))


def _print_counts(counts: dict[str, int], as_json: bool) -> None:
    if as_json:
        print_json(counts)
    else:
        say(", ".join(f"{name}: {count}" for name, count in counts.items()))
