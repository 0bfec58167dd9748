"""Shopify's product CSV: a row for each variant or extra image, grouped by handle."""

from dataclasses import replace

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.readers import availability, cells
from filrouge.apps.shop.rules import Item
from filrouge.kit.tables import Row, Table

_OPTIONS = ("option1_value", "option2_value", "option3_value")
COLUMNS: dict[str, list[str]] = {
    "handle": ["URL handle"],
    "tracker": ["Variant Inventory Tracker", "Inventory tracker"],
    **{option: [] for option in _OPTIONS},
}
FIELDS = {
    *("sku", "name", "price", "stock", "description", "category", "brand", "tags", "type"),
    *("currency", *COLUMNS, *availability.COLUMNS),
}


def read(table: Table) -> Catalogue:
    products: dict[str, list[Row]] = {}
    for row in table.rows:
        handle = row["handle"] or (row["name"] and cells.made_up_sku(row["name"]))
        if not handle:
            raise cells.bad(table, row, "handle", "is missing")
        products.setdefault(handle, []).append(row)
    found = Catalogue(table.name, products=len(products), account=table.account)
    if "stock" not in table.columns:
        table.account.notice(
            "No inventory column (Shopify leaves it out for a shop with several locations), "
            "so stock is not counted.",
            "Aucune colonne de stock (Shopify l’omet si la boutique a plusieurs emplacements) : "
            "le stock n’est pas compté.",
        )
    for handle, rows in products.items():
        _read_product(table, handle, rows, found)
    found.note_backorders(sum(map(availability.takes_backorders, table.rows)))
    return found


def _read_product(table: Table, handle: str, rows: list[Row], found: Catalogue) -> None:
    # One row describes the product; the others inherit from it.
    first = next((row for row in rows if row["name"]), None)
    if first is None:
        raise cells.bad(table, rows[0], "handle", "has no row with a title")
    status = first["status"].lower()
    on_sale = availability.is_on_sale(table, first)
    description = cells.prose(first["description"])
    keywords = cells.keywords_in(first, first["type"])
    for row in rows:
        options = [row[option] for option in _OPTIONS if row[option]]
        if row is not first and not (options or row["sku"] or row["price"]):
            continue  # only an image
        options = [option for option in options if option.lower() != "default title"]
        place, made_up = row.line, cells.made_up_sku(handle, *options)
        sku = cells.identifier_in(table, row, "sku") or made_up
        cents = cells.cents_in(table, row, "price")
        if not on_sale or cents is None:
            found.skip(place, sku, "unpriced" if on_sale else "unpublished")
            continue
        name = " - ".join(filter(None, [first["name"], " / ".join(options)]))
        item = Item(
            sku,
            cells.one_line(name),
            cents,
            _stock(table, row),
            description=description,
            keywords=keywords,
            hidden=status == "unlisted",
        )
        if found.items.get(item.key, item) != item and sku != made_up:  # Shopify allows it
            table.account.notice(
                f"Line {place}: {sku} is another item's SKU, so this one is {made_up}.",
                f"Ligne {place} : {sku} est la référence d’un autre, et devient ici {made_up}.",
            )
            item = replace(item, sku=made_up)
        found.add(place, item)


def _stock(table: Table, row: Row) -> int | None:
    if availability.takes_backorders(row):
        return None
    if "tracker" not in table.columns or "stock" not in table.columns:
        return cells.count_in(table, row, "stock")
    # Shopify exports a quantity, often 0, even for what it does not count.
    return (cells.count_in(table, row, "stock") or 0) if row["tracker"] else None
