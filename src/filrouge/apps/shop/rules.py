"""What the shop sells and what it allows. Pure Python: no model, no database."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from filrouge.apps.shop.money import decimal_text

MAX_CART_LINES = 50
STATUSES = ("pending", "processed", "shipped", "delivered", "cancelled")


class Refusal(Exception):
    """A rule's refusal. `code` names the text that explains it, and `facts` fill that text in."""

    def __init__(self, code: str, **facts: object) -> None:
        super().__init__(code)
        self.code = code
        self.facts = facts


@dataclass(frozen=True)
class Settings:
    """The merchant's currency, and their limits on an order."""

    currency: str = "EUR"
    max_quantity: int = 5
    ceiling_cents: int = 1000_00


@dataclass(frozen=True, slots=True)
class Item:
    """One thing that a cart can take: a product, or one variant of it."""

    sku: str
    name: str
    regular_cents: int
    stock: int | None = None
    """None when the shop does not count it."""
    stock_key: str = ""
    """Set when several variants draw on one count."""
    description: str = ""
    keywords: str = ""
    sale_cents: int | None = None
    sale_starts: str = ""
    sale_ends: str = ""
    hidden: bool = False
    sold_singly: bool = False

    @property
    def key(self) -> str:
        return sku_key(self.sku)

    @property
    def pool(self) -> str:
        return self.stock_key or self.key

    @property
    def cents(self) -> int:
        """Today's price."""
        if self.sale_cents is None:
            return self.regular_cents
        today = date.today().isoformat()
        on_sale = self.sale_starts <= today <= (self.sale_ends or today)
        return min(self.sale_cents, self.regular_cents) if on_sale else self.regular_cents

    def listing(self) -> dict[str, object]:
        price = decimal_text(self.cents)
        return {"sku": self.sku, "name": self.name, "price": price, "stock": self.stock}


@dataclass(frozen=True)
class Line:
    """One item of an order, with its quantity and its price."""

    sku: str
    name: str
    quantity: int
    unit_cents: int

    def shown(self) -> dict[str, object]:
        return {
            "sku": self.sku,
            "name": self.name,
            "quantity": self.quantity,
            "price": decimal_text(self.unit_cents),
            "total": decimal_text(self.quantity * self.unit_cents),
        }


def sku_key(sku: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", sku).casefold().split())


def total_cents(lines: Iterable[Line]) -> int:
    return sum(line.quantity * line.unit_cents for line in lines)


def whole_quantity(value: Any, least: int = 1) -> int:
    """A count. Models also write 2 as 2.0 or "2"."""
    digits = isinstance(value, str) and len(value) < 12 and value.strip().isdecimal()
    if digits or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    if type(value) is not int or not least <= value < 10**12:
        raise Refusal("bad_quantity")
    return value


def check_line(
    sku: str, cart: Mapping[str, int], items: Mapping[str, Item], settings: Settings
) -> Line:
    """Price one line of the cart, or refuse it. `items` is by `sku_key`."""
    item = items.get(sku_key(sku))
    if item is None:
        raise Refusal("unknown_product", sku=sku)
    quantity = whole_quantity(cart[sku])
    most = 1 if item.sold_singly else settings.max_quantity
    if quantity > most:
        raise Refusal("too_many", sku=item.sku, name=item.name, most=most)
    if item.stock is not None:
        others = ((items.get(sku_key(other)), units) for other, units in cart.items())
        if sum(units for other, units in others if other and other.pool == item.pool) > item.stock:
            raise Refusal("out_of_stock", sku=item.sku, name=item.name, stock=item.stock)
    return Line(item.sku, item.name, quantity, item.cents)


def check_order(
    cart: Mapping[str, int], items: Mapping[str, Item], settings: Settings
) -> list[Line]:
    """Price the whole cart, or refuse it."""
    if not cart:
        raise Refusal("empty_cart")
    lines = [check_line(sku, cart, items, settings) for sku in cart]
    if total_cents(lines) > settings.ceiling_cents:
        raise Refusal(
            "above_ceiling",
            total=decimal_text(total_cents(lines)),
            ceiling=decimal_text(settings.ceiling_cents),
            currency=settings.currency,
        )
    return lines
