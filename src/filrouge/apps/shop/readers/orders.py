"""Existing orders: tau-bench's JSON, or a table with a row for each line of an order."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path

from filrouge.apps.shop.masking import clean
from filrouge.apps.shop.money import MAX_CENTS, decimal_text
from filrouge.apps.shop.readers import cells, tau
from filrouge.apps.shop.readers.labels import LABELS
from filrouge.apps.shop.readers.statuses import status_named
from filrouge.apps.shop.records import APP_NAME, Customer, Order, Summary, order_key
from filrouge.apps.shop.rules import Line, total_cents
from filrouge.errors import InvalidInput
from filrouge.kit.tables import Account, Row, Table, TableOptions, fold, read_table

# In the order of an export. The capitalised names are those of Shopify's order CSV.
_EXPORTED = {
    "order_id": [
        *("order id", "order number", "order", "commande", "n° de commande", "numéro de commande"),
        "Name",
    ],
    "customer": ["customer", "user id", "user", "client", "Email", "courriel"],
    "date": ["Created at", "placed at", "order date", "date de commande"],
    "status": ["Fulfillment Status", "statut", "état"],
    "tracking": ["tracking number", "suivi", "n° de suivi", "numéro de suivi"],
    "sku": ["Lineitem sku", "référence", "réf"],
    "product": ["Lineitem name", "product", "produit", "nom", "désignation", "article", "name"],
    "quantity": ["Lineitem quantity", "quantité", "qty", "qté"],
    "price": ["Lineitem price", "unit price", "prix unitaire", "prix"],
    "order_total": ["order total", "total de la commande"],
    "currency": ["devise"],
    "address": ["Shipping Street", "adresse", "shipping address", "adresse de livraison"],
}
_ADDRESS = ("shipping_name", "address", "shipping_zip", "shipping_city", "shipping_country")
_SHOPIFY_ONLY = ("cancelled_at", "total", *(field for field in _ADDRESS if field != "address"))
_COLUMNS: dict[str, list[str]] = _EXPORTED | {field: [] for field in _SHOPIFY_ONLY}
_COLUMNS["payment"] = ["Financial Status", "payment status", "statut du paiement", "paiement"]
_NEVER_PAID_FOR = ("refunded", "fullyrefunded", "voided", "expired", "rembourse", "remboursee")
_SHOWN = ["order_id", "customer", "status", "order_total", "address"]


def read_orders(path: Path, options: TableOptions | None = None) -> list[Order]:
    """An order's currency is blank if the file names none."""
    return read_orders_accounted(path, options or TableOptions())[0]


def read_orders_accounted(path: Path, options: TableOptions) -> tuple[list[Order], Account]:
    if tau.is_json(path):
        orders = tau.read_orders(path, options.encoding)
        account = Account(path.name, format="json", rows=len(orders), labels=LABELS)
    else:
        required = ["order_id", "customer", "status", "price"]
        table = read_table(path, options, columns=_COLUMNS, required=required, labels=LABELS)
        orders, account = [_order_of(table, rows) for rows in _by_order(table)], table.account
    if not orders:
        raise InvalidInput(f"{path.name} has no orders.")
    seen: set[str] = set()
    for order in orders:
        if order_key(order.id) in seen:
            raise InvalidInput(f"{path.name} has the order {order.id!r} twice.")
        if order.total_cents >= MAX_CENTS:
            raise InvalidInput(f"{path.name}: the total of the order {order.id!r} is too large.")
        seen.add(order_key(order.id))
    first = (
        (o.id, o.customer.user_id, o.status, decimal_text(o.total_cents), o.summary.address)
        for o in orders
    )
    account.show(_SHOWN, first)
    return orders, account


def _by_order(table: Table) -> Iterable[list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for row in table.rows:
        if not row["customer"] and cells.says_total(next(filter(None, row.cells), "")):
            table.account.skip("total", row.line)
        elif key := order_key(cells.identifier_in(table, row, "order_id")):
            grouped.setdefault(key, []).append(row)
        else:
            raise cells.bad(table, row, "order_id", "is missing")
    return grouped.values()


def _order_of(table: Table, rows: list[Row]) -> Order:
    # An order's own columns may be filled on one of its rows only.
    first = next(
        (row for row in rows if row["status"] or row["order_total"] or row["total"]), rows[0]
    )
    customers = list(
        dict.fromkeys(filter(None, (cells.identifier_in(table, row, "customer") for row in rows)))
    )
    if len(customers) > 1:
        raise cells.bad(table, rows[-1], "order_id", "belongs to several customers")
    is_shopify = fold(table.header[table.columns["price"]]) == "lineitemprice"
    try:
        status = status_named(first["status"] or ("unfulfilled" if is_shopify else ""))
    except ValueError as error:
        raise cells.bad(table, first, "status", str(error)) from None
    # Shopify leaves such an order unfulfilled for ever. One that has left stays shipped.
    if fold(first["payment"]) in _NEVER_PAID_FOR and status in ("pending", "processed"):
        status = "cancelled"
    lines = tuple(_line_of(table, row) for row in rows)
    # Elsewhere, "total" is as often the row's.
    total = cells.cents_in(table, first, "total" if is_shopify else "order_total")
    parts = (re.sub(r"^'(?=[\d+])", "", first[field]) for field in _ADDRESS)  # as in '69003
    address = cells.one_line(", ".join(filter(None, parts)), 500)
    return Order(
        cells.identifier_in(table, first, "order_id"),
        Customer(APP_NAME, customers[0] if customers else ""),
        Summary(lines, cells.one_line(first["currency"], 8).upper(), clean(address)),
        total_cents(lines) if total is None else total,
        "cancelled" if first["cancelled_at"] else status,
        str(table.date(first, "date") or ""),
        cells.one_line(first["tracking"]).removeprefix("'"),
    )


def _line_of(table: Table, row: Row) -> Line:
    cents, quantity = cells.cents_in(table, row, "price"), cells.count_in(table, row, "quantity")
    if cents is None:
        raise cells.bad(table, row, "price", "is missing")
    if quantity == 0:
        raise cells.bad(table, row, "quantity", "is less than 1")
    sku = cells.identifier_in(table, row, "sku")
    return Line(sku, cells.one_line(row["product"]) or sku, quantity or 1, cents)


def export_rows(orders: Iterable[Order]) -> Iterator[list[object]]:
    """The table that `read_orders` reads back, header first."""
    yield list(_EXPORTED)
    for order in orders:
        head = [
            order.id,
            order.customer.user_id,
            order.placed_at[:10],
            order.status,
            order.tracking,
        ]
        total = Decimal(decimal_text(order.total_cents))
        for line in order.summary.lines:
            price = Decimal(decimal_text(line.unit_cents))
            bought = [line.sku, line.name, line.quantity, price]
            yield [*head, *bought, total, order.summary.currency, order.summary.address]
