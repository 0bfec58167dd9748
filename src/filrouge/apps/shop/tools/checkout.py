"""Tools that turn the cart into an order: a summary, then the customer's approval of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.adk.tools.tool_context import ToolContext

from filrouge import atomic
from filrouge.apps.shop import masking, orders, tickets
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.records import Summary, new_reference
from filrouge.apps.shop.rules import Refusal
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.texts import describe, removals
from filrouge.apps.shop.tools.context import (
    CART,
    CHECKOUT,
    PREPARED,
    Checkout,
    Result,
    answers_errors,
    catch_up,
    close_checkout,
    customer_of,
    language_of,
    say,
)


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def prepare_order(tool_context: ToolContext, address: str = "") -> Result:
    """Check the cart and draw up the order's summary. It orders nothing: confirm_order does.

    Args:
        address: Where to deliver. Leave it out to keep the customer's last address.
    """
    if missed := await catch_up(tool_context):
        return missed
    checkout = CHECKOUT.get(tool_context)
    address = " ".join(address.split()) or (checkout.address if checkout else "")
    async with _handing_over(tool_context, address), browsing(tool_context) as tx:
        if not address:
            last = await orders.latest(tx, customer_of(tool_context), 1)
            address = last[0].summary.address if last else ""
        summary = await orders.summarise(tx, CART.get(tool_context), address)
    order_id = checkout.order_id if checkout else new_reference("ORD")
    CHECKOUT.set(tool_context, Checkout(order_id, address))
    PREPARED.set(tool_context, summary)
    message = " ".join([*_warnings(tool_context, summary), say(tool_context, "no_payment")])
    return {"status": "prepared", **summary.shown(), "message": message}


def _warnings(context: ToolContext, summary: Summary) -> list[str]:
    if not summary.address:
        return [say(context, "no_address")]
    return removals(language_of(context), masking.removed_from(summary.address))


@atomic(CART, PREPARED, CHECKOUT)
@answers_errors
async def confirm_order(tool_context: ToolContext) -> Result:
    """Show the prepared summary to the customer, and place the order if they approve it.

    Only the customer can approve, outside the chat. No payment is taken. Returns the order.
    """
    if missed := await catch_up(tool_context):
        return missed
    summary, checkout = PREPARED.get(tool_context), CHECKOUT.get(tool_context)
    if summary is None or checkout is None:
        raise Refusal("not_prepared")
    if tool_context.tool_confirmation is None:
        return await _ask(tool_context, summary)
    if not tool_context.tool_confirmation.confirmed:
        raise Refusal("not_approved")
    async with _handing_over(tool_context, summary.address), SHOP.transaction(tool_context) as tx:
        order = await orders.place(tx, checkout.order_id, customer_of(tool_context), summary)
    close_checkout(tool_context, order)
    return {**order.shown(), "message": say(tool_context, "placed", **order.shown())}


async def _ask(context: ToolContext, summary: Summary) -> Result:
    async with _handing_over(context, summary.address), browsing(context) as tx:
        await orders.check_unchanged(tx, CART.get(context), summary)
    shown = summary.shown()
    lines = [*describe(language_of(context), shown), *_warnings(context, summary)]
    hint = "\n".join([*lines, say(context, "no_payment")])
    context.request_confirmation(hint=hint, payload=shown)
    context.actions.skip_summarization = True  # the next word is the customer's
    return {"status": "awaiting_approval", **shown}


@asynccontextmanager
async def _handing_over(context: ToolContext, address: str) -> AsyncIterator[None]:
    """Open a ticket when the order is refused for being above the ceiling."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code == "above_ceiling":
            reason = say(context, "ceiling_reason", address=address, **refusal.facts)
            async with SHOP.transaction(context) as tx:
                ticket_id = await tickets.open_ticket(
                    tx, context.session, reason, CART.get(context)
                )
            refusal.facts["ticket_id"] = ticket_id
        raise
