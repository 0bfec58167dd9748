"""What the tools share: the conversation's keys, its customer and its language."""

import functools
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, ParamSpec

from google.adk.tools.tool_context import ToolContext

from filrouge import Key
from filrouge.apps.shop import catalogue, language, orders
from filrouge.apps.shop.records import Customer, Order, Summary
from filrouge.apps.shop.rules import Refusal, sku_key
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.texts import tell
from filrouge.errors import StoreUnavailable
from filrouge.kit.texts import language_in

P = ParamSpec("P")
Result = dict[str, Any]
_EVENTS_HEARD = 60


@dataclass(frozen=True)
class Checkout:
    """The order that this cart will become.

    The id is chosen before the order is placed and kept until the cart is known to have been
    ordered. It is the order's primary key, so no retry can give a second order.
    """

    order_id: str
    address: str


# SKUs and counts only: names and prices are always today's.
CART: Key[dict[str, int]] = Key("cart", dict[str, int], default={})
PREPARED: Key[Summary | None] = Key("prepared_order", Summary | None, default=None)
CHECKOUT: Key[Checkout | None] = Key("checkout", Checkout | None, default=None)


def customer_of(context: ToolContext) -> Customer:
    return Customer(context.session.app_name, context.session.user_id)


def language_of(context: ToolContext) -> str:
    """That of the customer's latest words that tell. A button follows the `lang` key."""
    for event in reversed(context.session.events[-_EVENTS_HEARD:]):
        if event.author == "filrouge" and event.get_function_calls() and "lang" in context.state:
            break
        parts = event.content.parts or () if event.content and event.author == "user" else ()
        if heard := language.language_in(" ".join(part.text or "" for part in parts)[:500]):
            return heard
    agent = context.get_invocation_context().agent
    return language_in(context.state, "fr" if getattr(agent, "language", "") == "fr" else "en")


def say(context: ToolContext, key: str, /, **facts: Any) -> str:
    return tell(language_of(context), key, **facts)


def refused(context: ToolContext, refusal: Refusal) -> Result:
    error = say(context, refusal.code, **refusal.facts)
    return {"error": error, "code": refusal.code, "details": refusal.facts}


def answers_errors(
    tool: Callable[P, Coroutine[Any, Any, Result]],
) -> Callable[P, Coroutine[Any, Any, Result]]:
    """Turn a refusal, or a database that is down, into the tool's result."""

    @functools.wraps(tool)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> Result:
        context: Any = kwargs["tool_context"]
        try:
            async with _naming_what_is_withdrawn(context):
                return await tool(*args, **kwargs)
        except Refusal as refusal:
            return refused(context, refusal)
        except StoreUnavailable:
            return refused(context, Refusal("unavailable"))

    return answer


@asynccontextmanager
async def _naming_what_is_withdrawn(context: ToolContext) -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code == "unknown_product":
            async with SHOP.transaction(context, read_only=True) as tx:
                for name in (await catalogue.withdrawn(tx, [str(refusal.facts["sku"])])).values():
                    refusal.facts["name"] = name
        raise


def change_cart(context: ToolContext, cart: dict[str, int]) -> None:
    CART.set(context, cart)
    if PREPARED.get(context):
        PREPARED.delete(context)


def close_checkout(context: ToolContext, order: Order) -> None:
    """Take what was ordered out of the cart."""
    ordered = {sku_key(line.sku): line.quantity for line in order.summary.lines}
    left = {sku: units - ordered.get(sku_key(sku), 0) for sku, units in CART.get(context).items()}
    change_cart(context, {sku: units for sku, units in left.items() if units > 0})
    CHECKOUT.delete(context)


async def catch_up(context: ToolContext) -> Result:
    """Notice an order that the state missed, after a crash or a rewind. Empty if there is none."""
    if (checkout := CHECKOUT.get(context)) is None:
        return {}
    async with SHOP.transaction(context, read_only=True) as tx:
        order = await orders.find(tx, checkout.order_id, customer_of(context))
    if order is None:
        return {}
    close_checkout(context, order)
    return {**order.shown(), "message": say(context, "already_placed", order_id=order.id)}
