"""What the shop's page reads. Unlike a tool's call, none of it is stored in a conversation."""

from typing import Any

from fastapi import APIRouter

from filrouge.apps.shop.records import Customer
from filrouge.apps.shop.tools.after_sale import latest_orders
from filrouge.apps.shop.tools.browsing import products_for
from filrouge.apps.shop.tools.cart import look_up, priced_cart
from filrouge.apps.shop.tools.context import CART
from filrouge.kit.server import TheUser
from filrouge.kit.texts import Language

router = APIRouter(prefix="/users/{user_id}")


@router.get("/products")
async def products(user: TheUser) -> dict[str, Any]:
    """The first products of the catalogue, as `search_products` gives them."""
    return await products_for(user.store, "")


@router.get("/orders")
async def orders(user: TheUser) -> dict[str, Any]:
    """The customer's latest orders, as `delivery_status` gives them."""
    return await latest_orders(user.store, Customer(user.app_name, user.user_id))


@router.get("/sessions/{session_id}/cart")
async def cart(user: TheUser, session_id: str, lang: Language = "en") -> dict[str, Any]:
    """The cart at today's prices, as `view_cart` gives it."""
    held = (await user.state(session_id)).get(CART.name) or {}
    items, settings = await look_up(user.store, list(held))
    return priced_cart(held, items, settings, lang)
