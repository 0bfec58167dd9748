"""The import of a catalogue and its search index, all or nothing.

The changes are worked out before the write lock is taken, so that customers hardly wait. The
`catalogue` setting names the edition that they were worked out against: if another import got
there first, they are worked out again.
"""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from filrouge.apps.shop import catalogue, demo, words
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.rules import Item
from filrouge.apps.shop.schema import SHOP, fetch_among, to_json
from filrouge.sql import Transaction

_DEMO = "demo"
_COLUMNS = (
    "sku_key number sku name description keywords regular_cents sale_cents sale_starts sale_ends "
    "hidden sold_singly stock_key"
)


@dataclass
class _Changes:
    """The rows that one import writes or removes."""

    removed: list[tuple[str]] = field(default_factory=list)
    items: list[tuple[object, ...]] = field(default_factory=list)
    stock: list[tuple[str, int | None]] = field(default_factory=list)
    words: list[tuple[str, int, str]] = field(default_factory=list)
    dead_words: list[tuple[str]] = field(default_factory=list)


@asynccontextmanager
async def browsing(source: Any) -> AsyncIterator[Transaction]:
    """A read-only transaction on a shop that has a catalogue, be it the bundled one."""
    async with SHOP.transaction(source, read_only=True) as tx:
        if await _edition(tx) is not None:
            yield tx
            return
    changes = await _plan(None, [], demo.ITEMS, ())
    async with SHOP.transaction(source) as tx:
        if await _claim(tx, None, _DEMO):
            await _write(tx, changes)
    async with SHOP.transaction(source, read_only=True) as tx:
        yield tx


async def is_demo(tx: Transaction) -> bool:
    return await _edition(tx) in (None, _DEMO)


async def import_catalogue(
    source: Any, found: Catalogue, *, replace: bool = False, currency: str | None = None
) -> str:
    """Add or update the items and remove the withdrawn ones or, with `replace`, all the rest.

    Returns the shop's currency. The file's own counts only in a shop that has not chosen one.
    """
    items = list(found.items.values())
    while True:
        async with SHOP.transaction(source, read_only=True) as tx:
            edition = await _edition(tx)
            if replace or edition == _DEMO:
                rows = await tx.fetch(catalogue.SELECT_ITEMS)
            else:
                wanted = sorted(found.withdrawn.union(found.items))
                rows = await fetch_among(tx, catalogue.SELECT_ITEMS, "sku_key", wanted)
            removed = {row["sku_key"] for row in rows} - found.items.keys()
            changes = await _plan(tx, rows, items, removed)
        async with SHOP.transaction(source) as tx:
            if not await _claim(tx, edition, uuid.uuid4().hex):
                continue
            if edition == _DEMO:  # cancelling a trial order must not add to real stock
                await tx.execute("UPDATE shop_orders SET stock_taken = '{}'")
            if edition in (None, _DEMO) and found.currency:
                await tx.execute(
                    "INSERT INTO shop_settings VALUES ('currency', ?) ON CONFLICT DO NOTHING",
                    found.currency,
                )
            await catalogue.change_settings(tx, currency=currency)
            await _write(tx, changes)
            return (await catalogue.settings(tx)).currency


async def _edition(tx: Transaction) -> str | None:
    rows = await tx.fetch("SELECT value FROM shop_settings WHERE name = 'catalogue'")
    return rows[0]["value"] if rows else None


async def _claim(tx: Transaction, old: str | None, new: str) -> bool:
    if old is None:
        insert = "INSERT INTO shop_settings VALUES ('catalogue', ?) ON CONFLICT DO NOTHING"
        return bool(await tx.execute(insert, new))
    update = "UPDATE shop_settings SET value = ? WHERE name = 'catalogue' AND value = ?"
    return bool(await tx.execute(update, new, old))


