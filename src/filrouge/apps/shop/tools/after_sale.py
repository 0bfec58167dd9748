"""Tools for orders already placed. The customer is the session's user, never an argument."""

from google.adk.tools.tool_context import ToolContext

from filrouge import Store
from filrouge.apps.shop import orders, tickets
from filrouge.apps.shop.records import Customer
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.tools.context import CART, Result, answers_errors, customer_of, say

MAX_ORDERS_LISTED = 10


@answers_errors
async def delivery_status(tool_context: ToolContext, order_id: str = "") -> Result:
    """Give the status, tracking number and contents of one of this customer's orders.

    Args:
        order_id: Such as "ORD-7KQ2M-X94TB" or "#W2611340". Leave it out to list their latest
            orders.
    """
    customer = customer_of(tool_context)
    if not order_id.strip():
        return await latest_orders(tool_context, customer)
    async with SHOP.transaction(tool_context, read_only=True) as tx:
        return (await orders.get(tx, order_id, customer)).shown()


async def latest_orders(source: Store | ToolContext, customer: Customer) -> Result:
    async with SHOP.transaction(source, read_only=True) as tx:
        latest = await orders.latest(tx, customer, MAX_ORDERS_LISTED)
    return {"orders": [order.shown() for order in latest]}


@answers_errors
async def cancel_order(order_id: str, tool_context: ToolContext) -> Result:
    """Cancel one of this customer's orders, when they ask for it. It must still be pending.

    Args:
        order_id: Such as "ORD-7KQ2M-X94TB".
    """
    async with SHOP.transaction(tool_context) as tx:
        order = await orders.cancel(tx, order_id, customer_of(tool_context))
    return {**order.shown(), "message": say(tool_context, "order_cancelled", order_id=order.id)}


@answers_errors
async def escalate_to_human(reason: str, tool_context: ToolContext) -> Result:
    """Hand the conversation, with its transcript, to a person at the shop.

    Args:
        reason: What the customer needs, such as "The headset arrived broken; wants a refund".
    """
    async with SHOP.transaction(tool_context) as tx:
        ticket_id = await tickets.open_ticket(
            tx, tool_context.session, reason, CART.get(tool_context)
        )
    message = say(tool_context, "escalated", ticket_id=ticket_id)
    return {"ticket_id": ticket_id, "status": "open", "message": message}
