"""An order, who it is for, and how it is shown."""

import secrets
from dataclasses import dataclass
from typing import Any, NamedTuple

from filrouge.apps.shop.money import decimal_text
from filrouge.apps.shop.rules import Line, sku_key, total_cents

APP_NAME = "shop"


class Customer(NamedTuple):
    """A user of one app, who owns orders and tickets."""

    app_name: str
    user_id: str


@dataclass(frozen=True)
class Summary:
    """What the customer is shown, and approves."""

    lines: tuple[Line, ...]
    currency: str
    address: str

    def shown(self) -> dict[str, Any]:
        return {
            "lines": [line.shown() for line in self.lines],
            "total": decimal_text(total_cents(self.lines)),
            "currency": self.currency,
            "address": self.address or None,
        }


@dataclass(frozen=True)
class Order:
    """An order that has been placed or imported."""

    id: str
    customer: Customer
    summary: Summary
    total_cents: int
    """Not always the sum of the lines: an imported order may count shipping or a discount."""
    status: str = "pending"
    placed_at: str = ""
    tracking: str = ""

    def shown(self) -> dict[str, Any]:
        return {
            "order_id": self.id,
            "status": self.status,
            "tracking_number": self.tracking or None,
            "placed_at": self.placed_at or None,
            **self.summary.shown(),
            "total": decimal_text(self.total_cents),
        }

    def shown_to_staff(self) -> dict[str, Any]:
        return {**self.shown(), "user_id": self.customer.user_id or None}


def new_reference(prefix: str) -> str:
    """Such as ORD-7KQ2M-X94TB: no symbol that can be mistaken for another."""
    code = "".join(secrets.choice("23456789ABCDEFGHJKMNPQRSTVWXYZ") for _ in range(10))
    return f"{prefix}-{code[:5]}-{code[5:]}"


def order_key(order_id: str) -> str:
    return sku_key(order_id).removeprefix("#")
