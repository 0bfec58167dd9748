"""The assistant's tools. Each returns a dict, and `{"error": …, "code": …}` when it refuses."""

from filrouge.apps.shop.tools.after_sale import cancel_order, delivery_status, escalate_to_human
from filrouge.apps.shop.tools.browsing import check_stock, search_products
from filrouge.apps.shop.tools.cart import add_to_cart, remove_from_cart, set_quantity, view_cart
from filrouge.apps.shop.tools.checkout import confirm_order, prepare_order
from filrouge.apps.shop.tools.information import shop_information

__all__ = [
    "add_to_cart",
    "cancel_order",
    "check_stock",
    "confirm_order",
    "delivery_status",
    "escalate_to_human",
    "prepare_order",
    "remove_from_cart",
    "search_products",
    "set_quantity",
    "shop_information",
    "view_cart",
]
