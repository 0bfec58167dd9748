"""Tools that change and show the cart."""

from collections.abc import Mapping

from google.adk.tools.tool_context import ToolContext

from filrouge import Store, atomic
from filrouge.apps.shop import catalogue
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.records import Summary
from filrouge.apps.shop.rules import (
    MAX_CART_LINES,
    Item,
    Line,
    Refusal,
    Settings,
    check_line,
    sku_key,
    whole_quantity,
)
from filrouge.apps.shop.texts import tell
from filrouge.apps.shop.tools.context import (
    CART,
    CHECKOUT,
    PREPARED,
    Result,
    answers_errors,
    catch_up,
    change_cart,
    language_of,
    say,
)


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def add_to_cart(sku: str, tool_context: ToolContext, quantity: int = 1) -> Result:
    """Add units of a product to the cart, on top of any that it holds. Returns the cart.

    Args:
        sku: The product's SKU, such as "CASQ-01".
        quantity: How many to add, such as 2.
    """
    quantity = whole_quantity(quantity)
    missed = await catch_up(tool_context)
    cart = dict(CART.get(tool_context))
    items, settings = await look_up(tool_context, [*cart, sku])
    if (item := items.get(sku_key(sku))) is None:
        raise Refusal("unknown_product", sku=sku)
    sku = _as_in_cart(cart, sku) or item.sku
    cart[sku] = cart.get(sku, 0) + quantity
    if len(cart) > MAX_CART_LINES:
        raise Refusal("cart_full", most=MAX_CART_LINES)
    check_line(sku, cart, items, settings)
    change_cart(tool_context, cart)
    message = say(tool_context, "added", sku=sku, quantity=cart[sku])
    return {"message": message, **_view(tool_context, items, settings, missed)}


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def remove_from_cart(
    sku: str, tool_context: ToolContext, quantity: int | None = None
) -> Result:
    """Take a product out of the cart. Returns the cart.

    Args:
        sku: The product's SKU, such as "CASQ-01".
        quantity: How many to take out, such as 1. Leave it out to remove them all.
    """
    quantity = None if quantity is None else whole_quantity(quantity)
    missed = await catch_up(tool_context)
    cart = dict(CART.get(tool_context))
    items, settings = await look_up(tool_context, [*cart, sku])
    if (held := _as_in_cart(cart, sku)) is None:
        raise Refusal("not_in_cart" if sku_key(sku) in items else "unknown_product", sku=sku)
    if quantity is None or quantity >= cart[held]:
        del cart[held]
    else:
        cart[held] -= quantity
    change_cart(tool_context, cart)
    outcome = "added" if held in cart else "removed"
    message = say(tool_context, outcome, sku=held, quantity=cart.get(held))
    return {"message": message, **_view(tool_context, items, settings, missed)}


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def view_cart(tool_context: ToolContext) -> Result:
    """Show the cart at today's prices, such as 2 of "CASQ-01" for a total of "179.80".

    `notices` lists what the customer must be told, such as a line that is no longer in stock.
    """
    missed = await catch_up(tool_context)
    items, settings = await look_up(tool_context, list(CART.get(tool_context)))
    return _view(tool_context, items, settings, missed)


def _as_in_cart(cart: Mapping[str, int], sku: str) -> str | None:
    return next((held for held in cart if sku_key(held) == sku_key(sku)), None)


async def look_up(source: Store | ToolContext, skus: list[str]) -> tuple[dict[str, Item], Settings]:
    async with browsing(source) as tx:
        return await catalogue.find(tx, skus), await catalogue.settings(tx)


def _view(
    context: ToolContext, items: Mapping[str, Item], settings: Settings, missed: Result
) -> Result:
    view = priced_cart(CART.get(context), items, settings, language_of(context))
    return view | {"notices": [missed["message"], *view["notices"]]} if missed else view


def priced_cart(
    cart: Mapping[str, int], items: Mapping[str, Item], settings: Settings, lang: str
) -> Result:
    lines, notices = [], []
    for sku, quantity in cart.items():
        if item := items.get(sku_key(sku)):
            lines.append(Line(item.sku, item.name, quantity, item.cents))
        try:
            check_line(sku, cart, items, settings)
        except Refusal as refusal:
            notices.append(tell(lang, refusal.code, **refusal.facts))
    view = Summary(tuple(lines), settings.currency, "").shown()
    del view["address"]
    return {**view, "notices": notices}
