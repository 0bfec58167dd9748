"""What a catalogue file was found to hold."""

from dataclasses import dataclass, field

from filrouge.apps.shop.rules import Item, sku_key
from filrouge.kit.tables import Account

# Why a row is left out: as the end of a sentence, then in the account's English and French.
REASONS = {
    "unpublished": ("is not published", "not on sale", "pas en vente"),
    "unpriced": ("has no price", "without a price", "sans prix"),
    "grouped": ("is a group of other products", "groups of products", "groupes de produits"),
    "external": ("is sold on another site", "sold on another site", "vendus sur un autre site"),
    "repeat": ("repeats an item", "repeats of an item", "répétitions d’un article"),
    "remark": ("a heading, a note or a total", "headings and totals", "titres et totaux"),
}

Place = int | str  # a line, or a JSON file's product


@dataclass
class Catalogue:
    """The items of one catalogue file, before they are imported."""

    file: str
    products: int = 0
    items: dict[str, Item] = field(default_factory=dict)
    """By `sku_key`."""
    skipped: list[str] = field(default_factory=list)
    """Why each entry that cannot be sold was left out."""
    withdrawn: set[str] = field(default_factory=set)
    """The keys of those entries: an earlier import may have put them on sale."""
    currency: str | None = None
    account: Account = field(default_factory=lambda: Account(""))
    _places: dict[str, Place] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        return [notice.told("en") for notice in self.account.notices]

    def add(self, place: Place, item: Item) -> None:
        key = item.key
        if key not in self.items:
            self.items[key], self._places[key] = item, place
        elif self.items[key] == item:
            self.skip(place, "", "repeat")
        else:
            here, there = _named(place), _named(self._places[key])
            raise self.account.refusal(
                f"{self.file}, {here[0]}: the SKU {item.sku!r} is already that of another item, at "
                f"{there[0]}. SKUs ignore case, and each item needs its own.",
                f"{self.file}, {here[1]} : la référence {item.sku!r} est déjà celle d’un autre "
                f"article ({there[1]}). Chaque article doit avoir la sienne, casse mise à part.",
            )

    def skip(self, place: Place, sku: str, reason: str) -> None:
        self.skipped.append(f"{_named(place)[0]}: {f'{sku} {REASONS[reason][0]}'.lstrip()}")
        self.account.skip(reason, place if isinstance(place, int) else None)
        if sku:
            self.withdrawn.add(sku_key(sku))

    def note_backorders(self, count: int) -> None:
        if count:
            self.account.notice(
                f"Items that go on selling when out of stock, so theirs is not counted: {count}.",
                f"Articles vendus même en rupture, dont le stock n’est donc pas compté : {count}.",
            )


def _named(place: Place) -> tuple[str, str]:
    if isinstance(place, int):
        return f"line {place}", f"ligne {place}"
    return f"product {place}", f"produit {place}"
