"""Which column of a catalogue is what the customer pays, and in what currency."""

import re

from filrouge.apps.shop.words import fold
from filrouge.kit.tables import Table

COLUMNS = {
    "price": [
        *("Variant Price", "prix TTC", "prix de vente TTC", "prix unitaire TTC", "montant TTC"),
        *("price tax included", "price tax incl", "price incl tax", "price incl VAT", "tarif TTC"),
        *("price inc VAT", "price including tax", "final price", "prix final", "price", "prix"),
        *("Regular price", "Tarif régulier", "prix de vente", "selling price", "retail price"),
        *("tarif", "price EUR", "price USD", "prix EUR", "prix en euros"),
    ],
    "price_before_tax": [
        *("prix HT", "prix de vente HT", "prix unitaire HT", "montant HT", "tarif HT"),
        *("price tax excluded", "price tax excl", "price excl tax", "price excl VAT"),
        *("price ex VAT", "price excluding tax", "base price", "prix de base"),
    ],
    "unit_price": ["unit price", "prix unitaire"],
}
_BY_MEASURE_OR_COST = re.compile(
    r"(?:\b(?:per|par|au|le)|/) ?(?:\d+ ?)?(?:kg|kilo\w*|l|lit(?:re|er)|g|ml|lb|oz|m|m2)\b"
    r"|\b(?:cost|wholesale|achat)\b"
)
_BEFORE_TAX = re.compile(r"\b(?:ht|hors taxes?|excl?|excluded|excluding|ex vat|base)\b")
_SYMBOLS = {"€": "EUR", "£": "GBP", "$": "USD"}
_CURRENCY = re.compile(r"[€£$]|\b(?:EUR|USD|GBP|CHF|CAD)\b")


def price_column(table: Table) -> int:
    """The price with tax, else the one before tax, else a unit price that is the only one."""
    found = [table.columns[field] for field in COLUMNS if field in table.columns]
    usable = [index for index in found if not _BY_MEASURE_OR_COST.search(fold(table.header[index]))]
    prices = [
        index
        for index, title in enumerate(table.header)
        if re.search("price|prix|tarif", fold(title))
        and (index not in table.columns.values() or index in found)
    ]
    rivals = [i for i in prices if not _BY_MEASURE_OR_COST.search(fold(table.header[i]))]
    # Beside another price, a unit price is that of a kilo or a litre.
    if usable and (usable[0] != table.columns.get("unit_price") or len(rivals) == 1):
        return usable[0]
    headers = ", ".join(repr(title[:40]) for title in table.header[:30] if title)
    raise table.account.refusal(
        f"{table.name} has no column for price, that of one item. Its headers: {headers}.",
        f"{table.name} n’a pas de colonne pour le prix d’un article. Ses en-têtes : {headers}.",
        *([f"--column price={i + 1}" for i in prices[:3]] or ["--column price=HEADER"]),
        "--header-row LINE",
    )


def note_tax(table: Table) -> None:
    title = table.header[table.columns["price"]]
    if _BEFORE_TAX.search(fold(title).replace("_", " ")):
        table.account.notice(
            f"The prices of {title[:40]!r} are before tax, and the shop adds none.",
            f"Les prix de {title[:40]!r} sont hors taxes, et la boutique n’en ajoute aucune.",
            "--column price=HEADER",
        )


def currency_in(table: Table) -> str | None:
    """The currency that the prices are written in, if the file says."""
    texts = {table.header[table.columns["price"]], *(row["price"] for row in table.rows)}
    signs = {sign for text in texts for sign in _CURRENCY.findall(text)}
    codes = {row["currency"].upper() for row in table.rows}
    signs |= {code for code in codes if re.fullmatch("[A-Z]{3}", code)}
    if any(sign.endswith("D") for sign in signs):
        signs.discard("$")  # the code says which dollar
    named = sorted({_SYMBOLS.get(sign, sign) for sign in signs})
    if len(named) > 1:
        raise table.account.refusal(
            f"{table.name} has prices in {' and '.join(named)}; a shop has one currency.",
            f"{table.name} a des prix en {' et '.join(named)} ; une boutique n’a qu’une devise.",
        )
    return named[0] if named else None
