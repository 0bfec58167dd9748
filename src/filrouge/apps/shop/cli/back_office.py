"""The transaction in which the merchant's commands run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from filrouge.errors import InvalidInput

if TYPE_CHECKING:
    from filrouge.sql import Transaction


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
