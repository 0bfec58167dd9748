"""Tools for orders already placed. The customer is the session's user, never an argument."""

from google.adk.tools.tool_context import ToolContext

from filrouge import Store
from filrouge.apps.shop import masking, orders, tickets
from filrouge.apps.shop.records import Customer
from filrouge.apps.shop.rules import Refusal
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.texts import removals
from filrouge.apps.shop.tools.context import (
    CART,
    Result,
    answers_errors,
    customer_of,
    language_of,
    say,
)

MAX_ORDERS_LISTED = 10


@answers_errors
async def delivery_status(tool_context: ToolContext, order_id: str = "", offset: int = 0) -> Result:
    """Give the status, tracking number and contents of one of this customer's orders.

    Args:
        order_id: The order's id. Leave it out to list their orders, ten at a time, latest first.
        offset: The `next_offset` of an earlier result, to get the next ten.
    """
    customer = customer_of(tool_context)
    if not order_id.strip():
        return await latest_orders(tool_context, customer, offset)
    async with SHOP.transaction(tool_context, read_only=True) as tx:
        return (await orders.get(tx, order_id, customer)).shown()


async def latest_orders(source: Store | ToolContext, customer: Customer, offset: int = 0) -> Result:
    async with SHOP.transaction(source, read_only=True) as tx:
        latest = await orders.latest(tx, customer, MAX_ORDERS_LISTED + 1, offset)
    more = {"next_offset": offset + MAX_ORDERS_LISTED} if len(latest) > MAX_ORDERS_LISTED else {}
    return {"orders": [order.shown() for order in latest[:MAX_ORDERS_LISTED]], **more}


@answers_errors
async def cancel_order(order_id: str, tool_context: ToolContext) -> Result:
    """Cancel one of this customer's orders, when they ask for it. It must still be pending.

    Args:
        order_id: The order's id.
    """
    async with SHOP.transaction(tool_context) as tx:
        order = await orders.cancel(tx, order_id, customer_of(tool_context))
    return {**order.shown(), "message": say(tool_context, "order_cancelled", order_id=order.id)}


@answers_errors
async def escalate_to_human(reason: str, tool_context: ToolContext) -> Result:
    """Hand the conversation, with its transcript, to a person at the shop.

    Args:
        reason: What the customer needs, in their own words.
    """
    if not any(map(str.isalnum, reason)):
        raise Refusal("blank_reason")
    async with SHOP.transaction(tool_context) as tx:
        ticket_id = await tickets.open_ticket(
            tx, tool_context.session, reason, CART.get(tool_context)
        )
    told = say(tool_context, "escalated", ticket_id=ticket_id)
    message = " ".join([told, *removals(language_of(tool_context), masking.removed_from(reason))])
    return {"ticket_id": ticket_id, "status": "open", "message": message}
