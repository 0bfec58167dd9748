"""tau-bench's retail JSON: products with their variants, and orders."""

import json
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.masking import clean
from filrouge.apps.shop.money import to_cents
from filrouge.apps.shop.readers import cells
from filrouge.apps.shop.readers.statuses import status_named
from filrouge.apps.shop.records import APP_NAME, Customer, Order, Summary
from filrouge.apps.shop.rules import Item, Line, total_cents
from filrouge.errors import InvalidInput
from filrouge.kit.tables import Account, read_text

CURRENCY = "USD"


def _checked_price(amount: Decimal) -> Decimal:
    to_cents(amount)
    return amount


def _filled(text: str) -> str:
    if not text:
        raise ValueError("is missing")
    return text


_Identifier = Annotated[str, AfterValidator(cells.identifier), AfterValidator(_filled)]
_Text = Annotated[str, AfterValidator(cells.one_line)]
_Price = Annotated[Decimal, AfterValidator(_checked_price)]


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Variant(_Record):
    item_id: _Identifier
    price: _Price
    options: dict[str, _Text | bool] = Field(default_factory=dict)
    available: bool = True

    def named_after(self, product: str) -> str:
        # A bare "yes" or "none" says nothing without the option's name.
        values = [
            f"{option}: {value}"
            if str(value).lower() in ("yes", "no", "none", "true", "false")
            else str(value)
            for option, value in self.options.items()
        ]
        return cells.one_line(" - ".join(filter(None, [product, ", ".join(values)])))


class _Product(_Record):
    name: Annotated[_Text, AfterValidator(_filled)]
    variants: dict[str, _Variant]


class _Bought(_Variant):
    name: _Text


class _Fulfilment(_Record):
    tracking_id: list[_Text] = Field(default_factory=list)


class _Order(_Record):
    order_id: _Identifier
    user_id: _Identifier
    status: Annotated[str, AfterValidator(status_named)]
    items: list[_Bought]
    address: dict[str, _Text | None] = Field(default_factory=dict)
    fulfillments: list[_Fulfilment] = Field(default_factory=list)


R = TypeVar("R", bound=_Record)


def is_json(path: Path) -> bool:
    if path.suffix.lower() == ".json" or not path.is_file():  # a pipe cannot be read twice
        return path.suffix.lower() == ".json"
    with path.open("rb") as file:
        start = file.read(200).translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    return start.startswith((b'{"', b"[{"))


def read_products(path: Path, encoding: str | None) -> Catalogue:
    products = _load(path, encoding, _Product, "products")
    found = Catalogue(path.name, products=len(products), currency=CURRENCY)
    rows = sum(len(product.variants) for product in products.values())
    found.account = Account(path.name, format="json", rows=rows)
    for key, product in products.items():
        for variant in product.variants.values():
            name, cents = variant.named_after(product.name), to_cents(variant.price)
            item = Item(variant.item_id, name, cents, None if variant.available else 0)
            found.add(cells.one_line(key, 40), item)
    return found


def read_orders(path: Path, encoding: str | None) -> list[Order]:
    return [_order_of(order) for order in _load(path, encoding, _Order, "orders").values()]


def _order_of(order: _Order) -> Order:
    units = Counter((i.item_id, i.named_after(i.name), to_cents(i.price)) for i in order.items)
    lines = tuple(Line(sku, name, count, cents) for (sku, name, cents), count in units.items())
    parts = ("address1", "address2", "city", "state", "zip", "country")
    address = clean(", ".join(filter(None, map(order.address.get, parts))))
    return Order(
        order.order_id,
        Customer(APP_NAME, order.user_id),
        Summary(lines, CURRENCY, address),
        total_cents(lines),
        order.status,
        tracking=", ".join(number for each in order.fulfillments for number in each.tracking_id),
    )


def _load(path: Path, encoding: str | None, record: type[R], section: str) -> dict[str, R]:
    text = read_text(path, encoding)
    try:
        data: Any = json.loads(text)
    except RecursionError:
        raise InvalidInput(f"{path.name} is nested too deeply.") from None
    except ValueError as error:
        raise InvalidInput(f"{path.name} is not valid JSON: {error}.") from None
    if isinstance(data, dict):
        data = data.get(section, data)  # one file may hold the whole retail database
    if isinstance(data, list):
        data = {str(number): entry for number, entry in enumerate(data, 1)}
    if not isinstance(data, dict):
        raise InvalidInput(f"{path.name} does not hold tau-bench {section}.")
    adapter, records = TypeAdapter(record), {}
    for key, entry in data.items():
        try:
            records[key] = adapter.validate_python(entry)
        except ValidationError as error:
            if section == "products" and isinstance(entry, dict) and "order_id" in entry:
                raise InvalidInput(
                    f"{path.name} holds orders: use `filrouge shop orders import`."
                ) from None
            first = error.errors()[0]
            where = cells.one_line(".".join(map(str, (key, *first["loc"]))))
            problem = first["msg"].replace("Value error, ", "the value ")
            raise InvalidInput(
                f"{path.name}, at {where}: {problem}. Expected tau-bench {section}."
            ) from None
    return records
