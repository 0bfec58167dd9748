"""Tools that read the catalogue."""

from google.adk.tools.tool_context import ToolContext

from filrouge import Store
from filrouge.apps.shop import catalogue
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.rules import Refusal, sku_key
from filrouge.apps.shop.search import search_page
from filrouge.apps.shop.tools.context import Result, answers_errors

MAX_RESULTS = 10


@answers_errors
async def search_products(query: str, tool_context: ToolContext, offset: int = 0) -> Result:
    """Find products, ten at a time, best first. A stock of null is available, but not counted.

    Args:
        query: A few words from a name or a description, or a SKU. With none, all products match.
        offset: The `next_offset` of an earlier result, to get the next ten.
    """
    return await products_for(tool_context, query, offset)


async def products_for(source: Store | ToolContext, query: str, offset: int = 0) -> Result:
    async with browsing(source) as tx:
        items, total = await search_page(tx, query, MAX_RESULTS, offset)
        settings = await catalogue.settings(tx)
    products = [{**item.listing(), "description": item.description} for item in items]
    more = {"next_offset": offset + MAX_RESULTS} if offset + MAX_RESULTS < total else {}
    found = {"products": products, "currency": settings.currency}
    return {**found, "query": query, "total": total, **more}


@answers_errors
async def check_stock(sku: str, tool_context: ToolContext) -> Result:
    """Give one product's price and stock. A stock of null means available, but not counted.

    Args:
        sku: The product's SKU.
    """
    async with browsing(tool_context) as tx:
        item = (await catalogue.find(tx, [sku])).get(sku_key(sku))
        settings = await catalogue.settings(tx)
    if item is None:
        raise Refusal("unknown_product", sku=sku)
    return {**item.listing(), "in_stock": item.stock != 0, "currency": settings.currency}
