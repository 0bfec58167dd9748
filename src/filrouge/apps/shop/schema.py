"""The shop's tables, in the store's database."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from filrouge.sql import Schema, Transaction, UserRows

_WORDS = """CREATE TABLE shop_words (
    word TEXT {collation} PRIMARY KEY, letters BIGINT NOT NULL, postings TEXT NOT NULL)"""

SHOP = Schema(
    "shop",
    migrations=[
        [
            "CREATE TABLE shop_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
            "CREATE TABLE shop_stock (stock_key TEXT PRIMARY KEY, units BIGINT CHECK (units >= 0))",
            """CREATE TABLE shop_items (
                sku_key TEXT PRIMARY KEY, number BIGINT NOT NULL UNIQUE, sku TEXT NOT NULL,
                name TEXT NOT NULL, description TEXT NOT NULL, keywords TEXT NOT NULL,
                regular_cents BIGINT NOT NULL, sale_cents BIGINT,
                sale_starts TEXT NOT NULL, sale_ends TEXT NOT NULL,
                hidden BIGINT NOT NULL, sold_singly BIGINT NOT NULL, stock_key TEXT NOT NULL)""",
            # Prefix search is a range of words, which needs them in code point order.
            {
                "sqlite": _WORDS.format(collation=""),
                "postgres": _WORDS.format(collation='COLLATE "C"'),
            },
            "CREATE INDEX shop_words_by_length ON shop_words (letters, word)",
            """CREATE TABLE shop_orders (
                order_key TEXT PRIMARY KEY, order_id TEXT NOT NULL,
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, placed_at TEXT NOT NULL,
                status TEXT NOT NULL, tracking TEXT, address TEXT, currency TEXT NOT NULL,
                total_cents BIGINT NOT NULL, lines TEXT NOT NULL, stock_taken TEXT NOT NULL)""",
            "CREATE INDEX shop_orders_by_user ON shop_orders (app_name, user_id, placed_at)",
            """CREATE TABLE shop_tickets (
                ticket_id TEXT PRIMARY KEY, app_name TEXT NOT NULL, user_id TEXT NOT NULL,
                session_id TEXT NOT NULL, opened_at TEXT NOT NULL, status TEXT NOT NULL,
                reason TEXT NOT NULL, cart TEXT NOT NULL, transcript TEXT NOT NULL)""",
            "CREATE INDEX shop_tickets_by_user ON shop_tickets (app_name, user_id)",
            """CREATE UNIQUE INDEX shop_tickets_one_open
                ON shop_tickets (app_name, user_id, session_id) WHERE status = 'open'""",
        ],
        [
            """CREATE TABLE shop_pages (
                page_key TEXT PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL)""",
            "CREATE TABLE shop_withdrawn (sku_key TEXT PRIMARY KEY, name TEXT NOT NULL)",
        ],
    ],
    tables=[
        "shop_settings",
        "shop_stock",
        "shop_items",
        "shop_words",
        "shop_orders",
        "shop_tickets",
        "shop_pages",
        "shop_withdrawn",
    ],
    user_rows=[
        UserRows("shop_orders", anonymise=["address", "tracking"]),
        UserRows("shop_tickets"),
    ],
)


async def fetch_among(
    tx: Transaction, select: str, column: str, values: Sequence[object]
) -> list[dict[str, Any]]:
    """`select … WHERE column IN (values)`, for any number of values."""
    rows = []
    for start in range(0, len(values), 900):
        some = values[start : start + 900]
        rows += await tx.fetch(f"{select} WHERE {column} IN ({','.join('?' * len(some))})", *some)
    return rows


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
