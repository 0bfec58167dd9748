"""Orders: placed with their stock in one transaction, then followed or cancelled."""

import asyncio
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from filrouge.apps.shop import catalogue
from filrouge.apps.shop.money import decimal_text
from filrouge.apps.shop.records import Customer, Order, Summary, order_key
from filrouge.apps.shop.rules import Line, Refusal, check_order, sku_key, total_cents
from filrouge.apps.shop.schema import fetch_among, now, to_json
from filrouge.apps.shop.words import fold
from filrouge.sql import Transaction

_INSERT = (
    "INSERT INTO shop_orders (order_key, order_id, app_name, user_id, placed_at, status, tracking, "
    "address, currency, total_cents, lines, stock_taken) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
)


async def summarise(tx: Transaction, cart: Mapping[str, int], address: str) -> Summary:
    """The cart at today's prices, if every rule allows it."""
    settings = await catalogue.settings(tx)
    lines = check_order(cart, await catalogue.find(tx, cart), settings)
    return Summary(tuple(lines), settings.currency, address)


async def check_unchanged(tx: Transaction, cart: Mapping[str, int], shown: Summary) -> None:
    """Refuse a summary that is no longer today's, and say which price has moved."""
    today = await summarise(tx, cart, shown.address)
    prices = {line.sku: line.unit_cents for line in shown.lines}
    for line in today.lines:
        if prices.get(line.sku, line.unit_cents) != line.unit_cents:
            was, price = decimal_text(prices[line.sku]), decimal_text(line.unit_cents)
            facts = {"name": line.name, "was": was, "price": price, "currency": today.currency}
            raise Refusal("price_changed", sku=line.sku, **facts)
    if today != shown:
        raise Refusal("price_changed")


async def place(tx: Transaction, order_id: str, customer: Customer, approved: Summary) -> Order:
    """Record the order and take its stock. Placing one id again returns the first order."""
    order = Order(order_id, customer, approved, total_cents(approved.lines), placed_at=now())
    cart = {line.sku: line.quantity for line in approved.lines}
    items = await catalogue.find(tx, cart)
    taken: Counter[str] = Counter()
    for sku, quantity in cart.items():
        if (item := items.get(sku_key(sku))) and item.stock is not None:
            taken[item.pool] += quantity
    # First, so that a twin of this call waits here and then finds the order.
    if not await tx.execute(_INSERT, *_row(order, taken)):
        return await get(tx, order_id, customer)
    await check_unchanged(tx, cart, approved)
    for pool, units in sorted(taken.items()):
        if not await tx.execute(
            "UPDATE shop_stock SET units = units - ? "
            "WHERE stock_key = ? AND (units >= ? OR units IS NULL)",
            units,
            pool,
            units,
        ):
            short = next(item for item in items.values() if item.pool == pool)
            (left,) = await tx.fetch("SELECT units FROM shop_stock WHERE stock_key = ?", pool)
            raise Refusal("out_of_stock", sku=short.sku, name=short.name, stock=left["units"])
    return order


async def find(tx: Transaction, order_id: str, customer: Customer | None) -> Order | None:
    """To a customer, another's order does not exist. The merchant is `None`."""
    rows = await tx.fetch("SELECT * FROM shop_orders WHERE order_key = ?", order_key(order_id))
    order = _order_of(rows[0]) if rows else None
    if order and customer and (not customer.user_id or order.customer != customer):
        return None
    return order


async def get(tx: Transaction, order_id: str, customer: Customer | None) -> Order:
    order = await find(tx, order_id, customer)
    if order is None:
        raise Refusal("unknown_order", order_id=order_id)
    return order


async def latest(tx: Transaction, customer: Customer, limit: int, offset: int = 0) -> list[Order]:
    rows = await tx.fetch(
        "SELECT * FROM shop_orders WHERE app_name = ? AND user_id = ? AND user_id <> '' "
        "ORDER BY placed_at DESC, order_key LIMIT ? OFFSET ?",
        *customer,
        limit,
        offset,
    )
    return [_order_of(row) for row in rows]


async def listed(tx: Transaction, status: str | None, user_id: str | None) -> list[Order]:
    """Every customer's orders, oldest first."""
    rows = await tx.fetch(
        "SELECT * FROM shop_orders WHERE status = COALESCE(?, status) "
        "AND user_id = COALESCE(?, user_id)",
        status,
        user_id,
    )
    return sorted(map(_order_of, rows), key=lambda order: (order.placed_at, order.id))


