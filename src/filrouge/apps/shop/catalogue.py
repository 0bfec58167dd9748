"""The catalogue and the shop's settings, as the database holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from filrouge.apps.shop.rules import Item, Refusal, Settings, sku_key
from filrouge.apps.shop.schema import fetch_among
from filrouge.sql import Transaction

SELECT_ITEMS = "SELECT shop_items.*, units FROM shop_items JOIN shop_stock USING (stock_key)"


def item_of(row: dict[str, Any]) -> Item:
    return Item(
        sku=row["sku"],
        name=row["name"],
        regular_cents=row["regular_cents"],
        stock=row["units"],
        stock_key="" if row["stock_key"] == row["sku_key"] else row["stock_key"],
        description=row["description"],
        keywords=row["keywords"],
        sale_cents=row["sale_cents"],
        sale_starts=row["sale_starts"],
        sale_ends=row["sale_ends"],
        hidden=bool(row["hidden"]),
        sold_singly=bool(row["sold_singly"]),
    )


async def find(tx: Transaction, skus: Iterable[str]) -> dict[str, Item]:
    """The items that exist, by `sku_key`."""
    rows = await fetch_among(tx, SELECT_ITEMS, "sku_key", [sku_key(sku) for sku in skus])
    return {row["sku_key"]: item_of(row) for row in rows}


async def numbered(tx: Transaction, numbers: Sequence[int]) -> list[Item]:
    rows = {row["number"]: row for row in await fetch_among(tx, SELECT_ITEMS, "number", numbers)}
    return [item_of(rows[number]) for number in numbers if number in rows]


async def withdrawn(tx: Transaction, skus: Iterable[str]) -> dict[str, str]:
    """The last names of items that have been taken off sale, by `sku_key`. Some may be back."""
    select, keys = "SELECT * FROM shop_withdrawn", [sku_key(sku) for sku in skus]
    return {row["sku_key"]: row["name"] for row in await fetch_among(tx, select, "sku_key", keys)}


async def in_order(
    tx: Transaction, limit: int, offset: int = 0, *, with_hidden: bool = False
) -> tuple[list[Item], int]:
    """Some items, in the order in which they were imported, and how many there are in all."""
    where = "" if with_hidden else "WHERE hidden = 0"
    rows = await tx.fetch(f"{SELECT_ITEMS} {where} ORDER BY number LIMIT ? OFFSET ?", limit, offset)
    (count,) = await tx.fetch(f"SELECT COUNT(*) AS n FROM shop_items {where}")
    return [item_of(row) for row in rows], count["n"]


async def correct_stock(tx: Transaction, sku: str, units: int | None, seen: int | None) -> Item:
    """Replace the count that was `seen`. If an order has changed it since, nothing is written."""
    item = (await find(tx, [sku])).get(sku_key(sku))
    if item is None:
        raise Refusal("unknown_product", sku=sku)
    update = "UPDATE shop_stock SET units = ? WHERE stock_key = ? AND COALESCE(units, -1) = ?"
    is_written = await tx.execute(update, units, item.pool, -1 if seen is None else seen)
    item = (await find(tx, [sku]))[item.key]
    if not is_written and item.stock != units:
        raise Refusal(
            "stock_moved", name=item.name, stock="∞" if item.stock is None else item.stock
        )
    return item


async def settings(tx: Transaction) -> Settings:
    stored = {row["name"]: row["value"] for row in await tx.fetch("SELECT * FROM shop_settings")}
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Settings)}
    return Settings(**{name: kind(stored[name]) for name, kind in kinds.items() if name in stored})


async def change_settings(tx: Transaction, **changes: str | int | None) -> None:
    """Store the fields of `Settings` that are not None."""
    await tx.execute_many(
        "INSERT INTO shop_settings VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [(name, str(value)) for name, value in sorted(changes.items()) if value is not None],
    )
