"""Tools' results in words. No price, total or status is left to a model to repeat."""

from collections.abc import Sequence
from typing import Any

from filrouge.apps.shop.money import spoken
from filrouge.apps.shop.texts import describe, tell

Result = dict[str, Any]


def told(results: Sequence[Result], lang: str) -> list[str]:
    """The paragraphs for a turn's results. Only the last state of the cart is listed."""
    last_cart = next((result for result in reversed(results) if "notices" in result), None)
    paragraphs = []
    for result in results:
        if "error" in result:
            is_void = result.get("code") == "approval_void"  # worded by the library, for a model
            paragraphs.append(tell(lang, "approval_void") if is_void else str(result["error"]))
        elif "products" in result:
            paragraphs.append(_products(result, lang))
        elif "orders" in result:
            listed = [_order(order, lang) for order in result["orders"]]
            paragraphs += listed or [tell(lang, "no_orders")]
        elif "message" in result and result.get("status") != "prepared":
            paragraphs.append(result["message"])
        elif "order_id" in result:
            paragraphs.append(_order(result, lang))
        if "next_offset" in result:
            paragraphs.append(tell(lang, "there_is_more"))
        if result is last_cart:
            lines = describe(lang, result) if result["lines"] else []
            paragraphs.append("\n".join(lines + result["notices"]) or tell(lang, "empty_cart"))
    return paragraphs


def _products(result: Result, lang: str) -> str:
    products = result["products"]
    if not products:
        return tell(lang, "nothing_found", query=result["query"])
    lines = [tell(lang, "found", count=result["total"])] * (result["total"] > 1)
    for product in products:
        stock = product["stock"]
        state = "available" if stock is None else "in_stock" if stock else "sold_out"
        price = spoken(product["price"], result["currency"], lang)
        lines.append(
            f"- {product['name']} ({product['sku']}), {price}, {tell(lang, state, stock=stock)}."
            + (f" {product['description']}" if len(products) <= 3 else "").rstrip()
        )
    return "\n".join(lines)


def _order(order: Result, lang: str) -> str:
    lines = [tell(lang, "order_is", **order)]
    if order["tracking_number"]:
        lines.append(tell(lang, "tracking", number=order["tracking_number"]))
    return "\n".join(lines + describe(lang, order))
