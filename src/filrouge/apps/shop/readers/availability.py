"""Whether a row is on sale, by whichever of the usual columns its file has."""

from filrouge.apps.shop.readers import cells
from filrouge.apps.shop.words import listed
from filrouge.kit.tables import Row, Table, fold

COLUMNS = {
    "status": ["statut", "product status", "state", "état", "post status"],
    "published": ["Published", "Published on online store", "Publié", "publiée", "is published"],
    "active": ["is active", "actif", "activé", "enabled", "product online", "online", "en ligne"],
    "for_sale": ["Available for order", "disponible à la commande", "for sale", "en vente"],
    "shown": ["visible", "is visible", "displayed", "affiché"],
    "retired": [
        *("archived", "archivé", "draft", "brouillon", "discontinued", "inactive", "inactif"),
        *("disabled", "désactivé", "deleted", "supprimé"),
    ],
    "backorders": [
        *("Variant Inventory Policy", "Inventory policy", "Continue selling when out of stock"),
        *("Backorders allowed?", "allow backorders", "Action when out of stock"),
        *("Autoriser les commandes de produits en rupture ?", "Action en cas de rupture de stock"),
    ],
}
_ON_SALE = listed(
    """active actif activee enabled published publish publie publiee online enligne live visible
    forsale envente onsale unlisted new neuf used occasion refurbished reconditionne"""
)
_OFF_SALE = listed(
    """draft brouillon archived archive archivee inactive inactif disabled desactive desactivee
    unpublished nonpublie depublie offline horsligne hidden masque cache private prive
    pending enattente trash corbeille deleted supprime discontinued arrete retired retire
    obsolete"""
)


def is_on_sale(table: Table, row: Row) -> bool:
    """A word that is not known stops the import: it may mean either."""
    for field in ("status", "published", "active", "for_sale", "shown"):
        text = row[field]
        is_no = cells.says_no(text) and not (field == "status" and is_sold_out(row))
        # WooCommerce writes -1 for a draft, and Magento 2 for a disabled product.
        if is_no or fold(text) in _OFF_SALE or text.lstrip("'") in ("-1", "2"):
            return False
        is_yes = cells.says_yes(text) or fold(text) in _ON_SALE or fold(text) == "x"
        if text and not (is_yes or (field == "status" and is_sold_out(row))):
            raise cells.bad(table, row, field, "does not say whether it is on sale", ignorable=True)
        if not text and field != "status" and _is_ticked_elsewhere(table, field):
            return False
    return not (cells.says_yes(row["retired"]) or fold(row["retired"]) in ("x", *_OFF_SALE))


def _is_ticked_elsewhere(table: Table, field: str) -> bool:
    """In a column of crosses, a blank is a no."""
    return field in table.columns and any(row[field] in ("x", "X") for row in table.rows[:200])


def is_sold_out(row: Row) -> bool:
    return cells.says_sold_out(row["status"]) or cells.says_no(row["in_stock"])


def takes_backorders(row: Row) -> bool:
    words = {fold(row["backorders"]), fold(row["in_stock"])}
    return cells.says_yes(row["backorders"]) or bool(words & {"continue", "notify", "backorder"})
