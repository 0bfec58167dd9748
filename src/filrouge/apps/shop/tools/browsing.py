"""Tools that read the catalogue."""

from google.adk.tools.tool_context import ToolContext

from filrouge import Store
from filrouge.apps.shop import catalogue
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.rules import Refusal, sku_key
from filrouge.apps.shop.search import search
from filrouge.apps.shop.tools.context import Result, answers_errors

MAX_RESULTS = 10


@answers_errors
async def search_products(query: str, tool_context: ToolContext) -> Result:
    """Find products, best match first. A stock of null means available, but not counted.

    Args:
        query: A few words from a name or a description, or a SKU, such as "wireless headset"
            or "CASQ-01". An empty query lists the first products of the catalogue.
    """
    return await products_for(tool_context, query)


async def products_for(source: Store | ToolContext, query: str) -> Result:
    async with browsing(source) as tx:
        if query.strip():
            items = await search(tx, query, limit=MAX_RESULTS)
        else:
            items = await catalogue.first(tx, MAX_RESULTS)
        settings = await catalogue.settings(tx)
    products = [{**item.listing(), "description": item.description} for item in items]
    return {"products": products, "currency": settings.currency}


@answers_errors
async def check_stock(sku: str, tool_context: ToolContext) -> Result:
    """Give one product's price and stock. A stock of null means available, but not counted.

    Args:
        sku: The product's SKU, such as "CASQ-01".
    """
    async with browsing(tool_context) as tx:
        item = (await catalogue.find(tx, [sku])).get(sku_key(sku))
        settings = await catalogue.settings(tx)
    if item is None:
        raise Refusal("unknown_product", sku=sku)
    return {**item.listing(), "in_stock": item.stock != 0, "currency": settings.currency}
