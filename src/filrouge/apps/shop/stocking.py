"""What the command and the page both do with a merchant's file, around its import."""

from pathlib import Path

from filrouge.apps.shop import catalogue
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.importing import is_demo
from filrouge.kit.tables import Unreadable, read_text
from filrouge.sql import Transaction

_PAGE_SUFFIXES = ("", ".md", ".markdown", ".txt", ".text")
_LARGEST_PAGE_BYTES = 1_000_000


def check_replacement(found: Catalogue) -> None:
    if not found.items:
        raise found.account.refusal(
            f"{found.file} has nothing on sale: --replace would empty the shop.",
            f"{found.file} n’a rien en vente : le remplacement viderait la boutique.",
        )


async def currency_after(tx: Transaction, found: Catalogue, chosen: str | None) -> str:
    """The currency in which the file's prices will be charged. The account says if it differs."""
    is_set = await tx.fetch("SELECT 1 FROM shop_settings WHERE name = 'currency'")
    own = found.currency if not is_set and await is_demo(tx) else None
    found.account.unit = currency = chosen or own or (await catalogue.settings(tx)).currency
    if found.currency not in (None, currency):
        found.account.notice(
            f"The prices look like {found.currency}; the shop sells in {currency}.",
            f"Les prix semblent être en {found.currency} ; la boutique vend en {currency}.",
            "--currency",
        )
    return currency


def counts(found: Catalogue) -> dict[str, int]:
    return {"products": found.products, "variants": len(found.items), "skipped": len(found.skipped)}


def read_page(path: Path, encoding: str | None) -> str:
    is_large = path.is_file() and path.stat().st_size > _LARGEST_PAGE_BYTES
    if path.suffix.lower() not in _PAGE_SUFFIXES or is_large:
        raise Unreadable(
            f"{path.name} is not a page: give a .txt or .md file of 50,000 characters at most.",
            f"{path.name} n’est pas une page : donnez un .txt ou .md de 50 000 caractères au plus.",
        )
    return read_text(path, encoding)
