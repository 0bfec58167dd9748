"""What the shop's subcommands share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from filrouge.errors import InvalidInput

if TYPE_CHECKING:
    from filrouge.sql import Transaction


class ForwardingGroup(click.Group):
    """A command with subcommands. Options typed before one are handed to it, never dropped."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        typed = [
            option.opts[0] + ("" if option.is_flag else f"={ctx.params[option.name]}")
            for option in self.params
            if isinstance(option, click.Option)
            and option.name
            and ctx.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
        ]
        return name, command, [*typed, *rest]


@asynccontextmanager
async def back_office(db: str, *, read_only: bool = False) -> AsyncIterator["Transaction"]:
    """One transaction on the shop's tables, in which a refusal is bad input."""
    from filrouge import Store
    from filrouge.apps.shop.rules import Refusal
    from filrouge.apps.shop.schema import SHOP
    from filrouge.apps.shop.texts import tell

    try:
        async with Store(db) as store, SHOP.transaction(store, read_only=read_only) as tx:
            yield tx
    except Refusal as refusal:
        raise InvalidInput(tell("en", refusal.code, **refusal.facts)) from None
