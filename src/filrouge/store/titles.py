"""A user's conversations by title: renaming one, and finding some."""

from dataclasses import dataclass

from google.adk.events import Event

from filrouge.errors import InvalidInput
from filrouge.events.values import check_name
from filrouge.events.words import words_of
from filrouge.store.admin.searching import search_messages
from filrouge.store.appending import TITLE_LENGTH, title_of
from filrouge.store.database import SEQ_MASK, Address, Database
from filrouge.store.engine import not_found
from filrouge.store.queries.listing import check_limit
from filrouge.store.service import Store, engine_of

_MATCHES_AT_A_TIME = 50


@dataclass(frozen=True)
class ConversationSummary:
    """A conversation in its user's list. `excerpt` is from the message that a search found."""

    session_id: str
    title: str | None
    updated: float
    excerpt: str | None = None


async def rename_conversation(store: Store, address: Address, title: str) -> None:
    """It keeps its date and its place in the list."""
    if not isinstance(title, str) or not 1 <= len(title := " ".join(title.split())) <= TITLE_LENGTH:
        raise InvalidInput(f"A title is text of 1 to {TITLE_LENGTH} characters.")
    async with engine_of(store).db.transaction() as tx:
        renamed = await tx.execute(
            "UPDATE filrouge_sessions SET title = ?"
            " WHERE app_name = ? AND user_id = ? AND session_id = ?",
            check_name("title", title),
            *address,
        )
    if not renamed:
        raise not_found(address)


async def drop_title_from(store: Store, address: Address, message: Event) -> None:
    """If the title is the start of this message, let the next message give another."""
    async with engine_of(store).db.transaction() as tx:
        await tx.execute(
            "UPDATE filrouge_sessions SET title = NULL"
            " WHERE app_name = ? AND user_id = ? AND session_id = ? AND title = ?",
            *address,
            title_of(message),
        )


async def find_conversations(
    store: Store, app_name: str, user_id: str, search: str | None = None, limit: int = 50
) -> list[ConversationSummary]:
    """Most recent first: all, or those with every word of `search` in a message or the title."""
    check_limit(limit)
    if search is not None and not isinstance(search, str):
        raise InvalidInput(f"A search is text, not {type(search).__name__}.")
    db, search = engine_of(store).db, (search or "").strip()
    rows = await db.fetch(
        "SELECT session_id, title, updated FROM filrouge_sessions"
        " WHERE app_name = ? AND user_id = ? ORDER BY listed DESC, sid DESC"
        + ("" if search else f" LIMIT {limit:d}"),
        check_name("app name", app_name),
        check_name("user id", user_id),
    )
    if not search:
        return [ConversationSummary(**row) for row in rows]
    if not (words := words_of(search)):
        return []
    excerpts = await _excerpts(db, app_name, user_id, search, limit)
    found = [
        ConversationSummary(**row, excerpt=excerpts.get(row["session_id"]))
        for row in rows
        if row["session_id"] in excerpts or _has_words(row["title"] or "", words)
    ]
    return found[:limit]


def _has_words(title: str, words: list[str]) -> bool:
    """The start of a word is enough, as when one is still typing it."""
    own = words_of(title)
    return all(any(word.startswith(wanted) for word in own) for wanted in words)


async def _excerpts(
    db: Database, app_name: str, user_id: str, search: str, limit: int
) -> dict[str, str]:
    """The latest match in each of the newest conversations that have one."""
    excerpts: dict[str, str] = {}
    cursor = None
    while len(excerpts) < limit:
        page = await search_messages(db, search, app_name, user_id, _MATCHES_AT_A_TIME, cursor)
        for match in page.items:
            excerpts.setdefault(match.session_id, match.excerpt)
        if page.next_cursor is None:
            break
        cursor = str(int(page.next_cursor) & ~SEQ_MASK)  # past the rest of that conversation
    return excerpts
