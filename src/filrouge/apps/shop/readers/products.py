"""The choice of a catalogue's format from its content."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.readers import availability, cells, plain, prices, shopify, tau, woocommerce
from filrouge.apps.shop.readers.labels import LABELS
from filrouge.kit.tables import Row, Table, TableOptions, read_table

# Every format's headers at once, because the header row is found by the names it has.
_COLUMNS = {
    "sku": [
        *("Variant SKU", "SKU", "UGS", "référence", "réf", "référence produit", "réf produit"),
        *("référence article", "code article", "code produit", "product code", "item code"),
        *("product SKU", "item number", "code"),
    ],
    "name": [
        *("name", "title", "nom", "product name", "item name", "nom du produit", "nom produit"),
        *("désignation", "libellé", "titre", "product", "produit", "article", "item"),
    ],
    **prices.COLUMNS,
    "stock": [
        *("Variant Inventory Qty", "Inventory quantity", "stock", "quantité en stock"),
        *("stock quantity", "stock disponible", "quantity", "quantité", "qty", "qté", "inventory"),
        *("qté en stock", "quantity in stock", "units in stock", "on hand"),
    ],
    "in_stock": ["In stock?", "En stock ?", "available", "disponible", "disponibilité"],
    "description": ["Body (HTML)", "Description", "descriptif"],
    "category": ["Categories", "category", "catégorie", "Product category"],
    "brand": ["Vendor", "brand", "brands", "marque", "marques"],
    "tags": ["Tags", "Étiquettes", "mots-clés", "keywords"],
    "type": ["Type"],
    "currency": ["devise"],
    **availability.COLUMNS,
    **plain.COLUMNS,
    **shopify.COLUMNS,
    **woocommerce.COLUMNS,
}
_SHOWN = ["sku", "name", "price", "stock"]


def read_catalogue(path: Path, options: TableOptions | None = None) -> Catalogue:
    """Raises `InvalidInput`, naming the line, unless the whole file can be imported."""
    options = options or TableOptions()
    if tau.is_json(path):
        found = tau.read_products(path, options.encoding)
    else:
        table = _table_with_price(path, options)
        with table.account.attached():
            found = _read(table)
    if not found.items and not found.withdrawn:
        raise found.account.refusal(
            f"{path.name} has no products.", f"{path.name} n’a aucun produit."
        )
    found.withdrawn -= found.items.keys()
    found.account.labels, found.account.unit = LABELS, found.currency
    listings = (item.listing() for item in found.items.values())
    found.account.show(_SHOWN, ([each[field] for field in _SHOWN] for each in listings))
    return found


def _table_with_price(path: Path, options: TableOptions) -> Table:
    chosen = options.columns.get("price")
    required = ["price"] * (chosen is not None)
    table = read_table(path, options, columns=_COLUMNS, required=required, labels=LABELS)
    if not chosen and (index := prices.price_column(table)) != table.columns.get("price"):
        table.columns = columns = {**table.columns, "price": index}
        table.rows = [replace(row, _columns=columns) for row in table.rows]
        table.account.take(index, "price")
    table.account.fields = [
        name for name in _COLUMNS if name == "price" or name not in prices.COLUMNS
    ]
    return table


def _read(table: Table) -> Catalogue:
    remarks = {row.line for row in table.rows if _is_remark(row, "sku" in table.columns)}
    table.rows = [row for row in table.rows if row.line not in remarks]
    if "handle" in table.columns:
        found, used = shopify.read(table), shopify.FIELDS
    elif woocommerce.wrote(table):
        found, used = woocommerce.read(table), woocommerce.FIELDS
    else:
        found, used = plain.read(table), plain.FIELDS
    _keep_only(table, used)
    for line in sorted(remarks):
        found.skip(line, "", "remark")
    found.currency = prices.currency_in(table)
    prices.note_tax(table)
    return found


def _keep_only(table: Table, used: Collection[str]) -> None:
    """A header that only another format has a use for is not used."""
    for index, field in list(table.account.taken.items()):
        if field not in used:
            table.account.take(index, None)


def _is_remark(row: Row, has_skus: bool) -> bool:
    """Whether the row is a heading, a note, a line of units or a total."""
    filled = [cell for cell in row.cells if cell]
    if not filled:
        return True
    if len(filled) == 1 and not has_skus:
        return filled[0] != row["price"]
    if len(filled) == 1:  # unless it may be the SKU of a row that was cut short
        return filled[0] != row["sku"] or " " in filled[0] or not re.search(r"\d", filled[0])
    if (row["sku"] or row["handle"]) and (row["name"] or row["description"]):
        return False
    units = not (row["sku"] or row["handle"] or row["name"] or re.search(r"\d", row["price"]))
    return units or cells.says_total(filled[0])
