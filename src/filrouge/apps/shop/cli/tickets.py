"""`filrouge shop tickets`."""

import textwrap
from typing import Any

import click

from filrouge.apps.shop.cli.back_office import back_office
from filrouge.kit.options import ForwardingGroup, blocking, db_option, json_option, print_json
from filrouge.kit.terminal import say

all_option = click.option("--all", "closed_too", is_flag=True, help="Closed tickets too.")


@click.group(cls=ForwardingGroup, invoke_without_command=True)
@all_option
@db_option
@json_option
@click.pass_context
def tickets(ctx: click.Context, /, **options: object) -> None:
    """List and close the conversations handed to a person. With no subcommand, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_tickets, **options)


@tickets.command("list")
@all_option
@db_option
@json_option
@blocking
async def list_tickets(closed_too: bool, db: str, as_json: bool) -> None:
    """List open tickets, oldest first, each with its transcript."""
    from filrouge.apps.shop.tickets import listed

    async with back_office(db, read_only=True) as tx:
        found = await listed(tx, None if closed_too else "open")
    if as_json:
        print_json(found)
        return
    for ticket in found:
        _print_ticket(ticket)
    if not found:
        say("No tickets." if closed_too else "No open tickets.")


@tickets.command()
@click.argument("ticket_id")
@db_option
@json_option
@blocking
async def close(ticket_id: str, db: str, as_json: bool) -> None:
    """Close a ticket."""
    from filrouge.apps.shop.tickets import close

    async with back_office(db) as tx:
        ticket = await close(tx, ticket_id)
    if as_json:
        print_json(ticket)
    else:
        say(f"{ticket['ticket_id']} is closed.")


def _print_ticket(ticket: dict[str, Any]) -> None:
    opened = ticket["opened_at"][:16].replace("T", " ") + " UTC"
    say(" · ".join([ticket["ticket_id"], ticket["status"], ticket["user_id"], opened]), "bold")
    entries = [("reason", ticket["reason"])]
    if ticket["cart"]:
        entries.append(("cart", ", ".join(f"{n} × {sku}" for sku, n in ticket["cart"].items())))
    entries += [(entry["speaker"], entry["text"]) for entry in ticket["transcript"]]
    for label, text in entries:
        # Indented, so that a customer's text cannot pass for another speaker's line.
        say(f"{label:>11}: {textwrap.indent(text, ' ' * 13).lstrip()}")
    say()
