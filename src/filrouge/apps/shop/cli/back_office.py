"""The store and the transaction in which the merchant's commands run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filrouge import Store
    from filrouge.sql import Transaction


@asynccontextmanager
async def staff_store(db: str) -> AsyncIterator["Store"]:
    """The open store. A refusal raised meanwhile is bad input."""
    from filrouge import Store
    from filrouge.apps.shop.staff import refusals_in

    with refusals_in("en"):
        async with Store(db) as store:
            yield store


@asynccontextmanager
async def back_office(db: str, *, read_only: bool = False) -> AsyncIterator["Transaction"]:
    """One transaction on the shop's tables."""
    from filrouge.apps.shop.schema import SHOP

    async with staff_store(db) as store, SHOP.transaction(store, read_only=read_only) as tx:
        yield tx
