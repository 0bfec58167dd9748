"""Tools that change and show the cart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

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
        sku: The product's SKU.
        quantity: How many to add.
    """
    more = whole_quantity(quantity)
    return await _change(tool_context, sku, lambda held: held + more)


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def set_quantity(sku: str, quantity: int, tool_context: ToolContext) -> Result:
    """Make the cart hold so many units of a product, whatever it held. Returns the cart.

    Args:
        sku: The product's SKU.
        quantity: How many it is to hold.
    """
    wanted = whole_quantity(quantity)
    return await _change(tool_context, sku, lambda held: wanted)


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def remove_from_cart(
    sku: str, tool_context: ToolContext, quantity: int | None = None
) -> Result:
    """Take a product out of the cart. Returns the cart.

    Args:
        sku: The product's SKU.
        quantity: How many to take out. Leave it out to remove them all.
    """
    fewer = None if quantity is None else whole_quantity(quantity)
    return await _change(tool_context, sku, lambda held: max(0, held - (fewer or held)))


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def view_cart(tool_context: ToolContext) -> Result:
    """Show the cart at today's prices.

    `notices` lists what the customer must be told, such as a line that is no longer in stock.
    """
    missed = await catch_up(tool_context)
    return _view(tool_context, await look_up(tool_context, list(CART.get(tool_context))), missed)


@dataclass(frozen=True)
class Prices:
    """What the catalogue says today of some SKUs, by `sku_key`."""

    items: Mapping[str, Item]
    withdrawn: Mapping[str, str]  # their last names
    settings: Settings

    def name_of(self, sku: str) -> str:
        item = self.items.get(sku_key(sku))
        return item.name if item else self.withdrawn.get(sku_key(sku), sku)


async def look_up(source: Store | ToolContext, skus: list[str]) -> Prices:
    async with browsing(source) as tx:
        items = await catalogue.find(tx, skus)
        gone = await catalogue.withdrawn(tx, [sku for sku in skus if sku_key(sku) not in items])
        return Prices(items, gone, await catalogue.settings(tx))


async def _change(context: ToolContext, sku: str, count: Callable[[int], int]) -> Result:
    """A line may always shrink, even if what is left of it can no longer be sold."""
    missed = await catch_up(context)
    cart = dict(CART.get(context))
    prices = await look_up(context, [*cart, sku])
    item = prices.items.get(sku_key(sku))
    held = next((each for each in cart if sku_key(each) == sku_key(sku)), None)
    if not (held or item):
        raise Refusal("unknown_product", sku=sku)
    sku, name = held or (item.sku if item else sku), prices.name_of(sku)
    before = cart.get(sku, 0)
    cart[sku] = after = count(before)
    if not (before or after):
        raise Refusal("not_in_cart", sku=sku, name=name)
    if after > before:
        if len(cart) > MAX_CART_LINES:
            raise Refusal("cart_full", most=MAX_CART_LINES)
        check_line(sku, cart, prices.items, prices.settings)
    if after != before:
        change_cart(context, {each: units for each, units in cart.items() if units})
    message = say(context, "added" if after else "removed", name=name, quantity=after)
    return {"message": message, **_view(context, prices, missed)}


def _view(context: ToolContext, prices: Prices, missed: Result) -> Result:
    view = priced_cart(CART.get(context), prices, language_of(context))
    return view | {"notices": [missed["message"], *view["notices"]]} if missed else view


def priced_cart(cart: Mapping[str, int], prices: Prices, lang: str) -> Result:
    lines, notices = [], []
    for sku, quantity in cart.items():
        if item := prices.items.get(sku_key(sku)):
            lines.append(Line(item.sku, item.name, quantity, item.cents))
        try:
            check_line(sku, cart, prices.items, prices.settings)
        except Refusal as refusal:
            notices.append(
                tell(lang, refusal.code, **refusal.facts | {"name": prices.name_of(sku)})
            )
    view = Summary(tuple(lines), prices.settings.currency, "").shown()
    del view["address"]
    return {**view, "notices": notices}
