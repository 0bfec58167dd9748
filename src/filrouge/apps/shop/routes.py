"""What the shop's page reads. Unlike a tool's call, none of it is stored in a conversation."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from filrouge.apps.shop import staff_routes
from filrouge.apps.shop.records import Customer
from filrouge.apps.shop.staff_routes import Offset, Words
from filrouge.apps.shop.tools.after_sale import latest_orders
from filrouge.apps.shop.tools.browsing import products_for
from filrouge.apps.shop.tools.cart import look_up, priced_cart
from filrouge.apps.shop.tools.context import CART
from filrouge.kit.server import TheUser
from filrouge.kit.texts import Language

router = APIRouter()
router.include_router(staff_routes.router)


@router.get("/users/{user_id}/products")
async def products(user: TheUser, query: Words = "", offset: Offset = 0) -> dict[str, Any]:
    """Products, as `search_products` gives them."""
    return await products_for(user.store, query, offset)


@router.get("/users/{user_id}/items")
async def items(user: TheUser, sku: Annotated[list[Words], Query(max_length=50)]) -> dict[str, Any]:
    """Today's price and stock of those of these SKUs that are still on sale."""
    prices = await look_up(user.store, sku)
    listed = [item.listing() for item in prices.items.values()]
    return {"items": listed, "currency": prices.settings.currency}


@router.get("/users/{user_id}/orders")
async def orders(user: TheUser, offset: Offset = 0) -> dict[str, Any]:
    """The customer's orders, as `delivery_status` gives them."""
    return await latest_orders(user.store, Customer(user.app_name, user.user_id), offset)


@router.get("/users/{user_id}/sessions/{session_id}/cart")
async def cart(user: TheUser, session_id: str, lang: Language = "en") -> dict[str, Any]:
    """The cart at today's prices, as `view_cart` gives it, and the `names` of all its SKUs."""
    held = (await user.state(session_id)).get(CART.name) or {}
    prices = await look_up(user.store, list(held))
    return priced_cart(held, prices, lang) | {"names": {sku: prices.name_of(sku) for sku in held}}
