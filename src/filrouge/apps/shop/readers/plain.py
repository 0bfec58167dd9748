"""A plain table of products, such as a merchant's own sheet or PrestaShop's export."""

from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.readers import availability, cells, woocommerce
from filrouge.apps.shop.rules import Item
from filrouge.kit.tables import Row, Table, is_missing

COLUMNS = {
    "size": ["taille", "pointure"],
    "colour": ["color", "couleur", "coloris"],
    "discount_percent": ["Discount percent", "pourcentage de réduction", "% de réduction"],
    "discount_amount": ["Discount amount", "montant de la remise", "montant de la réduction"],
}
FIELDS = {
    *("sku", "name", "price", "stock", "in_stock", "description", "category", "brand", "tags"),
    *("currency", "visibility", "sale_price", "sale_starts", "sale_ends"),
    *COLUMNS,
    *availability.COLUMNS,
}


def read(table: Table) -> Catalogue:
    account = table.account
    name = "name" if "name" in table.columns else "description"
    if name not in table.columns:
        raise account.refusal(
            f"{table.name} has no column for name.",
            f"{table.name} n’a pas de colonne pour le nom.",
            "--column name=HEADER",
        )
    stock = "stock" if "stock" in table.columns else "in_stock"
    has_skus = any(row["sku"] for row in table.rows)
    if not has_skus and any(cells.begins_as_total(row[name]) for row in table.rows):
        table.leave_out_totals("price")
    found, namesakes = Catalogue(table.name, account=account), Counter(r[name] for r in table.rows)
    backorders = made_up = 0
    for row in table.rows:
        title = _title(row, name, is_variant=namesakes[row[name]] > 1)
        sku = cells.identifier_in(table, row, "sku")
        # Among rows with a SKU, one without may be a subtotal. A product's id says that it is not.
        if not sku and title and (row["id"] or not has_skus):
            sku, made_up = cells.made_up_sku(title), made_up + 1
        if sku and not availability.is_on_sale(table, row):
            found.skip(row.line, sku, "unpublished")
            continue
        cents = cells.cents_in(table, row, "price")
        if not title or not sku or cents is None:
            lacking = name if not title else "price" if sku else "sku"
            raise cells.bad(table, row, lacking, "is missing")
        units = cells.stock_in(table, row, stock)
        if availability.takes_backorders(row):
            units, backorders = None, backorders + 1
        elif availability.is_sold_out(row):
            units = 0
        item = Item(
            sku,
            title,
            cents,
            units,
            description=cells.prose(row["description"]),
            keywords=cells.keywords_in(row),
            hidden=row["visibility"].lower() in ("none", "hidden"),
            **woocommerce.sale_in(table, row, _discounted(table, row, cents)),
        )
        found.add(row.line, item)
    found.products = len(found.items)
    found.note_backorders(backorders)
    _note_stock(table, stock)
    if made_up:
        account.notice(
            f"Items with no SKU, whose SKU is made from their name: {made_up}.",
            f"Articles sans référence, qui en reçoivent une tirée de leur nom : {made_up}.",
            "--column sku=HEADER",
        )
    return found


def _title(row: Row, name: str, *, is_variant: bool) -> str:
    options = " / ".join(filter(None, (row["size"], row["colour"]))) if is_variant else ""
    return cells.one_line(" - ".join(filter(None, [row[name], options])) if row[name] else "")


def _discounted(table: Table, row: Row, cents: int) -> int | None:
    if amount := cells.cents_in(table, row, "discount_amount"):
        if amount >= cents:
            raise cells.bad(table, row, "discount_amount", "is too large")
        return cents - amount
    percent: Any = table.number(row, "discount_percent")
    if not percent:
        return None
    if not 1 <= percent < 100:  # a spreadsheet's 0.2 may be 20%
        raise cells.bad(table, row, "discount_percent", "is not between 1 and 99")
    return int((cents * (100 - percent) / 100).quantize(Decimal(1), ROUND_HALF_UP))


def _note_stock(table: Table, stock: str) -> None:
    if stock not in table.columns:
        table.account.notice(
            "No stock column, so stock is not counted.",
            "Aucune colonne de stock : le stock n’est pas compté.",
            "--column stock=HEADER",
        )
    elif stock == "stock" and (blank := [r.line for r in table.rows if is_missing(r[stock])]):
        table.account.notice(
            f"A blank stock is not counted: {len(blank)} rows, from line {blank[0]}.",
            f"Un stock vide n’est pas compté : {len(blank)} lignes, dès la ligne {blank[0]}.",
        )
