"""The choice of a catalogue's format from its content, and the reader of a plain table."""

import re
from pathlib import Path

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.readers import cells, shopify, tau, woocommerce
from filrouge.apps.shop.rules import Item
from filrouge.errors import InvalidInput
from filrouge.kit.tables import Row, Table, TableOptions, is_missing, read_table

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
    "price": [
        *("Variant Price", "prix TTC", "prix de vente TTC", "prix unitaire TTC", "price", "prix"),
        *("Regular price", "Tarif régulier", "unit price", "prix unitaire", "prix de vente"),
        *("selling price", "retail price", "tarif", "prix HT", "price EUR", "price USD"),
        *("prix EUR", "prix en euros"),
    ],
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
    "published": ["Published", "Published on online store", "Publié"],
    "currency": ["devise"],
    **shopify.COLUMNS,
    **woocommerce.COLUMNS,
}
_SYMBOLS = {"€": "EUR", "£": "GBP", "$": "USD"}
_CURRENCY = re.compile(r"[€£$]|\b(?:EUR|USD|GBP|CHF|CAD)\b")


def read_catalogue(path: Path, options: TableOptions | None = None) -> Catalogue:
    """Raises `InvalidInput`, naming the line, unless the whole file can be imported."""
    options = options or TableOptions()
    if tau.is_json(path):
        found = tau.read_products(path, options.encoding)
    else:
        table = read_table(path, options, columns=_COLUMNS, required=["price"])
        remarks = {row.line for row in table.rows if _is_remark(row)}
        table.rows = [row for row in table.rows if row.line not in remarks]
        if "handle" in table.columns:
            found = shopify.read(table)
        elif woocommerce.wrote(table):
            found = woocommerce.read(table)
        else:
            found = _read_plain(table)
        found.currency = _currency(table)
        found.skipped += [f"line {line}: a heading, a note or a total" for line in sorted(remarks)]
    if not found.items and not found.withdrawn:
        raise InvalidInput(f"{path.name} has no products.")
    found.withdrawn -= found.items.keys()
    return found


def _read_plain(table: Table) -> Catalogue:
    name = "name" if "name" in table.columns else "description"
    for field, column in (("sku", "sku"), ("name", name)):
        if column not in table.columns:
            raise InvalidInput(
                f"{table.name} has no column for {field}. Name one with --column {field}=HEADER."
            )
    found = Catalogue(table.name)
    stock = "stock" if "stock" in table.columns else "in_stock"
    if stock not in table.columns:
        found.notes.append("No stock column, so stock is not counted. See --column stock=HEADER.")
    for row in table.rows:
        sku, cents = cells.identifier_in(table, row, "sku"), cells.cents_in(table, row, "price")
        title = cells.one_line(row[name])
        if not sku or not title or cents is None:
            raise cells.bad(
                table, row, "price" if sku and title else name if sku else "sku", "is missing"
            )
        item = Item(
            sku,
            title,
            cents,
            cells.stock_in(table, row, stock),
            description=cells.prose(row["description"]),
            keywords=cells.keywords_in(row),
            **woocommerce.sale_in(table, row),
        )
        found.add(f"line {row.line}", item)
    if stock == "stock" and stock in table.columns:
        blank = [row.line for row in table.rows if is_missing(row[stock])]
        if blank:
            found.notes.append(
                f"A blank stock is not counted: {len(blank)} rows, from line {blank[0]}."
            )
    found.products = len(found.items)
    return found


def _is_remark(row: Row) -> bool:
    """Whether the row is a heading, a note, a line of units or a total."""
    filled = [cell for cell in row.cells if cell]
    if not filled:
        return True
    if len(filled) == 1:  # unless it may be the SKU of a row that was cut short
        return filled[0] != row["sku"] or " " in filled[0] or not re.search(r"\d", filled[0])
    if (row["sku"] or row["handle"]) and (row["name"] or row["description"]):
        return False
    units = not (row["sku"] or row["handle"] or row["name"] or re.search(r"\d", row["price"]))
    return units or cells.says_total(filled[0])


def _currency(table: Table) -> str | None:
    """The currency that the prices are written in, if the file says."""
    texts = {table.header[table.columns["price"]], *(row["price"] for row in table.rows)}
    signs = {sign for text in texts for sign in _CURRENCY.findall(text)}
    codes = {row["currency"].upper() for row in table.rows}
    signs |= {code for code in codes if re.fullmatch("[A-Z]{3}", code)}
    if any(sign.endswith("D") for sign in signs):
        signs.discard("$")  # the code says which dollar
    named = sorted({_SYMBOLS.get(sign, sign) for sign in signs})
    if len(named) > 1:
        raise InvalidInput(
            f"{table.name} has prices in {' and '.join(named)}; a shop has one currency."
        )
    return named[0] if named else None
