"""What the staff's screen reads and does. Every route is for admins alone."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Header, Path, Query, Response

from filrouge.apps.shop import catalogue, orders, pages, staff, tickets
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.readers import export_rows
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.search import search_page
from filrouge.kit.server import TheAdmin
from filrouge.kit.tables import csv_text
from filrouge.kit.texts import Language

PAGE = 25
_LINE = r"^[^\x00-\x1f\x7f]*$"

Json = dict[str, Any]
Status = Literal["pending", "processed", "shipped", "delivered", "cancelled"]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Words = Annotated[str, Query(max_length=200, pattern=_LINE)]
TicketId = Annotated[str, Path(max_length=40, pattern=_LINE)]
Line = Annotated[str, Body(embed=True, max_length=250, pattern=_LINE)]
Text = Annotated[str, Body(embed=True, min_length=1, max_length=pages.MAX_CHARACTERS)]
Units = Annotated[int | None, Body(ge=0, lt=10**12, strict=True)]


def _for_staff(_: TheAdmin, lang: Language = "en") -> Iterator[None]:
    with staff.refusals_in(lang):
        yield


router = APIRouter(prefix="/staff", dependencies=[Depends(_for_staff)])


@router.get("/tickets")
async def list_tickets(
    admin: TheAdmin, status: Literal["open", "closed"] = "open", offset: Offset = 0
) -> Json:
    """Open tickets, oldest first, or closed ones, latest first. Without their transcripts."""
    async with SHOP.transaction(admin.store, read_only=True) as tx:
        found, total = await tickets.some(tx, status, PAGE, offset)
    return {"tickets": found, "total": total}


@router.get("/tickets/{ticket_id}")
async def ticket(admin: TheAdmin, ticket_id: TicketId, lang: Language = "en") -> Json:
    return await staff.ticket_now(admin.store, ticket_id, lang)


@router.post("/tickets/{ticket_id}/take")
async def take(admin: TheAdmin, ticket_id: TicketId, name: Line = "") -> None:
    """Silence the assistant. The name that the customer sees is by default the admin's id."""
    await staff.take(admin.store, ticket_id, name.strip() or admin.user_id)


@router.post("/tickets/{ticket_id}/reply")
async def reply(
    admin: TheAdmin,
    ticket_id: TicketId,
    text: Text,
    name: Line = "",
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> None:
    await staff.reply(admin.store, ticket_id, name.strip() or admin.user_id, text, idempotency_key)


@router.post("/tickets/{ticket_id}/hand-back")
async def hand_back(admin: TheAdmin, ticket_id: TicketId) -> None:
    await staff.hand_back(admin.store, ticket_id)


@router.post("/tickets/{ticket_id}/close")
async def close(admin: TheAdmin, ticket_id: TicketId) -> None:
    await staff.close(admin.store, ticket_id)


@router.get("/orders")
async def find_orders(
    admin: TheAdmin, search: Words = "", status: Status | None = None, offset: Offset = 0
) -> Json:
    """Latest first. Each word must be in the id, customer, address, tracking number or lines."""
    async with SHOP.transaction(admin.store, read_only=True) as tx:
        found = await orders.matching(tx, search, status)
    shown = [order.shown_to_staff() for order in found[offset : offset + PAGE]]
    return {"orders": shown, "total": len(found)}


@router.get("/orders.csv", response_class=Response)
async def export_orders(
    admin: TheAdmin, search: Words = "", status: Status | None = None, lang: Language = "en"
) -> Response:
    """With semicolons and decimal commas in French."""
    async with SHOP.transaction(admin.store, read_only=True) as tx:
        found = await orders.matching(tx, search, status)
    text = csv_text(export_rows(found), delimiter=";" if lang == "fr" else ",")
    return Response(text.encode("utf-8-sig"), media_type="text/csv")


@router.patch("/orders")
async def change_order(
    admin: TheAdmin,
    order_id: Line,
    status: Annotated[Status | None, Body()] = None,
    tracking: Annotated[str | None, Body(max_length=250, pattern=_LINE)] = None,
) -> Json:
    async with SHOP.transaction(admin.store) as tx:
        order = await orders.update(tx, order_id, status=status, tracking=tracking)
    return order.shown_to_staff()


@router.get("/items")
async def find_items(admin: TheAdmin, search: Words = "", offset: Offset = 0) -> Json:
    async with browsing(admin.store) as tx:
        items, total = await search_page(tx, search, PAGE, offset, with_hidden=True)
        currency = (await catalogue.settings(tx)).currency
    return {"items": [item.listing() for item in items], "total": total, "currency": currency}


@router.patch("/items")
async def correct_stock(admin: TheAdmin, sku: Line, stock: Units, seen: Units) -> Json:
    """Replace the stock that was `seen`, unless it has moved since. Null is not counted."""
    async with SHOP.transaction(admin.store) as tx:
        return (await catalogue.correct_stock(tx, sku, stock, seen)).listing()


@router.get("/pages")
async def list_pages(admin: TheAdmin) -> Json:
    async with SHOP.transaction(admin.store, read_only=True) as tx:
        return {"pages": await pages.listed(tx)}


@router.put("/pages")
async def save_page(admin: TheAdmin, name: Line, text: Text) -> None:
    async with SHOP.transaction(admin.store) as tx:
        await pages.save(tx, name, text)


@router.delete("/pages")
async def remove_page(admin: TheAdmin, name: Words) -> None:
    async with SHOP.transaction(admin.store) as tx:
        await pages.remove(tx, name)
