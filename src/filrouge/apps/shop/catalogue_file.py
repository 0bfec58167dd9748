"""What a catalogue file was found to hold."""

from dataclasses import dataclass, field

from filrouge.apps.shop.rules import Item, sku_key
from filrouge.errors import InvalidInput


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
    notes: list[str] = field(default_factory=list)
    currency: str | None = None
    _places: dict[str, str] = field(default_factory=dict)

    def add(self, place: str, item: Item) -> None:
        key = item.key
        if key not in self.items:
            self.items[key], self._places[key] = item, place
        elif self.items[key] == item:
            self.skipped.append(f"{place}: repeats {self._places[key]}")
        else:
            raise InvalidInput(
                f"{self.file}, {place}: the SKU {item.sku!r} is already that of another item, at "
                f"{self._places[key]}. SKUs ignore case, and each item needs its own."
            )

    def skip(self, place: str, sku: str, reason: str) -> None:
        self.skipped.append(f"{place}: {sku} {reason}")
        self.withdrawn.add(sku_key(sku))
