"""WooCommerce's product CSV, from a site in English or French."""

import html
from typing import Any

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.readers import availability, cells
from filrouge.apps.shop.rules import Item, sku_key
from filrouge.kit.tables import Row, Table

_ATTRIBUTES = {
    f"attribute{n}": [f"Attribute {n} value(s)", f"Valeur(s) de l’attribut {n}"]
    for n in range(1, 7)
}
COLUMNS = {
    "id": ["Product ID", "ID produit"],
    "parent": [],
    "summary": ["Short description", "Description courte"],
    "visibility": ["Visibility in catalog", "Visibilité dans le catalogue"],
    "sale_price": ["Tarif promo", "prix promo", "prix soldé", "special price"],
    "sale_starts": [
        "Date sale price starts",
        "Date de début de promo",
        "Discount from",
        "Réduction du",
        "special price from date",
    ],
    "sale_ends": [
        "Date sale price ends",
        "Date de fin de promo",
        "Discount to",
        "Réduction au",
        "special price to date",
    ],
    "sold_individually": ["Vendre individuellement ?"],
    **_ATTRIBUTES,
}
_KINDS = ("variation", "variable", "grouped", "external", "simple")
FIELDS = {
    *("sku", "name", "price", "stock", "in_stock", "description", "category", "brand", "tags"),
    *("type", "currency", *COLUMNS, *availability.COLUMNS),
}


def wrote(table: Table) -> bool:
    return any(_kind(row) for row in table.rows)


def _kind(row: Row) -> str:
    """The type cell is a list, as in "simple, downloadable, virtual"."""
    listed = [word.strip() for word in row["type"].lower().split(",")]
    return next((kind for kind in _KINDS if kind in listed), "")


def read(table: Table) -> Catalogue:
    tops = [row for row in table.rows if _kind(row) != "variation"]
    parents = {sku_key(_sku(table, row, row)): row for row in tops}
    parents |= {f"id:{_id(row)}": row for row in tops if row["id"]}
    found, absent_parents = Catalogue(table.name, account=table.account), set()
    for row in table.rows:
        kind, parent = _kind(row), row
        if kind == "variable":
            continue  # its variations are what is sold
        if kind == "variation":
            parent = parents.get(sku_key(row["parent"].removeprefix("'")), row)
            if parent is row:
                absent_parents.add(row["parent"])
        place, sku = row.line, _sku(table, row, parent)
        cents = cells.cents_in(table, row, "price")
        if kind in ("grouped", "external"):
            found.skip(place, sku, kind)
        elif not all(availability.is_on_sale(table, each) for each in (row, parent)):
            found.skip(place, sku, "unpublished")
        elif cents is None:
            found.skip(place, sku, "unpriced")
        else:
            found.add(place, _item(table, row, parent, sku, cents))
    found.note_backorders(sum(map(availability.takes_backorders, table.rows)))
    found.products = len({row.cells for row in tops}) + len(absent_parents)
    return found


def _id(row: Row) -> str:
    return row["id"].removesuffix(".0")  # once through a data frame


def _attributes(row: Row) -> list[str]:
    return [row[field].replace("\\,", ",") for field in _ATTRIBUTES if row[field]]


def _name(row: Row, parent: Row) -> str:
    name = row["name"] or parent["name"]
    # A variation with three attributes or more is exported under its parent's name.
    if row is not parent and name == parent["name"] and _attributes(row):
        name += f" - {', '.join(_attributes(row))}"
    return cells.one_line(html.unescape(name))


def _sku(table: Table, row: Row, parent: Row) -> str:
    if sku := cells.identifier_in(table, row, "sku"):
        return sku
    return cells.made_up_sku("woo", _id(row) or _name(row, parent))


def _item(table: Table, row: Row, parent: Row, sku: str, cents: int) -> Item:
    name = _name(row, parent)
    if not name:
        raise cells.bad(table, row, "name", "is missing")
    stock, stock_key = None, ""
    if row["stock"].lower() != "parent":
        stock = cells.count_in(table, row, "stock")
    if any(map(availability.takes_backorders, [row, parent] if stock is None else [row])):
        stock = None
    elif cells.says_no(row["in_stock"]):
        stock = 0
    elif stock is None and row is not parent:
        stock = cells.count_in(table, parent, "stock")
        stock_key = "" if stock is None else sku_key(_sku(table, parent, parent))
    return Item(
        sku,
        name,
        cents,
        stock,
        stock_key,
        description=cells.prose(parent["summary"] or parent["description"]),
        keywords=cells.keywords_in(parent, *_attributes(row)),
        hidden=parent["visibility"].lower() == "hidden",
        sold_singly=cells.says_yes(parent["sold_individually"]),
        **sale_in(table, row),
    )


def sale_in(table: Table, row: Row, discounted: int | None = None) -> dict[str, Any]:
    """The fields of an `Item` that is on sale. Many sheets have a sale price of 0 for none."""
    cents = (cells.cents_in(table, row, "sale_price") if row["sale_price"] else None) or discounted
    if cents is None:
        return {}
    days = {
        field: "" if row[field].startswith("0000") else str(table.date(row, field) or "")
        for field in ("sale_starts", "sale_ends")
    }
    return {"sale_cents": cents, **days}
