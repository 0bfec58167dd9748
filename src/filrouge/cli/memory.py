"""`filrouge memory`: see what a user's conversations would recall, and control it."""

from typing import TYPE_CHECKING, Any

import click

from filrouge.cli.operating import app_filter, counted, existing_store, user_filter, when
from filrouge.errors import InvalidInput
from filrouge.kit.options import blocking, db_option, json_option, print_json
from filrouge.kit.progress import progress_bar
from filrouge.kit.terminal.printing import complain, print_table, say

if TYPE_CHECKING:
    from filrouge.store import Store, UserMemory

_user_option = click.option("--user", metavar="ID", required=True, help="Whose memory.")
_embedder_option = click.option(
    "--embedder", metavar="NAME", help="Use meanings too: local, or PROVIDER/MODEL."
)


@click.group("memory")
def command() -> None:
    """Search a user's memory, index it, and keep things out of it."""


async def _memories(store: "Store", app: str | None, user: str | None) -> list["UserMemory"]:
    from filrouge.store import UserMemory

    memories = await UserMemory.all_in(store, app, user)
    if user is not None and not memories:
        place = f" in the app {app}" if app else ""
        raise InvalidInput(f"The store has nothing of the user {user!r}{place}.")
    return memories


async def _search(memory: "UserMemory", text: str, embedder: str | None, tokens: int) -> list[Any]:
    from filrouge.errors import ModelUnavailable
    from filrouge.memory.search import Reach
    from filrouge.memory.service import memory_id_of, recollect
    from filrouge.memory.upkeep import catch_up

    try:
        with progress_bar("Indexing") as progress:
            await catch_up(memory, embedder, progress)
    except ModelUnavailable as error:
        complain(f"{error} These were found by their words alone.")
        embedder = None
    found, _ = await recollect(memory, text, Reach(), embedder, tokens)
    names = "session_id", "author", "timestamp", "text"
    return [
        {"id": memory_id_of(quotation), "app_name": memory.owner.app_name}
        | {name: getattr(quotation, name) for name in names}
        for _, quotation in found
    ]


@command.command("search")
@click.argument("text", nargs=-1, required=True)
@_user_option
@app_filter
@_embedder_option
@click.option(
    "--tokens", type=click.IntRange(1), default=1000, help="How much text. Default: 1000."
)
@db_option
@json_option
@blocking
async def search(
    text: tuple[str, ...],
    user: str,
    app: str | None,
    embedder: str | None,
    tokens: int,
    db: str,
    as_json: bool,
) -> None:
    """Show what a memory tool would find for TEXT, the best first, in each of the user's apps."""
    from filrouge.memory.embedders import check_embedder

    check_embedder(embedder)
    found = []
    async with existing_store(db) as admin:
        for memory in await _memories(admin.store, app, user):
            found += await _search(memory, " ".join(text), embedder, tokens)
    if as_json:
        print_json({"memories": found})
    elif found:
        print_table(
            ["When (UTC)", "App", "Conversation", "Who", "Text"],
            [
                (
                    when(m["timestamp"]),
                    m["app_name"],
                    m["session_id"] or "(a note)",
                    m["author"],
                    m["text"],
                )
                for m in found
            ],
        )
    else:
        say("Nothing would be recalled.")


@command.command("index")
@app_filter
@user_filter
@_embedder_option
@click.option("--drop-others", is_flag=True, help="Then delete the vectors of other embedders.")
@db_option
@json_option
@blocking
async def index(
    app: str | None,
    user: str | None,
    embedder: str | None,
    drop_others: bool,
    db: str,
    as_json: bool,
) -> None:
    """Index and embed now what a search would have to. Stop it, and it goes on from there."""
    from filrouge.memory.embedders import check_embedder
    from filrouge.memory.upkeep import catch_up

    if drop_others and not embedder:
        raise click.UsageError("--drop-others needs the --embedder to keep.")
    check_embedder(embedder)
    embedded = 0
    async with existing_store(db) as admin:
        memories = await _memories(admin.store, app, user)
        for number, memory in enumerate(memories, 1):
            with progress_bar(f"User {number:,} of {len(memories):,}") as progress:
                embedded += await catch_up(memory, embedder, progress, drop_others=drop_others)
    if as_json:
        print_json({"users": len(memories), "embedded": embedded})
    else:
        vectors = f" Embedded {counted(embedded, 'event')}." if embedder else ""
        say(f"The index is up to date for {counted(len(memories), 'user')}.{vectors}")


@command.command("keep-out")
@click.argument("session")
@app_filter
@user_filter
@click.option("--undo", is_flag=True, help="Let it be recalled again.")
@db_option
@blocking
async def keep_out(session: str, app: str | None, user: str | None, undo: bool, db: str) -> None:
    """Keep the conversation SESSION from being recalled by the user's others."""
    from filrouge.store import UserMemory

    async with existing_store(db) as admin:
        app, user, session = (await admin.find(session, app, user)).address
        await UserMemory(admin.store, app, user).keep_out(session, not undo)
    say(f"Other conversations {'may' if undo else 'will not'} recall {session}.")
