"""The tool that quotes the merchant's pages."""

from dataclasses import asdict

from google.adk.tools.tool_context import ToolContext

from filrouge.apps.shop import pages
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.tools.context import Result, answers_errors, language_of, say


@answers_errors
async def shop_information(question: str, tool_context: ToolContext) -> Result:
    """Quote what the shop's pages say about delivery, returns, opening hours and the like.

    Args:
        question: The customer's question, in their own words.
    """
    async with SHOP.transaction(tool_context, read_only=True) as tx:
        written = await pages.listed(tx)
    passages, is_whole = pages.answer(written, question, language_of(tool_context))
    quoted = [
        say(tool_context, "page_says", title=each.heading or each.page, text=each.text)
        for each in passages
    ]
    if not is_whole:
        quoted.append(say(tool_context, "pages_say_no_more" if passages else "pages_say_nothing"))
    return {
        "passages": [asdict(passage) for passage in passages],
        "offers_person": not is_whole,
        "message": "\n\n".join(quoted),
    }
