"""`filrouge books`."""

import click

from filrouge import ConversationRunner, InvalidInput, Store
from filrouge.kit.options import blocking, db_option, user_option
from filrouge.kit.terminal import say
from filrouge_books.agent import build_app


@click.command()
@click.argument("titles", nargs=-1)
@user_option
@db_option
@blocking
async def command(titles: tuple[str, ...], user: str, db: str) -> None:
    """Add TITLES to your reading list, and print it."""
    async with (
        Store(db) as store,
        ConversationRunner(build_app(None), store=store, user_id=user, session_id="cli") as conv,
    ):
        for title in titles:
            result = (await conv.call("add_book", {"title": title})).tool_calls[0].result
            if "error" in result:
                raise InvalidInput(result["error"])
        for title in (await conv.call("list_books")).tool_calls[0].result["titles"]:
            say(title)