async def _plan(
    tx: Transaction | None,
    rows: list[dict[str, Any]],
    items: Sequence[Item],
    removed: Collection[str],
) -> _Changes:
    """What turns the stored `rows` into `items`. Without `tx`, the shop is empty."""
    last = (await tx.fetch("SELECT MAX(number) AS n FROM shop_items"))[0]["n"] if tx else 0
    changes = _Changes(removed=[(key,) for key in sorted(removed)])
    old, new = await asyncio.to_thread(_compare, rows, items, removed, last or 0, changes)
    touched = sorted(old.keys() | new.keys())
    select = "SELECT word, postings FROM shop_words"
    stored = await fetch_among(tx, select, "word", touched) if tx and last else []
    await asyncio.to_thread(_reindex, touched, stored, old, new, changes)
    return changes


def _compare(
    rows: list[dict[str, Any]],
    items: Sequence[Item],
    removed: Collection[str],
    last_number: int,
    changes: _Changes,
) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Fill in items and stock. Returns the postings that go, and those that come."""
    stored = {row["sku_key"]: (row["number"], catalogue.item_of(row)) for row in rows}
    going = [stored[key] for key in removed]
    coming, stock = [], {}
    for item in items:
        key = item.key
        number, before = stored.get(key) or (last_number := last_number + 1, None)
        stock[item.stock_key or key] = item.stock
        row = _row(key, number, item)
        if before is None or row != _row(key, number, before):
            changes.items.append(row)
        if before is None or _indexed(before) != _indexed(item):
            coming.append((number, item))
            going += [(number, before)] if before else []
    changes.stock = sorted(stock.items())  # the order in which checkouts lock them
    return words.by_word(going), words.by_word(coming)


def _indexed(item: Item) -> tuple[object, ...]:
    return item.sku, item.name, item.description, item.keywords, item.hidden


def _row(key: str, number: int, item: Item) -> tuple[object, ...]:
    texts = (item.sku, item.name, item.description, item.keywords)
    prices = (item.regular_cents, item.sale_cents, item.sale_starts, item.sale_ends)
    flags = (int(item.hidden), int(item.sold_singly))
    return key, number, *texts, *prices, *flags, item.stock_key or key


def _reindex(
    touched: list[str],
    rows: list[dict[str, Any]],
    old: dict[str, list[int]],
    new: dict[str, list[int]],
    changes: _Changes,
) -> None:
    stored = {row["word"]: row["postings"] for row in rows}
    for word in touched:
        postings = new.get(word, [])
        if word in stored:
            gone = {posting >> words.NUMBER_SHIFT for posting in old.get(word, ())}
            postings += [p for p in json.loads(stored[word]) if p >> words.NUMBER_SHIFT not in gone]
        if postings:
            changes.words.append((word, words.letters(word), to_json(postings)))
        else:
            changes.dead_words.append((word,))


async def _write(tx: Transaction, changes: _Changes) -> None:
    await tx.execute_many(
        "INSERT INTO shop_withdrawn SELECT sku_key, name FROM shop_items WHERE sku_key = ? "
        "ON CONFLICT (sku_key) DO UPDATE SET name = excluded.name",
        changes.removed,
    )
    await tx.execute_many("DELETE FROM shop_items WHERE sku_key = ?", changes.removed)
    await tx.execute_many("DELETE FROM shop_words WHERE word = ?", changes.dead_words)
    await tx.execute_many(_upsert("shop_items", _COLUMNS), changes.items)
    await tx.execute_many(_upsert("shop_words", "word letters postings"), changes.words)
    # Last, because checkouts wait for these rows.
    await tx.execute_many(_upsert("shop_stock", "stock_key units"), changes.stock)


def _upsert(table: str, columns: str) -> str:
    key, *others = columns.split()
    return (
        f"INSERT INTO {table} ({key}, {', '.join(others)}) VALUES (?{', ?' * len(others)}) "
        f"ON CONFLICT ({key}) DO UPDATE SET {', '.join(f'{c} = excluded.{c}' for c in others)}"
    )
