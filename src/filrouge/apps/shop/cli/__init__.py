"""`filrouge shop`: the assistant, and the merchant's commands."""

import click

from filrouge.apps.shop.cli.catalogue import import_catalogue, search, settings
from filrouge.apps.shop.cli.group import ForwardingGroup
from filrouge.apps.shop.cli.orders import orders
from filrouge.apps.shop.cli.tickets import tickets
from filrouge.kit.options import (
    blocking,
    context_option,
    db_option,
    lang_option,
    model_option,
    user_option,
)


@click.group("shop", cls=ForwardingGroup, invoke_without_command=True)
@db_option
@user_option
@click.option("--session", help="The conversation to resume or start. Default: your usual one.")
@model_option
@context_option
@lang_option
@blocking
async def command(
    db: str,
    user: str,
    session: str | None,
    model: str | None,
    context_tokens: int | None,
    lang: str | None,
) -> None:
    """Talk to the shop assistant, or run the back office with a subcommand.

    With no model, commands such as /search, /add, /cart and /order do the same work.
    """
    if click.get_current_context().invoked_subcommand is None:
        from filrouge.apps.shop.cli.assistant import converse

        await converse(db, user, session or "main", model, context_tokens, lang)


for subcommand in (import_catalogue, search, settings, orders, tickets):
    command.add_command(subcommand)
