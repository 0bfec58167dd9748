"""`filrouge shop`: the assistant, and the merchant's commands."""

from typing import Any

import click

from filrouge.apps.shop.cli.catalogue import import_catalogue, search, settings
from filrouge.apps.shop.cli.orders import orders
from filrouge.apps.shop.cli.pages import pages
from filrouge.apps.shop.cli.tickets import tickets
from filrouge.kit.options import ForwardingGroup, blocking, conversation_options


@click.group("shop", cls=ForwardingGroup, invoke_without_command=True)
@click.option("--session", help="The conversation to resume or start. Default: your usual one.")
@conversation_options
@blocking
async def command(session: str | None, **options: Any) -> None:
    """Talk to the shop assistant, or run the back office with a subcommand.

    With no model, commands such as /search, /add, /cart and /order do the same work.
    """
    if click.get_current_context().invoked_subcommand is None:
        from filrouge.apps.shop.cli.assistant import converse

        await converse(session or "main", **options)


for subcommand in (import_catalogue, search, settings, orders, tickets, pages):
    command.add_command(subcommand)