async def matching(tx: Transaction, text: str, status: str | None) -> list[Order]:
    """Every customer's orders that have each of these words, latest first."""
    select = "SELECT * FROM shop_orders WHERE status = COALESCE(?, status)"
    rows = await tx.fetch(f"{select} ORDER BY placed_at DESC, order_key", status)
    return await asyncio.to_thread(_having, fold(text).split(), rows)


def _having(words: list[str], rows: list[dict[str, Any]]) -> list[Order]:
    """In Python, since SQLite does not fold accents."""

    def fits(order: Order) -> bool:
        bought = (f"{line.sku} {line.name}" for line in order.summary.lines)
        facts = (order.id, order.customer.user_id, order.summary.address, order.tracking, *bought)
        text = fold(" ".join(facts)) if words else ""
        return all(word in text for word in words)

    return list(filter(fits, map(_order_of, rows)))


async def cancel(tx: Transaction, order_id: str, customer: Customer) -> Order:
    order = await get(tx, order_id, customer)
    if not await _cancel(tx, order, ("pending",)):
        status = (await get(tx, order_id, customer)).status
        raise Refusal("not_pending", order_id=order.id, status=status)
    return replace(order, status="cancelled")


async def update(
    tx: Transaction, order_id: str, *, status: str | None, tracking: str | None
) -> Order:
    """The merchant's change. Cancelling is final, because the stock may be sold again."""
    order = await get(tx, order_id, None)
    if status == "cancelled":
        await _cancel(tx, order, ("pending", "processed"))
    if not await tx.execute(
        "UPDATE shop_orders SET status = COALESCE(?, status), tracking = COALESCE(?, tracking) "
        "WHERE order_key = ? AND (status <> 'cancelled' OR COALESCE(?, status) = 'cancelled')",
        status,
        tracking,
        order_key(order_id),
        status,
    ):
        raise Refusal("stays_cancelled", order_id=order.id)
    return await get(tx, order_id, None)


async def _cancel(tx: Transaction, order: Order, statuses: Sequence[str]) -> bool:
    """Cancel if the order has one of `statuses`, and put back the stock that it took."""
    key = order_key(order.id)
    if not await tx.execute(
        "UPDATE shop_orders SET status = 'cancelled' "
        f"WHERE order_key = ? AND status IN ({','.join('?' * len(statuses))})",
        key,
        *statuses,
    ):
        return False
    (row,) = await tx.fetch("SELECT stock_taken FROM shop_orders WHERE order_key = ?", key)
    await tx.execute_many(
        "UPDATE shop_stock SET units = units + ? WHERE stock_key = ?",
        [(units, pool) for pool, units in sorted(json.loads(row["stock_taken"]).items())],
    )
    return True


async def add_existing(tx: Transaction, orders: Sequence[Order], *, dry_run: bool = False) -> int:
    """Record orders placed elsewhere, without touching stock. Returns how many were new.

    A known order is left alone, so a repeated import undoes no cancellation and no erasure.
    """
    keys = [order_key(order.id) for order in orders]
    rows = await fetch_among(tx, "SELECT order_key FROM shop_orders", "order_key", keys)
    known = {row["order_key"] for row in rows}
    usual = (await catalogue.settings(tx)).currency
    new = [
        replace(order, summary=replace(order.summary, currency=order.summary.currency or usual))
        for order in orders
        if order_key(order.id) not in known
    ]
    if not dry_run:
        await tx.execute_many(_INSERT, sorted(_row(order, {}) for order in new))
    return len(new)


def _row(order: Order, taken: Mapping[str, int]) -> tuple[Any, ...]:
    return (
        order_key(order.id),
        order.id,
        *order.customer,
        order.placed_at,
        order.status,
        order.tracking,
        order.summary.address,
        order.summary.currency,
        order.total_cents,
        to_json([asdict(line) for line in order.summary.lines]),
        to_json(taken),
    )


def _order_of(row: dict[str, Any]) -> Order:
    lines = tuple(Line(**line) for line in json.loads(row["lines"]))
    return Order(
        id=row["order_id"],
        customer=Customer(row["app_name"], row["user_id"]),
        summary=Summary(lines, row["currency"], row["address"] or ""),
        total_cents=row["total_cents"],
        status=row["status"],
        placed_at=row["placed_at"],
        tracking=row["tracking"] or "",
    )
