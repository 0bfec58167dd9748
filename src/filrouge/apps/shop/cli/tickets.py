"""`filrouge shop tickets`."""

import textwrap
from typing import Any

import click

from filrouge.apps.shop.cli.back_office import back_office, staff_store
from filrouge.kit.options import ForwardingGroup, blocking, db_option, json_option, print_json
from filrouge.kit.terminal import say

all_option = click.option("--all", "closed_too", is_flag=True, help="Closed tickets too.")


@click.group(cls=ForwardingGroup, invoke_without_command=True)
@all_option
@db_option
@json_option
@click.pass_context
def tickets(ctx: click.Context, /, **options: object) -> None:
    """List, answer and close hand-overs to a person. With no subcommand, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_tickets, **options)


@tickets.command("list")
@all_option
@db_option
@json_option
@blocking
async def list_tickets(closed_too: bool, db: str, as_json: bool) -> None:
    """List open tickets, oldest first, each with its transcript."""
    from filrouge.apps.shop.staff import ticket_now
    from filrouge.apps.shop.tickets import listed

    async with back_office(db, read_only=True) as tx:
        found = await listed(tx, None if closed_too else "open")
    async with staff_store(db) as store:
        found = [await ticket_now(store, ticket["ticket_id"]) for ticket in found]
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
    """Close a ticket, and give its conversation back to the assistant."""
    from filrouge.apps.shop import staff

    async with staff_store(db) as store:
        ticket = await staff.close(store, ticket_id)
    if as_json:
        print_json(ticket)
    else:
        say(f"{ticket['ticket_id']} is closed.")


@tickets.command()
@click.argument("ticket_id")
@click.argument("text")
@click.option("--name", required=True, help="Yours, as the customer will see it.")
@db_option
@json_option
@blocking
async def reply(ticket_id: str, text: str, name: str, db: str, as_json: bool) -> None:
    """Write in the customer's conversation. The assistant is then quiet until `hand-back`."""
    from filrouge.apps.shop import staff

    async with staff_store(db) as store:
        await staff.reply(store, ticket_id, name, text)
        (print_json if as_json else _print_ticket)(await staff.ticket_now(store, ticket_id))


@tickets.command("hand-back")
@click.argument("ticket_id")
@db_option
@json_option
@blocking
async def hand_back(ticket_id: str, db: str, as_json: bool) -> None:
    """Let the assistant answer again. The ticket stays open."""
    from filrouge.apps.shop import staff

    async with staff_store(db) as store:
        await staff.hand_back(store, ticket_id)
        (print_json if as_json else _print_ticket)(await staff.ticket_now(store, ticket_id))


def _print_ticket(ticket: dict[str, Any]) -> None:
    opened = ticket["opened_at"][:16].replace("T", " ") + " UTC"
    say(" · ".join([ticket["ticket_id"], ticket["status"], ticket["user_id"], opened]), "bold")
    entries = [("reason", ticket["reason"])]
    if ticket["cart"]:
        entries.append(("cart", ", ".join(f"{n} × {sku}" for sku, n in ticket["cart"].items())))
    for entry in ticket["transcript"]:
        signed = f"{entry['name']}: " if "name" in entry else ""
        entries.append((entry["speaker"], signed + entry["text"]))
    for label, text in entries:
        # Indented, so that a customer's text cannot pass for another speaker's line.
        say(f"{label:>11}: {textwrap.indent(text, ' ' * 13).lstrip()}")
    say()
